import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from libner.tagger.config import BUNDLED_PARSER
from libner.tagger.loading import open_tagger
from libner.tagger.parser import load_pipeline, parse
from libner.tagger.tagger import tag_passages, tag_text
from libner.tagger.windows import Sentence
from libner.training.corpora import read_corpus
from libner.training.evaluate import full_report, predict_all

TEXT = "The War Office refused Mary Seacole, a Jamaican nurse, so she sailed to Turkey alone."


def names(tagger, text):
    return [(text[m.start : m.end], m.type) for m in tag_text(tagger, text)]


@pytest.fixture(scope="module", params=["base", "fast"])
def bundled(request, tagger):
    return tagger if request.param == "base" else open_tagger(request.param, "auto", print)


def test_all_four_types_are_found(bundled):
    assert names(bundled, TEXT) == [
        ("War Office", "ORG"),
        ("Mary Seacole", "PER"),
        ("Jamaican", "MISC"),
        ("Turkey", "LOC"),
    ]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("The troops were nursed by Mary\nSeacole that winter.", "Mary\nSeacole"),
        ("😀 Cafe\u0301 talk,\u200b\r\nwith Mary\r\nSeacole at home.", "Mary\r\nSeacole"),
        ("The fleet ſailed from Boſton in the ſpring.", "Boſton"),
        ("PRESIDENT ABRAHAM LINCOLN SPEAKS TO THE TROOPS", "ABRAHAM LINCOLN"),
        ("He typed </s> and <s> before writing to Charles Darwin.", "Charles Darwin"),
        ("Look " + "!?" * 50_000 + " there is Charles Darwin.", "Charles Darwin"),
        ("Mary Seacole had a friend. Then April smiled at him.", "April"),
        ("and so on " * 200 + "said Charles Darwin", "Charles Darwin"),
    ],
    ids=["wrap", "unicode", "long s", "capitals", "controls", "marks", "month", "endless sentence"],
)
def test_a_name_is_found_in_awkward_text(bundled, text, name):
    assert name in [found for found, _ in names(bundled, text)]


def test_a_mention_stays_inside_its_paragraph(tagger):
    found = [name for name, _ in names(tagger, "We wrote to Charles\n\nDarwin replied at once.")]
    assert found == ["Charles", "Darwin"]


def test_the_end_of_two_million_characters_is_tagged(tagger):
    filler = ("x" * 999 + " ") * 9 + "\n\n" + ("-" * 998 + "\n\n") * 191  # long, yet cheap
    text = filler * 10 + "The last word was left to Charles Darwin"
    last = tag_text(tagger, text)[-1]
    assert len(text) > 2_000_000
    assert (text[last.start : last.end], last.end) == ("Charles Darwin", len(text))


def test_neighbours_in_a_task_change_nothing(tagger):
    [alone] = tag_passages(tagger, [TEXT])
    together = tag_passages(tagger, ["PARIS 1 LYON 0", TEXT, "...", "Rome"])
    assert together[1] == alone


@settings(max_examples=40)
@given(st.lists(st.integers(1, 150), min_size=1, max_size=8), st.sampled_from([32, 256]))
def test_windows_hold_every_word_once(tagger, lengths, limit):
    sentences = [Sentence(["Zambézia"] * length, [0] * length) for length in lengths]
    windows = tagger.window_maker.windows(sentences, limit)
    assert sum(len(window.first_pieces) for window in windows) == sum(lengths)
    for window in windows:
        assert len(window.pieces) <= limit
        arcs = set(map(tuple, window.arcs.T))
        assert arcs == {(b, a) for a, b in arcs}
        assert all(max(arc) < len(window.shapes) for arc in arcs)


def test_the_parser_finds_the_verb():
    [parsed] = parse(load_pipeline(BUNDLED_PARSER), [["The", "nurse", "opened", "a", "hotel", "."]])
    assert parsed.heads == [1, 2, 2, 4, 2, 2]
    assert parsed.relations[1] == "nsubj"


def test_the_graph_reaches_the_output_without_a_parse(bundled):
    words = TEXT.split()
    logits = bundled.backend(bundled.windows([[[words]]]))
    joined, elsewhere = (bundled.joined([own], logits) for own in (words, [*words[:-2], "X", "."]))
    assert np.abs(joined - elsewhere).max() > 0.1
    assert (bundled.config.branches, bundled.pipeline) == ("joint", None)


@pytest.mark.parametrize("backend", ["fp32", "bf16"])
def test_other_back_ends_agree_with_the_tuned_one(tagger, backend):
    assert names(open_tagger("base", backend, print), TEXT) == names(tagger, TEXT)


def test_it_scores_well_on_the_sample(bundled, root):
    sample = read_corpus(root / "examples/training/dev.conll")
    assert full_report(sample, predict_all(bundled, sample))["strict"]["f1"] > 90


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pellow, Arthur. Tin and Copper. 1902.", [("Pellow, Arthur", "PER")]),
        ("Paul, John and George sang.", [("Paul", "PER"), ("John", "PER"), ("George", "PER")]),
        ("The schooner Mary Ann was lost.", [("Mary Ann", "MISC")]),
        ("MODBURY, MAY 3.—The fair was dull.", [("MODBURY", "LOC")]),
        ("I haue no Loue but loue of London.", [("London", "LOC")]),
        ("The Court ruled against the University.", []),
    ],
)
def test_the_conventions_of_print_are_known(bundled, text, expected):
    assert names(bundled, text) == expected
