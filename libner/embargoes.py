"""Whether a repository's record says that its files are not for the public today."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from lxml import etree

from libner.dates import parse_dates

_NEVER = "9999"
_NAMING = ("schema", "mdschema", "element", "qualifier", "name", "type", "dateType", "tag")
_ON_RIGHTS = re.compile(r"rights|access(?!ion|ib)|restriction|\b506\b")
_ON_ACCESS = re.compile(r"access(?!ion|ib|condition)|\b506\b")
# OpenAIRE's and COAR's terms, and the same in words.
_CLOSED = re.compile(
    r"semantics/(closed|restricted)access|access_right/c_(14cb|16ec)"
    r"|\A((closed|restricted|metadata.only) ?access|access (is )?(restricted|limited) to)\b"
)
_CLOSED_IN_A_WORD = re.compile(r"(closed|restricted|private|(campus|staff|institution)\b.*only)\b")
_EMBARGOED = re.compile(r"semantics/embargoedaccess|access_right/c_f1cf|\A(under )?embargo")
_NO_EMBARGO = re.compile(
    r"(no|none|not|false|0|n/?a|open|immediate\w*|lifted|expired|released)\b(?!.*\buntil\b)|\W*\Z"
)
_FOR_EVER = re.compile(r"for ?ever|indefinite|permanent|\d{5}-\d\d-")
_PERIOD = re.compile(r"\b(\d{1,3}) ?(day|week|month|year)")
_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


def keeps_files_closed(record: etree._Element) -> bool:
    """An embargo whose end cannot be told is taken to last."""
    fields = list(_fields(record))
    deposited = max((_day(value) for name, value in fields if "accessioned" in name), default="")
    is_embargoed, ends = False, list[str]()
    for name, value in fields:
        is_said_so = _ON_RIGHTS.search(name) and _EMBARGOED.search(value)
        is_of_embargo = "embargo" in name and not _NO_EMBARGO.match(value)
        if is_of_embargo or is_said_so or "/embargoend/" in value:
            is_embargoed = True
            ends += [] if "start" in name else filter(None, _ends(value, deposited))
        elif _closes(name, value):
            return True
    return is_embargoed and (not ends or any(map(_is_to_come, ends)))


def _closes(name: str, value: str) -> bool:
    if re.search(r"\bavailable\b", name):
        return _day(value) > date.today().isoformat()
    if _ON_ACCESS.search(name) and _CLOSED_IN_A_WORD.match(value):
        return True
    return bool(_ON_RIGHTS.search(name) and _CLOSED.search(value))


def _fields(record: etree._Element) -> Iterator[tuple[str, str]]:
    """Each with all that names it, in lower case. A term may stand in an attribute."""
    for element in record.iter("*"):
        holders = [element, *element.iterancestors("{*}element", "{*}datafield", "dublin_core")]
        words = [str(element.tag).rpartition("}")[2]]
        words += (one.get(key) or one.get(key.lower(), "") for one in holders for key in _NAMING)
        terms = (value for value in element.attrib.values() if "/" in str(value))
        for value in filter(None, (element.text, *terms)):
            yield " ".join(words).lower(), str(value).strip().lower()[:200]


def _day(value: str) -> str:
    if days := re.findall(r"\b\d{4}-\d\d-\d\d", value):  # also those too late for any work
        return str(max(days))
    dates = parse_dates(value)
    return dates.last or dates.first or ""


def _ends(value: str, deposited: str) -> Iterator[str]:
    yield _NEVER if _FOR_EVER.search(value) else _day(value)
    if period := _PERIOD.search(value):
        with suppress(ValueError, OverflowError):
            yield str(date.fromisoformat(deposited) + timedelta(int(period[1]) * _DAYS[period[2]]))


def _is_to_come(end: str) -> bool:
    """It may be only a year or a month."""
    return end >= date.today().isoformat()[: len(end)]
