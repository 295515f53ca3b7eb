"""What becomes of each name: the corrections that touch it, played through in order."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Row, select

from libner.index.bulk import among
from libner.index.names import name_of
from libner.index.tables.corrections import corrections

Key = tuple[str, str]  # a type and a name's key

_PLAYED = corrections.c[
    "id", "action", "type", "name", "new_type", "new_name", "authority", "name_key", "new_key"
]


@dataclass(eq=False)
class Outcome:
    """The entity that some names fall under."""

    key: Key
    given_name: str | None = None  # shown if `renamed`, or if no document spells it that way
    renamed: bool = False
    blocked: bool = False
    chosen_authority: str | None = None
    listed_authorities: set[str] = field(default_factory=set)
    members: list[Key] = field(default_factory=list)

    @property
    def authority(self) -> str | None:
        """A list with two John Smiths does not say which of them a document means."""
        listed = self.listed_authorities
        return self.chosen_authority or (min(listed) if len(listed) == 1 else None)


class Rules:
    """The outcome for some keys, and for every name that corrections link to them."""

    def __init__(self, connection: Connection, keys: Iterable[str]) -> None:
        self.keys: set[str] = set()
        self.rows: dict[int, Row[Any]] = {}
        self._outcomes: dict[Key, Outcome] = {}
        wanted = set(keys)
        while wanted:
            self.keys |= wanted
            found = [
                row
                for column in corrections.c["name_key", "new_key"]
                for row in connection.execute(
                    select(*_PLAYED).where(among(connection, column, wanted))
                )
            ]
            self.rows.update((row.id, row) for row in found)
            wanted = {key for row in found for key in (row.name_key, row.new_key) if key}
            wanted -= self.keys
        for _, row in sorted(self.rows.items()):
            self._play(row)

    def outcome(self, key: Key) -> Outcome:
        if key not in self._outcomes:
            self._outcomes[key] = Outcome(key, members=[key])
        return self._outcomes[key]

    def _play(self, row: Row[Any]) -> None:
        own = self.outcome((row.type, row.name_key))
        if row.action == "merge":
            target = self._join(own, (row.new_type, row.new_key))
            target.given_name = target.given_name or name_of(row.new_name, row.new_type).spelling
        elif row.action == "rename":
            target = self._join(own, (own.key[0], row.new_key))
            target.given_name, target.renamed = row.new_name, True
        elif row.action == "retype":
            key = row.new_key if own.key[1] == row.name_key else own.key[1]
            shown = own.given_name or row.name, own.renamed
            target = self._join(own, (row.new_type, key))
            if not target.renamed:
                target.given_name, target.renamed = shown
        elif row.action == "block":
            own.blocked = True
        elif row.action == "authority":
            own.chosen_authority = row.authority
        elif row.authority:
            own.listed_authorities.add(row.authority)

    def _join(self, own: Outcome, key: Key) -> Outcome:
        target = self.outcome(key)
        if target is not own:
            target.members += own.members
            self._outcomes.update(dict.fromkeys(own.members, target))
            target.chosen_authority = target.chosen_authority or own.chosen_authority
            target.listed_authorities = target.listed_authorities or own.listed_authorities
        elif target.key != key:  # back to a name that it had before
            target.key, target.given_name, target.renamed = key, None, False
        return target
