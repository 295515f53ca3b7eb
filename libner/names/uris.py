"""What a URI that a file or a curator gives says of a record."""

from dataclasses import replace

from libner.names import gazetteer
from libner.names.records import Authorities, Record, same_uri_key

PLACE = "LOC"


def authority_file(uri: str) -> str:
    """A host, or what stands before the number in a key such as `lcnaf:n79021164`."""
    start, slash, _ = same_uri_key(uri).rpartition("://")[2].partition("/")
    return start if slash else start.rpartition(":")[0] or start


def record_with(uri: str, kind: str, authorities: Authorities) -> Record | None:
    record = authorities.with_uri(uri) if authorities else None
    if kind == PLACE and (not record or record.latitude is None):
        known = filter(None, map(gazetteer.place_with_uri, record.uris if record else [uri]))
        if place := next(known, None):
            record = replace(record or place, latitude=place.latitude, longitude=place.longitude)
    return record if record and record.type == kind else None


def rules_out(uri: str, record: Record) -> bool:
    """One authority file does not have two records for one person."""
    rivals = {same_uri_key(u) for u in record.uris if authority_file(u) == authority_file(uri)}
    return bool(rivals) and same_uri_key(uri) not in rivals
