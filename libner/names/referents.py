"""Gather a document's mentions by who or where is meant, as far as the document itself tells."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from libner.documents import Document, Mention
from libner.names.short_forms import full_names
from libner.names.spellings import PERSON, Name, name_of, titles_before


class Named(NamedTuple):
    mention: Mention  # with its role
    name: Name  # as it stands there
    is_implied: bool = False  # not among those given: the "Dr." of "Dr. and Mrs. Grant"


@dataclass(eq=False)
class Referent:
    name: Name  # the fullest
    mentions: list[Named] = field(default_factory=list)  # in order
    uri: str | None = None  # this and the rest are what the file says of it
    born: int | None = None
    died: int | None = None
    qualifier: str | None = None


def name_at(text: str, mention: Mention) -> Name:
    title = titles_before(text, mention.start) if mention.type == PERSON else ""
    return name_of(title + text[mention.start : mention.end], mention.type)


def referents_of(document: Document, mentions: Sequence[Mention]) -> list[Referent]:
    """In order of first mention. Each of `mentions` is in exactly one, with its span unchanged."""
    named = [Named(mention, name_at(document.text, mention)) for mention in mentions]
    full = full_names(Counter(one.name for one in named if one.name.type == PERSON))
    found: dict[tuple[str, str, str | None], Referent] = {}
    for one in named:
        name, uri = full.get(one.name, one.name), one.mention.authority
        found.setdefault((name.type, name.key, uri), Referent(name, uri=uri)).mentions.append(one)
    return list(found.values())


def aboutness(referent: Referent, document: Document) -> int:
    """How much the document is about it, from 0 to 1000. Lists rank by the sum over documents."""
    return min(1000, 100 * sum(one.mention.role == "subject" for one in referent.mentions))
