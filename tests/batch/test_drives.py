"""A donor's drive, from one night to the next."""

import shutil
import tempfile

import pytest
from sqlalchemy import update

from libner.batch.reading.process import IsolatedReader
from libner.index.database import open_for_run
from libner.index.tables import files
from libner.readers import Limits
from tests.batch.items.samples import put
from tests.batch.samples import counts
from tests.readers.drive_samples import message
from tests.readers.samples import zipped

RTF = r"{\rtf1 Anne Lister went to Halifax.}"


@pytest.fixture
def index(tmp_path):
    return str(tmp_path / "index.sqlite")


def test_files_that_waited_for_libreoffice_are_read(libner, index, folder, quick, monkeypatch):
    monkeypatch.setattr("libner.batch.reading.ahead.IsolatedReader", IsolatedReader)
    (folder / "a.rtf").write_text(RTF)
    (folder / "b.zip").write_bytes(zipped({"a.rtf": RTF, "b.txt": "York"}))
    with monkeypatch.context() as bare:
        bare.setenv("PATH", str(folder))
        assert not shutil.which("soffice")
        assert "a.rtf: it needs LibreOffice" in libner("annotate", folder, "--db", index).stderr
        assert counts(libner.annotate(index, folder)) == {"unchanged": 3, "skipped": 1}
    assert counts(libner.annotate(index, folder)) == {"added": 1, "updated": 1, "unchanged": 2}
    assert libner("export", "--db", index).stdout.count("went to Halifax") == 2
    assert counts(libner.annotate(index, folder)) == {"unchanged": 4}


@pytest.mark.parametrize("name", ["a.eml", "Inbox", "saved.txt"])
def test_mail_that_was_read_as_text_is_read_again(libner, index, folder, quick, name):
    (folder / name).write_bytes(bytes(message("At York.")))
    libner.annotate(index, folder)
    with open_for_run(index) as connection:
        connection.execute(update(files).values(formats="text", reader_version=2, item=None))
        connection.commit()
    assert counts(libner.annotate(index, folder)) == {"updated": 1, "unchanged": 2}


def test_a_reader_that_is_ended_leaves_no_member_behind(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    (path := tmp_path / "a.zip").write_bytes(zipped({f"{n}.txt": "York " * 99_999 for n in "ab"}))
    with IsolatedReader(Limits()) as reader:
        reader.begin(path, tmp_path)
        assert next(reader.results()).record == "a.txt"
        assert list(scratch.iterdir())
    assert not list(scratch.iterdir())


def test_contacts_keys_and_the_waste_bin_are_not_indexed(libner, tmp_path):
    names = ("a.vcf", "a.ics", "a.pem", "a.txt.~1~", "RECYCLER/a.txt", "$Recycle.Bin/a.txt")
    private = dict.fromkeys(names, "Ann Walker")
    drive = put(tmp_path / "drive", private | {"a.zip": zipped(private), "a.txt": "York"})
    shown = libner("extract", drive).stdout
    assert ("York" in shown, "Walker" in shown) == (True, False)
