import sqlite3
from collections import Counter
from contextlib import closing
from random import Random

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from libner.documents import Box, Document, Mention, Page
from libner.index.database import NEWEST_VERSION, VERSION_TABLE, open_for_reading, open_for_writing
from libner.index.names import key_of, spelling_of
from libner.index.queries import exported_documents, top_entities
from libner.index.tables import schema
from libner.index.writer import IndexWriter, Provenance


def write(index, path, names, kind="LOC", layout=None):
    [collection] = index.collections() or [index.add_collection("/letters", "letters")]
    document = Document("text", "")
    for name in names:
        document.mentions.append(Mention(len(document.text), len(document.text + name), kind))
        document.text += name + "; "
    if layout:
        layout(document.layout)
    file_id = index.record_file(collection, path, state="indexed")
    index.write_document(file_id, path, 0, document, Provenance(1))
    return file_id


@pytest.mark.parametrize(
    ("written", "kind", "spelling"),
    [
        ("Mary\nSeacole’s", "PER", "Mary Seacole"),
        ("Seward, William H. (William Henry), 1801-1872", "PER", "William H. Seward"),
        ("King, Martin Luther, Jr., 1929-1968", "PER", "Martin Luther King, Jr."),
        ("Scott, Walter, Sir, 1771-1832", "PER", "Walter Scott"),
        ("Victoria, Queen of Great Britain, 1819-1901", "PER", "Victoria, Queen of Great Britain"),
        ("John Snow, M.D.", "PER", "John Snow, M.D."),
        ("Wells, H.G.", "PER", "H.G. Wells"),
        ("Homer", "PER", "Homer"),
        ("Lloyd's", "ORG", "Lloyd's"),
        ("Boſton, Mass.", "LOC", "Boston, Mass."),
        ("the Wash\u200b", "LOC", "Wash"),
    ],
)
def test_facet_spellings(written, kind, spelling):
    assert spelling_of(written, kind) == spelling


@pytest.mark.parametrize(
    "pair", [("U.S.", "US"), ("The Times", "Times"), ("H. G. Wells", "H.G. WELLS")]
)
def test_one_name_has_one_key(pair):
    assert key_of(pair[0]) == key_of(pair[1])


def test_spellings_share_a_facet_under_the_best_one(db):
    with open_for_writing(str(db)) as connection:
        index = IndexWriter(connection)
        write(index, "a", ["NEW-YORK", "NEW-YORK", "Rome"])
        second = write(index, "b", ["New York"])
        top = {"type": "LOC", "name": "New York", "mentions": 3, "documents": 2}
        assert top_entities(connection, "loc", 1) == [top]
        index.remove_file(second)
        assert top_entities(connection, "LOC", 1)[0]["name"] == "NEW-YORK"


@pytest.mark.parametrize("seed", range(5))
def test_counts_always_equal_the_mentions(db, seed):
    random, held = Random(seed), {}
    with open_for_writing(str(db)) as connection:
        index = IndexWriter(connection)
        for _ in range(30):
            path = random.choice("abcd")
            held[path] = random.choices(["Rome", "ROME", "Lima", "Oslo"], k=random.randrange(4))
            file_id = write(index, path, held[path])
            if random.random() < 0.3:
                index.remove_file(file_id)
                del held[path]
            keys = [[key_of(name) for name in names] for names in held.values()]
            mentions = Counter(key for document in keys for key in document)
            assert {
                key_of(row["name"]): (row["mentions"], row["documents"])
                for row in top_entities(connection, None, None)
            } == {
                key: (n, sum(key in document for document in keys)) for key, n in mentions.items()
            }


def test_a_name_over_two_pages_has_two_boxes(db):
    def layout(layout):
        layout.pages += [Page(0, 1, "iv"), Page(4, 2, "v")]
        layout.add_word(0, 3, 1, Box(1, 0.75, 0.875, 0.125, 0.0625))
        layout.add_word(4, 8, 2, Box(2, 0.125, 0.0, 0.25, 0.0625))

    with open_for_writing(str(db)) as connection:
        write(IndexWriter(connection), "a", ["New York"], layout=layout)
        [mention] = next(exported_documents(connection))["mentions"]
    assert (mention["page"], mention["page_label"]) == (1, "iv")
    assert mention["boxes"] == [
        {"page": 1, "x": 0.75, "y": 0.875, "width": 0.125, "height": 0.0625},
        {"page": 2, "x": 0.125, "y": 0.0, "width": 0.25, "height": 0.0625},
    ]


def test_an_interrupted_write_leaves_the_old_document(db):
    with pytest.raises(KeyboardInterrupt), open_for_writing(str(db)) as connection:
        index = IndexWriter(connection)
        write(index, "a", ["Rome"])
        index.commit()
        write(index, "a", ["Lima"])
        with open_for_reading(str(db)) as meanwhile:
            assert [row["name"] for row in top_entities(meanwhile, None, None)] == ["Rome"]
        raise KeyboardInterrupt
    with open_for_reading(str(db)) as connection:
        assert [document["text"] for document in exported_documents(connection)] == ["Rome; "]


def test_names_stay_text_in_a_spreadsheet(libner, db):
    with open_for_writing(str(db)) as connection:
        write(IndexWriter(connection), "a", ["=1+1", "'; --"])
        connection.commit()
    lines = libner("entities", "--db", db, "--format", "csv").stdout.splitlines()
    assert lines == ["type,name,mentions,documents", "LOC,'; --,1,1", "LOC,'=1+1,1,1"]


def test_migrations_tables_and_published_sql_agree(db, root):
    with open_for_writing(str(db)) as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert context.get_current_revision() == NEWEST_VERSION
        assert compare_metadata(context, schema) == []
        listing = "SELECT sql FROM sqlite_master WHERE sql NOT NULL ORDER BY name"
        made = [sql.split() for sql in connection.scalars(text(listing))]
    with closing(sqlite3.connect(":memory:")) as published:
        published.executescript((root / "schemas/sqlite.sql").read_text())
        assert [sql.split() for (sql,) in published.execute(listing)] == made


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "is not a libner index"),
        ("CREATE TABLE loans (id)", "is not a libner index"),
        (f"CREATE TABLE {VERSION_TABLE} AS SELECT '9999' AS version_num", "upgrade libner"),
    ],
)
def test_other_files_are_refused_untouched(libner, db, tmp_path, script, message):
    if script:
        with closing(sqlite3.connect(db)) as other:
            other.executescript(script)
    else:
        db.write_text("A letter, given as --db by mistake.")
    before = db.read_bytes()
    for command in (["entities"], ["export"], ["annotate", tmp_path]):
        assert message in libner(*command, "--db", db, status=1).stderr
    assert db.read_bytes() == before


def test_a_second_writer_exits_4(libner, db, tmp_path):
    with open_for_writing(str(db)):
        second = libner.start("annotate", tmp_path, "--db", db)
        assert "Another run" in second.communicate()[1]
    assert second.returncode == 4
