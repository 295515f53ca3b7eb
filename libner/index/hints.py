"""The names of the library's authority files, for a model to heed as it tags."""

from collections.abc import Iterator

from sqlalchemy import Connection, select

from libner.index.tables import authority_records, authority_sources
from libner.stamps import digest_of

WITH_HINTS = " with authority hints"  # after the model's name, in the log of runs
MOST_RECORDS = 200_000  # a national file has nearly every word as someone's name

_IS_SMALL = authority_sources.c.records.between(1, MOST_RECORDS)


def hints_digest(connection: Connection) -> str:
    """Empty if there are none."""
    digests = sorted(connection.scalars(select(authority_sources.c.digest).where(_IS_SMALL)))
    return digest_of(*digests)[:8] if digests else ""


def hinted_names(connection: Connection) -> Iterator[tuple[str, str]]:
    """As running text would have them, each with its type."""
    from libner.index.authorities import unpacked
    from libner.names.filing import QUALIFIER
    from libner.names.name_parts import parts_of
    from libner.names.spellings import PERSON

    sources = select(authority_sources.c.id).where(_IS_SMALL)
    query = select(authority_records.c.content).where(authority_records.c.source_id.in_(sources))
    for record in map(unpacked, connection.scalars(query)):
        for name in () if record.is_doubtful else (record.name, *record.variants):
            if record.type == PERSON:
                parts = parts_of(name)
                forms = [f"{parts.forenames} {parts.surname}", parts.surname]
            else:
                forms = [QUALIFIER.sub("", name).partition(",")[0]]
            yield from ((form, record.type) for form in forms)
