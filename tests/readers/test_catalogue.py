import tracemalloc

import pytest

from libner.readers import Limits, NoTextError, UnreadableError, read
from tests.readers.checks import names
from tests.readers.samples import DUBLIN_CORE, MODS, SAMPLES, marc, marc_record, oai


def test_marc(shelf):
    first, second = shelf.read("a.xml", SAMPLES["marc.xml"])
    assert (first.format, first.record, second.record) == ("marc", "a1", "a2")
    assert names(first) == [("PER", "Seacole, Mary, 1805-1881"), ("LOC", "Jamaica")]
    assert first.mentions[0].authority == "https://example.org/names/1"
    metadata = first.metadata
    assert (metadata.title, metadata.language) == ("Wonderful adventures", "en")
    assert (metadata.date, metadata.date_text) == ("1857", "[1857?]")


def test_marc_date_from_the_fixed_field(shelf):
    record = marc_record("a").replace("[1857?]", "n.d.").replace("s1857    ", "m18571860")
    metadata = shelf.one("a.xml", record).metadata
    assert (metadata.date, metadata.date_end) == ("1857", "1860")


def test_mods(shelf):
    document = shelf.one("a.xml", MODS)
    assert document.text == "The Professor\n\nBrontë, Charlotte\n\nBrussels\n\nHaworth"
    assert names(document) == [
        ("PER", "Brontë, Charlotte"),
        ("LOC", "Brussels"),
        ("LOC", "Haworth"),
    ]
    assert (document.record, document.metadata.date, document.metadata.date_end) == (
        None,
        "1846",
        "1857",
    )


def test_oai_with_dublin_core(shelf):
    document = shelf.one("a.xml", SAMPLES["oai.xml"])
    assert (document.record, document.metadata.date, document.metadata.language) == (
        "oai:1",
        "1862",
        "fr",
    )
    assert document.text == "Les Misérables\n\nHugo, Victor, 1802-1885"


@pytest.mark.parametrize(
    ("payload", "format_"),
    [(MODS, "mods"), (marc_record("a"), "marc"), ("<a><b>York</b></a>", "xml")],
)
def test_oai_wraps_any_schema(shelf, payload, format_):
    header = "<header><identifier>x</identifier></header>"
    record = f"<record>{header}<metadata>{payload}</metadata></record>"
    document = shelf.one("a.xml", oai(f"<GetRecord>{record}</GetRecord>"))
    assert (document.format, document.record) == (format_, "x")


def test_oai_error(shelf):
    with pytest.raises(NoTextError, match="noRecordsMatch"):
        shelf.read("a.xml", oai('<error code="noRecordsMatch"/>'))


def test_records_are_unique_and_stable(shelf):
    documents = shelf.read("a.xml", marc(*map(marc_record, ["a", "a", "a~2", "b" * 900])))
    records = [document.record for document in documents]
    assert len(set(records)) == 4 and max(map(len, records)) <= 500
    alone = shelf.one("b.xml", f"<records>{MODS}</records>")
    assert shelf.read("c.xml", f"<records>{DUBLIN_CORE}{MODS}</records>")[1].record == alone.record


def test_records_are_streamed(shelf):
    path = shelf.put("a.xml", marc(*map(marc_record, range(5000)))[:-500])
    documents = read(path, shelf.root, Limits(), shelf.warnings.append)
    next(documents)  # long before the damage at the end is seen
    tracemalloc.start()
    try:
        assert next(documents).record == "1"
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 10
    finally:
        tracemalloc.stop()


def test_a_cut_off_file_of_records_fails(shelf):
    with pytest.raises(UnreadableError, match="cut off"):
        shelf.read("a.xml", SAMPLES["marc.xml"][:-100])


def datafield(tag, *subfields, second=" "):
    inner = "".join(f'<subfield code="{text[0]}">{text[1:]}</subfield>' for text in subfields)
    return f'<datafield tag="{tag}" ind2="{second}">{inner}</datafield>'


def test_marc_fields_of_a_full_record(shelf):
    fields = (
        datafield(245, "a\x98The\x9c Cossacks", "h[microform] :", "ba tale /"),
        datafield(264, "c©1950", second="4"),
        datafield(264, "c1957, c1950.", second="1"),
        datafield(505, "tThe Nose", "rNikolai Gogol", "tMumu"),
        datafield(800, "aTurgenev, Ivan."),
        datafield(880, "6100-01/(N", "aТолстой, Лев."),
    )
    document = shelf.one("a.xml", marc(f"<record>{''.join(fields)}</record>"))
    metadata = document.metadata
    assert (metadata.title, metadata.date) == ("The Cossacks : a tale", "1957")
    assert document.text.split("\n\n")[1:4] == ["The Nose", "Nikolai Gogol", "Mumu"]
    assert names(document) == [("PER", "Turgenev, Ivan"), ("PER", "Толстой, Лев")]


@pytest.mark.parametrize(
    ("root", "tag"),
    [("dublin_core", "dcvalue"), ('dim xmlns="http://www.dspace.org/xmlns/dspace/dim"', "field")],
)
def test_dspace(shelf, root, tag):
    values = [
        ("title", "alternative", "Memoirs"),
        ("title", "none", "Adventures"),
        ("contributor", "author", "Seacole, Mary"),
        ("date", "accessioned", "1850"),
        ("date", "issued", "1857"),
        ("coverage", "spatial", "Kingston"),
        ("description", "provenance", "Uploaded"),
    ]
    fields = "".join(
        f'<{tag} mdschema="dc" element="{element}" qualifier="{qualifier}">{text}</{tag}>'
        for element, qualifier, text in values
    )
    document = shelf.one("a.xml", f"<{root}>{fields}</{root.split()[0]}>")
    assert document.text == "Adventures\n\nMemoirs\n\nSeacole, Mary\n\nKingston"
    assert (document.metadata.title, document.metadata.date) == ("Adventures", "1857")
    assert names(document) == [("PER", "Seacole, Mary"), ("LOC", "Kingston")]


def test_dublin_core_fields_that_hold_several_things(shelf):
    record = (
        "<dc><creator>Seacole, Mary; Herbert, Sidney</creator>"
        "<description>&lt;p&gt;Bront&amp;euml;&lt;/p&gt;&lt;p&gt;York&lt;/p&gt;</description>"
        "<description>Hull\n\nBath</description>"
        "<description>Made available in DSpace on 2011-01-01</description></dc>"
    )
    document = shelf.one("a.xml", record)
    assert document.text.split("\n\n")[2:] == ["Brontë", "York", "Hull", "Bath"]
    assert names(document) == [("PER", "Seacole, Mary"), ("PER", "Herbert, Sidney")]


@pytest.mark.parametrize("name", ["ead.xml", "jats.nxml"])
def test_oai_reply_with_a_whole_work(shelf, name):
    header = "<header><identifier>oai:1</identifier></header>"
    reply = oai(f"<record>{header}<metadata>{SAMPLES[name].decode()}</metadata></record>")
    document = shelf.one("a.xml", reply)
    assert (document.record, document.text) == ("oai:1", shelf.one(name, SAMPLES[name]).text)


def test_dublin_core_with_a_list_of_authors(shelf):
    record = "<dc><title>A</title><creator><Seq><li>Emily</li><li>Anne</li></Seq></creator></dc>"
    assert shelf.one("a.xml", record).metadata.creator == "Emily; Anne"


@pytest.mark.parametrize(
    ("written", "dates"), [("No. 1234, 1856", ("1856", None)), ("1899-00", ("1899", "1900"))]
)
def test_numbers_in_a_date_field(shelf, written, dates):
    metadata = shelf.one("a.xml", f"<dc><title>A</title><date>{written}</date></dc>").metadata
    assert (metadata.date, metadata.date_end) == dates


def test_html_that_was_escaped_twice(shelf):
    twice = "&amp;lt;p&amp;gt;Zo&amp;amp;euml; at York&amp;lt;/p&amp;gt;"
    record = f"<dc><title>On &amp;lt;x&amp;gt;</title><description>{twice}</description></dc>"
    assert shelf.one("a.xml", record).text == "On <x>\n\nZoë at York"
