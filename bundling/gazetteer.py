"""Make the gazetteer in `libner/models/gazetteer`. Its card has the command."""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from marisa_trie import BytesTrie
from rapidfuzz.fuzz import ratio
from scipy.spatial import KDTree

from bundling import gazetteer_sources as sources
from bundling import gazetteer_usage as usage
from bundling.gazetteer_sources import Draft, on_sphere
from libner.names.gazetteer import FOLDER, Form, Kind, Place, abbreviation_key, place_key

_EARTH = 6371  # km
_SAME_TOWN = 30  # km between two of one name
_UNCOUNTED = {"": 300, "township": 2000}  # people, since the census file does not say
_FAMOUS = 45  # other names
_AMERICAN_COUNTY = re.compile(r"(.+) (?:County|Parish|Borough|Census Area)")


def _km(one: Draft, other: Draft) -> float:
    return float(_EARTH * np.linalg.norm(on_sphere(one.position) - on_sphere(other.position)))


def _settle(draft: Draft, positions: list[tuple[float, float]]) -> None:
    """Give it a radius and, if it has none, a position: in the middle, or on a river's course."""
    points = on_sphere(positions)
    if not draft.position:
        x, y, z = middle = points.mean(axis=0)
        draft.position = np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))
        if draft.kind == Kind.RIVER:
            draft.position = positions[np.argmax(points @ middle)]
    away = np.sort(np.linalg.norm(points - on_sphere(draft.position), axis=1))
    draft.radius = max(20, int(_EARTH * away[int(0.95 * len(away))]))


def _settle_areas(towns: list[Draft]) -> None:
    members = defaultdict(list)
    for town in towns:
        for area in town.lineage()[1:]:
            members[area].append(town)
    for area, own in members.items():
        area.population = area.population or sum(town.population for town in own)
        _settle(area, [town.position for town in own])


def _by_key(drafts: Iterable[Draft]) -> dict[str, list[Draft]]:
    found = defaultdict(list)
    for draft in drafts:
        for key in {place_key(name) for name in (draft.name, *draft.names)}:
            found[key].append(draft)
    return found


def _further_towns(census: Iterable[Draft], towns: list[Draft]) -> Iterator[Draft]:
    american = [town for town in towns if town.lineage()[-1].name == "United States"]
    known, tree = _by_key(american), KDTree(on_sphere([town.position for town in american]))
    for town in census:
        bare = town.name.removesuffix(" Township")

        def is_known(name: str, town: Draft = town) -> bool:
            return any(
                _km(town, other) < _SAME_TOWN and town.lineage()[-2] in other.lineage()
                for other in known[place_key(name)]
            )

        if is_known(town.name):
            continue
        if town.label and not is_known(bare):
            town.call(Form.LOOSE, bare)
        nearest = american[tree.query(on_sphere(town.position))[1]]
        if town.parents[0].kind == Kind.STATE and town.parents[0] in nearest.lineage():
            town.parents = nearest.parents
        town.population = _UNCOUNTED[town.label]
        known[place_key(town.name)].append(town)
        yield town


def _features(drafts: Iterable[Draft], towns: list[Draft], areas: list[Draft]) -> Iterator[Draft]:
    """Each lies in the states of the towns along its outline. An island that is a state is left."""
    tree, known = KDTree(on_sphere([town.position for town in towns])), _by_key(areas)
    for feature in drafts:
        if feature.outline:
            _settle(feature, feature.outline)
            away, nearest = tree.query(on_sphere(feature.outline))
            along = [towns[at].lineage()[1:][-2:][0] for at in nearest[away < 150 / _EARTH]]
            states = [state for state, count in Counter(along).items() if count > len(along) / 30]
            feature.parents = states if feature.radius < 1500 else []
        is_land = feature.kind == Kind.REGION and feature.label in ("", "island")
        same = (area for area in known[place_key(feature.name)] if area.kind != Kind.COUNTY)
        if not is_land or all(_km(feature, area) > feature.radius + 50 for area in same):
            yield feature


def _own_regions(areas: dict[str, Draft]) -> Iterator[Draft]:
    for names, within, latitude, longitude, radius, millions in usage.REGIONS:
        name, *others = names.split("|")
        region = Draft(f"region:{place_key(name)}", name, Kind.REGION, (latitude, longitude))
        region.population, region.radius = int(millions * 1e6), radius
        region.parents = [areas[code] for code in within.split()]
        region.call(Form.USUAL, *others)
        yield region
    for names, within, *position in usage.MOUNTAINS:
        name, *others = names.split("|")
        peak = Draft(f"mountain:{place_key(name)}", name, Kind.REGION, tuple(position), 30_000, 10)
        peak.parents, peak.label = [areas[within]], "mountain"
        peak.call(Form.USUAL, *others)
        yield peak


def _meant(code: str, areas: dict[str, Draft], named: dict[str, list[Draft]]) -> Draft:
    country, slash, name = code.partition("/")
    if not slash:
        return areas[code]
    there = [one for one in named[place_key(name)] if areas.get(country, one) in one.lineage()]
    there = [one for one in there if one.name == name] or there
    return max(there, key=lambda draft: (draft.kind == Kind.TOWN, draft.population))


def _abbreviations(areas: dict[str, Draft], named: dict[str, list[Draft]]) -> dict[str, list[str]]:
    found = {
        code[3:].lower(): [area.id] for code, area in areas.items() if re.fullmatch(r"US\...", code)
    }
    for code, forms in usage.ABBREVIATIONS.items():
        for form in forms.split("|"):
            key = abbreviation_key(form)
            found[form.rstrip(".") if key in found else key] = [_meant(code, areas, named).id]
    found["LA"] = found["la"] + found["L.A"]
    found["WA"] = found["wa"] + found["W.A"]
    return found


def _forms(draft: Draft, towns_named: dict[str, list[Draft]]) -> dict[str, Form]:
    """Each key under which it is found."""
    forms: dict[str, Form] = {}
    for name, form in (*draft.names.items(), (draft.name, Form.USUAL)):
        key = place_key(name)
        forms[key] = min(form, forms.get(key, form))
    country, own_key = draft.lineage()[-1].name, place_key(draft.name)
    if draft.kind == Kind.TOWN and country == "United States":
        for key, form in forms.items():
            is_like = ratio(key, own_key) >= 80 or own_key in key or not key.isascii()
            is_taken = any(place_key(town.name) == key for town in towns_named[key])
            if form == Form.OTHER and not is_like and (is_taken or draft.fame < _FAMOUS):
                forms[key] = Form.FORGOTTEN
    elif draft.kind in (Kind.STATE, Kind.COUNTY):
        if country == "United States" and draft.kind == Kind.COUNTY:
            bare = _AMERICAN_COUNTY.fullmatch(draft.name)
            forms = {place_key(draft.name): Form.USUAL}
            forms |= {place_key(bare[1]): Form.LOOSE} if bare else {}
        elif country == "Ireland":
            forms[place_key(f"{draft.name.removeprefix('County ')} County")] = Form.USUAL
        elif draft.label == "district":
            forms = dict.fromkeys(forms, Form.OTHER)
        for key in forms:
            large = (one for one in towns_named[key] if one.population > draft.population / 20)
            if draft.kind == Kind.STATE and key == own_key:  # Oklahoma is not Oklahoma City
                large = (one for one in large if place_key(one.name) == key)
            if any(draft in one.lineage() or _km(draft, one) < draft.radius / 2 for one in large):
                forms[key] = Form.LOOSE
    return {key: form for key, form in forms.items() if len(key) > 1 and not key.isdecimal()}


def _is_well_known(draft: Draft) -> bool:
    if draft.kind == Kind.TOWN:
        return draft.fame >= _FAMOUS and draft.population >= 300_000
    is_home = draft.lineage()[-1].name in ("United States", "Canada", "Australia", "United Kingdom")
    return draft.kind == Kind.COUNTRY or (draft.kind == Kind.STATE and is_home)


def _place(draft: Draft) -> Place:
    position = (round(float(degrees), 4) for degrees in draft.position)
    parents = tuple(sorted(parent.id for parent in draft.parents if parent.position))
    numbers = draft.population, draft.radius, draft.fame
    return Place(draft.id, draft.name, draft.kind, *position, *numbers, parents, draft.label)


def build(earth: Path, census: Path, admin: Path, out: Path) -> None:
    areas = sources.countries(earth)
    areas |= sources.divisions(areas, earth, admin)
    towns = list(sources.towns(areas))
    capitals = set()
    for town in sorted(towns, key=lambda town: -town.population):
        if town.label:  # only the largest of the capital's name
            town.label = "" if town.lineage()[-1] in capitals else town.label
            capitals.add(town.lineage()[-1])
    towns += _further_towns(sources.census_places(census, areas), towns.copy())
    _settle_areas(towns)
    placed = [area for area in areas.values() if area.position]
    own = list(_own_regions(areas))
    features = _features([*sources.rivers(earth), *sources.regions(earth)], towns, placed + own)
    drafts = list({draft.id: draft for draft in (*features, *own, *placed, *towns)}.values())

    towns_named = _by_key(towns)
    named = _by_key(draft for draft in drafts if draft.population > 50_000)
    abbreviations = _abbreviations(areas, named)
    for code, names in usage.NAMES.items():
        draft = _meant(code, areas, named)
        draft.call(Form.USUAL, draft.name, *names.split("|"))
        draft.name = names.partition("|")[0]

    out.mkdir(exist_ok=True)
    BytesTrie((draft.id, _place(draft).packed()) for draft in drafts).save(out / "places.marisa")
    forms = {draft: _forms(draft, towns_named) for draft in drafts}
    for code in usage.OUTSHONE:
        forms[areas[code]][place_key(areas[code].name)] = Form.LOOSE
    rows = [
        (key, bytes([form]) + draft.id.encode())
        for draft, keys in forms.items()
        for key, form in keys.items()
    ]
    BytesTrie(rows).save(out / "names.marisa")
    tables = {"abbreviations": abbreviations, "languages": sources.languages()}
    tables["well_known"] = sorted({draft.name for draft in drafts if _is_well_known(draft)})
    (out / "usage.json").write_text(json.dumps(tables, sort_keys=True) + "\n", encoding="utf-8")
    kinds = Counter((draft.kind.name.lower(), draft.id.isdecimal()) for draft in drafts)
    for (kind, has_id), count in sorted(kinds.items()):
        print(f"{kind} {'with' if has_id else 'without'} a GeoNames id: {count:,}")
    print(f"names: {len(rows):,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--natural-earth", type=Path, required=True, help="a folder of shapefiles")
    parser.add_argument("--census", type=Path, required=True, help="weather-util's places.gz")
    parser.add_argument("--admin", type=Path, required=True, help="the folder of cities.json")
    parser.add_argument("--out", type=Path, default=FOLDER)
    given = parser.parse_args()
    build(given.natural_earth, given.census, given.admin, given.out)


if __name__ == "__main__":
    main()
