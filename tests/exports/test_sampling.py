import json
from collections import Counter
from random import Random

import pytest

from libner.exports.sampling import Population, sentence_at
from libner.index.database import open_index
from libner.index.search import SearchQuery
from libner.tagger.text import passage_bounds
from libner.training.corpora import read_corpus
from tests.exports.test_labelling import CHOSEN, LABELS, LETTERS, accept_predictions, labels
from tests.indexes import marked, write_index
from tests.web.samples import restrict

LONG = "We walked " + "on and " * 12 + "on to [Tarn|LOC]."


def drawn(db, **query):
    with open_index(str(db)) as index:
        return list(Population(index, SearchQuery(**query)).draw(index, Random(0)))


def test_every_sentence_comes_once_with_its_names_and_context(db):
    write_index(db, LETTERS | {"fr.txt": marked("Nous allons à Rouen.", language="fr")})
    found = {one.text: one for one in drawn(db)}
    assert len(drawn(db)) == len(found)
    assert found.keys() == {*CHOSEN, "We rose early.", "It rained all that day and night."}
    for text, names in zip(CHOSEN, LABELS, strict=True):
        one = found[text]
        assert [(text[name.start : name.end], name.type) for name in one.found] == names
        assert one.before + text + one.after == marked(LETTERS[one.path]).text


def test_a_sentence_is_as_likely_as_any_whatever_its_length_and_document(sqlite_db):
    short = {f"note-{n}": "It was cold today." for n in range(10)}
    write_index(sqlite_db, short | {"book": " ".join([LONG, "It was very wet."] * 10)})
    with open_index(str(sqlite_db)) as index:
        population = Population(index, SearchQuery())
        firsts = Counter(next(population.draw(index, Random(n))).text for n in range(150))
    assert len(firsts) == 3 and all(35 <= count <= 65 for count in firsts.values())


def test_the_context_in_a_book_is_the_passage_that_the_model_read(sqlite_db):
    book = marked("\n\n".join([LONG] * 250))
    write_index(sqlite_db, {"book": book})
    with open_index(str(sqlite_db)) as index:
        one = next(Population(index, SearchQuery()).draw(index, Random(0)))
        assert sentence_at(index, one.document, one.start) == one
        assert sentence_at(index, one.document, one.start + 3) is None
    bounds = one.start - len(one.before), one.start + len(one.text + one.after)
    assert bounds in list(passage_bounds(book.text))


def test_text_that_is_restricted_after_the_count_is_not_drawn(sqlite_db):
    write_index(sqlite_db, LETTERS)
    with open_index(str(sqlite_db)) as index:
        population = Population(index, SearchQuery(public=True))
    restrict(sqlite_db, "letters")
    with open_index(str(sqlite_db)) as index:
        assert list(population.draw(index, Random(0))) == []
    assert len(drawn(sqlite_db)) == 5


@pytest.mark.parametrize("name", ["tasks.json", "tasks.jsonl", "tasks.conll"])
def test_each_format_carries_the_context_there_and_back(libner, sqlite_db, tmp_path, name):
    write_index(sqlite_db, LETTERS | {"d.txt": "Rain & snow\nfell = 100%.\n\nSo\tit + did."})
    file = tmp_path / name
    said = libner("to-label", "--db", sqlite_db, "--output", file).stderr
    assert "Sentences: 7. Documents: 4. There are no more." in said
    if name == "tasks.json":
        accept_predictions(file)
    expected = [(one.before, one.text, one.after) for one in drawn(sqlite_db)]
    assert [document.context for document in read_corpus(file).documents] == expected
    assert libner.json("to-label", "--db", sqlite_db, "--skip", file) == []


def test_a_type_narrows_the_labels_but_not_the_sample(libner, sqlite_db):
    write_index(sqlite_db, LETTERS)
    printed = libner("to-label", "--db", sqlite_db, "--format", "doccano", "--type", "PER").stdout
    found = [labels(json.loads(line)) for line in printed.splitlines()]
    assert sorted(found) == [[], [], [], [LABELS[0][0]], [LABELS[1][0]]]
