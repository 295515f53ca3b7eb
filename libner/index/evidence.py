"""What documents tell about each other's names, and which documents are due to be identified.

`libner.names.evidence` explains clues and levels. Counts of clues follow every write, but levels
change only in `settle`, so that a run does not identify the same documents again and again.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    bindparam,
    delete,
    exists,
    insert,
    literal,
    select,
    text,
    update,
)

from libner.index.bulk import add_to, among, insert_rows, storable
from libner.index.tables import clues, consulted, document_clues, due_documents, mentions, spellings
from libner.names.evidence import GIVEN, Clue, Levels, Scope
from libner.stamps import digest_of

_TOPICS_AT_A_TIME = 2000
_LEVELS = (
    select(*clues.c["topic_id", "feature", "level"]).where(clues.c.level > 0).order_by(clues.c.id)
)
_LEVELS_OF_ONE = _LEVELS.where(clues.c.topic_id == bindparam("topic"))  # building it costs most


class Cause(IntEnum):
    NEVER_IDENTIFIED = 0
    EVIDENCE = 1
    AUTHORITIES = 2


class Home(NamedTuple):
    collection_id: int
    container: str | None


class Testimony(NamedTuple):
    """One document's."""

    home: Home
    clues: set[Clue]
    consulted: set[int]  # topics


def _number(*values: Any) -> int:
    return int(digest_of(*values)[:15], 16)


@lru_cache(maxsize=10_000)
def _topic_ids(home: Home, topic: str) -> dict[str, int]:
    """By scope."""
    if topic.startswith(GIVEN):
        return {"index": _number(topic)}
    within = {"container": _number(*home, topic)} if home.container else {}
    return {"collection": _number(home.collection_id, topic), **within}


class StoredLevels:
    """One lasts for a batch of documents."""

    def __init__(self, connection: Connection, given_topics: Iterable[str]) -> None:
        self._connection = connection
        self._levels: dict[int, dict[str, int]] = {}
        self._given = {topic: _number(topic) for topic in given_topics}
        self._levels.update((topic, {}) for topic in self._given.values())
        self._note(_LEVELS.where(among(connection, clues.c.topic_id, self._levels)))

    def _note(self, query: Select[*tuple[Any, ...]], **values: int) -> None:
        for topic, feature, level in self._connection.execute(query, values):
            self._levels[topic][feature] = level

    def _of(self, topic: int) -> Levels:
        if topic not in self._levels:
            self._levels[topic] = {}
            self._note(_LEVELS_OF_ONE, topic=topic)
        return self._levels[topic]

    def given(self, topic: str) -> Levels:
        """No note is kept of who asks: they are the documents that have the name."""
        return self._of(self._given.get(topic) or _number(topic))

    def asked_by(self, asker: Testimony, scope: Scope, topic: str) -> Levels:
        if not (number := _topic_ids(asker.home, topic).get(scope)):
            return {}
        asker.consulted.add(number)
        return self._of(number)


def mark_due(connection: Connection, documents: Select[Any], cause: Cause) -> None:
    found = documents.distinct().subquery().c[0]
    new = select(found, literal(int(cause))).where(
        ~exists().where(due_documents.c.document_id == found)
    )
    connection.execute(insert(due_documents).from_select(due_documents.c.keys(), new))


def never_identified(connection: Connection, document_ids: Iterable[int]) -> set[int]:
    due = select(due_documents.c.document_id).where(due_documents.c.cause == Cause.NEVER_IDENTIFIED)
    return set(
        connection.scalars(due.where(among(connection, due.selected_columns[0], document_ids)))
    )


def _withdraw(connection: Connection, document_ids: Collection[int]) -> Counter[int]:
    """Give how many of them gave each clue."""
    for table in (consulted, due_documents):
        connection.execute(
            delete(table).where(among(connection, table.c.document_id, document_ids))
        )
    theirs = among(connection, document_clues.c.document_id, document_ids)
    gone = connection.scalars(delete(document_clues).where(theirs).returning(document_clues.c.ids))
    return Counter(number for ids in gone for number in json.loads(ids))


def forget_evidence(connection: Connection, document_ids: Collection[int]) -> None:
    gone = _withdraw(connection, document_ids)
    add_to(connection, clues, ["documents"], [(-n, number) for number, n in gone.items()])


def keep_evidence(connection: Connection, told: Mapping[int, Testimony]) -> None:
    """In place of what these documents told before. They are no longer due."""
    changes = Counter({number: -n for number, n in _withdraw(connection, told).items()})
    described: dict[int, tuple[Any, ...]] = {}
    listed = []
    numbers: dict[tuple[Home, Clue], list[int]] = {}
    for document, (home, own, _) in told.items():
        for clue in own:
            if (home, clue) not in numbers:
                rows = {_number(t, clue.feature): t for t in _topic_ids(home, clue.topic).values()}
                numbers[home, clue] = list(rows)
                described |= {n: (n, t, *map(storable, clue), 0, 0, 0) for n, t in rows.items()}
        if ids := sorted(number for clue in own for number in numbers[home, clue]):
            listed.append((document, json.dumps(ids)))
            changes.update(ids)
    known = set(
        connection.scalars(select(clues.c.id).where(among(connection, clues.c.id, described)))
    )
    insert_rows(
        connection, clues, [row for number, row in described.items() if number not in known]
    )
    add_to(connection, clues, ["documents"], [(n, number) for number, n in changes.items() if n])
    insert_rows(connection, document_clues, listed)
    asked = [(document, topic) for document, one in told.items() for topic in one.consulted]
    insert_rows(connection, consulted, asked)


def _mark_dependents(connection: Connection, topics: Mapping[int, str]) -> None:
    asked = among(connection, consulted.c.topic_id, topics)
    mark_due(connection, select(consulted.c.document_id).where(asked), Cause.EVIDENCE)
    keys = {t.split(":", 2)[2] for t in topics.values() if t.startswith(GIVEN)}
    named = select(spellings.c.id).where(among(connection, spellings.c.name_key, keys))
    holders = select(mentions.c.document_id).where(mentions.c.spelling_id.in_(named))
    mark_due(connection, holders, Cause.EVIDENCE)


def unsettled_topics(connection: Connection) -> set[int]:
    """Some of them."""
    changed = select(clues.c.topic_id).where(text("documents != settled OR documents = 0"))
    return set(connection.scalars(changed.limit(_TOPICS_AT_A_TIME)))


def settle(connection: Connection, topics: Collection[int]) -> None:
    """Bring their levels up to date. The documents that went by a changed one become due."""
    from libner.names import identities

    theirs: ColumnElement[bool] = among(connection, clues.c.topic_id, topics)
    by_topic, changed, updates = defaultdict(list), {}, []
    for row in connection.execute(select(clues).where(theirs)):
        by_topic[row.topic_id].append(row)
    for topic, rows in by_topic.items():
        counts = {row.feature: row.documents for row in rows if row.documents}
        levels = identities.levels(rows[0].topic, counts) if counts else {}
        for row in rows:
            level = levels.get(row.feature, 0)
            if level != row.level:
                changed[topic] = row.topic
            if (level, row.documents) != (row.level, row.settled):
                updates.append({"own": row.id, "level": level, "settled": row.documents})
    if updates:
        connection.execute(update(clues).where(clues.c.id == bindparam("own")), updates)
    connection.execute(delete(clues).where(theirs, clues.c.documents == 0))
    _mark_dependents(connection, changed)
