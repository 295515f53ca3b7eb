import pytest

from libner.errors import LibnerError
from libner.readers.dates import parse_dates
from libner.readers.languages import may_be_english, normalise_languages
from libner.readers.overrides import read_overrides
from tests.readers.samples import SAMPLES


@pytest.mark.parametrize(
    ("written", "first", "last"),
    [
        ("1857-03-21", "1857-03-21", None),
        ("1857-03-21T10:00:00Z", "1857-03-21", None),
        ("18570321", "1857-03-21", None),
        ("21st March 1857", "1857-03-21", None),
        ("Mar. 21, 1857", "1857-03-21", None),
        ("1857 March 21", "1857-03-21", None),
        ("21-MAR-1857", "1857-03-21", None),
        ("3/21/1857", "1857-03-21", None),
        ("2.3.1857", "1857-03-02", None),
        ("March 1857", "1857-03", None),
        ("[1857?]", "1857", None),
        ("c1857.", "1857", None),
        ("1856 [i.e. 1857]", "1857", None),
        ("M.DCC.LXXVI.", "1776", None),
        ("1853-1856", "1853", "1856"),
        ("1853/1856", "1853", "1856"),
        ("1853-56", "1853", "1856"),
        ("between 1853 and 1856", "1853", "1856"),
        ("1853-10-16/1856-03-30", "1853-10-16", "1856-03-30"),
        ("1850s", "1850", "1859"),
        ("[185-?]", "1850", "1859"),
        ("18uu", "1800", "1899"),
        ("19th century", "1800", "1899"),
        ("n.d.", None, None),
    ],
)
def test_dates(written, first, last):
    assert parse_dates(written) == (first, last, None)


def test_an_ambiguous_date_in_a_document_keeps_its_year(shelf):
    document = shelf.one("a.jsonl", '{"date": "01/02/1857", "text": "York"}')
    assert (document.metadata.date, document.metadata.date_text) == ("1857", "01/02/1857")
    assert "01/02/1857" in shelf.warnings[0]


def test_a_page_of_ocr_takes_its_date_from_its_path(shelf):
    assert shelf.one("times/1856/11/24/1.xml", SAMPLES["alto.xml"]).metadata.date == "1856-11-24"
    assert shelf.one("batch-20190809/1.xml", SAMPLES["alto.xml"]).metadata.date is None


@pytest.mark.parametrize(
    ("written", "codes", "is_english"),
    [
        ("en_US", "en", True),
        ("ger", "de", False),
        ("Dutch", "nl", False),
        ("French and English", "fr,en", True),
        ("fre; lat", "fr,la", False),
        ("freger", "fr,de", False),
        ("mul", "mul", True),
        ("und", None, True),
        ("other", None, True),
    ],
)
def test_languages(written, codes, is_english):
    assert normalise_languages([written]) == codes
    assert may_be_english(codes) == is_english


CSV = (
    'path,title,date,language\nletters/a.txt,"Brontë, to Nussey",1853-1855,English\nb.txt,,1857,\n'
)


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.encode("cp1252"),
        CSV.encode("utf-8-sig"),
        CSV.replace(",", "\t").replace("\t to", ", to").encode("utf-16"),
        "sep=;\r\nOur holdings;;;\r\n\r\n"
        + CSV.replace(",", ";").replace("; to", ", to")
        + ";;;\r\n",
        CSV.replace("path,title,date", " Path ,TITLE,Date").replace("letters/", ".\\letters\\"),
    ],
)
def test_overrides_as_people_save_them(shelf, content):
    assert read_overrides(shelf.put("metadata.csv", content)) == {
        "letters/a.txt": {
            "title": "Brontë, to Nussey",
            "date": "1853",
            "date_end": "1855",
            "date_text": "1853-1855",
            "language": "en",
        },
        "b.txt": {"date": "1857", "date_end": None, "date_text": "1857"},
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("path,date\n\na.txt,01/02/1857", "line 3.*'01/02/1857'.*YYYY-MM-DD"),
        ("path,date\na.txt,21/03/57", "line 2.*century"),
        ("path,date\na.txt,1857-02-30", "line 2.*no real date"),
        ("path,date\na.txt,45292", "line 2.*'45292'"),
        ("path,language\na.txt,Elvish", "line 2.*'Elvish'"),
        ("path,title\na.txt,One, two", "line 2.*more cells"),
        ("path,title\na.txt,One\na.txt,Two", "line 3.*earlier line"),
        ("path,title\n../a.txt,One", "line 2.*relative"),
        ('path,title\na.txt,"One\nb.txt,Two', "quotes"),
        ("name,title\na.txt,One", "no header row"),
    ],
)
def test_faulty_overrides_are_named(shelf, content, message):
    with pytest.raises(LibnerError, match=f"metadata.csv.*{message}"):
        read_overrides(shelf.put("metadata.csv", content))
