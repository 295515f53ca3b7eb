import csv
import io
import json
import re
from dataclasses import replace
from fnmatch import fnmatch
from itertools import pairwise

import jsonschema
import pymarc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from sqlalchemy import event

from libner.documents import Box, Document, Page
from libner.exports import conll, solr, tei
from libner.exports.formats import STREAM_FORMATS, ExportSettings, stream_export
from libner.index.corrections import curation
from libner.index.database import open_index
from libner.index.exported import WholeDocument
from libner.index.search import SearchQuery
from libner.readers import Limits, read
from libner.training.corpora import read_corpus
from tests.indexes import exported_documents, marked, write_index

TEI = {"t": "http://www.tei-c.org/ns/1.0"}
VIAF, GEONAMES = "http://viaf.org/viaf/1", "https://sws.geonames.org/2988507/"
HOSTILE = ["<script>alert(1)</script>", "=1+1", "'; -- Smith", 'A & "B" \x0b\uffff C', "@SUM(A1)"]


def letter():
    document = marked(
        "[William Seward|PER|0.9] wrote to [John Bigelow|PER|0.5] in [Paris|LOC].\n\n"
        "The [Senate|ORG] met, and [Paris|LOC] heard of [Gettysburg|EVENT].",
        title="A dispatch",
        creator="Seward, William Henry",
        date="1865-04",
        language="en",
        identifier="ms 12",
        url="https://library.example/item/12",
    )
    document.mentions[2] = replace(document.mentions[2], authority=GEONAMES)
    document.layout.pages += [Page(0, 1, "iv"), Page(document.text.index("Bigelow"), 2)]
    document.layout.add_word(0, 7, 0, Box(1, 0.75, 0.125, 0.125, 0.025))
    document.layout.add_word(8, 14, 1, Box(1, 0.125, 0.25, 0.25, 0.025))
    return document


@pytest.fixture
def export(libner, db):
    write_index(
        db, {"a.txt": letter(), "b.txt": "[Mary Seacole|PER] left Jamaica's [Kingston|LOC]."}
    )

    def run(format, *arguments, **options):
        return libner("export", "--db", db, "--format", format, *arguments, **options).stdout

    return run


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def records_of(text):
    return pymarc.parse_xml_to_array(io.BytesIO(text.encode()), strict=True)


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def saved(path, text):
    path.write_text(text)
    return path


def spans_of(document):
    words = [word for sentence in document.sentences for word in sentence]
    return [(" ".join(words[span.start : span.end]), span.type) for span in document.spans]


def test_json_lines_follow_the_schema(export, root):
    schema = json.loads((root / "schemas/document.schema.json").read_text())
    first, second = lines_of(export("jsonl"))
    jsonschema.validate(first, schema | {"additionalProperties": False})
    assert (first["text"], second["path"]) == (letter().text, "b.txt")
    assert [first["text"][m["start"] : m["end"]] for m in first["mentions"]] == [
        mention["text"] for mention in first["mentions"]
    ]


def test_a_search_chooses_documents_and_a_least_score_their_mentions(export, libner, db):
    assert [d["path"] for d in lines_of(export("jsonl", "--entity", "LOC:Kingston"))] == ["b.txt"]
    [found] = lines_of(export("jsonl", "wrote", "--from", "1860s", "--min-score", 0.8))
    assert "John Bigelow" not in [mention["name"] for mention in found["mentions"]]
    assert len(found["mentions"]) == 5
    assert "no name 'LOC:Pariss'" in libner("export", "--db", db, "--entity", "LOC:Pariss").stderr


def test_corrections_are_applied(export, db):
    before = lines_of(export("jsonl"))[0]
    assert [m["authority"] for m in before["mentions"] if m["type"] == "LOC"] == [GEONAMES, None]
    with open_index(db) as connection:
        curation.rename(connection, "PER:William Seward", "William Henry Seward")
        curation.block(connection, ["ORG:Senate"])
        curation.retype(connection, "EVENT:Gettysburg", "LOC")
        curation.set_authority(connection, "LOC:Paris", VIAF)
        curation.reject(connection, before["id"], before["mentions"][1]["start"])
    assert [
        (m["type"], m["name"], m["authority"]) for m in lines_of(export("jsonl"))[0]["mentions"]
    ] == [
        ("PER", "William Henry Seward", None),
        ("LOC", "Paris", GEONAMES),  # the file's own link for this mention stands
        ("LOC", "Paris", VIAF),
        ("LOC", "Gettysburg", None),
    ]


def test_csv_has_a_row_for_each_mention_and_a_file_opens_in_excel(export, tmp_path):
    rows = rows_of(export("csv"))
    assert len(rows) == 8
    assert rows[-1]["context"] == "Mary Seacole left Jamaica's Kingston."
    wanted = {"collection": "letters", "name": "William Seward", "page_label": "iv", "score": "0.9"}
    assert wanted.items() <= rows[0].items()
    export("csv", "--output", tmp_path / "names.csv")
    assert (tmp_path / "names.csv").read_bytes().startswith(b"\xef\xbb\xbfcollection,")


def test_conll_is_read_back_for_training(export, db, tmp_path):
    write_index(db, {"c.txt": marked("Zola vit à Paris.", language="fr")})
    first, second = read_corpus(saved(tmp_path / "t.conll", export("conll"))).documents
    assert spans_of(first) == [(letter().text[m.start : m.end], m.type) for m in letter().mentions]
    assert second.sentences == [["Mary", "Seacole", "left", "Jamaica", "'s", "Kingston", "."]]


def test_tei_is_read_back_with_its_names_pages_and_header(export, tmp_path):
    text = export("tei")
    first, _ = read(saved(tmp_path / "t.xml", text), tmp_path, Limits(), pytest.fail)
    original = letter()
    assert (first.text, first.metadata) == (
        original.text,
        replace(original.metadata, date_text="1865-04"),
    )
    assert [page[:2] for page in first.layout.pages] == [page[:2] for page in original.layout.pages]
    assert first.mentions[:5] == [
        replace(m, score=1, source="document") for m in original.mentions[:5]
    ]
    assert etree.XML(text.encode()).xpath("//t:name/@type", namespaces=TEI) == ["EVENT"]


def test_a_page_that_turns_at_a_hyphen_keeps_it_in_tei(libner, sqlite_db, tmp_path):
    document = marked("He sailed to [New-York|LOC] in May.")
    document.layout.pages += [Page(0, 1), Page(document.text.index("York"), 2)]
    write_index(sqlite_db, {"a.txt": document})
    text = libner("export", "--db", sqlite_db, "--format", "tei").stdout
    [back] = read(saved(tmp_path / "t.xml", text), tmp_path, Limits(), pytest.fail)
    assert back.text == document.text


def test_a_curators_name_replaces_those_that_it_overlaps(export, db, tmp_path):
    with open_index(db) as connection:
        curation.add_names(connection, ["ORG:Bigelow in Paris"])
    first = read_corpus(saved(tmp_path / "t.conll", export("conll"))).documents[0]
    found = lines_of(export("jsonl"))[0]["mentions"]
    assert all(one["end"] <= other["start"] for one, other in pairwise(found))
    assert spans_of(first) == [(mention["text"], mention["type"]) for mention in found]


def test_marc_records_have_subjects_and_true_lengths(export):
    first, second = records_of(export("marcxml"))
    assert (first["001"].data, first.title) == ("ms 12", "A dispatch")
    assert second["035"]["a"] == f"(libner){second['001'].data}"
    assert [(f.tag, "".join(f.indicators), f["a"], f.get("0")) for f in first.subjects] == [
        ("651", " 4", "Paris", GEONAMES),
        ("610", "24", "Senate", None),
        ("600", "14", "Bigelow, John", None),
        ("600", "14", "Seward, William", None),
        ("653", "  ", "Gettysburg", None),
    ]
    assert str(first.leader).encode() == first.as_marc()[:24]
    assert [f["a"] for f in records_of(export("marcxml", "--max-subjects", 1))[0].subjects] == [
        "Paris"
    ]


def test_a_marc_record_keeps_within_the_limits_of_the_format(libner, sqlite_db):
    places = " ".join(f"[Côte {n}|LOC]" for n in (*range(5000), 4999))
    write_index(sqlite_db, {"a.txt": marked(places, title="é" * 9000, creator="é" * 9000)})
    result = libner("export", "--db", sqlite_db, "--format", "marcxml")
    [record] = records_of(result.stdout)
    assert 99_900 < len(record.as_marc()) == int(record.leader[:5])
    assert len(pymarc.Record(record.as_marc()).fields) == len(record.fields)
    assert record["651"]["a"] == "Côte 4999"
    assert "too long" in result.stderr


def test_solr_fields_are_blacklights(export):
    first, second = json.loads(export("solr"))
    assert first["person_ssim"] == ["John Bigelow", "William Seward"]
    assert (first["name_event_ssim"], first["authority_ssim"]) == (["Gettysburg"], [GEONAMES])
    assert (first["year_isi"], first["title_tsim"]) == (1865, ["A dispatch"])
    for field, value in (*first.items(), *second.items()):
        many = any(fnmatch(field, suffix) for suffix in ("format", "*_ssim", "*_tsim", "*_timv"))
        assert many or field == "id" or field.endswith(("_si", "_ssi", "_isi"))
        assert isinstance(value, list) == many


def test_solr_documents_fill_the_stock_facets_sorts_and_display(export):
    first, second = json.loads(export("solr"))
    wanted = {
        "format": ["text"],
        "pub_date_si": "1865",
        "pub_date_ssim": ["1865"],
        "published_ssim": ["1865-04"],
        "title_si": "dispatch",
        "author_si": "seward william henry",
        "subject_geo_ssim": ["Paris"],
        "subject_ssim": ["Gettysburg", "Senate", "John Bigelow", "William Seward"],
        "subject_tsim": ["Paris", "Gettysburg", "Senate", "John Bigelow", "William Seward"],
    }
    assert {field: first[field] for field in wanted} == wanted
    assert second["title_tsim"] == ["b.txt"]
    assert second.keys().isdisjoint({"pub_date_si", "author_si", "published_ssim", "year_isi"})


def test_a_records_creator_is_no_subject_in_solr(libner, sqlite_db):
    record = marked("[Ann Veal|PER] on [Ida Roe|PER]", format="marc")
    record.mentions[0] = replace(record.mentions[0], source="document", role="creator")
    write_index(sqlite_db, {"a.xml": record})
    [found] = libner.json("export", "--db", sqlite_db, "--format", "solr")
    assert found["person_ssim"] == ["Ann Veal", "Ida Roe"]
    assert found["subject_ssim"] == found["subject_tsim"] == ["Ida Roe"]


@pytest.mark.parametrize(
    ("title", "language", "key"),
    [
        ("“The Œuvre of O’Neill”", None, "oeuvre of oneill"),
        ("An 'Été' [sic]", "en", "ete sic"),
        ("A Coruña", "gl", "a coruna"),
        ("A. B. Cole", "en", "a b cole"),
        ("Theory", "en", "theory"),
        ("A ?", "en", "a"),
        ("???", "en", None),
    ],
)
def test_solr_sorts_a_title_as_a_catalogue_files_it(title, language, key):
    document = marked("Text.", title=title, language=language)
    fields = document.as_json("a") | {"id": "1", "collection": "c", "mentions": []}
    pieces = solr.write([WholeDocument(fields, [], 1, "base")], ExportSettings())
    assert json.loads("".join(pieces))[0].get("title_si") == key


def regions(export, *arguments, **options):
    page = json.loads(export("annotations", "--from", 1865, *arguments, **options))
    return [(one["source"], one["selector"]["value"]) for one in page["items"][0]["target"][:-1]]


def test_annotations_select_the_text(export):
    page = json.loads(export("annotations"))
    assert len({item["id"] for item in page["items"]}) == 8
    paris = page["items"][2]
    assert [body.get("value") or body["source"] for body in paris["body"]] == [
        "Paris",
        "LOC",
        GEONAMES,
    ]
    quote, position = paris["target"]["selector"]
    assert letter().text[position["start"] : position["end"]] == quote["exact"] == "Paris"
    assert quote["prefix"] + "Paris" + quote["suffix"] in letter().text
    assert regions(export, "--canvas", "https://library.example/{identifier}/p{page:03}") == [
        ("https://library.example/ms%2012/p001", "xywh=percent:75,12.5,12.5,2.5"),
        ("https://library.example/ms%2012/p001", "xywh=percent:12.5,25,25,2.5"),
    ]


@pytest.mark.parametrize("version", [2, 3])
def test_a_manifest_gives_canvases_and_pixels(export, tmp_path, version):
    key = "id" if version == 3 else "@id"
    canvases = [
        {key: f"https://library.example/c{n}", "width": 800, "height": 2000} for n in (1, 2)
    ]
    manifest = {"items": canvases} if version == 3 else {"sequences": [{"canvases": canvases}]}
    (tmp_path / "a.json").write_text(json.dumps(manifest), encoding="utf-8-sig")
    assert regions(export, "--manifest", tmp_path / "{stem}.json") == [
        ("https://library.example/c1", "xywh=600,250,100,50"),
        ("https://library.example/c1", "xywh=100,500,200,50"),
    ]
    page = json.loads(export("annotations", "--manifest", tmp_path / "a.json"))
    assert page["items"][2]["target"][0]["source"] == "https://library.example/c2"


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--manifest gone.json", 3, "a.txt: cannot open gone.json"),
        ("--manifest index.sqlite", 3, "is no IIIF manifest"),
        ("--canvas https://library.example/{record}", 3, "a.txt: it has no record"),
        ("--canvas https://library.example/{leaf}", 1, "it may use {id}"),
        ("--canvas page{page}", 1, "is no URI"),
        ("--manifest https://library.example/m.json", 1, "not fetched"),
        ("--max-subjects 3", 1, "--format marcxml"),
    ],
)
def test_a_wrong_setting_gets_one_line(libner, sqlite_db, monkeypatch, options, status, cause):
    write_index(sqlite_db, {"a.txt": letter()})
    monkeypatch.chdir(sqlite_db.parent)
    arguments = ["--db", sqlite_db, "--format", "annotations", *options.split()]
    [line] = libner("export", *arguments, status=status).stderr.splitlines()
    assert cause in line


def test_hostile_names_stay_text(libner, db):
    names = marked(" and ".join(f"[{name}|MISC]" for name in HOSTILE))
    names.mentions[0] = replace(names.mentions[0], type="a <b>", authority='http://x.example/"a b"')
    names.metadata.title, names.metadata.identifier = HOSTILE[1], HOSTILE[3]
    write_index(db, {"=cmd.txt": names})
    found = {f: libner("export", "--db", db, "--format", f).stdout for f in STREAM_FORMATS}
    legal = [re.sub("[\x0b\uffff]", "\ufffd", name) for name in HOSTILE]
    assert etree.XML(found["tei"].encode()).xpath("//t:name/text()", namespaces=TEI) == legal
    assert len(records_of(found["marcxml"])[0].subjects) == len(HOSTILE)
    assert "<script" not in found["tei"] + found["marcxml"]
    cells = [cell for row in rows_of(found["csv"]) for cell in row.values()]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    targets = [item["target"] for item in json.loads(found["annotations"])["items"]]
    assert [target["selector"][0]["exact"] for target in targets] == HOSTILE
    assert json.loads(found["solr"])[0]["title_tsim"] == ["=1+1"]
    assert {len(line.split()) for line in found["conll"].splitlines()} == {0, 2}


def test_the_public_gets_only_names_and_counts_of_a_restricted_collection(export, libner, db, root):
    libner("collection", "letters", "--db", db, "--restricted")
    for format in STREAM_FORMATS:
        text = export(format, "--public")
        assert not re.search("wrote|heard|Jamaica|xywh", text)
        assert ("Kingston" in text) == (format not in ("conll", "geojson"))
    first = lines_of(export("jsonl", "--public"))[0]
    schema = json.loads((root / "schemas/document.schema.json").read_text())
    jsonschema.validate(first, schema | {"additionalProperties": False})
    assert first["names"][0] == {
        "type": "LOC",
        "name": "Paris",
        "authority": GEONAMES,
        "mentions": 2,
        "entity": lines_of(export("jsonl"))[0]["mentions"][2]["entity"],
        "role": "subject",
        "latitude": None,
        "longitude": None,
    }
    assert export("jsonl", "--public", "wrote") == ""
    assert "wrote" in export("jsonl")


def test_an_empty_result_is_still_a_whole_file(export):
    assert json.loads(export("solr", "absent")) == []
    assert json.loads(export("annotations", "absent"))["items"] == []
    assert records_of(export("marcxml", "absent")) == rows_of(export("csv", "absent")) == []
    assert etree.XML(export("tei", "absent").encode()).tag.endswith("}TEI")


def test_short_records_are_fetched_many_at_a_time_and_only_when_needed(db):
    write_index(db, {f"{n:04}.txt": f"[Dover|LOC] {n}" for n in reversed(range(1200))})
    statements = []
    with open_index(db) as connection:
        event.listen(connection, "before_execute", lambda *call: statements.append(call[1]))
        documents = exported_documents(connection, SearchQuery(public=True))
        texts = [next(documents)["text"]]
        assert len(statements) == 4
        texts += [document["text"] for document in documents]
        assert len(statements) == 10
        assert "".join(stream_export(connection, "conll")).count("B-LOC") == 1200
    assert texts == [f"Dover {n}" for n in range(1200)]


@st.composite
def documents(draw):
    """Names and pages that begin and end anywhere: inside words, across sentences."""
    parts = st.sampled_from(["Ada", "St.", " ", " ", ". ", "-", "'s", "é", "<", "&", "\n\n", "𝔄"])
    text = "".join(draw(st.lists(parts, min_size=2, max_size=25)))
    letters = [at for at, sign in enumerate(text) if sign.isalnum()] or [None]
    places = st.lists(st.sampled_from(letters), unique=True).map(lambda p: sorted(set(p) - {None}))
    edges = draw(places)
    name = {"type": "PER", "name": "Ada", "authority": None, "score": 1.0, "source": "model"}
    found = [
        name | {"start": a, "end": b + 1} for a, b in zip(edges[::2], edges[1::2], strict=False)
    ]
    fields = Document("text", text).as_json("a") | {"id": "1", "collection": "c", "mentions": found}
    return WholeDocument(fields, [Page(at, 1) for at in draw(places)], 1, "base")


@settings(max_examples=150)
@given(documents())
def test_any_spans_come_back_from_tei_and_conll(tmp_path_factory, document):
    wanted = ["".join(document.text[m["start"] : m["end"]].split()) for m in document.mentions]
    tree = etree.XML("".join(tei.write([document], ExportSettings())).encode())
    names = tree.iterfind(".//t:persName", TEI)
    assert ["".join("".join(name.itertext()).split()) for name in names] == wanted
    paragraphs = tree.iterfind(".//t:body/t:p", TEI)
    assert "".join("".join(p.itertext()) for p in paragraphs).replace(
        "\n", ""
    ) == document.text.replace("\n", "")
    if wanted:
        path = tmp_path_factory.getbasetemp() / "any.conll"
        [back] = read_corpus(
            saved(path, "".join(conll.write([document], ExportSettings())))
        ).documents
        letters = [re.sub(r"\W", "", name) for name in wanted]
        assert [re.sub(r"\W", "", name) for name, _ in spans_of(back)] == letters
