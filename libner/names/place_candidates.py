"""The places that a referent may be, going by its name and the words beside it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import Hamming

from libner.documents import Mention, Metadata
from libner.languages import may_be_english
from libner.names import place_authorities as own
from libner.names.customs import Customs, customs_in
from libner.names.evidence import Evidence
from libner.names.gazetteer import (
    Form,
    Kind,
    Namesake,
    Place,
    geonames_id,
    place_with_id,
    places_named,
)
from libner.names.place_names import Wording, areas_named, lies_in, lies_near, wording_of
from libner.names.records import Record
from libner.names.referents import Referent

# Each multiplies a candidate's chance.
_FORMS = {Form.USUAL: 1.0, Form.OTHER: 0.1, Form.LOOSE: 0.03, Form.FORGOTTEN: 0.005}
_RESPELT = 0.7  # for `Form.OTHER`, if it is the usual name but for a letter
_TRANSLATED = 0.5  # for `Form.OTHER`, in a document that is not in English
_NOT_YET = 0.2  # for a town that grew late, before 1920; twice over before 1850
_OVER_THE_BORDER = 0.01
_COMMON_WORD = 0.001
_NO_RIVER = 0.0005  # "on the Ohio,"
_IN_AUTHORITIES = 10
_NO_ARTICLE = 0.02  # "à Vienne" is not the department, which is "la Vienne"

_KNOWN_ABROAD = 10_000  # people
_LOOKED_AT = 20  # mentions of one referent

_SINGULAR = {"counties": "county", "rivers": "river", "townships": "township"}
_PLURAL = f"(?i:({'|'.join(_SINGULAR)}))"
_FURTHER_NAMES = (
    r"(?:,? (?:and |or )?[A-Z][\w.]{1,20}(?: [A-Z]\w{1,20})?(?=,| and | or | \w+s\b)){0,8}"
)
_KIND_AFTER = re.compile(rf" (?i:(county|river|township|parish))\b|{_FURTHER_NAMES} {_PLURAL}\b")
_ENDS_LIST = re.compile(rf"(.+) {_PLURAL}")
_KIND_BEFORE = re.compile(r"\b(?:(?:state|province|city|town|village|county) of|river) \Z", re.I)
_STREET_AFTER = re.compile(r"[ -](?:street|avenue|road|square|boulevard)s?\b", re.I)
_NO_NOUN_AFTER = re.compile(r"[,.;:]| (?:and|at|to|in|on|is|was|as|from|near|above|below|with)\b")


@dataclass(eq=False)
class Candidate:
    place: Place
    fit: float  # how likely the place is to be written so
    record: Record | None = None  # the library's own
    is_in_gazetteer: bool = True


@dataclass(eq=False)
class Choice:
    referent: Referent
    candidates: list[Candidate]
    is_given: bool = False  # by the file
    within: str | None = None  # the area that the text puts it in


def _as_worded(text: str, mention: Mention, spelling: str) -> str:
    """With the word for its kind that the tagger left out: "Hudson river", "state of Maine"."""
    if _STREET_AFTER.match(text, mention.end):
        return ""
    if listed := _ENDS_LIST.fullmatch(spelling):
        return f"{listed[1]} {_SINGULAR[listed[2].lower()]}"
    if after := _KIND_AFTER.match(text, mention.end):
        word = (after[1] or after[2]).lower()
        return f"{spelling} {_SINGULAR.get(word, word)}"
    if before := _KIND_BEFORE.search(text, max(0, mention.start - 13), mention.start):
        worded = before[0] + spelling
        return worded if wording_of(worded).namesakes else spelling
    return spelling


def _wording(referent: Referent, text: str, is_qualifier: bool, customs: Customs | None) -> Wording:
    spelling, mentions = referent.name.spelling, referent.mentions[:_LOOKED_AT]
    spelt = (
        _in_english(spelling, text, m.mention, customs) if customs else spelling for m in mentions
    )
    seen = Counter(_as_worded(text, m.mention, s) for m, s in zip(mentions, spelt, strict=True))
    worded = seen.most_common(1)[0][0] if seen else spelling
    if is_qualifier and (areas := areas_named(worded)):
        alike = (area for area in areas if area.is_area == areas[0].is_area)
        return Wording(worded, tuple(Namesake(area, Form.USUAL) for area in alike))
    return wording_of(worded)


def _is_like_a_river(referent: Referent, text: str) -> bool:
    mentions = [one.mention for one in referent.mentions[:_LOOKED_AT]]
    after_article = [one for one in mentions if text.endswith((" the ", " THE "), 0, one.start)]
    return 2 * sum(bool(_NO_NOUN_AFTER.match(text, one.end)) for one in after_article) > len(
        mentions
    )


def _grew_late(place: Place) -> bool:
    """The towns of Australasia, Florida and the American West are far larger than they were."""
    latitude, longitude = place.latitude, place.longitude
    is_west = latitude > 31 and longitude < -100
    is_florida = 24 < latitude < 30 and -83 < longitude < -80
    is_australasian = latitude < -11 and longitude > 112
    is_obscure = place.kind in (Kind.COUNTY, Kind.TOWN) and place.fame < 40
    return is_obscure and (is_west or is_florida or is_australasian)


def _is_respelt(name: str, usual: str) -> bool:
    """As Balaclava is of Balaklava. Short names differ by a letter by chance."""
    return len(name) == len(usual) > 7 and Hamming.distance(name.lower(), usual.lower()) == 1


def _from_gazetteer(wording: Wording, metadata: Metadata, is_qualified: bool) -> list[Candidate]:
    # Salem is an old name of Jerusalem, but too many towns have it as their own.
    owners = sum(form == Form.USUAL and one.population >= 5000 for one, form in wording.namesakes)
    other = _FORMS[Form.OTHER] if may_be_english(metadata.language) else _TRANSLATED
    year = (metadata.date_end or metadata.date or "9999")[:4]
    not_yet = _NOT_YET ** ((year < "1920") + (year < "1850"))
    is_common_word = not is_qualified and wording.is_common_word
    found = []
    for place, form in wording.namesakes:
        fit = other / (1 + owners) ** 2 if form == Form.OTHER else _FORMS[form]
        if form == Form.OTHER and _is_respelt(wording.name, place.name):
            fit = _RESPELT
        if not_yet < 1 and _grew_late(place):
            fit *= not_yet
        if is_common_word:
            fit *= _COMMON_WORD / max(1, place.population / 1000)
        found.append(Candidate(place, fit))
    return found


def _city_of(area: Place) -> Place:
    """A translation may be listed for the state of Vienna and not for the city."""
    if area.kind != Kind.STATE:
        return area
    towns = (place for place, _ in places_named(area.name) if place.kind == Kind.TOWN)
    return next((t for t in towns if t.is_in(area) and t.population > 0.4 * area.population), area)


def _by_customs(
    candidates: list[Candidate], referent: Referent, text: str, customs: Customs
) -> None:
    """The gazetteer does not say which language a name is in."""
    mentions = [one.mention for one in referent.mentions[:_LOOKED_AT]]
    articles = tuple(f" {article} " for article in customs.articles.split())
    has_article = any(text.endswith(articles, 0, one.start) for one in mentions)
    usual = customs.exonyms.get(referent.name.spelling.title())
    kinds = {one.place.kind for one in candidates if one.place.name == usual}
    if Kind.TOWN in kinds and Kind.COUNTRY not in kinds:
        for one in candidates:
            if (one.place.kind == Kind.TOWN) == has_article:
                one.fit *= _NO_ARTICLE
            elif one.place.name == usual and not has_article:
                one.fit = _FORMS[Form.USUAL]
    if len(candidates) == 1 and candidates[0].fit < _FORMS[Form.USUAL]:
        candidates[0].place = _city_of(candidates[0].place)


def _in_english(spelling: str, text: str, mention: Mention, customs: Customs) -> str:
    """`Kanton Zürich` is "canton of Zürich", whether or not the tagger took in its first word."""
    usual = customs.exonyms.get(spelling)
    if usual and all(place.name != usual for place, _ in wording_of(spelling).namesakes):
        return usual  # the gazetteer lacks the translation
    before = text[max(0, mention.start - 20) : mention.start].lower()
    for word, kind in customs.place_kinds.items():
        opening = f"{word.lower()} "
        name = spelling[len(opening) :] if spelling.lower().startswith(opening) else None
        if name and wording_of(spelling).namesakes:
            break
        if name or f" {before}".endswith(f" {opening}"):
            worded = f"{kind} of {name or spelling}"
            return worded if wording_of(worded).namesakes else spelling
    return spelling


def _with_own(candidates: list[Candidate], records: Sequence[Record]) -> list[Candidate]:
    found, further = {one.place.id: one for one in candidates}, []
    for record in records:
        if not (twin := own.twin_of(record)):
            further.append(Candidate(own.as_place(record), 1, record, is_in_gazetteer=False))
        elif not record.is_doubtful:
            known = found.setdefault(twin.id, Candidate(twin, 1))
            if not known.record:
                known.fit, known.record = known.fit * _IN_AUTHORITIES, record
    # A dump has a town's parish and its railway station under the town's name.
    towns = [one.place for one in found.values() if one.record and not one.place.radius]
    apart = (one for one in further if all(one.place.km_to(town) > own.SAME_TOWN for town in towns))
    return [*found.values(), *apart]


def _keep_within(candidates: list[Candidate], name: str) -> list[Candidate]:
    areas = areas_named(name)
    if inside := [one for one in candidates if any(lies_in(one.place, area) for area in areas)]:
        return inside
    near = [
        Candidate(one.place, one.fit * _OVER_THE_BORDER, one.record)
        for one in candidates
        if one.place.population >= _KNOWN_ABROAD
        and one.fit > _FORMS[Form.FORGOTTEN]
        and any(lies_near(one.place, area) for area in areas)
    ]
    return near + [one for one in candidates if one.place.radius == own.NOWHERE]


def _without_doubles(candidates: list[Candidate]) -> list[Candidate]:
    """Of a town and the area around it that share a name, keep the one whose name it is."""
    by_id, lesser, loose = {one.place.id: one for one in candidates}, set(), _FORMS[Form.LOOSE]
    for inner in candidates:
        for area in inner.place.areas:
            if (outer := by_id.get(area.id)) and inner.place.kind != Kind.RIVER:
                is_capital = outer.fit <= loose and 20 * inner.place.population > area.population
                is_town = inner.place.kind == Kind.TOWN and (is_capital or outer.fit < inner.fit)
                lesser.add(outer if is_town else inner)
    return [one for one in candidates if one not in lesser]


def _choice(
    referent: Referent, evidence: Evidence, customs: Customs | None, is_qualifier: bool
) -> Choice:
    spelling = referent.name.spelling
    wording = _wording(referent, evidence.text, is_qualifier, customs)
    within = [*wording.within, *filter(None, [referent.qualifier])]
    areas = [name for name in within if areas_named(name)]
    candidates = _from_gazetteer(wording, evidence.metadata, bool(within))
    if customs:
        _by_customs(candidates, referent, evidence.text, customs)
    if evidence.authorities and wording.name:
        records = own.records_named(evidence.authorities, spelling, wording.name)
        candidates = _with_own(candidates, records)
    same = [one for one in candidates if one.record and one.record.name == spelling]
    if wording.within and same:
        candidates = same
    elif wording.within and not areas:  # "Springfield (Imaginary place)"
        candidates = []
    else:
        for name in reversed(areas):
            candidates = _keep_within(candidates, name)
    has_river = any(one.place.kind == Kind.RIVER for one in candidates)
    if has_river and _is_like_a_river(referent, evidence.text):
        for one in candidates:
            one.fit = 1 if one.place.kind == Kind.RIVER else one.fit * _NO_RIVER
    return Choice(referent, _without_doubles(candidates), within=areas[0] if areas else None)


def _given(referent: Referent, uri: str, evidence: Evidence) -> Choice | None:
    place = place_with_id(geonames_id(uri) or "")
    if not place and evidence.authorities and (record := evidence.authorities.with_uri(uri)):
        place = own.twin_of(record) or own.as_place(record)
    return Choice(referent, [Candidate(place, 1)], True) if place else None


def _qualifiers(referents: Sequence[Referent]) -> set[Referent]:
    """Those that mostly stand after another, to say where it is."""
    spans = [(one.mention, referent) for referent in referents for one in referent.mentions]
    spans.sort(key=lambda span: span[0].start)
    times = Counter(
        second
        for (before, first), (after, second) in pairwise(spans)
        if first.qualifier and first is not second and after.start - before.end <= 3
    )
    return {referent for referent, count in times.items() if 2 * count > len(referent.mentions)}


def choices_for(referents: Sequence[Referent], evidence: Evidence) -> list[Choice]:
    """For the places among them that have any candidate."""
    places = [referent for referent in referents if referent.name.type == "LOC"]
    qualifiers, customs = _qualifiers(places), customs_in(evidence.text, evidence.metadata.language)
    choices = (
        (_given(one, one.uri, evidence) if one.uri else None)
        or _choice(one, evidence, customs, not one.uri and one in qualifiers)
        for one in places
    )
    return [choice for choice in choices if choice.candidates]
