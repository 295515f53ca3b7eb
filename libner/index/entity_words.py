"""An index of the words in `entities.words`, by which a name is found from its first letters."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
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
_MOST_COUNTED = 20_000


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


def with_words_beginning(connection: Connection, ways: Iterable[list[str]]) -> ColumnElement[bool]:
    """A condition on entities: in one of the `ways`, every start begins some word of theirs."""

    def frequency(start: str) -> int:
        some = _beginning(start).limit(_MOST_COUNTED).subquery()
        return connection.scalar(select(func.count()).select_from(some)) or 0

    near, tests = [], []
    for starts in ways:
        longest_first = sorted(starts, key=len, reverse=True)
        near.append(_beginning(min(longest_first, key=frequency) if starts[1:] else starts[0]))
        tests.append(and_(*(entities.c.words.like(f"% {start}%") for start in starts)))
    return entities.c.id.in_(union_all(*near)) & or_(*tests)
