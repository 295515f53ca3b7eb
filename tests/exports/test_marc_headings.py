import io
from dataclasses import replace

import pymarc
import pytest

from libner.exports.formats import stream_export
from libner.index.corrections import curation
from libner.index.database import open_index
from libner.index.search import SearchQuery
from tests.indexes import marked, write_index

LC = "http://id.loc.gov/authorities/names/n"
PRESIDENT, COMPOSER = f"{LC}00000001", f"{LC}00000002"
WIKIDATA, VIAF = "http://www.wikidata.org/entity/Q1", "http://viaf.org/viaf/1"
PARIS = "https://sws.geonames.org/2988507/"


def line(field):
    codes = "".join(f" ${code} {value}" for code, value in field.subfields if code != "8")
    return f"{field.tag} {''.join(field.indicators).replace(' ', '#')}{codes}"


def records(db, **query):
    with open_index(str(db)) as connection:
        xml = "".join(stream_export(connection, "marcxml", SearchQuery(**query)))
    found = pymarc.parse_xml_to_array(io.BytesIO(xml.encode()), strict=True)
    assert all(str(record.leader).encode() == record.as_marc()[:24] for record in found)
    return found


def subjects(db, **query):
    return [[line(field) for field in record.subjects] for record in records(db, **query)]


def provenance(record):
    """For each subject, its 883."""
    marks = {field["8"]: line(field) for field in record.get_fields("883")}
    found = [marks.pop(field["8"]) if field.get("8") else None for field in record.subjects]
    assert not marks
    return found


def catalogued(text, uri=None, **about):
    document = marked(text, format="marc", **about)
    document.mentions[0] = replace(document.mentions[0], source="document", authority=uri)
    return document


def authority(number, tag, indicator, *parts, more=""):
    subfields = "".join(f'<subfield code="{part[0]}">{part[1:]}</subfield>' for part in parts)
    return (
        f"<record><leader>00000nz  a2200000n  4500</leader>{number}{more}"
        f'<datafield tag="{tag}" ind1="{indicator}" ind2=" ">{subfields}</datafield></record>'
    )


def numbered(tag, value):
    return f'<datafield tag="{tag}"><subfield code="a">{value}</subfield></datafield>'


def test_names_without_a_record_are_put_in_the_form_of_headings(sqlite_db):
    wanted = {
        "[Martin Luther Tolland Jr.|PER]": "600 14 $a Tolland, Martin Luther, $c Jr.",
        "[ANGUS MCBRAYNE|PER]": "600 14 $a McBrayne, Angus",
        "[Ida Roe|PER] (1801-1872)": "600 14 $a Roe, Ida, $d 1801-1872",
        "[Henry VIII|PER]": "600 04 $a Henry $b VIII",
        "[King Olaf|PER]": "600 04 $a Olaf, $c King",
        "[Mrs. Bennet|PER]": "653 #1 $a Mrs. Bennet",
        "[Tom|PER]": "653 #1 $a Tom",
        "[M. van|PER]": "653 #1 $a M. van",
        "[Roe, I.M|PER]": "600 14 $a Roe, I.M.",
        "[The Kyrle Society|ORG]": "610 24 $a Kyrle Society",
        "[UNESCO|ORG]": "610 24 $a UNESCO",
        "[United States. Lighthouse Board|ORG]": "610 14 $a United States. $b Lighthouse Board",
        "[NETHER WOPPING|LOC]": "651 #4 $a Nether Wopping",
        "[Wopping|LOC], Virginia,": "651 #4 $a Wopping (Va.)",
    }
    texts = {f"{at:02}.txt": f"We hear of {name} now." for at, name in enumerate(wanted)}
    write_index(sqlite_db, texts, identify=True)
    assert subjects(sqlite_db) == [[heading] for heading in wanted.values()]


def test_places_are_qualified_and_name_their_real_world_object(sqlite_db):
    wanted = {
        "[Paris|LOC], Texas,": "Paris (Tex.)",
        "[Paris|LOC], France,": "Paris (France)",
        "[Toronto|LOC]": "Toronto (Ont.)",
        "[Edinburgh|LOC]": "Edinburgh (Scotland)",
        "[U.S.|LOC]": "United States",
        "[Virginia|LOC]": "Virginia",
        "[Atlanta|LOC]": "Atlanta (Ga.)",
    }
    texts = {f"{at}.txt": f"We came to {name} by night." for at, name in enumerate(wanted)}
    write_index(sqlite_db, texts, identify=True)
    found = [record.subjects[0] for record in records(sqlite_db)]
    assert [field["a"] for field in found] == list(wanted.values())
    assert line(found[1]) == (
        "651 #7 $a Paris (France) $2 geonames $1 https://sws.geonames.org/2988507/"
    )


def test_a_records_heading_is_copied_with_its_source_and_links(libner, sqlite_db, tmp_path):
    seward = "aSeward, Wilbur H.", "q(Wilbur Henry),", "d1801-1872"
    (tmp_path / "names.xml").write_text(
        "<collection>"
        + authority(numbered("010", "n 00000001"), 100, 1, *seward, more=numbered("024", WIKIDATA))
        + authority(numbered("035", "(DE-588)1-9"), 110, 2, "aKyrle Gesellschaft")
        + authority(numbered("010", "n 00000003"), 111, 2, "aWopping Congress", "d(1860)")
        + "</collection>"
    )
    (tmp_path / "own.csv").write_text(
        "uri,type,name,born,died\nhttps://example.org/1,PER,Ida Roe,1820,1890\n"
        f'{VIAF},PER,"Veal, Ann",,\n{COMPOSER},PER,"Lee, Ada, 1811-1899",,\n'
        f"{LC}00000004,PER,Eli Moss,1822,\nhttps://example.org/2,MISC,Wopping Engine,,\n"
    )
    libner("authority", "add", tmp_path / "names.xml", tmp_path / "own.csv", "--db", sqlite_db)
    wanted = {
        "Wilbur H. Seward|PER": "600 10 $a Seward, Wilbur H. $q (Wilbur Henry), $d 1801-1872 "
        f"$0 {PRESIDENT} $1 {WIKIDATA}",
        "Kyrle Gesellschaft|ORG": "610 27 $a Kyrle Gesellschaft $2 gnd $0 https://d-nb.info/gnd/1-9",
        "Wopping Congress|MISC": f"611 20 $a Wopping Congress $d (1860) $0 {LC}00000003",
        "Ida Roe|PER": "600 17 $a Roe, Ida, $d 1820-1890 $2 local $0 https://example.org/1",
        "Ann Veal|PER": f"600 17 $a Veal, Ann $2 local $1 {VIAF}",
        "Ada Lee|PER": f"600 10 $a Lee, Ada, $d 1811-1899 $0 {COMPOSER}",
        "Eli Moss|PER": f"600 14 $a Moss, Eli, $d 1822- $0 {LC}00000004",
        "Wopping Engine|MISC": "653 ## $a Wopping Engine $0 https://example.org/2",
    }
    texts = {f"{n}.txt": marked(f"Of [{name}|0.5].", date="1865") for n, name in enumerate(wanted)}
    write_index(sqlite_db, texts, identify=True)
    assert subjects(sqlite_db) == [[heading] for heading in wanted.values()]
    [mark] = provenance(records(sqlite_db)[0])
    assert mark.startswith("883 0# $a libner name recognition and linking $c 0.4")

    with open_index(str(sqlite_db)) as connection:
        curation.rename(connection, "PER:Wilbur H. Seward", "Harry Seward")
    assert subjects(sqlite_db)[0] == [
        f"600 14 $a Seward, Harry, $d 1801-1872 $0 {PRESIDENT} $1 {WIKIDATA}"
    ]


def test_subjects_come_in_order_of_aboutness_without_speakers(db):
    talk = marked(
        "[Ann Veal|PER]\n\n[Tom|PER], [Tom|PER] and [Tom|PER] met [Ida Roe|PER|0.8] at the "
        "[Kyrle Society|ORG].\n\n[Eli Moss|PER]\n\nThe [Kyrle Society|ORG] paid [Ann Veal|PER|0.9]."
    )
    for at in (0, 6):
        talk.mentions[at] = replace(talk.mentions[at], source="document", role="speaker")
    write_index(db, {"a.txt": talk}, identify=True)
    [record] = records(db)
    assert [field["a"] for field in record.subjects] == [
        *("Kyrle Society", "Veal, Ann", "Roe, Ida", "Tom")
    ]
    assert provenance(record)[2] == "883 0# $a libner name recognition $c 0.80"
    assert [field["8"] for field in record.subjects] == ["1\\p", "2\\p", "3\\p", "4\\p"]


def test_what_a_file_or_curator_gave_stays_in_0_and_is_not_the_machines(sqlite_db):
    heading = "García Roe, Ida M. (Ida Mary), 1801-1872"
    documents = {"a.xml": catalogued(f"[{heading}|PER]", VIAF), "b.xml": catalogued("[Homer|PER]")}
    write_index(sqlite_db, documents | {"c.txt": "[Tolland|PER|0.7] left."}, identify=True)
    with open_index(str(sqlite_db)) as connection:
        curation.set_authority(connection, "PER:Tolland", WIKIDATA)
    assert subjects(sqlite_db) == [
        [f"600 14 $a García Roe, Ida M. $q (Ida Mary), $d 1801-1872 $0 {VIAF} $1 {VIAF}"],
        ["600 04 $a Homer"],
        [f"600 04 $a Tolland $0 {WIKIDATA} $1 {WIKIDATA}"],
    ]
    marks = [provenance(record) for record in records(sqlite_db)]
    assert marks == [[None], [None], ["883 1# $a libner name recognition $c 0.70"]]


@pytest.mark.parametrize("uri", [PARIS, WIKIDATA])
def test_a_curators_uri_stays_in_0_where_the_gazetteer_has_the_place_too(db, uri):
    write_index(db, {"a.txt": "We left [Paris|LOC], France."})
    with open_index(db) as connection:
        curation.set_authority(connection, "LOC:Paris", uri)
    write_index(db, {}, identify=True)
    [field] = records(db)[0].subjects
    assert (field["a"], field.get_subfields("0"), field["1"]) == ("Paris (France)", [uri], PARIS)


@pytest.mark.parametrize("correction", ["none", "merge", "rename", "link"])
def test_a_heading_never_goes_with_a_namesakes_uri(sqlite_db, correction):
    documents = {
        "a.xml": catalogued("[Adams, John, 1735-1826|PER]", PRESIDENT),
        "b.xml": catalogued("[Adams, John, 1947-|PER]", COMPOSER),
        "c.txt": "We met [John Adams|PER].",
    }
    write_index(sqlite_db, documents, identify=True)
    president, composer = "PER:Adams, John, 1735-1826", "PER:Adams, John, 1947-"
    with open_index(str(sqlite_db)) as connection:
        if correction == "merge":
            curation.merge(connection, [composer], president)
        elif correction == "rename":
            curation.rename(connection, composer, "Adams, John, 1735-1826")
        elif correction == "link":
            curation.set_authority(connection, composer, PRESIDENT)
    assert subjects(sqlite_db) == [
        [f"600 10 $a Adams, John, $d 1735-1826 $0 {PRESIDENT}"],
        [f"600 10 $a Adams, John, $d 1947- $0 {COMPOSER}"],
        ["600 14 $a Adams, John"],
    ]


def test_two_numbers_of_one_file_are_two_people_though_they_have_no_dates(sqlite_db):
    documents = {f"{at}.xml": catalogued("[Roe, Ida|PER]", f"{LC}0000000{at}") for at in (1, 2)}
    write_index(sqlite_db, documents, identify=True)
    assert subjects(sqlite_db) == [
        [f"600 10 $a Roe, Ida $0 {uri}"] for uri in (PRESIDENT, COMPOSER)
    ]


def test_namesakes_whom_nothing_tells_apart_have_one_heading(libner, sqlite_db):
    write_index(sqlite_db, {"a.txt": "[Ida Roe|PER] wrote to [Ida Roe|PER]."}, identify=True)
    libner("curate", "split", "Ida Roe", "--document", "a.txt", "--start", 0, "--db", sqlite_db)
    assert "Ida Roe (2)" in libner("entities", "--db", sqlite_db).stdout
    assert subjects(sqlite_db) == [["600 14 $a Roe, Ida"]]
