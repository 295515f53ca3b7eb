"""An index of the words in `entities.words`, by which a name is found from its first letters."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    Text,
    and_,
    bindparam,
    delete,
    func,
    or_,
    select,
    union_all,
)

from libner.index.bulk import insert_rows
from libner.index.tables import entities, entity_words

_AFTER_ANY_LETTER = "\U0010ffff"


def reword(connection: Connection, changes: Iterable[tuple[int, str, str]]) -> None:
    """Each is an entity's id, with its `words` as they were and as they are."""
    gone, new = [], []
    for entity, before, after in changes:
        old, now = set(before.split()), set(after.split())
        gone += [{"old": word, "own": entity} for word in old - now]
        new += [(word, entity) for word in now - old]
    if gone:
        one = delete(entity_words).filter_by(word=bindparam("old"), entity_id=bindparam("own"))
        connection.execute(one, gone)
    insert_rows(connection, entity_words, sorted(new))


def with_a_word(words: Iterable[str]) -> ColumnElement[bool]:
    """A condition on entities."""
    return entities.c.id.in_(select(entity_words.c.entity_id).where(entity_words.c.word.in_(words)))


def _beginning(start: str) -> Select[Any]:
    word = entity_words.c.word
    return select(entity_words.c.entity_id).where(word >= start, word < start + _AFTER_ANY_LETTER)


def with_words_beginning(ways: Iterable[list[str]]) -> ColumnElement[bool]:
    """A condition on entities: in one of the `ways`, every start begins some word of theirs.

    A qualifier only narrows: `paris tex` finds Paris (Texas), and `tex` does not.
    """
    shown = func.replace(func.replace(func.lower(entities.c.name), "(", " "), "-", " ", type_=Text)
    near, tests = [], []
    for starts in ways:
        first, *others = sorted(starts, key=lambda start: len(start) == 1)  # initials find too many
        near.append(_beginning(first))
        further = (
            or_(*(one.like(f"% {start}%") for one in (entities.c.words, shown))) for start in others
        )
        tests.append(and_(entities.c.words.like(f"% {first}%"), *further))
    return entities.c.id.in_(union_all(*near)) & or_(*tests)
