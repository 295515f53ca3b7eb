"""What the linkers go by, and what they conclude.

A link may rest on other documents, yet must not depend on the order in which they came. So each
document gives clues from its own words alone, the index counts them by container and collection,
and a linker sees those counts only as coarse levels. When a topic's levels change, the documents
that asked about it are identified again.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from libner.documents import Metadata
from libner.names.records import Authorities, Record

LINKER_VERSION = 1  # raised with the gazetteer or the rules, so that indexes are identified again
GIVEN = "given:"  # how the topics begin that hold for the whole index

Scope = Literal["container", "collection"]
Levels = Mapping[str, int]  # by feature; those of level 0 are left out


class Clue(NamedTuple):
    topic: str  # what is asked about as a whole: a word for its kind, then perhaps ":" and a key
    feature: str


class Link(NamedTuple):
    record: Record
    confidence: float
    reason: str  # a short phrase for a cataloguer


class Verdict(NamedTuple):
    link: Link | None = None  # a sure one
    candidates: tuple[Link, ...] = ()  # failing that, a few for a curator; the best first


@dataclass
class Evidence:
    """About one document."""

    text: str
    metadata: Metadata
    authorities: Authorities
    levels: Callable[[Scope, str], Levels]  # for a topic; ask only where the answer can matter
    clues: set[Clue] = field(default_factory=set)  # to add to; none may rest on `levels`


def given_topic(kind: str, name_key: str) -> str:
    return f"{GIVEN}{kind}:{name_key}"
