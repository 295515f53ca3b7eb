"""Which of the index's entities a name from outside may be, as a reconciliation service says it."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rapidfuzz.fuzz import token_set_ratio, token_sort_ratio
from sqlalchemy import Connection, Row, case, or_, select

from libner.index.bulk import among, storable
from libner.index.entities import stored_record
from libner.index.lookup import entities_named, entity_rows, find_entities, top_entities
from libner.index.tables import entities
from libner.names import english
from libner.names.name_parts import life_dates, parts_of
from libner.names.shown import family_key, fit, unqualified
from libner.names.spellings import LONGEST, PERSON, is_single, name_of
from libner.names.words import search_words

_SAME_NAME, _UNCONFIRMED, _SHORT_FORM, _MOST_FOR_LIKENESS, _LEAST = 100, 90, 80, 75, 45
_MOST_WORDS, _STEM, _MOST_COMPARED = 4, 4, 100
_ID = re.compile("[0-9a-f]{24}")

Entity = Row[*tuple[Any, ...]]


class Candidate(NamedTuple):
    entity: Entity
    score: int  # up to 100
    is_sure: bool = False


def _is_confirmed(name: str, entity: Entity) -> bool:
    """Not if the entity lacks the life dates of `name`, or is only some `Smith`."""
    if _ID.fullmatch(name):
        return True
    record = stored_record(entity.record)
    if entity.type == PERSON and not record and not entity.renamed:
        own = name_of(entity.bare_name, PERSON)
        if is_single(own.words) and own.title not in english.BY_FORENAME:
            return False
    is_dated = entity.type == PERSON and any(life_dates(parts_of(name).dates))
    return not is_dated or name == entity.name or fit(name, record) > 0


def _alike(connection: Connection, name: str, kinds: Sequence[str]) -> list[Candidate]:
    """Among those with most words that begin as the name's do."""
    words = sorted(filter(str.isalpha, dict.fromkeys(search_words(name))), key=len, reverse=True)
    tests = [entities.c.words.like(f"% {word[:_STEM]}%") for word in words[:_MOST_WORDS]]
    if not tests:
        return []
    first, *others = (case((test, 1), else_=0) for test in tests)
    order = sum(others, first).desc(), entities.c.mentions.desc(), entities.c.name, entities.c.type
    near = select(entities).where(or_(*tests), entities.c.type.in_(kinds))
    found = []
    for row in connection.execute(near.order_by(*order).limit(_MOST_COMPARED)):
        pair = [name_of(unqualified(one), row.type).key for one in (name, row.bare_name)]
        likeness = (token_sort_ratio(*pair) + token_set_ratio(*pair)) / 200
        if (score := round(_MOST_FOR_LIKENESS * likeness)) >= _LEAST:
            found.append(Candidate(row, score))
    return found


def candidates(connection: Connection, asked: str, kinds: Sequence[str]) -> list[Candidate]:
    """Of those types, the best first. One is sure if it alone has that name or id."""
    name = " ".join(storable(asked[:LONGEST]).split())
    if not (name and kinds):
        return []
    typed = f"{kinds[0]}:{name}" if len(kinds) == 1 else name
    named = entities_named(connection, typed)
    found = []
    for row in entity_rows(connection, named or find_entities(connection, typed)):
        if row.type in kinds:
            score = _SAME_NAME if _is_confirmed(name, row) else _UNCONFIRMED
            found.append(Candidate(row, score if named else _SHORT_FORM))
    if len(found) == 1 and found[0].score == _SAME_NAME:
        return [found[0]._replace(is_sure=True)]
    # Clients take a score of 100 for a certainty.
    found = [one._replace(score=min(one.score, _UNCONFIRMED)) for one in found]
    known = {one.entity.id for one in found}
    found += (one for one in _alike(connection, name, kinds) if one.entity.id not in known)
    return sorted(found, key=lambda one: -one.score)


def completions(
    connection: Connection, prefix: str, kind: str | None, offset: int, limit: int
) -> list[Entity]:
    """As `top_entities` lists them."""
    listed = top_entities(connection, kind, limit, prefix, offset=offset)
    families = {family_key(one["name"], one["type"]) for one in listed}
    near = select(entities).where(among(connection, entities.c.family_key, families))
    rows = {(row.type, row.name): row for row in connection.execute(near)}
    return [rows[name] for one in listed if (name := (one["type"], one["name"])) in rows]
