"""The header row of a repository's CSV export: how it is known, and what each column means.

A column that is not known here is never read, since it may be for staff alone.
"""

import csv
import re
from collections.abc import Iterable
from typing import NamedTuple

LINES_ABOVE_HEADER = 20

_DELIMITERS = ",\t;|"
_LONGEST_HEADER = 20_000
# The schema before a field's name, in DSpace, Omeka and Islandora.
_SCHEMA = re.compile(r"(dc ?terms|dc|dublin core|item type metadata|field|thesis|local|bibo) ")
_PRIVATE = re.compile(
    r"\b(provenance|internal|private|staff|admin\w*|confidential|non ?public|hidden|restricted"
    r"|donor|e ?mail|embargo\w*|accessioned|available|updated|submitted|digiti\w+|digital)\b"
)
# By the Dublin Core element that takes them, or by our own word. The first that fits is taken.
_MEANINGS = {
    "alternative": r"alternative|(alternat\w+|other) title|title \w+|subtitle",
    "title": r"title",
    "author": r"(contributor )?authors?|creators?( \w+)?|photographer|artist|interviewee|narrator",
    "contributor": r"contributors?( \w+)?|interviewer|advisor ?\d*|editor|recipient",
    "agent": r"linked agent",
    "name part": r"author ?\d+ (fname|mname|lname|suffix)",
    "abstract": r"(description )?abstract|summary",
    "description": r"description( long| tableofcontents| sponsorship| notes?)?|table of contents"
    r"|(public |general )?notes?|caption|transcript(ion)?|full ?text|biographical text",
    "spatial": r"(coverage )?spatial( coverage)?|geographic (subject|location|coverage)"
    r"|subject geographic|locations?|places?",
    "subject": r"subjects?( \w+)?|keywords?|tags|topics?|people|(personal |corporate )?names",
    "coverage": r"coverage",
    "publisher": r"publisher",
    "issued": r"(edtf )?(date )?issued|publication date",
    "created": r"(edtf )?(date )?created|date original|original date|creation date",
    "date": r"(edtf )?date",
    "language": r"language( iso)?",
    "identifier": r"(local )?identifier( uri| doi| other)?|doi|handle",
    "url": r"reference url|calc url|item ur[il]|url",
    "container": r"relation ispartof|source publication|journal( title)?",
    "visibility": r"published|public|o is public|discoverable|visibility|status|access|action",
    "hidden": r"private|hidden|suppress(ed)?|withdrawn|restricted",
}
# A system's own number for the item, the most lasting first.
_KEYS = (
    *("node id", "nid", "o id", "item id", "context key", "pid", "uuid", "contentdm number"),
    *("cdmid", "dmrecord", "reference url", "objectid", "id"),
)
_SIGNS = re.compile(
    r"(dc ?terms|dc|dublin core|field|contentdm) .+|author ?1 lname|calc url|context key|cdmid"
    r"|dmrecord|objectid|o id|reference url"
)
_UNMISTAKABLE = re.compile(r"(?i)\b(dc(terms)?[.:]|dublin core:|field_|author1_)\w|contentdm \w")
_DESCRIPTIVE = {
    *("creator", "contributor", "subject", "description", "abstract", "publisher", "date"),
    *("identifier", "language", "coverage", "rights"),
}


class Header(NamedTuple):
    line: int  # counted from 0
    delimiter: str
    names: list[str]  # in lower case, without marks and language tags
    meanings: list[str | None]

    @property
    def key_columns(self) -> list[int]:
        return [self.names.index(key) for key in _KEYS if key in self.names]


def opens_an_export(start: str) -> bool:
    """For a file with another extension: CONTENTdm's exports end in .txt."""
    first, *below = start[:_LONGEST_HEADER].splitlines()[:LINES_ABOVE_HEADER] or [""]
    lines = [first, *(line for line in below if "\t" in line)]  # prose is full of commas
    return find_header(filter(_UNMISTAKABLE.search, lines)) is not None


def find_header(lines: Iterable[str]) -> Header | None:
    for number, line in enumerate(lines):
        for delimiter in filter(line.__contains__, _DELIMITERS):
            cells = next(csv.reader([line[:_LONGEST_HEADER]], delimiter=delimiter))
            names = list(map(column_name, cells))
            meanings = _meanings(names)
            if "title" in meanings and _is_export(names):
                return Header(number, delimiter, names, meanings)
    return None


def column_name(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\[[^][]*\]| [@^].*", "", cell).lower()))


def _is_export(names: list[str]) -> bool:
    """A sheet for --metadata has some of the same columns, and names a file in each row."""
    if any(map(_SIGNS.fullmatch, names)):
        return True
    names_files = not {"path", "file", "filename", "file name"}.isdisjoint(names)
    described = _DESCRIPTIVE.intersection(names)
    is_for_metadata = names_files and described <= {"creator", "date", "identifier", "language"}
    return len(described) >= 3 and "path" not in names and not is_for_metadata


def _meanings(names: list[str]) -> list[str | None]:
    meanings = list(map(_meaning, names))
    if "date modified" in names:  # CONTENTdm's "Date created" is that of the record or the scan
        has_own_date = "date" in names or "date original" in names
        for at, name in enumerate(names):
            if name == "date created" and (
                has_own_date or names[at + 1 :][:1] == ["date modified"]
            ):
                meanings[at] = None
    return meanings


def _meaning(name: str) -> str | None:
    if name == "item type metadata text":
        return "description"
    if re.fullmatch(_MEANINGS["hidden"], name):
        return "hidden"
    if _PRIVATE.search(name) or re.fullmatch("(local|field) (notes?|location)", name):
        return None
    bare = name[schema.end() :] if (schema := _SCHEMA.match(name)) else name
    return next((key for key, names in _MEANINGS.items() if re.fullmatch(names, bare)), None)
