import json
import random

import pytest
from lxml import etree

from libner.harvest.mets import PageFiles, mets_of
from libner.harvest.presentation import members, read_manifest
from tests.harvest.repository import MAINTENANCE
from tests.web_server import Answer, web_server

JPEG = b"\xff\xd8\xff\xe0 a page \xff\xd9"
HOCR = (
    "<html><body><div class='ocr_page' title='bbox 0 0 99 99'><span class='ocr_line'>"
    "<span class='ocrx_word' title='bbox 1 1 9 9'>Moorings</span></span></div></body></html>"
)


def alto(word):
    return (
        '<alto xmlns="http://www.loc.gov/standards/alto/ns-v3#"><Layout><Page WIDTH="9" HEIGHT="9">'
        f'<PrintSpace><TextBlock><TextLine><String CONTENT="{word}"/></TextLine></TextBlock>'
        "</PrintSpace></Page></Layout></alto>"
    )


def version_2(name, pages=2, **more):
    canvases = [
        {
            "label": f"p. {page}",
            "images": [
                {"resource": {"@id": "/small.jpg", "service": {"@id": f"/image/{name}{page}"}}}
            ],
            "seeAlso": [
                {"@id": "/other.xml", "format": "application/xml"},
                {
                    "@id": f"/alto/{name}{page}.jp2",
                    "profile": "https://www.loc.gov/standards/alto/",
                },
            ],
        }
        for page in range(1, pages + 1)
    ]
    return {"@type": "sc:Manifest", "label": name, "sequences": [{"canvases": canvases}]} | more


def version_3(texts=(), **more):
    service = {"id": "/image/3", "type": "ImageService3"}
    choice = {"type": "Choice", "items": [{"type": "Image", "id": "/a.jpg", "service": [service]}]}
    canvas = {"label": {"none": ["-"]}, "items": [{"items": [{"body": choice}]}]}
    label = {"cy": ["Llyfr yr harbwr"], "en": ["The harbour book"]}
    return {"type": "Manifest", "label": label, "items": [canvas | {"rendering": texts}]} | more


class Library:
    def __init__(self, server):
        self.server, self.address = server, f"{server.url}/top"

    def put(self, path, resource):
        self.server.routes[path] = json.dumps(resource)

    def add(self, name, pages=2, **more):
        self.put(f"/{name}", version_2(name, pages, **more))
        for page in range(1, pages + 1):
            self.server.routes[f"/alto/{name}{page}.jp2"] = alto(f"{name}{page}")

    def list(self, *names, path="/top", **more):
        manifests = [{"@id": f"/{name}"} for name in names]
        self.put(path, {"@type": "sc:Collection", "manifests": manifests} | more)


@pytest.fixture
def library(server):
    library = Library(server)
    for name in "abc":
        library.add(name)
    library.list("a", next="/page-2")
    library.list("b", "c", path="/page-2")
    return library


@pytest.fixture
def harvest(library, mirror):
    return lambda *options, **status: mirror.harvest("iiif", library.address, *options, **status)


def described(fields=(), **more):
    metadata = [{"label": label, "value": value} for label, value in fields]
    manifest = read_manifest(
        version_2("Log", 0, metadata=metadata, **more), "http://quay.example/m"
    )
    return etree.fromstring(mets_of(manifest, []))


def test_each_manifest_of_paged_nested_and_cyclic_collections_is_one_document(
    library, server, mirror, harvest
):
    library.list(first={"@id": "/page-1"}, total=4)
    library.list("a", path="/page-1", next="/page-2", collections=["/top", {"@id": "/inner"}])
    items = [
        {"id": "/a", "type": "Manifest"},
        {"id": "/d"},
        {"id": "/page-1", "type": "Collection"},
    ]
    library.put("/inner", {"type": "Collection", "items": items})
    fields = [
        {"label": {"en": ["Publication/creation"]}, "value": {"none": ["Tenby : Orr, 1871."]}},
        {"label": {"de": ["Verfasser"]}, "value": {"none": ["<a href='/x'>Orr, Zo&euml;</a>"]}},
        {"label": {"en": ["Language"]}, "value": {"en": ["Welsh"]}},
    ]
    homepage = [{"id": "https://quay.example/d", "format": "text/html"}]
    hocr = [{"id": "/hocr", "format": "text/vnd.hocr+html"}]
    library.put("/d", version_3(hocr, metadata=fields, homepage=homepage))
    server.routes["/hocr"] = HOCR
    assert harvest() == {"added": 4, "downloads": 7}
    assert server.paths().count("/a") == 1

    a, _, _, d = mirror.documents()
    assert (a["title"], a["url"], a["text"].split()) == ("a", f"{server.url}/a", ["a1", "a2"])
    assert [d[name] for name in ("title", "creator", "date", "language", "url", "text")] == [
        *("The harbour book", "Orr, Zoë", "1871", "cy", "https://quay.example/d", "Moorings")
    ]
    mets = etree.parse(mirror.files("mets.xml")[0])
    assert mets.xpath("//@ORDERLABEL") == ["p. 1", "p. 2"]
    services = (
        "//*[@USE='IIIF']/*[@MIMETYPE='application/vnd.kitodo.iiif']/*/@*[local-name()='href']"
    )
    assert mets.xpath(services) == [f"{server.url}/image/a1", f"{server.url}/image/a2"]


def test_only_what_changed_is_fetched_or_touched(library, server, mirror, harvest):
    tagged = Answer(server.routes["/c"], headers={"ETag": '"1"'})
    server.routes["/c"] = lambda r: Answer(status=304) if r.headers["If-None-Match"] else tagged
    harvest()
    before = mirror.snapshot()
    server.requests.clear()
    assert harvest() == {"unchanged": 3}
    assert not [path for path in server.paths() if "alto" in path]
    assert server.requests[-1].headers["If-None-Match"] == '"1"'
    assert mirror.snapshot() == before

    library.add("a", pages=1)
    library.list("c", path="/page-2")
    assert harvest() == {"updated": 1, "removed": 1, "unchanged": 1, "downloads": 1}
    assert (len(mirror.files()), len(before.items() & mirror.snapshot().items())) == (5, 4)

    server.routes["/alto/c1.jp2"] = alto("corrected")
    assert harvest("--full") == {"updated": 1, "unchanged": 1, "downloads": 3}
    mirror.files("0002*")[0].unlink()
    assert harvest() == {"updated": 1, "unchanged": 1, "downloads": 1}


@pytest.mark.parametrize(
    ("path", "status"), [("/top", 1), ("/page-2", 1), ("/b", 3), ("/alto/b2.jp2", 3)]
)
@pytest.mark.parametrize("how", ["maintenance", "half", "error", "empty"])
def test_a_bad_reply_deletes_nothing_and_the_next_harvest_goes_on(
    library, server, mirror, harvest, path, status, how
):
    harvest()
    before = mirror.files()
    library.list("b", path="/page-2")
    library.add("b", label="Changed")
    good = server.routes[path]
    half = Answer(good, cut=True, sized=False)
    bad = {"maintenance": MAINTENANCE, "half": half, "error": '{"error": 1}', "empty": ""}
    server.routes[path] = bad[how]
    harvest(status=status)
    assert mirror.files() == before and path in mirror.said
    server.routes[path] = good
    assert harvest()["removed"] == 1
    assert len(mirror.files()) == 6 and "Changed" in mirror.files("mets.xml")[1].read_text()


def test_a_list_that_is_refused_or_empty_removes_nothing(library, server, mirror, harvest):
    harvest()
    del server.routes["/page-2"]
    harvest(status=3)
    harvest(status=3)
    library.list()
    harvest(status=1)
    assert len(mirror.files()) == 9


def test_pages_that_moved_replace_the_old_only_when_all_have_come(library, server, mirror, harvest):
    harvest()
    before = mirror.snapshot()
    library.put("/a", version_2("z"))
    server.routes |= {"/alto/z1.jp2": alto("z1"), "/alto/z2.jp2": [MAINTENANCE, alto("z2")]}
    harvest(status=3)
    assert mirror.snapshot() == before
    assert harvest() == {"updated": 1, "unchanged": 2, "downloads": 1}
    assert len(mirror.files()) == 9


def test_a_stopped_harvest_does_not_ask_again_for_what_it_has(library, server, mirror, harvest):
    pause = Answer(status=503, headers={"Retry-After": "7200"})
    server.routes["/alto/b2.jp2"] = [pause, alto("b2")]
    harvest(status=1)
    server.requests.clear()
    harvest()
    assert "/a" not in server.paths() and "/alto/b1.jp2" not in server.paths()
    assert len(mirror.files()) == 9


def test_images_come_on_request_for_pages_without_text(library, server, mirror, harvest):
    library.list("a", "d")
    library.put("/d", version_3())
    del server.routes["/alto/a2.jp2"]
    server.routes["/image/a2/full/full/0/default.jpg"] = JPEG
    server.routes["/image/3/full/max/0/default.jpg"] = [MAINTENANCE, JPEG]
    assert harvest(status=3)["without_text"] == 1
    assert harvest("--images", status=3)["downloads"] == 1
    assert harvest("--images")["downloads"] == 1
    before = mirror.snapshot()
    harvest()
    assert mirror.snapshot() == before
    for mets in mirror.files("mets.xml"):
        [image] = etree.parse(mets).xpath("//*[@USE='MASTER']//@*[local-name()='href']")
        assert (mets.parent / image).read_bytes() == JPEG


def test_other_hosts_are_reached_only_if_allowed(library, mirror, harvest):
    with web_server() as other:
        Library(other).add("far")
        library.list(manifests=[f"{other.url}/far", "file:///manifest.json"])
        assert harvest(status=3)["other_hosts"] == {other.host: 1}
        assert not other.requests
        assert harvest("--allow-host", other.host)["added"] == 1
        harvest()
        assert len(mirror.files()) == 3


def test_one_manifest_and_its_credentials(library, server, mirror):
    library.add("a", **{"@id": f"{server.url}/a?token=sesame"})
    address = f"http://ann:sesame@{server.host}/a?token=sesame"
    assert mirror.harvest("iiif", address) == {"added": 1, "downloads": 2}
    assert mirror.harvest("iiif", address) == {"unchanged": 1}
    assert not mirror.holds("sesame")


def test_collections_without_end_are_given_up(server, mirror, harvest):
    server.routes["/top"] = lambda request: json.dumps(
        {"type": "Collection", "next": f"/top?page={len(server.requests)}"}
    )
    harvest(status=1)
    assert "without end" in mirror.said


@pytest.mark.parametrize(
    ("fields", "nav_date", "date"),
    [
        ([], "1871-03-04T00:00:00Z", "1871-03-04"),
        ([("Date", "1870-1879")], "1871-03-04T00:00:00Z", "1871-03-04"),
        ([("Date", "1871")], "1871-01-01T00:00:00Z", "1871"),
        ([("Date", "March 1871")], "1871-03-01T00:00:00Z", "March 1871"),
        ([("Date", "1871")], "2019-05-06T00:00:00Z", "1871"),
        ([("Date digitised", "2019"), ("Erscheinungsjahr:", 1871)], None, "1871"),
        ([([{"@value": "Dát", "@language": "ga"}, {"@value": "Date"}], "1871")], None, "1871"),
    ],
)
def test_the_date_is_the_works_and_no_more_precise_than_is_known(fields, nav_date, date):
    assert described(fields, navDate=nav_date).findtext(".//{*}dateIssued") == date


@pytest.mark.parametrize(("field", "title"), [("Log.", "Log"), ("Tides <2>", "Tides <2>")])
def test_a_label_that_is_not_the_title_gives_way_to_it(field, title):
    assert described([("Title", field)]).findtext(".//{*}title") == title


def test_no_shape_of_json_breaks_the_reading():
    choose = random.Random(0)
    oddities = [None, 7, True, "", "\0\ud800 http://[", [], {}, [[None]], {"@value": {}}, {"id": 3}]

    def spoiled(value):
        if choose.random() < 0.08:
            return choose.choice(oddities)
        if isinstance(value, dict):
            return {name: spoiled(inner) for name, inner in value.items()}
        return list(map(spoiled, value)) if isinstance(value, list) else value

    more = {"id": "/m", "metadata": [{"label": "Date", "value": "1871"}], "navDate": "1871"}
    for resource in [version_2("a", **more), version_3(homepage="/h", **more)] * 150:
        resource = {name: spoiled(value) for name, value in resource.items()}
        assert all(address for _, address in members(resource, "http://quay.example/"))
        manifest = read_manifest(resource, "http://quay.example/")
        mets = mets_of(manifest, [PageFiles(None, None)] * len(manifest.canvases))
        assert len(etree.fromstring(mets).xpath("//*[@TYPE='page']")) == len(manifest.canvases)


def test_text_that_moves_out_of_reach_stays(library, mirror, harvest):
    harvest()
    before = mirror.snapshot()
    library.put("/a", version_2("absent"))
    harvest(status=3)
    assert mirror.snapshot() == before


def test_pages_that_always_fail_do_not_keep_out_the_rest(library, server, mirror, harvest):
    library.add("a", pages=6)
    library.list("a")
    server.routes |= {f"/alto/a{page}.jp2": Answer(status=500) for page in (1, 2, 3, 4)}
    assert harvest(status=3) == {"added": 1, "failed": 3}
    assert harvest(status=3) == {"updated": 1, "failed": 4, "downloads": 2}
