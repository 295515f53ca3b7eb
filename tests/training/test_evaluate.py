from pathlib import Path
from types import SimpleNamespace

import pytest

from libner.tagger import loading
from libner.tagger.decoding import Span
from libner.tagger.text import english_sentences
from libner.training.corpora import Corpus
from libner.training.corpora.labelled import LabelledDocument
from libner.training.evaluate import full_report, outcomes

TYPES = ["LOC", "PER"]
LEDGER = """\
Edith/B-PER Marsh/I-PER sailed/O from/O Whitby/B-LOC ./O
The/O Petrel/O lay/O off/O Robin/B-LOC Hood/I-LOC Bay/I-LOC ./O
Hull/B-PER wrote/O to/O Tom/B-PER on/O Monday/O ./O"""
# Right, right; not scored, boundary; type, missed, spurious.
FOUND = [(0, 2, "PER"), (4, 5, "LOC"), (7, 8, "MISC"), (10, 12, "LOC"), (14, 15, "ORG")]
FOUND += [(19, 20, "PER")]


@pytest.mark.parametrize(
    ("gold", "found", "kinds"),
    [
        ([(0, 2, "PER")], [(0, 2, "PER")], ["right"]),
        ([(0, 2, "PER")], [(0, 2, "LOC")], ["type"]),
        ([(0, 2, "PER")], [(0, 2, "MISC")], ["type"]),
        ([(0, 2, "PER")], [(1, 3, "PER")], ["boundary"]),
        ([(0, 2, "PER")], [(1, 2, "LOC")], ["type+boundary"]),
        ([(0, 3, "PER")], [(0, 2, "LOC"), (2, 3, "PER")], ["boundary"]),
        ([(0, 1, "PER"), (1, 2, "PER")], [(0, 2, "PER")], ["boundary", "boundary"]),
        ([(1, 2, "PER")], [(0, 1, "PER")], ["spurious", "missed"]),
        ([], [(0, 1, "MISC")], []),
    ],
)
def test_each_name_has_one_outcome(gold, found, kinds):
    results = outcomes([Span(*s) for s in gold], [Span(*s) for s in found], TYPES)
    assert [result.kind for result in results] == kinds


def test_errors_are_placed_by_document_and_sentence():
    document = LabelledDocument([["Rain"], ["at", "Spurn", "Head"], ["Calm"]], [Span(2, 4, "LOC")])
    corpus = Corpus(Path("log.conll"), [document] * 2)
    [error] = full_report(corpus, [document.spans, [Span(3, 4, "LOC", 0.5)]])["errors"]
    assert error == {
        "document": 2,
        "sentence": 2,
        "kind": "boundary",
        "gold": {"type": "LOC", "text": "Spurn Head", "start": 1, "end": 3},
        "found": [{"type": "LOC", "text": "Head", "start": 2, "end": 3, "score": 0.5}],
        "before": "at",
        "text": "Spurn Head",
        "after": "",
    }


def write(path, text):
    path.write_text(text.replace("\n", "\n\n").replace(" ", "\n").replace("/", "\t") + "\n")
    return path


@pytest.fixture
def ledger(tmp_path):
    return write(tmp_path / "ledger.conll", LEDGER)


@pytest.fixture
def scripted(monkeypatch, tmp_path):
    """`base` finds FOUND, and the model in the folder that this gives finds nothing."""

    def open_tagger(model, *_):
        spans = [Span(*span) for span in FOUND if model == "base"]
        config = SimpleNamespace(types=("LOC", "MISC", "ORG", "PER"), multilingual_words=False)
        return SimpleNamespace(config=config, cutter=english_sentences, tag=lambda _: [spans])

    monkeypatch.setattr(loading, "open_tagger", open_tagger)
    (tmp_path / "weights.safetensors").touch()
    return tmp_path


def test_the_confusion_table_accounts_for_every_name(libner, ledger, scripted):
    report = libner.json("evaluate", ledger, "--json")
    none = {"LOC": 0, "ORG": 0, "PER": 0}
    assert report["confusion"] == {
        "same_boundary": {"LOC": {**none, "LOC": 1}, "PER": {**none, "ORG": 1, "PER": 1}},
        "other_boundary": {"LOC": {**none, "LOC": 1}, "PER": none},
        "missed": {"LOC": 0, "PER": 1},
        "spurious": {**none, "PER": 1},
    }
    assert list(report["by_type"]) == TYPES
    assert "errors" not in report


def test_the_tables_show_errors_in_context(libner, ledger, scripted):
    result = libner("evaluate", ledger, "--errors")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert "1 2 boundary LOC LOC Robin Hood The Petrel lay off [Robin Hood Bay] ." in lines
    assert "1 3 missed PER Hull wrote to [Tom] on Monday ." in lines
    assert "PER same 0 1 1 1" in lines
    assert "(spurious) 0 0 1" in lines
    assert not result.stderr


def test_a_long_list_of_errors_is_cut_except_in_json(libner, tmp_path, scripted):
    file = write(tmp_path / "a.conll", "\n".join(["Ann/B-PER \x1b[2J/O"] * 30))
    command = ["evaluate", file, "--model", scripted]
    result = libner(*command, "--errors", color=True)
    assert result.stdout.count("[Ann]") == 20
    assert "\x1b" not in result.stdout
    assert "20 of 30 errors" in result.stderr
    assert len(libner.json(*command, "--errors", "--json")["errors"]) == 30
    assert len(libner.json(*command, "--limit", 3, "--json")["errors"]) == 3


def test_a_type_that_the_model_lacks_is_named(libner, tmp_path, scripted):
    file = write(tmp_path / "a.conll", LEDGER.replace("Petrel/O", "Petrel/B-SHIP"))
    result = libner("evaluate", file)
    assert "labels SHIP, which base does not have" in result.stderr
    assert "note" not in result.stdout


def test_against_gives_the_gain_of_the_first_model(libner, ledger, scripted):
    command = ["evaluate", ledger, "--against", scripted]
    report = libner.json(*command, "--json")
    strict = report["comparison"]["strict"]
    assert (strict["better"], strict["worse"], strict["other_f1"]) == (1, 0, 0)
    assert strict["difference"] == report["strict"]["f1"] == 44.44
    assert f"weighted F1 of {scripted}" in libner(*command).stdout


def test_a_misspelt_second_model_is_refused_before_tagging(libner, ledger, monkeypatch):
    monkeypatch.setattr(loading, "open_tagger", None)
    assert "no model 'bsae'" in libner("evaluate", ledger, "--against", "bsae", status=1).stderr


def test_the_bundled_model_equals_itself(libner, root):
    file = root / "examples/training/dev.conll"
    report = libner.json("evaluate", file, "--against", "base", "--errors", "--json")
    low, high = report["intervals"]["strict"]
    assert 50 < low <= report["strict"]["f1"] <= high
    assert report["comparison"]["token"]["interval"] == [0, 0]
