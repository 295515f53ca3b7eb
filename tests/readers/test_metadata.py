import random
import re

import pytest

from libner.dates import BEFORE_CHRIST, date_of_work, parse_dates, this_year
from libner.errors import LibnerError
from libner.languages import may_be_english, normalise_languages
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
        ("18[5]7", "1857", None),
        ("1856 [that is, 1857]", "1857", None),
        ("1856 [I.E. 57]", "1857", None),
        ("1856 (i.e 1857)", "1857", None),
        ("[1856, i.e. 1857?]", "1857", None),
        ("1856 [1857]", "1857", None),
        ("1956 [sic, for 1856]", "1856", None),
        ("MDCCCLVI [i.e. 1857]", "1857", None),
        ("1850-1856 [i.e. 1857]", "1850", "1857"),
        ("1850 [i.e. 1851]-1857 [i.e. 1858]", "1851", "1858"),
        ("March 21, 1856 [i.e. 1857]", "1857-03-21", None),
        ("March 20 [i.e. 21], 1857", "1857-03-21", None),
        ("31 February [i.e. 1 March] 1857", "1857-03-01", None),
        ("1352-1355 [i.e. 1973-1976]", "1973", "1976"),
        ("1352-55 [1973-76]", "1973", "1976"),
        ("1973 (1352)", "1973", None),
        ("1393 H. = 1973 M.", "1973", None),
        ("A.H. 1393/1973", "1973", None),
        ("2019 [1962]", "1962", None),
        ("1853-[1856]", "1853", "1856"),
        ("1850-1890 (1860-1870)", "1850", "1890"),
        ("Victoria, B.C., 1912", "1912", None),
        ("1853-", "1853", str(this_year())),
        ("[1853?]-", "1853", str(this_year())),
        ("1853 to present", "1853", str(this_year())),
        ("1853/..", "1853", str(this_year())),
    ],
)
def test_dates(written, first, last):
    assert parse_dates(written) == (first, last, None)


@pytest.mark.parametrize(
    ("first", "forms"),
    [
        (
            "1789-07-14",
            "14 juillet 1789|14 juil. 1789|14.VII.1789|14 luglio 1789|14. heinäkuuta 1789",
        ),
        ("1848-03-03", "3. März 1848|3ten Maerz 1848|den 3:e mars 1848|1848. március 3."),
        ("1914-08-01", "1er août 1914|1ER AOUT 1914|1º de agosto de 1914|1-го августа 1914 г."),
        ("1862-05-05", "5 de mayo de 1862|5 de maio de 1862|5 mei 1862|die 5 Maii 1862"),
        (
            "1949-10-01",
            "1949年10月1日|一九四九年十月一日|昭和２４年１０月１日|民國三十八年十月一日",
        ),
        ("1949-10", "Okt. 1949|octubre de 1949|1949년 10월"),
        ("1863", "Gen. 1863|set 1863|Paris 1863|1863年"),
        ("1800", "XIXe siècle|19. Jahrhundert|siglo XIX|19世纪|1800年代"),
    ],
)
def test_dates_in_other_languages(first, forms):
    for written in forms.split("|"):
        assert parse_dates(written)[::2] == (first, None), written


@pytest.mark.parametrize(
    "written",
    [
        *("1200 B.C.", "ca. 1200-1100 BCE", "1200BC", "B.C. 1200", "12th century B.C.", "-0044"),
        *("-0044-03-15", "-0100/0100", "1200 v. Chr.", "1200 av. J.-C.", "100 BC - AD 1200"),
        *("1200 г. до н. э.", "公元前1200年"),
    ],
)
def test_a_year_before_christ_is_not_taken_for_one_after(written):
    assert parse_dates(written) == BEFORE_CHRIST


def test_any_date_of_a_work_is_iso_in_order_and_has_begun():
    pieces = ["1352", "1857", "2090", "9999", "0000", "57", "3", "May", "19th c", "٣", "²"]
    pieces += [
        *"-/[]()=?,.  ",
        " i.e. ",
        " H.",
        " or ",
        " to ",
        *"年月日十〇元",
        "昭和",
        "mars",
        "XII",
    ]
    chance = random.Random(1)
    for _ in range(3000):
        first, last, _ = date_of_work("".join(chance.choices(pieces, k=chance.randint(1, 8))))
        assert all(re.fullmatch(r"\d{4}(-\d\d){0,2}", end) for end in (first, last) if end)
        assert not first or int(first[:4]) <= this_year() + 1
        assert not last or first < last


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
