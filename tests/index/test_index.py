"""Opening, writing and copying an index."""

import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from libner.documents import Box, Page
from libner.index.database import (
    NEWEST_VERSION,
    VERSION_TABLE,
    open_for_run,
    open_index,
    write_transaction,
)
from libner.index.tables import schema
from schemas.publish import published_sql
from tests.indexes import marked, write_index
from tests.postgres_server import PASSWORD


def test_a_name_over_two_pages_has_two_boxes(libner, db):
    document = marked("[New York|LOC]")
    document.layout.pages += [Page(0, 1, "iv"), Page(4, 2, "v")]
    document.layout.add_word(0, 3, 1, Box(1, 0.75, 0.875, 0.125, 0.0625))
    document.layout.add_word(4, 8, 2, Box(2, 0.125, 0.0, 0.25, 0.0625))
    write_index(db, {"a": document})
    [mention] = libner.export(db)[0]["mentions"]
    assert (mention["page"], mention["page_label"]) == (1, "iv")
    assert mention["boxes"] == [
        {"page": 1, "x": 0.75, "y": 0.875, "width": 0.125, "height": 0.0625},
        {"page": 2, "x": 0.125, "y": 0.0, "width": 0.25, "height": 0.0625},
    ]


def test_any_text_is_stored_with_its_offsets(libner, db):
    odd = "\0 \ud800 😀 \\N \t %s " + "x" * 5000
    write_index(db, {"p" * 4000: marked(f"{odd} [Rome|LOC] [{'é' * 4000}|ORG]", title=odd)})
    [document] = libner.export(db)
    assert [document["text"][m["start"] : m["end"]] for m in document["mentions"]] == [
        "Rome",
        "é" * 4000,
    ]


def test_an_interrupted_write_leaves_the_old_document(libner, db, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write_index(db, {"a": "[Rome|LOC]"})
    before = libner.export(db)
    monkeypatch.setattr("libner.index.taggings.keep", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_index(db, {"a": "[Lima|LOC]"})
    assert libner.export(db) == before


def test_names_stay_text_in_a_spreadsheet(libner, db):
    write_index(db, {"a": "[=1+1|LOC] ['; --|LOC]"})
    lines = libner("entities", "--db", db, "--format", "csv").stdout.splitlines()
    assert lines == ["type,name,mentions,documents", "LOC,'; --,1,1", "LOC,'=1+1,1,1"]


def test_migrations_tables_and_published_sql_agree(db, root):
    def is_declared(name, kind, _):
        return kind != "table" or not name.startswith("passage_words")

    with open_for_run(db) as connection:
        options = {"version_table": VERSION_TABLE, "include_name": is_declared}
        context = MigrationContext.configure(connection, opts=options)
        assert context.get_current_revision() == NEWEST_VERSION
        assert compare_metadata(context, schema) == []
        kind = connection.dialect.name
    assert (root / f"schemas/{kind}.sql").read_text() == published_sql(kind)


def all_rows(db):
    with open_index(str(db)) as index:
        return {
            name: index.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in schema.tables.items()
        }


def test_a_copy_there_and_back_is_whole(libner, postgres, sqlite_db, tmp_path):
    letter = marked("[Ada Lovelace|PER|0.9] left [Rome|LOC]. " * 200, title="A\tletter\\")
    letter.layout.pages.append(Page(0, 1))
    letter.layout.add_word(0, 3, 1, Box(1, 0.1, 0.2, 0.3, 0.4))
    write_index(sqlite_db, {"a": letter, "b": "[Lima|LOC]"})
    libner("curate", "rename", "LOC:Rome", "Roma", "--db", sqlite_db)
    server, back = postgres.new_database(), tmp_path / "back.sqlite"
    libner("copy", sqlite_db, server)
    libner("copy", server, back)
    assert all_rows(sqlite_db) == all_rows(server) == all_rows(back)
    for index in (server, back):
        write_index(index, {"b": "[Oslo|LOC] was left"})
        assert len(libner.json("search", "left", "--db", index, "--format", "json")) == 2
    assert "already holds" in libner("copy", back, server, status=1).stderr


def test_an_index_from_a_newer_libner_is_refused_untouched(libner, db, tmp_path):
    write_index(db, {"a": "[Rome|LOC]"})
    with open_index(db) as index:
        with write_transaction(index):
            index.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
        for command in (["entities"], ["status"], ["annotate", tmp_path]):
            assert "upgrade libner" in libner(*command, "--db", db, status=1).stderr
        assert len(index.execute(select(schema.tables["runs"])).all()) == 1


@pytest.mark.parametrize("script", [None, "CREATE TABLE loans (id)"])
def test_other_files_are_refused_untouched(libner, sqlite_db, tmp_path, script):
    if script:
        with closing(sqlite3.connect(sqlite_db)) as other:
            other.executescript(script)
    else:
        sqlite_db.write_text("A letter, given as --db by mistake.")
    before = sqlite_db.read_bytes()
    for command in (["entities"], ["export"], ["annotate", tmp_path]):
        assert "is not a libner index" in libner(*command, "--db", sqlite_db, status=1).stderr
    assert sqlite_db.read_bytes() == before


def test_no_message_has_the_password(libner, postgres):
    latin = postgres.new_database(
        "ENCODING LATIN1 LOCALE 'C' LOCALE_PROVIDER libc TEMPLATE template0"
    )
    wrong = postgres.url().replace(PASSWORD, f"{PASSWORD}2")
    for url, cause in [
        (latin, "not in UTF-8"),
        (wrong, "authentication failed"),
        (postgres.url("none"), "does not exist"),
        (postgres.new_database(), "There is no index"),
        (f"{postgres.url()}?colour=red", "not a Postgres URL"),
    ]:
        [line] = libner("status", "--db", url, status=1).stderr.splitlines()
        assert cause in line
        assert PASSWORD not in line
    assert PASSWORD not in libner("status", wrong, "--db", wrong, status=2).stderr
