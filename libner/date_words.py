"""Dates in other languages, rewritten in the English and ISO forms that `libner.dates` reads."""

import re
import unicodedata
from functools import cache

_LOCALES = "bg ca cs da de de_AT el es fi fr hu it nb nl pl pt ro ru sv tr uk"
# For each month: its English name, then what Unicode's CLDR lacks, which is old or Latin.
_MONTHS = (
    "january ianuarii januarii ianuarius januarius jenner janr",
    "february februarii februarius feber hornung febr fevereiro",
    "march martii martius maerz merz mrz",
    "april aprilis abr",
    "may maii maji maius mei mey mayo",
    "june iunii junii iunius junius juny",
    "july iulii julii iulius julius",
    "august augusti augustus aoust",
    "september septembris septbr 7bre 7ber setiembre sept",
    "october octobris octbr oktbr 8bre 8ber",
    "november novembris novbr 9bre 9ber",
    "december decembris decbr dezbr xbre xber",
)
_ENGLISH = [names.split()[0] for names in _MONTHS]
_NO_MONTHS = {"about", "after", "and", "before", "between", "circa", "copyright", "the", "undated"}
_ALSO_ENGLISH = {
    "ago",
    "des",
    "gen",
    "led",
    "lip",
    "lis",
    "mag",
    "mart",
    "out",
    "pro",
    "set",
    "sie",
}
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi".split()  # noqa: SIM905

_ORDINAL = r"(?:\.?[º°o]|er|re|s?te[nmr]?|s?de|[:-]?[ea]|-?го)?\.?"
_IN_WORDS = re.compile(
    rf"(?:(?<!\d)(?P<day>\d\d?){_ORDINAL}[- ]?(?:de |d['’]|di |mensis )?)?"
    r"(?P<month>(?<![^\W\d])[^\W\d_]{3,15}|\b[789]b(?:re|er))\b(?P<stop>\.?)"
    r"[-, ]*(?:del? |dell['’]|anno |an\. )?(?P<year>\d{4}|(?(day)\d\d\Z|(?!)))(?!\d)",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(
    r"(?P<year>\d{4})\. (?P<month>[^\W\d_]{3,15})(?P<stop>\.?) (?P<day>\d\d?)\b"
)
_ROMAN_MONTH = re.compile(r"(?<!\d)(\d\d?)[-./ ] ?(XI{0,2}|I[XV]|VI{0,3}|I{1,3})[-./ ] ?(\d{4})")
_CENTURY = re.compile(
    r"\b([xvi]{1,5}|\d\d?)(?:\.|e|ème|°)? ?"
    r"(?:siècle|jahrhundert|jh\b|jhd?t\b|eeuw|secolo|век|в\.|世[紀纪]|세기)"
    r"|\b(?:siglo|século|secolo|saec\.|sec\.) ([xvi]{1,5})\b",
    re.IGNORECASE,
)

_ERAS = {
    "明治": 1868,
    "大正": 1912,
    "昭和": 1926,
    "平成": 1989,
    "令和": 2019,
    "民國": 1912,
    "民国": 1912,
}
_DIGITS = str.maketrans("〇○零元一二三四五六七八九", "0001123456789")
_NUMBER = r"[\d〇○零元一二三四五六七八九十廿]{1,4}"
_EAST_ASIAN = re.compile(
    rf"({'|'.join(_ERAS)})? ?(?!元\d)({_NUMBER}) ?[年년](?![代대])"
    rf"(?: ?({_NUMBER}) ?[月월](?: ?({_NUMBER}) ?[日号號일])?)?"
)
_DECADE = re.compile(r"(?<=\d{3}0)(?:年代|년대|er(?: Jahre)?\b|-talet|-е\b)")


def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold().rstrip("."))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _months() -> dict[str, tuple[int, bool]]:
    """For each name, the month's number and whether the name is whole."""
    from babel.dates import get_month_names

    found = {
        _plain(name): (number, width == "wide")
        for width in ("abbreviated", "wide")
        for locale in _LOCALES.split()
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, locale).items()
    }
    for number, names in enumerate(_MONTHS, start=1):
        found |= dict.fromkeys(names.split(), (number, True))
    return found


def _named_month(match: re.Match[str]) -> str:
    word, day = _plain(match["month"]), match["day"]
    if word in _NO_MONTHS:
        return match[0]
    english = [name for name in _ENGLISH if word in (name, name[:3])]
    if not english:
        number, is_whole = _months().get(word, (0, False))
        if not (number and (day or (word not in _ALSO_ENGLISH and (is_whole or match["stop"])))):
            return match[0]
        english = [_ENGLISH[number - 1]]
    elif not day:
        return match[0] if " de" not in match[0] else f"{english[0]} {match['year']}"
    return " ".join(filter(None, (day, english[0], match["year"])))


def _century(match: re.Match[str]) -> str:
    written = (match[1] or match[2]).lower()
    number = _ROMAN.index(written) + 1 if written in _ROMAN else written
    return f"{number}th century"


def _number(written: str) -> int:
    tens, ten, units = written.replace("廿", "二十").translate(_DIGITS).rpartition("十")
    return int(tens.replace("十", "") or len(ten)) * 10 + int(units or 0)


def _east_asian(match: re.Match[str]) -> str:
    era, *written = match.groups()
    year, *rest = map(_number, filter(None, written))
    if not era and year < 1000:
        return match[0]  # of a reign that is not listed
    year += _ERAS[era] - 1 if era else 0
    return " " + "-".join([str(year), *(f"{number:02}" for number in rest)]) + " "


def in_english(text: str) -> str:
    """`1er août 1914` is `1 august 1914`. The months' names are loaded only when one may be met."""
    if not text.isascii():
        text = _EAST_ASIAN.sub(_east_asian, unicodedata.normalize("NFC", text)).strip()
    text = _ROMAN_MONTH.sub(lambda m: f"{m[1]}.{_ROMAN.index(m[2].lower()) + 1}.{m[3]}", text)
    text = _CENTURY.sub(_century, _DECADE.sub("s", text))
    return _IN_WORDS.sub(_named_month, _YEAR_FIRST.sub(_named_month, text))
