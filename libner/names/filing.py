"""The keys under which authority records are filed. They only find candidates.

They are stored, so a change needs a migration that makes them again.

A person is filed under the surname and under narrower keys, which still answer where a file has
too many of that surname. A place is filed under its names' own keys.
"""

import re
from zlib import crc32

from libner.names.forms import Form, forms_of, loosely
from libner.names.name_parts import life_dates, parts_of
from libner.names.records import Record
from libner.names.spellings import LONGEST, PERSON, name_of

_ONE_IN = 100  # so a census key has too many records where its source has some 20,000
QUALIFIER = re.compile(r" ?\(([^()]*)\)")
_UNIT = re.compile(r"(?<=[a-z)]{4})\. (?=[A-Z])")
_LEGAL_FORM = re.compile(r" (?:inc|incorporated|limited|llc|plc|gmbh)$")


def source_of(record: Record) -> str:
    """The host of its URI, which tells a national file from the library's own list."""
    return record.id.partition("://")[2].partition("/")[0][:100]


def census_key(source: str) -> str:
    """A sample of each source's records is filed under this, to tell its size."""
    return f"%{source}"


def surname_key(form: Form) -> str:
    return f"@{loosely(form.last[-1])}"[:100]


def forename_key(form: Form, forename: str) -> str:
    return f"{surname_key(form)} {forename[:100]}"


def narrowest_keys(form: Form) -> list[str]:
    """By two initials, or by the numeral or titles of one who has no forename."""
    if form.given:
        marks = [f"{form.given[0][0]}.{second[0]}" for second in form.given[1:2]]
    else:
        marks = [f"/{mark}" for mark in ([form.number] if form.number else sorted(form.titles))]
    return [f"{surname_key(form)} {mark}" for mark in marks]


def year_key(form: Form, year: int) -> str:
    return f"{surname_key(form)} {year}"


def years_of(record: Record) -> tuple[int | None, int | None]:
    if record.born is None and record.died is None:
        return life_dates(parts_of(record.name).dates)
    return record.born, record.died


def _person_keys(record: Record) -> set[str]:
    keys = set()
    forms = [form for name in (record.name, *record.variants) for form in forms_of(name)]
    for form in forms:
        keys |= {surname_key(form), *narrowest_keys(form)}
        if form.given:
            keys.add(forename_key(form, form.given[0]))
    born, died = years_of(record)
    if forms and (year := born or died):
        keys.add(year_key(forms[0], year))
    return keys


def body_key(name: str, kind: str) -> str:
    bare = QUALIFIER.sub("", name) or name
    return f"{kind}:{_LEGAL_FORM.sub('', name_of(bare, kind).key)}"[:LONGEST]


def body_keys(name: str, kind: str) -> set[str]:
    """Text has `United States. Congress. Senate` without its middle, or a long last part alone."""
    first, *units = _UNIT.split(QUALIFIER.sub("", name))
    names = [name, *(f"{first} {unit}" for unit in units[-1:])]
    names += (unit for unit in units[-1:] if unit.count(" ") > 1)
    return {body_key(one, kind) for one in names}


def filing_keys(record: Record) -> set[str]:
    names = (record.name, *record.variants)
    if record.type == "LOC":
        heads = (re.split(r",| \(", name)[0] or name for name in names)
        return {name_of(name, "LOC").key for name in (*names, *heads)}
    if record.type == PERSON:
        keys = _person_keys(record)
    else:
        keys = {key for name in names for key in body_keys(name, record.type)}
    if crc32(record.id.encode(errors="replace")) % _ONE_IN == 0:
        keys.add(census_key(source_of(record)))
    return keys
