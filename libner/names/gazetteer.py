"""The places that ship with libner. The files are mapped into memory, and never read whole."""

import json
import re
import struct
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property, lru_cache
from math import asin, cos, radians, sin, sqrt
from pathlib import Path
from typing import Any, NamedTuple

from marisa_trie import BytesTrie

from libner.names.records import Record
from libner.names.words import plain_letters

FOLDER = Path(__file__).parent.parent / "models" / "gazetteer"

_NUMBERS = struct.Struct("<ffIHBB")
_ADDRESS = re.compile(r"(?:https?://)?(?:(?:sws|www)\.)?geonames\.org/(\d{1,9})(?:[/?#].*)?", re.I)
_NO_LETTER = re.compile(r"[\W_]+")
_SPELT_OUT = {"st": "saint", "ste": "sainte", "mt": "mount", "mts": "mountains", "ft": "fort"}
_SPELT_OUT |= {"co": "county", "twp": "township", "centre": "center", "harbour": "harbor"}
_OLD_ENDING = re.compile(r"(?<=\wburg)h$|(?<=\wboro)ugh$")
_SAYS_ITS_KIND = re.compile(r" (?:County|Parish|River|Island|Lake|Bay)$|^(?:Lake|Mount|Cape) ")
_KNOWN_BY_STATE = {"United States", "Canada", "Australia", "United Kingdom"}


class Kind(IntEnum):
    COUNTRY = 0
    STATE = 1  # a country's first division, whatever it is called
    COUNTY = 2  # the second
    TOWN = 3
    RIVER = 4
    REGION = 5  # any other land or water


class Form(IntEnum):
    """How a name stands to a place."""

    USUAL = 0
    OTHER = 1  # of another language or time
    LOOSE = 2  # "Cook" for Cook County, or a province's name where it is also its capital's
    FORGOTTEN = 3  # one of the many early names of an American town


@dataclass(frozen=True, eq=False)
class Place:
    id: str  # GeoNames' number, or else a source and a code, as in "fips:4850544"
    name: str
    kind: Kind
    latitude: float
    longitude: float
    population: int = 0  # for a river, sea or region, that of a town as well known
    radius: int = 0  # in km
    fame: int = 0  # how many other names GeoNames has for a town
    parents: tuple[str, ...] = ()  # one, except for what runs across borders
    label: str = ""  # such as "province"

    @cached_property
    def areas(self) -> tuple["Place", ...]:
        """Those that it lies in, the smallest first."""
        parents = [place for parent in self.parents if (place := place_with_id(parent))]
        found = {area.id: area for one in parents for area in (one, *one.areas)}
        return tuple(sorted(found.values(), key=lambda area: -area.kind))

    @property
    def is_area(self) -> bool:
        return self.kind <= Kind.COUNTY

    @property
    def is_postal_state(self) -> bool:
        """One that people write after a town's name, as they do Ohio and Ontario."""
        return self.kind == Kind.STATE and any(a.name in _KNOWN_BY_STATE for a in self.areas)

    def is_in(self, area: "Place") -> bool:
        return any(area.id == own.id for own in self.areas)

    def km_to(self, other: "Place") -> float:
        a, b = radians(self.latitude), radians(other.latitude)
        across = sin(radians(self.longitude - other.longitude) / 2)
        return 12742 * asin(min(1, sqrt(sin((a - b) / 2) ** 2 + cos(a) * cos(b) * across**2)))

    @cached_property
    def record(self) -> Record:
        return Record(
            "LOC",
            f"https://sws.geonames.org/{self.id}/" if self.id.isdecimal() else f"place:{self.id}",
            self.name,
            latitude=self.latitude,
            longitude=self.longitude,
            description=self._description(),
            qualifiers=self._qualifiers(),
        )

    def _enclosing(self) -> list["Place"]:
        """The areas that hold the whole of it."""
        kinds = [area.kind for area in self.areas]
        return [area for area in self.areas if kinds.count(area.kind) == 1]

    def _description(self) -> str:
        areas = ", ".join(area.name for area in self._enclosing())
        return (self.label or self.kind.name.lower()) + (f" in {areas}" if areas else "")

    def _qualifiers(self) -> tuple[str, ...]:
        names = [area.name for area in self._enclosing()]
        countries = [area.name for area in self.areas if area.kind == Kind.COUNTRY]
        if not names and 0 < len(countries) <= 3:
            names = [" and ".join(sorted(countries))]
        if len(names) > 1 and names[-1] in _KNOWN_BY_STATE:
            names.pop()
        found = [", ".join(names[at:]) for at in reversed(range(len(names)))]
        label = self.label or self.kind.name.lower()
        if self.kind != Kind.TOWN and not _SAYS_ITS_KIND.search(self.name):
            found = [label, *(f"{label} in {areas}" for areas in found)]
        return (*found, ", ".join([*found[-1:], f"{self.latitude:.2f} {self.longitude:.2f}"]))

    def packed(self) -> bytes:
        numbers = self.latitude, self.longitude, self.population, self.radius, self.fame, self.kind
        words = "\t".join([self.label, " ".join(self.parents), self.name])
        return _NUMBERS.pack(*numbers) + words.encode()


class Namesake(NamedTuple):
    place: Place
    form: Form


def place_key(name: str) -> str:
    """Looser than a name's key: La Fourche is Lafourche, and Pittsburg is Pittsburgh."""
    words = _NO_LETTER.sub(" ", plain_letters(name)).split()
    if len(words) > 1:
        words = [_SPELT_OUT.get(word, word) for word in words[words[0] == "the" :]]
    return _OLD_ENDING.sub("", "".join(words))


def abbreviation_key(name: str) -> str:
    return name.replace(" ", "").replace(".", "").lower()


@cache
def _trie(name: str) -> BytesTrie:
    return BytesTrie().mmap(str(FOLDER / f"{name}.marisa"))


@cache
def _usage() -> Any:
    return json.loads((FOLDER / "usage.json").read_text(encoding="utf-8"))


@lru_cache(maxsize=30_000)
def place_with_id(place_id: str) -> Place | None:
    if not (found := _trie("places").get(place_id)):
        return None
    latitude, longitude, population, radius, fame, kind = _NUMBERS.unpack_from(found[0])
    label, parents, name = found[0][_NUMBERS.size :].decode().split("\t")
    position, within = (round(latitude, 4), round(longitude, 4)), tuple(parents.split())
    return Place(place_id, name, Kind(kind), *position, population, radius, fame, within, label)


@lru_cache(maxsize=5_000)
def places_named(name: str) -> tuple[Namesake, ...]:
    """In order of id."""
    rows = sorted((row[1:].decode(), row[0]) for row in _trie("names").get(place_key(name), ()))
    return tuple(Namesake(place, Form(form)) for at, form in rows if (place := place_with_id(at)))


def places_abbreviated(name: str) -> list[Place]:
    """As in "Va.", "N.S.W." and "TX". The stops count only where they tell La. from L.A."""
    table = _usage()["abbreviations"]
    found = table.get(name.replace(" ", "").rstrip(".")) or table.get(abbreviation_key(name), ())
    return [place for place_id in found if (place := place_with_id(place_id))]


def countries_speaking(language: str) -> list[str]:
    """Their ids."""
    return list(_usage()["languages"].get(language, ()))


@cache
def well_known_names() -> dict[str, str]:
    """Of countries, some states and great cities, by key."""
    return {place_key(name): name for name in _usage()["well_known"]}


def geonames_id(uri: str) -> str | None:
    return str(int(found[1])) if (found := _ADDRESS.fullmatch(uri.strip())) else None


def place_with_uri(uri: str) -> Record | None:
    """For any usual form of a GeoNames address, and for the id of one of our own records."""
    own = uri.removeprefix("place:") if uri.startswith("place:") and uri.isascii() else ""
    place = place_with_id(geonames_id(uri) or own)
    return place.record if place else None
