import sqlite3
from contextlib import closing

import psycopg
import pytest

from libner.documents import Mention
from libner.errors import LibnerError
from libner.stamps import joint_stamp
from libner.tagger.config import WEIGHTS_FILE, ModelConfig, write_config
from tests.batch.samples import counts, write_records
from tests.languages import CHINESE, ENGLISH, FRENCH, GERMAN
from tests.released.indexes import load_released_index

pytestmark = pytest.mark.usefixtures("quick", "multi")

REMEDY = "libner models download multi"
RECORD = """<mods xmlns="http://www.loc.gov/mods/v3"><titleInfo><title>Papers</title></titleInfo>
<abstract>{}</abstract>{}</mods>"""


@pytest.fixture
def mixed(tmp_path):
    (folder := tmp_path / "mixed").mkdir()
    (folder / "de.txt").write_text(GERMAN)
    (folder / "en.txt").write_text(ENGLISH)
    return folder


@pytest.fixture
def hub(multi, monkeypatch):
    """`multi` has an encoder to download, which fails until `is_up`."""
    write_config(ModelConfig("a/b", "c", (), languages=("mul",), multilingual_words=True), multi)

    def fetch_encoder(*_):
        fetch_encoder.calls += 1
        if not fetch_encoder.is_up:
            raise LibnerError("Could not download the encoder.")

    fetch_encoder.calls, fetch_encoder.is_up = 0, False
    monkeypatch.setattr("libner.tagger.download.fetch_encoder", fetch_encoder)
    return fetch_encoder


def own_model(folder, *languages):
    folder.mkdir()
    write_config(ModelConfig("none", None, (), languages=languages), folder)
    (folder / WEIGHTS_FILE).write_text("own")
    return folder


def found(libner, db):
    return {d["path"]: (d["language"], bool(d["mentions"])) for d in libner.export(db)}


def out_of_date(libner, db, *options):
    return libner.json("status", "--db", db, "--json", *options)["out_of_date"]


def test_each_language_has_its_model_and_its_facet(libner, db, mixed, quick):
    (mixed / "fr.html").write_text(f'<html lang="en"><body><p>{FRENCH}</p></body></html>')
    (mixed / "zh.txt").write_text(CHINESE)
    libner.annotate(db, mixed, "--model", "fast")
    assert quick.models == {ENGLISH: "fast", GERMAN: "multi", FRENCH: "multi", CHINESE: "multi"}
    for language, path in {"de": "de.txt", "en": "en.txt", "fr": "fr.html", "zh": "zh.txt"}.items():
        hits = libner.json("search", "--db", db, "--language", language, "--format", "json")
        assert [hit["path"] for hit in hits] == [path]
    assert counts(libner.annotate(db, mixed, "--model", "fast")) == {"unchanged": 4}


def test_a_long_passage_goes_to_its_model_and_is_labelled_as_that_cuts_it(
    libner, sqlite_db, tmp_path, quick
):
    (book := tmp_path / "book.txt").write_text("\n\n".join([ENGLISH, FRENCH, ENGLISH + " So."]))
    libner.annotate(sqlite_db, book)
    assert quick.models == {
        f"{ENGLISH}\n\n": "base",
        f"{FRENCH}\n\n": "multi",
        f"{ENGLISH} So.": "base",
    }
    [document] = libner.export(sqlite_db)
    assert {"Edmund Harker", "Lucie Varenne"} <= {m["text"] for m in document["mentions"]}
    columns = libner("export", "--db", sqlite_db, "--format", "conll").stdout
    assert "\nl'\tO\néquipage\tO\n" in columns
    assert libner.annotate(sqlite_db, book, "--tag-english-only")["other_languages"] == 1
    columns = libner("export", "--db", sqlite_db, "--format", "conll").stdout
    assert ("Harker\tI-PER" in columns, "équipage" in columns) == (True, False)


@pytest.mark.parametrize(
    ("text", "words"), [(FRENCH, "\nd'\tO\nAngleterre\t"), (CHINESE, "\n北\tO\n京\tO\n")]
)
def test_sentences_to_label_are_cut_as_their_model_cuts_them(
    libner, sqlite_db, tmp_path, quick, monkeypatch, text, words
):
    monkeypatch.setattr(quick, "_tag", lambda _: [Mention(0, 2, "PER", 0.6)])
    (letter := tmp_path / "letter.txt").write_text(text)
    libner.annotate(sqlite_db, letter)
    assert words in libner("to-label", "--db", sqlite_db, "--format", "conll").stdout


def test_the_sheet_is_never_overruled(libner, sqlite_db, mixed, tmp_path, quick):
    (sheet := tmp_path / "sheet.csv").write_text("path,language\nde.txt,en\nen.txt,de\n")
    libner.annotate(sqlite_db, mixed, "--metadata", sheet)
    assert quick.models == {GERMAN: "base", ENGLISH: "multi"}
    assert found(libner, sqlite_db) == {"de.txt": ("en", True), "en.txt": ("de", True)}


def test_a_description_is_not_in_the_language_of_its_material(libner, sqlite_db, tmp_path, quick):
    (folder := tmp_path / "records").mkdir()
    russian = "<language><languageTerm>rus</languageTerm></language>"
    (folder / "a.xml").write_text(RECORD.format(ENGLISH, russian))
    (folder / "b.xml").write_text(RECORD.format(GERMAN, ""))
    libner.annotate(sqlite_db, folder)
    assert list(quick.models.values()) == ["base", "multi"]
    assert found(libner, sqlite_db) == {"a.xml": ("ru", True), "b.xml": (None, True)}


def test_out_of_date_is_judged_by_document(libner, db, mixed, multi, quick):
    write_records(mixed / "both.jsonl", {"1": ENGLISH + " So.", "2": FRENCH})
    libner.annotate(db, mixed)
    assert (out_of_date(libner, db), out_of_date(libner, db, "--model", "fast")) == (0, 2)
    (multi / WEIGHTS_FILE).write_text("second")
    assert (out_of_date(libner, db), libner.annotate(db, mixed)["out_of_date"]) == (2, 2)
    quick.tagged.clear()
    assert counts(libner.annotate(db, mixed, "--refresh")) == {"updated": 2, "unchanged": 1}
    assert (quick.tagged, out_of_date(libner, db)) == ([FRENCH, GERMAN], 0)


def test_without_its_download_text_is_indexed_and_tagged_later(libner, db, mixed, hub, quick):
    write_records(mixed / "both.jsonl", {"1": ENGLISH + " So.", "2": FRENCH})
    assert libner("annotate", mixed, "--db", db).stderr.count(REMEDY) == 1
    assert found(libner, db)["de.txt"] == ("de", False)
    assert libner.json("search", "Handschrift", "--db", db, "--format", "json")
    assert libner.json("status", "--db", db, "--json")["other_languages"] == 2
    again = libner("annotate", mixed, "--db", db).stderr
    assert (again.count(REMEDY), "3 unchanged" in again, hub.calls) == (1, True, 2)
    assert libner("annotate", mixed, "--db", db, "--dry-run").stdout.count("refresh") == 2
    assert hub.calls == 2
    hub.is_up = True
    quick.tagged.clear()
    assert counts(libner.annotate(db, mixed)) == {"updated": 2, "unchanged": 1}
    assert quick.tagged == [FRENCH, GERMAN]
    assert (counts(libner.annotate(db, mixed)), hub.calls) == ({"unchanged": 3}, 3)


def test_english_only_is_remembered_for_new_files_and_can_be_undone(libner, db, mixed, hub):
    libner.annotate(db, mixed / "..", "--include", "*.txt", "--tag-english-only")
    (mixed / "later").mkdir()
    (mixed / "later/fr.txt").write_text(FRENCH)
    report = libner.annotate(db, mixed)
    assert (counts(report), report["other_languages"]) == ({"added": 1, "unchanged": 2}, 1)
    assert hub.calls == 0
    hub.is_up = True
    assert counts(libner.annotate(db, mixed / "later", "--tag-all-languages")) == {"updated": 1}
    assert counts(libner.annotate(db, mixed)) == {"unchanged": 3}
    assert [has_names for _, has_names in found(libner, db).values()] == [False, True, True]
    report = libner.annotate(db, mixed, "--tag-all-languages")
    assert counts(report) == {"updated": 1, "unchanged": 2}


def test_an_own_model_takes_all_that_declares_no_other_language(
    libner, sqlite_db, mixed, tmp_path, hub, quick
):
    (mixed / "fr.html").write_text(f'<html lang="fr"><body><p>{FRENCH}</p></body></html>')
    own = "--model", own_model(tmp_path / "own")
    libner.annotate(sqlite_db, mixed, *own)
    assert quick.models == {GERMAN: "own", ENGLISH: "own"}
    assert counts(libner.annotate(sqlite_db, mixed, *own)) == {"unchanged": 3}
    libner.annotate(sqlite_db, mixed, *own, "--tag-all-languages")
    assert counts(libner.annotate(sqlite_db, mixed, *own)) == {"unchanged": 3}
    assert (quick.models[FRENCH], hub.calls) == ("own", 0)
    assert (out_of_date(libner, sqlite_db), out_of_date(libner, sqlite_db, "--model", "base")) == (
        0,
        3,
    )


@pytest.mark.parametrize(("language", "has_names"), [("fr", True), ("mul", True), ("it", False)])
def test_an_own_model_takes_the_languages_that_it_names(
    libner, sqlite_db, tmp_path, language, has_names
):
    (page := tmp_path / "fr.html").write_text(
        f'<html lang="fr"><body><p>{FRENCH}</p></body></html>'
    )
    libner.annotate(sqlite_db, page, "--model", own_model(tmp_path / "own", language))
    assert found(libner, sqlite_db) == {"fr.html": ("fr", has_names)}


def test_a_released_index_gets_what_was_left_untagged(libner, db, tmp_path, quick):
    closed = load_released_index(db, tmp_path) / "closed"
    connect = psycopg.connect if db.startswith("postgresql") else sqlite3.connect
    with closing(connect(db)) as index:
        index.execute("UPDATE documents SET model = NULL, language = 'fr' WHERE id = 8")
        index.execute("UPDATE files SET model = NULL WHERE id = 8")
        [(name,)] = index.execute("SELECT path FROM files WHERE id = 8").fetchall()
        (closed / name).write_text(FRENCH)
        stamp, _ = joint_stamp([str(closed / name)])
        index.execute(f"UPDATE files SET stamp = '{stamp}' WHERE id = 8")
        index.commit()
    report = libner.annotate(db, closed, "--model", "fast")
    assert (counts(report), quick.models) == ({"updated": 1, "unchanged": 1}, {FRENCH: "multi"})
    assert counts(libner.annotate(db, closed, "--model", "fast")) == {"unchanged": 2}
    quick.tagged.clear()
    libner.annotate(db, closed, "--model", "fast", "--refresh")
    documents = [d for d in libner.export(db) if d["collection"] == "closed"]
    assert [d["language"] for d in documents] == ["en", "fr"]
    assert quick.tagged == [documents[0]["text"]]  # `fast` is newer than that index's
