"""One correction: its fields, how it says which entity it means, and its checks and wording."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from libner.errors import LibnerError
from libner.index.bulk import storable
from libner.index.types import type_among
from libner.names.finding import folded_words, sought_form
from libner.names.spellings import LONGEST, name_of
from libner.stamps import digest_of

_LONGEST_VALUE = 2000
_LONGEST_QUALIFIER = 100
_URI = re.compile(r"https?://[^\s/<>\"]+\.[^\s<>\"]+", re.IGNORECASE)
_DRAWN_BLANK = "\u115f\u1160\u2800\u3164\uffa0"  # letters and signs by category
_IDENTITY = "ID:"  # no name's key has capitals
_TOKEN = re.compile(r"[axqn][0-9a-f]{6}(?:[0-9a-f]{24})?")
_ANCHOR = ("before", "after", "occurrence", "fingerprint")
_WITHIN = ("collection", "document", "spelling", *_ANCHOR)
# For each action, what it needs besides a type and a name, and what it may have.
_FIELDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "merge": (("new_name",), ("new_type", "collection")),
    "rename": (("new_name",), ("collection",)),
    "retype": (("new_type",), ("collection",)),
    "block": ((), ("collection",)),
    "authority": (("authority",), _WITHIN),
    "unlink": ((), _WITHIN),
    "split": ((), ("new_name", *_WITHIN)),
    "move": (("new_name",), ("new_type", *_WITHIN)),
    "dismiss": ((), ("new_type", "new_name", "authority")),
    "add": ((), ("authority",)),
    "reject": (("document",), _ANCHOR),
}

Listed = dict[str, Any]  # COLUMNS, and when it was `made`


class Reach(StrEnum):
    """The first letter of a token, which then has a check on the name, and perhaps an identity."""

    NAME_TOO = "a"  # it had no namesake, so the plain name is meant as well
    ONLY = "x"
    QUALIFIED = "q"  # likewise, and the name ends in a qualifier that is no part of it
    NEW = "n"  # a new name that is not to join its namesakes


def identity_key(*marks: object) -> str:
    return _IDENTITY + digest_of(*marks)


def is_identity(key: str) -> bool:
    return key.startswith(_IDENTITY)


def token_for(kind: str, name: str, reach: Reach, identity: str | None) -> str:
    """It goes into sheets. The check tells when someone has typed another name beside it."""
    return f"{reach}{digest_of(kind, name)[:6]}{(identity or '').removeprefix(_IDENTITY)}"


def reach_of(token: str | None) -> Reach:
    return Reach(token[0]) if token else Reach.NAME_TOO


def identity_in(token: str | None) -> str | None:
    return _IDENTITY + token[7:] if token and token[7:] else None


def bare_name(name: str, token: str | None) -> str:
    return (name.rpartition(" (")[0] or name) if reach_of(token) == Reach.QUALIFIED else name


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
    collection: str | None = None
    spelling: str | None = None  # with `occurrence`, the words of the one mention
    entity: str | None = None  # tokens: which bearer of the name, and of the new one
    new_entity: str | None = None

    @property
    def part(self) -> str | None:
        """The identity under which a confined correction sets its mentions apart."""
        if self.action == "reject" or not (self.collection or self.document or self.spelling):
            return None
        where = self.collection, self.document, self.spelling, self.before, self.after
        return identity_key(*self[:6], *where, self.occurrence)

    @property
    def target(self) -> tuple[str, str]:
        """The type and name that `new_entity` goes with."""
        return self.new_type or self.type, self.new_name or self.authority or self.name

    def as_typed(self) -> "Correction":
        return self._replace(entity=None, new_entity=None)

    def name_keys(self) -> tuple[str | None, str | None]:
        """Of its name and of the new one."""
        if self.action == "reject":
            return None, None
        bare = bare_name(self.name, self.entity)
        name = sought_form(bare, self.type) if self.action == "add" else bare
        new = bare_name(self.new_name, self.new_entity) if self.new_name else bare
        changes = self.new_name or self.new_type
        new_key = name_of(new, self.new_type or self.type).key if changes else None
        return name_of(name, self.type).key, new_key

    def all_keys(self) -> tuple[str | None, ...]:
        """The table's columns that follow from the others."""
        return *self.name_keys(), identity_in(self.entity), identity_in(self.new_entity), self.part


COLUMNS = ("id", *Correction._fields)


def as_correction(listed: Listed) -> Correction:
    return Correction(*map(listed.get, Correction._fields))  # type: ignore[arg-type]


def is_blank(name: str) -> bool:
    """To the eye."""
    return all(unicodedata.category(sign)[0] in "CMZ" or sign in _DRAWN_BLANK for sign in name)


def _check_values(cells: Mapping[str, str]) -> None:
    for field, value in cells.items():
        most = LONGEST if field in ("name", "new_name", "document", "fingerprint") else None
        most = most and most + _LONGEST_QUALIFIER * value.endswith(")")
        if len(value) > (most or _LONGEST_VALUE):
            raise LibnerError(f"The {field} is over {most or _LONGEST_VALUE} characters long.")
    coined = {"rename": "new_name", "split": "new_name", "add": "name"}.get(cells["action"], "")
    if coined in cells and is_blank(cells[coined]):
        raise LibnerError("That name has only invisible characters: type one that can be read.")
    if "authority" in cells and not _URI.fullmatch(cells["authority"]):
        raise LibnerError(
            f"{cells['authority']!r} is no authority URI: give the whole address, such as "
            "https://www.wikidata.org/entity/Q90."
        )
    if cells["action"] in ("split", "move") and not cells.keys() & {*_WITHIN[:3]}:
        raise LibnerError(
            f"'{cells['action']}' needs a document, a collection or a spelling: say which mentions."
        )
    if cells["action"] == "dismiss" and ("new_name" in cells) == ("authority" in cells):
        raise LibnerError("'dismiss' needs either a new_name or an authority: give one of them.")
    if cells["action"] == "add" and not folded_words(cells["name"]):
        raise LibnerError(f"{cells['name']!r} has no word to look for: give a name.")


def whole_number(cell: str, field: str) -> int:
    if not (match := re.fullmatch(r"0*([1-9]\d{0,8})(?:[.,]0+)?", cell)):
        raise LibnerError(f"The {field} {cell!r} is not a number from 1 up: mend or clear it.")
    return int(match[1])


def _fitting(token: str, kind: str, name: str) -> str | None:
    is_own = _TOKEN.fullmatch(token) and token[1:7] == digest_of(kind, name)[:6]
    return token if is_own else None


def checked(types: Sequence[str], **given: str | None) -> Correction:
    """From what someone typed. Blank values count as not given."""
    tidied = {field: " ".join(storable(value or "").split()) for field, value in given.items()}
    tokens = tidied.pop("entity", ""), tidied.pop("new_entity", "")
    cells = {field: value for field, value in tidied.items() if value}
    action = cells.get("action", "").lower()
    action = cells["action"] = "authority" if action == "link" else action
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
    if action in ("merge", "move", "retype") or (action == "dismiss" and "new_name" in cells):
        values["new_type"] = type_among(cells.get("new_type", values["type"]), types)
    if action == "reject" or cells.keys() & {*_ANCHOR[:3]}:
        values["occurrence"] = whole_number(cells.get("occurrence", "1"), "occurrence")
    one = Correction(**values)
    has_target = one.new_name or one.new_type or action in ("authority", "dismiss")
    return one._replace(
        entity=_fitting(tokens[0], one.type, one.name),
        new_entity=_fitting(tokens[1], *one.target) if has_target else None,
    )


def describe(correction: Mapping[str, Any]) -> str:
    other = "{new_type}:{new_name}" if correction["new_name"] else "{authority}"
    forms = {
        "merge": "merge {type}:{name} into {new_type}:{new_name}",
        "move": "move {type}:{name} to {new_type}:{new_name}",
        "split": "split off {type}:{name}" + " as {new_name}" * bool(correction["new_name"]),
        "rename": "rename {type}:{name} to {new_name}",
        "retype": "retype {type}:{name} as {new_type}",
        "block": "block {type}:{name}",
        "authority": "link {type}:{name} to {authority}",
        "unlink": "unlink {type}:{name}",
        "dismiss": f"never suggest that {{type}}:{{name}} is {other}",
        "add": "add {type}:{name}" + " ({authority})" * bool(correction["authority"]),
        "reject": "reject one {type}:{name}",
    }
    within = {
        "spelling": ' at one "{spelling}"'
        if correction["occurrence"]
        else ' where spelt "{spelling}"',
        "document": " in {document}",
        "collection": " in the collection {collection}",
    }
    where = (form for field, form in within.items() if correction.get(field))
    return "".join([forms[correction["action"]], *where]).format_map(correction)
