"""What the librarian has said of a file is not lost when the file is away or renamed."""

import hashlib
import shutil
from unittest.mock import Mock

import pytest

from libner.harvest import STATE
from tests.batch.samples import CURIE, DARWIN, write_records

pytestmark = pytest.mark.usefixtures("quick")

TITLES = {"1890s/curie.txt": "Radium", "darwin.txt": "Voyage", "twin.txt": "Copy"}


@pytest.fixture
def sheet(libner, db, folder, tmp_path):
    (folder / "twin.txt").write_text(DARWIN)
    sheet = tmp_path / "metadata.csv"
    sheet.write_text("path,title\n" + "".join(f"{p},{title}\n" for p, title in TITLES.items()))
    libner.annotate(db, folder, "--metadata", sheet)
    return sheet


def titles(libner, db):
    return {document["path"]: document["title"] for document in libner.export(db)}


@pytest.mark.parametrize("is_given_nightly", [False, True])
def test_metadata_follows_a_renamed_file(libner, db, folder, sheet, is_given_nightly):
    nightly, path = ["--metadata", sheet] * is_given_nightly, folder / "1890s/curie.txt"
    for name in ("marie.txt", "radium.txt"):
        path = path.rename(folder / name)
        libner.annotate(db, folder, *nightly)
        assert titles(libner, db)[name] == "Radium"
    assert libner.annotate(db, folder, *nightly)["unchanged"] == 3

    (folder / "marie.txt").write_text("Another text.")
    libner.annotate(db, folder, *nightly)
    assert titles(libner, db)["marie.txt"] is None
    sheet.write_text("path,title\nradium.txt,Polonium\n")
    libner.annotate(db, folder, "--metadata", sheet)
    assert titles(libner, db)["radium.txt"] == "Polonium"


def test_files_with_one_content_keep_their_own_metadata(libner, db, folder, sheet):
    (folder / "box").mkdir()
    for name in ("twin.txt", "darwin.txt"):
        (folder / name).rename(folder / "box" / name)
    libner.annotate(db, folder)
    assert list(titles(libner, db).values()) == list(TITLES.values())


def test_a_folder_that_is_away_is_reported_and_comes_back_whole(libner, db, folder, sheet):
    away = (folder / "1890s").rename(folder.parent / "away")
    (folder / "1890s").mkdir()
    [line] = libner("annotate", folder, "--db", db, "--quiet").stderr.splitlines()
    assert line.startswith(f"{folder}/1890s is gone or empty")
    (away / "curie.txt").write_text("Corrected while it was away.")
    away.rename(folder / "1890s")
    libner.annotate(db, folder)
    assert titles(libner, db) == TITLES


def test_a_renamed_folder_or_a_deleted_file_is_no_news(libner, db, folder, sheet):
    (folder / "1890s").rename(folder / "nineties")
    (folder / "twin.txt").unlink()
    assert libner("annotate", folder, "--db", db, "--quiet").output == ""


def test_metadata_follows_files_that_take_each_other_s_names(libner, db, folder, sheet):
    (folder / "1890s/curie.txt").rename(folder / "radium.txt")
    (folder / "darwin.txt").rename(folder / "1890s/curie.txt")
    libner.annotate(db, folder)
    expected = {"1890s/curie.txt": "Voyage", "radium.txt": "Radium", "twin.txt": "Copy"}
    assert titles(libner, db) == expected


def test_metadata_follows_a_move_that_is_seen_by_halves_but_no_copy(libner, db, folder, sheet):
    (folder / "1890s").rename(folder / "nineties")
    (folder / "nineties/copy.txt").write_text(DARWIN)
    for part in (folder / "nineties", folder):
        libner.annotate(db, part)
    found = titles(libner, db)
    assert (found["nineties/curie.txt"], found["nineties/copy.txt"]) == ("Radium", None)


def test_a_folder_is_emptied_though_a_picture_stays(libner, db, folder, sheet):
    (folder / "1890s/cover.jpg").write_bytes(b"\xff\xd8\xff\xe0")
    (folder / "1890s/curie.txt").unlink()
    (folder / "unrelated.txt").write_text("x" * len(CURIE))
    assert "1890s is gone or empty" in libner("annotate", folder, "--db", db, "--quiet").stderr


def test_a_file_of_many_records_is_hashed_once(libner, sqlite_db, folder, monkeypatch):
    write_records(folder / "all.jsonl", {str(n): f"Letter {n}." for n in range(20)})
    hashed = Mock(wraps=hashlib.file_digest)
    monkeypatch.setattr(hashlib, "file_digest", hashed)
    libner.annotate(sqlite_db, folder)
    assert sum(call.args[0].name.endswith(".jsonl") for call in hashed.call_args_list) == 1


def test_records_leave_a_mirror_without_a_word(libner, sqlite_db, tmp_path):
    (mirror := tmp_path / "mirror").joinpath(STATE).mkdir(parents=True)
    for name in ("York", "Hull", "Leeds"):
        (mirror / name).mkdir()
        (mirror / name / "text.txt").write_text(f"At {name}.")
    libner.annotate(sqlite_db, mirror)
    for name in ("York", "Hull"):
        shutil.rmtree(mirror / name)
    assert libner("annotate", mirror, "--db", sqlite_db, "--quiet").stderr == ""
    assert [one["text"] for one in libner.export(sqlite_db)] == ["At Leeds."]
