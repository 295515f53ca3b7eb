"""The library's own records of places, beside the gazetteer's."""

import re
from dataclasses import replace
from functools import lru_cache

from libner.names.gazetteer import Form, Kind, Place, geonames_id, place_with_id
from libner.names.place_names import areas_named, lies_within, wording_of
from libner.names.place_setting import weight
from libner.names.records import Authorities, Record
from libner.names.spellings import name_of

NOWHERE = 20_000  # km; the radius of a place that could be anywhere
SAME_TOWN = 15  # km between two positions
_UNRIVALLED = 10  # times as well known as the next of its name
_VILLAGE = 500  # people, since records do not say
_WORLD_FILES = re.compile(r"geonames\.org|loc\.gov|wikidata\.org|d-nb\.info|viaf\.org|getty\.edu")


def records_named(authorities: Authorities, *names: str) -> list[Record]:
    filed = authorities.filed_under({name_of(name, "LOC").key for name in names})
    found = {one.id: one for some in filed.values() for one in some or () if one.type == "LOC"}
    return [found[record_id] for record_id in sorted(found)]


def is_homemade(record: Record) -> bool:
    """A library lists a place itself because its holdings speak of it."""
    return not record.is_doubtful and not _WORLD_FILES.search(record.id)


@lru_cache(maxsize=5_000)
def as_place(record: Record) -> Place:
    """Without a position of its own, it stands in the middle of the area that its heading names."""
    inner, *outer = wording_of(record.name).within or ("",)
    area = next((one for one in areas_named(inner) if lies_within(one, outer)), None)
    position, radius = (area.latitude, area.longitude) if area else (0.0, 0.0), 0
    if record.latitude is not None and record.longitude is not None:
        position = record.latitude, record.longitude
    else:
        radius = area.radius if area else NOWHERE
    parents = (area.id,) if area else ()
    return Place(record.id, record.name, Kind.TOWN, *position, _VILLAGE, radius, parents=parents)


@lru_cache(maxsize=5_000)
def twin_of(record: Record) -> Place | None:
    """The same place in the gazetteer: by its URI, or else its position, or else its heading."""
    numbers = [number for uri in record.uris if (number := geonames_id(uri))]
    if twin := next(filter(None, map(place_with_id, numbers)), None):
        return twin
    wording, own = wording_of(record.name), as_place(record)
    found = sorted(
        (
            place
            for place, form in wording.namesakes
            if form <= Form.OTHER and not (numbers and place.id.isdecimal())
        ),
        key=weight,
        reverse=True,
    )
    if record.latitude is not None:
        near = [one for one in found if one.km_to(own) <= max(SAME_TOWN, one.radius / 2)]
        return min(near, key=own.km_to, default=None)
    if wording.within:
        found = [one for one in found if lies_within(one, wording.within)]
    else:  # catalogues leave only countries, states and the like without a qualifier
        found = [one for one in found if one.population >= 100_000]
    rivals = [one for one in found[1:] if not (one.is_area and found[0].is_area)]
    is_clear = found and all(weight(found[0]) >= _UNRIVALLED * weight(one) for one in rivals)
    return found[0] if is_clear else None


def record_for(place: Place, authorities: Authorities, at_hand: Record | None = None) -> Record:
    """The library's record of a place in the gazetteer, if it has one, with a position."""
    if not authorities:
        return place.record
    own = authorities.with_uri(place.record.id) if place.record.uris else None
    if not own:  # by the place's usual name first, so that all its names lead to one record
        named = (one for one in records_named(authorities, place.name) if not one.is_doubtful)
        own = next(
            (one for one in named if (twin_of(one) or as_place(one)).id == place.id), at_hand
        )
    if own and own.latitude is None:
        return replace(own, latitude=place.latitude, longitude=place.longitude)
    return own or place.record
