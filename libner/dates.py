"""Dates as cataloguers and printers write them, to ISO dates as precise as is known."""

import calendar
import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_YEAR = r"(?:0\d|1\d|20)\d\d"
_DAY = r"\d\d?(?:st|nd|rd|th|d)?\.?"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"(?P<year>{_YEAR})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<year>{_YEAR})(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"(?P<either>\d\d?)(?P<mark>[-/.]) ?(?P<other>\d\d?)[-/.] ?(?P<year>{_YEAR})",
        rf"(?P<day>{_DAY})[- ]?(?:of )?(?P<month>{_MONTH})[-, ]*(?P<year>{_YEAR})",
        rf"\b(?P<month>{_MONTH}) ?(?:the )?(?P<day>{_DAY})[, ]+(?P<year>{_YEAR})",
        rf"(?P<year>{_YEAR}),? (?P<month>{_MONTH})(?: (?P<day>{_DAY}))?",
        rf"\b(?P<month>{_MONTH})[-, ]*(?P<year>{_YEAR})",
        rf"(?P<year>{_YEAR})[-/](?P<month>0[1-9]|1[0-2])",
        rf"(?P<month>0?[1-9]|1[0-2])/(?P<year>{_YEAR})",
        rf"(?P<year>{_YEAR}) ?[-–/] ?(?P<until>\d\d)(?![-/.]\d)",
        r"(?P<stem>(?:1\d|20)\d)(?:0'?s|[-ux?])",
        r"(?P<stem>1\d|20)(?:--|uu|xx|\?\?)",
        r"(?P<century>1\d|2[01]|[2-9])(?:st|nd|rd|th)[- ]c(?:ent|\b)",
        rf"(?P<year>{_YEAR})",
    )
]
_TIME = re.compile(r"[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M|Z|[-+]\d\d:?\d\d)?")
_SHORT_YEAR = re.compile(rf"\d\d?[-/. ](?:\d\d?|{_MONTH})[-/. ]\d\d|{_MONTH}-\d\d", re.IGNORECASE)
_ROMAN_YEAR = re.compile(r"\bM[. ]*[MDC][MDCLXVI. ]*\b")
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}

_CORRECTION = re.compile(
    r"(?P<wrong>\d*)[?.,\] ]*"
    r"(?:[\[(]?\bi\. ?e|[\[(] ?(?:ie|that is|(?:sic\W+)?for|really|actually|recte|vielmehr))\b"
    r"[.,: ]*(?P<right>[^\])]*)[\])]?",
    re.IGNORECASE,
)
_YEARS = r"\d{4}(?:(?: ?[-–/] ?| or )\d{2,4})?\??"
_EQUIVALENT = re.compile(
    rf"(?P<given>{_YEARS})[. ]*(?P<mark>[\[(=]) ?(?:ca\. ?)?(?P<same>{_YEARS})(?! ?[a-z]{{3}})"
)
_HIJRI_YEARS = r"(?<!\d)1[0-4]\d\d(?:[-–/](?:1[0-4])?\d\d\b)?"
_HIJRI_DATE = re.compile(
    rf"\bA\.? ?H\.? ?{_HIJRI_YEARS}"
    rf"|{_HIJRI_YEARS} ?(?:[AS]\.? ?H|H(?:ijr[aiī]h?)?|[Ss]h|هـ?|ش)(?!\w)\.?"
)
LEAST_HIJRI_GAP = 500  # years behind our calendar
_BEFORE_CHRIST = re.compile(
    r"(?:\d(?:s|st|nd|rd|th)?|cent\w*|millenni\w*|\bc|jh|siècle)[?.\]) ]*[\[(]?"
    r"(?:B\.? ?C(?:\.? ?E)?\b|before (?:christ|the common)"
    r"|v\. ?chr|av(?:\.|ant) ?J|a\. ?(?:de )?C\b)"
    r"|^\W*(?:(?:ca?\.?|circa) ?)?B\.? ?C(?:\.? ?E)?\b"  # elsewhere it may be British Columbia
    r"|до н\. ?э|[公紀]元前|\d [fe]\. ?Kr\b"
    r"|(?:^|/| to )[\[Y]?[-−]\d{3}",
    re.IGNORECASE,
)
_OPEN_END = re.compile(
    r"\d{4}[?\]>]* ?(?:[-–—]|/\.\.|(?:[-–—/]|to) ?(?:9999|uuuu|present|date|ongoing|open)|onwards?)"
    r"[\]>. ]*(?:,|\Z)",
    re.IGNORECASE,
)


class Dates(NamedTuple):
    first: str | None = None
    last: str | None = None  # only for a range
    doubt: str | None = None  # why the value cannot be taken at its word

    @property
    def is_known(self) -> bool:
        """If so, no other date may stand in for it."""
        return bool(self.first) or self == BEFORE_CHRIST


# The index compares dates as text, which negative years would not survive.
BEFORE_CHRIST = Dates(doubt="it is B.C.")


def this_year() -> int:
    return date.today().year


def date_of_work(written: str | None, normal: str | None = None) -> Dates:
    """From a source's words and its own machine-readable form of them, which is preferred."""
    latest = this_year() + 1  # a book may bear next year's date
    plain, coded = (parse_dates(form or "", latest) for form in (written, normal))
    # Encoders forget the minus sign. In words, a dash may stand for a start that is unknown.
    if plain == BEFORE_CHRIST and not (written or "").startswith("-"):
        return plain
    if coded.first and not coded.last and _OPEN_END.search((written or "")[:200]):
        return covering([coded, Dates(str(this_year()))])  # only the start was encoded
    return coded if coded.is_known or not written else plain


def covering(several: Iterable[Dates]) -> Dates:
    """From the first of several dates to the last."""
    given = list(several)
    if not (found := [dates for dates in given if dates.first]):
        return next((dates for dates in given if dates.doubt), Dates())
    first = min(dates.first or "" for dates in found)
    last = max(dates.last or dates.first or "" for dates in found)
    doubt = next((dates.doubt for dates in found if dates.doubt), None)
    if last.startswith(first):
        return Dates(last if last != "0000" else None, None, doubt)
    return Dates(first, last, doubt)


@lru_cache(maxsize=4096)  # a catalogue gives the same few dates again and again
def parse_dates(written: str, latest: int = 9999) -> Dates:
    """What still goes on ends this year. Years after `latest` are slips, or of another calendar."""
    from libner.date_words import in_english  # its patterns would slow every start

    text = _TIME.sub("", " ".join(written[:200].split()))
    if _BEFORE_CHRIST.search(text):
        return BEFORE_CHRIST
    text = in_english(text)
    if _SHORT_YEAR.fullmatch(text):
        return Dates(doubt="its year has no century")
    text = re.sub(r"(?<=\d)[\[\]](?=\d{1,3}\b)", "", text)
    text, hijri_years = _HIJRI_DATE.subn("", _corrected(text))
    text = _EQUIVALENT.sub(_gregorian, text)
    text = re.sub(r"(\d{4}\]?), \[?[c©]\d{4}", r"\1", text)  # "1957, c1950" adds a copyright
    text = re.sub(r"(?i)\b(?:no|nr|vol|ms)\.? ?\d+", "", text)
    is_open = _OPEN_END.search(text)
    found: list[Dates] = []
    for form in _FORMS:
        found += map(_dates_of, form.finditer(text))
        text = form.sub("#", text)
    if not (found := found or _roman_year(text)):
        return Dates(doubt="it is of another calendar" if hijri_years else None)
    if not (past := [dates for dates in found if int((dates.first or "")[:4]) <= latest]):
        return Dates(doubt="it lies in the future")
    return covering([*past, Dates(str(this_year()))] if is_open else past)


def _corrected(text: str) -> str:
    """After "i.e." stands a whole date, or the right number for the one before it."""
    while match := _CORRECTION.search(text):
        wrong, right = match["wrong"], match["right"].strip("?. ")
        before, after = text[: match.start()], text[match.end() :]
        if right.isdecimal() and wrong:
            text = before + (wrong[: -len(right)] if len(wrong) == 4 else "") + right + after
        elif re.search(r"\d{3}", right + after):
            text = right + after
        else:
            text = before + wrong + after
    return text


def _gregorian(match: re.Match[str]) -> str:
    """Of a year and the same year by another reckoning, as in "1364 [1985]"."""
    gap = int(match["same"][:4]) - int(match["given"][:4])
    if abs(gap) >= LEAST_HIJRI_GAP:
        return min(match["given"], match["same"], key=lambda year: abs(int(year[:4]) - 2000))
    is_inside = match["given"][:4] < match["same"] < match["given"][-4:]  # a year of a range
    return match[0] if match["mark"] == "(" or is_inside else match["same"]


def _dates_of(match: re.Match[str]) -> Dates:
    parts = match.groupdict()
    if stem := parts.get("stem") or (parts.get("century") and f"{int(parts['century']) - 1:02}"):
        return Dates(stem.ljust(4, "0"), stem.ljust(4, "9"))
    year = f"{int(parts['year']):04}"
    if until := parts.get("until"):
        last = str(int(year) + 1) if year[2:] + until == "9900" else year[:2] + until
        return Dates(year, last) if last > year else Dates(year, doubt="it is no real date")
    if parts.get("either"):
        month, day = sorted((int(parts["either"]), int(parts["other"])))
        if parts["mark"] == "." and int(parts["other"]) <= 12:  # with stops, the day comes first
            day, month = int(parts["either"]), int(parts["other"])
        elif day <= 12 and day != month:
            return Dates(year, doubt="its day and month could be either way round")
        return _calendar_date(year, month, day)
    named = (parts.get("month") or "0").lower()
    month = _MONTHS.index(named[:3]) + 1 if named[:3] in _MONTHS else _number(named)
    return _calendar_date(year, month, _number(parts.get("day") or ""))


def _number(text: str) -> int:
    return int("".join(filter(str.isdecimal, text)) or 0)


def _calendar_date(year: str, month: int, day: int) -> Dates:
    if month > 12 or (month and day > calendar.monthrange(int(year) or 4, month)[1]):
        return Dates(year, doubt="it is no real date")
    if not month:
        return Dates(year)
    return Dates(f"{year}-{month:02}-{day:02}" if day else f"{year}-{month:02}")


def _roman_year(text: str) -> list[Dates]:
    match = _ROMAN_YEAR.search(text)
    values = [_ROMAN[letter] for letter in (match[0] if match else "") if letter in _ROMAN]
    pairs = zip(values, [*values[1:], 0], strict=False)
    year = sum(-value if value < following else value for value, following in pairs)
    return [Dates(str(year))] if 1400 < year < 2100 else []
