import csv
import io
from dataclasses import replace

import pytest

from libner.index.database import open_index
from tests.index.test_corrections import LETTERS, Q90, curate, export, facet, shown
from tests.indexes import marked, write_index

ODD = ["=1+1", "'=1+1", "'; --", '<script>"x"', "@Zürich, «Süd»", "-"]


@pytest.fixture
def run(libner, sqlite_db):
    write_index(sqlite_db, LETTERS)

    def run(*arguments, **options):
        return libner("curate", *arguments, "--db", sqlite_db, **options)

    return run


def test_the_commands(run, sqlite_db):
    said = run("merge", "Wm. Sewart", "William H. Seward").stderr
    assert said.startswith("Made correction 1: merge PER:Wm. Sewart into PER:William H. Seward\n")
    run("retype", "ORG:Auburn", "place")
    run("block", "Ibid")
    run("rename", "LOC:Paris", "Paris (France)")
    run("authority", "LOC:Paris", Q90)
    run("add", "left", "--type", "MISC")
    document = export(sqlite_db)[1]
    run("reject", document["id"], document["mentions"][2]["start"])
    assert facet(sqlite_db) == {
        "PER:William H. Seward": 3,
        "LOC:Paris (France)": 2,
        "LOC:Auburn": 2,
        "MISC:left": 1,
    }
    assert len(run("list").stdout.splitlines()) == 8
    assert "Undid correction 7" in run("undo").stderr
    run("undo", "1-5", "6")
    assert run("list", "--format", "json").stdout == "[]\n"
    run("undo", "two", status=2)
    assert "the index itself" in run("export", "--output", sqlite_db, status=1).stderr


def test_odd_names_stay_text_and_read_back_the_same(db, tmp_path):
    write_index(db, {"a": " = ".join(f"[{name}|LOC]" for name in ODD)})
    document = export(db)[0]
    for mention in document["mentions"][:3]:
        curate(db, "reject", document["id"], mention["start"])
    for old, new in zip(ODD[3:], ODD, strict=False):
        curate(db, "rename", old, new)
    assert shown(db, "name") == [(name,) for name in ODD[:3]]
    sheet, before = tmp_path / "corrections.csv", export(db)
    sheet.write_text(written := curate(db, "export_csv"))
    assert not [c for row in csv.reader(io.StringIO(written)) for c in row if c[:1] in {*"=+-@"}]
    assert curate(db, "import_csv", sheet).unchanged == 6
    curate(db, "undo", range(1, 7))
    curate(db, "import_csv", sheet)
    assert (export(db), curate(db, "export_csv")) == (before, written)


@pytest.mark.parametrize(
    ("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")]
)
def test_a_sheet_that_was_sorted_edited_and_saved(run, sqlite_db, tmp_path, delimiter, encoding):
    sheet = tmp_path / "corrections.csv"
    run("rename", "LOC:Paris", "Lutetia")
    run("merge", "Wm. Sewart", "William H. Seward")
    run("block", "Ibid")
    run("export", "--output", sheet)
    rename, merge, _ = csv.DictReader(sheet.read_text("utf-8-sig").splitlines())
    rows = [{"action": "Retype ", "type": "org", "name": "Auburn", "new_type": "LOC"}, {}, merge]
    rows += [rename | {"new_name": "Lutèce; Paris", "id": "1.0", "Notes": "checked"}]
    with sheet.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, ["Notes", *reversed(rename)], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    assert "1 added, 1 changed, 0 undone, 1 unchanged" in run("import", sheet).stderr
    expected = {"PER:William H. Seward": 3, "LOC:Lutèce; Paris": 2, "LOC:Auburn": 2, "PER:Paris": 1}
    assert facet(sqlite_db) == expected
    assert "0 added, 0 changed, 1 undone, 3 unchanged" in run("import", sheet, "--replace").stderr
    assert facet(sqlite_db) == expected | {"PER:Ibid": 1}


def test_another_index_s_sheet_overwrites_nothing(run, sqlite_db, tmp_path):
    run("block", "Ibid")
    (sheet := tmp_path / "theirs.csv").write_text("id,action,type,name\n1,block,PER,Op. Cit.\n")
    assert "matches yet: 1" in run("import", sheet).stderr
    assert [one["name"] for one in curate(sqlite_db, "list_corrections")] == ["Ibid", "Op. Cit."]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("marge,PER,Paris,Troy,", "no action 'marge'"),
        (",PER,Paris,Troy,", "action is blank"),
        ("merge,PER,Paris,,", "new_name is blank"),
        ("block,CITY,Paris,,", "no type 'CITY'"),
        ("block,PER,Paris,Troy,", "takes no new_name"),
        ("authority,LOC,Paris,,Q90", "no authority URI"),
        ("rename,PER,Paris,Paris, of Troy,x", "more cells than columns"),
        ('rename,PER,"Paris,Troy,', "check the quotes"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_applied(run, sqlite_db, tmp_path, row, message):
    sheet = tmp_path / "bad.csv"
    sheet.write_text(f"action,type,name,new_name,authority\nblock,PER,Ibid,,\n{row}\n")
    said = run("import", sheet, status=1).stderr
    assert "bad.csv, line 3" in said and message in said
    assert "PER:Ibid" in facet(sqlite_db)


@pytest.fixture
def sheet_into(libner, db, tmp_path):
    """Imports rows, and gives what was said."""
    write_index(db, LETTERS)

    def sheet_into(rows, *flags, status=0):
        (sheet := tmp_path / "sheet.csv").write_text(f"id,action,type,name,new_name\n{rows}")
        return libner("curate", "import", sheet, *flags, "--db", db, status=status).stderr

    return sheet_into


def test_an_import_says_what_it_replaces_and_undo_restores_it(libner, db, sheet_into):
    curate(db, "rename", "LOC:Paris", "Lutetia")
    curate(db, "block", ["Ibid"])
    curate(db, "reject", "a", 0)
    states = []

    def state():
        return curate(db, "list_corrections"), export(db)

    for rows, flags, words in [
        ("1,block,LOC,Paris,", [], "1 added, 0 changed"),
        ("1,rename,LOC,Paris,Paname", [], "1: rename LOC:Paris to Lutetia\n  to: rename LOC:Paris"),
        ("1,rename,LOC,Paris,Paname", ["--replace"], "Undid correction 2: block PER:Ibid"),
        (",block,ORG,Auburn,", [], "1 added"),  # it takes the id of one that was removed
    ]:
        states.append(state())
        assert words in sheet_into(rows, *flags)
    assert "has no corrections" in sheet_into("", "--replace", status=1)
    said = ""
    for earlier in reversed(states):
        said += libner("curate", "undo", "--db", db).stderr
        assert state() == earlier
    assert "Restored correction 1: rename LOC:Paris to Lutetia" in said


def test_an_import_names_what_matches_nothing(sheet_into):
    rows = ",block,PER,Op. Cit.,\n,rename,LOC,Paris,Lutetia\n,merge,LOC,Auburn,Lutetia\n"
    assert sheet_into(rows + ",merge,PER,Wm. Sewart,William H. Sewrd").splitlines()[-4:] == [
        "Kept for later files, since nothing in the index matches yet: 1.",
        "  1: block PER:Op. Cit.",
        "Merged into a name that no document has, so check its spelling: 1.",
        "  4: merge PER:Wm. Sewart into PER:William H. Sewrd",
    ]


def test_all_bad_rows_are_named(sheet_into):
    said = sheet_into(",marge,PER,A,B\n,block,PER,Ibid,\n" + ",block,CITY,A,\n" * 22, status=1)
    assert "line 2: There is no action" in said and "line 22: There is no type" in said
    assert "line 3:" not in said and said.endswith("3 more rows are bad. Nothing was changed.\n")


@pytest.mark.parametrize(
    "command", ["entities", "search", "curate suggest", "curate list", "curate export"]
)
def test_a_csv_file_is_marked_for_excel(libner, db, tmp_path, command):
    write_index(db, {"Zürich": "[Zürich|LOC] [Zürich|ORG] [Bern|LOC]"})
    curate(db, "set_authority", "LOC:Zürich", Q90)
    call = [*command.split(), "--db", db, *["--format", "csv"] * ("export" not in command)]
    printed = libner(*call).stdout
    libner(*call, "--output", tmp_path / "sheet.csv")
    assert "Zürich" in printed and "\ufeff" not in printed
    assert (tmp_path / "sheet.csv").read_text("utf-8") == f"\ufeff{printed}"


def test_queries_know_blocked_names_and_words_for_types(libner, db):
    write_index(db, LETTERS)
    curate(db, "block", ["Ibid"])
    assert "is blocked" in libner("search", "--entity", "PER:Ibid", "--db", db).stderr
    assert "has no name" in libner("search", "--entity", "LOC:Ibid", "--db", db).stderr
    assert "Seward" in libner("entities", "--type", "person", "--db", db).stdout


def test_the_file_s_own_uri_wins_for_its_mention(db):
    document = marked("[John Smith|PER] and [John Smith|PER]")
    document.mentions[0] = replace(document.mentions[0], authority=f"{Q90}1")
    write_index(db, {"a": document})
    curate(db, "set_authority", "John Smith", Q90)
    with open_index(db) as connection:
        query = "SELECT authority FROM view_mentions ORDER BY start_offset"
        assert connection.exec_driver_sql(query).scalars().all() == [f"{Q90}1", Q90]


def test_suggestions_are_accepted_as_a_sheet(run, sqlite_db, tmp_path):
    (sheet := tmp_path / "accepted.csv").write_text(
        run("suggest", "Paris", "--format", "csv").stdout
    )
    run("import", sheet)
    assert facet(sqlite_db)["LOC:Paris"] == 3


@pytest.mark.parametrize(
    "content",
    [
        "Seacole, Mary, 1805-1881\r\n\r\nHomer\r\n",
        '\ufeffName\n"Seacole, Mary"\nHomer',
        "Our people\nType;Name;Notes\nperson;Mary Seacole;nurse\n;Homer;\n",
    ],
)
def test_lists_of_names(run, sqlite_db, tmp_path, content):
    write_index(sqlite_db, {"a": "Mary Seacole read Homer.", "b": "His name."})
    (names := tmp_path / "names.csv").write_text(content)
    run("add", "--file", names, "--type", "PER")
    assert facet(sqlite_db) == {"PER:Mary Seacole": 1, "PER:Homer": 1}
    assert len(curate(sqlite_db, "list_corrections")) == 2


SEACOLE = [("PER", "Mary Seacole", None), ("LOC", "Kingston", None)]
ONE_NAME_EACH = [
    "Seacole, Mary",
    "Place, Francis, 1771-1854",
    "Person, Ethel",
    "Olsson, Per",
    'Cody, William "Bill", 1846-1917',
    "10,000 Maniacs",
    "Place",
]


@pytest.mark.parametrize(
    ("content", "kind", "expected"),
    [
        *(
            (f"Mary Seacole{between}Person\nKingston{between}place\n", None, SEACOLE)
            for between in (",", ", ", ";", " ; ", "\t", "|")
        ),
        ("Person, Mary Seacole\nPlace, Kingston", None, SEACOLE),
        ('sep=;\n"PER";"Mary Seacole";;\n;;;\n;Kingston;Geographic name', None, SEACOLE),
        ("Name\nMary Seacole,\nKingston,Place", "PER", SEACOLE),
        ("Mary Seacole,Person", "person", SEACOLE[:1]),
        ('"Seacole, Mary", Person', None, [("PER", "Seacole, Mary", None)]),
        ('ORG,"Smith; Elder"', None, [("ORG", "Smith; Elder", None)]),
        (f"Paris, Texas;{Q90};Place", None, [("LOC", "Paris, Texas", Q90)]),
        (f"Paris, {Q90}", "LOC", [("LOC", "Paris", Q90)]),
        ("PER:Olsson, Per", None, [("PER", "Olsson, Per", None)]),
        ("\n".join(ONE_NAME_EACH), "PER", [("PER", name, None) for name in ONE_NAME_EACH]),
    ],
)
def test_a_list_without_a_header(run, sqlite_db, tmp_path, content, kind, expected):
    (names := tmp_path / "names.csv").write_text(content)
    run("add", "--file", names, *(["--type", kind] if kind else []))
    listed = curate(sqlite_db, "list_corrections")
    assert [(one["type"], one["name"], one["authority"]) for one in listed] == expected


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("Homer\nMary Seacole,nurse", 2, "more than a name"),
        ("Homer;Virgil", 1, "more than a name"),
        ("Seacole, Mary,Person", 1, "more than a name"),
        ("Person,Type\nHomer,Person", 1, "more than a name"),
        (f"Homer {Q90}", 1, "more than a name"),
        ("Homer\nMary Seacole, Person", 2, "'Person' may be a type or part of the name"),
        ("Place, Francis", 1, "'Place' may be a type or part of the name"),
        ("Homer,Person\nTroy,Place", 2, "says 'Place' and --type says 'PER'"),
    ],
)
def test_a_line_that_can_be_read_two_ways_is_named(run, sqlite_db, tmp_path, content, line, cause):
    (names := tmp_path / "names.csv").write_text(content)
    said = run("add", "--file", names, "--type", "PER", status=1).stderr
    assert f"names.csv, line {line}: " in said and cause in said
    assert curate(sqlite_db, "list_corrections") == []


def test_a_list_links_a_name_unless_it_has_two_of_them(libner, run, sqlite_db, tmp_path):
    write_index(sqlite_db, {"a": "John Smith of Paris", "b": "None."})
    rows = [f'"Smith, John, {born}-",PER,https://example.org/{born}' for born in (1580, 1938)]
    names = tmp_path / "names.csv"
    names.write_text("\n".join([*rows, f"Paris (France),LOC,{Q90}"]))
    assert "add a header row" in run("add", "--file", names, "--type", "PER", status=1).stderr
    names.write_text(f"name,type,uri\n{names.read_text()}")
    run("add", "--file", names)
    for name, uri in (("John Smith", None), ("Paris", Q90)):
        assert (
            libner.json("entity", name, "--db", sqlite_db, "--format", "json")["authority"] == uri
        )
