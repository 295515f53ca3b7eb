"""The stage that brings identities up to date. It works from the index alone, and tags nothing.

The writer identifies each new document by the evidence so far. This stage then looks again at those
for which the evidence has changed, so the result does not depend on the order of arrival.
"""

from collections import Counter
from collections.abc import Callable, Mapping

from sqlalchemy import Connection, delete, insert, select

from libner.index import evidence
from libner.index.corrections import addresses
from libner.index.corrections.correction import Correction
from libner.index.corrections.rules import Key
from libner.index.database import write_transaction
from libner.index.entities import describe_all, describe_bearers, vanished
from libner.index.entity_ids import hand_over, ids_of, own_id
from libner.index.evidence import Cause
from libner.index.tables import corrections, documents, due_documents, entities, linker_version
from libner.names.evidence import LINKER_VERSION

_DOCUMENTS_AT_A_TIME = 500


def reconsider_all(connection: Connection) -> None:
    """Call it in the transaction that changes the authority records."""
    evidence.mark_due(connection, select(documents.c.id), Cause.AUTHORITIES)
    is_linked_by_curator = entities.c.authority.is_not(None) & entities.c.identity.is_(None)
    describe_all(connection, is_linked_by_curator)


def _follow_new_linkers(connection: Connection) -> None:
    if connection.scalar(select(linker_version.c.version)) != LINKER_VERSION:
        with write_transaction(connection):
            connection.execute(delete(linker_version))
            connection.execute(insert(linker_version).values(version=LINKER_VERSION))
            evidence.mark_due(connection, select(documents.c.id), Cause.EVIDENCE)


def _follow(connection: Connection, changed: Mapping[int, Correction]) -> None:
    from libner.index.corrections.history import follow_addresses

    follow_addresses(connection, changed)


def _pass_on(connection: Connection, moved: Counter[tuple[Key, Key]], heirs: set[Key]) -> None:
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
        _follow(connection, addresses.passed_on(connection, successors))
        describe_bearers(connection, {key for _, key in successors.values()})


def identify(connection: Connection, is_late: Callable[[], bool] = lambda: False) -> int:
    """In short transactions, until nothing is due. Give the number of documents that changed."""
    _follow_new_linkers(connection)
    due = select(due_documents.c.document_id).order_by(due_documents.c.document_id)
    # An authority file only says who a name is, so its entity keeps its id.
    keeps_ids = connection.scalar(due.where(due_documents.c.cause == Cause.AUTHORITIES).limit(1))
    changed, heirs = set[int](), set[Key]()
    while not is_late():
        with write_transaction(connection):
            if ids := set(connection.scalars(due.limit(_DOCUMENTS_AT_A_TIME))):
                from libner.index.mentions import batches, rewrite  # it loads the linkers

                done = rewrite(connection, next(batches(connection, ids)), identify_all=True)
                changed |= done.documents
                heirs |= done.new_nodes if keeps_ids else set()
                _pass_on(connection, done.moved, heirs)
            elif topics := evidence.unsettled_topics(connection):
                evidence.settle(connection, topics)
            elif bound := addresses.newly_bound(connection):
                _follow(connection, bound)
            else:
                break
    return len(changed)
