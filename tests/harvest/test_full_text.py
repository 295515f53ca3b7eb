import time

import pytest
from lxml import etree

from libner.harvest.full_text import links_in
from tests.harvest.repository import MAINTENANCE, Repository, dublin_core
from tests.web_server import Answer, web_server

PDF = b"%PDF-1.4 the soundings of the bay %%EOF"


@pytest.fixture
def repository(server):
    return Repository(server)


@pytest.fixture
def put(repository, server):
    def put(*links, identifier="oai:quay:12/3", more=()):
        urls = [("identifier", server.url + link if link[0] == "/" else link) for link in links]
        repository.put(identifier, dublin_core("Soundings", *urls, *more))

    return put


@pytest.fixture
def harvest(repository, mirror):
    return lambda *options, **status: mirror.harvest(
        "oai", repository.address, "--files", *options, **status
    )


def landing(head="", body=""):
    return f"<html><head><title>Soundings</title>{head}</head><body>{body}</body></html>"


def test_files_come_on_request_once_and_go_with_their_record(
    repository, server, mirror, put, harvest
):
    server.routes |= {"/a/bay.pdf": PDF, "/b/bay.pdf": PDF, "/DC.xml": "<TEI/>"}
    put("/record/3", "/a/bay.pdf", "/b/bay.pdf", "/DC.xml", "/film.mp4", "file:///bay.pdf")
    mirror.harvest("oai", repository.address)
    assert set(server.paths()) == {"/oai"}
    assert harvest() == {"downloads": 3}
    assert len(mirror.files()) == 4 and len({path.parent for path in mirror.files()}) == 1
    assert "Soundings" in mirror.files("DC.xml")[0].read_text()
    assert harvest() == {}
    assert [path for path in server.paths() if path != "/oai"] == [
        "/a/bay.pdf",
        "/b/bay.pdf",
        "/DC.xml",
    ]

    before = mirror.snapshot()
    put("/a/bay.pdf")
    harvest()
    assert mirror.names() == ["DC.xml", "bay.pdf"]
    assert len(before.items() & mirror.snapshot().items()) == 1
    repository.put("oai:quay:12/3", None)
    assert harvest() == {"removed": 1}
    assert [path.name for path in mirror.folder.iterdir()] == [".libner-harvest"]


@pytest.mark.parametrize(
    "page",
    [
        landing('<meta name="citation_pdf_url" content="/item/3/bay.pdf">'),
        landing('<link rel="item" href="3/bay.pdf"><link rel="item" href="film.mp4">'),
        Answer(landing(), headers={"Link": '</x>; rel="cite-as", </item/3/bay.pdf>; rel="item"'}),
        landing(body='<a href="/help/guide.pdf">Help</a><a href="/item/3/bay.pdf#page=2">Get</a>'),
        Answer(status=302, headers={"Location": "/item/3/bay.pdf"}),
        Answer(PDF, headers={"Content-Disposition": 'attachment; filename="../../bay"'}),
    ],
)
def test_a_landing_page_leads_to_its_file(server, mirror, put, harvest, page):
    server.routes |= {"/item/3": page, "/item/3/bay.pdf": PDF}
    put("https://doi.example/10.1/3", "/item/3")
    assert harvest() == {"added": 1, "downloads": 1}
    assert mirror.names() == ["DC.xml", "bay.pdf"]


def test_a_handle_is_looked_up_on_the_given_host(server, mirror, put, harvest):
    server.routes["/handle/12/3"] = landing('<meta name="citation_title" content="Error bars">')
    put("http://hdl.handle.net/12/3")
    assert harvest() == {"added": 1, "without_files": 1}
    assert server.paths()[-1] == "/handle/12/3"


def test_other_hosts_are_named_and_reached_only_if_allowed(server, mirror, put, harvest):
    with web_server() as other:
        other.routes |= {"/a.pdf": PDF, "/b.pdf": PDF}
        server.routes["/b.pdf"] = Answer(status=302, headers={"Location": f"{other.url}/b.pdf"})
        put(f"{other.url}/a.pdf", "/b.pdf")
        assert harvest()["other_hosts"] == {other.host: 2}
        assert not other.requests
        assert harvest("--allow-host", other.host) == {"downloads": 2}


@pytest.mark.parametrize(
    "bad",
    [
        MAINTENANCE,
        Answer(PDF, cut=True),
        Answer(PDF, cut=True, sized=False),
        Answer("Back soon", headers={"Content-Type": "text/plain"}),
        Answer(status=404),
        Answer(bytes(1_000_001)),
    ],
)
def test_a_file_that_fails_leaves_the_earlier_one_and_is_tried_again(
    server, mirror, put, harvest, bad
):
    server.routes["/bay.pdf"] = [PDF, bad, bad, PDF + b" revised"]
    put("/bay.pdf")
    harvest()
    put("/bay.pdf")
    before = mirror.snapshot()
    for _ in range(2):
        harvest("--max-size", 1, status=3)
        assert mirror.snapshot() == before and "/bay.pdf" in mirror.said
    harvest("--max-size", 1)
    assert mirror.files("*.pdf")[0].read_bytes().endswith(b"revised")


@pytest.mark.parametrize("bad", [MAINTENANCE, Answer("", headers={"Content-Type": "text/html"})])
def test_a_landing_page_under_maintenance_is_visited_again(server, mirror, put, harvest, bad):
    page = landing('<meta name="citation_pdf_url" content="/bay.pdf">')
    server.routes |= {"/item": [bad, page, landing()], "/bay.pdf": PDF}
    put("/item")
    harvest(status=3)
    assert harvest() == {"downloads": 1}
    put("/item")
    harvest(status=3)
    assert mirror.names() == ["DC.xml", "bay.pdf"]


def test_a_refusal_is_reported_once_and_tried_for_a_week(server, put, harvest, monkeypatch):
    server.routes["/bay.pdf"] = Answer(status=302, headers={"Location": "/login"})
    server.routes["/login"] = landing()
    put("/bay.pdf")
    harvest(status=3)
    assert harvest()["refused_before"] == 1
    later = time.time() + 8 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    harvest()
    assert harvest() == {}
    server.routes["/bay.pdf"] = PDF
    assert harvest("--full")["downloads"] == 1


def test_an_embargo_takes_the_file_away_though_the_server_would_give_it(
    server, mirror, put, harvest
):
    server.routes["/bay.pdf"] = PDF
    put("/bay.pdf")
    harvest()
    put("/bay.pdf", more=[("rights", "info:eu-repo/semantics/embargoedAccess")])
    assert harvest() == {"updated": 1, "closed": 1}
    assert mirror.names() == ["DC.xml"]


def test_a_failing_server_is_left_alone_but_files_that_always_fail_hold_nothing_up(
    repository, server, mirror, put, harvest
):
    for number in range(8):
        server.routes[f"/{number}.pdf"] = PDF if number == 7 else Answer(status=500)
        put(f"/{number}.pdf", identifier=f"oai:quay:{number}")
    harvest(status=1)
    assert len([path for path in server.paths() if path != "/oai"]) == 5
    repository.put("oai:quay:0", None)
    assert harvest(status=3).items() >= {"downloads": 1, "kept": 1}.items()
    assert harvest(status=3)["removed"] == 1


def test_a_long_retry_after_ends_the_harvest(server, put, harvest):
    server.routes["/a.pdf"] = Answer(status=429, headers={"Retry-After": "7200"})
    put("/a.pdf", "/b.pdf")
    put("/c.pdf", identifier="oai:quay:99")
    harvest("--retries", 3, status=1)
    assert [path for path in server.paths() if path != "/oai"] == ["/a.pdf"]


@pytest.mark.parametrize(
    "record",
    [
        "<dc><relation>{url}.pdf</relation><rights>http://x.example/licence.pdf</rights></dc>",
        "<dc><identifier>{url}.pdf; http://x.example/cover.jpg</identifier></dc>",
        "<mods><location><url>{url}.pdf</url><url access='preview'>http://x.example/1.pdf</url>"
        "</location><relatedItem><identifier>http://x.example/2.pdf</identifier></relatedItem></mods>",
        "<record><datafield tag='856'><subfield code='u'>{url}.pdf</subfield></datafield>"
        "<datafield tag='856' ind2='2'><subfield>http://x.example/2.pdf</subfield></datafield></record>",
        "<mets xmlns:x='urn:x'><fileGrp USE='ORIGINAL'><FLocat x:href='{url}.pdf'/></fileGrp>"
        "<fileGrp USE='LICENSE'><FLocat x:href='http://x.example/2.txt'/></fileGrp></mets>",
        "<DIDL><Resource mimeType='application/pdf' ref='{url}'/></DIDL>",
        "<resource><file mimeType='application/pdf'>{url}</file></resource>",
    ],
)
def test_each_format_names_the_works_own_file(record):
    links = links_in(etree.fromstring(record.format(url="http://quay.example/bay")))
    assert [url.removesuffix(".pdf") for url in links.files] == ["http://quay.example/bay"]
    assert links.pages == []
