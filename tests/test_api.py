import pytest

import libner as api
from tests.indexes import write_index


def test_the_functions_give_what_the_commands_print(libner, db):
    write_index(db, {"a": "[Ada Lovelace|PER] left [Rome|LOC].", "b": "[Roma|LOC] is old."})
    [made] = api.curate(db).merge("LOC:Roma", "LOC:Rome")
    assert api.curate(db).list() == libner.json("curate", "list", "--db", db, "--format", "json")
    assert api.entities(db) == libner.json("entities", "--db", db, "--format", "json")
    found = api.search(db=db, entities="LOC:Rome")
    printed = libner.json("search", "--entity", "LOC:Rome", "--db", db, "--format", "json")
    assert (found["total"], found["hits"]) == (2, printed)
    api.curate(db).undo(made["id"])
    assert api.search(db=db, entities=["LOC:Rome"])["total"] == 1


def test_tag_equals_the_command(libner):
    text = "Marie Curie left Warsaw."
    assert api.tag(text) == libner.json("tag", text, "--format", "json") != []


def test_mistakes_raise_the_one_error(sqlite_db, tmp_path):
    with pytest.raises(api.LibnerError, match="no index"):
        api.search("Rome", db=sqlite_db)
    with pytest.raises(api.LibnerError, match="check the path"):
        api.annotate(tmp_path / "nowhere", sqlite_db)
    with pytest.raises(api.LibnerError, match="negative"):
        api.annotate(tmp_path, sqlite_db, workers=-1)
