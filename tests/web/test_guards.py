import re
import socket

import httpx
import pytest

from libner.errors import LibnerError
from libner.web.site import Site
from tests.web.samples import correct, names, parsed

SECRET = "a long enough sécret"
BLOCK = {"action": "block", "name": "LOC:Paris"}


def test_it_is_read_only_unless_told(serve, sqlite_letters):
    site = serve(sqlite_letters)
    assert correct(site, "block", name="LOC:Paris").status_code == 403
    assert site.get("/corrections").status_code == 404
    assert parsed(site.get("/entity?name=LOC:Paris")).xpath("//form[@method='post']") == []
    assert "LOC:Paris" in names(site)


def test_a_foreign_host_is_refused(serve, sqlite_letters):
    site = serve(sqlite_letters, public_url="https://Library.example.org")
    for host in ("localhost:9", "[::1]:8000", "library.example.org", "LIBRARY.example.org:443"):
        assert site.get("/", headers={"Host": host}).status_code == 200
    for host in ("other.example", "localhost.other.example", "a@localhost", "192.0.2.1", "[", ""):
        for path in ("/", "/api/entities", "/static/site.css"):
            response = site.get(path, headers={"Host": host})
            assert (response.status_code, "Seward" in response.text) == (400, False)
            assert "default-src 'none'" in response.headers["content-security-policy"]
    everywhere = Site("index.sqlite", host="0.0.0.0")
    assert everywhere.answers_to("192.0.2.1:8000")
    assert not everywhere.answers_to("other.example")


def test_a_change_must_come_from_the_site_itself(serve, sqlite_letters):
    site = serve(sqlite_letters, edit=True)
    for headers in (
        {},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": site.origin, "Sec-Fetch-Site": "same-site"},
        {"Origin": site.origin, "X-Forwarded-For": "192.0.2.1"},
        {"Origin": "http://other.example", "Host": "other.example"},
    ):
        assert site.post("/corrections", data=BLOCK, headers=headers).status_code in (400, 403)
    site.get("/corrections", params=BLOCK)
    assert correct(site, **BLOCK, more="x" * 40_000).status_code == 413
    assert "LOC:Paris" in names(site)
    correct(site, **BLOCK)
    assert "LOC:Paris" not in names(site)


@pytest.mark.parametrize("where", [{"host": "0.0.0.0"}, {"public_url": "https://example.org"}])
@pytest.mark.parametrize("secret", [None, "", "short"])
def test_editing_beyond_loopback_needs_a_secret(where, secret):
    with pytest.raises(LibnerError, match="LIBNER_EDIT_SECRET"):
        Site("index.sqlite", edit=True, secret=secret, **where)


def test_only_those_who_signed_in_may_edit(serve, sqlite_letters):
    public = "https://library.example.org"
    site = serve(sqlite_letters, edit=True, secret=SECRET, public_url=f"{public}/names")

    def post(path, cookie="", **form):
        return site.post(f"/names/{path}", data=form, headers={"Origin": public, "Cookie": cookie})

    assert site.get("/names/corrections").status_code == 403
    assert post("corrections", "libner_curator=guess", **BLOCK).status_code == 403
    assert post("sign-in").status_code == post("sign-in", secret=SECRET[1:]).status_code == 403
    cookie, *flags = post("sign-in", secret=SECRET).headers["set-cookie"].split("; ")
    assert {"HttpOnly", "Secure", "Path=/names/", "SameSite=lax"} <= set(flags)
    assert post("corrections", cookie, **BLOCK).headers["location"].startswith("/names/")
    post("sign-out", cookie)
    assert post("corrections", cookie, action="undo", id=1).status_code == 403
    assert "LOC:Paris" not in names(site)


def test_the_command_serves_until_it_is_stopped(libner, sqlite_letters):
    options = "--db", sqlite_letters, "--port", 0, "--edit", "--title", "Letters"
    run = libner.start("serve", *options, LIBNER_EDIT_SECRET=SECRET)
    try:
        url = re.search(r"http://127\.0\.0\.1:\d+", run.stderr.readline())[0]
        with httpx.Client(base_url=url, trust_env=False, headers={"Origin": url}) as site:
            assert parsed(site.get("/")).findtext(".//title") == "Search · Letters"
            assert site.post("/sign-in", data={"secret": SECRET}).status_code == 303
    finally:
        run.terminate()
    assert (run.communicate(), run.returncode) == (("", ""), 0)


def test_what_stops_it_from_starting_gets_one_line(libner, sqlite_letters, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, remedy in [
            (["--port", taken.getsockname()[1]], "is in use: give --port another"),
            (["--db", tmp_path / "none.sqlite"], "run `libner annotate`"),
            (["--public-url", "library.example.org"], "such as https://"),
            (["--public-url", "https://library.example.org", "--edit"], "LIBNER_EDIT_SECRET"),
        ]:
            result = libner("serve", "--db", sqlite_letters, *options, status=1)
            [line] = result.stderr.splitlines()
            assert remedy in line
