"""What the words beside a place's name say of it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from libner.documents import Mention
from libner.names.gazetteer import Form, Kind, Place, places_abbreviated
from libner.names.place_names import areas_named, lies_in, wording_of
from libner.names.spellings import tidy

_WORD = r"[^\W\d_a-z][^\W\d_]{0,24}(?:['’-][^\W\d_]{1,24}){0,3}"
_WORDS = re.compile(rf"{_WORD}(?:(?:\. ?| | of | and (?=[LHT])){_WORD}){{0,3}}(?:\.| county\b)?")
_WORD_END = re.compile(r"\w\b\.?")
_OPENING = re.compile(r"\.?(?:,? ?(?P<bracket>[(\[])|(?P<comma> ?, ?)| )")
_NEXT_ITEM = re.compile(r",? (?:and|or|&) (?:the )?|, (?:the )?")
_ITEM_BEFORE = re.compile(rf"({_WORD}(?: {_WORD})?), \Z")
_RUNS_ON = re.compile(r" [^\W\d_a-z]")
_GOES_ON = re.compile(r" \w")
_CITY = 100_000  # people; a reader needs no qualifier for it


class _Area(NamedTuple):
    written: str
    end: int
    places: tuple[Place, ...]


def _areas_at(text: str, start: int) -> Iterator[_Area]:
    """The longest first."""
    if words := _WORDS.match(text, start):
        for end in reversed([word.end() for word in _WORD_END.finditer(words[0])]):
            if places := areas_named(words[0][:end]):
                yield _Area(words[0][:end], start + end, places)


def _is_prominent(place: Place) -> bool:
    return place.population >= _CITY and place.kind != Kind.COUNTY


def _is_plainly(place: Place, form: Form) -> bool:
    return form == Form.USUAL or (form == Form.OTHER and place.kind <= Kind.TOWN)


def _is_in_list(text: str, mention: Mention, area: _Area) -> bool:
    before = _ITEM_BEFORE.search(text, max(0, mention.start - 40), mention.start)
    if before and any(place.kind <= Kind.STATE for place in areas_named(before[1])):
        return True
    if not (joint := _NEXT_ITEM.match(text, area.end)):
        return False
    if not (item := next(_areas_at(text, joint.end()), None)):
        return False
    if any(lies_in(own, other) for own in area.places for other in item.places):
        return False  # "Paris, Texas, United States"
    return any(place.kind <= Kind.STATE for place in item.places)


@lru_cache(maxsize=20_000)
def _fit(name: str, areas: tuple[Place, ...]) -> tuple[Place | None, bool]:
    """The area that has a place of the name, and whether a better known one lies elsewhere."""
    namesakes = [one for one in wording_of(name).namesakes if _is_plainly(*one)]
    rival = max(
        (
            place.population
            for place, form in namesakes
            if form == Form.USUAL and _is_prominent(place)
        ),
        default=0,
    )
    for area in areas:
        inside = [place.population for place, _ in namesakes if lies_in(place, area)]
        if inside and (area.kind <= Kind.STATE or max(inside) >= rival):
            return area, max(inside) < rival
    return None, rival > 0


def qualifier_at(text: str, mention: Mention) -> str | None:
    """The usual name of the area in which the next words put the place.

    It is "Texas" for "Paris, Tex." and "Paris (Texas)", and None in "Ohio, Indiana and Illinois".
    """
    if not (opening := _OPENING.match(text, mention.end)):
        return None
    if not (area := next(_areas_at(text, opening.end()), None)):
        return None
    name = tidy(text[mention.start : mention.end])
    holder, has_rival = _fit(name, area.places)
    is_abbreviated = bool(places_abbreviated(area.written))
    runs_on = bool(_RUNS_ON.match(text, area.end))
    has_stop = area.written.endswith(".")
    if opening["bracket"]:
        is_qualifier = text[area.end : area.end + 1] in ")],"
        is_qualifier &= bool(holder) or area.places[0].kind <= Kind.STATE
    elif runs_on and not has_stop:  # "Richmond, Virginia Woolf said", "Richmond, Miss Hale"
        is_qualifier = bool(holder) and not is_abbreviated and area.written.isupper()
    elif not opening["comma"]:
        is_qualifier = bool(holder) and area.places[0].kind <= Kind.STATE
        is_qualifier &= is_abbreviated or opening[0] == " "  # OCR reads many a comma as a stop
    elif is_abbreviated:
        is_town = not any(place.kind <= Kind.STATE for place in areas_named(name)[:1])
        is_word = len(area.written) < 4 and area.written.istitle() and not has_stop
        if is_word and _GOES_ON.match(text, area.end):  # "London, In the year"
            return None
        is_qualifier = bool(holder) or (is_town and has_stop and not runs_on)
        is_qualifier &= not (places_abbreviated(name) and has_rival)  # "Md., Va. and Del."
    elif holder and not has_rival:
        is_qualifier = True
    else:
        could_be = holder or (not has_rival and area.places[0].kind <= Kind.STATE)
        is_qualifier = bool(could_be) and not _is_in_list(text, mention, area)
    return (holder or area.places[0]).name if is_qualifier else None
