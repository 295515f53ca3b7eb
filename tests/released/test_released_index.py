"""An index that the first release made opens whole."""

import csv
import json
from collections import Counter
from contextlib import contextmanager

import pytest
from libner_cli.options import ExitCode

from libner.index import entities, fulltext
from libner.index.bulk import is_postgres
from libner.index.database import SqliteFile, open_index
from libner.index.postgres import PostgresDatabase
from libner.names.spellings import completion_words
from tests.indexes import write_index
from tests.released.indexes import RELEASED, load_released_index


@pytest.fixture
def holdings(db, tmp_path):
    return load_released_index(db, tmp_path)


def printed(name):
    return (RELEASED / name).read_text("utf-8").splitlines()


def with_fields_of(old, new):
    """`new` without the fields that have been added since."""
    if isinstance(old, dict):
        return {field: with_fields_of(old[field], new[field]) for field in old}
    if isinstance(old, list):
        return [with_fields_of(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_names_counts_corrections_and_export_are_as_the_release_gave_them(libner, db, holdings):
    for name, command in (
        ("entities.csv", ["entities", "--format", "csv"]),
        ("corrections.csv", ["curate", "export"]),
    ):
        old = list(csv.DictReader(printed(name)))
        new = list(csv.DictReader(libner(*command, "--db", db).stdout.splitlines()))
        assert with_fields_of(old, new) == old
    old = list(map(json.loads, printed("export.jsonl")))
    assert with_fields_of(old, libner.export(db)) == old


def test_its_words_are_found_and_its_closed_collection_stays_closed(libner, db, holdings):
    [hit] = libner.json("search", "quarantine", "--format", "json", "--db", db)
    assert (hit["collection"], hit["path"]) == ("closed", "diary.txt")
    assert "quarantine" not in libner("export", "--public", "--db", db).stdout


def test_its_documents_are_counted_in_the_facets(libner, db, holdings):
    facets = libner.json("search", "--facets", "--format", "json", "--db", db)
    homes = {row["value"]: row["documents"] for row in facets if row["facet"] == "collection"}
    assert homes == Counter(json.loads(line)["collection"] for line in printed("export.jsonl"))


@contextmanager
def as_it_is(db):
    """A connection that does not migrate, and its store."""
    store = PostgresDatabase(db) if db.startswith("postgresql://") else SqliteFile(db)
    with store.connect(create=False) as connection:
        yield connection, store


def stored_words(db):
    """Each passage's words with their places."""
    with as_it_is(db) as (connection, _):
        if is_postgres(connection):
            return connection.exec_driver_sql("SELECT * FROM passage_words ORDER BY id").all()
        connection.exec_driver_sql(
            "CREATE VIRTUAL TABLE temp.words USING fts5vocab(main, passage_words, instance)"
        )
        return connection.exec_driver_sql("SELECT * FROM temp.words").all()


def test_its_text_is_found_in_plain_letters_until_it_is_replaced(libner, db, holdings):
    def found(words):
        hits = libner.json("search", words, "--format", "json", "--db", db)
        return sorted(hit["path"] for hit in hits)

    for words in ("Hawaii", "Vasilev", "Vasil'ev", "Thingvellir"):
        assert found(words) == ["catalogue.xml", "voyage.txt"]
    for words in ('"gudrun jonsdottir"', "obrien", "Brien", "Tatsiana", "татьяна", "Angleterre"):
        assert found(words) == ["voyage.txt"]
    for prefix, name in (("hawaii", "Hawaiʻi"), ("obri", "Patrick O'Brien"), ("gud", "Guðrún")):
        assert name in libner("entities", "--prefix", prefix, "--db", db).stdout
    assert libner.json("entity", "LOC:Hawaii", "--format", "json", "--db", db)["mentions"] == 3
    write_index(db, {"voyage.txt": "Lost at sea."}, "open")
    assert found("Hawaii") == ["catalogue.xml"] and "brien" not in str(stored_words(db))


def test_its_words_become_those_of_a_new_index(
    libner, db, holdings, postgres, sqlite_db, monkeypatch
):
    monkeypatch.setattr(fulltext, "_PASSAGES_AT_A_TIME", 3)
    monkeypatch.setattr(entities, "_ENTITIES_AT_A_TIME", 3)
    new = postgres.new_database() if "://" in db else str(sqlite_db.with_name("new.sqlite"))
    libner("copy", db, new)  # which indexes the text as a run does
    assert stored_words(db) == stored_words(new) != []
    with open_index(db) as connection:
        names = connection.exec_driver_sql("SELECT name, name_key, words, id FROM entities").all()
        indexed = connection.exec_driver_sql("SELECT word, entity_id FROM entity_words").all()
        filed = connection.exec_driver_sql("SELECT filing_title FROM documents").scalars().all()
    assert all(set(completion_words(*row[:2]).split()) <= set(row.words.split()) for row in names)
    assert set(indexed) == {(word, row.id) for row in names for word in row.words.split()}
    assert all(filed)


def test_an_interrupted_upgrade_changes_nothing(libner, db, holdings, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = stored_words(db)
    with monkeypatch.context() as patch:
        patch.setattr(entities, "completion_words", interrupt)  # the last step
        libner("entities", "--db", db, status=1)
    with as_it_is(db) as (connection, _):
        assert connection.exec_driver_sql("SELECT * FROM libner_version").scalar() == "0001"
    assert stored_words(db) == before
    assert libner.json("search", "Gudrun", "--format", "json", "--db", db)


def test_it_is_not_upgraded_under_a_run_of_the_release(libner, db, holdings):
    with as_it_is(db) as (connection, store), store.run_lock(connection, 0):
        said = libner("entities", "--db", db, status=ExitCode.BUSY).stderr
    assert "must be upgraded" in said and "Another run is writing" in said
    assert "Hawaiʻi" in libner("entities", "--db", db).stdout


@pytest.mark.parametrize("command", ["entities", "serve"])
def test_who_may_only_read_it_is_told_to_have_it_upgraded(libner, postgres, tmp_path, command):
    load_released_index(db := postgres.new_database(), tmp_path)
    reading = f"{db}?options=-c%20default_transaction_read_only%3Don"
    assert "run `libner status` once" in libner(command, "--db", reading, status=1).stderr
    libner("status", "--db", db)
    assert "Hawaiʻi" in libner("entities", "--db", reading).stdout


def test_its_corrections_can_be_undone(libner, db, holdings):
    libner("curate", "undo", "1-9", "--db", db)
    names = libner.json("entities", "--format", "json", "--db", db)
    counts = {f"{one['type']}:{one['name']}": one["mentions"] for one in names}
    corrected = "PER:Martha Quill", "PER:Thornbury", "PER:Ibid", "LOC:London"
    assert [counts[name] for name in corrected] == [6, 1, 1, 2]
    assert "LOC:Angleterre" not in counts
