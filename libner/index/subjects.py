"""Who and where one document is about, with all that a subject heading is made from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import product
from typing import Any, NamedTuple

from libner.documents import DESCRIPTION_FORMATS
from libner.index.entities import stored_record
from libner.index.search.identity import HAS_CURATED_URI
from libner.index.tables import entities, mentions, occurrences, spellings
from libner.names.records import Record, same_uri_key
from libner.names.shown import fit
from libner.names.spellings import PERSON, name_of
from libner.names.uris import rules_out

Mention = Mapping[str, Any]  # as it is exported
TypedName = tuple[str, str]

_WORD = re.compile(r"[^\W\d]+")


class Background(NamedTuple):
    """What the index knows of a mention besides what it exports."""

    about: int
    bare_name: str
    is_renamed: bool
    record: str | None
    has_curated_uri: bool | None
    entity_uri: str | None
    spelling: str
    own_record: str | None  # before any correction
    file_uri: str | None
    is_family: bool | None


BACKGROUND = (
    occurrences.c.about,
    *entities.c["bare_name", "renamed", "record"],
    HAS_CURATED_URI,
    entities.c.authority.label("entity_uri"),
    spellings.c.spelling,
    spellings.c.record.label("own_record"),
    mentions.c.authority.label("file_uri"),
    mentions.c.is_family,
)


class Subject(NamedTuple):
    type: str
    name: str  # without what tells it from namesakes in lists
    record: Record | None
    given_uris: tuple[str, ...]  # by the file or a curator
    is_renamed: bool
    is_catalogued: bool  # `name` is a heading of the document's own record
    is_family: bool
    found_by_machine: bool
    linked_by_machine: bool
    confidence: float


def _is_form_of(name: str, heading: str) -> bool:
    """As "O. Hill" is of "Hill, Octavia, 1838-1912", and "Octavia Hill" of "Hill, O."."""
    words, full = (set(_WORD.findall(text.casefold())) for text in (name, heading))
    return any(len(word) > 1 for word in words & full) and all(
        any(word == other[0] or other == word[0] for other in full - words) for word in words - full
    )


def own_creators(about: Mapping[str, Any], found: Sequence[Mention]) -> set[TypedName]:
    """A catalogue record's, with the other spellings of them that the tagger finds in it."""
    if about["format"] not in DESCRIPTION_FORMATS:
        return set()
    roles = defaultdict(set)
    for mention in (mention for mention in found if mention["source"] == "document"):
        roles[mention["type"], mention["name"]].add(mention["role"])
    creators = {name for name, given in roles.items() if given == {"creator"}}
    credited = (about["creator"] or "").split("; ")  # which may have no type
    known = [*creators, *product(("PER", "ORG"), credited)]
    tagged = {(m["type"], m["name"]) for m in found}
    tagged -= {(m["type"], m["name"]) for m in found if m["source"] != "model"}
    return creators | {
        (kind, name)
        for kind, name in tagged
        if any(kind == own and _is_form_of(name, heading) for own, heading in known)
    }


def _has_other_dates(name: str, record: Record | None) -> bool:
    return bool(record and record.type == PERSON and fit(name, record) < 0)


def _is_of_a_namesake(known: Background) -> bool:
    """Whether a correction has put the file's URI under someone whom it is not of."""
    if not (uri := known.file_uri):
        return False
    own, record = stored_record(known.own_record), stored_record(known.record)
    if _has_other_dates(known.bare_name, own):
        return True
    if not record or same_uri_key(uri) in map(same_uri_key, record.uris):
        return False
    return rules_out(uri, record) or _has_other_dates(f"{record.born}-{record.died}", own)


def _subject(found: list[tuple[Mention, Background]], is_apart: bool, format: str) -> Subject:
    first, known = found[0]
    kind, name, is_renamed = first["type"], known.bare_name or first["name"], known.is_renamed
    record = stored_record(known.record)
    uris = [other.file_uri for _, other in found]
    if is_apart:
        name, record, is_renamed = known.spelling, stored_record(known.own_record), False
    elif known.has_curated_uri:
        uris.insert(0, known.entity_uri)
    if record and record.uris and _has_other_dates(name, record):
        name, is_renamed = known.spelling, False
    given = tuple(dict.fromkeys(filter(None, uris)))
    key = name_of(name, kind).key
    headings = [
        m["text"]
        for m, other in found
        if m["source"] == "document" and format in DESCRIPTION_FORMATS and not is_renamed
        if name_of(m["text"], kind).key == key or (record and other.own_record == known.record)
        if not _has_other_dates(m["text"], record)
    ]
    links = [m["link_confidence"] for m, _ in found if m["link_confidence"] is not None]
    is_linked = bool(record and links and not given and (record.name or max(links) < 1))
    return Subject(
        kind,
        max(headings, key=len, default=name),
        record,
        given,
        is_renamed,
        is_catalogued=bool(headings),
        is_family=any(other.is_family for _, other in found),
        found_by_machine=all(m["source"] == "model" for m, _ in found),
        linked_by_machine=is_linked,
        confidence=max(m["score"] for m, _ in found) * (max(links) if is_linked else 1),
    )


def subjects_of(
    format: str, found: Iterable[tuple[Mention, Background]], creators: Set[TypedName]
) -> list[Subject]:
    """Those that it is most about come first."""
    groups = defaultdict(list)
    for mention, known in found:
        name = mention["type"], mention["name"]
        if mention["role"] == "subject" and name not in creators:
            apart = _is_of_a_namesake(known) and known.file_uri
            groups[*name, apart or ""].append((mention, known))
    order = sorted(groups, key=lambda key: (-groups[key][0][1].about, -len(groups[key]), key))
    return [_subject(groups[key], bool(key[2]), format) for key in order]
