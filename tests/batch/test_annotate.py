"""The main job in process."""

import json
import os

import jsonschema

from libner.index.database import open_index, write_transaction
from tests.batch.samples import CURIE, counts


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
    assert documents[0].keys() == schema["properties"].keys() - {"restricted", "names"}
    assert sorted(d["text"] for d in extracted) == sorted(d["text"] for d in documents)


def test_bad_files_are_named_and_the_run_goes_on(libner, db, folder, quick):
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
    again = libner.annotate(db, folder)
    assert (again["unchanged"], again["failed"], again["failed_before"]) == (4, 0, 3)


def test_metadata_and_languages(libner, db, folder, tmp_path, quick, request):
    table = tmp_path / "metadata.csv"
    table.write_text("Path;Title;Language\ndarwin.txt;Voyage;\n1890s/curie.txt;;fr\nnone.txt;x;\n")
    result = libner("annotate", folder, "--db", db, "--workers", 0, "--metadata", table)
    assert "none.txt" in result.stderr
    assert "other languages than English: 1 document" in result.stderr
    french, english = libner.export(db)
    assert (french["text"], french["mentions"], english["title"]) == (CURIE, [], "Voyage")
    request.getfixturevalue("multi")
    libner.annotate(db, folder, "--metadata", table, "--tag-all-languages")
    described = libner.export(db)
    assert described[0]["mentions"]
    assert libner.annotate(db, folder)["unchanged"] == 2
    (folder / "darwin.txt").write_bytes(b"%PDF-1.4 cut short")
    libner.annotate(db, folder, status=3)
    (folder / "darwin.txt").write_text(english["text"])
    (folder / "1890s/curie.txt").write_text(f"{CURIE}\n")
    assert libner.annotate(db, folder)["updated"] == 2
    assert libner.export(db) == described
    table.write_text("path,title\n")
    libner.annotate(db, folder / "darwin.txt", "--metadata", table)
    libner.annotate(db, folder, "--tag-english-only")
    french, english = libner.export(db)
    assert (french["language"], french["mentions"], english["title"]) == ("fr", [], None)


def test_metadata_finds_a_file_named_on_a_mac(libner, sqlite_db, folder, tmp_path, quick):
    (folder / "darwin.txt").rename(folder / "Bronte\u0308.txt")
    (table := tmp_path / "metadata.csv").write_text("path,title\nBront\u00eb.txt,Haworth\n")
    result = libner("annotate", folder, "--db", sqlite_db, "--metadata", table)
    assert "match no file" not in result.stderr
    assert libner.export(sqlite_db)[1]["title"] == "Haworth"


def test_a_document_s_id_is_the_same_in_every_release(libner, sqlite_db, folder, quick):
    libner.annotate(sqlite_db, folder)
    assert libner.export(sqlite_db)[1]["id"] == "503da9496c56bbb6e1237b7d"


def test_an_export_takes_its_format_from_a_telling_name(libner, sqlite_db, folder, quick):
    libner.annotate(sqlite_db, folder)
    libner("export", "--db", sqlite_db, "--output", output := folder.parent / "Names.CSV")
    assert output.read_text("utf-8-sig").startswith("collection,id,")


def test_a_failed_export_keeps_the_last_one(libner, db, folder, tmp_path, quick):
    libner.annotate(db, folder)
    output = tmp_path / "export.jsonl"
    libner("export", "--db", db, "--output", output)
    with open_index(db) as index, write_transaction(index):
        index.exec_driver_sql("ALTER TABLE mentions RENAME TO lost")
    libner("export", "--db", db, "--output", output, status=1)
    assert len(output.read_text().splitlines()) == 2
