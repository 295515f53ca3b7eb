"""The main job in process, with the bundled model."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import jsonschema
import pytest

from libner.batch.annotate import merge_mentions
from libner.documents import Mention

DARWIN = "Charles Darwin sailed from Plymouth in 1831."
CURIE = "Marie Curie moved to Paris in 1891."
ALTO = """<alto><Layout><Page WIDTH="100" HEIGHT="100"><PrintSpace><TextBlock ID="b"><TextLine>
<String CONTENT="{}" HPOS="10" VPOS="10" WIDTH="80" HEIGHT="5"/>
</TextLine></TextBlock></PrintSpace></Page></Layout></alto>"""
METS = """<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">
<fileSec><fileGrp><file ID="p" MIMETYPE="text/xml"><FLocat xlink:href="pages/1.xml"/></file>
</fileGrp></fileSec><structMap TYPE="PHYSICAL"><div><div TYPE="page"><fptr FILEID="p"/></div></div>
</structMap></mets>"""


@pytest.fixture(autouse=True)
def loaded_once(tagger, monkeypatch):
    monkeypatch.setattr("libner.tagger.loading.load_tagger", lambda *_: tagger)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "letters"
    (folder / "1890s").mkdir(parents=True)
    (folder / "darwin.txt").write_text(DARWIN)
    (folder / "1890s/curie.txt").write_text(CURIE)
    return folder


def counts(report):
    names = ("added", "updated", "unchanged", "removed", "no_text", "skipped", "failed")
    return {name: report[name] for name in names if report[name]}


def test_the_example_collection(libner, db, root):
    collection = root / "examples/collection"
    report = libner.annotate(db, collection)
    documents = libner.export(db)
    mentions = [(document, m) for document in documents for m in document["mentions"]]

    assert counts(report) == {"added": len(list(collection.rglob("*.*")))}
    assert (report["documents"], report["mentions"]) == (len(documents), len(mentions))
    assert report["words"] == sum(len(document["text"].split()) for document in documents)
    assert all(document["text"][m["start"] : m["end"]] == m["text"] for document, m in mentions)
    assert all(m["page"] and m["boxes"] for d, m in mentions if d["path"].endswith(".pdf"))
    assert {m["type"] for _, m in mentions} == {"PER", "LOC", "ORG", "MISC"}
    assert {m["source"] for _, m in mentions} == {"model", "document"}
    people = libner.json(
        "entities", "--type", "PER", "--format", "json", env={"LIBNER_DB": str(db)}
    )
    assert sum(row["mentions"] for row in people) == sum(m["type"] == "PER" for _, m in mentions)
    assert people == sorted(people, key=lambda row: -row["mentions"])

    schema = json.loads((root / "schemas/document.schema.json").read_text())
    extracted = [json.loads(line) for line in libner("extract", collection).stdout.splitlines()]
    for document in documents + extracted:
        jsonschema.validate(document, schema)
    assert documents[0].keys() == schema["properties"].keys()
    assert sorted(d["text"] for d in extracted) == sorted(d["text"] for d in documents)


def test_bad_files_are_named_and_the_run_goes_on(libner, db, folder):
    (folder / "cut.pdf").write_bytes(b"%PDF-1.7\n1 0 obj")
    (folder / "binary.txt").write_bytes(bytes(range(256)) * 8)
    (folder / "empty.txt").touch()
    (folder / "scan.jpg").write_bytes(b"\xff\xd8\xff\xe0\0\0")
    (folder / "lost.txt").symlink_to("nowhere")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    (folder / os.fsdecode(b"caf\xe9.txt")).write_text(CURIE)

    result = libner("annotate", folder, "--db", db, "--workers", 0, status=3)

    for name in ("cut.pdf: ", "binary.txt: ", "empty.txt: ", "lost.txt: ", "1 .jpg"):
        assert name in result.stderr
    assert "3 added, 1 without text, 1 skipped, 3 failed" in result.stderr
    assert [d["path"] for d in libner.export(db)] == [
        "1890s/curie.txt",
        "caf\\xe9.txt",
        "darwin.txt",
    ]
    assert libner.annotate(db, folder, status=3)["unchanged"] == 4


def test_only_what_changed_is_tagged(libner, db, folder, tmp_path):
    libner.annotate(db, folder)
    first = libner.export(db)
    (folder / "darwin.txt").touch()
    (folder / "1890s/curie.txt").rename(folder / "curie.txt")
    report = libner.annotate(db, folder)
    assert (counts(report), report["backend"]) == ({"added": 1, "unchanged": 1, "removed": 1}, None)

    (folder / "darwin.txt").write_text("Charles Darwin came home to Kent.")
    assert counts(libner.annotate(db, folder)) == {"updated": 1, "unchanged": 1}
    libner.annotate(tmp_path / "fresh.sqlite", folder)
    assert libner.export(db) == libner.export(tmp_path / "fresh.sqlite")
    assert libner.export(db)[1]["id"] == first[1]["id"]


def test_a_subfolder_keeps_its_root_and_its_neighbours(libner, db, folder):
    libner.annotate(db, folder)
    (folder / "darwin.txt").unlink()
    (folder / "1890s/new.txt").write_text(DARWIN)
    assert counts(libner.annotate(db, folder / "1890s")) == {"added": 1, "unchanged": 1}
    assert [d["path"] for d in libner.export(db)] == [
        "1890s/curie.txt",
        "1890s/new.txt",
        "darwin.txt",
    ]


def test_a_parent_folder_indexes_nothing_twice(libner, db, folder):
    libner.annotate(db, folder / "1890s")
    assert counts(libner.annotate(db, folder)) == {"added": 1, "unchanged": 1}
    assert [d["collection"] for d in libner.export(db)] == ["1890s", "letters"]


def test_an_emptied_folder_does_not_empty_the_index(libner, db, folder):
    libner.annotate(db, folder)
    shutil.rmtree(folder)
    folder.mkdir()
    assert "is mounted" in libner("annotate", folder, "--db", db, status=1).stderr
    assert len(libner.export(db)) == 2
    assert counts(libner.annotate(db, folder, "--allow-mass-removal")) == {"removed": 2}
    assert libner.json("entities", "--db", db, "--format", "json") == []


def test_a_file_that_goes_bad_keeps_its_document(libner, db, folder):
    libner.annotate(db, folder)
    before = libner.export(db)
    (folder / "darwin.txt").write_bytes(bytes(range(256)))
    assert counts(libner.annotate(db, folder, status=3)) == {"unchanged": 1, "failed": 1}
    assert libner.export(db) == before


def test_a_page_is_indexed_once_and_changes_its_mets(libner, db, tmp_path):
    issue = tmp_path / "issue"
    (issue / "pages").mkdir(parents=True)
    (issue / "pages/1.xml").write_text(ALTO.format(DARWIN))
    libner.annotate(db, issue)
    (issue / "mets.xml").write_text(METS)
    assert counts(libner.annotate(db, issue)) == {"added": 1, "removed": 1}
    assert counts(libner.annotate(db, issue / "pages")) == {}
    (issue / "pages/1.xml").write_text(ALTO.format(CURIE))
    assert counts(libner.annotate(db, issue)) == {"updated": 1}
    assert [(d["path"], d["text"]) for d in libner.export(db)] == [("mets.xml", CURIE)]


def test_metadata_and_languages(libner, db, folder, tmp_path):
    table = tmp_path / "metadata.csv"
    table.write_text("Path;Title;Language\ndarwin.txt;Voyage;\n1890s/curie.txt;;fr\nnone.txt;x;\n")
    result = libner("annotate", folder, "--db", db, "--workers", 0, "--metadata", table)
    assert "none.txt" in result.stderr
    assert "other languages than English: 1 document" in result.stderr
    french, english = libner.export(db)
    assert (french["text"], french["mentions"], english["title"]) == (CURIE, [], "Voyage")
    libner.annotate(db, folder, "--metadata", table, "--tag-all-languages")
    assert libner.export(db)[0]["mentions"]


def test_refresh_redoes_what_another_model_made(libner, db, folder):
    libner.annotate(db, folder)
    with closing(sqlite3.connect(db)) as index:
        index.executescript(
            "UPDATE files SET made_by = ''; UPDATE documents SET tagging_digest = ''"
        )
    assert libner.annotate(db, folder)["out_of_date"] == 2
    report = libner.annotate(db, folder, "--refresh")
    assert counts(report) == {"updated": 2}
    assert report["backend"]


def test_given_names_win_where_they_overlap():
    given = [Mention(5, 10, "PER", source="document")]
    found = [Mention(0, 5, "LOC"), Mention(8, 12, "ORG"), Mention(12, 14, "LOC")]
    assert merge_mentions(given, found) == [found[0], given[0], found[2]]


def make_issue(folder):
    (folder / "pages").mkdir(parents=True)
    (folder / "pages/1.xml").write_text(ALTO.format(DARWIN))
    (folder / "mets.xml").write_text(METS)


def test_a_damaged_mets_keeps_its_pages(libner, db, tmp_path):
    make_issue(tmp_path / "issue")
    libner.annotate(db, tmp_path / "issue")
    (tmp_path / "issue/mets.xml").write_text(METS[:150])
    for _ in range(2):
        assert counts(libner.annotate(db, tmp_path / "issue", status=3)) == {"failed": 1}
    assert [document["path"] for document in libner.export(db)] == ["mets.xml"]


def test_pages_do_not_pass_for_renamed_files(libner, db, tmp_path):
    for day in "123":
        make_issue(tmp_path / "paper" / day)
    libner.annotate(db, tmp_path / "paper")
    for day in "12":
        shutil.rmtree(tmp_path / "paper" / day)
    assert "2 of the 3 files" in libner("annotate", tmp_path / "paper", "--db", db, status=1).stderr


def test_only_the_index_itself_is_passed_over(libner, folder):
    assert counts(libner.annotate(folder / "darwin", folder)) == {"added": 2}


def test_a_linked_subfolder_keeps_its_root(libner, db, folder, tmp_path):
    (folder / "1890s").rename(tmp_path / "other-disk")
    (folder / "linked").symlink_to(tmp_path / "other-disk")
    libner.annotate(db, folder)
    assert counts(libner.annotate(db, folder / "linked")) == {"unchanged": 1}


def test_a_failed_export_keeps_the_last_one(libner, db, folder, tmp_path):
    libner.annotate(db, folder)
    output = tmp_path / "export.jsonl"
    libner("export", "--db", db, "--output", output)
    with closing(sqlite3.connect(db)) as index:
        index.execute("DROP TABLE mentions")
    libner("export", "--db", db, "--output", output, status=1)
    assert len(output.read_text().splitlines()) == 2
