"""Keep each entity's counts and best spelling in step with its mentions."""

from collections import Counter
from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, case, delete, select, update
from sqlalchemy.dialects.sqlite import insert

from libner.index.names import key_of
from libner.index.tables import entities, spellings

_KEYS_PER_QUERY = 500
_MIXED_CASE_WEIGHT = 10  # London beats LONDON, yet one stray Nato does not beat NATO

_new_spelling = insert(spellings)
_COUNT_SPELLING = _new_spelling.on_conflict_do_update(
    index_elements=["entity_id", "spelling"],
    set_={"mentions": spellings.c.mentions + _new_spelling.excluded.mentions},
)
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
_COUNT_ENTITY = (
    update(entities)
    .where(entities.c.id == bindparam("entity"))
    .values(
        mentions=entities.c.mentions + bindparam("more_mentions"),
        documents=entities.c.documents + bindparam("more_documents"),
        name=_BEST_SPELLING,
    )
)
_DROP_UNUSED = [
    delete(table).where(column == bindparam("entity"), table.c.mentions == 0)
    for table, column in ((spellings, spellings.c.entity_id), (entities, entities.c.id))
]


def entity_ids(connection: Connection, names: list[tuple[str, str]]) -> list[int]:
    """The entity of each (type, spelling), made if it is new."""
    keyed = {name: (name[0], key_of(name[1])) for name in dict.fromkeys(names)}
    blanks = [
        {"type": kind, "name_key": key, "name": key, "mentions": 0, "documents": 0}
        for kind, key in dict.fromkeys(keyed.values())
    ]
    connection.execute(insert(entities).on_conflict_do_nothing(), blanks)
    ids = {}
    for at in range(0, len(blanks), _KEYS_PER_QUERY):
        keys = [blank["name_key"] for blank in blanks[at : at + _KEYS_PER_QUERY]]
        for row in connection.execute(select(entities).where(entities.c.name_key.in_(keys))):
            ids[row.type, row.name_key] = row.id
    return [ids[keyed[name]] for name in names]


def count(connection: Connection, mentioned: Iterable[tuple[int, str]], sign: int) -> None:
    """Add (1) or take away (-1) one document's mentions, each an (entity id, spelling)."""
    by_spelling = Counter(mentioned)
    if not by_spelling:
        return
    by_entity = Counter(entity for entity, _ in by_spelling.elements())
    spelt = [
        {
            "entity_id": entity,
            "spelling": spelling,
            "mixed_case": not (spelling.isupper() or spelling.islower()),
            "mentions": sign * times,
        }
        for (entity, spelling), times in by_spelling.items()
    ]
    changes = [
        {"entity": entity, "more_mentions": sign * times, "more_documents": sign}
        for entity, times in by_entity.items()
    ]
    connection.execute(_COUNT_SPELLING, spelt)
    connection.execute(_COUNT_ENTITY, changes)
    if sign < 0:
        for statement in _DROP_UNUSED:
            connection.execute(statement, [{"entity": entity} for entity in by_entity])
