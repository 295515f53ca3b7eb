"""Mentions belong to entities, which outlast spellings, corrections and the order of arrival."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest
from sqlalchemy import func, select

from libner.errors import LibnerError
from libner.index import evidence, mentions, tables
from libner.index.corrections import curation
from libner.index.corrections.curation import Within, WouldMergeError
from libner.index.database import open_for_run, open_index
from libner.index.identifying import identify, reconsider_all
from libner.index.lookup import entity_rows, find_entities, top_entities
from libner.index.writer import IndexWriter
from tests.indexes import exported_documents, marked, write_index

LC = "http://id.loc.gov/authorities/names/"
PRESIDENT, COMPOSER = f"{LC}n1", f"{LC}n2"


def heading(name, uri=None, kind="PER"):
    document = marked(f"[{name}|{kind}]", "marc")
    document.mentions[0] = replace(document.mentions[0], source="document", authority=uri)
    return document


def namesakes():
    return {
        "president": heading("Adams, John, 1735-1826", PRESIDENT),
        "composer": heading("Adams, John, 1947-", COMPOSER),
        "letter": marked("From [John Adams|PER] we hear nothing.", date="1780"),
        "undated": marked("We hear nothing of [John Adams|PER]."),
    }


def run(db, documents, collection="letters"):
    write_index(db, documents, collection, identify=True)


def curate(db, function, *arguments, **options):
    with open_index(str(db)) as connection:
        return getattr(curation, function)(connection, *arguments, **options)


def export(db):
    with open_index(str(db)) as connection:
        return list(exported_documents(connection))


def shown(db, field="name"):
    return {d["path"]: [m[field] for m in d["mentions"]] for d in export(db)}


def first(db, field="name"):
    return {path: values[0] for path, values in shown(db, field).items() if values}


def found(db, typed):
    with open_index(str(db)) as connection:
        return [row.name for row in entity_rows(connection, find_entities(connection, typed))]


def test_namesakes_are_told_apart_and_a_bare_name_finds_them_all(db):
    run(db, {"president": namesakes()["president"]})
    alone = first(db, "entity")["president"]
    assert first(db) == {"president": "John Adams"}
    run(db, namesakes())
    assert first(db) == {
        "president": "John Adams (1735-1826)",
        "letter": "John Adams (1735-1826)",
        "composer": "John Adams (1947-)",
        "undated": "John Adams (unidentified)",
    }
    assert first(db, "entity")["president"] == alone
    assert first(db, "authority")["letter"] == PRESIDENT
    assert "fits 1780" in first(db, "link_reason")["letter"]
    assert len(found(db, "PER:John Adams")) == 3
    for typed in ("john adams (1947-)", "PER:Adams, John, 1947-", first(db, "entity")["composer"]):
        assert found(db, typed) == ["John Adams (1947-)"]
    with pytest.raises(LibnerError, match="stands for several names"):
        curate(db, "block", ["John Adams"])


def test_renaming_namesakes_keeps_each_its_uri_and_id(db):
    run(db, namesakes())
    before = first(db, "entity"), first(db, "authority")
    curate(db, "rename", "John Adams (1735-1826)", "Adams, John, 1735-1826", may_merge=False)
    curate(db, "rename", "John Adams (1947-)", "Adams, John, 1947-", may_merge=False)
    assert first(db)["letter"] == "Adams, John, 1735-1826"
    assert first(db)["composer"] == "Adams, John, 1947-"
    assert (first(db, "entity"), first(db, "authority")) == before


def test_one_uri_is_one_entity_whatever_its_names(sqlite_db):
    uri = f"{LC}n3"
    names = {"a": heading("Twain, Mark", uri), "b": heading("Clemens, Samuel", f"{uri}.html")}
    run(sqlite_db, names | {"c": "[Samuel Clemens|PER]"})
    assert len(set(first(sqlite_db, "entity").values())) == 1
    assert found(sqlite_db, "Mark Twain") == found(sqlite_db, "Samuel Clemens")


@pytest.mark.parametrize("undone", ["rename", "retype"])
def test_undoing_a_rename_leaves_later_corrections_in_force(db, undone):
    run(db, {"a": "[Quillby Hall|ORG]", "b": "[Ibid|PER]", "c": "[Qillby Hall|ORG]"})
    ids = first(db, "entity")
    changes = ("The Old Hall", "Ibidem") if undone == "rename" else ("MISC", "MISC")
    for name, change in zip(("Quillby Hall", "Ibid"), changes, strict=True):
        curate(db, undone, name, change)
    assert first(db, "entity") == ids
    curate(db, "set_authority", first(db)["a"], PRESIDENT)
    curate(db, "merge", ["Qillby Hall"], first(db)["a"])
    curate(db, "block", [first(db)["b"]])
    curate(db, "undo", [1, 2])
    assert first(db) == {"a": "Quillby Hall", "c": "Quillby Hall"}
    assert first(db, "authority")["a"] == PRESIDENT and first(db, "type")["c"] == "ORG"
    assert found(db, ids["c"]) == ["Quillby Hall"]


def test_a_rename_or_retype_can_refuse_to_merge(sqlite_db):
    run(sqlite_db, {"a": "[Ann Quill|PER] at [Ann Quill|ORG]", "b": "[Anne Quill|PER]"})
    for call in (("rename", "Anne Quill", "Ann Quill"), ("retype", "ORG:Ann Quill", "PER")):
        with pytest.raises(WouldMergeError, match=r"with PER:Ann Quill \(1 mention\)"):
            curate(sqlite_db, *call, may_merge=False)
    assert curate(sqlite_db, "list_corrections") == []


SMITHS = {
    "a": "[John Smith|PER] the baker.",
    "b": "[John Smith|PER] the sailor wrote to us from abroad. Long after, [Smith|PER] came home.",
    "c": "[John Smith|PER] the sailor again, with [Ann Quill|PER].",
}


def test_an_entity_is_split_and_its_mentions_moved(db):
    run(db, SMITHS)
    before = export(db)
    curate(db, "split", "John Smith", "Captain John Smith, sailor", Within(documents=["b", "c"]))
    sailor = "Captain John Smith, sailor"
    assert shown(db) == {"a": ["John Smith"], "b": [sailor] * 2, "c": [sailor, "Ann Quill"]}
    start = SMITHS["b"].replace("[", "").replace("|PER]", "").rindex("Smith")
    curate(db, "move", sailor, "Ann Quill", Within(documents=["b"], start=start))
    assert shown(db)["b"] == [sailor, "Ann Quill"]
    run(db, SMITHS | {"b": "A postscript. " + SMITHS["b"]})
    assert shown(db)["b"] == [sailor, "Ann Quill"]
    run(db, SMITHS)
    for _ in range(2):
        curate(db, "undo")
    assert export(db) == before


def test_what_is_split_off_loses_the_record(sqlite_db):
    run(sqlite_db, {"a": heading("Smith, John, 1580-1631", PRESIDENT), "b": SMITHS["a"]})
    assert first(sqlite_db, "authority")["b"] == PRESIDENT
    curate(sqlite_db, "split", "John Smith", None, Within(documents=["b"]))
    assert first(sqlite_db) == {"a": "John Smith (1580-1631)", "b": "John Smith (2)"}
    assert first(sqlite_db, "authority") == {"a": PRESIDENT, "b": None}
    curate(sqlite_db, "set_authority", "John Smith (2)", PRESIDENT)
    assert first(sqlite_db) == {"a": "John Smith", "b": "John Smith"}
    curate(sqlite_db, "unlink", "John Smith")
    assert first(sqlite_db, "authority")["b"] is None


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (("block", ["John Smith"]), None),
        (("rename", "John Smith", "Jack Smythe"), "Jack Smythe"),
        (("merge", ["John Smith"], "Ann Quill"), "Ann Quill"),
        (("retype", "John Smith", "ORG"), "John Smith"),
    ],
)
def test_a_correction_is_confined_to_a_collection(db, call, name):
    run(db, {"a": SMITHS["a"]}, "bakery")
    run(db, {"c": SMITHS["c"]}, "navy")
    curate(db, *call, collection="bakery")
    run(db, {"later": "[JOHN SMITH|PER]"}, "bakery")
    assert [first(db).get(path) for path in ("a", "later", "c")] == [name, name, "John Smith"]
    assert first(db, "entity").get("a") != first(db, "entity")["c"]
    curate(db, "undo")
    assert len(set(first(db, "entity").values())) == 1


def test_a_correction_follows_a_name_that_is_identified_later(db):
    run(db, {"letter": namesakes()["letter"]})
    curate(db, "rename", "John Adams", "President Adams of Quincy")
    run(db, {"president": namesakes()["president"]})
    run(db, {"composer": namesakes()["composer"]})
    assert first(db) == {
        "letter": "President Adams of Quincy",
        "president": "President Adams of Quincy",
        "composer": "John Adams",
    }


@pytest.mark.parametrize("rename", [None, "Adams, John, 1735-1826", "President Adams of Quincy"])
def test_a_later_namesake_does_not_take_what_a_curator_has_linked(db, rename):
    run(db, {"undated": namesakes()["undated"]})
    if rename:
        curate(db, "rename", "John Adams", rename)
    curate(db, "set_authority", "John Adams", PRESIDENT)
    run(db, {"composer": namesakes()["composer"]})
    assert first(db, "authority") == {"undated": PRESIDENT, "composer": COMPOSER}
    assert len(set(first(db, "entity").values())) == 2
    run(db, {"president": namesakes()["president"]})
    assert first(db, "entity")["president"] == first(db, "entity")["undated"]


def test_a_heading_does_not_claim_undated_namesakes_in_other_collections(sqlite_db):
    run(sqlite_db, {"president": namesakes()["president"]}, "catalogue")
    run(sqlite_db, {path: namesakes()[path] for path in ("letter", "undated")})
    assert first(sqlite_db, "authority") == {
        "president": PRESIDENT,
        "letter": PRESIDENT,
        "undated": None,
    }


def test_a_move_overrules_the_file_s_uri_until_it_is_undone(db):
    run(db, namesakes())
    before = export(db)
    curate(
        db, "move", "John Adams (1735-1826)", "John Adams (1947-)", Within(documents=["president"])
    )
    assert first(db, "authority")["president"] == COMPOSER
    curate(db, "undo")
    assert export(db) == before


def test_a_typed_row_is_resolved_or_reported_and_never_guessed_at(sqlite_db, tmp_path):
    run(sqlite_db, namesakes())
    header, sheet = "action,type,name,new_name,document,collection", tmp_path / "sheet.csv"
    sheet.write_text(f"{header}\nrename,PER,John Adams,J. Adams,,\n")
    with pytest.raises(LibnerError, match=r"several names: give 'PER:John Adams \(1735"):
        curate(sqlite_db, "import_csv", sheet)
    name = "PER,John Adams (1735-1826)"
    sheet.write_text(f"{header}\nsplit,{name},Jack Adams,letter,\nblock,{name},,,nowhere\n")
    assert [one["action"] for one in curate(sqlite_db, "import_csv", sheet).unmatched] == ["block"]
    assert first(sqlite_db)["letter"] == "Jack Adams"
    assert curate(sqlite_db, "import_csv", sheet).unchanged == 2


def test_a_sheet_means_the_entities_that_it_names(db, tmp_path):
    run(db, namesakes())
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(
        "action,type,name,new_name,document\n"
        "rename,PER,John Adams (1947-),John Coolidge Adams,\n"
        "merge,PER,John Adams (unidentified),John Adams (1735-1826),\n"
    )
    assert not curate(db, "import_csv", sheet).unmatched
    assert Counter(first(db).values()) == {"John Adams": 3, "John Coolidge Adams": 1}
    # A copied row whose name is typed over does not keep to the entity of the original.
    header, row, _ = curate(db, "export_csv").splitlines()
    copied = row.replace("John Adams (1947-),,John Coolidge Adams", "Nobody,,Somebody")
    sheet.write_text(f"{header}\n{copied}\n")
    assert curate(db, "import_csv", sheet).unmatched
    assert first(db)["composer"] == "John Coolidge Adams"


GEONAMES = "https://sws.geonames.org/"


def test_places_are_linked_and_one_place_is_one_facet(db, libner):
    held = {
        "texas": "A fair at [Paris|LOC], [Texas|LOC].",
        "france": "From [Paris|LOC], [France|LOC], to the [U.S.|LOC] by sea.",
        "other": "The [États-Unis|LOC] are the [United States|LOC].",
    }
    run(db, held)
    assert shown(db) == {
        "texas": ["Paris (Texas)", "Texas"],
        "france": ["Paris (France)", "France", "United States"],
        "other": ["United States"] * 2,
    }
    assert len(found(db, "LOC:Paris")) == 2 and found(db, "Paris, Texas") == ["Paris (Texas)"]
    [row] = libner.json("entities", "--prefix", "états", "--links", "--format", "json", "--db", db)
    assert row["authority"] == f"{GEONAMES}6252001/" and 30 < row["latitude"] < 50
    libner("curate", "rename", "Paris (France)", "Paris (France)", "--db", db)
    assert len(found(db, "LOC:Paris")) == 2
    libner("curate", "undo", "--db", db)
    libner("curate", "link", "Paris (Texas)", f"{GEONAMES}6942553/", "--db", db)
    assert first(db)["texas"] == "Paris (Ontario)" and round(first(db, "latitude")["texas"]) == 43
    libner("curate", "unlink", "Paris", "--document", "france", "--db", db, status=1)
    libner("curate", "unlink", "Paris (France)", "--db", db)
    assert first(db, "latitude")["france"] is first(db, "authority")["france"] is None


def test_a_correction_from_before_identifying_follows_its_name(db):
    write_index(db, {"a": "[London|LOC], [England|LOC]", "b": "[Lonclon|LOC]", "c": "[U.S|LOC]"})
    write_index(db, {"d": "[United States|LOC]"})
    curate(db, "merge", ["Lonclon"], "London")
    curate(db, "rename", "London", "London Town")
    curate(db, "set_authority", "London Town", f"{LC}n4")
    curate(db, "block", ["U.S"])
    run(db, {})
    assert first(db) == {"a": "London Town", "b": "London Town", "d": "United States"}
    assert first(db, "authority")["b"] == f"{LC}n4" and round(first(db, "latitude")["b"]) == 52


AUTHORITIES = f"""uri,type,name,born,died
{LC}n7,PER,"Quill, Martha, 1801-1880",1801,1880
{LC}n8,PER,"Harrow, Edward, 1700-1760",1700,1760
{LC}n9,PER,"Harrow, Edward, 1790-1850",1790,1850
"""


def test_an_authority_file_links_what_is_indexed_and_entities_keep_their_ids(db, libner, tmp_path):
    run(db, {"a": "Of [Martha Quill|PER].", "b": "Of [Edward Harrow|PER]."})
    before = export(db)
    (file := tmp_path / "people.csv").write_text(AUTHORITIES)
    libner("authority", "add", file, "--db", db)
    assert first(db, "authority") == {"a": f"{LC}n7", "b": None}
    assert first(db)["a"] == "Quill, Martha, 1801-1880"
    assert first(db, "entity")["a"] == before[0]["mentions"][0]["entity"]
    [doubt] = curate(db, "suggestions")
    assert {one["authority"] for one in doubt["candidates"]} == {f"{LC}n8", f"{LC}n9"}
    curate(db, "dismiss", "Edward Harrow", f"{LC}n8")
    assert [one["authority"] for one in curate(db, "suggestions")] == [f"{LC}n9"]
    curate(db, "rename", "Martha Quill", "Patty Quill")
    libner("authority", "remove", file, "--db", db)
    assert first(db) == {"a": "Patty Quill", "b": "Edward Harrow"}
    curate(db, "undo")
    assert export(db) == before


def test_a_name_that_is_given_another_type_is_offered_no_record_of_the_first(db, libner, tmp_path):
    run(db, {"a": "Of [Edward Harrow|PER]."})
    (file := tmp_path / "people.csv").write_text(AUTHORITIES)
    libner("authority", "add", file, "--db", db)
    assert len(curate(db, "suggestions")) == 1
    curate(db, "retype", "Edward Harrow", "MISC")
    assert curate(db, "suggestions") == []


def test_a_link_that_was_turned_down_is_not_made_later(sqlite_db, libner, tmp_path):
    run(sqlite_db, {"a": "Of [Martha Quill|PER]."})
    curate(sqlite_db, "dismiss", "Martha Quill", f"{LC}n7")
    (file := tmp_path / "people.csv").write_text(AUTHORITIES)
    libner("authority", "add", file, "--db", sqlite_db)
    assert first(sqlite_db) == {"a": "Martha Quill"} and first(sqlite_db, "authority") == {
        "a": None
    }


def test_a_merge_that_is_turned_down_is_not_suggested_again(sqlite_db):
    run(sqlite_db, {"a": "[W. H. Quill|PER]", "b": "[William Henry Quill|PER]"})
    [pair] = curate(sqlite_db, "suggestions")
    curate(sqlite_db, "dismiss", pair["new_name"], pair["name"])
    assert curate(sqlite_db, "suggestions") == []
    curate(sqlite_db, "undo")
    assert curate(sqlite_db, "suggestions") == [pair]


def test_what_a_collection_is_about(db):
    book = "Then [Ann Quill|PER] went out. " * 400
    byline = {
        f"note{n}": marked("By [Ned Harrow|PER]\n\nRain.", creator="Ned Harrow") for n in range(9)
    }
    letters = {f"letter{n}": "We saw [Tom Reed|PER], and [Tom Reed|PER] saw us." for n in range(8)}
    run(db, byline | letters)
    run(db, {"book": book}, "books")
    with open_index(db) as connection:

        def ranked(**options):
            return [row["name"] for row in top_entities(connection, **options)]

        assert ranked() == ["Ann Quill", "Tom Reed", "Ned Harrow"]
        assert ranked(sort="documents") == ["Ned Harrow", "Tom Reed", "Ann Quill"]
        assert ranked(sort="about") == ["Tom Reed", "Ann Quill"]
        assert ranked(sort="about", within=["books"]) == ["Ann Quill"]
        with pytest.raises(LibnerError, match="use one of books, letters"):
            ranked(within=["boks"])


def test_a_new_page_leaves_other_documents_alone(sqlite_db, monkeypatch):
    run(sqlite_db, {str(n): f"[Ann Quill|PER] left [Boston|LOC] on day {n}." for n in range(70)})
    monkeypatch.setattr("libner.index.mentions.rewrite", None)
    run(sqlite_db, {"new": "[Ann Quill|PER] left [Boston|LOC] at last."})
    assert len(set(first(sqlite_db, "entity").values())) == 1


PEOPLE = ["John Adams", "Adams", "Mr. Adams", "Martha Quill", "M. Quill", "Edward Harrow"]
PLACES = ["Paris", "Paris|LOC], [Texas", "France", "Dallas", "U.S.", "Springfield", "Illinois"]
HEADINGS = [
    ("Adams, John, 1735-1826", PRESIDENT),
    ("Adams, John, 1947-", COMPOSER),
    ("Adams, John, 1735-", None),
    ("Quill, Martha", "https://viaf.org/viaf/7"),
    ("Paris", f"{LC}n5", "LOC"),
]


def some_document(random):
    if random.random() < 0.25:
        return heading(*random.choice(HEADINGS))
    names = [f"{name}|PER" for name in PEOPLE] + [f"{name}|LOC" for name in PLACES]
    text = " and then ".join(f"[{name}]" for name in random.sample(names, random.randrange(1, 5)))
    date, container = random.choice([None, "1790", "1990"]), random.choice([None, "Star"])
    return marked(f"Of {text}, number {random.random()}.", date=date, container=container)


def remove(db, path):
    with open_for_run(str(db)) as connection:
        ids = connection.scalars(select(tables.files.c.id).where(tables.files.c.path == path)).all()
        IndexWriter(connection, 0).remove_files(ids)
        identify(connection)


def state(db):
    """The export, once the entities have been checked against it."""
    documents = export(db)
    named = [(m["type"], m["name"], m["entity"]) for d in documents for m in d["mentions"]]
    with open_index(str(db)) as connection:
        rows = connection.execute(select(tables.entities)).all()
        assert {(e.type, e.name, e.public_id): e.mentions for e in rows} == Counter(named)
        assert (
            len({(e.type, e.name) for e in rows}) == len({e.public_id for e in rows}) == len(rows)
        )
        for e in rows:
            assert find_entities(connection, f"{e.type}:{e.name}") == [e.id]
            own = tables.occurrences.c.entity_id == e.id
            assert (
                connection.scalar(select(func.sum(tables.occurrences.c.about)).where(own))
                == e.about
            )
    return documents


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_arrival_does_not_matter(db, tmp_path, seed):
    random, held = Random(seed), {}
    for _ in range(20):
        path = random.choice("abcdefghijkl")
        if path in held and random.random() < 0.4:
            del held[path]
            remove(db, path)
        else:
            held[path] = some_document(random)
            run(db, {path: held[path]})
    run(fresh := tmp_path / "fresh.sqlite", held)
    write_index(upgraded := tmp_path / "upgraded.sqlite", held)
    run(upgraded, {})
    assert state(db) == state(fresh) == state(upgraded)
    for path in held:
        remove(db, path)
    with open_index(db) as connection:
        for table in (tables.clues, tables.consulted, tables.referents, tables.spellings):
            assert not connection.execute(select(table)).all()


def some_correction(db, random):
    documents = [document for document in export(db) if document["mentions"]]
    document = random.choice(documents)
    mention, other = (random.choice(d["mentions"]) for d in (document, random.choice(documents)))
    name, into = (f"{one['type']}:{one['name']}" for one in (mention, other))
    within = random.choice(
        [
            Within(documents=[document["id"]]),
            Within(documents=[document["id"]], start=mention["start"]),
            Within(collection=document["collection"]),
            Within(spelling=mention["text"]),
        ]
    )
    new_name = random.choice(["Paris", "John Adams", "Adams, John, 1947-", "Someone Else"])
    call = random.choice(
        [
            ("merge", [name], into, within.collection),
            ("move", name, into, within),
            ("split", name, random.choice([None, new_name]), within),
            ("rename", name, new_name, within.collection),
            ("retype", name, random.choice(["PER", "LOC"]), within.collection),
            ("block", [name], within.collection),
            ("set_authority", name, random.choice([PRESIDENT, f"{LC}n6"])),
            ("unlink", name, random.choice([within, Within()])),
            ("reject", document["id"], mention["start"]),
        ]
    )
    with suppress(LibnerError):
        curate(db, *call)


@pytest.mark.parametrize("seed", range(3))
def test_corrections_outlast_tagging_travel_in_a_sheet_and_can_all_be_undone(db, tmp_path, seed):
    random, fresh = Random(seed), tmp_path / "fresh.sqlite"
    held = {home: {f"{home}{n}": some_document(random) for n in range(6)} for home in "xy"}

    def run_all(index):
        for home, documents in held.items():
            run(index, documents, home)

    run_all(db)
    uncorrected = state(db)
    for _ in range(10):
        some_correction(db, random)
    run(db, {})
    corrected = state(db)
    (sheet := tmp_path / "sheet.csv").write_text(curate(db, "export_csv"))
    run_all(db)
    assert state(db) == corrected
    run_all(fresh)
    curate(fresh, "import_csv", sheet)
    run(fresh, {})
    assert state(fresh) == corrected
    numbers = [one["id"] for one in curate(db, "list_corrections")]
    for number in random.sample(numbers, len(numbers)):
        curate(db, "undo", [number])
        state(db)
    run(db, {})
    assert state(db) == uncorrected


@pytest.fixture
def looked_at_again(monkeypatch):
    """The ids of the documents that are identified anew, once for each time."""
    ids, rewrite = [], mentions.rewrite

    def noting(connection, batch, **options):
        ids.extend(row.id for row in batch)
        return rewrite(connection, batch, **options)

    monkeypatch.setattr(mentions, "rewrite", noting)
    return ids


def test_a_document_is_identified_anew_once_however_many_topics_change(
    sqlite_db, monkeypatch, looked_at_again
):
    monkeypatch.setattr(evidence, "_TOPICS_AT_A_TIME", 1)
    run(sqlite_db, {"bare": "We met [Seacole|PER], [Equiano|PER] and [Sancho|PER]."})
    looked_at_again.clear()
    full = "[Mary Seacole|PER] read [Olaudah Equiano|PER] and [Ignatius Sancho|PER]."
    run(sqlite_db, dict.fromkeys("abc", full))
    assert looked_at_again == [1]
    assert shown(sqlite_db)["bare"] == ["Mary Seacole", "Olaudah Equiano", "Ignatius Sancho"]


def test_a_first_run_does_not_identify_its_documents_twice(
    libner, sqlite_db, tmp_path, looked_at_again
):
    (folder := tmp_path / "letters").mkdir()
    (folder / "one.txt").write_text("We called on Mary Seacole.")
    libner.annotate(sqlite_db, folder, "--model", "fast")
    assert shown(sqlite_db) == {"one.txt": ["Mary Seacole"]}
    assert not looked_at_again


def test_a_change_of_authorities_counts_for_documents_that_were_due_already(sqlite_db):
    run(sqlite_db, namesakes())
    with open_for_run(str(sqlite_db)) as connection:
        evidence.mark_due(connection, select(tables.documents.c.id), evidence.Cause.EVIDENCE)
        reconsider_all(connection)
        causes = connection.scalars(select(tables.due_documents.c.cause)).all()
    assert causes == [evidence.Cause.AUTHORITIES] * len(namesakes())
