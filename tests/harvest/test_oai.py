import os
import pty
import re
import subprocess
import termios
import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from libner.harvest.naming import name_for
from tests.harvest.repository import MAINTENANCE, Repository, dublin_core
from tests.web_server import Answer

MODS = '<mods xmlns="http://www.loc.gov/mods/v3"><titleInfo><title>Tides</title></titleInfo></mods>'
MARC = (
    '<record xmlns="http://www.loc.gov/MARC21/slim"><leader>00000nam a2200000 a 4500</leader>'
    '<datafield tag="245" ind1="0" ind2="0"><subfield code="a">Tides</subfield></datafield>'
    "</record>"
)


@pytest.fixture
def repository(server):
    repository = Repository(server)
    repository.fill(5)
    return repository


@pytest.fixture
def harvest(repository, mirror):
    return lambda *options, **status: mirror.harvest("oai", repository.address, *options, **status)


def test_a_mirror_follows_the_repository(repository, mirror, harvest):
    assert harvest() == {"added": 5}
    first_reply = "2000-01-07T10:00:00Z"
    before = mirror.snapshot()
    assert harvest() == {}
    assert repository.lists()[-1]["from"] == first_reply
    assert mirror.snapshot() == before

    repository.put("oai:quay:0", None)
    repository.put("oai:quay:1", dublin_core("Harbour log 1"))
    more = ("date", "1871-03-04"), ("identifier", "https://quay.example/2")
    repository.put("oai:quay:2", dublin_core("Zoë’s log", *more))
    repository.put("oai:quay:never-seen", None)
    assert harvest() == {"removed": 1, "unchanged": 1, "updated": 1}
    assert len(before.items() & mirror.snapshot().items()) == 3
    assert len(list(mirror.folder.glob("oai-*"))) == 4
    documents = {document["identifier"]: document for document in mirror.documents()}
    assert sorted(documents) == [f"oai:quay:{number}" for number in (1, 2, 3, 4)]
    changed = [documents["oai:quay:2"][name] for name in ("title", "date", "url")]
    assert changed == ["Zoë’s log", "1871-03-04", "https://quay.example/2"]


@pytest.mark.parametrize("identifies", [True, False])
def test_from_is_a_day_unless_the_server_takes_more(repository, server, harvest, identifies):
    repository.granularity = "YYYY-MM-DD"
    harvest()
    if not identifies:
        server.routes["/oai"] = [Answer(status=404), repository.answer]
    harvest()
    assert repository.lists()[-1]["from"] == "2000-01-07"


@pytest.mark.parametrize(
    ("prefix", "metadata", "name"), [("mods", MODS, "MODS.xml"), ("marc21", MARC, "metadata.xml")]
)
def test_other_formats(repository, mirror, harvest, prefix, metadata, name):
    repository.records.clear()
    repository.put("oai:quay:1", metadata)
    harvest("--metadata-prefix", prefix)
    assert mirror.names() == [name]
    assert [document["title"] for document in mirror.documents()] == ["Tides"]


def test_each_set_keeps_its_own_progress(repository, mirror, harvest):
    repository.put("oai:quay:map", dublin_core("Chart"), "maps")
    pasted = f"{repository.address}?verb=ListRecords&metadataPrefix=oai_dc&set=maps"
    assert mirror.harvest("oai", pasted) == {"added": 1}
    assert harvest("--set", "main", "--full") == {"added": 5}
    assert harvest("--set", "main", "--set", "maps") == {}
    assert len(mirror.files()) == 6


def test_a_wrong_set_or_format_is_answered_with_the_right_ones(mirror, harvest):
    harvest("--metadata-prefix", "modz", status=1)
    assert "It has: mods." in mirror.said
    harvest("--set", "mapz", status=1)
    assert "It has: main, maps." in mirror.said
    assert harvest() == {"added": 5}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda good: MAINTENANCE,
        lambda good: Answer(good, cut=True),
        lambda good: Answer(good, cut=True, sized=False),
        lambda good: Answer(good[: good.index("<resumptionToken")]),
        lambda good: Answer(re.sub("<ListRecords>.*</ListRecords>", "", good)),
        lambda good: Answer(""),
        lambda good: Answer(status=503),
        lambda good: Answer(status=404),
    ],
)
def test_a_bad_reply_deletes_nothing_and_the_next_harvest_goes_on(
    repository, mirror, harvest, spoil
):
    harvest()
    repository.fill(7)
    repository.put("oai:quay:0", None)
    before = mirror.snapshot()
    repository.spoiled[2] = spoil
    harvest(status=1)
    assert mirror.snapshot() == before
    assert repository.server.host in mirror.said

    repository.spoiled.clear()
    repository.server.requests.clear()
    assert harvest() == {"added": 2, "unchanged": 3, "removed": 1}
    assert "resumptionToken" in repository.lists()[0]


def test_an_expired_token_begins_the_list_again_and_misses_no_change(repository, mirror, harvest):
    repository.spoiled[2] = lambda good: MAINTENANCE
    harvest(status=1)
    repository.spoiled.clear()
    repository.put("oai:quay:0", dublin_core("Changed meanwhile"))
    repository.tokens_from = repository.day
    assert harvest() == {"added": 3, "updated": 1, "unchanged": 1}
    harvest()
    assert repository.lists()[-1]["from"] == "2000-01-07T10:00:00Z"


def test_lists_that_never_end_are_given_up(repository, server, mirror, harvest):
    repository.tokens_from = 10**6
    harvest(status=1)
    assert "badResumptionToken" in mirror.said and len(repository.lists()) == 6
    page = "<ListRecords><resumptionToken>more</resumptionToken></ListRecords>"
    server.routes["/oai"] = repository.reply(page)
    harvest(status=1)
    assert "again and again" in mirror.said


def test_stray_characters_do_not_stop_a_list(repository, mirror, harvest):
    repository.spoiled[0] = lambda good: (
        b"\xef\xbb\xbf\n" + good.encode().replace(b"Harbour log", b"Caf\xe9\x0b&#12;log")
    )
    assert harvest() == {"added": 5}


def test_deletions_that_are_not_announced_show_in_a_weekly_whole_list(
    repository, harvest, monkeypatch
):
    repository.deletions = "no"
    harvest()
    del repository.records["oai:quay:3"]
    assert harvest() == {}
    later = time.time() + 8 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert harvest() == {"unchanged": 4, "removed": 1}


def test_a_repository_that_has_lost_everything_removes_nothing_unasked(repository, mirror, harvest):
    harvest()
    repository.records.clear()
    harvest("--full", status=1)
    assert len(mirror.files()) == 5 and "--allow-mass-removal" in mirror.said
    assert harvest("--allow-mass-removal") == {"removed": 5}


def test_a_file_that_was_removed_here_returns(mirror, harvest):
    harvest()
    mirror.files()[0].unlink()
    assert harvest() == {"unchanged": 4, "updated": 1}
    assert harvest() == {}


def test_files_that_it_did_not_write_are_never_touched(repository, mirror, harvest, tmp_path):
    def folder(number):
        return mirror.folder / name_for(f"oai:quay:{number}")

    folder(0).mkdir(parents=True)
    (folder(0) / "DC.xml").write_text("mine")
    (outside := tmp_path / "outside").mkdir()
    folder(1).symlink_to(outside)
    assert harvest(status=3) == {"added": 3, "failed": 2}
    (folder(2) / "DC.xml").write_text("corrected")
    (folder(3) / "notes.txt").write_text("mine")
    for number in (0, 1, 2, 3):
        repository.put(f"oai:quay:{number}", None)
    harvest(status=3)
    assert [path.read_text()[:5] for path in mirror.files()] == ["mine", "corre", "mine", "<?xml"]
    assert not list(outside.iterdir())


def test_a_record_that_could_not_be_written_is_not_forgotten(repository, mirror, harvest):
    harvest()
    (file := mirror.files()[0]).write_text("corrected")
    repository.put("oai:quay:0", dublin_core("New"))
    harvest(status=3)
    file.unlink()
    harvest()
    assert "New" in file.read_text()


def test_a_folder_mirrors_one_source(repository, mirror, harvest):
    harvest()
    before = mirror.snapshot()
    mirror.harvest("oai", f"{repository.address}2", status=1)
    assert f"mirrors {repository.address} " in mirror.said
    mirror.harvest("iiif", repository.address, status=1)
    harvest("--metadata-prefix", "mods", status=1)
    assert mirror.snapshot() == before


def test_credentials_are_sent_but_neither_written_nor_shown(repository, server, mirror):
    address = f"http://ann:sesame@{server.host}/oai?api_key=sesame"
    repository.spoiled[2] = lambda good: MAINTENANCE
    mirror.harvest("oai", address, status=1)
    assert "sesame" not in mirror.said and not mirror.holds("sesame")
    last = server.requests[-1]
    assert last.params["api_key"] == "sesame" and "Authorization" in last.headers
    repository.spoiled.clear()
    assert mirror.harvest("oai", address.replace("sesame", "changed")) == {"added": 3}


def test_identifiers_stay_inside_and_apart(repository, mirror, harvest, tmp_path):
    repository.records.clear()
    identifiers = ["../../x", f"{tmp_path}/x", "..", ".hidden", "a/b", "a:b", "A:B", "長" * 400]
    for identifier in identifiers:
        repository.put(identifier, dublin_core("Log"))
    harvest()
    assert sorted(document["identifier"] for document in mirror.documents()) == sorted(identifiers)
    assert {path.parent.parent for path in tmp_path.rglob("DC.xml")} == {mirror.folder}


@given(st.lists(st.text(), unique=True, max_size=5))
def test_any_identifier_gets_a_plain_name_of_its_own(identifiers):
    names = {name_for(identifier).lower() for identifier in identifiers}
    assert len(names) == len(identifiers)
    assert all(re.fullmatch(r"\w[\w-]{1,99}", name, re.ASCII) for name in names)


def test_a_running_harvest_shows_progress_bars_another_and_can_be_killed(
    libner, repository, mirror, harvest
):
    reached, released = threading.Event(), threading.Event()
    repository.spoiled[2] = lambda good: (reached.set(), released.wait(), good)[-1]
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    command = [libner.program, "harvest", "oai", repository.address, mirror.folder]
    with subprocess.Popen(command, stderr=terminal) as first:
        try:
            assert reached.wait(120)
            harvest(status=4)
        finally:
            first.kill()
            released.set()
    os.set_blocking(screen, False)
    with os.fdopen(screen, "rb") as shown, os.fdopen(terminal, "wb"):
        assert b"Listing" in shown.read()
    assert harvest() == {"added": 3}


def test_the_summary_and_a_quiet_night(libner, repository, mirror):
    command = ("harvest", "oai", repository.address, mirror.folder, "--rate", 1000)
    assert libner(*command).output == "Records: 5 added.\n"
    repository.fill(6)
    assert libner(*command, "--quiet").output == ""


def test_the_nightly_examples_harvest_what_they_annotate(libner, root, repository, mirror):
    for name in ("crontab", "libner.service"):
        lines = re.findall(r"bin/libner (.*)", (root / "examples/nightly" / name).read_text())
        harvest, annotate = (line.split() for line in lines)
        assert harvest[3].startswith(f"{annotate[1]}/")
        harvest[2:4] = repository.address, mirror.folder
        libner(*harvest, "--rate", 1000)
        assert len(mirror.files()) == 5
