"""The types of name that an index has, and what people type for them."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, select

from libner.errors import LibnerError
from libner.index.tables import entities

BUNDLED_TYPES = ("PER", "LOC", "ORG", "MISC")
_TYPE_WORDS = {
    **dict.fromkeys(["PERSON", "PERSONS", "PEOPLE", "PERSONAL", "PERSONAL NAME"], "PER"),
    **dict.fromkeys(["PLACE", "PLACES", "LOCATION", "GEOGRAPHIC", "GEOGRAPHIC NAME"], "LOC"),
    **dict.fromkeys(["ORGANISATION", "ORGANISATIONS", "ORGANIZATION", "ORGANIZATIONS"], "ORG"),
    **dict.fromkeys(["CORPORATE", "CORPORATE NAME", "CORPORATE BODY"], "ORG"),
    "MISCELLANEOUS": "MISC",
}


def entity_types(connection: Connection) -> list[str]:
    """The bundled model's, then any others in the index."""
    found, kind = list(BUNDLED_TYPES), ""
    # One step in the index for each type, where DISTINCT would read all of it.
    while kind := connection.scalar(
        select(func.min(entities.c.type)).where(entities.c.type > kind)
    ):
        found.append(kind)
    return list(dict.fromkeys(found))


def type_meant(typed: str, types: Sequence[str]) -> str | None:
    """In any case, or as a word: `person` is PER."""
    wanted = typed.strip().upper()
    for spelt in (typed, wanted, _TYPE_WORDS.get(wanted)):
        if found := [kind for kind in types if spelt in (kind, kind.upper())]:
            return typed if typed in found else found[0]
    return None


def type_among(typed: str, types: Sequence[str]) -> str:
    if kind := type_meant(typed, types):
        return kind
    raise LibnerError(f"There is no type {typed!r}: use one of {', '.join(sorted(types))}.")


def split_type(typed: str, types: Sequence[str]) -> tuple[list[str], str]:
    """The types that `TYPE:NAME` or `NAME` may be of, and the name."""
    prefix, colon, name = typed.partition(":")
    meant = [kind for kind in types if kind == prefix] or [
        kind for kind in types if kind.casefold() == prefix.strip().casefold()
    ]
    return (meant, name.strip()) if colon and meant else (list(types), typed.strip())


def type_named(connection: Connection, kind: str) -> str:
    return kind if kind in BUNDLED_TYPES else type_among(kind, entity_types(connection))
