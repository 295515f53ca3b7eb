from dataclasses import replace

import pytest

from libner.documents import Page
from libner.exports.formats import STREAM_FORMATS
from libner.index.corrections import curation
from libner.index.database import open_index
from libner.web import labels
from tests.indexes import marked, write_index
from tests.web.samples import document_id, names, parsed, restrict, titles

BROWSER = {"Accept": "text/html"}


def listed(site, **parameters):
    return parsed(site.get("/entities", params=parameters)).xpath("//td/a/bdi/text()")


def chips(page):
    return [" ".join(chip.text_content().split()[:-1]) for chip in page.find_class("chip")]


@pytest.fixture
def interviews(sqlite_db):
    talk = marked("[Ada Quill|PER]: Yes. " * 5 + "[Tom Ferris|PER] sailed to [Nairobi|LOC].")
    talk.mentions[:5] = [replace(mention, role="speaker") for mention in talk.mentions[:5]]
    write_index(sqlite_db, {"talk.txt": talk}, "talks", identify=True)
    write_index(sqlite_db, {"a.txt": "[Jane Orde|PER] went to [Oslo|LOC]."}, identify=True)
    return sqlite_db


def test_pages_list_subjects_and_the_api_every_role(serve, interviews):
    site = serve(interviews)
    assert set(listed(site, type="PER")) == {"Tom Ferris", "Jane Orde"}
    assert listed(site, type="PER", collection="talks") == ["Tom Ferris"]
    assert listed(site, sort="speakers") == listed(site, prefix="quill") == ["Ada Quill"]
    assert listed(site, sort="mentions")[0] == "Ada Quill"
    assert "Ada Quill" not in parsed(site.get("/")).find(".//aside").text_content()
    assert next(iter(names(site))) == "PER:Ada Quill"
    assert names(site, sort="about", collection="talks", type="PER") == {"PER:Tom Ferris": 1}
    assert "Ada Quill" in str(site.get("/api/search").json()["facets"])
    assert "Ada Quill" not in str(site.get("/api/search?subjects_only=1").json()["facets"])
    assert len(titles(site, entity="Ada Quill")) == 1 and titles(site, subject="Ada Quill") == []
    assert site.get("/api/entities?sort=age").status_code == 400


def test_the_places_of_a_search_have_positions(serve, interviews):
    site = serve(interviews)
    found = site.get("/api/places?collection=talks").json()
    [place] = found["places"]
    assert (place["name"], round(place["latitude"]), round(place["longitude"])) == (
        "Nairobi",
        -1,
        37,
    )
    assert "GeoNames" in found["attribution"] and not found["has_more"]
    assert site.get("/api/places?places=1").json()["has_more"]
    write_index(interviews, {"b.txt": "A quiet day."})
    assert "there is no map" in site.get("/?view=map&q=quiet").text


def test_a_name_is_found_by_every_spelling_and_former_name(serve, db):
    texts = {
        "a": "[Helen Stoner|PER] came early. Later Miss [Stoner|PER] left.",
        "b": "[Samuel Clemens|PER] and [Mark Twain|PER] were at [Christiania|LOC].",
    }
    write_index(db, texts, identify=True)
    site = serve(db)
    assert list(names(site, prefix="Miss Stoner")) == ["PER:Helen Stoner"]
    with open_index(db) as index:
        curation.merge(index, ["PER:Samuel Clemens"], "PER:Mark Twain")
        curation.rename(index, "LOC:Christiania", "Kristiania town")
        curation.rename(index, "LOC:Kristiania town", "The capital")
    assert listed(site, prefix="clem") == ["Mark Twain"]
    assert listed(site, prefix="christi") == listed(site, prefix="kristiania t") == ["The capital"]
    with open_index(db) as index:
        curation.undo(index, [1])
    write_index(db, {"a": "[Julia Roylott|PER] stayed."}, identify=True)
    assert (listed(site, prefix="clem"), listed(site, prefix="stoner")) == (["Samuel Clemens"], [])
    with open_index(db) as index:
        own = index.exec_driver_sql("SELECT id, words FROM entities").all()
        indexed = index.exec_driver_sql("SELECT entity_id, word FROM entity_words").all()
    assert set(indexed) == {(key, word) for key, words in own for word in words.split()}


def test_a_qualifier_narrows_completion(serve, db):
    texts = {"a": "At [Paris|LOC], [Texas|LOC].", "b": "At [Paris|LOC], [France|LOC]."}
    write_index(db, texts, identify=True)
    site = serve(db)
    for typed in ("paris, tex", "Paris (Texas)"):
        assert listed(site, prefix=typed) == ["Paris (Texas)"]
    assert listed(site, prefix="tex") == ["Texas"]


def test_words_that_find_nothing_offer_names(serve, sqlite_letters):
    write_index(sqlite_letters, {"s.txt": "[Edwin Stanton|PER] wrote."}, "sealed")
    restrict(sqlite_letters, "sealed")
    site = serve(sqlite_letters)
    for words, name in [
        ("thier", "Adolphe Thiers"),
        ("Edwin Stanton", "Edwin Stanton"),
        ("john bigelow", "John Bigelow"),
    ]:
        [offered] = parsed(site.get("/", params={"q": words})).find_class("offered")
        own, documents = (parsed(site.get(url)) for url in offered.xpath(".//li//a/@href"))
        assert (own.findtext(".//h1"), documents.findtext(".//h1")) == (name, "1 document")
    assert not parsed(site.get("/?q=the")).find_class("offered")


def test_titles_are_filed_as_in_a_catalogue(serve, db):
    filed = [
        ("2 letters", None),
        ("10 letters", None),
        ("1,000 letters", None),
        ("A", None),
        ("Les Adieux", "fr"),
        ("An apple", None),
        ("Der Berg", "de"),
        ("[Cart horses]", None),
        ("Die casting", "en"),
        ("L’Éclair", "fr"),
        ("“The end”", None),
        ("New York", None),
        ("Newark", None),
        ("O'Brien", None),
        ("Theatre", None),
        ("zebra", None),
        ("Ярмарка", "ru"),
    ]
    documents = {title: marked("Text.", title=title, language=code) for title, code in filed[::-1]}
    write_index(db, documents | {"scan10.txt": "Text.", "scan9.txt": "Text."})
    hits = serve(db).get("/api/search?sort=title").json()["hits"]
    assert [hit["path"] for hit in hits] == [*dict(filed), "scan9.txt", "scan10.txt"]


def test_a_period_is_one_chip_and_the_undated_are_counted(serve, sqlite_letters):
    write_index(sqlite_letters, {"e.txt": "[Paris|LOC], some day."})
    site = serve(sqlite_letters)
    page = parsed(site.get("/?from=1860&to=1869"))
    assert chips(page) == ["Date 1860s"]
    assert page.xpath("//a[@class='remove']/@href") == ["/"]
    assert labels.period("1861-06", "1865") == "June 1861–1865"
    assert (labels.period("1865", "1865"), labels.period(None, "1865")) == ("1865", "to 1865")
    for path in ("/", "/entity?name=LOC:Paris"):
        assert "1 undated document" in parsed(site.get(path)).find(".//figcaption").text_content()


def test_a_bad_filter_leaves_the_search_and_what_was_typed(serve, sqlite_letters):
    site = serve(sqlite_letters)
    for dates in ({"from": "soon", "to": "1865"}, {"from": "1870", "to": "1860"}):
        page = parsed(site.get("/", params={"q": "paris", **dates}), 400)
        [form] = page.find_class("period")
        assert dict(form.form_values()) == {"q": "paris", **dates}
        assert dates["from"] in form.getnext().text
        assert (page.findtext(".//h1"), chips(page)) == ("3 documents", ["Words paris"])
    page = parsed(site.get("/?q=paris&collection=none&min_score=x&timeline=x"), 400)
    assert (page.findtext(".//h1"), len(page.xpath("//*[@role='alert']"))) == ("3 documents", 3)


def test_downloads_are_labelled_and_an_empty_one_says_why(serve, sqlite_letters):
    write_index(sqlite_letters, {"s.txt": "[Edwin Stanton|PER] wrote."}, "sealed")
    write_index(sqlite_letters, {"e.txt": "Nothing happened."})
    restrict(sqlite_letters, "sealed")
    site = serve(sqlite_letters)
    menu = " ".join(parsed(site.get("/")).find_class("menu")[1].text_content().split())
    assert "CSV a row for each mention CSV of documents a row for each document" in menu
    for path, why in [
        *((f"{form}?q=quokka", "finds no document") for form in STREAM_FORMATS),
        ("conll?collection=sealed", "are restricted"),
        ("csv?q=nothing", "have none"),
        ("geojson?q=nothing", "has a position"),
    ]:
        assert why in parsed(site.get(f"/download/{path}", headers=BROWSER), 404).text_content()
        for_a_program = site.get(f"/download/{path}")
        assert for_a_program.status_code == 200 and why in for_a_program.headers["libner-empty"]
    assert site.get("/download/documents?q=nothing", headers=BROWSER).status_code == 200


@pytest.mark.parametrize("prefix", ["/documents", "/static", "/download", "/entity"])
def test_a_prefix_may_be_the_name_of_a_page(serve, sqlite_letters, prefix):
    site = serve(sqlite_letters, public_url=f"https://library.example.org{prefix}")
    reading = f"/documents/{document_id(site)}"
    for start in (prefix, ""):
        for path in ("/", "/status", "/entities", reading, "/static/site.css", "/download/csv"):
            assert site.get(start + path).status_code == 200, start + path


def test_a_hit_in_a_transcript_has_its_time(serve, sqlite_db):
    talk = marked("Good morning. We left [Oslo|LOC] then.", "transcript")
    talk.layout.pages = [Page(0, 212, "00:12:01"), Page(14, 213, "00:12:05")]
    write_index(sqlite_db, {"talk.vtt": talk})
    site = serve(sqlite_db)
    for path in ("/?q=oslo", "/entity?name=LOC:Oslo"):
        assert parsed(site.get(path)).xpath("//p[@class='about faint']/span/text()") == [
            "at 00:12:05"
        ]
