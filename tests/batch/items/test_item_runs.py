"""Items from one night to the next."""

import csv
import io
import json
import os
from email.message import EmailMessage
from random import Random

import pytest
from sqlalchemy import update

from libner.index.database import open_index, write_transaction
from libner.index.tables import files
from libner.readers.items.layouts import Grouping
from tests.batch.items.samples import (
    ABSTRACT,
    ARCHIVE_ORG,
    BAG,
    DJVU,
    DSPACE,
    MODS,
    OTHER_PDF,
    PDF,
    SCANNED,
    TEXT,
    dspace_record,
    put,
)
from tests.batch.samples import counts
from tests.readers.samples import zipped
from tests.released.indexes import load_released_index

pytestmark = pytest.mark.usefixtures("quick")


@pytest.fixture
def item(tmp_path):
    return put(tmp_path / "theses/item_1", DSPACE)


@pytest.fixture
def run(libner, item):
    return lambda db, *more, **options: counts(libner.annotate(db, item.parent, *more, **options))


@pytest.fixture
def run_as_released(run, monkeypatch):
    """Each file is a document, and none has been examined for its item."""

    def before_items(db, *more):
        with monkeypatch.context() as patch:
            patch.setattr("libner.batch.items.planning.group", lambda *_: Grouping())
            run(db, *more)
        with open_index(str(db)) as index, write_transaction(index):
            index.execute(update(files).values(item=None))

    return before_items


def names(libner, db):
    return {entity["name"] for entity in libner.json("entities", "--db", db, "--format", "json")}


def public(libner, db):
    return libner("export", "--public", "--db", db).stdout


def reject(libner, db, path, name):
    [document] = [one for one in libner.export(db) if one["path"].endswith(path)]
    libner("curate", "reject", document["id"], document["text"].index(name), "--db", db)


def test_the_record_is_searchable_and_a_change_to_it_updates_the_item(libner, sqlite_db, item, run):
    assert run(sqlite_db) == {"added": 1}
    libner("curate", "add", "LOC:Orkney", "--db", sqlite_db)  # which works from the stored text
    [document] = libner.export(sqlite_db)
    pages = {mention["text"]: mention["page"] for mention in document["mentions"]}
    assert (pages["Agnes Thorne"], pages["Munro, Isla"], pages["Orkney"]) == (1, None, None)
    [hit] = libner.json("search", "lamp oil", "--db", sqlite_db, "--format", "json")
    assert hit["path"] == "item_1/thesis.pdf"
    for path in item.iterdir():
        path.touch()
    assert run(sqlite_db) == run(sqlite_db) == {"unchanged": 1}
    put(item, {"dublin_core.xml": dspace_record("Southern lights")})
    assert run(sqlite_db) == {"updated": 1}
    assert [(d["id"], d["title"]) for d in libner.export(sqlite_db)] == [
        (document["id"], "Southern lights")
    ]


def test_a_night_with_nothing_new_looks_at_no_item(sqlite_db, run, run_as_released, monkeypatch):
    run_as_released(sqlite_db)
    run(sqlite_db)
    monkeypatch.delattr("libner.batch.items.planning.Regrouping")
    assert run(sqlite_db) == {"unchanged": 1}


def test_an_upgrade_keeps_the_id_and_moves_corrections(libner, db, item, run, run_as_released):
    run_as_released(db)
    ids = {one["path"]: one["id"] for one in libner.export(db)}
    reject(libner, db, "thesis.pdf.txt", "Skerry Point")
    reject(libner, db, "dublin_core.xml", "Orkney")
    assert run(db) == {"updated": 1, "removed": len(ids) - 1}
    assert [one["id"] for one in libner.export(db)] == [ids["item_1/thesis.pdf"]]
    assert names(libner, db) & {"Skerry Point", "Orkney", "Agnes Thorne"} == {"Agnes Thorne"}

    reject(libner, db, "thesis.pdf", "Agnes Thorne")
    put(item, {"thesis.pdf": None})
    run(db, "--allow-mass-removal")
    assert [one["id"] for one in libner.export(db)] == [ids["item_1/thesis.pdf.txt"]]
    assert not names(libner, db) & {"Skerry Point", "Orkney", "Agnes Thorne"}
    libner("curate", "undo", "--db", db)
    assert "Agnes Thorne" in names(libner, db)


def test_a_rejection_in_a_short_text_outlasts_the_record(libner, sqlite_db, item, run):
    put(item.parent, {"note/a.txt": "We sailed to Lima."})
    run(sqlite_db)
    reject(libner, sqlite_db, "a.txt", "Lima")
    put(item.parent, {"note/MODS.xml": MODS})
    assert run(sqlite_db) == {"updated": 1, "unchanged": 1}
    assert "Lima" not in names(libner, sqlite_db)


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_restricted_copy_closes_the_one_that_stays(libner, db, item, run, run_as_released, when):
    put(item, {"thesis.pdf.txt": TEXT + " Page 2"})
    (run_as_released if when == "before" else run)(db)
    with pytest.MonkeyPatch.context() as patch:
        if when == "before":
            patch.setattr("libner.batch.items.planning.group", lambda *_: Grouping())
        libner.annotate(db, item / "thesis.pdf.txt", "--restricted")
    put(item, {"dublin_core.xml": dspace_record("Lights")})
    run(db)
    assert len(libner.export(db)) == 1
    assert "tended" not in public(libner, db)
    libner("collection", "theses", "--unrestricted", "--db", db)
    assert "tended" in public(libner, db)


def test_the_copies_of_a_restricted_item_are_closed_elsewhere(
    libner, sqlite_db, item, run, tmp_path
):
    put(item, {"thesis.pdf.txt": TEXT + " Page 2"})
    run(sqlite_db, "--restricted")
    libner.annotate(sqlite_db, put(tmp_path / "open", {"a.pdf": PDF, "b.txt": TEXT + " Page 2"}))
    assert "tended" not in public(libner, sqlite_db)


def test_dspaces_permissions_close_a_file_and_its_text(libner, sqlite_db, item, run):
    listing = "thesis.pdf\tpermissions:-r '{}'\ntables.pdf\tpermissions:-r 'Anonymous'\n"
    put(item, {"contents": listing.format("Staff"), "tables.pdf": OTHER_PDF})
    for content in (PDF, SCANNED):
        put(item, {"thesis.pdf": content})
        run(sqlite_db)
        libner("collection", "theses", "--unrestricted", "--db", sqlite_db)
        shown = public(libner, sqlite_db)
        assert ("tended" in shown, "wrecks" in shown, ABSTRACT in shown) == (False, True, True)
    put(item, {"contents": listing.format("Anonymous")})
    run(sqlite_db)
    libner("collection", "theses", "--unrestricted", "--db", sqlite_db)
    assert "tended" in public(libner, sqlite_db)


@pytest.mark.parametrize("damaged", ["dublin_core.xml", "thesis.pdf"])
def test_a_damaged_file_is_reported_and_its_item_stays(libner, sqlite_db, item, run, damaged):
    run(sqlite_db)
    before = libner.export(sqlite_db)
    put(item, {damaged: DSPACE[damaged][:90]})
    assert run(sqlite_db, status=3)["failed"] == 1
    assert libner.export(sqlite_db) == before
    put(item, {damaged: DSPACE[damaged]})
    run(sqlite_db)
    assert libner.export(sqlite_db) == before


def test_the_sheet_wins_and_is_never_a_document(libner, sqlite_db, item, run):
    put(item.parent, {"list.txt": "file,title\nitem_1/thesis.pdf,Beacons\n"})
    assert run(sqlite_db, "--metadata", item.parent / "list.txt") == {"added": 1}
    assert run(sqlite_db) == {"unchanged": 1}
    assert [(d["title"], d["date"]) for d in libner.export(sqlite_db)] == [("Beacons", "1987")]


def test_a_run_on_one_file_takes_its_record_and_no_other_work(libner, sqlite_db, item):
    put(item, {"tables.pdf": OTHER_PDF})
    libner.annotate(sqlite_db, item / "thesis.pdf")
    assert [(d["path"], d["date"]) for d in libner.export(sqlite_db)] == [("thesis.pdf", "1987")]


def test_mail_in_an_upgraded_collection_is_held_back(libner, sqlite_db, tmp_path):
    folder = load_released_index(sqlite_db, tmp_path) / "open"
    message = "From: Tansy Oakes <t@example.org>\nTo: a@example.org\nSubject: Divorce\n\nI left.\n"
    night = ("annotate", folder, "--db", sqlite_db, "--workers", 0, "--quiet")
    for new in ({"a/1.eml": message, "a/MODS.xml": MODS}, {"b.zip": zipped({"2.eml": message})}):
        put(folder, new)
        assert "`libner collection open --open-held`" in libner(*night).stderr
        assert libner(*night).stderr == ""
    shown = public(libner, sqlite_db)
    assert ("Tansy" in shown, "I left" in shown, ABSTRACT in shown) == (False, False, True)
    libner("collection", "open", "--open-held", "--db", sqlite_db)
    assert public(libner, sqlite_db).count("I left") == 2


def test_status_lists_skipped_files_as_text(libner, sqlite_db, item, run):
    put(item.parent, {"=1+1.MP3": b"ID3\0\1", "disk, old.iso": b"\0\1"})
    run(sqlite_db)
    rows = csv.DictReader(io.StringIO(libner("status", "--skipped", "--db", sqlite_db).stdout))
    assert [(row["path"], row["kind"], row["bytes"]) for row in rows] == [
        ("'=1+1.MP3", "audio (mp3)", "5"),
        ("disk, old.iso", "disk image (iso)", "2"),
    ]


def test_status_lists_what_is_unread_inside_archives_and_mail(libner, db, item, run):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "ann@example.org", "Tapes"
    mail.set_content("Here is the tape.")
    mail.add_attachment(b"RIFF\0\1", maintype="audio", subtype="wav", filename="side a.wav")
    inner = zipped({"talks/1994.mp3": b"ID3\0\1", "notes.txt": "Notes by Tom Ferris."})
    put(item.parent, {"drive.zip": zipped({"old.zip": inner, "tapes.eml": mail.as_bytes()})})

    def listed():
        run(db)
        rows = csv.DictReader(io.StringIO(libner("status", "--skipped", "--db", db).stdout))
        return [(row["path"], row["kind"], row["bytes"]) for row in rows]

    assert listed() == [
        ("drive.zip/old.zip/talks/1994.mp3", "audio (mp3)", "5"),
        ("drive.zip/tapes.eml/side a.wav", "audio (wav)", "6"),
    ]
    put(item.parent, {"drive.zip": zipped({"notes.txt": "Notes by Tom Ferris."})})
    assert listed() == []


def test_an_unread_attachment_is_listed_whatever_its_name_holds(libner, db, item, run):
    mail = (
        b"From: ann@example.org\nSubject: Tapes\nContent-Type: multipart/mixed; boundary=b\n\n"
        b"--b\n\nHere is the tape.\n--b\nContent-Type: audio/wav\n"
        b"Content-Disposition: attachment; filename*=utf-8''side%00a.wav\n\nRIFF\0\1\n--b--\n"
    )
    put(item.parent, {"tapes.eml": mail})
    run(db)
    rows = csv.DictReader(io.StringIO(libner("status", "--skipped", "--db", db).stdout))
    assert [row["path"] for row in rows] == ["tapes.eml/side\ufffda.wav"]


CHOICES = {
    **{name: [content] for name, content in (DSPACE | BAG).items()},
    "thesis.pdf": [PDF, SCANNED, OTHER_PDF],
    "thesis.txt": [TEXT, "Notes by Tom Ferris."],
    "thesis.xml": [MODS],
    "thesis_meta.xml": [ARCHIVE_ORG],
    "thesis_djvu.xml": [DJVU],
    "MODS.xml": [MODS, MODS.replace("Orkney", "Shetland")],
    "data/MODS.xml": [MODS],
}
del CHOICES["thesis.pdf.jpg"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("LIBNER_SEEDS", 2))))
def test_any_history_of_items_ends_like_a_first_run(libner, sqlite_db, item, run, tmp_path, seed):
    random = Random(seed)
    for night in range(3):
        for name in random.sample(sorted(CHOICES), random.randint(1, 7)):
            put(item, {name: random.choice([None, random.choice(CHOICES[name])])})
        if random.random() < 0.5:
            run(sqlite_db, "--allow-mass-removal", "--max-time", "0.001s")
        fresh = tmp_path / f"{night}.sqlite"
        for index in (sqlite_db, fresh):
            run(index, "--allow-mass-removal")
        assert libner.export(sqlite_db) == libner.export(fresh)
        assert not run(sqlite_db).keys() - {"unchanged", "skipped"}
    extracted = map(json.loads, libner("extract", item.parent).stdout.splitlines())
    indexed = {one["path"]: one for one in libner.export(sqlite_db)}
    for one in extracted:
        stored = indexed.pop(one["path"])
        one["language"] = one["language"] or stored["language"]  # only a run identifies it
        assert one.items() <= stored.items()
    assert not indexed


EMBARGO = '<dcvalue element="embargo" qualifier="liftdate">2999-01-01</dcvalue></dublin_core>'
POLICY = '<Policy><Rule RuleId="{}" Effect="Deny"/></Policy>'.format
ISLANDORA = {"MODS.xml": MODS, "OBJ.pdf": PDF, "FULL_TEXT.txt": TEXT}
LENT = ARCHIVE_ORG.replace("<date>", "<access-restricted-item>true</access-restricted-item><date>")
CLOSED_ITEMS = {
    "embargo": DSPACE | {"dublin_core.xml": dspace_record().replace("</dublin_core>", EMBARGO)},
    "local embargo": DSPACE | {"metadata_local.xml": f'<dublin_core schema="local">{EMBARGO}'},
    "policy": ISLANDORA | {"POLICY.xml": POLICY("deny-access-functions")},
    "policy for a file": ISLANDORA | {"POLICY.xml": POLICY("deny-dsid-mime")},
    "policy without a record": {"OBJ.pdf": PDF, "POLICY.xml": POLICY("deny-access-functions")},
    "inherited": ISLANDORA | {"RELS-EXT.rdf": "<r><isViewableByRole>staff</isViewableByRole></r>"},
    "book": {"MODS.xml": MODS, "POLICY.xml": POLICY("deny-access-functions"), "1/OCR.txt": TEXT},
    "lent": {"l_meta.xml": LENT, "l_djvu.txt": TEXT, "l.pdf": PDF},
}


@pytest.mark.parametrize("closed", CLOSED_ITEMS.values(), ids=CLOSED_ITEMS)
def test_what_a_repository_closes_is_not_published(libner, sqlite_db, tmp_path, closed):
    for_editors = {"MODS.xml": MODS, "OBJ.pdf": OTHER_PDF, "POLICY.xml": POLICY("deny-apim")}
    put(tmp_path / "all/closed", closed)
    put(tmp_path / "all/open", for_editors)
    libner.annotate(sqlite_db, tmp_path / "all")
    shown = public(libner, sqlite_db)
    assert ("tended" in shown, "wrecks" in shown) == (False, True)
    assert "tended" in str(libner.export(sqlite_db))
    put(tmp_path, {"a.zip": zipped(closed)})
    assert "tended" not in libner("extract", tmp_path / "a.zip").stdout


def test_the_pages_of_a_book_follow_its_record(libner, sqlite_db, tmp_path):
    def night(changes):
        libner.annotate(sqlite_db, put(tmp_path / "book", changes))
        return {d["path"]: (d["container"], d["date"]) for d in libner.export(sqlite_db)}

    pages = {"1/OCR.txt": TEXT, "1/OBJ.tif": b"II*\0", "1/TN.jpg": b"\xff", "2/OCR.txt": "Hull"}
    bare = {"1/OCR.txt": (None, None), "2/OCR.txt": (None, None), "3/OCR.txt": (None, None)}
    described = dict.fromkeys(bare, ("Northern lights", "1987")) | {"MODS.xml": (None, "1987")}
    night(pages)
    night({"MODS.xml": MODS})
    assert night({"3/OCR.txt": "York"}) == described
    assert night({"MODS.xml": None, "2/OCR.txt": "Leeds"}) == bare
