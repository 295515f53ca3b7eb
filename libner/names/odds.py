"""From the odds on each candidate to a verdict, and how far a file of records can be trusted."""

from collections.abc import Iterable
from typing import NamedTuple

from libner.names.evidence import Link, Verdict
from libner.names.filing import census_key, source_of
from libner.names.records import Authorities, Record

_SURE, _WORTH_A_LOOK = 0.75, 0.15
_MOST_CANDIDATES = 5


class Odds(NamedTuple):
    record: Record
    odds: float  # against the name's meaning someone whom no file holds
    reason: str


def is_from_a_large_file(record: Record, authorities: Authorities) -> bool:
    """Such a file has a namesake for most people whom it does not hold."""
    key = census_key(source_of(record))
    return authorities.filed_under([key]).get(key, ()) is None


def verdict_on(candidates: Iterable[Odds]) -> Verdict:
    ranked = sorted((one for one in candidates if one.odds), key=lambda c: (-c.odds, c.record.id))
    if certain := [one for one in ranked if not one.record.is_doubtful]:
        confidence = certain[0].odds / (1 + sum(one.odds for one in certain))
        if confidence >= _SURE:
            return Verdict(Link(certain[0].record, round(confidence, 2), certain[0].reason))
    total = sum(one.odds for one in ranked)
    if total < _WORTH_A_LOOK and len(certain) == len(ranked):
        return Verdict()
    return Verdict(
        None,
        tuple(
            Link(one.record, round(min(one.odds / (1 + total), _SURE - 0.01), 2), one.reason)
            for one in ranked[:_MOST_CANDIDATES]
        ),
    )
