import json
import subprocess
import sys
import tracemalloc
from random import Random
from unicodedata import normalize
from urllib.parse import parse_qsl

import pytest
from sqlalchemy import update

from libner.exports.labelling import Candidate, Doubt, choose
from libner.index.database import open_for_run
from libner.index.tables import collections
from libner.training.corpora import read_corpus
from tests.indexes import marked, write_index

LETTERS = {
    "a.txt": "We rose early. “Then [Mr. Ives|PER|0.99] rode to [St. Orrin's Wick|LOC|0.55] alone.”",
    "b.txt": "The mail for [Kelby|LOC|0.8] was late. It rained all that day and night.",
    "c.txt": "A letter came from [Zoë Marsh|PER|0.7] of [Tarn|LOC] today.",
}
CHOSEN = [
    "“Then Mr. Ives rode to St. Orrin's Wick alone.”",
    "A letter came from Zoë Marsh of Tarn today.",
    "The mail for Kelby was late.",
]
LABELS = [
    [("Mr. Ives", "PER"), ("St. Orrin's Wick", "LOC")],
    [("Zoë Marsh", "PER"), ("Tarn", "LOC")],
    [("Kelby", "LOC")],
]


@pytest.fixture
def items(libner):
    def run(db, *options):
        printed = libner(
            "to-label", "--db", db, "--doubtful", "--format", "doccano", *options
        ).stdout
        return [json.loads(line) for line in printed.splitlines()]

    return run


def labels(item):
    return [(item["text"][start:end], kind) for start, end, kind in item["label"]]


def column(found, key):
    return [item[key] for item in found]


def test_the_least_sure_come_first_with_their_labels_and_places(libner, items, db):
    write_index(db, LETTERS)
    found = items(db)
    assert column(found, "text") == CHOSEN
    assert list(map(labels, found)) == LABELS
    documents = {document["id"]: document for document in libner.export(db)}
    for item in found:
        source = documents[item["document"]]
        assert source["text"][item["start"] : item["end"]] == item["text"]
        assert (item["collection"], item["path"]) == ("letters", source["path"])
    assert items(db, "--count", 2) == found[:2]
    assert (
        "Sentences: 3. Documents: 3. No other"
        in libner("to-label", "--db", db, "--doubtful").stderr
    )


def test_a_name_that_is_tagged_otherwise_elsewhere_is_doubtful(items, db):
    sure = "They sailed to [Kelby|LOC] and [Tarn|LOC] and [Orme|LOC] again."
    texts = {
        "other-type": "Nobody in [Kelby|PER] had heard the news.",
        "untagged": "Wool is sold at Tarn every spring.",
        "capital": "She lodged near Ashlow for a year.",
        "ordinary": "On Monday the Wool fetched more than any wool before.",
        "opening": "Afterwards we all went home to bed.",
    }
    write_index(db, {f"sure-{n}": sure for n in range(4)} | texts)
    assert column(items(db), "path") == ["other-type", "untagged", "capital"]


def test_no_sentence_or_name_comes_twice(items, db):
    notice = "Apply by letter to the agent at [{}|LOC|0.5] before the end of the month."
    texts = {"1": notice.format("Kelby"), "2": notice.format("Kelby"), "3": notice.format("Kclby")}
    texts["4"] = "It is a long way from here to [KELBY|LOC|0.9] by the old road."
    write_index(db, texts)
    assert column(items(db), "path") == ["1"]


def test_a_long_document_and_debris_do_not_crowd_out_the_rest(items, sqlite_db):
    random = Random(0)

    def word():
        return "".join(random.choice("bdlmnrt") + random.choice("aeiou") for _ in range(3))

    def sentence(score, words=5):
        return f"[{word().title()}|LOC|{score}] {' '.join(word() for _ in range(words))}."

    texts = {"book": " ".join(sentence(0.5) for _ in range(300))}
    texts |= {f"note-{n}": sentence(0.65) for n in range(8)}
    texts["run-on"] = sentence(0.1, words=200)
    texts["debris"] = "[Xqr|LOC|0.1] i1l ^ tHe w ~ r4t of | n0t and zz9 for * the"
    texts["scrap"] = "[Wyke|LOC|0.1] ditto."
    texts["emoji"] = "We 🙂 all went down to [Lune|LOC|0.1] by the river."
    write_index(sqlite_db, texts)
    paths = column(items(sqlite_db, "--count", 10), "path")
    assert sorted(paths) == ["book", "book", *(f"note-{n}" for n in range(8))]
    assert len(items(sqlite_db, "--count", 200)) == 200


def test_memory_does_not_grow_with_the_index():
    def peak(documents):
        every = (
            [Candidate("x" * (500 + n % 2), [], {"document": n}, [Doubt(n, str(n), "")], 1)]
            for n in range(documents)
        )
        tracemalloc.start()
        [best] = choose(every, 1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert best.source["document"] == documents - 1
        return most

    assert peak(10_000) < 2 * peak(200)


def test_a_type_narrows_the_choice_and_the_labels(libner, items, db):
    write_index(db, LETTERS)
    found = items(db, "--type", "place")
    assert column(found, "path") == ["a.txt", "b.txt", "c.txt"]
    assert list(map(labels, found)) == [LABELS[0][1:], LABELS[2], LABELS[1][1:]]
    assert items(db, "--type", "LOC", "--type", "PER")[0]["label"] == items(db)[0]["label"]
    assert "There is no type" in libner("to-label", "--db", db, "--type", "X", status=1).stderr


def test_corrections_are_applied(libner, items, db):
    write_index(db, {"a": "The [Gull|PER|0.6] left [Ibid|LOC|0.6] with coal and slate on board."})
    for correction in (("retype", "Gull", "MISC"), ("block", "Ibid"), ("add", "ORG:slate")):
        libner("curate", *correction, "--db", db)
    assert list(map(labels, items(db))) == [[("Gull", "MISC"), ("slate", "ORG")]]


def test_collections_restrictions_and_languages(libner, items, db):
    french = marked("Nous allons demain à Rouen avec Jeanne.", language="fr")
    write_index(db, {"b.txt": LETTERS["b.txt"], "fr.txt": french})
    write_index(db, {"c.txt": LETTERS["c.txt"]}, "closed")
    with open_for_run(db) as connection:
        closed = collections.c.name == "closed"
        connection.execute(update(collections).where(closed).values(restricted=True))
        connection.commit()
    assert column(items(db), "path") == ["c.txt", "b.txt"]
    assert column(items(db, "--public"), "path") == ["b.txt"]
    assert column(items(db, "--collection", "closed"), "path") == ["c.txt"]
    assert "language was not tagged: 1" in libner("to-label", "--db", db).stderr
    assert libner.json("to-label", "--db", db, "--collection", "closed", "--public") == []
    libner("to-label", "--db", db, "--collection", "missing", status=1)


def accept_predictions(path):
    """What Label Studio exports once each task has been submitted as it stood."""
    tasks = json.loads(path.read_text())
    for number, task in enumerate(tasks):
        submitted = {"result": task["predictions"][0]["result"], "was_cancelled": False}
        task |= {"id": number, "annotations": [submitted], "predictions": [number]}
    path.write_text(json.dumps(tasks))


@pytest.mark.parametrize("name", ["tasks.json", "tasks.jsonl", "tasks.conll"])
def test_each_format_reads_back_and_is_skipped_next_time(libner, items, sqlite_db, tmp_path, name):
    write_index(sqlite_db, LETTERS)
    file = tmp_path / name
    assert (
        libner("to-label", "--db", sqlite_db, "--doubtful", "--count", 2, "--output", file).stdout
        == ""
    )
    if name == "tasks.json":
        libner("to-label", "--db", sqlite_db, "--skip", file, status=1)  # nobody has checked it
        accept_predictions(file)
    found = []
    for document in read_corpus(file).documents:
        words = [word for sentence in document.sentences for word in sentence]
        found += [("".join(words[span.start : span.end]), span.type) for span in document.spans]
    assert found == [(text.replace(" ", ""), kind) for text, kind in LABELS[0] + LABELS[1]]
    assert column(items(sqlite_db, "--skip", file), "text") == CHOSEN[2:]


def test_a_sentence_is_skipped_however_the_file_cuts_it(items, sqlite_db, tmp_path):
    write_index(sqlite_db, LETTERS)
    cut = ['" Then Mr .', "Ives rode to St .", "Orrin ' s Wick alone . \""]
    file = tmp_path / "done.conll"
    file.write_text("\n".join("".join(f"{w} B-LOC\n" for w in part.split()) for part in cut))
    assert column(items(sqlite_db, "--skip", file), "text") == CHOSEN[1:]


def test_a_sentence_is_skipped_however_its_accents_are_stored(items, sqlite_db, tmp_path):
    write_index(sqlite_db, {"c.txt": normalize("NFD", LETTERS["c.txt"])})
    [item] = items(sqlite_db)
    file = tmp_path / "done.jsonl"
    file.write_text(json.dumps(item))
    assert items(sqlite_db, "--skip", file) == []


def test_label_studio_tasks_fit_the_config_in_the_manual(libner, sqlite_db, root):
    write_index(sqlite_db, LETTERS)
    [task] = libner.json("to-label", "--db", sqlite_db, "--doubtful", "--count", 1)
    assert task.keys() == {"data", "predictions"} and task["data"]["text"] == CHOSEN[0]
    first = task["predictions"][0]["result"][0]
    assert first["value"] == {"start": 6, "end": 14, "text": "Mr. Ives", "labels": ["PER"]}
    manual = (root / "docs/labelling.md").read_text()
    assert '<Labels name="{from_name}" toName="{to_name}">'.format_map(first) in manual
    assert '<Text name="{to_name}" value="$text"/>'.format_map(first) in manual


def test_label_studio_gets_rare_characters_and_word_of_further_types(libner, items, sqlite_db):
    write_index(sqlite_db, LETTERS)
    assert "configuration" not in libner("to-label", "--db", sqlite_db).stderr
    write_index(sqlite_db, {"d.txt": "We 🙂 all went on board the [Gull|SHIP|0.5] that day."})
    result = libner("to-label", "--db", sqlite_db)
    [task] = [task for task in json.loads(result.stdout) if task["data"]["path"] == "d.txt"]
    [label] = task["predictions"][0]["result"]
    assert label["value"] == {"start": 27, "end": 31, "text": "Gull", "labels": ["SHIP"]}
    assert "labelling configuration: SHIP." in result.stderr
    assert column(items(sqlite_db), "text") == CHOSEN


def test_conll_says_where_a_sentence_is_from(libner, sqlite_db):
    write_index(sqlite_db, {"box 1/a\tb.txt": LETTERS["b.txt"]})
    first = libner(
        "to-label", "--db", sqlite_db, "--doubtful", "--format", "conll"
    ).stdout.splitlines()[0]
    _, remark, _ = first.split()
    assert dict(parse_qsl(remark)).items() >= {("path", "box 1/a\tb.txt"), ("end", "28")}


def test_output_spares_the_index_and_finished_labels(libner, sqlite_db, tmp_path):
    write_index(sqlite_db, LETTERS)
    done = tmp_path / "done.conll"
    done.write_text("Kelby B-LOC\n")
    for options in (("--output", sqlite_db), ("--skip", done, "--output", done)):
        assert "give --output" in libner("to-label", "--db", sqlite_db, *options, status=1).stderr
    assert done.read_text() == "Kelby B-LOC\n"


def test_it_loads_no_model_and_repeats_in_another_process(libner, sqlite_db, tmp_path):
    write_index(sqlite_db, LETTERS)
    (tmp_path / "done.conll").write_text("Kelby B-LOC\n")
    arguments = ["to-label", "--db", str(sqlite_db), "--skip", str(tmp_path / "done.conll")]
    command = [sys.executable, "-X", "importtime", libner.program, *arguments]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert imported.isdisjoint({"torch", "spacy", "onnxruntime", "transformers", "ray"})
    assert run.stdout == libner(*arguments).stdout
