"""The stage that brings identities up to date."""

from collections.abc import Callable

from sqlalchemy import Connection


def reconsider_all(connection: Connection) -> None:
    """Call it in the transaction that changes the authority records."""


def identify(connection: Connection, is_late: Callable[[], bool] = lambda: False) -> int:
    """In short transactions, until nothing is due. Give the number of documents that changed."""
    return 0
