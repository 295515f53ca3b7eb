"""The arithmetic of the benchmark against other systems."""

import pytest

from benchmarks.arithmetic import Encoder
from benchmarks.peers.calibration import Band, bands, expected_error
from benchmarks.peers.ontonotes import as_conll
from benchmarks.peers.prose import labelled_texts
from benchmarks.peers.scorer import Found, Pair, accuracy, by_letters, pair
from benchmarks.stage_clock import StageClock


@pytest.mark.parametrize(
    ("written", "label", "expected"),
    [
        ("the United States", "GPE", [("United States", "LOC")]),
        ("The\nWorld Bank’s", "ORG", [("World Bank", "ORG")]),
        ("Dickens'", "PERSON", [("Dickens", "PER")]),
        ("O'Brien 'S", "PERSON", [("O'Brien", "PER")]),
        ("Theodore Jones", "PERSON", [("Theodore Jones", "PER")]),
        ("Tower Bridge", "FAC", [("Tower Bridge", "LOC")]),
        ("Dutch", "NORP", [("Dutch", "MISC")]),
        ("Selma Ek", "PRS", [("Selma Ek", "PER")]),
        ("the", "ORG", [("the", "ORG")]),
        ("the 1890s", "DATE", []),
    ],
)
def test_ontonotes_spans_take_our_types_and_edges(written, label, expected):
    text = f"See {written} here."
    spans = as_conll(text, [(4, 4 + len(written), label)])
    assert [(text[start:end], kind) for start, end, kind in spans] == expected


PAIRS = [
    Pair({(0, 3, "PER"), (5, 9, "LOC")}, {(0, 3, "PER"): 1.0, (5, 9, "ORG"): 0.5}),
    Pair({(0, 4, "LOC"), (6, 8, "PER")}, {(0, 4, "LOC"): 0.6, (6, 9, "PER"): 0.99}),
    Pair({(2, 4, "ORG")}, {(2, 4, "ORG"): 0.2}),
]


def test_a_band_holds_its_lower_edge_and_only_exact_spans_are_right():
    assert bands(PAIRS) == [
        Band(0, 0.5, 1, 0.2, 1.0),
        Band(0.5, 0.7, 2, pytest.approx(0.55), 0.5),
        Band(0.99, 1, 2, pytest.approx(0.995), 0.5),
    ]


def test_calibration_error_weighs_bands_by_their_mentions():
    assert expected_error(bands(PAIRS)) == pytest.approx((0.8 + 2 * 0.05 + 2 * 0.495) / 5)
    assert expected_error(bands([])) == 0


@pytest.mark.parametrize(
    ("threshold", "precision", "recall"), [(0, 60, 60), (0.5, 50, 40), (0.9, 50, 20), (1, 100, 20)]
)
def test_a_threshold_keeps_the_scores_that_reach_it(threshold, precision, recall):
    result = accuracy(PAIRS, "strict", threshold)
    assert (result.precision, result.recall) == (precision, recall)


def test_overlap_forgives_an_edge_but_not_a_type():
    assert accuracy(PAIRS, "overlap").f1 == pytest.approx(80)


def test_a_span_stays_right_though_a_reader_cleans_and_drops_text():
    gold = by_letters("PAGE 12. The ﬁrst Zoë Sea-\ncole of Kent.", [(18, 31, "PER")])
    found = Found(*by_letters("The first Zoe Seacole of Kent.", [(10, 21, "PER"), (25, 29, "LOC")]))
    assert accuracy([pair(gold, found, {"PER"})], "strict").f1 == 100


def test_columns_become_prose_with_the_same_names(tmp_path):
    rows = 'Kent/B-LOC news/O / "/O Ann/B-PER Ives/I-PER \'s/O (/O late/O )/O !/O "/O'
    path = tmp_path / "test.conll"
    path.write_text("\n".join(row.replace("/", "\t") for row in rows.split()))
    [(text, (letters, spans))] = labelled_texts(path)
    assert text == "Kent news\n\n“Ann Ives's (late)!”"
    assert [(letters[a:b], kind) for a, b, kind in spans] == [("Kent", "LOC"), ("AnnIves", "PER")]


def test_time_counts_for_the_innermost_stage_only():
    ticks = []
    clock = StageClock(lambda: len(ticks))
    inner = clock.timed("inner", lambda: ticks.extend("123"))
    clock.timed("outer", lambda: (ticks.append(1), inner(), ticks.append(1)))()
    ticks.append(1)
    inner()
    assert clock.seconds == {"outer": 2, "inner": 6}


def test_multiply_adds_count_each_piece_and_each_pair_in_a_window():
    bert_base = Encoder(layers=12, width=768, inner_width=3072)
    assert bert_base.multiply_adds([100, 1]) == 101 * 84_934_656 + 10_001 * 12 * 2 * 768
