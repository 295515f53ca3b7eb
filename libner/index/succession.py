"""What becomes of ids and corrections when identifying makes and unmakes identities."""

from collections import Counter

from sqlalchemy import Connection, select

from libner.index.corrections import addresses
from libner.index.corrections.history import follow_addresses
from libner.index.corrections.rules import Key
from libner.index.entities import describe_bearers, vanished
from libner.index.entity_ids import hand_over, ids_of, own_id
from libner.index.tables import corrections


def pass_on(connection: Connection, moved: Counter[tuple[Key, Key]], heirs: set[Key]) -> None:
    """An identity that is no more leaves its id and corrections to the one with its mentions."""
    parts = set(connection.scalars(select(corrections.c.part).where(corrections.c.part > "")))
    gone = vanished(connection, {old for old, _ in moved if old[1] not in parts})
    ids = ids_of(connection, gone)
    successors: dict[Key, Key] = {}
    # An id that was inherited goes back to its first owner, if that one returns.
    for old, new in sorted(moved, key=lambda p: (ids.get(p[0]) != own_id(p[1]), -moved[p], p)):
        if old in gone:
            successors.setdefault(old, new)
    if successors:
        hand_over(connection, successors, heirs)
        follow_addresses(connection, addresses.passed_on(connection, successors))
        describe_bearers(connection, {key for _, key in successors.values()})


def bind_corrections(connection: Connection) -> bool:
    """Whether any could now be given the identity that it means."""
    if bound := addresses.newly_bound(connection):
        follow_addresses(connection, bound)
    return bool(bound)
