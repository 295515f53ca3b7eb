import gzip
import threading
import tracemalloc
from types import SimpleNamespace

import pytest

from libner import fetching
from libner.fetching import (
    Client,
    FetchError,
    Manners,
    NotAllowedError,
    StatusError,
    TooLargeError,
    UnavailableError,
    without_credentials,
)
from tests.web_server import Answer, web_server

GZIP = {"Content-Encoding": "gzip"}


@pytest.fixture
def server():
    with web_server() as server:
        yield server


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The client's clock moves only when it sleeps."""
    pauses = []
    clock = SimpleNamespace(sleep=pauses.append, monotonic=lambda: sum(pauses), time=lambda: 0)
    monkeypatch.setattr(fetching, "time", clock)
    return pauses


def get(server, path="/", **manners):
    with Client(server.url, Manners(**manners)) as client:
        return client.get(server.url + path)


def test_get_adds_to_the_query_and_post_sends_a_form(server):
    server.routes["/"] = "yes"
    with Client(server.url, Manners(contact="zoë@example.org\r\nX-Other: 1")) as client:
        assert client.get(f"{server.url}/?a=1", {"b": "x&y+z"}).body == b"yes"
        client.post(server.url, {"queries": '{"q": "Zoë"}'})
    first, second = server.requests
    assert first.params == {"a": "1", "b": "x&y+z"}
    assert (second.method, second.params) == ("POST", {"queries": '{"q": "Zoë"}'})
    assert "@example.org" in first.headers["User-Agent"] and "X-Other" not in first.headers


def test_requests_keep_to_the_rate_whatever_retry_after_a_good_reply_has(server, pauses):
    server.routes["/"] = Answer(headers={"Retry-After": "60"})
    with Client(server.url, Manners(rate=4)) as client:
        for _ in range(3):
            client.get(server.url)
    assert pauses == [0.25, 0.25]


@pytest.mark.parametrize(
    ("headers", "pause"),
    [
        ({"Retry-After": "17"}, 17),
        ({"Retry-After": "Mon, 01 Jan 2024 00:01:00 GMT", "Date": "1 Jan 2024 00:00:20 GMT"}, 40),
        ({"Retry-After": "soon"}, 1),
    ],
)
def test_retry_after_is_obeyed(server, pauses, headers, pause):
    server.routes["/"] = [Answer(status=429, headers=headers), "yes"]
    assert get(server).body == b"yes"
    assert pauses == [pause]


def test_a_pause_that_is_too_long_ends_the_attempts(server, pauses):
    server.routes["/"] = Answer(status=503, headers={"Retry-After": "86400"})
    with pytest.raises(UnavailableError, match="pause of 86400 s"):
        get(server)
    assert (len(server.requests), pauses) == (1, [])


@pytest.mark.parametrize(
    "bad",
    [
        Answer(status=502),
        Answer("a whole reply", cut=True),
        Answer(gzip.compress(b"a whole reply"), headers=GZIP, cut=True, sized=False),
        Answer("not compressed", headers=GZIP),
    ],
)
def test_what_may_pass_is_tried_again_but_not_for_ever(server, pauses, bad):
    server.routes["/"] = [bad, "yes", bad]
    assert get(server).body == b"yes"
    with pytest.raises(UnavailableError):
        get(server)
    assert pauses == [1, 1, 2, 4]


def test_a_silent_server_is_given_up(server):
    over = threading.Event()
    server.routes["/"] = lambda request: over.wait() and "late"
    with pytest.raises(UnavailableError, match="timed out"):
        get(server, timeout=0.05, retries=0)
    over.set()


def test_a_reply_that_trickles_is_given_up(server, pauses):
    server.routes["/"] = "x"
    fetching.time.monotonic = iter(range(0, 10**6, 1000)).__next__
    with pytest.raises(UnavailableError, match="too slowly"):
        get(server, retries=0)


def test_a_refusal_is_not_asked_again_and_keeps_its_body(server):
    server.routes["/"] = Answer("why", status=422)
    with pytest.raises(StatusError, match="HTTP 422") as caught:
        get(server)
    assert (caught.value.reply.body, len(server.requests)) == (b"why", 1)


def test_a_compressed_reply_is_whole(server):
    body = gzip.compress(b"a" * 3_000_000) + gzip.compress(b"b")
    server.routes["/"] = Answer(body, headers=GZIP)
    assert get(server).body == b"a" * 3_000_000 + b"b"


@pytest.mark.parametrize("how", ["declared", "undeclared", "compressed"])
def test_the_size_is_limited(server, how):
    body = gzip.compress(bytes(40_000_000)) if how == "compressed" else bytes(1_000_001)
    headers = GZIP if how == "compressed" else {}
    server.routes["/"] = Answer(body, headers=headers, sized=how != "undeclared")
    with Client(server.url, Manners(megabytes=1)) as client:
        tracemalloc.start()
        with pytest.raises(TooLargeError, match="1 MB"):
            client.get(server.url)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 10_000_000


def test_a_redirect_reaches_another_host_only_if_allowed_and_without_the_password(server):
    with web_server() as other:
        other.routes["/"] = "there"
        server.routes["/"] = Answer(status=302, headers={"Location": other.url})
        with pytest.raises(NotAllowedError, match=other.host):
            get(server)
        assert not other.requests
        address = f"http://ann:sesame@{server.host}/"
        with Client(address, Manners(allowed_hosts=(other.host,))) as client:
            assert client.get(address).body == b"there"
        assert server.requests[-1].headers["Authorization"] == "Basic YW5uOnNlc2FtZQ=="
        assert "Authorization" not in other.requests[0].headers


@pytest.mark.parametrize("location", ["/", "file:///notes.txt", "http://[", "mailto:ann"])
def test_a_redirect_that_leads_nowhere_is_an_error(server, location):
    server.routes["/"] = Answer(status=302, headers={"Location": location})
    with pytest.raises(FetchError):
        get(server)


@pytest.mark.parametrize(
    ("url", "is_allowed"),
    [
        ("https://REPO.example/x", True),
        ("http://repo.example:8080/x", True),
        ("http://repo.example:9200/x", False),
        ("http://repo.example@other.example/", False),
        ("http://repo.example.other.example/", False),
        ("https://a.cdn.example/", True),
        ("https://acdn.example/", False),
        ("https://images.example:8182/", True),
        ("ftp://repo.example/x", False),
        ("http://a..cdn.example/", False),
    ],
)
def test_which_hosts_are_allowed(url, is_allowed):
    manners = Manners(allowed_hosts=("*.cdn.example", "https://Images.example/iiif"))
    with Client("http://repo.example:8080/oai", manners) as client:
        if is_allowed:
            client.check_allowed(url)
        else:
            with pytest.raises(NotAllowedError):
                client.check_allowed(url)


def test_credentials_are_not_shown():
    shown = without_credentials("https://ann:se@same@repo.example/oai?api_key=k&site=a&token=t")
    assert shown == "https://repo.example/oai?site=a"
    for address in ("http://ann:se/same@repo.example", "ann:sesame@repo.example"):
        with pytest.raises(NotAllowedError) as caught:
            Client(address)
        assert "same" not in str(caught.value) and "repo.example" in str(caught.value)
