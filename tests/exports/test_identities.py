"""Ids, roles and positions in the exports and listings."""

import json
from dataclasses import replace

import pytest
from lxml import etree

from libner.documents import Page
from libner.readers import Limits, read
from tests.exports.test_streams import TEI, lines_of, rows_of
from tests.indexes import marked, write_index

PARIS = "https://sws.geonames.org/2988507/"
POSITION = pytest.approx([48.853, 2.349], abs=0.01)


@pytest.fixture
def export(libner, sqlite_db):
    talk = marked("[Ann Veal|PER]\n\nWe left [Paris|LOC], France, with [Ida Roe|PER].", date="1971")
    talk.mentions[0] = replace(talk.mentions[0], source="document", role="speaker")
    talk.layout.pages.append(Page(0, 213, "00:12:05"))
    letter = "From [Paris|LOC], France, to [Toronto|LOC], [Wopping|LOC] and [Paris|LOC|0.4]."
    documents = {"a.vtt": talk, "b.txt": letter, "c.txt": marked("No names.", title="=1+1")}
    write_index(sqlite_db, documents, identify=True)
    return lambda *options: libner("export", "--db", sqlite_db, *options).stdout


def counts(text):
    features = json.loads(text)["features"]
    return [
        tuple(one["properties"][k] for k in ("name", "documents", "mentions")) for one in features
    ]


def test_geojson_has_a_point_for_each_place_that_the_search_finds(export, tmp_path):
    export("--output", tmp_path / "places.GeoJSON")
    text = (tmp_path / "places.GeoJSON").read_text()
    whole, entity = json.loads(text), lines_of(export())[0]["mentions"][1]["entity"]
    assert (whole["type"], "GeoNames" in whole["attribution"]) == ("FeatureCollection", True)
    paris = whole["features"][0]
    assert (paris["type"], paris["id"], paris["geometry"]["type"]) == ("Feature", entity, "Point")
    assert paris["geometry"]["coordinates"][::-1] == POSITION
    assert paris["properties"]["authority"] == PARIS
    assert counts(text) == [("Paris", 2, 3), ("Toronto", 1, 1)]
    assert counts(export("--format", "geojson", "--from", 1971)) == [("Paris", 1, 1)]
    assert counts(export("--format", "geojson", "--min-score", 0.5))[0] == ("Paris", 2, 2)
    assert counts(export("--format", "geojson", "absent")) == []


def test_a_restricted_document_gives_its_places_but_not_its_words(export, libner, sqlite_db):
    before = {form: export("--format", form) for form in ("geojson", "documents", "marcxml")}
    libner("collection", "letters", "--db", sqlite_db, "--restricted")
    assert {form: export("--format", form, "--public") for form in before} == before
    assert counts(export("--format", "geojson", "--public", "left")) == []
    rows = rows_of(export("--format", "csv", "--public"))
    assert [(row["role"], row["link_reason"]) for row in rows[:2]] == [
        ("subject", ""),
        ("speaker", ""),
    ]
    assert [float(rows[0][key]) for key in ("latitude", "longitude")] == POSITION


def test_the_csv_of_documents_has_a_row_for_each(export):
    rows = rows_of(export("--format", "documents"))
    assert [
        [row[k] for k in ("path", "title", "mentions", "people", "places")] for row in rows
    ] == [
        ["a.vtt", "", "3", "Ida Roe", "Paris"],
        ["b.txt", "", "4", "", "Paris | Toronto | Wopping"],
        ["c.txt", "'=1+1", "0", "", ""],
    ]


def test_each_format_has_the_id_role_and_position(export, tmp_path):
    veal, paris, roe = (mention["entity"] for mention in lines_of(export())[0]["mentions"])
    rows = rows_of(export("--format", "csv"))
    assert list(rows[0])[19:22] == ["source", "entity", "role"]
    assert [(row["entity"], row["role"]) for row in rows[:2]] == [
        (veal, "speaker"),
        (paris, "subject"),
    ]

    solr = json.loads(export("--format", "solr"))[0]
    assert solr["entity_ssim"] == [paris, veal, roe]
    assert (solr["speaker_ssim"], solr["subject_ssim"]) == (["Ann Veal"], ["Ida Roe"])
    assert list(map(float, solr["position_ssim"][0].split(","))) == POSITION

    first, second = (
        a["body"][0] for a in json.loads(export("--format", "annotations"))["items"][:2]
    )
    assert (first["dcterms:identifier"], first["schema:roleName"]) == (veal, "speaker")
    assert [second["schema:latitude"], second["schema:longitude"]] == POSITION

    export("--format", "tei", "--from", 1971, "--output", tmp_path / "t.xml")
    tei = etree.parse(tmp_path / "t.xml")
    assert tei.xpath("//*[@role='speaker']/@corresp") == [f"urn:libner:entity:{veal}"]
    [geo] = tei.xpath(f"//t:place[@corresp='urn:libner:entity:{paris}']//t:geo", namespaces=TEI)
    assert list(map(float, geo.text.split())) == POSITION
    [back] = read(tmp_path / "t.xml", tmp_path, Limits(), pytest.fail)
    assert back.text == lines_of(export())[0]["text"]


def test_an_entity_says_who_it_is_and_why(libner, db):
    write_index(db, {"a.txt": "We left [Paris|LOC], France."}, identify=True)
    found = libner.json("entity", "Paris", "--db", db, "--format", "json")
    assert (found["uris"], [found["latitude"], found["longitude"]]) == ([PARIS], POSITION)
    [link] = found["links"]
    assert (link["documents"], 0.5 < link["confidence"] <= 1) == (1, True)
    shown = libner("entity", found["id"], "--db", db).stdout
    assert all(fact in shown for fact in (found["id"], PARIS, "48.85", link["reason"]))
    other = "http://www.wikidata.org/entity/Q90"
    libner("curate", "link", "Paris", other, "--db", db)
    found = libner.json("entity", "Paris", "--db", db, "--format", "json")
    assert (found["uris"], found["links"][0]["reason"]) == ([other, PARIS], "by a curator")


def test_a_hit_in_a_transcript_has_a_time_and_no_page(export, libner, sqlite_db):
    listing = libner("search", "left", "--db", sqlite_db).stdout
    assert ("at 00:12:05" in listing, "page" in listing) == (True, False)
