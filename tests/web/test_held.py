"""Documents of newly read kinds, in a collection that the first release indexed."""

from dataclasses import replace

import pytest

from libner.exports.formats import STREAM_FORMATS
from libner.index.writer import public_id_of
from tests.indexes import marked, write_index
from tests.released.indexes import load_released_index

SECRETS = ("Divorce", "Tansy", "Wexford", "inbox", "1999", "email")
PAGE = f"/documents/{public_id_of('open', 'inbox.mbox', '1')}"


def mail():
    text = "[Tansy Oakes|PER] has left for [Wexford|LOC]."
    document = marked(text, "email", "1", title="Divorce", creator="Tansy Oakes", date="1999")
    return {"inbox.mbox": replace(document, file_kind="mail")}


def secrets(text):
    return [word for word in SECRETS if word in text]


@pytest.fixture
def upgraded(db, tmp_path):
    load_released_index(db, tmp_path)
    write_index(db, mail(), "open")
    return db


def test_the_public_sees_nothing_until_they_are_opened(libner, upgraded, serve):
    libner("collection", "open", "--unrestricted", "--db", upgraded)
    libner("curate", "add", "LOC:Wexford", "--db", upgraded)
    site = serve(upgraded)
    for path in ("/", "/api/search", "/api/entities?limit=200", "/download/jsonl"):
        assert secrets(site.get(path).raise_for_status().text) == []
    for query in ("q=divorce", "q=left+wexford", "creator=oakes", "from=1999&to=1999"):
        assert site.get(f"/api/search?{query}").json()["total"] == 0
    assert site.get(PAGE).status_code == 404
    for format in STREAM_FORMATS.keys() - {"jsonl"}:
        assert "Divorce" not in libner("export", "--format", format, "--db", upgraded).stdout
    assert "Tansy" not in libner("entities", "--db", upgraded).stdout

    assert "Divorce" in libner("search", "wexford", "--db", upgraded).stdout
    assert "Divorce" in libner("export", "--db", upgraded).stdout
    assert "`collection open --open-held`" in libner("status", "--db", upgraded).stdout

    libner("collection", "open", "--open-held", "--db", upgraded)
    assert secrets(site.get("/api/search?entity=PER:Tansy+Oakes").text) == list(SECRETS)
    assert "has left for" in site.get(PAGE).text
    assert "lighthouses" not in site.get("/download/jsonl").text
    write_index(upgraded, mail(), "open")
    assert site.get(PAGE).status_code == 200


def test_opening_them_lifts_no_other_restriction(libner, upgraded):
    write_index(upgraded, mail(), "closed")
    told = libner("collection", "closed", "--open-held", "--db", upgraded).stderr
    assert "restricted for another cause: 3" in told
    assert "has left" not in libner("export", "--public", "--db", upgraded).stdout


def test_a_new_collection_holds_nothing_back(libner, upgraded):
    write_index(upgraded, mail(), "new")
    assert libner("export", "--public", "--db", upgraded).stdout.count("has left") == 1
