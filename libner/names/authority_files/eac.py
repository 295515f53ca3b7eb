"""EAC-CPF, of 2010 and of version 2."""

import re
from collections.abc import Iterator
from functools import partial

from libner.names.authority_files.markup import Element, elements, found, is_public, text_of, texts
from libner.names.authority_files.streams import BadRecordError, Entry, Stream
from libner.names.authority_files.values import iso_year, make_record, uri_in
from libner.names.records import Record

_TYPES = {"person": "PER", "family": "PER", "corporatebody": "ORG"}
_XLINK = "{http://www.w3.org/1999/xlink}"


def read(stream: Stream) -> Iterator[Entry]:
    for record in elements(stream, "eac-cpf", "eac"):
        yield f"line {record.sourceline}", partial(_record, stream, record)


def _stated(element: Element, path: str) -> str:
    """Version 2 has in an attribute what was text before."""
    values = (one.get("value") or text_of(one) for one in found(element, path))
    return next(values, "").lower()


def _record(stream: Stream, record: Element) -> Record | None:
    states = [control.get("maintenanceStatus", "") for control in found(record, "control")]
    states.append(_stated(record, "control/maintenanceStatus"))
    had_names = bool(found(record, ".//identity//nameEntry/part"))
    if not is_public(record) or any(s.startswith(("deleted", "cancelled")) for s in states):
        return None
    entries = found(record, ".//identity//nameEntry")
    if had_names and not any(map(text_of, entries)):
        return None
    if not (kind := _TYPES.get(_stated(record, ".//identity/entityType"))):
        raise BadRecordError("its entityType is not person, family or corporateBody")
    occupations = texts(record, ".//occupation/term")
    return make_record(
        kind,
        _identifiers(stream, record),
        [_name(entry, kind) for entry in sorted(entries, key=_rank)],
        (_year(record, "fromDate"), _year(record, "toDate")),
        description="; ".join(occupations or texts(record, ".//biogHist/abstract")),
    )


def _rank(entry: Element) -> tuple[bool, bool]:
    holders = (entry, *entry.iterancestors("{*}nameEntryParallel", "{*}nameEntrySet"))
    return (
        not any(found(h, "authorizedForm") or h.get("status") == "authorized" for h in holders),
        not (found(entry, "preferredForm") or entry.get("preferredForm") in ("true", "1")),
    )


def _name(entry: Element, kind: str) -> str:
    parts = [part for part in found(entry, "part") if text_of(part)]
    parts.sort(key=lambda p: not re.search("surname|family|last", p.get("localType", "").lower()))
    name, mark = "", "," if kind == "PER" else "."
    for text in map(text_of, parts):
        is_parted = not name or name.endswith((",", mark)) or text.startswith("(")
        name += f"{mark * (not is_parted)} {text}"
    return name


def _year(record: Element, name: str) -> int | None:
    dates = found(record, f".//existDates//{name}")
    years = [year for d in dates if (year := iso_year(d.get("standardDate") or text_of(d)))]
    return (min if name == "fromDate" else max)(years, default=None)


def _identifiers(stream: Stream, record: Element) -> list[str | None]:
    own = next(iter(texts(record, "control/recordId")), "")
    ids = [uri_in(None, own)]
    for name in ("entityId", "identityId", "otherRecordId"):
        ids += [uri_in(one.get("localType"), text_of(one)) for one in found(record, f".//{name}")]
    for relation in found(record, ".//cpfRelation"):
        role = re.split("[#/:]", relation.get(f"{_XLINK}arcrole", ""))[-1]
        if role == "sameAs" or (relation.get("cpfRelationType") == "identity" and not role):
            ids.append(uri_in(None, relation.get(f"{_XLINK}href", "")))
    for relation in found(record, ".//relation"):
        if {"identity", "sameAs"} & {*texts(relation, "relationType")}:
            ids += [
                uri_in(None, one.get("valueURI", "")) for one in found(relation, "targetEntity")
            ]
    agency = texts(record, ".//maintenanceAgency/agencyCode", ".//maintenanceAgency/agencyName")
    return [*ids, own and (f"({agency[0]}){own}" if agency else stream.local_id(own))]
