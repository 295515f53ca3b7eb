"""The SQL views are as the manual says, and agree with an export."""

import re

from sqlalchemy import inspect, text

from libner.index.corrections import curation
from libner.index.database import open_index
from libner.index.lookup import top_entities
from tests.indexes import exported_documents, marked, write_index

LETTERS = {
    "a.txt": marked(
        "[John Bigelow|PER] wrote from [London|LOC|0.5] to [William Seward|PER]. " * 40,
        title="A despatch",
        date="1855-04",
    ),
    "b.txt": marked("[London|LOC], [Dear Sir|PER]: [John Bigelow|PER].", date="1851"),
    "c.txt": marked("[Victor Hugo|PER] is back in [London|LOC].", date="1870"),
}


def rows(connection, sql):
    return [dict(row) for row in connection.execute(text(sql)).mappings()]


def test_the_manual_has_every_view_and_a_query_that_runs(db, root):
    manual = (root / "docs/search.md").read_text()
    listed = re.findall(r"^\| `(view_\w+)` \|.*\| (.*) \|$", manual, re.MULTILINE)
    write_index(db, LETTERS)
    with open_index(db) as connection:
        curation.block(connection, ["PER:Dear Sir"])
        assert {view: re.findall(r"\w+", columns) for view, columns in listed} == {
            view: list(rows(connection, f"SELECT * FROM {view}")[0])
            for view in inspect(connection).get_view_names()
        }
        assert rows(connection, re.search(r"```sql\n(.*?)```", manual, re.DOTALL)[1]) == [
            {"name": "John Bigelow", "documents": 2},
            {"name": "William Seward", "documents": 1},
        ]


def test_the_views_agree_with_an_export_after_corrections(db):
    write_index(db, LETTERS)
    with open_index(db) as connection:
        curation.block(connection, ["PER:Dear Sir"])
        curation.reject(connection, next(exported_documents(connection))["id"], 0)
        curation.set_authority(connection, "LOC:London", "http://www.wikidata.org/entity/Q84")
        for document in list(exported_documents(connection)):
            own = f"WHERE document = '{document['id']}' ORDER BY start_offset"
            pieces = rows(connection, f"SELECT text FROM view_passages {own}")
            assert "".join(piece["text"] for piece in pieces) == document["text"]
            found = rows(connection, f"SELECT * FROM view_mentions {own}")
            assert [list(mention.values())[1:] for mention in found] == [
                [mention[column.removesuffix("_offset")] for column in list(found[0])[1:]]
                for mention in document["mentions"]
            ]
        order = "ORDER BY 3 DESC, name"
        summed = "sum(mentions) AS mentions, count(*) AS documents FROM view_document_entities"
        assert (
            rows(connection, f"SELECT type, name, mentions, documents FROM view_entities {order}")
            == rows(connection, f"SELECT type, name, {summed} GROUP BY type, name {order}")
            == top_entities(connection)
        )
