"""What corrections mean: what becomes of each name and identity, and where they are anchored."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from sqlalchemy import Connection, Row, delete, exists, func, insert, select, update

from libner.index.bulk import among
from libner.index.corrections.correction import Reach, bare_name, is_identity, reach_of
from libner.index.tables import corrections, documents, rejection_places
from libner.names.finding import Letters, Span
from libner.names.spellings import name_of

Key = tuple[str, str]  # a type, and a name's key or an identity

_KEYS = ("name_key", "new_key", "identity", "new_identity", "part")
_PLAYED = corrections.c[
    "id", "action", "type", "name", "new_type", "new_name", "authority", "entity", "new_entity",
    "document", "collection", *_KEYS,
]  # fmt: skip

_OWN = (rejection_places.c.correction_id == corrections.c.id) & (
    rejection_places.c.made == corrections.c.made
)


class Spelt(Protocol):
    """What corrections go by in a spelling."""

    @property
    def type(self) -> str: ...
    @property
    def name_key(self) -> str: ...
    @property
    def identity(self) -> str | None: ...
    @property
    def is_inferred(self) -> bool | None: ...


@dataclass(eq=False)
class Outcome:
    """The entity that some names and identities fall under."""

    key: Key
    origin: Key  # its key before it was renamed or retyped, which gives it its id and record
    given_name: str | None = None  # shown if `renamed`, or if no document spells it that way
    renamed: bool = False
    blocked: bool = False
    unlinked: bool = False
    chosen_authority: str | None = None
    listed_authorities: set[str] = field(default_factory=set)
    members: list[Key] = field(default_factory=list)

    @property
    def authority(self) -> str | None:
        """A list with two John Smiths does not say which of them a document means."""
        listed = self.listed_authorities
        return self.chosen_authority or (min(listed) if len(listed) == 1 else None)


def _rows_with(connection: Connection, keys: set[str]) -> Iterator[Row[Any]]:
    for column in corrections.c[_KEYS]:
        theirs = column.is_not(None) & among(connection, column, keys)
        yield from connection.execute(select(*_PLAYED).where(theirs))


class Rules:
    """The outcome for some keys, and for every one that corrections link to them."""

    def __init__(self, connection: Connection, keys: Iterable[str]) -> None:
        self.keys: set[str] = set(keys)
        self.rows: dict[int, Row[Any]] = {}
        self._outcomes: dict[Key, Outcome] = {}
        self._singled_out: set[Key] = set()  # from their namesakes
        self._taken_whole: set[Key] = set()  # names that were corrected whoever bears them
        self._claimed: set[Key] = set()  # names of which a curator has said who is meant
        self._refused: set[tuple[Key, str]] = set()  # names, each with an identity that it is not
        self._meant: dict[int, tuple[set[Key], bool]] = {}  # by a confined correction
        wanted = self.keys.copy() if connection.scalar(select(corrections.c.id).limit(1)) else None
        while wanted:
            found = list(_rows_with(connection, wanted))
            self.rows.update((row.id, row) for row in found)
            wanted = {key for row in found for key in row[-len(_KEYS) :] if key} - self.keys
            self.keys |= wanted
        self._parts = {row.part for row in self.rows.values() if row.part}
        for _, row in sorted(self.rows.items()):
            if row.action != "dismiss":
                self._play(row)
            elif row.new_identity and not row.identity:
                self._refused.add(((row.type, row.name_key), row.new_identity))

    def outcome(self, key: Key) -> Outcome:
        if key not in self._outcomes:
            self._outcomes[key] = Outcome(key, key, members=[key])
        return self._outcomes[key]

    def node_of(self, spelt: Spelt) -> Key:
        """What decides its outcome. No inferred link stands against a curator's word."""
        name, identity = (spelt.type, spelt.name_key), spelt.identity
        if not identity:
            return name
        node = spelt.type, identity
        if identity in self._parts:
            return node
        if spelt.is_inferred and (name in self._claimed or (name, identity) in self._refused):
            return name
        if name in self._taken_whole and node not in self._singled_out:
            outcome = self.outcome(name)
            return name if outcome.blocked or outcome.key != name else node
        return node

    def was_meant(self, correction: int, spelt: Spelt) -> bool:
        """Whether it was of the entity that a confined correction is about."""
        members, by_name = self._meant[correction]
        name = spelt.type, spelt.name_key
        if by_name and name in members and spelt.identity not in self._parts:
            return True
        return not members.isdisjoint([(name[0], spelt.identity or name[1]), self.node_of(spelt)])

    def _is_free(self, name: Key) -> bool:
        return name not in self._singled_out and self.outcome(name).key == name

    def _addressed(self, name: Key, identity: str | None, token: str | None, is_whole: bool) -> Key:
        """Where a name had one bearer, the plain name goes with that one from then on."""
        key = (name[0], identity) if identity else name
        if reach_of(token) != Reach.NAME_TOO:
            self._singled_out.add(key)
        elif identity and is_whole and self._is_free(name) and not self.outcome(name).blocked:
            plain = self.outcome(name)
            if (known := self.outcome(key)) is not plain and not self._join(plain, key).renamed:
                known.given_name, known.renamed = plain.given_name, plain.renamed
        return key

    def _set_apart(self, row: Row[Any], whole: Outcome) -> Outcome:
        by_name = reach_of(row.entity) == Reach.NAME_TOO
        members = {*whole.members, *[(row.type, row.name_key)] * by_name}
        self._meant[row.id] = members, by_name
        part = self.outcome((whole.key[0], row.part))
        for kind in {kind for kind, _ in members} - {whole.key[0]}:
            self._join(self.outcome((kind, row.part)), part.key)
        part.given_name, part.renamed = whole.given_name, whole.renamed
        if row.action != "split":
            part.chosen_authority, part.unlinked = whole.authority, whole.unlinked
        return part

    def _target(self, row: Row[Any], kind: str, name_key: str) -> Key:
        return self._addressed((kind, name_key), row.new_identity, row.new_entity, not row.part)

    def _play(self, row: Row[Any]) -> None:
        name, action = (row.type, row.name_key), row.action
        is_of_name = not row.part and reach_of(row.entity) == Reach.NAME_TOO
        if is_of_name and action in ("merge", "retype", "block") and name not in self._singled_out:
            self._taken_whole.add(name)
        if is_of_name and action in ("rename", "authority", "unlink") and not row.identity:
            self._claimed.add(name)
        own = self.outcome(self._addressed(name, row.identity, row.entity, not row.part))
        own = self._set_apart(row, own) if row.part else own
        if action in ("merge", "move"):
            target = self._join(own, self._target(row, row.new_type, row.new_key))
            shown = name_of(bare_name(row.new_name, row.new_entity), row.new_type).spelling
            target.given_name = target.given_name or shown
        elif action in ("rename", "split"):
            self._rename(row, own)
        elif action == "retype":
            is_as_named = own.key[1] in (row.name_key, row.identity, row.part)
            key = row.new_key if is_as_named or is_identity(own.key[1]) else own.key[1]
            before = own.given_name or bare_name(row.name, row.entity), own.renamed
            target = self._move(row, own, self._target(row, row.new_type, key))
            if not target.renamed:
                target.given_name, target.renamed = before
        elif action == "block":
            own.blocked = True
        elif action == "unlink":
            own.unlinked, own.chosen_authority, own.listed_authorities = True, None, set()
        elif action == "authority":
            self._link(row, own)
        elif row.authority:
            own.listed_authorities.add(row.authority)

    def _rename(self, row: Row[Any], own: Outcome) -> None:
        if not row.new_name:
            return
        keeps_key = (row.identity or row.part) and row.new_key == row.name_key
        if row.new_entity or not keeps_key:
            own = self._move(row, own, self._target(row, own.key[0], row.new_key))
        own.given_name, own.renamed = row.new_name, True

    def _link(self, row: Row[Any], own: Outcome) -> None:
        """If the record has an entity of its own, the two are one."""
        if row.new_identity and (known := self.outcome((row.type, row.new_identity))) is not own:
            self._join(own, known.key).unlinked = False
            if own.renamed and not known.renamed:
                known.given_name, known.renamed = own.given_name, True
            own = known
        own.chosen_authority = row.authority

    def _move(self, row: Row[Any], own: Outcome, key: Key) -> Outcome:
        """To a name that nobody had, it takes its id and record along."""
        is_vacant = self.outcome(key).members == [key] and (
            not row.new_entity or reach_of(row.new_entity) == Reach.NEW
        )
        target = self._join(own, key)
        if is_vacant:
            target.origin, target.unlinked = own.origin, own.unlinked
        return target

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


class _Place(NamedTuple):
    document: str  # its public id
    fingerprint: str


def _rejections_at(connection: Connection, places: Sequence[_Place]) -> list[list[Row[Any]]]:
    """For each, those that were made or have held in that document or on that text."""
    ids: dict[str, set[int]] = {}
    with_places = corrections.join(rejection_places, _OWN)
    for table, source in ((corrections, corrections), (rejection_places, with_places)):
        for at, column in enumerate(table.c[_Place._fields]):
            theirs = among(connection, column, (place[at] for place in places))
            query = select(column, corrections.c.id).select_from(source).where(theirs)
            for mark, number in connection.execute(query):
                ids.setdefault(mark, set()).add(number)
    wanted = among(connection, corrections.c.id, set[int]().union(*ids.values()))
    rows = {row.id: row for row in connection.execute(select(corrections).where(wanted))}
    return [[rows[n] for n in {n for mark in place for n in ids.get(mark, ())}] for place in places]


def _note_place(connection: Connection, rejection: Row[Any], place: _Place) -> None:
    """The rejection has found its mention there."""
    values = {"correction_id": rejection.id, "made": rejection.made, **place._asdict()}
    if not connection.execute(select(rejection_places).filter_by(**values)).first():
        connection.execute(insert(rejection_places).values(values))
    if place != (rejection.document, rejection.fingerprint):
        # An export carries one place: the rejection's own document, or another if that is gone.
        # A confined correction keeps its document, from which its part has its identity.
        is_gone = ~exists().where(documents.c.public_id == corrections.c.document)
        connection.execute(
            update(corrections)
            .where(corrections.c.id == rejection.id)
            .where((corrections.c.document == place.document) | is_gone)
            .values(place._asdict() | ({"document": rejection.document} if rejection.part else {}))
        )


def documents_reached(connection: Connection, ids: Iterable[int]) -> set[str]:
    """The public ids of all in which a rejection with one of these ids has held."""
    theirs = among(connection, rejection_places.c.correction_id, ids)
    return set(connection.scalars(select(rejection_places.c.document).where(theirs)))


def placed(connection: Connection) -> set[int]:
    """The ids of the rejections that have found their mention."""
    return set(connection.scalars(select(corrections.c.id).join(rejection_places, _OWN)))


def forget_places(connection: Connection, undone: Iterable[tuple[int, str]]) -> None:
    """Of each (id, made)."""
    for number, made in undone:
        connection.execute(delete(rejection_places).filter_by(correction_id=number, made=made))


def fingerprint_of(text: str) -> str:
    """It starts with a letter so that no spreadsheet takes it for a number."""
    return f"t{hashlib.sha256(text.encode()).hexdigest()[:23]}"


def anchored_in(
    connection: Connection, documents: Sequence[tuple[str, str]]
) -> list[list[Row[Any]]]:
    """For each (public id, text), the corrections made in it. They follow it from now."""
    if not connection.scalar(select(func.max(corrections.c.document))):
        return [[] for _ in documents]
    places = [_Place(public_id, fingerprint_of(text)) for public_id, text in documents]
    found = _rejections_at(connection, places)
    for (_, text), place, rows in zip(documents, places, found, strict=True):
        # Another file may have taken the name, and must not draw the correction away.
        holding = {row.id for row, _ in anchored_spans(text, rows)}
        rows[:] = [row for row in rows if row.id in holding or not _is_of_one_mention(row)]
        for row in rows:
            _note_place(connection, row, place)
    return found


def _is_of_one_mention(row: Row[Any]) -> bool:
    return row.action == "reject" or bool(row.occurrence)


def anchored_spans(text: str, rows: Sequence[Row[Any]]) -> list[tuple[Row[Any], Span]]:
    """Those of the corrections that are about one mention and find it."""
    if not (rows := list(filter(_is_of_one_mention, rows))):
        return []
    letters, found = Letters(text), []
    for row in rows:
        places = letters.best_places(row.spelling or row.name, row.text_before, row.text_after)
        at = (row.occurrence or 1) - 1
        found += [(row, span) for span in places[at : at + 1]]
    return found
