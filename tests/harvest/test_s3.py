import os
import sys
import time
from functools import cache
from xml.sax.saxutils import escape

import botocore.credentials
import botocore.session
import pytest
from botocore.loaders import create_loader

from libner.fetching import Manners
from libner.harvest.s3 import connect
from tests.harvest.repository import MAINTENANCE
from tests.harvest.s3_server import KEYS, s3_server
from tests.web_server import Answer

load_once = cache(create_loader)


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """No test has the machine's own keys, or can ask a metadata address."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    files = dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), os.devnull)
    for name, value in (KEYS | files | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(botocore.session, "create_loader", load_once)


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as url:
        yield url


def bucket_with(endpoint, name, objects):
    client = connect(endpoint, False, Manners(rate=10_000))
    client.create_bucket(Bucket=name)
    for key, body in objects.items():
        client.put_object(Bucket=name, Key=key, Body=body)
    return client


def listing(*keys, token=None):
    entries = (f"<Key>{escape(key)}</Key><Size>4</Size><ETag>1</ETag>" for key in keys)
    further = f"<NextContinuationToken>{token}</NextContinuationToken>" if token else ""
    return (
        f"<ListBucketResult><IsTruncated>{'true' if token else 'false'}</IsTruncated>{further}"
        f"{''.join(f'<Contents>{entry}</Contents>' for entry in entries)}</ListBucketResult>"
    )


OBJECT = Answer("text", headers={"ETag": "1"})


@pytest.fixture
def harvest(server, mirror):
    """From a stand-in, which can do what a real server would not."""
    return lambda *options, **status: mirror.harvest(
        "s3", "s3://quay", "--endpoint-url", server.url, *options, **status
    )


def test_a_mirror_follows_a_prefix(endpoint, mirror):
    objects = {
        "logs/1871/Zoë + Ann.txt": b"The ferry sailed.",
        "logs/b.txt": b"The tide turned.",
        "logs/old/c.txt": b"The lamp was lit.",
        "logs/empty/": b"",
        "logs/film.bin": bytes(1_000_001),
        "logs-private/d.txt": b"Another prefix.",
    }
    client = bucket_with(endpoint, "quay", objects)
    command = ("s3", "s3://quay/logs", "--endpoint-url", endpoint, "--max-size", 1)
    assert mirror.harvest(*command, status=3) == {"added": 3, "downloads": 3, "failed": 1}
    assert "film.bin" in mirror.said and "--max-size" in mirror.said
    paths = [document["path"] for document in mirror.documents()]
    assert paths == ["1871/Zoë + Ann.txt", "b.txt", "old/c.txt"]
    before = mirror.snapshot()
    assert mirror.harvest(*command) == {"unchanged": 3, "refused_before": 1}

    (mirror.folder / "mine.txt").write_text("A librarian's note.")
    client.put_object(Bucket="quay", Key="logs/b.txt", Body=b"The tide TURNED.")
    for key in ("logs/old/c.txt", "logs/film.bin"):
        client.delete_object(Bucket="quay", Key=key)
    assert mirror.harvest(*command) == {"unchanged": 1, "updated": 1, "removed": 1, "downloads": 1}
    assert sorted(path.name for path in mirror.folder.glob("[!.]*")) == [
        "1871",
        "b.txt",
        "mine.txt",
    ]
    assert len(before.items() & mirror.snapshot().items()) == 1
    assert not mirror.holds("open-sesame")
    mirror.harvest("s3", "s3://quay/logs-private", "--endpoint-url", endpoint, status=1)


def test_without_keys_only_a_public_bucket_opens(endpoint, mirror, monkeypatch):
    for name in ("public", "closed"):
        bucket_with(endpoint, name, {"a.txt": b"text"})
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    for address, cause in [("s3://absent", "NoSuchBucket"), ("s3://public/typo", "nothing under")]:
        mirror.harvest("s3", address, status=1)
        assert cause in mirror.said
    for name in KEYS:
        monkeypatch.delenv(name)
    mirror.harvest("s3", "s3://closed", status=1)
    assert "AWS_ACCESS_KEY_ID" in mirror.said
    assert mirror.harvest("s3", "s3://public/")["added"] == 1


@pytest.mark.parametrize("is_asked", [False, True])
def test_the_machines_role_is_sought_only_on_request(server, monkeypatch, is_asked):
    sought = []
    for name in KEYS:
        monkeypatch.delenv(name)
    for provider in ("InstanceMetadataProvider", "ContainerProvider"):
        monkeypatch.setattr(
            getattr(botocore.credentials, provider), "load", lambda p: sought.append(p)
        )
    connect(server.url, is_asked, Manners())
    assert bool(sought) == is_asked


@pytest.mark.parametrize(
    "bad",
    [
        MAINTENANCE,
        Answer("<html><p>Back soon</p></html>"),
        Answer(listing("b"), cut=True),
        Answer(listing("b"), cut=True, sized=False),
        Answer(listing("b", token="next")),
        Answer(status=503),
    ],
)
def test_a_bad_list_deletes_nothing(server, mirror, harvest, bad):
    server.routes = {f"/quay/{key}": OBJECT for key in "abc"}
    server.routes["/quay"] = [listing("a", token="next"), listing("b", "c")]
    assert harvest()["added"] == 3
    server.routes["/quay"] = [listing("a", token="next"), bad]
    harvest(status=1)
    assert mirror.names() == ["a", "b", "c"]


@pytest.mark.parametrize("bad", [MAINTENANCE, Answer("text", headers={"ETag": "1"}, cut=True)])
def test_a_bad_object_does_not_appear_and_comes_next_time(server, mirror, harvest, bad):
    server.routes = {"/quay": listing("a"), "/quay/a": [bad, OBJECT]}
    harvest(status=3)
    assert mirror.names() == []
    assert harvest()["added"] == 1


def test_retry_after_is_obeyed(server, harvest, monkeypatch):
    monkeypatch.setattr(time, "sleep", (pauses := []).append)
    busy, closed = (Answer(status=503, headers={"Retry-After": wait}) for wait in ("77", "7200"))
    server.routes = {"/quay": [busy, listing("a", "b")], "/quay/a": closed}
    harvest("--retries", 3, status=1)
    assert 77 in pauses and server.paths() == ["/quay", "/quay", "/quay/a"]


def test_keys_stay_inside_and_apart(server, mirror, harvest, tmp_path):
    keys = ["../../up.txt", f"{tmp_path}/x", "a", "a/b", "a//b", "a/./b", "c\\..\\d", "é" * 200]
    keys += [".libner-harvest/ledger", "deep/" * 190 + "x"]
    server.routes = {"/quay": listing(*keys)}
    server.answer = lambda r, answer=server.answer: answer(r) if r.path == "/quay" else OBJECT
    assert harvest()["added"] == len(mirror.files()) == len(keys)
    assert [path.name for path in (*tmp_path.iterdir(), *mirror.folder.parent.iterdir())] == [
        *("holdings", "mirror")
    ]
    assert harvest("--full") == {"unchanged": len(keys), "downloads": len(keys)}


def test_what_is_missing_or_misplaced_is_explained(server, mirror, harvest, monkeypatch):
    mirror.harvest("s3", "s3://ann:se/same@quay/logs", "--endpoint-url", server.url, status=1)
    assert "s3://BUCKET/PREFIX" in mirror.said and "same" not in mirror.said
    monkeypatch.setitem(sys.modules, "botocore.exceptions", None)
    harvest(status=1)
    assert "pip install 'libner[s3]'" in mirror.said
