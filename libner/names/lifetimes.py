"""Weigh namesakes by their years, against a document's date and what its text says."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from libner.documents import Metadata
from libner.names import english
from libner.names.name_parts import parts_of
from libner.names.records import Record
from libner.names.words import fold

_LONGEST_LIFE, _USUAL_LIFE, _YOUTH, _CHILDHOOD = 100, 85, 21, 12  # years
_GENERATION = 30
_USUAL_NAME = 0.53  # a fit; a nickname or a further initial is below it
_SLACK = 1  # by which sources differ on a birth or death
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b(?![,.]\d)")
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_STEM = 6  # letters: "composer" and "composed" are one
_SAY_NOTHING = frozenset(
    word[:_STEM]
    for word in english.word_set(
        """about active after also american author been born british died english first former
        french from german have known other second states that their this under united were which
        with"""
    )
)

Years = tuple[int, int]


class Life(NamedTuple):
    born: int | None
    died: int | None

    @property
    def span(self) -> Years | None:
        """At its widest."""
        if self.born is not None:
            return self.born, self.born + _LONGEST_LIFE if self.died is None else self.died
        return None if self.died is None else (self.died - _USUAL_LIFE, self.died)

    def meets(self, years: Years) -> bool:
        return bool((span := self.span) and span[0] <= years[1] and years[0] <= span[1])

    def agrees_with(self, other: "Life") -> bool | None:
        """None if that cannot be told."""
        gaps = [abs(a - b) for a, b in zip(self, other, strict=True) if a and b]
        if gaps:
            return min(gaps) <= _SLACK and max(gaps) <= 5 * _SLACK
        return None if not self.span or not other.span or other.meets(self.span) else False


def years_written(metadata: Metadata) -> Years | None:
    first, last = (metadata.date or "")[:4], (metadata.date_end or metadata.date or "")[:4]
    return (int(first), int(last)) if first.isdigit() and last.isdigit() else None


def years_in(text: str) -> list[int]:
    return list(map(int, _YEAR.findall(text)))


def stems(text: str) -> set[str]:
    return {word[:_STEM] for word in _LONG_WORD.findall(fold(text))} - _SAY_NOTHING


@lru_cache(maxsize=20_000)
def _described(record: Record) -> frozenset[str]:
    additions = (part for part in parts_of(record.name).additions if " " in part or "(" in part)
    return frozenset(stems(" ".join([record.description or "", *additions])))


def is_unborn(life: Life, written: Years | None) -> bool:
    """A birth that is only reckoned from the death gets the benefit of the doubt."""
    if not written or not life.span:
        return False
    return life.span[0] - (0 if life.born else _LONGEST_LIFE - _USUAL_LIFE) > written[1]


class Setting(NamedTuple):
    """Of one name in one document."""

    written: Years | None
    nearby: str  # the words around its first mentions
    period: Sequence[int]  # the middle one of the years in the whole text, if it has any
    own_words: str
    company: Sequence[Life]  # of the people in the document who have no namesake
    is_late: bool  # as in "the late"
    is_addressed: bool  # as Mr. or Mrs., which the long dead seldom are
    is_full: bool
    is_bare: bool  # a surname alone, as dead authors are cited
    is_eminent: bool  # a president or a general, who is written of long afterwards


def _signs(record: Record, life: Life, others: Sequence[tuple[Record, Life]], at: Setting) -> str:
    """What in the text speaks for this one and for none of the others."""
    words = (_described(record) & stems(at.nearby)) - stems(at.own_words)
    if words.difference(*(_described(other) for other, _ in others)):
        return "described so in the text"
    if not others or not life.span or not all(other.span for _, other in others):
        return ""
    first, last = at.written or (0, 0)
    for year in (y for y in years_in(at.nearby) or at.period if not first <= y <= last):
        if life.meets((year, year)) and not any(o.meets((year, year)) for _, o in others):
            return f"alive in {year}"
    if at.written and life.meets(at.written):
        return ""
    spans = [span for one in at.company if (span := one.span)]
    met = [span for span in spans if life.meets(span)]
    if len(met) > 1 and not any(other.meets(span) for _, other in others for span in spans):
        return "named with contemporaries"
    return ""


def weigh(
    namesakes: Sequence[tuple[Record, Life, float]], setting: Setting
) -> list[tuple[float, str]]:
    """Each comes with the fit of its name, and gets a factor and what speaks for it."""
    written = setting.written
    alive = [bool(written and life.meets(written)) for _, life, _ in namesakes]
    best_alive = max((n[2] for n, lives in zip(namesakes, alive, strict=True) if lives), default=0)
    dead = sum(bool(life.span) for _, life, _ in namesakes) - sum(alive)
    leading = sorted(range(len(namesakes)), key=lambda at: -namesakes[at][2])[:12]
    weights = []
    for at, (record, life, fit) in enumerate(namesakes):
        factor, reason = 1.0, ""
        if not life.span:
            factor = 0.7 if written else 1.0
        elif written and alive[at]:
            youth = _YOUTH if setting.is_bare else _CHILDHOOD
            is_child = life.born is not None and written[1] - life.born < youth
            factor = 0.2 if is_child or (setting.is_late and life.span[1] > written[1]) else 1.0
            reason = "the only one alive then" if 0 < dead == len(namesakes) - 1 else ""
        elif written and not setting.is_late:
            if best_alive:
                is_open = setting.is_bare or setting.is_eminent
                factor = 0.5 if is_open else (0.3 if fit > best_alive else 0.05) / dead
            if setting.is_addressed and written[0] - life.span[1] > _CHILDHOOD:
                factor = min(factor, 0.2)
            if setting.is_full and fit < _USUAL_NAME and written[0] - life.span[1] > _GENERATION:
                factor = min(factor, 0.15)  # the long dead are known by their usual names
        if at in leading:
            others = [namesakes[other][:2] for other in leading if other != at]
            if sign := _signs(record, life, others, setting):
                factor, reason = 5.0, sign
        weights.append((factor, reason))
    return weights
