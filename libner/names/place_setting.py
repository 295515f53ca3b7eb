"""How likely a text is to name a place, given the other places of its document or collection.

A writer is taken to draw each place from the whole world, or from the country, the state or the
neighbourhood of a place already named, and within each by how well known it is.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from math import floor

from libner.names.evidence import Levels
from libner.names.gazetteer import Kind, Place, countries_speaking, place_with_id

ALL = "*"  # the feature that everything has

# A place's weight: how often it is named.
_GROWTH = 0.85  # a town ten times as large is named seven times as often
_FAME = 0.5
_KINDS = {Kind.COUNTRY: 8, Kind.STATE: 6, Kind.COUNTY: 3, Kind.RIVER: 4, Kind.REGION: 4}
_CAPITAL = 3
_WORLD = 2e10  # the weight of all places together
_MEMBERS = 4  # the weight of the places in an area, as a multiple of its own
# For each grid: its name, the degrees of a cell, and the weight of the places in nine of them.
_GRIDS = (("near", 0.4, 2e6), ("around", 1.5, 2e7), ("far", 6, 3e8))
_SHARES = {"country": 0.1, "state": 0.15, "near": 0.6, "around": 0.1, "far": 0.05}

# With nothing else to go by, a text names places that speak its language, or renowned ones.
_OWN_LANGUAGE = 0.7
_TOWN_RENOWN, _AREA_RENOWN, _COUNTRY = 2.5, 10, 3

_LARGE = 512  # documents


def _rank(place: Place) -> Kind:
    """Barbados's parishes are its first divisions, but no better known than counties."""
    is_small = place.kind == Kind.STATE and place.population < 1e6
    return Kind.COUNTY if is_small and place.label not in ("state", "province") else place.kind


@lru_cache(maxsize=30_000)
def weight(place: Place) -> float:
    """How well known it is."""
    people = max(place.population or 3000, 300_000 if place.kind == Kind.COUNTRY else 300)
    standing = _KINDS.get(_rank(place)) or (1 + place.fame) ** _FAME
    return float(people**_GROWTH * standing * (_CAPITAL if place.label == "capital" else 1))


@lru_cache(maxsize=30_000)
def shares_of(place: Place) -> dict[str, float]:
    """Its features, each with the chance of drawing this place by way of it."""
    own, found = weight(place), {}
    for area in (place, *place.areas):
        if area.kind <= Kind.STATE:
            scale = area.kind.name.lower()
            found[f"{scale} {area.id}"] = _SHARES[scale] * min(1, own / weight(area) / _MEMBERS)
    for scale, degrees, total in _GRIDS:
        if place.radius <= 250 * degrees:
            cell = f"{scale} {floor(place.latitude / degrees)} {floor(place.longitude / degrees)}"
            found[cell] = _SHARES[scale] * own / (own + total)
    return found


@lru_cache(maxsize=30_000)
def _reach(feature: str) -> tuple[str, ...]:
    """A cell speaks for those next to it too."""
    scale, *cell = feature.split(" ")
    if len(cell) < 2:
        return (feature,)
    row, column = map(int, cell)
    return tuple(f"{scale} {row + up} {column + on}" for up in (-1, 0, 1) for on in (-1, 0, 1))


class Setting:
    """The features of some places, each with the amount of belief in it."""

    def __init__(self, features: Iterable[tuple[str, float]] = ()) -> None:
        self.amounts: dict[str, float] = defaultdict(float)
        for feature, amount in features:
            for reached in _reach(feature):
                self.amounts[reached] += amount
        self.total = self.amounts[ALL]

    @classmethod
    def of_places(cls, beliefs: Iterable[tuple[Place, float]]) -> "Setting":
        def features() -> Iterator[tuple[str, float]]:
            for place, belief in beliefs:
                yield ALL, belief
                for feature, share in shares_of(place).items():
                    # To name New York is not to know its suburbs, one of which is Jamaica.
                    rest = (1 - share / _SHARES["near"]) ** 2 if feature.startswith("near") else 1
                    yield feature, belief * rest

        return cls(features())

    @classmethod
    def of_several(cls, settings: Iterable["Setting"]) -> "Setting":
        whole = cls()
        for setting in settings:
            for feature, amount in setting.amounts.items():
                whole.amounts[feature] += amount
        whole.total = whole.amounts[ALL]
        return whole

    def pull(self, place: Place, without: "Setting | None" = None) -> float:
        """Over `total`, it is the chance of drawing this place. `without` is a part of this."""
        amounts, found = self.amounts, 0.0
        for feature, share in shares_of(place).items():
            if feature in amounts:
                own = without.amounts.get(feature, 0) if without else 0
                found += share * (amounts[feature] - own)
        return max(0, found)


def levels_of(documents: Mapping[str, int]) -> Levels:
    """Each goes by a count's binary digits, so it changes only when that count has doubled.

    Among many documents a change is costly, so there it waits for four times the count, and only
    the commonest features have a level.
    """
    total = documents.get(ALL, 0)
    step, kept = (1, 6) if total < _LARGE else (2, 4)
    digits = {feature: count.bit_length() // step * step for feature, count in documents.items()}
    unseen = max(0, digits.get(ALL, 0) - kept)
    return {feature: count - unseen for feature, count in digits.items() if count > unseen}


@lru_cache(maxsize=256)
def setting_of(levels: frozenset[tuple[str, int]]) -> Setting:
    """One document counts for little, since it may be the one that asks."""
    return Setting((feature, 0.75 * 2**level - 1.25) for feature, level in sorted(levels))


@lru_cache(maxsize=256)
def _speakers(language: str) -> tuple[frozenset[str], float]:
    ids = countries_speaking(language.partition(",")[0])
    countries = [place for place in map(place_with_id, ids) if place]
    return frozenset(ids), _MEMBERS * sum(map(weight, countries))


@lru_cache(maxsize=30_000)
def chance_anywhere(place: Place, language: str) -> float:
    countries, total = _speakers(language)
    is_home = any(area.id in countries for area in (place, *place.areas))
    at_home = _OWN_LANGUAGE / max(total, _WORLD / 100) if is_home else 0
    is_local = _rank(place) in (Kind.TOWN, Kind.COUNTY)
    renown = max(1, place.fame / 20) ** _TOWN_RENOWN if is_local else _AREA_RENOWN
    standing = weight(place) * (_COUNTRY if place.kind == Kind.COUNTRY else 1)
    return float(standing * (renown * (1 - _OWN_LANGUAGE) / _WORLD + at_home))
