"""The stage that brings identities up to date. It works from the index alone, and tags nothing.

The writer identifies each new document by the evidence so far. This stage then looks again at those
for which the evidence has changed, so the result does not depend on the order of arrival.
A night with nothing due should be quick, so the linkers are imported only where they are needed.
"""

from collections.abc import Callable

from sqlalchemy import Connection, delete, exists, insert, select

from libner.index import evidence
from libner.index.database import write_transaction
from libner.index.evidence import Cause
from libner.index.tables import corrections, documents, due_documents, entities, linker_version
from libner.names.evidence import LINKER_VERSION

_DOCUMENTS_AT_A_TIME = 500


def reconsider_all(connection: Connection) -> None:
    """Call it in the transaction that changes the authority records."""
    from libner.index.entities import describe_all

    # Those that a stopped run has left due get this cause too, so that their entities keep ids.
    connection.execute(delete(due_documents).where(due_documents.c.cause == Cause.EVIDENCE))
    evidence.mark_due(connection, select(documents.c.id), Cause.AUTHORITIES)
    is_linked_by_curator = entities.c.authority.is_not(None) & entities.c.identity.is_(None)
    describe_all(connection, is_linked_by_curator)


def follow_new_linkers(connection: Connection) -> None:
    """A run calls it before it writes, or its own documents would be identified twice."""
    if connection.scalar(select(linker_version.c.version)) != LINKER_VERSION:
        with write_transaction(connection):
            connection.execute(delete(linker_version))
            connection.execute(insert(linker_version).values(version=LINKER_VERSION))
            evidence.mark_due(connection, select(documents.c.id), Cause.EVIDENCE)


def _bind_corrections(connection: Connection) -> bool:
    if not connection.scalar(select(exists().select_from(corrections))):
        return False
    from libner.index.succession import bind_corrections

    return bind_corrections(connection)


def identify(connection: Connection, is_late: Callable[[], bool] = lambda: False) -> int:
    """In short transactions, until nothing is due. Give the number of documents that changed."""
    follow_new_linkers(connection)
    due = select(due_documents.c.document_id).order_by(due_documents.c.document_id)
    # An authority file only says who a name is, so its entity keeps its id.
    keeps_ids = connection.scalar(due.where(due_documents.c.cause == Cause.AUTHORITIES).limit(1))
    changed, heirs = set[int](), set[tuple[str, str]]()
    is_settling = False  # once begun it is finished, or each batch would make documents due anew
    while not is_late():
        with write_transaction(connection):
            ids = set() if is_settling else set(connection.scalars(due.limit(_DOCUMENTS_AT_A_TIME)))
            if ids:
                from libner.index.mentions import batches, rewrite
                from libner.index.succession import pass_on

                done = rewrite(connection, next(batches(connection, ids)), identify_all=True)
                changed |= done.documents
                heirs |= done.new_nodes if keeps_ids else set()
                pass_on(connection, done.moved, heirs)
            elif topics := evidence.unsettled_topics(connection):
                evidence.settle(connection, topics)
                is_settling = True
            elif is_settling:
                is_settling = False
            elif not _bind_corrections(connection):
                break
    return len(changed)
