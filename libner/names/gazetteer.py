"""The places that ship with libner."""

from libner.names.records import Record

VERSION = 1  # raised with the data or the linkers' rules, so that indexes are identified again


def place_with_uri(uri: str) -> Record | None:
    """For any usual form of a GeoNames address."""
    return None
