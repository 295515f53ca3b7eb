import bz2
import gzip
import io
import json
import lzma
import zipfile

import pymarc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from libner.names.authority_files import AuthorityFile, UnreadableFileError, streams
from libner.names.authority_files.values import life_years
from libner.names.records import Heading, Record, same_uri_key

NAMES = "http://id.loc.gov/authorities/names/"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("authorities") / "names.dat"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        read.said = []
        return list(AuthorityFile(path, read.said.append).records())

    return read


def marc(*lines, status="c"):
    """From lines such as `100 1 $aName`."""
    record = pymarc.Record(leader=f"00000{status}z  a2200000n  4500", force_utf8=True)
    for line in lines:
        parts = [pymarc.Subfield(part[0], part[1:]) for part in line.split("$")[1:]]
        tag, marks = line[:3], pymarc.Indicators(line[4], " ")
        record.add_field(pymarc.Field(tag, marks, parts, None if parts else line[4:]))
    return record


MARC = [
    marc(
        "010   $an  11000001 $zno11000009",
        "024 7 $aQ900$2wikidata",
        "100 1 $aQuille\u0301, H. T.$q(Hester Tabitha),$d1801-1877",
        "374   $aCartographers",
        "400 1 $aMarsh, Hester,$d1801-1877",
        "400 1 $aQuill, H.$tMaps",
        "667   $aThe donor asks us not to say so.",
    ),
    marc("010   $an 11000002", "100 1 $aQuill, H. T.$tAtlas"),
    marc("010   $an 11000003", "046   $s1850$t1902", "110 1 $aOstria.$bBoard of Lights"),
    marc(
        "010   $an 11000004", "034   $dW0753000$eW0753000$fN0391500$gN0391500", "151   $aEly (Del.)"
    ),
    marc("010   $an 11000005", "100 1 $aGone, Away", status="d"),
    marc("010   $an 11000006", "100 1 $aKept, Back", "942   $n1"),
    marc("010   $ash11000007", "150   $aLighthouses"),
]
QUILL = Record(
    "PER",
    f"{NAMES}n11000001",
    "Quillé, H. T. (Hester Tabitha), 1801-1877",
    ("Marsh, Hester, 1801-1877",),
    ("http://www.wikidata.org/entity/Q900",),
    1801,
    1877,
    description="Cartographers",
    heading=Heading(
        "100", "1", (("a", "Quillé, H. T."), ("q", "(Hester Tabitha),"), ("d", "1801-1877")), "naf"
    ),
)
BINARY = b"".join(record.as_marc() for record in MARC)
MARCXML = b"<collection>%s</collection>" % b"".join(map(pymarc.record_to_xml, MARC))

CSV = """uri,type,name,variants,born,died,latitude,longitude
https://example.org/1,PER,"Brûlé, Zoë",Zoë Brûlé|Mme Brûlé,1801,1877,,
https://example.org/2,LOC,Saint-Léger,,,,45.5,-0.25
"""
SHEET = [
    Record(
        "PER", "https://example.org/1", "Brûlé, Zoë", ("Zoë Brûlé", "Mme Brûlé"), (), 1801, 1877
    ),
    Record("LOC", "https://example.org/2", "Saint-Léger", latitude=45.5, longitude=-0.25),
]

TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/><standOff>
<listPerson xml:base="https://example.org/index.xml">
 <person xml:id="hq"><persName type="pen">Old Compass</persName>
  <persName type="main"><forename>Hester</forename><surname type="married">Quill</surname>
   <surname type="birth">Marsh</surname></persName>
  <persName type="private">Hetty</persName><birth when="1801-02-03"/><death>in 1877</death>
  <idno type="VIAF">123</idno><idno type="URL">https://example.org/our-source</idno>
  <note>Married <persName>Tom Quill</persName>.</note></person>
 <person xml:id="x" status="embargoed"><persName>Kept Back</persName></person>
</listPerson>
<listPerson type="internal"><person xml:id="y"><persName>Also Kept</persName></person></listPerson>
<listPlace><place xml:id="o"><placeName>Ostria</placeName>
 <place xml:id="e"><settlement>Ely</settlement><location><geo>52,4 0,26</geo></location></place>
</place></listPlace>
<listOrg><org sameAs="https://example.org/b"><orgName>Board of Lights</orgName></org></listOrg>
</standOff></TEI>"""

EAC = """<eac-cpf xmlns="urn:isbn:1-931666-33-4" xmlns:xlink="http://www.w3.org/1999/xlink">
<control><recordId>A7</recordId><maintenanceStatus>new</maintenanceStatus>
<maintenanceAgency><agencyCode>XX-1</agencyCode></maintenanceAgency></control>
<cpfDescription><identity><entityType>person</entityType>
<nameEntry><part>Old Compass</part></nameEntry>
<nameEntry><part localType="forename">Hester</part><part localType="surname">Quill</part>
<authorizedForm>local</authorizedForm></nameEntry></identity>
<description><existDates><dateRange><fromDate standardDate="1801-02-03"/><toDate>1877</toDate>
</dateRange></existDates></description>
<relations><cpfRelation xlink:arcrole="t#mayBeSameAs" xlink:href="https://example.org/other"/>
</relations></cpfDescription></eac-cpf>"""

TURTLE = """@prefix gndo: <https://d-nb.info/standards/elementset/gnd#> .
<https://d-nb.info/gnd/1-X> a gndo:DifferentiatedPerson ;
\towl:sameAs <http://viaf.org/viaf/5> , <https://d-nb.info/gnd/9-9> ;
\tgndo:variantNameEntityForThePerson _:n1 .
_:n1 gndo:surname "Feder" .
<https://d-nb.info/gnd/1-X> gndo:variantNameForThePerson "Feder, \\"Hetti\\"; H." ;
\tgndo:preferredNameForThePerson "F\\u00E9der, Hester" ; gndo:dateOfBirth "1801-02-03"^^xsd:date .
<https://d-nb.info/gnd/2-1> gndo:preferredNameForTheWork "Atlas" .
<https://d-nb.info/gnd/3-1> gndo:preferredNameForThePlaceOrGeographicName "Ely"@de ;
\tgeo:hasGeometry [ geo:asWKT "Point ( -000.260000 +052.400000 )"^^geo:wktLiteral ] .
"""

GEONAMES = (
    '11\t"Ëly\tEly\tELY,Elig,e-li\t-22.5\t17.1\tP\tPPL\tNA\t\t21\t\t\t\t9\t\t1\tUTC\t2020-01-01\n'
)


def claim(value, rank="normal"):
    return {"rank": rank, "mainsnak": {"datavalue": {"value": value}} if value else {}}


def item(number, label, kind, **claims):
    return {
        "id": f"Q{number}",
        "labels": {"mul": {"value": label}},
        "aliases": [],
        "claims": {"P31": [claim({"id": kind})], **claims},
    }


def time(year, precision=11):
    return {"time": f"{year}-01-01T00:00:00Z", "precision": precision}


POINT = {"latitude": 52.4, "longitude": 0.26, "globe": "http://www.wikidata.org/entity/Q2"}
ITEMS = [
    item(
        1,
        "Hester Quill",
        "Q5",
        P569=[claim(time("+1799"), "deprecated"), claim(None), claim(time("+00000001801"))],
        P570=[claim(time("+1900", precision=7))],
        P244=[claim("n11000001")],
    ),
    item(2, "Ely", "Q515", P625=[claim(POINT)], P159=[claim({})], P1082=[claim({"amount": "9"})]),
    item(3, "Ely College", "Q3918", P625=[claim(POINT)]),
    item(4, "Battle of Ely", "Q178561", P625=[claim(POINT)], P585=[claim(time("+1071"))]),
    item(5, "A crater", "Q55818", P625=[claim(POINT | {"globe": "http://example.org/Q405"})]),
]
WIKIDATA = "[\n" + ",\n".join(map(json.dumps, ITEMS)) + "\n]\n"


def graph(number, said, *others):
    nodes = [*others, {"@id": f"{NAMES}{number}", **said}]
    return json.dumps({"@graph": nodes, "@id": f"/authorities/names/{number}"}) + "\n"


def mads(label, kind, state="Authority", **said):
    said = {f"madsrdf:{term}": value for term, value in said.items()}
    return {
        "@type": [f"madsrdf:{state}", f"madsrdf:{kind}"],
        "madsrdf:authoritativeLabel": label,
    } | said


JSON_LD = (
    graph(
        "n11000001",
        mads(
            "Quill, H. T. (Hester Tabitha), Lady, 1801-",
            "PersonalName",
            hasVariant={"@id": "_:v"},
            identifiesRWO={"@id": "rwo"},
        ),
        {"@id": "_:v", "madsrdf:variantLabel": "Marsh, Hester"},
        {"@id": "rwo", "madsrdf:deathDate": {"@id": "_:d"}},
        {"@id": "_:d", "rdfs:label": "(edtf) 1877-05-06"},
        {"@id": f"{NAMES}n11000008", **mads("Quill, Tom", "PersonalName")},
    )
    + graph("n11000002", mads("Quill, H. T. Atlas", "NameTitle"))
    + graph("n11000005", mads("Gone, Away", "PersonalName", "DeprecatedAuthority"))
    + graph(
        "n11000003",
        mads("Ostria. Board", "CorporateName") | {"bflc:marcKey": "1101 $aOstria.$bBoard"},
    )
)

SAMPLES = {
    "csv": CSV.encode(),
    "marc": BINARY,
    "marcxml": MARCXML,
    "tei": TEI.encode(),
    "eac": EAC.encode(),
    "turtle": TURTLE.encode(),
    "geonames": GEONAMES.encode() * 2,
    "wikidata": WIKIDATA.encode(),
    "json-ld": JSON_LD.encode(),
}


def zipped(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("readme.txt", "About these names.")
        archive.writestr("__MACOSX/._names.dat", b"\0\5")
        archive.writestr("dump/names.dat", content)
    return file.getvalue()


@pytest.mark.parametrize(
    "forms",
    [
        "http://id.loc.gov/authorities/names/n7 https://id.loc.gov/rwo/agents/n7.html "
        "https://lccn.loc.gov/n7",
        "http://www.wikidata.org/entity/Q7 https://wikidata.org/wiki/Q7",
        "https://sws.geonames.org/7/ http://www.geonames.org/7/ely.html",
        "https://example.org/a/7 HTTP://Example.org/a/7/ http://www.example.org/a/7.html",
        "https://example.org/list.xml#a7 http://example.org/list.xml#a7",
    ],
)
def test_the_forms_of_an_address_have_one_key_and_other_addresses_another(forms):
    [key] = set(map(same_uri_key, forms.split()))
    assert key not in map(same_uri_key, forms.replace("7", "71").split())


@pytest.mark.parametrize(
    ("dates", "years"),
    {
        "1735-1826.": (1735, 1826),
        "1947-": (1947, None),
        "-1603": (None, 1603),
        "d. 1603": (None, 1603),
        "approximately 1340?-1400": (1340, 1400),
        "1950 June 3-": (1950, None),
        "100-44 B.C.": (-100, -44),
        "63 B.C.-14 A.D.": (-63, 14),
        "active 1850-1870": (None, None),
        "16th cent.": (None, None),
    }.items(),
)
def test_the_years_of_a_heading(dates, years):
    assert life_years(dates) == years


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace("\n", "\r").encode("cp1252"),
        CSV.encode("utf-16"),
        "Our names\n\n" + CSV.replace("\n", "\n,,\n").replace("uri,type", "URI , Type"),
        CSV.replace("1801", "03/02/1801").replace("1877", "1877.0").replace("PER", "person"),
        CSV.replace("https://", "").replace("-0.25", "0.25 W").rstrip(),
        CSV.replace(",", ";").replace("; ", ", ").replace(".5", ",5").replace(".25", ",25"),
    ],
)
def test_a_sheet_as_people_save_it(read, content):
    assert read(content) == SHEET


def test_an_encoding_that_shows_only_late_in_a_file(read, monkeypatch):
    monkeypatch.setattr(streams, "_CHUNK", 70)
    assert read(CSV.encode("cp1252")) == SHEET


@pytest.mark.parametrize(
    ("row", "cause"),
    {
        'https://example.org/3,PER,"Open, Quote': "quotes do not pair",
        "https://example.org/3,PER,Quill, Hester,,,,,,1": "more cells than columns",
        "https://example.org/3,PRE,Quill": "its type is 'PRE'",
        "https://example.org/3,PER,": "its name is empty",
        ",PER,Quill": "its uri is empty",
        "javascript://alert(1),PER,Quill": "no web address",
        "https://example.org/3,PER,Quill,,03-Feb-01": "write a year",
        "https://example.org/3,LOC,Ely,,,,152,0": "no latitude and longitude",
    }.items(),
)
def test_a_bad_row_costs_only_itself(read, row, cause):
    header, rows = CSV.split("\n", 1)
    assert read(f"{header}\n{row}\n{rows}") == SHEET
    [said] = read.said
    assert "names.dat, line 2: " in said
    assert cause in said


def test_a_private_row_stays_out_and_a_local_number_is_no_uri(read):
    sheet = "uri,type,name,x,born,died,private,y\n7,PER,Quill,,1801,1877,,\n8,PER,Marsh,,,,yes,\n"
    [record] = read(sheet.replace(",", "\t"))
    assert (record.id, record.uris) == ("names#7", ())


def test_marc(read):
    quill, board, ely = read(BINARY)
    assert quill == QUILL
    assert (board.type, board.name, board.born) == ("ORG", "Ostria. Board of Lights", 1850)
    assert board.heading == Heading("110", "1", (("a", "Ostria."), ("b", "Board of Lights")), "naf")
    assert (ely.latitude, ely.longitude, ely.qualifiers) == (39.25, -75.5, ("Del.",))
    assert read.said == []


def test_marc_is_the_same_in_every_form(read):
    marc8 = BINARY.replace("e\u0301,".encode(), b"\xe2e, ").replace(b"z  a22", b"z   22")
    prefixed = MARCXML.replace(b"<", b"<m:").replace(b"<m:/", b"</m:")
    wrapped = MARCXML.replace(b"<record", b"<record><header/><record")
    wrapped = wrapped.replace(b"</record>", b"</record></record><!-- <record> -->")
    unmarked, parted = BINARY.replace(b"z  a22", b"z   22"), BINARY.replace(b"\x1d", b"\x1d\r\n")
    for content in (MARCXML, marc8, prefixed, wrapped, unmarked, parted):
        assert read(content) == read(BINARY)


def test_a_gnd_record_gets_its_punctuation_and_its_own_uri(read):
    [record] = read(
        marc(
            "003 DE-101",
            "024 7 $an11000001$2lccn",
            "035   $a(DE-588)1-X",
            "100 1 $aFeder, Hester \x98von\x9c$cFreifrau",
            "548   $a1820-1850$4datw",
            "548   $a1801-1877$4datl",
        ).as_marc()
    )
    assert record.uris == ("https://d-nb.info/gnd/1-X", QUILL.id)
    assert (record.name, record.born, record.died) == ("Feder, Hester von, Freifrau", 1801, 1877)
    assert record.heading.source == "gnd"


def test_a_name_that_several_people_share_is_doubtful(read):
    [record] = read(marc("001 7", f"008 {'b':>33}", "100 1 $aSmith, J.").as_marc())
    assert record.is_doubtful


@pytest.mark.parametrize(
    ("kind", "sound", "damaged", "place"),
    [
        ("marc", b"Marsh", b"Ma\x1esh", "record 1"),
        ("marc", b"Marsh", b"Ma\xffsh", "record 1"),
        ("marcxml", b"Marsh", b"M & <b>", "record 1"),
        ("wikidata", b'"Q1",', b'"Q1"', "line 2"),
        ("wikidata", b'"mainsnak": {}', b'"mainsnak": 1', "line 2"),
        ("json-ld", b'"Marsh, Hester"', b"[" * 5000, "line 1"),
        ("geonames", b"-22.5", b"-222", "line 1"),
        ("turtle", b'"Feder" .', b'"Feder .', "line 2"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_record_costs_only_itself(read, kind, sound, damaged, place):
    whole = read(SAMPLES[kind])
    assert read(SAMPLES[kind].replace(sound, damaged, 1)) == whole[1:]
    [said] = read.said
    assert f"names.dat, {place}: " in said


def test_json_ld(read):
    quill, board = read(JSON_LD)
    assert (quill.id, quill.born, quill.died) == (QUILL.id, 1801, 1877)
    assert quill.variants == ("Marsh, Hester",)
    parts = [("a", "Quill, H. T."), ("q", "(Hester Tabitha),"), ("c", "Lady,"), ("d", "1801-")]
    assert quill.heading == Heading("100", "1", tuple(parts), "naf")
    assert board.heading == Heading("110", "1", (("a", "Ostria."), ("b", "Board")), "naf")


def test_one_record_as_id_loc_gov_serves_it(read):
    nodes = json.loads(JSON_LD.partition("\n")[0])["@graph"]
    nodes[-1]["madsrdf:adminMetadata"] = []
    expanded = json.dumps(nodes, indent=1).replace("madsrdf:", "http://www.loc.gov/mads/rdf/v1#")
    assert read(expanded) == read(JSON_LD)[:1]


def test_skos_is_typed_by_the_form_of_its_headings(read):
    types = {
        "Quill, Hester, 1801-1877": "PER",
        "Church, Hester T.": "PER",
        "Ely (N.Y.)": "LOC",
        "Ostria. Department of Lights": "ORG",
        "Quill, Hester, 1801-1877. Atlas": None,
        "Lights (Motion picture)": None,
        "Ostria. Atlas of lights": None,
    }
    said = {"skos:altLabel": {"@value": "Other"}, "skosxl:altLabel": {"@id": "_:x"}}
    records = read("".join(graph("n1", {"skos:prefLabel": label} | said) for label in types))
    assert {r.name: r.type for r in records} == {name: t for name, t in types.items() if t}
    assert records[0].variants == ("Other",)


def test_wikidata(read):
    quill, ely, college = read(WIKIDATA)
    assert quill == Record(
        "PER", "http://www.wikidata.org/entity/Q1", "Hester Quill", (), (QUILL.id,), 1801
    )
    assert (ely.type, ely.latitude, ely.longitude, college.type) == ("LOC", 52.4, 0.26, "ORG")
    assert read(json.dumps({"entities": {"Q1": ITEMS[0]}})) == [quill]
    assert read(WIKIDATA.removesuffix("]\n")) == [quill, ely, college]
    assert "no closing ]" in read.said[0]


def test_geonames(read):
    [ely] = read(GEONAMES)
    assert (ely.id, ely.name, ely.variants) == (
        "https://sws.geonames.org/11/",
        '"Ëly',
        ("Ely", "Elig"),
    )
    assert (ely.latitude, ely.longitude, ely.description) == (-22.5, 17.1, "PPL in NA.21")
    assert read("NA.21\tOstria\tOstria\t12\n") == [
        Record("LOC", "https://sws.geonames.org/12/", "Ostria")
    ]


def test_turtle(read):
    feder, ely = read(TURTLE)
    assert feder.uris == ("https://d-nb.info/gnd/1-X", "http://viaf.org/viaf/5")
    assert (feder.name, feder.variants, feder.born) == (
        "Féder, Hester",
        ('Feder, "Hetti"; H.',),
        1801,
    )
    assert (ely.type, ely.latitude, ely.longitude) == ("LOC", 52.4, -0.26)


def test_eac(read):
    expected = Record("PER", "(XX-1)A7", "Quill, Hester", ("Old Compass",), (), 1801, 1877)
    assert read(EAC) == [expected]
    assert read(EAC.replace("mayBeSameAs", "sameAs"))[0].id == "https://example.org/other"
    assert read(EAC.replace(">new<", ">deleted<")) == []
    second = (
        EAC.replace("eac-cpf", "eac")
        .replace("<entityType>person</entityType>", '<entityType value="person"/>')
        .replace("<authorizedForm>local</authorizedForm>", "")
        .replace("<nameEntry><part l", '<nameEntry status="authorized"><part l')
    )
    assert read(second) == [expected]
    assert read(second.replace("<nameEntry>", '<nameEntry audience="internal">'))[0].variants == ()
    assert read(second.replace("<cpfDescription>", '<cpfDescription audience="internal">')) == []


def test_tei(read):
    assert read(TEI) == [
        Record(
            "PER",
            "https://example.org/index.xml#hq",
            "Quill, Hester",
            ("Marsh, Hester", "Old Compass"),
            ("http://viaf.org/viaf/123",),
            1801,
            1877,
        ),
        Record("LOC", "names#e", "Ely", latitude=52.4, longitude=0.26),
        Record("LOC", "names#o", "Ostria"),
        Record("ORG", "https://example.org/b", "Board of Lights"),
    ]


def test_xml_cannot_pull_in_another_file(read, tmp_path):
    (other := tmp_path / "other.txt").write_text("Elsewhere")
    doctype = f'<!DOCTYPE TEI [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    with pytest.raises(UnreadableFileError, match="not well-formed"):
        read(doctype + TEI.replace("Ostria", "&other;"))


@pytest.mark.parametrize("kind", SAMPLES)
def test_packing_and_the_size_of_chunks_change_nothing(read, kind, monkeypatch):
    expected = read(SAMPLES[kind])
    monkeypatch.setattr(streams, "_CHUNK", 211)
    for pack in (gzip.compress, bz2.compress, lzma.compress, zipped):
        assert read(pack(SAMPLES[kind])) == expected
        assert read.said == []
        with pytest.raises(UnreadableFileError, match="cut off"):
            read(pack(SAMPLES[kind])[:-9])


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_file_that_is_cut_off_is_refused(read, kind):
    with pytest.raises(UnreadableFileError, match="cut off"):
        read(SAMPLES[kind][:-25])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("Dear Sir,\n", "no authority file"),
        ("uri,name\nhttps://example.org/1,Quill\n", "needs the columns"),
        ("uri,type,name\n", "no record"),
        ("uri,type,name\n" + "x" * 600_000, "has over 300,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_authority_file_is_refused_with_the_cause(read, content, cause, monkeypatch):
    monkeypatch.setattr(streams, "LARGEST_RECORD", 300_000)
    with pytest.raises(UnreadableFileError, match=cause):
        read(content)


@settings(max_examples=200)
@given(st.sampled_from(list(SAMPLES)), st.randoms(use_true_random=False))
def test_damage_gives_records_that_can_be_stored_or_a_refusal(read, kind, random):
    content = bytearray(SAMPLES[kind])
    for _ in range(3):
        at = random.randrange(len(content))
        content[at : at + random.randrange(3)] = random.choice(
            [b"", b'"', b"\0", b"<", b"\n", b"7"]
        )
    try:
        records = read(bytes(content))
    except UnreadableFileError:
        return
    for record in records:
        assert record.id
        assert record.name.encode().strip()
        assert "\0" not in record.id + record.name
