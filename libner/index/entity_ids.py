"""An entity's public id. It is a digest of who or where is meant, so any index gives the same.

The exception is a name that an authority file has identified since: its entity keeps the id.
"""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select

from libner.index.bulk import among, upsert
from libner.index.corrections.rules import Key
from libner.index.tables import former_ids
from libner.stamps import digest_of

_KEPT = select(*former_ids.c["public_id", "type", "key"]).where(former_ids.c.is_kept)


def own_id(node: Key) -> str:
    return digest_of(*node)


def _kept_by(connection: Connection, nodes: Collection[Key]) -> dict[Key, str]:
    theirs = among(connection, former_ids.c.key, {key for _, key in nodes})
    return {(kind, key): own for own, kind, key in connection.execute(_KEPT.where(theirs))}


def ids_of(connection: Connection, nodes: Collection[Key]) -> dict[Key, str]:
    found = _kept_by(connection, nodes)
    wanted = {own_id(node): node for node in nodes if node not in found}
    while wanted:
        found |= {node: own for own, node in wanted.items()}
        taken = connection.scalars(_KEPT.where(among(connection, former_ids.c.public_id, wanted)))
        wanted = {digest_of(own): wanted[own] for own in taken}
    return found


def leave_forwarding(connection: Connection, nodes: Mapping[str, Key]) -> None:
    """For the ids of entities that a correction has merged away."""
    rows = [{"public_id": own, "type": kind, "key": key} for own, (kind, key) in nodes.items()]
    kept = set(connection.scalars(_KEPT.where(among(connection, former_ids.c.public_id, nodes))))
    rows = [row for row in rows if row["public_id"] not in kept]
    upsert(connection, former_ids, "public_id", [{**row, "is_kept": False} for row in rows])


def hand_over(connection: Connection, successors: Mapping[Key, Key], heirs: set[Key]) -> None:
    """Each old id leads to its successor. One of the `heirs` takes the first as its own."""
    ids, rows = ids_of(connection, successors), []
    free = (
        heirs.intersection(successors.values()) - _kept_by(connection, successors.values()).keys()
    )
    for old, new in successors.items():
        is_kept = new in free or ids[old] == own_id(new)
        rows.append({"public_id": ids[old], "type": new[0], "key": new[1], "is_kept": is_kept})
        free.discard(new)
    upsert(connection, former_ids, "public_id", rows)


def forwarded(connection: Connection, public_id: str) -> Key | None:
    query = select(*former_ids.c["type", "key"]).where(former_ids.c.public_id == public_id)
    found = connection.execute(query).first()
    return (found.type, found.key) if found else None
