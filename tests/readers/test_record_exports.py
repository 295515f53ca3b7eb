"""Binary MARC, and the CSV files that repositories export."""

import pytest

from libner.readers import NoTextError, UnreadableError, UnsupportedError
from tests.readers.checks import names
from tests.readers.drive_samples import iso2709
from tests.readers.samples import SAMPLES, marc


def record(title, leader="00000nam a2200000 a 4500", more=""):
    field = f'<datafield tag="245" ind1="0" ind2="0"><subfield code="a">{title}</subfield>'
    return f"<record><leader>{leader}</leader>{field}</datafield>{more}</record>"


def test_binary_marc_gives_what_marcxml_gives(shelf):
    def seen(name):
        return [
            (d.as_json(""), d.mentions, d.text_language) for d in shelf.read("a", SAMPLES[name])
        ]

    assert seen("books.mrc") == seen("marc.xml")


@pytest.mark.parametrize("written", [b"Bront\xe8e  ", "Brontë  ".encode(), b"Bront&#x00EB;"])
def test_what_a_leader_calls_marc_8(shelf, written):
    data = iso2709(marc(record("x" * len(written)))).replace(b"x" * len(written), written)
    assert shelf.one("a.mrc", data[:9] + b" " + data[10:]).text == "Brontë"


def test_private_marc_stays_out(shelf):
    note = '<datafield tag="541" ind1="0" ind2=" "><subfield code="a">Walker</subfield></datafield>'
    deleted = record("Hull", "00000dam a2200000 a 4500")
    assert shelf.one("a.mrc", iso2709(marc(record("York", more=note), deleted))).text == "York"
    with pytest.raises(NoTextError, match="deleted"):
        shelf.read("a.mrc", iso2709(marc(deleted)))


def test_a_damaged_marc_record_costs_only_itself(shelf):
    one, two, three = (iso2709(marc(record(title))) for title in ("York", "Hull", "Leeds"))
    documents = shelf.read("a.mrc", b"\r\n".join([one, two[:20] + two[25:], b"99999" + three[5:]]))
    assert [document.text for document in documents] == ["York", "Leeds"]
    assert "MARC records (2)" in shelf.warnings[0]


EXPORTS = {
    "dspace.csv": "id,collection,dc.contributor.author[],dc.date.accessioned,dc.date.issued,"
    "dc.description.provenance[en],dc.description[en],dc.title[],"
    "dc.title[en_US],dc.identifier.uri\n"
    '7,1/2,"Lister, Anne::abc::600||Walker, Ann",2019-01-01T10:00:00Z,1834,Secret,At York.,,'
    "Diary,https://example.org/7\n",
    "omeka.csv": "Item Id,Item URI,Dublin Core:Title,Dublin Core:Creator,Dublin Core:Date,"
    "Dublin Core:Provenance,Item Type Metadata:Text,public\n"
    '7,https://example.org/7,Diary,"Lister, Anne^^Walker, Ann",1834,Secret,<p>At York.</p>,1\n'
    "8,,Secret,,,,,0\n",
    "omeka-s.csv": "o:id;url;o:is_public;dcterms:title;dcterms:creator;dcterms:created;"
    "dcterms:description\n"
    "7;https://example.org/7;1;Diary;Lister, Anne | Walker, Ann;1834;At York.\n",
    "contentdm.txt": "Diaries\n\nTitle\tCreator\tCreator\tDescription\tDate\tStaff Notes\t"
    "Date created\t"
    "Date modified\tURL\tCONTENTdm number\n"
    'Diary\tLister, Anne\tWalker, Ann\t"Home" At York.\t1834\tSecret\t2014-04-01\t2018-02-22\t'
    "https://example.org/7\t7\n",
    "islandora.csv": "node_id,title,field_linked_agent,field_edtf_date_issued,field_description,"
    "field_subject,field_private_note,url,published\n"
    '7,Diary,"relators:aut:person:Lister, Anne|relators:aut:person:Walker, Ann",1834,At York.,'
    "12|13,Secret,https://example.org/7,1\n8,Secret,,,,,,,0\n",
    "bepress.csv": "Exported on Monday\n\ntitle,abstract,author1_fname,author1_lname,author1_email,"
    "author2_fname,author2_lname,publication_date,calc_url,context_key\n"
    "Diary,At York.,Anne,Lister,secret@example.org,Ann,Walker,1834,https://example.org/7,7\n,,\n",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_a_row_of_an_export_is_a_document(shelf, name):
    document = shelf.one(name, EXPORTS[name])
    own = document.metadata
    assert (document.record, document.format, document.file_kind) == ("7", "csv", "sheets")
    assert (own.title, own.date, own.url) == ("Diary", "1834", "https://example.org/7")
    assert own.creator == "Lister, Anne; Walker, Ann"
    assert names(document) == [("PER", "Lister, Anne"), ("PER", "Walker, Ann")]
    assert {mention.role for mention in document.mentions} == {"creator"}
    assert document.text.endswith("At York.") and "secret" not in document.text.lower()


def test_rows_without_an_id_keep_their_records_when_sorted(shelf):
    def records(*rows):
        text = "\n".join(["title,creator,subject,date", *rows])
        return {one.metadata.title: one.record for one in shelf.read("a.csv", text)}

    assert records("Diary,,,", "Map,,,").items() < records("Map,,,", "Deed,,,", "Diary,,,").items()


def test_a_row_whose_cells_have_shifted_is_left_out(shelf):
    header = "dc.title,dc.description.provenance,dc.description\n"
    assert shelf.one("a.csv", f"{header}Map, old,Secret,York\nDiary,,\n").text == "Diary"
    assert "line 2" in shelf.warnings[0]
    with pytest.raises(UnreadableError, match="line 2"):
        shelf.read("a.csv", f'{header}"Map,Secret,York\nDiary,,\n')


@pytest.mark.parametrize(
    "header",
    [
        "Title,First Name,Last Name,Notes,Language",
        "path,title,creator,date,language,description",
        "file,title,creator,date,identifier",
        "",
    ],
)
def test_any_other_sheet_is_skipped_with_the_cause(shelf, header):
    with pytest.raises(UnsupportedError) as raised:
        shelf.read("a.csv", f"{header}\na,b,c,d,e\n")
    assert "no repository's export" in raised.value.cause


def test_prose_that_names_columns_is_text(shelf):
    text = "Give your name, title, field of study, and so on.\nWe use dc.date, dc.title, and more."
    assert shelf.one("a.txt", text).format == "text"


@pytest.mark.parametrize("last", ["Total,,2", "TOTAL: 2 items,,", ",Grand total,=COUNT(A2:A3)"])
def test_a_row_of_totals_is_no_document(shelf, last):
    sheet = f"dc.title,dc.subject,dc.description\nTotal war,,\nTotal,Oil,1990\n{last}\n"
    assert [one.metadata.title for one in shelf.read("a.csv", sheet)] == ["Total war", "Total"]
