"""From a place's name, as a text or a catalogue writes it, to the places that bear it."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from libner.names.gazetteer import (
    Form,
    Kind,
    Namesake,
    Place,
    place_key,
    places_abbreviated,
    places_named,
    well_known_names,
)

_PARTS = re.compile(r"\s*[(),:;\[\]]\s*")
_SEVERAL = re.compile(r" and |-")  # "Hudson River (N.Y. and N.J.)"
_SUBDIVISION = re.compile(r"\s*(?:--|—)\s*")
_INVERTED = re.compile(r"(?:Lake|Mount|Cape|River|Fort|(?:Gulf|Bay|Isle|Sea|Straits?) of(?: the)?)")
_AREAS = frozenset({Kind.COUNTRY, Kind.STATE, Kind.COUNTY})
_KINDS = {
    **dict.fromkeys(("state", "province", "commonwealth", "colony"), _AREAS - {Kind.COUNTY}),
    **dict.fromkeys(("territory", "ter", "canton", "department", "region"), _AREAS),
    **dict.fromkeys(("republic", "kingdom", "country"), frozenset({Kind.COUNTRY})),
    **dict.fromkeys(("city", "town", "village", "borough", "port"), frozenset({Kind.TOWN})),
    **dict.fromkeys(("county", "co"), _AREAS - {Kind.COUNTRY}),
    **dict.fromkeys(("island", "isle"), _AREAS | {Kind.REGION}),
}
_KIND_BEFORE = re.compile(rf"({'|'.join(_KINDS)})(?: of|(?<=county)|(?<=co)\.) (.+)", re.I)
_KIND_AFTER = re.compile(r"(.+) (state|province|territory|city|town|village)", re.I)
_COUNTY_SEAT = re.compile(r"(.+) (?:Court[- ]?House|C\. ?H\.?)", re.I)
_LOOSELY = re.compile(r"(?:(?i:downtown|metro|metropolitan) |[DR]-)(.+)|(.+)[- ]area")
_COMPASS = re.compile(r"([NSEW])o?\.? (.+)")
_PART_OF = re.compile(
    r"(?:(?:(?:north|south)?[- ]?(?:east|west)|north|south)(?:ern|(?P<point>)) |central |upstate )"
    r"(?P<area>.+)",
    re.IGNORECASE,
)
_POINTS = {"N": "North", "S": "South", "E": "East", "W": "West"}
_SHORTEST_MENDED = 6  # letters
_LONG_S = re.compile(r"(?<=\w)f(?=\w)")
_NEARLY_IN = 1.6  # times an area's radius

# Such a name is far likelier to be the common word than a town, unless its area is given.
_COMMON_WORDS = frozenset(
    """north south east west northeast northwest southeast southwest northern southern eastern
    western central centre center midlands downtown uptown eastside westside northside southside
    eastend westend orient occident interior coast city town village state states county country
    capital capitol union republic empire kingdom colony province territory district nation
    commonwealth earth world globe moon sun mars venus jupiter saturn mercury neptune heaven hell
    paradise eden church chapel temple abbey castle tower palace court hall house home college
    university academy school hospital station market park garden square street road bridge mill
    mills ferry fort camp port harbor island islands lake river bay gulf sea ocean beach cape point
    hill hills mountain valley forest grove plains desert creek continent peninsula channel strand
    bank library museum newworld oldworld oldtown whitehouse border senate congress federal god
    man atlantis utopia arcadia albion britannia broadway acropolis auditorium parliament
    centralregion northernregion southernregion easternregion westernregion carolina dakota
    harvard yale baystate""".split()  # noqa: SIM905
)


class Wording(NamedTuple):
    name: str  # without what qualifies it
    namesakes: tuple[Namesake, ...]
    within: tuple[str, ...] = ()  # the areas named with it, the smallest first

    @property
    def is_common_word(self) -> bool:
        return place_key(self.name) in _COMMON_WORDS


def _of_kind(name: str, word: str) -> tuple[Namesake, ...]:
    kinds = _KINDS[word.lower().rstrip(".")]
    is_county = word.lower().startswith("co") and Kind.COUNTY in kinds
    found = places_named(f"{name} County") if is_county else ()
    known = {place.id for place, _ in found}
    others = (one for one in _namesakes(name) if one.place.id not in known)
    return found + tuple(
        Namesake(place, Form.USUAL if form == Form.LOOSE else form)
        for place, form in others
        if place.kind in kinds and (is_county or form != Form.LOOSE or place.label != "county")
    )


def _misprinted(key: str) -> list[Namesake]:
    """One wrong letter in a name that everybody knows."""
    known = well_known_names()
    near = process.extract(key, known.keys(), scorer=Levenshtein.distance, score_cutoff=1, limit=2)
    if len(key) < _SHORTEST_MENDED or len(near) != 1 or near[0][0][0] != key[0]:
        return []
    if key.startswith(near[0][0]):  # Russian is no misprint
        return []
    usual = [place for place, form in places_named(known[near[0][0]]) if form == Form.USUAL]
    return [Namesake(place, Form.OTHER) for place in usual if place.population > 100_000]


def _readings(name: str) -> Iterator[Sequence[Namesake]]:
    """The likeliest first."""
    abbreviated = [Namesake(place, Form.USUAL) for place in places_abbreviated(name)]
    is_short = len(place_key(name)) < 3 and name.isascii()
    if is_short or "." in name or (name.isupper() and len(name) <= 3):
        yield () if name.islower() else abbreviated
    if is_short:
        return
    if found := _KIND_BEFORE.fullmatch(name):
        is_whole = name.lower().startswith(("isle", "republic"))  # the Isle of Man
        yield places_named(name) if is_whole else ()
        yield _of_kind(found[2], found[1])
    yield places_named(name)
    yield () if name.islower() else abbreviated  # without its stop, Ida is a town
    yield places_named(f"{name}'s") if " " in name else ()  # spellings lose a possessive ending
    if found := _KIND_AFTER.fullmatch(name):
        yield _of_kind(found[1], found[2]) if found[2] != "City" else ()
    if found := _COUNTY_SEAT.fullmatch(name):
        yield _of_kind(found[1], "town")
    if found := _LOOSELY.fullmatch(name):
        yield _namesakes(found[1] or found[2])
    if found := _COMPASS.fullmatch(name):
        yield places_named(f"{_POINTS[found[1]]} {found[2]}")
    if found := _PART_OF.fullmatch(name):
        # East Prussia and West Pakistan were places of their own; East Texas is not.
        labels = ("state",) if found["point"] == "" else ("state", "province", "country", "")
        areas = (area for area in areas_named(found["area"]) if area.kind <= Kind.STATE)
        yield [Namesake(area, Form.USUAL) for area in areas if area.label in labels]
    if (mended := _LONG_S.sub("s", name)) != name:
        yield [one for one in places_named(mended) if one.place.population > 100_000]
    yield _misprinted(place_key(name))


@lru_cache(maxsize=20_000)
def _namesakes(name: str) -> tuple[Namesake, ...]:
    return tuple(next(filter(None, _readings(name)), ()))


def _run_together(name: str) -> tuple[str, str] | None:
    """A town and its state without a comma, as in "Atlanta. Ga." and "Norfolk Virginia"."""
    words = name.split(" ")
    for at in range(max(1, len(words) - 2), len(words)):
        town, state = " ".join(words[:at]), " ".join(words[at:])
        if place_key(town) in _COMMON_WORDS:
            continue
        areas = [area for area in areas_named(state) if area.kind <= Kind.STATE]
        for place, form in places_named(town) if areas else ():
            if form == Form.USUAL and any(map(place.is_in, areas)):
                return town, state
    return None


@lru_cache(maxsize=20_000)
def wording_of(spelling: str) -> Wording:
    """Reads "Paris (France)", "London, Eng.", "Erie, Lake" and "Virginia--Richmond" too."""
    levels = reversed(_SUBDIVISION.split(spelling))
    name, *rest = [part for level in levels for part in _PARTS.split(level) if part] or [spelling]
    if rest and "--" not in spelling:
        whole = [one for one in places_named(spelling) if one.place.kind == Kind.COUNTRY]
        if whole:  # "Korea, Republic of"
            return Wording(spelling, tuple(whole))
    if rest and _INVERTED.fullmatch(rest[0]):
        name = f"{rest.pop(0)} {name}"
    namesakes = _namesakes(name)
    if not namesakes and (split := _run_together(name)):
        name, rest = split[0], [split[1], *rest]
        namesakes = _namesakes(name)
    within = []
    for part in rest:
        if part.lower().rstrip(".") in _KINDS:
            namesakes = _of_kind(name, part)
        elif not any(map(str.isdecimal, part)):
            within.append(part if areas_named(part) else _SEVERAL.split(part)[0])
    return Wording(name, namesakes, tuple(within))


@lru_cache(maxsize=20_000)
def areas_named(name: str) -> tuple[Place, ...]:
    """What the name may mean after another place's, the most populous first."""
    found = places_abbreviated(name) or [
        place
        for place, form in _namesakes(name)
        if (place.is_area and (form != Form.LOOSE or place.kind == Kind.STATE))
        or (form == Form.USUAL and place.population >= 200_000 and place.kind != Kind.RIVER)
    ]
    return tuple(sorted(found, key=lambda place: (not place.is_area, -place.population)))


def lies_in(place: Place, area: Place) -> bool:
    if area.is_area and place.areas:
        return place.is_in(area)
    is_smaller = place.radius < max(area.radius, 1) and place.population < area.population
    return is_smaller and place.km_to(area) <= max(area.radius, 25)


def lies_near(place: Place, area: Place) -> bool:
    """Borders move: Wheeling was in Virginia, and Breslau in Germany."""
    reach = min(_NEARLY_IN * area.radius, area.radius + 150)
    return area.kind != Kind.TOWN and place.kind >= Kind.COUNTY and place.km_to(area) <= reach


def lies_within(place: Place, names: Sequence[str]) -> bool:
    return all(any(lies_in(place, area) for area in areas_named(name)) for name in names)
