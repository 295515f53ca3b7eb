"""The library's authority records, as the index keeps them."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import Connection

from libner.names.records import Record


class StoredAuthorities:
    """`libner.names.records.Authorities`. One lasts for a batch of documents, and may cache."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __bool__(self) -> bool:
        return False

    def filed_under(self, keys: Collection[str]) -> Mapping[str, Sequence[Record] | None]:
        return dict.fromkeys(keys, ())

    def with_uri(self, uri: str) -> Record | None:
        return None
