"""Add and remove mentions, keeping each entity's counts and best spelling in step."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import count

from sqlalchemy import Connection, case, delete, select, update

from libner.index.bulk import add_to, among, insert_rows, next_id
from libner.index.mention_rows import MentionRow
from libner.index.names import key_of
from libner.index.tables.names import entities, mentions, occurrences, spellings

_MIXED_CASE_WEIGHT = 10  # London beats LONDON, yet one stray Nato does not beat NATO
_BEST_SPELLING = (
    select(spellings.c.spelling)
    .where(spellings.c.entity_id == entities.c.id)
    .order_by(
        (spellings.c.mentions * case((spellings.c.mixed_case, _MIXED_CASE_WEIGHT), else_=1)).desc(),
        spellings.c.spelling,
    )
    .limit(1)
    .scalar_subquery()
)

Name = tuple[str, str]  # a type, and a spelling or its key


def _entity_ids(connection: Connection, wanted: dict[Name, str]) -> dict[Name, int]:
    """The entity of each (type, key); a new one starts under the name given."""
    keys = among(connection, entities.c.name_key, {key for _, key in wanted})
    rows = connection.execute(select(*entities.c["type", "name_key", "id"]).where(keys))
    ids = {(kind, key): number for kind, key, number in rows}
    new = dict(
        zip((name for name in wanted if name not in ids), count(next_id(connection, entities)))
    )
    blanks = [(number, *name, wanted[name], None, 0, 0) for name, number in new.items()]
    insert_rows(connection, entities, blanks)
    return ids | new


def _spelling_ids(connection: Connection, names: Iterable[Name]) -> dict[Name, tuple[int, int]]:
    """The ids of each (type, spelling) and of its entity, made if they are new."""
    keys = {name: key_of(name[1]) for name in names}
    known = select(*spellings.c["type", "spelling", "id", "entity_id"]).where(
        among(connection, spellings.c.name_key, set(keys.values()))
    )
    ids = {(kind, text): (own, entity) for kind, text, own, entity in connection.execute(known)}
    new = {name: key for name, key in keys.items() if name not in ids}
    owners = _entity_ids(connection, {(kind, key): text for (kind, text), key in new.items()})
    rows = []
    for number, ((kind, text), key) in enumerate(new.items(), next_id(connection, spellings)):
        ids[kind, text] = number, owners[kind, key]
        is_mixed = not (text.isupper() or text.islower())
        rows.append((number, kind, text, key, is_mixed, owners[kind, key], 0))
    insert_rows(connection, spellings, rows)
    return ids


def _recount(
    connection: Connection, spelt: Counter[int], occurring: Sequence[tuple[int, int]], sign: int
) -> None:
    """Add (1) or take away (-1) mentions: by spelling, and as (entity, number) per document."""
    times: Counter[int] = Counter()
    for entity, number in occurring:
        times[entity] += number
    documents = Counter(entity for entity, _ in occurring)
    add_to(connection, spellings, ["mentions"], [(sign * n, key) for key, n in spelt.items()])
    changes = [(sign * times[key], sign * n, key) for key, n in documents.items()]
    add_to(connection, entities, ["mentions", "documents"], changes)
    if sign < 0:
        for table, ids in ((spellings, spelt), (entities, times)):
            unused = among(connection, table.c.id, ids) & (table.c.mentions == 0)
            connection.execute(delete(table).where(unused))
    outdated = among(connection, entities.c.id, times) & (entities.c.name != _BEST_SPELLING)
    connection.execute(update(entities).where(outdated).values(name=_BEST_SPELLING))


def add_mentions(connection: Connection, rows: Sequence[MentionRow]) -> None:
    """`rows` are all the mentions of some documents that have none yet."""
    if not rows:
        return
    ids = _spelling_ids(connection, dict.fromkeys(row.name for row in rows))
    insert_rows(connection, mentions, [(*row[:5], ids[row.name][0], *row[6:]) for row in rows])
    scores: dict[tuple[int, int], list[float]] = {}
    for row in rows:
        scores.setdefault((row.document_id, ids[row.name][1]), []).append(row.score)
    insert_rows(connection, occurrences, [(*key, len(s), max(s)) for key, s in scores.items()])
    occurring = [(entity, len(found)) for (_, entity), found in scores.items()]
    _recount(connection, Counter(ids[row.name][0] for row in rows), occurring, 1)


def remove_mentions(connection: Connection, document_ids: Collection[int]) -> None:
    theirs = among(connection, mentions.c.document_id, document_ids)
    gone = delete(mentions).where(theirs).returning(mentions.c.spelling_id)
    spelt = Counter(connection.scalars(gone))
    theirs = among(connection, occurrences.c.document_id, document_ids)
    summed = delete(occurrences).where(theirs).returning(*occurrences.c["entity_id", "mentions"])
    _recount(connection, spelt, [(row[0], row[1]) for row in connection.execute(summed)], -1)
