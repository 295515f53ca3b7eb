"""The names that disguise a text: families out of Faker, and towns out of the gazetteer."""

import re
from collections import defaultdict
from random import Random

from marisa_trie import BytesTrie

from bundling.graph.disguise import StandIns
from bundling.names import people_of
from libner.names.gazetteer import FOLDER, Kind, place_with_id

_LOCALES = ("en_GB", "en_US", "en_IE", "en_NZ", "en", "fr_FR", "de_DE", "es_ES", "it_IT")
_MOST_FROM_A_LOCALE = {"en": 1200, "other": 150}
_TOWNS = {"United Kingdom": 7000, "Ireland": 600, "United States": 6000, "": 6000}
_PLAIN = re.compile(r"[A-Z][a-z]+(?:[ -][A-Za-z]+){0,2}")


def _towns(random: Random) -> list[str]:
    by_country = defaultdict(list)
    for place_id in BytesTrie().mmap(str(FOLDER / "places.marisa")).iterkeys():
        place = place_with_id(place_id)
        if place and place.kind == Kind.TOWN and place.areas and _PLAIN.fullmatch(place.name):
            country = place.areas[-1].name
            by_country[country if country in _TOWNS else ""].append((place.name, place.population))
    towns = []
    for country, share in _TOWNS.items():
        names, sizes = zip(*by_country[country], strict=True)
        towns += random.choices(names, [size ** (0.4 if country else 1) for size in sizes], k=share)
    return towns


def gather_stand_ins() -> StandIns:
    random = Random(0)
    forenames: list[str] = []
    surnames: list[str] = []
    for locale in _LOCALES:
        most = _MOST_FROM_A_LOCALE.get(locale[:2], _MOST_FROM_A_LOCALE["other"])
        for names, own in zip((forenames, surnames), people_of(locale), strict=True):
            names += random.sample(own, min(most, len(own)))
    return StandIns(forenames, surnames, _towns(random))
