from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from sqlalchemy import select

from libner.documents import Box, Mention, Page
from libner.errors import LibnerError
from libner.index.corrections import curation
from libner.index.database import open_for_run, open_index
from libner.index.holdings import FileRecord, all_collections
from libner.index.lookup import find_entities, top_entities
from libner.index.tables import entities, files, mentions, occurrences, spellings
from libner.index.writer import IndexWriter, Provenance
from tests.indexes import exported_documents, marked, write_index

Q90 = "https://www.wikidata.org/entity/Q90"
LETTERS = {
    "a": "[William H. Seward|PER] left [Paris|LOC] for [Auburn|ORG]. [Ibid|PER].",
    "b": "[Wm. Sewart|PER], [Wm. Sewart|PER] and [Paris|PER] in [PARIS|LOC] and [Auburn|LOC].",
}


def curate(db, function, *arguments, **options):
    with open_index(str(db)) as connection:
        return getattr(curation, function)(connection, *arguments, **options)


def facet(db):
    with open_index(str(db)) as connection:
        return {f"{e['type']}:{e['name']}": e["mentions"] for e in top_entities(connection)}


def export(db):
    with open_index(str(db)) as connection:
        return list(exported_documents(connection))


def shown(db, *fields):
    return [tuple(m[field] for field in fields) for d in export(db) for m in d["mentions"]]


def test_corrections_apply_at_once_and_to_later_files(db):
    write_index(db, LETTERS)
    curate(db, "merge", ["wm sewart"], "Seward, William H.")
    curate(db, "retype", "Auburn", "loc")
    curate(db, "block", ["Ibid", "PER:Paris"])
    curate(db, "rename", "Paris", "Paris (France)")
    curate(db, "set_authority", "Paris", Q90)
    expected = {"PER:William H. Seward": 3, "LOC:Paris (France)": 2, "LOC:Auburn": 2}
    assert facet(db) == expected
    write_index(db, {"a": "Gone.", "b": "Gone."})
    assert facet(db) == {}
    write_index(db, LETTERS | {"c": "[IBID|PER] [WM. SEWART'S|PER]"})
    assert facet(db) == expected | {"PER:William H. Seward": 4}
    with open_index(db) as connection:
        for typed in ("PER:William Sewart", "ORG:Auburn", "Paris (France)", "loc:paris"):
            assert len(find_entities(connection, typed)) == 1
        linked = select(entities.c.name).where(entities.c.authority == Q90)
        assert connection.scalars(linked).all() == ["Paris (France)"]


def test_a_short_form_can_be_merged_for_later_files(sqlite_db):
    write_index(sqlite_db, {"a": "[Charles Darwin|PER], [Darwin|PER]"})
    with pytest.raises(LibnerError, match="only a short form of 'PER:Charles Darwin'"):
        curate(sqlite_db, "block", ["Darwin"])
    curate(sqlite_db, "merge", ["Darwin"], "Charles Darwin")
    write_index(sqlite_db, {"b": "[Darwin|PER]"})
    assert facet(sqlite_db) == {"PER:Charles Darwin": 3}


def test_a_change_of_mind_and_undo(sqlite_db):
    write_index(sqlite_db, LETTERS)
    before = export(sqlite_db)
    for name in ("Lutetia", "Paris", "Lutetia"):
        curate(sqlite_db, "rename", "LOC:Paris", name)
        assert facet(sqlite_db)[f"LOC:{name}"] == 2
    assert curate(sqlite_db, "rename", "Lutetia", "Lutetia") == []
    for kind in ("MISC", "LOC"):
        curate(sqlite_db, "retype", "Lutetia", kind)
        assert facet(sqlite_db)[f"{kind}:Lutetia"] == 2
    curate(sqlite_db, "block", ["Ibid", "Wm. Sewart"])
    assert len(curate(sqlite_db, "list_corrections", "LOC:Paris")) == 5
    assert [one["id"] for one in curate(sqlite_db, "undo")] == [6, 7]
    curate(sqlite_db, "undo", range(1, 6))
    assert export(sqlite_db) == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("block", ["Auburn", "Paris"]), "more than one type: give 'LOC:Auburn' or 'ORG:Auburn'"),
        (("block", ["PER:Paris", "Rome"]), "no name 'Rome'"),
        (("block", ["ORG:Paris"]), "did you mean 'LOC:Paris' or 'PER:Paris'"),
        (("block", ["Ibid"]), "is blocked"),
        (("rename", "PER:Paris", "Ibid"), "is blocked"),
        (("rename", "PER:Paris", " "), "new_name is blank"),
        (("rename", "PER:Paris", "x" * 301), "over 300 characters"),
        (("retype", "PER:Paris", "CITY"), "no type 'CITY'"),
        (("set_authority", "LOC:Paris", "javascript:alert(1)"), "no authority URI"),
        (("add_names", ["Rome"]), "has no type"),
        (("reject", "nothing", 0), "no document"),
        (("undo", [1, 9]), "no correction 9"),
    ],
)
def test_a_slip_changes_nothing(sqlite_db, call, message):
    write_index(sqlite_db, LETTERS)
    curate(sqlite_db, "block", ["Ibid"])
    before = export(sqlite_db)
    with pytest.raises(LibnerError, match=message):
        curate(sqlite_db, *call)
    assert export(sqlite_db) == before and len(curate(sqlite_db, "list_corrections")) == 1


STORY = (
    "We reached [Bath|LOC] by the evening coach and found our lodgings cold. [Bath|LOC] and "
    "supper were all that we wanted after so long a journey. Next day we saw [Bath|LOC] by light."
)


def reject_nth(db, at):
    document = export(db)[0]
    return curate(db, "reject", document["id"], document["mentions"][at]["start"])


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (STORY, ["We reached", "day we saw"]),
        ("To [Bath|LOC]\n\n" + STORY.upper(), ["To", "WE REACHED", "DAY WE SAW"]),
        (STORY.replace("lodgings", "lodg- ings").replace("supper", "fupper"), [None, None]),
        (STORY.replace("cold. ", "cold.\n\nA JOURNAL OF A TOUR, 17\n\n"), [None, None]),
        (STORY.replace("[Bath|LOC] and", "[Bath and supper|ORG]"), [None, None]),
        (STORY.replace("[Bath|LOC] and", "Bath and"), ["We reached", "day we saw"]),
        ("We came to [Bath|LOC], left [Bath|LOC] and missed [Bath|LOC].", [None] * 3),
    ],
)
def test_a_rejection_follows_its_words(sqlite_db, text, kept):
    write_index(sqlite_db, {"a": STORY})
    reject_nth(sqlite_db, 1)
    assert facet(sqlite_db) == {"LOC:Bath": 2}
    write_index(sqlite_db, {"a": text})
    [document] = export(sqlite_db)
    assert facet(sqlite_db) == {"LOC:Bath": len(kept)}
    for mention, words in zip(document["mentions"], kept, strict=True):
        assert document["text"][: mention["start"]].rstrip().endswith(words or "")


def test_a_rejection_takes_one_of_many_alike_and_follows_a_renamed_file(db):
    text = "Printed at [Leeds|LOC] for the author. " * 9
    write_index(db, {"a": text, "b": text + "The end."})
    starts = shown(db, "start")
    reject_nth(db, 4)
    assert shown(db, "start") == starts[:4] + starts[5:]
    write_index(db, {"a": "Moved.", "a2": text})
    assert shown(db, "start") == starts[:4] + starts[5:]
    curate(db, "undo")
    assert shown(db, "start") == starts


def remove(db, path):
    with open_for_run(db) as connection:
        ids = connection.scalars(select(files.c.id).where(files.c.path == path)).all()
        IndexWriter(connection, 0).remove_files(ids)


LONGER, LONGEST = STORY + " And so to bed.", STORY + " And so to bed. Up early."


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param([("a", None), ("b", STORY), ("b", LONGER)], id="renamed, changed"),
        pytest.param([("a", LONGER), ("a", None), ("b", LONGER)], id="changed, renamed"),
        pytest.param([("b", STORY), ("a", None), ("b", LONGER)], id="added before removed"),
        pytest.param([("a", "Other."), ("b", STORY), ("b", LONGER)], id="its name is taken"),
        pytest.param([("a", LONGER), ("b", STORY), ("b", LONGEST)], id="a backup"),
        pytest.param([("b", STORY), ("b", LONGER), ("a", LONGEST), ("b", LONGER)], id="a copy"),
    ],
)
def test_a_rejection_follows_its_file_step_by_step(db, steps):
    def counts():
        return {len(d["mentions"]) for d in export(db) if "Bath" in d["text"]}

    write_index(db, {"a": STORY})
    reject_nth(db, 1)
    for path, text in steps:
        write_index(db, {path: text}) if text else remove(db, path)
        assert counts() <= {2}
    curate(db, "undo")
    assert counts() == {3}


def test_sheets_from_before_and_after_a_rejection_moved(db, tmp_path):
    write_index(db, {"a": STORY})
    reject_nth(db, 1)
    (old := tmp_path / "old.csv").write_text(curate(db, "export_csv"))
    remove(db, "a")
    for text in (STORY, LONGER):
        write_index(db, {"b": text})
    assert curate(db, "import_csv", old, replace=True).unchanged == 1
    (new := tmp_path / "new.csv").write_text(curate(db, "export_csv"))
    write_index(rebuilt := tmp_path / "rebuilt.sqlite", {"b": LONGEST})
    assert not curate(rebuilt, "import_csv", new).unmatched
    assert facet(db) == facet(rebuilt) == {"LOC:Bath": 2}


def test_a_mention_is_rejected_by_a_path_that_has_one_document(db):
    write_index(db, {"a.txt": STORY, "twice": STORY + "."})
    write_index(db, {"twice": STORY + "."}, collection="diaries")
    with pytest.raises(LibnerError, match="several documents"):
        curate(db, "reject", "twice", 11)
    [made] = curate(db, "reject", "./a.txt", 11)
    assert [d["id"] for d in export(db) if len(d["mentions"]) == 2] == [made["document"]]


def test_listed_names_are_found_now_and_later(db):
    text = (
        "From YORK to [New York|LOC]: a bath at [Bath|PER] with mrs. Mary\u00a0Séacole's "
        "[Elizabeth|PER] Fry, in Yorkshire. Mary.\n\nSeacole"
    )
    write_index(db, {"a": text})
    before = export(db)
    names = ["LOC:York", "LOC:Bath", "PER:Seacole, Mary, 1805-1881", "PER:Elizabeth Fry"]
    curate(db, "add_names", names)
    expected = [
        ("YORK", "LOC", "curator"),
        ("New York", "LOC", "model"),
        ("Bath", "LOC", "curator"),
        ("Mary\u00a0Séacole", "PER", "curator"),
        ("Elizabeth Fry", "PER", "curator"),
    ]
    assert shown(db, "text", "type", "source") == expected
    write_index(db, {"a": text})
    assert shown(db, "text", "type", "source") == expected
    assert curate(db, "add_names", names) == []
    curate(db, "undo")
    assert export(db) == before


def test_the_source_s_own_markup_wins_over_the_list(sqlite_db):
    document = marked("Florence wrote.")
    document.mentions.append(Mention(0, 8, "PER", source="document"))
    write_index(sqlite_db, {"a": document})
    curate(sqlite_db, "add_names", ["LOC:Florence"])
    assert facet(sqlite_db) == {"PER:Florence": 1}


def test_a_newly_listed_name_on_a_page_has_its_file_read_again(sqlite_db):
    scan = marked("[Leeds|LOC] York")
    scan.layout.pages.append(Page(0, 1, "iv"))
    scan.layout.add_word(0, 5, 1, Box(1, 0.25, 0.5, 0.25, 0.125))
    write_index(sqlite_db, {"plain": "York", "scan": scan})
    [boxed] = shown(sqlite_db, "page_label", "boxes")
    with open_index(str(sqlite_db)) as connection:
        connection.execute(files.update().values(stamp="read"))
        connection.commit()
        curation.add_names(connection, ["LOC:York"])
        stamps = dict(connection.execute(select(files.c.path, files.c.stamp)).all())
    assert stamps == {"plain": "read", "scan": None}
    assert shown(sqlite_db, "page_label", "boxes") == [(None, []), boxed, ("iv", [])]


def test_a_run_sees_a_correction_made_while_it_holds_the_index(db):
    write_index(db, LETTERS)
    with open_for_run(db) as run:
        for names, found in ((["LOC:York"], ["York"]), (["LOC:Hull"], ["York", "Hull"])):
            curate(db, "add_names", names)
            writer, record = IndexWriter(run, 1), FileRecord(1, "new", "indexed")
            writer.add_document(
                all_collections(run)[0], record, 0, marked("York and Hull"), Provenance(1)
            )
            writer.commit()
            assert [mention["text"] for mention in export(db)[-1]["mentions"]] == found


def test_suggestions(db):
    names = ["William Henry Seward"] * 4 + ["W. H. Seward", "Williarn Henry Seward", "Seward"]
    names += ["Smith", "Adam Smith", "Sydney Smith", "Henry VII", "Henry VIII", "Henry VIII"]
    held = {str(at): f"[{name}|PER]" for at, name in enumerate(names)}
    held["places"] = "[Boston|LOC] [Boston|LOC] [Bofton|LOC] [Boston|ORG] [Iran|LOC] [Iraq|LOC]"
    write_index(db, held)

    def pairs(**options):
        found = curate(db, "suggestions", **options)
        return {(one["name"], one["new_name"], one["reason"]) for one in found}

    places = {("Bofton", "Boston", "spelling"), ("Boston", "Boston", "other type")}
    assert pairs() == places | {("Williarn Henry Seward", "William Henry Seward", "spelling")}
    assert pairs(kind="loc") == pairs(name="LOC:Boston") == places
    curate(db, "merge", ["Williarn Henry Seward"], "William Henry Seward")
    assert pairs(name="William Henry Seward") == {
        ("Seward", "William Henry Seward", "surname"),
        ("W. H. Seward", "William Henry Seward", "initials"),
    }


def test_suggestions_lead_away_from_slips_and_keep_a_document_s_people_apart(db):
    places = ["Bofton", "Boston", "Briftol", "Briftol", "Bristol", "L0ndon", "London"]
    people = "[Elizabeth Bennet|PER] and [Mrs. Bennet|PER]; [Mary Seacole|PER]"
    held = {"a": " ".join(f"[{name}|LOC]" for name in places), "b": people}
    write_index(db, held | {"c": "[Mrs. Seacole|PER]"})
    assert {one["name"]: one["new_name"] for one in curate(db, "suggestions")} == {
        "Bofton": "Boston",
        "Briftol": "Bristol",
        "L0ndon": "London",
        "Mrs. Seacole": "Mary Seacole",
    }


NAMES = ["Paris", "PARIS", "Charles Darwin", "Darwin", "Emma Darwin", "Mrs. Darwin", "New York"]
TYPES = ["PER", "PER", "LOC"]


def some_text(random):
    pieces = [
        f"[{name}|{random.choice(TYPES)}|0.{random.randint(1, 9)}]"
        if random.random() < 0.8
        else name
        for name in random.choices(NAMES, k=random.randrange(7))
    ]
    return "Of " + random.choice([" and ", ", "]).join(pieces)


def some_correction(db, random):
    def held():
        return random.choice([*facet(db), "nobody"])

    document = random.choice(export(db))
    start = random.choice([m["start"] for m in document["mentions"]] or [0])
    numbers = [one["id"] for one in curate(db, "list_corrections")]
    call = random.choice(
        [
            ("merge", [held()], held()),
            ("rename", held(), random.choice([*NAMES, "Down House"])),
            ("retype", held(), random.choice(TYPES)),
            ("block", [held()]),
            ("set_authority", held(), f"{Q90}{random.randrange(9)}"),
            ("add_names", [f"{random.choice(TYPES)}:{random.choice([*NAMES, 'York'])}"]),
            ("reject", document["id"], start),
            ("undo", [random.choice(numbers or [1])]),
        ]
    )
    with suppress(LibnerError):
        curate(db, *call)


def state(db):
    """The export and the entities, once the counts have been checked against the mentions."""
    with open_index(str(db)) as connection:
        visible = connection.execute(
            select(mentions.c.document_id, spellings.c.entity_id, mentions.c.score)
            .join_from(mentions, spellings, spellings.c.id == mentions.c.spelling_id)
            .where(~mentions.c.hidden, spellings.c.entity_id.is_not(None))
        ).all()
        pairs = Counter(row[:2] for row in visible)
        assert {row[:4] for row in connection.execute(select(occurrences))} == {
            (*pair, n, max(row.score for row in visible if row[:2] == pair))
            for pair, n in pairs.items()
        }
        rows = connection.execute(select(entities)).all()
        times, places = Counter(row[1] for row in visible), Counter(key for _, key in pairs)
        assert {e.id: (e.mentions, e.documents) for e in rows} == {
            key: (n, places[key]) for key, n in times.items()
        }
        assert all(find_entities(connection, f"{e.type}:{e.name}") == [e.id] for e in rows)
    return export(db), {(e.type, e.name, e.authority, e.mentions) for e in rows}


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_files_and_corrections_does_not_matter(db, tmp_path, seed):
    random = Random(seed)
    held = {path: some_text(random) for path in "abc"}
    write_index(db, held)
    for _ in range(24):
        if random.random() < 0.3:
            path = random.choice("abcd")
            held[path] = some_text(random)
            write_index(db, {path: held[path]})
        else:
            some_correction(db, random)
    sheet, fresh = tmp_path / "corrections.csv", tmp_path / "fresh.sqlite"
    sheet.write_text(curate(db, "export_csv"))
    write_index(fresh, held)
    uncorrected = state(fresh)
    curate(fresh, "import_csv", sheet)
    assert state(fresh) == state(db)
    write_index(fresh, dict.fromkeys(held, "Gone."))
    write_index(fresh, held)
    assert state(fresh) == state(db)
    curate(db, "undo", [one["id"] for one in curate(db, "list_corrections")])
    assert state(db) == uncorrected
