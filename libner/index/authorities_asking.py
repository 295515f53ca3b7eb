"""Which names a reconciliation service may be asked, and what it has answered."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby

from sqlalchemy import Connection, func, select

from libner.index.authorities import packed, unpacked
from libner.index.bulk import among, insert_rows
from libner.index.database import write_transaction
from libner.index.restrictions import IS_RESTRICTED
from libner.index.tables import documents, entities, mentions, service_answers, spellings
from libner.names.records import Record

Question = tuple[str, str]  # a type and a name

_NAMES_AT_A_TIME = 100
_IS_PUBLIC = (
    select(mentions.c.spelling_id)
    .join(documents, documents.c.id == mentions.c.document_id)
    .where(mentions.c.spelling_id == spellings.c.id, ~mentions.c.hidden, ~IS_RESTRICTED)
    .exists()
)


def open_questions(index: Connection, service: str, types: Collection[str]) -> Iterator[Question]:
    """The unlinked entities, the most mentioned first. A blocked name has no entity.

    Each is asked by a spelling that a public document has, since its shown name may come from a
    restricted one. Restrictions are looked up as the asking goes on, which may be for hours.
    """
    unlinked = select(entities.c.id).where(entities.c.type.in_(types))
    unlinked = unlinked.where(entities.c.authority.is_(None))
    ids = index.scalars(unlinked.order_by(entities.c.mentions.desc(), entities.c.name)).all()
    for at in range(0, len(ids), _NAMES_AT_A_TIME):
        index.rollback()
        questions = _public_names(index, ids[at : at + _NAMES_AT_A_TIME])
        asked = select(*service_answers.c["type", "name"]).where(
            service_answers.c.service == service,
            service_answers.c.type.in_(types),
            among(index, service_answers.c.name, (name for _, name in questions)),
        )
        answered = set(map(tuple, index.execute(asked)))
        index.rollback()
        yield from (one for one in questions if one[0] in types and one not in answered)


def _public_names(index: Connection, ids: Sequence[int]) -> list[Question]:
    query = (
        select(entities.c.id, entities.c.type, spellings.c.spelling)
        .join(spellings, spellings.c.entity_id == entities.c.id)
        .where(among(index, entities.c.id, ids), _IS_PUBLIC)
        .order_by(
            entities.c.id,
            spellings.c.short_key.is_not(None),
            spellings.c.spelling != func.coalesce(entities.c.bare_name, entities.c.name),
            spellings.c.mentions.desc(),
            spellings.c.spelling,
        )
    )
    best = {key: next(own) for key, own in groupby(index.execute(query), lambda row: row.id)}
    return [(best[key].type, best[key].spelling) for key in ids if key in best]


def keep_answers(
    index: Connection, service: str, answers: Mapping[Question, Sequence[Record]]
) -> None:
    with write_transaction(index):
        same = among(index, service_answers.c.name, (name for _, name in answers))
        held = select(*service_answers.c["type", "name"]).where(
            service_answers.c.service == service, same
        )
        known = set(map(tuple, index.execute(held)))  # from the same command, run twice at once
        rows = [
            (service, *question, "\n".join(map(packed, records)))
            for question, records in answers.items()
            if question not in known
        ]
        insert_rows(index, service_answers, rows)


def answered_records(index: Connection, service: str) -> Iterator[Record]:
    query = select(service_answers.c.records).where(service_answers.c.service == service)
    query = query.order_by(*service_answers.primary_key).execution_options(yield_per=1000)
    with index.execute(query) as rows:
        for (lines,) in rows:
            yield from map(unpacked, filter(None, lines.split("\n")))
