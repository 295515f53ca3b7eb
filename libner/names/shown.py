"""The name under which an entity is shown, with a qualifier only where a namesake needs one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

from libner.names.records import Record
from libner.names.spellings import LONGEST, PERSON, key_of, name_of

UNIDENTIFIED = "unidentified"
_MIXED_CASE_WEIGHT = 10  # London beats LONDON, yet one stray Nato does not beat NATO
_LONGEST_DESCRIPTION = 40
_QUALIFIER = re.compile(r"(?<=\S)(?: \([^()]*\))+$")
_YEAR = re.compile(r"\b\d{3,4}\b")
_BEFORE_QUALIFIER = re.compile(r"^[^,(]+(?:, | \()|\)$")
_ABBREVIATED = re.compile(r"(?:\w{1,5}\. ?)*\w{1,5}\.|[A-Z.]{2,4}|(?:\w\. ?)+\w")


class Bearer(NamedTuple):
    """One of the entities whose names are alike."""

    name: str  # without a qualifier
    record: Record | None
    is_renamed: bool
    is_only_a_name: bool


def unqualified(name: str) -> str:
    return _QUALIFIER.sub("", name)


def family_key(name: str, kind: str) -> str:
    """Names whose shown forms could clash have the same."""
    return name_of(unqualified(name), kind).key


def best_spelling(mentions: Counter[str]) -> str:
    def weight(spelling: str) -> int:
        is_mixed = not (spelling.isupper() or spelling.islower())
        return mentions[spelling] * (_MIXED_CASE_WEIGHT if is_mixed else 1)

    return min(mentions, key=lambda spelling: (-weight(spelling), spelling))


def name_of_identity(kind: str, record: Record | None, mentions: Counter[str]) -> str:
    """An authority record's own name. A place keeps the name that the documents know it by."""
    if record and record.name and (kind != "LOC" or record.heading):
        return record.name[:LONGEST]
    if kind == PERSON:
        full = Counter({s: n for s, n in mentions.items() if len(name_of(s, kind).words) > 1})
        return best_spelling(full or mentions)
    if not (record and record.name):
        return best_spelling(mentions)
    whole: Counter[str] = Counter()
    for spelling, number in mentions.items():
        bare = unqualified(spelling).partition(", ")[0]
        if name_of(record.name, kind).key in (name_of(bare, kind).key, name_of(spelling, kind).key):
            return record.name
        whole[bare] += 0 if _ABBREVIATED.fullmatch(bare) else number
    return best_spelling(+whole) if +whole else record.name


def qualifiers_of(record: Record | None) -> list[str]:
    """The best first."""
    if not record:
        return []
    dates = f"{record.born or ''}-{record.died or ''}" if record.born or record.died else ""
    is_short = record.description and len(record.description) <= _LONGEST_DESCRIPTION
    numbers = [
        re.split("[/#=]", uri.rstrip("/"))[-1][-_LONGEST_DESCRIPTION:] for uri in record.uris
    ]
    found = [dates, *record.qualifiers, record.description if is_short else "", *numbers[:1]]
    return [re.sub("[()]", "", one) for one in found if one]


def _distinct(kind: str, family: Sequence[Bearer]) -> list[bool]:
    """A plain name that several share stands for them all, so none is shown under it.

    An unidentified `Paris` does stand beside `Paris (France)`, which is another name.
    """
    names = [name_of(one.name, kind) for one in family]
    keys, alike = Counter(n.key for n in names), Counter(one.name.casefold() for one in family)
    return [
        (keys[name.key] == 1 and (one.is_only_a_name or one.name != unqualified(one.name)))
        or ((one.name != name.spelling or one.is_renamed) and alike[one.name.casefold()] == 1)
        for one, name in zip(family, names, strict=True)
    ]


def _qualified(one: Bearer, offered: Counter[str]) -> Iterator[str]:
    own = sorted(qualifiers_of(one.record), key=lambda qualifier: offered[qualifier] > 1)
    for qualifier in chain([UNIDENTIFIED] if one.is_only_a_name else own, map(str, count(2))):
        yield f"{one.name} ({qualifier})"


def shown_names(kind: str, family: Sequence[Bearer]) -> list[str]:
    """All different, for entities with one `family_key`, which come in an order that lasts."""
    if len(family) == 1:
        return [family[0].name]
    names = [one.name * ok for one, ok in zip(family, _distinct(kind, family), strict=True)]
    offered = Counter(qualifier for one in family for qualifier in set(qualifiers_of(one.record)))
    taken = set(names)
    for at, one in enumerate(family):
        if not names[at]:
            names[at] = next(n for n in _qualified(one, offered) if n not in taken)
            taken.add(names[at])
    return names


def fit(name: str, record: Record | None) -> int:
    """1 if the dates or the qualifier in `name` are the record's, -1 if its dates are others."""
    if not record:
        return 0
    known = {year for year in (record.born, record.died) if year}
    if years := set(map(int, _YEAR.findall(name))):
        return (1 if years & known else -1) if known else 0
    said = key_of(_BEFORE_QUALIFIER.sub("", name)) if _BEFORE_QUALIFIER.match(name) else ""
    return int(said in map(key_of, qualifiers_of(record)))
