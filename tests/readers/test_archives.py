"""ZIP and tar archives."""

import tempfile

import pytest

from libner.readers import UnreadableError, UnsupportedError, source
from tests.readers.checks import page_of
from tests.readers.drive_samples import mailbox, message, tarred
from tests.readers.samples import SAMPLES, mets, zipped

FILES = {
    "letters/Zoë.txt": "At York.",
    "paper.pdf": SAMPLES["paper.pdf"],
    "note.docx": SAMPLES["note.docx"],
    "inner.zip": zipped({"books.mrc": SAMPLES["books.mrc"]}),
    "song.mp3": b"ID3\0\0\0",
    "cut.xml": SAMPLES["tei.xml"][:-30],
    "__MACOSX/letters/Zoë.txt": "Litter",
    "letters/._Zoë.txt": "Litter",
}


@pytest.mark.parametrize("packing", ["zip", "", "gz", "bz2", "xz"])
def test_members_are_read_as_the_files_that_they_are(shelf, packing):
    documents = shelf.read("drive", zipped(FILES) if packing == "zip" else tarred(FILES, packing))
    assert [(one.record, one.format) for one in documents] == [
        *(("letters/Zoë.txt", "text"), ("paper.pdf", "pdf"), ("note.docx", "docx")),
        *(("inner.zip/books.mrc/a1", "marc"), ("inner.zip/books.mrc/a2", "marc")),
    ]
    assert {one.file_kind for one in documents} == {"archives"}
    assert page_of(documents[1], "Brussels")[0] == 1 and not documents[1].layout.pages[0].image
    assert [note.partition(":")[0] for note in shelf.warnings] == [
        *("could not read 'cut.xml'", "skipped 'song.mp3'")
    ]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_members_name_leads_nowhere(shelf, tmp_path, monkeypatch, pack):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    other = shelf.put("other.txt", "Private")
    members = {"../../up.txt": "At York.", f"{tmp_path}/b.txt": "At Hull."}
    documents = shelf.read("a", pack({**members, "mets.xml": mets([str(other)], "", "")}))
    assert [one.text for one in documents] == ["At York.", "At Hull."]
    assert documents[0].record == "up.txt"
    assert {path.name for path in tmp_path.rglob("*")} == {
        "scratch",
        "collection",
        "other.txt",
        "a",
    }


def locked(data):
    """The archive with its first member marked as encrypted."""
    at = data.index(b"PK\x01\x02") + 8
    return data[:at] + b"\x01" + data[at + 1 :]


def test_an_encrypted_member_costs_only_itself(shelf):
    assert shelf.one("a.zip", locked(zipped({"a.txt": "Hull", "b.txt": "York"}))).text == "York"
    assert "'a.txt': it is password-protected" in shelf.warnings[0]
    with pytest.raises(UnreadableError, match="password"):
        shelf.read("a.zip", locked(zipped({"a.txt": "Hull"})))


def test_an_archive_of_nothing_readable_is_skipped_with_the_cause(shelf):
    with pytest.raises(UnsupportedError) as raised:
        shelf.read("a.zip", zipped({"song.mp3": b"ID3\0"}))
    assert "song.mp3" in raised.value.cause


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_the_limits_hold_for_all_levels_together(shelf, monkeypatch, pack):
    inner = zipped({"a.txt": "York" + " " * 600_000})
    outer = pack({"1.zip": inner, "2.zip": inner})
    with pytest.raises(UnreadableError, match="--max-unpacked-size"):
        shelf.read("a", outer, unpacked_megabytes=1)
    assert len(shelf.read("a", outer, unpacked_megabytes=2)) == 2
    monkeypatch.setattr(source, "_MOST_MEMBERS", 3)
    with pytest.raises(UnreadableError, match="limit of 3 files"):
        shelf.read("a", outer)


def test_an_attachment_past_a_limit_costs_only_itself(shelf):
    large = zipped({"a.txt": " " * 1_100_000})
    data = mailbox(message("Yes.", attached={"a.zip": large}))
    assert shelf.one("a.mbox", data, unpacked_megabytes=1).text.endswith("Yes.")
    assert "--max-unpacked-size" in shelf.warnings[0]


def test_nesting(shelf):
    data = b"York"
    for _ in range(10):
        data = zipped({"a": data})
    assert shelf.one("a.zip", data).text == "York"
    with pytest.raises(UnreadableError, match="nesting limit of 10"):
        shelf.read("a.zip", zipped({"a": data}))
    with pytest.raises(UnreadableError, match="--max-nesting"):
        shelf.read("a.zip", data, nesting=3)
