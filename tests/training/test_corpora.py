import pytest

from libner.errors import LibnerError
from libner.tagger.decoding import Span
from libner.training.batches import allowed_tags
from libner.training.corpora import LabelledDocument, read_corpus
from libner.training.metrics import score

WORDS = ["Ada", "Lovelace", "Babbage", "in", "London"]
SPANS = [Span(0, 2, "PER"), Span(2, 3, "PER"), Span(4, 5, "LOC")]


@pytest.mark.parametrize(
    "tags", ["B-PER I-PER B-PER O B-LOC", "I-PER I-PER B-PER O I-LOC", "B-PER E-PER S-PER O S-LOC"]
)
@pytest.mark.parametrize(
    ("line", "encoding"),
    [("{}\t{}\n", "utf-8"), ("{} NN X {}\r\n", "utf-16"), ("{} {}\n", "utf-8-sig")],
)
def test_every_way_of_writing_it_reads_the_same(tmp_path, tags, line, encoding):
    path = tmp_path / "a.conll"
    path.write_bytes("".join(map(line.format, WORDS, tags.split())).encode(encoding))
    assert read_corpus(path).documents == [LabelledDocument([WORDS], SPANS)]


def test_a_bad_line_is_named(tmp_path):
    path = tmp_path / "a.conll"
    path.write_text("Ada\tB-PER\nLovelace\n")
    with pytest.raises(LibnerError, match=r"a\.conll, line 2"):
        read_corpus(path)


def test_an_unlabelled_type_stays_possible_for_capitalised_words():
    tags = ["O", "B-LOC", "I-LOC", "B-PER", "I-PER"]
    allowed = allowed_tags(LabelledDocument([WORDS], SPANS[2:]), frozenset({"LOC"}), tags)
    possible = [[tag for tag, ok in zip(tags, row, strict=True) if ok] for row in allowed]
    assert possible == [["O", "B-PER", "I-PER"]] * 3 + [["O"], ["B-LOC"]]


def test_the_three_measures():
    found = [Span(1, 2, "PER"), Span(3, 4, "MISC"), Span(4, 5, "LOC")]
    scores = score([(SPANS, found)], ["LOC", "PER"])
    figures = {
        m: (scores[m]["precision"], scores[m]["recall"]) for m in ("strict", "relaxed", "token")
    }
    assert figures == {"strict": (50, 33.33), "relaxed": (100, 66.67), "token": (100, 50)}
    assert scores["strict"]["f1"] == 40
    assert scores["by_type"]["LOC"]["f1"] == 100


def test_a_file_without_document_marks_is_taken_in_parts(tmp_path):
    path = tmp_path / "a.conll"
    path.write_text("Ada\tB-PER\n\n" * 420)
    assert [len(document.spans) for document in read_corpus(path).documents] == [50] * 8 + [20]
