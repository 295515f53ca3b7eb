"""What corrections say that they did, and how they are undone and redone."""

from collections import Counter
from random import Random

import pytest

from libner.errors import LibnerError
from libner.index.corrections import curation
from libner.index.corrections.curation import Within
from libner.index.database import open_index
from libner.index.tables import entities
from tests.index.test_corrections import (
    LETTERS,
    Q90,
    curate,
    export,
    facet,
    some_correction,
    some_text,
    state,
)
from tests.indexes import write_index


def ids(corrections):
    return [one["id"] for one in corrections]


def test_an_id_is_never_used_again_and_redo_puts_a_correction_in_its_place(db):
    write_index(db, LETTERS)
    curate(db, "merge", ["Wm. Sewart"], "William H. Seward")
    merged = facet(db)
    curate(db, "undo")
    assert ids(curate(db, "block", ["Ibid"])) == [2]
    with pytest.raises(LibnerError, match="undone already"):
        curate(db, "undo", [1])
    curate(db, "undo")
    assert ids(curate(db, "list_undone")) == [1, 2]
    assert ids(curate(db, "redo", [1])) == [1]
    assert facet(db) == merged
    assert ids(curate(db, "redo")) == [2]
    for again in ([], [1], [2**70]):
        with pytest.raises(LibnerError, match="There is no undo"):
            curate(db, "redo", again)
    assert ids(curate(db, "undo")) == [2]


def test_an_undone_import_is_redone_whole(sqlite_db, tmp_path):
    write_index(sqlite_db, LETTERS)
    curate(sqlite_db, "rename", "LOC:Paris", "Lutetia")
    curate(sqlite_db, "block", ["Ibid"])
    before, sheet = facet(sqlite_db), tmp_path / "sheet.csv"
    sheet.write_text(
        "id,action,type,name,new_name\n1,rename,LOC,Paris,Paname\n,block,ORG,Auburn,\n"
    )
    curate(sqlite_db, "import_csv", sheet, replace=True)
    after = facet(sqlite_db)
    for _ in range(2):
        curate(sqlite_db, "undo")
        assert facet(sqlite_db) == before
        redone = curate(sqlite_db, "redo")
        assert [(one["id"], "removed" in one) for one in redone] == [(1, 0), (3, 0), (2, 1)]
        assert facet(sqlite_db) == after


def test_a_sheet_gives_an_undone_id_only_to_the_same_correction(sqlite_db, tmp_path):
    write_index(sqlite_db, LETTERS)
    curate(sqlite_db, "block", ["Ibid", "LOC:Paris", "PER:Paris"])
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(curate(sqlite_db, "export_csv").replace("LOC,Paris", "LOC,Auburn"))
    curate(sqlite_db, "undo")
    assert ids(curate(sqlite_db, "import_csv", sheet).added) == [1, 4, 5]


def counts(connection):
    return Counter({row.public_id: row.mentions for row in connection.execute(entities.select())})


@pytest.mark.parametrize("seed", range(3))
def test_effects_are_the_changes_in_the_counts_and_redo_reverses_undo(sqlite_db, seed):
    random = Random(seed)
    write_index(sqlite_db, {path: some_text(random) for path in "abcd"})
    for _ in range(10):
        some_correction(sqlite_db, random)
    whole, numbers = state(sqlite_db), ids(curate(sqlite_db, "list_corrections"))
    assert numbers
    for number in numbers:
        for function in (curation.undo, curation.redo):
            with (
                open_index(str(sqlite_db)) as connection,
                curation.measuring(connection) as effects,
            ):
                before = counts(connection)
                function(connection, [number])
                after = counts(connection)
                after.subtract(before)
                said = {one.id: one.change for one in effects() if one.change}
                assert said == {key: change for key, change in after.items() if change}
        assert state(sqlite_db) == whole


def test_a_split_is_counted_and_a_lost_link_is_named(db):
    write_index(db, LETTERS)
    curate(db, "set_authority", "LOC:Paris", Q90)
    curate(db, "set_authority", "LOC:Auburn", f"{Q90}1")
    with open_index(db) as connection:
        with curation.measuring(connection) as effects:
            curation.split(connection, "LOC:Paris", "Paris, Texas", Within(documents=["b"]))
            assert [one[2:] for one in effects()] == [
                ("Paris", 1, 1, -1, None),
                ("Paris, Texas", 1, 1, 1, None),
            ]
        with curation.measuring(connection) as effects:
            curation.merge(connection, ["LOC:Paris"], "LOC:Auburn")
            assert [one[2:] for one in effects()] == [
                ("Paris", 0, 0, -1, Q90),
                ("Auburn", 2, 2, 1, None),
            ]


def test_the_commands_name_a_lost_link_and_redo(libner, sqlite_db):
    write_index(sqlite_db, LETTERS)
    curate(sqlite_db, "set_authority", "LOC:Paris", Q90)
    curate(sqlite_db, "set_authority", "LOC:Auburn", f"{Q90}1")
    said = libner("curate", "merge", "LOC:Paris", "LOC:Auburn", "--db", sqlite_db).stderr
    assert said.splitlines()[1:] == [
        f"LOC:Paris lost 2 mentions, all that it had. Its link to {Q90} was dropped.",
        "LOC:Auburn gained 2 mentions and now has 3 mentions in 2 documents.",
    ]
    curate(sqlite_db, "undo")
    assert "Redid correction 3: merge" in libner("curate", "redo", "--db", sqlite_db).stderr


def test_every_command_says_what_it_did_in_numbers(libner, sqlite_db):
    write_index(sqlite_db, LETTERS)
    for command, told in [
        (["block", "LOC:Paris"], "LOC:Paris lost 2 mentions, all that it had."),
        (["undo"], "LOC:Paris now has 2 mentions in 2 documents."),
        (["add", "PER:Nobody Here"], "0 mentions changed."),
    ]:
        assert libner("curate", *command, "--db", sqlite_db).stderr.splitlines()[1:] == [told]


def test_a_bare_target_means_the_other_bearer_but_only_once(sqlite_db):
    write_index(sqlite_db, LETTERS | {"c": "[William H. Seward|ORG]"})
    assert curate(sqlite_db, "merge", ["ORG:Auburn"], "Auburn")[0]["new_type"] == "LOC"
    assert curate(sqlite_db, "merge", ["ORG:Auburn"], "Auburn") == []
    assert curate(sqlite_db, "merge", ["Wm. Sewart"], "William H. Seward")[0]["new_type"] == "PER"
    assert curate(sqlite_db, "merge", ["Wm. Sewart"], "William H. Seward") == []


@pytest.mark.parametrize("name", ["\u200b", "\u2060 \ufeff", "\u3164", "\u2800", "\u00ad\u0301"])
def test_an_invisible_name_is_refused(sqlite_db, name):
    write_index(sqlite_db, LETTERS)
    for call in (
        ("rename", "Ibid", name),
        ("add_names", [name], "PER"),
        ("split", "LOC:Paris", name, Within(documents=["a"])),
    ):
        with pytest.raises(LibnerError, match="invisible"):
            curate(sqlite_db, *call)


@pytest.mark.parametrize("identify", [False, True])
def test_the_list_for_a_name_has_the_rejections_of_its_short_forms(sqlite_db, identify):
    text = "[Helen Stoner|PER] came. [Miss Stoner|PER] sat. [Helen|PER] saw [Watson|PER] there."
    write_index(sqlite_db, {"a": text, "b": "Only [Helen|PER]."}, identify=identify)
    for document in export(sqlite_db):
        for mention in document["mentions"]:
            if mention["text"] != "Helen Stoner":
                curate(sqlite_db, "reject", document["id"], mention["start"])
    assert ids(curate(sqlite_db, "list_corrections", "Helen Stoner")) == [1, 2]
