"""OCR from one night to the next."""

import shutil
from multiprocessing import connection
from types import SimpleNamespace

import pytest
from sqlalchemy import func, select

from libner.batch.pool import scanning
from libner.batch.reading import ocr_desk
from libner.index.database import open_index
from libner.index.tables import pages, recognised_pages
from tests.readers.samples import SAMPLES
from tests.readers.scans import Tesseract, leaves, page, saved, scan

LINES = ["Mary Seacole left Jamaica.", "Then she reached London.", "Her hotel was in Crimea."]


@pytest.fixture
def read(monkeypatch, quick):
    """The models of each page that has gone to Tesseract."""
    calls = []

    def read_image(image, models):
        calls.append(models)
        return Tesseract.read_image(image, models)

    monkeypatch.setattr(scanning, "read_image", read_image)
    return calls


@pytest.fixture
def book(tmp_path):
    (book := tmp_path / "scans/diary").mkdir(parents=True)
    for number, line in enumerate(LINES[:2], 1):
        (book / f"{number}.png").write_bytes(scan(line))
    return book


def texts(libner, db):
    return {one["path"]: one["text"].split("\n\n") for one in libner.export(db)}


def waiting(libner, db):
    status = libner.json("status", "--db", db, "--json")
    return {one["path"]: one["reason"] for one in status["needs_ocr"]}


def test_ocr_is_remembered_and_no_page_is_read_twice(libner, db, book, read):
    root = book.parent
    (root / "letter.pdf").write_bytes(leaves(LINES[2], form="PDF"))
    libner.annotate(db, root)
    assert ["--ocr" in reason for reason in waiting(libner, db).values()] == [True, True]
    assert len(libner.annotate(db, root, "--ocr", "--dry-run")["plan"]) == 2
    assert libner.annotate(db, root, "--ocr")["ocr_pages"] == 3
    assert texts(libner, db) == {"diary/1.png": LINES[:2], "letter.pdf": LINES[2:]}
    assert not waiting(libner, db) and libner.annotate(db, root)["unchanged"] == 2

    (book / "10.png").write_bytes(scan(LINES[2]))
    (root / "letter.pdf").rename(root / "renamed.pdf")
    report = libner.annotate(db, root, "--refresh")
    assert (report["ocr_pages"], report["ocr_reused"], len(read)) == (1, 3, 4)
    assert texts(libner, db) == {"diary/1.png": LINES, "renamed.pdf": LINES[2:]}

    libner.annotate(db, root, "--no-ocr")
    (root / "new.png").write_bytes(scan("Bath"))
    libner.annotate(db, root)
    assert list(waiting(libner, db)) == ["new.png"] and len(texts(libner, db)) == 2

    libner("collection", "scans", "--db", db, "--remove")
    with open_index(db) as index:
        assert not index.scalar(select(func.count()).select_from(recognised_pages))


def test_installing_tesseract_or_a_language_is_enough(libner, sqlite_db, book, read, monkeypatch):
    sheet = book.parent.parent / "sheet.csv"
    sheet.write_text("path,language,title\ndiary,de-Latf,A diary\n")
    for installed, remedy in ((None, "tesseract-ocr)"), (frozenset({"eng"}), "tesseract-ocr-frk")):
        with monkeypatch.context() as patch:
            patch.setattr("libner.batch.scans.installed_models", lambda found=installed: found)
            libner.annotate(sqlite_db, book.parent, "--ocr", "--metadata", sheet)
        assert remedy in waiting(libner, sqlite_db)["diary/1.png"]
    libner.annotate(sqlite_db, book.parent)
    [document] = libner.export(sqlite_db)
    assert (document["title"], document["language"], read) == ("A diary", "de", ["frk", "frk"])


def test_another_language_reads_the_scans_again(libner, sqlite_db, book, read):
    (book / "2.png").unlink()
    for language in ("eng", "deu", "deu", "auto"):
        libner.annotate(sqlite_db, book, "--ocr-language", language)
        assert libner.export(sqlite_db)[0]["language"] == {"eng": "en", "deu": "de"}.get(language)
    assert read == ["eng", "deu"]


def test_a_long_book_stops_and_goes_on(libner, sqlite_db, tmp_path, read):
    (path := tmp_path / "book.tif").write_bytes(leaves(*LINES))
    runs = [libner.annotate(sqlite_db, path, "--ocr", "--max-time", "0.001s") for _ in LINES]
    assert [(run["ocr_pages"], run["left"]) for run in runs] == [(1, 1), (1, 1), (1, 0)]
    assert texts(libner, sqlite_db) == {"book.tif": LINES} and len(read) == 3


def test_waiting_for_tesseract_is_not_reading_time(libner, sqlite_db, book, read, monkeypatch):
    """An hour passes at each of the desk's looks at a pool that is busy."""
    (book / "2.png").unlink()
    clock, pages_read = SimpleNamespace(now=0, looks=0), scanning.LocalScanner.pages_read

    def slow_pool(scanner, patience):
        clock.looks += 1
        return pages_read(scanner, patience) if clock.now > 10_000 else []

    def wait(lines, seconds):
        # No time passes until the reader has said all that it has to: its page, and that it waits.
        clock.now += 3600 * (clock.looks > 1 and clock.now <= 10_000)
        return connection.wait(lines, seconds if clock.looks > 1 else None)

    monkeypatch.setattr(scanning.LocalScanner, "pages_read", slow_pool)
    monkeypatch.setattr(ocr_desk, "wait", wait)
    monkeypatch.setattr(ocr_desk, "time", SimpleNamespace(monotonic=lambda: clock.now))
    assert libner.annotate(sqlite_db, book, "--ocr")["added"] == 1 and clock.now > 10_000


def test_an_image_gives_way_to_its_alto_and_returns(libner, sqlite_db, book, read):
    (book / "2.png").unlink()
    (book / "note.txt").write_text("Bath")
    libner.annotate(sqlite_db, book, "--ocr")
    (book / "1.xml").write_bytes(SAMPLES["alto.xml"])
    libner.annotate(sqlite_db, book)
    assert sorted(texts(libner, sqlite_db)) == ["1.xml", "note.txt"]
    with open_index(str(sqlite_db)) as index:
        assert index.scalars(select(pages.c.image)).all() == ["1.png"]
    (book / "1.xml").unlink()
    libner.annotate(sqlite_db, book)
    assert texts(libner, sqlite_db)["1.png"] == LINES[:1] and len(read) == 1


def test_a_copy_of_a_restricted_scan_is_restricted(libner, sqlite_db, book, read):
    libner.annotate(sqlite_db, book, "--ocr", "--restricted")
    (other := book.parent / "open").mkdir()
    shutil.copy(book / "2.png", other / "leaf.png")
    assert libner.annotate(sqlite_db, other, "--ocr")["ocr_reused"] == 1
    status = libner.json("status", "--db", sqlite_db, "--json")
    assert [one["restricted_documents"] for one in status["collections"]] == [1, 1]


def test_a_sidecar_gives_the_language_and_a_closed_page_closes_its_book(
    libner, sqlite_db, book, read
):
    (book / "dublin_core.xml").write_text(
        '<dublin_core><dcvalue element="title">A diary</dcvalue>'
        '<dcvalue element="language" qualifier="iso">de</dcvalue></dublin_core>'
    )
    (book / "contents").write_text("1.png\n2.png\tpermissions:-r 'Staff'\n")
    libner.annotate(sqlite_db, book.parent, "--ocr")
    [held] = libner.json("status", "--db", sqlite_db, "--json")["collections"]
    assert (held["documents"], held["restricted_documents"], read) == (1, 1, ["deu+frk"] * 2)


def test_pages_of_low_confidence_are_listed(libner, sqlite_db, book, read):
    upside_down = page("\n".join(["Doctor Seacole sailed toward Crimea"] * 3)).rotate(180)
    (book / "2.png").write_bytes(saved(upside_down))
    assert libner.annotate(sqlite_db, book, "--ocr")["ocr_low_confidence"] == 1
    [file] = libner.json("status", "--db", sqlite_db, "--json")["low_confidence"]
    assert (file["path"], file["pages"]) == ("1.png", [2])


def test_extract_reads_scans_too(libner, book):
    assert libner.json("extract", book, "--ocr")["text"].split("\n\n") == LINES[:2]
