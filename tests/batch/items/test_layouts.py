"""Which documents come of an item's files."""

from itertools import product
from random import Random

import pytest

from libner.batch.reading.extract import extract
from libner.batch.report import Report
from libner.batch.settings import ReadingSettings
from tests.batch.items.samples import (
    ABSTRACT,
    ARCHIVE_ORG,
    BAG,
    DC,
    DJVU,
    DSPACE,
    HARVESTED,
    MODS,
    OTHER_PDF,
    PDF,
    SCANNED,
    TEXT,
    put,
)
from tests.readers.drive_samples import tarred
from tests.readers.samples import tei, zipped


@pytest.fixture
def documents(tmp_path, monkeypatch, lend_reader):
    monkeypatch.setattr("libner.batch.reading.extract.IsolatedReader", lend_reader)

    def of(files, folder="item"):
        top = put(tmp_path / folder, files)
        return {one["path"]: one for one in extract([top], ReadingSettings(), Report())}

    return of


def as_saved_on_windows(files, encoding):
    lists = ("contents", "handle", "bag-info.txt")
    return files | {
        name: files[name].replace("\n", "\r\n").replace("\t", "  ").encode(encoding)
        for name in lists
        if name in files
    }


LAYOUTS = {
    "dspace": (DSPACE, "thesis.pdf"),
    "dspace from notepad": (as_saved_on_windows(DSPACE, "utf-8-sig"), "thesis.pdf"),
    "dspace without contents": (DSPACE | {"contents": None}, "thesis.pdf"),
    "dspace with further bundles": (
        DSPACE
        | {"form.pdf": OTHER_PDF, "form.pdf.txt": "Signed", "letter.pdf": OTHER_PDF, "m.pdf": PDF}
        | {
            "contents": "thesis.pdf\tbundle:ORIGINAL\tprimary:true\nm.pdf\tbundle:PRESERVATION\n"
            "form.pdf\tbundle:LICENSE\nform.pdf.txt\tbundle:TEXT\nletter.pdf\tbundle:PERMISSIONS"
        },
        "thesis.pdf",
    ),
    "scan with its text": (DSPACE | {"thesis.pdf": SCANNED}, "thesis.pdf.txt"),
    "empty extracted text": (DSPACE | {"thesis.pdf.txt": "\n"}, "thesis.pdf"),
    "bag": (BAG, "data/thesis.pdf"),
    "bag in utf-16": (as_saved_on_windows(BAG, "utf-16"), "data/thesis.pdf"),
    "bag round an item": (BAG | {"data/MODS.xml": MODS}, "data/thesis.pdf"),
    "islandora": (
        {"MODS.xml": MODS, "DC.xml": DC, "OBJ.pdf": PDF, "FULL_TEXT.txt": "Tne keeper"}
        | {
            "TN.jpg": b"\xff\xd8\xff",
            "RELS-EXT.rdf": "<RDF>x</RDF>",
            "TECHMD.xml": "<fits>x</fits>",
        },
        "OBJ.pdf",
    ),
    "islandora, flat": (
        {"maps_7_MODS.xml": MODS, "maps_7_OBJ.tif": b"II*\0", "maps_7_OCR.txt": TEXT},
        "maps_7_OCR.txt",
    ),
    "harvested": ({"metadata.xml": HARVESTED, "a.pdf": PDF, "download.txt": TEXT}, "a.pdf"),
    "lower case": ({"mods.xml": MODS, "Thesis.PDF": PDF}, "Thesis.PDF"),
    "namesake": ({"thesis.xml": MODS, "thesis.pdf": PDF}, "thesis.pdf"),
    "namesake with its extension": ({"thesis.pdf.xml": DC, "thesis.pdf": PDF}, "thesis.pdf"),
    "archive.org": (
        {"l_meta.xml": ARCHIVE_ORG, "l_djvu.xml": DJVU, "l_djvu.txt": TEXT, "l.pdf": PDF}
        | {"l_bw.pdf": PDF, "l_files.xml": "<files>x</files>", "l_jp2.zip": b"PK", "l_dc.xml": DC},
        "l_djvu.xml",
    ),
    "archive.org, uploaded": (
        {"item_meta.xml": ARCHIVE_ORG, "My book.pdf": PDF, "My book_djvu.txt": TEXT},
        "My book.pdf",
    ),
}


@pytest.mark.parametrize(("files", "path"), LAYOUTS.values(), ids=LAYOUTS)
def test_an_item_is_one_described_document(documents, capsys, files, path):
    [document] = documents(files).values()
    about = [document[field] for field in ("path", "title", "creator", "date")]
    assert about == [path, "Northern lights", "Munro, Isla", "1987"]
    assert [document["text"].count(said) for said in ("Agnes", ABSTRACT, "Munro")] == [1, 1, 1]
    assert "dougal" not in str(document).lower()
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("layout", "archive"),
    [
        *product(["dspace", "bag", "islandora"], ["a.zip", "a.tar.gz"]),
        *product(["harvested", "lower case", "namesake", "namesake with its extension"], ["a.zip"]),
    ],
)
def test_an_item_in_an_archive_gives_the_same(documents, capsys, layout, archive):
    files, path = LAYOUTS[layout]
    inner = {f"export/{name}": content for name, content in files.items()}
    packed = zipped(inner) if archive == "a.zip" else tarred(inner, "gz")
    [document] = documents({archive: packed}, "packed").values()
    assert document == documents(files)[path] | {"path": archive, "record": f"export/{path}"}
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("name", ["thesis.pdf", "Thesis.PDF", "its former name.pdf"])
def test_a_closed_file_in_an_archive_is_left_out(documents, capsys, name):
    packed = zipped(DSPACE | {"contents": f"{name}\tpermissions:-r 'Staff'"})
    [document] = documents({"export.zip": packed}).values()
    assert (document["record"], "Agnes" in document["text"]) == ("dublin_core.xml", False)
    assert "keeps it from the public" in capsys.readouterr().err


def test_all_of_dspaces_files_describe_the_document(documents):
    document = documents(DSPACE)["thesis.pdf"]
    assert (document["url"], "Beacons" in document["text"]) == (
        "https://hdl.handle.net/1842/77",
        True,
    )


def test_different_works_stay_and_the_record_counts_once(documents):
    found = documents(DSPACE | {"tables.pdf": OTHER_PDF, "letter.xml": tei("<p>Dear Isla</p>")})
    assert found.keys() == {"thesis.pdf", "tables.pdf", "letter.xml"}
    assert [path for path in found if ABSTRACT in found[path]["text"]] == ["thesis.pdf"]
    assert found["tables.pdf"]["title"] == found["letter.xml"]["container"] == "Northern lights"


@pytest.mark.parametrize("content", [SCANNED, None, PDF[:200]], ids=["scan", "none", "damaged"])
def test_an_item_with_no_readable_file_keeps_its_record(documents, content):
    [document] = documents(DSPACE | {"thesis.pdf": content, "thesis.pdf.txt": None}).values()
    assert (document["path"], document["title"]) == ("dublin_core.xml", "Northern lights")


def test_a_copy_that_lacks_most_of_the_text_is_not_the_best(documents):
    assert list(documents(DSPACE | {"thesis.pdf.txt": TEXT * 20})) == ["thesis.pdf.txt"]


@pytest.mark.parametrize(
    ("files", "kept"),
    [
        ({"a.pdf": PDF, "a.txt": TEXT}, ["a.pdf"]),
        ({"a.pdf": PDF, "a.txt": "Notes on the binding."}, ["a.pdf", "a.txt"]),
        ({"a.pdf": PDF, "b.txt": TEXT}, ["a.pdf", "b.txt"]),
        ({"a.pdf": PDF, "a_text.pdf": OTHER_PDF}, ["a.pdf", "a_text.pdf"]),
        ({"license.txt": TEXT, "contents": TEXT}, ["contents", "license.txt"]),
        ({"metadata.xml": DC, "a.txt": TEXT, "b.txt": "Hi"}, ["a.txt", "b.txt", "metadata.xml"]),
        (
            {"a.txt": TEXT, "a.xml": f"<modsCollection>{MODS * 2}</modsCollection>"},
            ["a.txt", "a.xml"],
        ),
        ({"a.txt": TEXT, "t.csv": "Path,Title,Shelf\na.txt,Lights,B4\n"}, ["a.txt"]),
    ],
)
def test_what_is_in_doubt_stays(documents, files, kept):
    assert sorted(documents(files)) == kept


def test_the_record_of_many_works_is_a_document_of_its_own(documents):
    found = documents({"MODS.xml": MODS} | {f"{n}.txt": f"Letter {n}" for n in range(21)})
    assert len(found) == 22
    assert [found["3.txt"][field] for field in ("title", "container")] == [None, "Northern lights"]


def test_a_bag_without_a_title_overrules_nothing(documents):
    info = "Creator: Munro, Isla\nExternal-Description: Thorne papers\nExternal-Identifier: MS 4\n"
    [thesis] = documents(BAG | {"bag-info.txt": info}).values()
    about = [thesis[field] for field in ("title", "container", "identifier")]
    assert about == ["Final draft", "Thorne papers", "MS 4"]
    assert documents({"data/thesis.pdf": None})["data/thesis.txt"]["title"] == "Thorne papers"


@pytest.mark.parametrize("name", ["dublin_core.xml", "contents", "handle", "bag-info.txt"])
def test_damaged_paperwork_costs_no_work(documents, name):
    files, random = BAG if name in BAG else DSPACE, Random(name)
    whole = files[name].encode()
    for content in (b"", whole[: len(whole) // 2], random.randbytes(300), b"\x1f\x8b" + whole):
        assert any("Agnes" in one["text"] for one in documents(files | {name: content}).values())
