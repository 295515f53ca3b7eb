"""How types, dates and documents are put into words on a page."""

import calendar
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from iso639 import Lang, is_language

from libner.printing import is_time

# completion.js and site.css know these too.
_TYPES = {"PER": "People", "LOC": "Places", "ORG": "Organisations", "MISC": "Other names"}
_OTHER_STYLES = 5
_ISO_DATE = re.compile(r"(\d{4})-(0[1-9]|1[0-2])(?:-0?(\d+))?")
_COMMAND_ADVICE = re.compile(r"(?:: |, or | \()[^:,(`']*(?:`libner |`reject`|--type)[^']*$")


def without_commands(message: str) -> str:
    """An error's last clause may name a command, which is of no use in a browser."""
    return _COMMAND_ADVICE.sub(".", message)


def type_label(kind: str) -> str:
    return _TYPES.get(kind, kind)


def type_style(kind: str) -> str:
    """A library's own type gets its colour from its name, so that it is the same everywhere."""
    return kind if kind in _TYPES else f"other-{sum(map(ord, kind)) % _OTHER_STYLES}"


def in_type_order(kinds: Iterable[str], every: bool = False) -> list[str]:
    present = set(kinds)
    return [kind for kind in _TYPES if every or kind in present] + sorted(present - set(_TYPES))


def bare_name(typed: str) -> str:
    return typed.split(":", 1)[-1]


def language_label(code: str) -> str:
    return Lang(code).name if is_language(code) else code


def number(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}"


def counted(value: int, noun: str) -> str:
    return f"{value:,} {noun}{'s' * (value != 1)}"


def page(number: int, label: str | None) -> str:
    if is_time(label):
        return f"at {label}"
    is_same = not label or label == str(number)
    return f"page {number}" if is_same else f"page {number}, printed {label}"


def _date(iso: str) -> str:
    if not (match := _ISO_DATE.fullmatch(iso)):
        return iso
    return f"{match[3] or ''} {calendar.month_name[int(match[2])]} {match[1]}".lstrip()


def dates(document: Mapping[str, Any]) -> str:
    known = dict.fromkeys(filter(None, (document["date"], document["date_end"])))
    return "–".join(map(_date, known)) or document["date_text"] or ""


def period(first: str | None, last: str | None) -> str:
    if not (first and last):
        return f"from {_date(first)}" if first else f"to {_date(last or '')}"
    if (first[3:], last) == ("0", f"{first[:3]}9"):
        return f"{int(first)}s"
    return "–".join(map(_date, dict.fromkeys((first, last))))


def heading(document: Mapping[str, Any]) -> str:
    source = document["container"] or document["path"].rpartition("/")[2]
    return document["title"] or ", ".join(filter(None, (source, document["record"])))


def is_web_address(url: str | None) -> bool:
    """Only these become links: a file may give `javascript:` as its own address."""
    return bool(re.fullmatch(r"https?://[^\s/\\].*", url or "", re.I))


def snippet_pieces(text: str, spans: Sequence[Sequence[int]]) -> Iterator[tuple[str, str]]:
    """Pairs of plain text and the marked text after it."""
    done = 0
    for start, end in spans:
        yield text[done:start], text[start:end]
        done = end
    yield text[done:], ""
