"""GeoJSON (RFC 7946): a point for each place that the documents name."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from libner.exports.formats import ExportSettings
from libner.exports.jsonl import json_array
from libner.index.exported import WholeDocument

_CREDIT = (
    "Contains data from GeoNames (https://www.geonames.org/), under CC BY 4.0 "
    "(https://creativecommons.org/licenses/by/4.0/)."
)


def write(documents: Iterable[WholeDocument], settings: ExportSettings) -> Iterator[str]:
    places: dict[str, dict[str, Any]] = {}
    for document in documents:
        for name in (name for name in document.names if name["latitude"] is not None):
            place = places.setdefault(name["entity"], name | {"mentions": 0, "documents": 0})
            place["mentions"] += name["mentions"]
            place["documents"] += 1
    ranked = sorted(places.values(), key=lambda p: (-p["documents"], -p["mentions"], p["name"]))
    yield f'{{"type": "FeatureCollection", "attribution": {json.dumps(_CREDIT)}, "features": '
    yield from json_array(map(_feature, ranked))
    yield "}\n"
    if not places:
        settings.note("No place in these documents has a position.")


def _feature(place: dict[str, Any]) -> dict[str, Any]:
    shown = "entity", "type", "name", "authority", "documents", "mentions"
    return {
        "type": "Feature",
        "id": place["entity"],
        "geometry": {"type": "Point", "coordinates": [place["longitude"], place["latitude"]]},
        "properties": {key: place[key] for key in shown},
    }
