"""Link places to the gazetteer, or to the library's own records."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from operator import itemgetter
from typing import NamedTuple

from libner.names.evidence import Clue, Evidence, Levels, Link, Scope, Verdict
from libner.names.place_authorities import NOWHERE, is_homemade, record_for
from libner.names.place_candidates import Candidate, Choice, choices_for
from libner.names.place_names import lies_within, wording_of
from libner.names.place_setting import (
    ALL,
    Setting,
    chance_anywhere,
    levels_of,
    setting_of,
    shares_of,
    weight,
)
from libner.names.referents import Referent

_TOPIC = "place"
_SURE = 0.7
_WORTH_SHOWING, _MOST_SHOWN = 0.02, 5
_ROUNDS = 2

# How much a text takes its places from each, against 1 for the world at large.
_DOCUMENT = 8.0
_SCOPES: dict[Scope, float] = {"container": 6.0, "collection": 1.0}
# The chance of meeting a place that has the name and is ...
_UNLISTED = 5e-7  # in no list
_UNLISTED_IN_AREA = 1e-9  # in no list, and in the very area that the text names
_IN_WORLD_FILE = 1e-5  # only in a file such as LC's
_HOMEMADE = 3e-3  # only in the library's own list

_PUBLISHED_AT = re.compile(r"\(([^()]+)\)")

Beliefs = list[tuple[Candidate, float]]  # the likeliest first


class _Background(NamedTuple):
    source: str
    setting: Setting
    strength: float

    def pull(self, candidate: Candidate) -> float:
        return self.strength * self.setting.pull(candidate.place) / (self.setting.total + 1)


class _Odds(NamedTuple):
    """For each of a referent's candidates, the chance of drawing it is its amount over `whole`."""

    choice: Choice
    amounts: list[float]
    whole: float = 1

    def given(self, background: _Background, own: Setting | None = None) -> "_Odds":
        """`own` is what the referent itself gave to the background."""
        _, setting, most = background
        total = setting.total - (own.total if own else 0)
        strength = most / (total + 1)  # one place says less than several that agree
        amounts = [
            amount + strength * setting.pull(one.place, own)
            for one, amount in zip(self.choice.candidates, self.amounts, strict=True)
        ]
        return _Odds(self.choice, amounts, self.whole + strength * total)

    def beliefs(self) -> Beliefs:
        candidates = self.choice.candidates
        if self.choice.is_given:
            return [(candidates[0], 1)]
        scores = [
            one.fit * amount / (self.whole if one.is_in_gazetteer else 1)
            for one, amount in zip(candidates, self.amounts, strict=True)
        ]
        # A name that many known places have is likelier to be that of an unknown one too.
        unlisted = _UNLISTED_IN_AREA if self.choice.within else _UNLISTED * len(scores) ** 0.5
        total = sum(scores) + unlisted
        found = [(one, score / total) for one, score in zip(candidates, scores, strict=True)]
        return sorted(found, key=itemgetter(1), reverse=True)


def _odds(choice: Choice, language: str, around: Sequence[_Background]) -> _Odds:
    further = sum(not one.is_in_gazetteer for one in choice.candidates)
    alone = [
        chance_anywhere(one.place, language)
        if one.is_in_gazetteer
        else (_HOMEMADE if one.record and is_homemade(one.record) else _IN_WORLD_FILE) / further
        for one in choice.candidates
    ]
    return reduce(_Odds.given, around, _Odds(choice, alone))


def _likely(beliefs: Beliefs) -> Beliefs:
    return [(one, belief) for one, belief in beliefs[:_MOST_SHOWN] if belief >= _WORTH_SHOWING]


def _weigh(
    choices: Sequence[Choice], language: str, around: list[_Background]
) -> tuple[list[Beliefs], list[_Background]]:
    """Each referent's likely places are evidence for the others. Also gives all that counted."""
    odds = [_odds(choice, language, around) for choice in choices]
    beliefs, counted = [one.beliefs() for one in odds], around
    for _ in range(_ROUNDS if len(choices) > 1 else 0):
        settings = [
            Setting.of_places((one.place, b) for one, b in some if one.place.radius != NOWHERE)
            for some in map(_likely, beliefs)
        ]
        document = _Background("document", Setting.of_several(settings), _DOCUMENT)
        pairs = zip(odds, settings, strict=True)
        beliefs = [one.given(document, own).beliefs() for one, own in pairs]
        counted = [document, *around]
    return beliefs, counted


@lru_cache(maxsize=256)
def _published_at(container: str) -> Setting | None:
    """From a title such as "The Evening Star (Washington, D.C.)"."""
    if not (found := _PUBLISHED_AT.search(container)):
        return None
    _, namesakes, within = wording_of(found[1])
    places = [
        place
        for place, _ in namesakes
        if (lies_within(place, within) if within else place.population >= 100_000)
    ]
    return Setting.of_places([(max(places, key=weight), 3)]) if places else None


def _clues(choice: Choice, beliefs: Beliefs) -> list[Clue]:
    """A namesake that was chosen for its fame says nothing of where a collection is from."""
    best, belief = beliefs[0]
    has_rival = any(one is not best and one.fit >= best.fit for one in choice.candidates)
    if belief < _SURE or best.place.radius == NOWHERE or (has_rival and not best.place.is_area):
        return []
    return [Clue(_TOPIC, feature) for feature in (ALL, *shares_of(best.place))]


def _is_settled(choice: Choice, beliefs: Beliefs) -> bool:
    return bool(choice.referent.uri) or (len(beliefs) == 1 and beliefs[0][1] > 0.95)


def _reason(choice: Choice, best: Candidate, around: Sequence[_Background], language: str) -> str:
    def is_enough(some: Sequence[_Background]) -> bool:
        first, belief = _odds(choice, language, some).beliefs()[0]
        return first is best and belief >= _SURE

    if choice.within:
        return f"the text puts it in {choice.within}"
    if len(choice.candidates) == 1:
        return "the only known place of this name"
    if not around or is_enough(()):
        return "the best known place of this name" if not best.record else "the library lists it"
    wider = [one for one in around if one.source != "document"]
    telling = wider if wider and is_enough(wider) else around
    return f"it fits the other places of its {max(telling, key=lambda one: one.pull(best)).source}"


def _verdict(
    choice: Choice, beliefs: Beliefs, around: Sequence[_Background], evidence: Evidence
) -> Verdict:
    def link_to(one: Candidate, belief: float, reason: str) -> Link:
        further = None if one.is_in_gazetteer else one.record
        record = further or record_for(one.place, evidence.authorities, one.record)
        return Link(record, round(belief, 2), reason)

    best, belief = beliefs[0]
    if belief >= _SURE and not (best.record and best.record.is_doubtful):
        reason = _reason(choice, best, around, evidence.metadata.language or "en")
        return Verdict(link_to(best, belief, reason))
    likely = _likely(beliefs)
    return Verdict(candidates=tuple(link_to(*one, "a place of this name") for one in likely))


def link(referents: Sequence[Referent], evidence: Evidence) -> dict[Referent, Verdict]:
    """`referents` are all the document's. The answer has those about which it has a view."""
    choices = choices_for(referents, evidence)
    language, container = evidence.metadata.language or "en", evidence.metadata.container
    home = _published_at(container) if container else None
    around = [_Background("container", home, _SCOPES["container"])] if home else []
    beliefs, counted = _weigh(choices, language, around)
    evidence.clues.update(*map(_clues, choices, beliefs))

    if not all(map(_is_settled, choices, beliefs)):
        wider = [
            _Background(scope, setting_of(frozenset(known.items())), strength)
            for scope, strength in _SCOPES.items()
            if (container or scope != "container") and (known := evidence.levels(scope, _TOPIC))
        ]
        if wider:
            beliefs, counted = _weigh(choices, language, around + wider)

    verdicts = {
        choice.referent: _verdict(choice, some, counted, evidence)
        for choice, some in zip(choices, beliefs, strict=True)
        if not choice.referent.uri
    }
    return {referent: verdict for referent, verdict in verdicts.items() if any(verdict)}


def levels(documents: Mapping[str, int]) -> Levels:
    """For one of this module's topics, from the number of documents that gave each feature."""
    return levels_of(documents)
