"""Names in the form of catalogue headings."""

import re

from libner.names.name_parts import Parts, parts_of
from libner.names.records import Heading, Record
from libner.names.spellings import PERSON, tidy

_FAMILY = re.compile(r"\b(?:family|\(Family\b.*)$", re.IGNORECASE)
_SUBORDINATE = re.compile(r"(?<=[a-z)]{4}\.)(?<!Bros\.|Dept\.|Corp\.) (?=[A-Z][^()]*(?:\(|$))")


def _subfields(parts: Parts) -> tuple[tuple[str, str], ...]:
    """With the commas that MARC 21 puts before $c and $d."""
    name = ", ".join(filter(None, (parts.surname, parts.forenames)))
    fuller = parts.fuller and f"({parts.fuller})"
    additions = [("c", addition) for addition in parts.additions]
    found = [("a", name), ("b", parts.numeral), ("q", fuller), *additions, ("d", parts.dates)]
    found = [(code, value) for code, value in found if value]
    for at, (code, value) in enumerate(found[1:]):
        if code in "cd" and not value.startswith("("):
            found[at] = (found[at][0], f"{found[at][1]},")
    return tuple(found)


def inverted(name: str) -> str:
    """`Martin Luther King Jr.` is `King, Martin Luther, Jr.`."""
    if _FAMILY.search(name):
        return name
    return " ".join(value for _, value in _subfields(parts_of(name))) or name


def _years(born: int | None, died: int | None) -> str:
    first, last = ("" if y is None else f"{-y} B.C." if y < 0 else str(y) for y in (born, died))
    return f"{first}-{last}" if first or last else ""


def heading_of(record: Record) -> Heading:
    """The record's own, or else one made from its name and dates."""
    if record.heading:
        return record.heading
    name = tidy(record.name)
    if record.type == "LOC":
        return Heading("151", " ", (("a", name),))
    if record.type == "ORG":
        body, *units = _SUBORDINATE.split(name)
        return Heading("110", "2", (("a", body), *(("b", unit) for unit in units)))
    if record.type != PERSON:
        return Heading("111", "2", (("a", name),))
    if _FAMILY.search(name):
        return Heading("100", "3", (("a", name),))
    parts = parts_of(name)
    parts = parts._replace(dates=parts.dates or _years(record.born, record.died))
    return Heading("100", "1" if parts.surname else "0", _subfields(parts) or (("a", name),))
