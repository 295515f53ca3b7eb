"""One correction: what it holds, and what makes it sound."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from libner.errors import LibnerError
from libner.index.bulk import storable
from libner.index.corrections.listed import sought_form
from libner.index.corrections.words import folded_words
from libner.index.lookup import entity_types, type_among
from libner.index.names import LONGEST, name_of
from libner.index.tables.corrections import corrections

_LONGEST_VALUE = 2000
_URI = re.compile(r"https?://[^\s/<>\"]+\.[^\s<>\"]+", re.IGNORECASE)
# For each action, what it needs besides a type and a name, and what it may have.
_FIELDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "merge": (("new_name",), ("new_type",)),
    "rename": (("new_name",), ()),
    "retype": (("new_type",), ()),
    "block": ((), ()),
    "authority": (("authority",), ()),
    "add": ((), ("authority",)),
    "reject": (("document",), ("before", "after", "occurrence", "fingerprint")),
}


class Correction(NamedTuple):
    """In the order of the table's columns."""

    action: str
    type: str
    name: str
    new_type: str | None = None
    new_name: str | None = None
    authority: str | None = None
    document: str | None = None
    before: str | None = None
    after: str | None = None
    occurrence: int | None = None
    fingerprint: str | None = None

    def name_keys(self) -> tuple[str | None, str | None]:
        """Of its name and of the new one."""
        if self.action == "reject":
            return None, None
        name = sought_form(self.name, self.type) if self.action == "add" else self.name
        new = (self.new_name or self.name, self.new_type or self.type)
        changes = self.new_name or self.new_type
        return name_of(name, self.type).key, name_of(*new).key if changes else None


COLUMNS = ("id", *Correction._fields)


def known_types(connection: Connection) -> list[str]:
    """With any whose names have all been corrected away."""
    corrected = select(corrections.c.type).where(corrections.c.action != "add").distinct()
    return list(dict.fromkeys([*entity_types(connection), *connection.scalars(corrected)]))


def _check_values(cells: Mapping[str, str]) -> None:
    for field, value in cells.items():
        most = LONGEST if field in ("name", "new_name", "document", "fingerprint") else None
        if len(value) > (most or _LONGEST_VALUE):
            raise LibnerError(f"The {field} is over {most or _LONGEST_VALUE} characters long.")
    if "authority" in cells and not _URI.fullmatch(cells["authority"]):
        raise LibnerError(
            f"{cells['authority']!r} is no authority URI: give the whole address, such as "
            "https://www.wikidata.org/entity/Q90."
        )
    if cells["action"] == "add" and not folded_words(cells["name"]):
        raise LibnerError(f"{cells['name']!r} has no word to look for: give a name.")


def whole_number(cell: str, field: str) -> int:
    if not (match := re.fullmatch(r"0*([1-9]\d{0,8})(?:[.,]0+)?", cell)):
        raise LibnerError(f"The {field} {cell!r} is not a number from 1 up: mend or clear it.")
    return int(match[1])


def checked(types: Sequence[str], **given: str | None) -> Correction:
    """From what someone typed. Blank values count as not given."""
    tidied = {field: " ".join(storable(value or "").split()) for field, value in given.items()}
    cells = {field: value for field, value in tidied.items() if value}
    action = cells["action"] = cells.get("action", "").lower()
    if action not in _FIELDS:
        problem = f"There is no action {action!r}" if action else "The action is blank"
        raise LibnerError(f"{problem}: use one of {', '.join(_FIELDS)}.")
    needed, optional = ("action", "type", "name", *_FIELDS[action][0]), _FIELDS[action][1]
    if missing := [field for field in needed if field not in cells]:
        raise LibnerError(f"The {missing[0]} is blank, and '{action}' needs one: fill it in.")
    if extra := [field for field in cells if field not in needed + optional]:
        raise LibnerError(
            f"'{action}' takes no {extra[0]}: clear it, or give it a row with another action."
        )
    _check_values(cells)
    values: dict[str, Any] = dict(cells, type=type_among(cells["type"], types))
    if action in ("merge", "retype"):
        values["new_type"] = type_among(cells.get("new_type", values["type"]), types)
    if action == "reject":
        values["occurrence"] = whole_number(cells.get("occurrence", "1"), "occurrence")
    return Correction(**values)


def describe(correction: Mapping[str, Any]) -> str:
    forms = {
        "merge": "merge {type}:{name} into {new_type}:{new_name}",
        "rename": "rename {type}:{name} to {new_name}",
        "retype": "retype {type}:{name} as {new_type}",
        "block": "block {type}:{name}",
        "authority": "link {type}:{name} to {authority}",
        "add": "add {type}:{name}" + " ({authority})" * bool(correction["authority"]),
        "reject": "reject one {type}:{name} in {document}",
    }
    return forms[correction["action"]].format_map(correction)
