"""Inflected names in their base form: `Goethes`, `Helsingissä`, `Москве`.

An ending alone proves little, since Hans is not Han. The base must be in the dictionary or the
gazetteer, or stand in the same document.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from libner.names.customs import Customs
from libner.names.forenames import is_forename
from libner.names.gazetteer import Form, Place, countries_speaking, places_named
from libner.names.russian import nominatives
from libner.names.spellings import PERSON, key_of

_PLACE = "LOC"
_KNOWN_AT_HOME, _KNOWN_ABROAD = 2_000, 50_000  # people
_BETTER_KNOWN = 50  # times as many people as a place that has the very name
_SHORTEST_PLACE = 3  # Latin letters

Written = tuple[str, str]  # a type, and a name as it stands in the text


def possible_bases(name: str, customs: Customs) -> list[str]:
    """By the ending of its last word."""
    head, space, last = name.rpartition(" ")
    if is_forename(key_of(last)) or (last.isupper() and len(last) < 5):
        return []
    return [head + space + base for base in customs.bases(last)]


def unproven_bases(name: str, customs: Customs) -> list[str]:
    """Of a person's name that its own document has left as it is."""
    is_known = customs.dictionary and nominatives(name, PERSON, customs.dictionary)
    return [] if is_known else possible_bases(name, customs)


def is_a_womans(name: str, customs: Customs) -> bool:
    """After a woman's title, `Иванова` is no form of `Иванов`."""
    return bool(customs.dictionary) and name in nominatives(name, PERSON, customs.dictionary)


def _population(name: str, countries: Collection[str]) -> int:
    """Of the greatest bearer that a text from those countries could be expected to name."""

    def is_known(place: Place) -> bool:
        is_home = any(area.id in countries for area in place.areas)
        return place.population >= (_KNOWN_AT_HOME if is_home else _KNOWN_ABROAD)

    is_short = len(name) < _SHORTEST_PLACE and name.isascii()
    bearers = (place for place, form in places_named(name) if form <= Form.OTHER and not is_short)
    return max((place.population for place in bearers if is_known(place)), default=0)


@lru_cache(maxsize=20_000)
def _known_place(name: str, customs: Customs) -> str | None:
    """The name itself, unless what it could be a form of is far better known."""
    bases = possible_bases(name, customs)
    bases += (name[: -len(end)] for end in customs.place_endings.split() if name[1:].endswith(end))
    home, english = countries_speaking(customs.language), customs.exonyms
    people = {base: _population(english.get(base, base), home) for base in bases}
    own = max((one.population or 1 for one, _ in places_named(english.get(name, name))), default=0)
    best = max(people, key=people.__getitem__, default=None)
    if best and people[best] > _BETTER_KNOWN * own:
        return best
    return name if own else None


class _Attested:
    """The names of a document."""

    def __init__(self, names: Iterable[Written]) -> None:
        self._keys: dict[str, set[str]] = defaultdict(set)
        self._surnames, self._forenames = set[str](), set[str]()
        for kind, name in names:
            self._keys[kind].add(key := key_of(name))
            if kind == PERSON and " " in key:
                self._surnames.add(key.rpartition(" ")[2])
                self._forenames.add(key.partition(" ")[0])

    def has(self, kind: str, name: str) -> bool:
        key = key_of(name)
        if key in self._keys[kind] or kind != PERSON:
            return key in self._keys[kind]
        last = key.rpartition(" ")[2]
        if last == key:
            return last in self._surnames or last in self._forenames
        # Carl Peters is no form of a Peter.
        return not is_forename(last) and (last in self._surnames or last in self._keys[kind])

    def is_surname(self, name: str) -> bool:
        return key_of(name) in self._surnames


def _base(kind: str, name: str, customs: Customs, attested: _Attested) -> str:
    if kind == "MISC" and customs.genitive:  # mostly adjectives, as `Hongaars` is
        return name
    if irregular := customs.irregular_bases.get(name):
        return irregular
    if customs.dictionary and (forms := nominatives(name, kind, customs.dictionary)):
        others = (form for form in forms if form != name and attested.has(kind, form))
        return next(others, name if name in forms and kind != PERSON else forms[0])
    if kind == _PLACE and (place := _known_place(name, customs)):
        return place
    bases = possible_bases(name, customs)
    if base := next((base for base in bases if attested.has(kind, base)), None):
        return base
    return (kind == PERSON and bases and customs.sure_base(name)) or name


def _bases(names: list[Written], customs: Customs) -> Iterator[tuple[Written, str]]:
    attested = _Attested(names)
    bases = {(kind, name): _base(kind, name, customs, attested) for kind, name in names}
    found = _Attested((kind, base) for (kind, _), base in bases.items())
    for (kind, name), base in bases.items():
        if kind == PERSON and found.is_surname(name):  # Peters, beside Carl Peters and a Peter
            continue
        if base == name:
            yield (kind, name), _base(kind, name, customs, found)
        else:  # what the document has may be inflected too; the dictionary's word is final
            yield (kind, name), base if customs.dictionary else bases.get((kind, base), base)


def base_forms(names: Iterable[Written], customs: Customs) -> dict[Written, str]:
    """For those of a document's names that are inflected."""
    distinct = list(dict.fromkeys(names)) if customs.inflects or customs.place_endings else []
    return {written: base for written, base in _bases(distinct, customs) if base != written[1]}
