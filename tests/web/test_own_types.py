"""Types that a library's own model adds go everywhere that the four bundled ones do."""

import csv
import io
import json
import re

import jsonschema
import pymarc
import pytest
from lxml import etree
from playwright.sync_api import expect

from libner.training.corpora import read_corpus
from tests.exports import test_alto
from tests.indexes import write_index
from tests.web.samples import correct, document_id, names, parsed

LOGS = {
    "a.txt": "The [Sea Wren|SHIP|0.6] lay at [Kelby|LOC] after the [Great Gale|Event] blew out.",
    "b.txt": "[Ann Ives|PER] joined the [Sea Wren|SHIP] and later the [Gull|ORG].",
}


@pytest.fixture
def logs(db):
    write_index(db, LOGS)
    return db


def test_lists_searches_and_corrections(libner, logs, tmp_path):
    def ask(*arguments, **options):
        return libner(*arguments, "--db", logs, **options)

    def ships():
        rows = json.loads(ask("entities", "--type", "ship", "--format", "json").stdout)
        return {row["name"]: row["mentions"] for row in rows}

    assert ships() == {"Sea Wren": 2}
    found = json.loads(ask("search", "--entity", "event:Great Gale", "--format", "json").stdout)
    assert [hit["path"] for hit in found] == ["a.txt"]
    assert "SHIP" in ask("search", "Kelby", "--facets").stdout
    ask("curate", "retype", "ORG:Gull", "ship")
    ask("curate", "rename", "SHIP:Sea Wren", "Sea Wren (brig)")
    listed = tmp_path / "ships.txt"
    listed.write_text("Kelby\n")
    ask("curate", "add", "--file", listed, "--type", "SHIP")
    assert ships() == {"Sea Wren (brig)": 2, "Gull": 1, "Kelby": 1}
    listed.write_text("Petrel,SHIP\n")
    assert "add SHIP:Petrel\n" in ask("curate", "add", "--file", listed).stderr
    listed.write_text("Fulmar,BRIG\n")
    refused = ask("curate", "add", "--file", listed, "--type", "SHIP", status=1)
    assert "more than a name" in refused.stderr


def test_every_stream(libner, logs, root, tmp_path):
    def export(format):
        return libner("export", "--db", logs, "--format", format, "--type", "Event").stdout

    line = json.loads(export("jsonl"))
    jsonschema.validate(line, json.loads((root / "schemas/document.schema.json").read_text()))
    types = ["SHIP", "LOC", "Event"]
    assert [mention["type"] for mention in line["mentions"]] == types
    assert [row["type"] for row in csv.DictReader(io.StringIO(export("csv")))] == types
    (tmp_path / "a.conll").write_text(export("conll"))
    assert read_corpus(tmp_path / "a.conll").types == {"SHIP", "LOC", "EVENT"}
    assert (
        etree.fromstring(export("tei").encode()).findtext(".//{*}name[@type='SHIP']") == "Sea Wren"
    )
    [record] = pymarc.parse_xml_to_array(io.BytesIO(export("marcxml").encode()))
    assert {field["a"] for field in record.get_fields("653")} == {"Sea Wren", "Great Gale"}
    assert json.loads(export("solr"))[0]["name_ship_ssim"] == ["Sea Wren"]
    assert "SHIP" in [
        body["value"] for body in json.loads(export("annotations"))["items"][0]["body"]
    ]
    [task] = libner.json("to-label", "--db", logs, "--doubtful", "--type", "ship")
    assert [found["value"]["labels"] for found in task["predictions"][0]["result"]] == [["SHIP"]]


def test_alto_tags(libner, sqlite_db, tmp_path, monkeypatch):
    monkeypatch.setattr(test_alto, "NAMES", re.compile("(?P<SHIP>Balaclava)"))
    test_alto.index(sqlite_db, tmp_path, {"page.xml": test_alto.SEACOLE})
    page = etree.fromstring(libner("export", "--db", sqlite_db, "--format", "alto").stdout_bytes)
    assert page.find(".//{*}NamedEntityTag").get("TYPE") == "SHIP"


def test_the_pages(serve, logs):
    site = serve(logs, edit=True)
    facets = site.get("/api/search").json()["facets"]
    assert facets["entities"]["SHIP"] == [{"value": "Sea Wren", "documents": 2}]
    for path in ("/", f"/documents/{document_id(site, q='Kelby')}", "/entity?name=Kelby"):
        assert "Sea Wren" in parsed(site.get(path)).find(".//*[@aria-label='SHIP']").text_content()
    assert "SHIP" in parsed(site.get("/entities")).xpath("//nav[@aria-label='Type']/a/text()")
    assert "SHIP" in parsed(site.get("/entity?name=Gull")).xpath("//*[@id='new_type']/*/@value")
    correct(site, "retype", name="ORG:Gull", new_type="SHIP")
    correct(site, "add", type="SHIP", name="Kelby")
    assert names(site, type="SHIP") == {"SHIP:Sea Wren": 2, "SHIP:Gull": 1, "SHIP:Kelby": 1}


def test_a_type_has_its_own_colour_in_text_legend_and_completion(serve, open_page, sqlite_db):
    write_index(sqlite_db, LOGS)
    site = serve(sqlite_db)
    page = open_page(site.origin, f"/documents/{document_id(site, q='Kelby')}")
    shown = page.locator(".mention, .text").evaluate_all(
        "all => all.map(one => getComputedStyle(one).color)"
    )
    assert len(set(shown)) == 4
    ship = shown[1]
    expect(page.get_by_role("region", name="SHIP").locator(".type")).to_have_css("color", ship)
    page.get_by_label("Words or a name").press_sequentially("wren")
    expect(page.get_by_role("listbox").locator(".type")).to_have_css("color", ship)
