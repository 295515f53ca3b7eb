"""Mentions as the index keeps them: corrected, gathered by who is meant, and counted."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, Text, cast, delete, func, select, update

from libner.documents import DESCRIPTION_FORMATS, METADATA_FIELDS, Document, Mention, Metadata, Page
from libner.index import entities, evidence
from libner.index.authorities import StoredAuthorities
from libner.index.bulk import among, insert_rows, storable
from libner.index.corrections.confined import Confine, Confinements
from libner.index.corrections.rules import Key, anchored_in, anchored_spans
from libner.index.entities import Spelling
from libner.index.fulltext import text_of
from libner.index.held import held_among
from libner.index.sections import record_starts
from libner.index.tables import (
    collections,
    corrections,
    documents,
    due_documents,
    files,
    mentions,
    occurrences,
    pages,
    referents,
    spellings,
)
from libner.names.evidence import Evidence, given_topic
from libner.names.finding import NameList, letters_of
from libner.names.identities import Identity, identities
from libner.names.referents import Named, Referent, aboutness, name_at, referents_of
from libner.names.short_forms import full_names
from libner.names.spellings import PERSON

_WORDS_AT_A_TIME = 500_000
_DOCUMENTS_AT_A_TIME = 500
_MOST_CANDIDATES = 5
_ABOUT_DOCUMENTS: Select[Any] = select(
    *documents.c["id", "public_id", "collection_id", "file_id", "words", "format", "record"],
    *documents.c[METADATA_FIELDS],
    collections.c.name.label("collection"),
).join_from(documents, collections, collections.c.id == documents.c.collection_id)


class MentionRow(NamedTuple):
    document_id: int
    start_offset: int
    source: str
    end_offset: int
    text: str
    name: Spelling  # the table has its id
    hidden: bool
    score: float
    authority: str | None
    page: int | None
    page_label: str | None
    boxes: str | None  # JSON
    role: str | None
    is_family: bool | None
    referent: int | None
    about: int | None
    is_implied: bool | None
    overruled_authority: str | None = None


@dataclass
class _Rows:
    """One document's."""

    mentions: list[MentionRow] = field(default_factory=list)  # in the table's order
    referents: list[tuple[Any, ...]] = field(default_factory=list)


class Rewritten(NamedTuple):
    documents: set[int]  # those that changed
    moved: Counter[tuple[Key, Key]]  # mentions, from one name or identity to another
    new_nodes: set[Key]


def _name_list(connection: Connection) -> NameList:
    """A run reads the list once, and again only when it has changed."""
    listed = corrections.c.action == "add"
    state = connection.execute(select(func.count(), func.max(corrections.c.made)).where(listed))
    version = tuple(state.one())
    if connection.info.get("name_list", [None])[0] != version:
        query = select(*corrections.c["type", "name"]).where(listed).order_by(corrections.c.id)
        connection.info["name_list"] = version, NameList(connection.execute(query))
    found: NameList = connection.info["name_list"][1]
    return found


def _is_rejected(text: str, mention: Mention, rejected: Sequence[tuple[int, int, str]]) -> bool:
    """Another model may cut the name otherwise; a longer listed name is another name."""
    return any(
        mention.start < end
        and start < mention.end
        and (
            mention.source != "curator"
            or letters_of(text[mention.start : mention.end]) == letters_of(words)
        )
        for start, end, words in rejected
    )


def _by_spelling(text: str, found: Sequence[Mention]) -> list[Referent]:
    """How names are gathered until their document is identified."""
    named = [Named(mention, name_at(text, mention)) for mention in found]
    full = full_names(Counter(one.name for one in named if one.name.type == PERSON))
    return [Referent(full.get(one.name, one.name), [one]) for one in named]


class _Reading:
    """One document on its way to rows."""

    def __init__(
        self, about: Row[Any], document: Document, anchored: Sequence[Row[Any]], identify: bool
    ) -> None:
        self.about, self.identify, self._document = about, identify, document
        self.spans = anchored_spans(document.text, anchored)
        self.anchored = anchored
        self.referents: list[Referent] = []
        self._hidden: list[Named] = []
        # No more than the index keeps, so that a second look gives the same.
        self._kept = Document(document.format, document.text, document.record, document.metadata)
        self._kept.is_description = document.format in DESCRIPTION_FORMATS
        self._kept.layout.pages = document.layout.pages

    def gather(self, listed: NameList) -> None:
        text, tagged = self._document.text, self._document.mentions
        added, replaced = listed.additions(text, tagged)
        rejected = [(*span, row.name) for row, span in self.spans if row.action == "reject"]
        shown = []
        for one in sorted(tagged + added, key=lambda mention: mention.start):
            if (replaced and one in replaced) or _is_rejected(text, one, rejected):
                self._hidden.append(Named(one, name_at(text, one)))
            else:
                shown.append(one)
        self._kept.mentions = shown
        found = referents_of(self._kept, shown) if self.identify else _by_spelling(text, shown)
        taken = {one.mention.start for one in self._hidden}
        for referent in found:
            referent.mentions = [
                one
                for one in referent.mentions
                if not one.is_implied
                or not (one.mention.start in taken or _is_rejected(text, one.mention, rejected))
            ]
        self.referents = [referent for referent in found if referent.mentions]

    def _row(
        self, one: Named, name: Spelling, referent: int | None, about: int | None
    ) -> MentionRow:
        mention, layout = one.mention, self._document.layout
        page = layout.page_at(mention.start)
        boxes = [box._asdict() for box in layout.boxes(mention.start, mention.end)]
        return MentionRow(
            self.about.id,
            mention.start,
            mention.source,
            mention.end,
            self._document.text[mention.start : mention.end],
            name,
            name.hidden,
            mention.score,
            mention.authority,
            page.number if page else None,
            page.label if page else None,
            json.dumps(boxes, separators=(",", ":")) if boxes else None,
            None if mention.role == "subject" else mention.role,
            mention.is_family or None,
            referent,
            about,
            one.is_implied or None,
        )

    def rows(self, found: Mapping[Referent, Identity]) -> _Rows:
        rows = _Rows(
            [self._row(h, Spelling(*h.name[:3], None, True), None, None) for h in self._hidden]
        )
        for number, referent in enumerate(self.referents):
            key, link, _, is_inferred = identity = found.get(referent) or Identity(
                referent.name.key
            )
            record = link and link.record
            who = (
                (entities.identity_of(record), entities.record_json(record), is_inferred)
                if record
                else ()
            )
            about = aboutness(referent, self._kept) if self.identify else None
            for one in referent.mentions:
                short = None if one.name.key == key else one.name.key
                name = Spelling(one.name.type, one.name.spelling, key, short, False, *who)
                share = about if one.mention.role == "subject" or about is None else 0
                rows.mentions.append(self._row(one, name, number if self.identify else None, share))
                about = about and about - (share or 0)
            if link or identity.candidates:
                rows.referents.append((self.about.id, number, *_referent_row(referent, identity)))
        rows.mentions.sort(key=lambda row: row[:3])
        return rows


def _confined(row: MentionRow, confine: Confine) -> MentionRow:
    name, overrules_file = confine(row.name, (row.start_offset, row.end_offset))
    if overrules_file:
        return row._replace(name=name, authority=None, overruled_authority=row.authority)
    return row if name is row.name else row._replace(name=name)


def _referent_row(referent: Referent, identity: Identity) -> tuple[Any, ...]:
    given = (text and storable(text) for text in (referent.qualifier, referent.uri))
    link = identity.link
    candidates = [
        [one.record.uris[0], one.record.name, *one[1:], *one.record.qualifiers[-1:]]
        for one in identity.candidates[:_MOST_CANDIDATES]
        if one.record.uris
    ]
    return (
        *(referent.mentions[0].mention.start, referent.born, referent.died, *given),
        *((float(link.confidence), storable(link.reason)) if link else (None, None)),
        json.dumps(candidates) if candidates else None,
    )


class _Batch:
    """Some documents, each with its row of `_ABOUT_DOCUMENTS`."""

    def __init__(
        self, connection: Connection, held: Sequence[tuple[Row[Any], Document]], plain: set[int]
    ) -> None:
        """Those in `plain` are not to be identified."""
        self._connection = connection
        self._listed = _name_list(connection)
        anchored = anchored_in(connection, [(row.public_id, one.text) for row, one in held])
        self._readings = [
            _Reading(row, document, own, row.id not in plain)
            for (row, document), own in zip(held, anchored, strict=True)
        ]
        self._texts = {row.id: document for row, document in held}

    def gather(self) -> None:
        """The part of the work that needs no connection."""
        for reading in self._readings:
            reading.gather(self._listed)

    def _identities(self) -> dict[Referent, Identity]:
        readings = [reading for reading in self._readings if reading.identify]
        if not readings:
            return {}
        names = {(r.name.type, r.name.key) for one in readings for r in one.referents}
        levels = evidence.StoredLevels(self._connection, (given_topic(*name) for name in names))
        authorities, told = StoredAuthorities(self._connection), {}
        found: dict[Referent, Identity] = {}
        for reading in readings:
            about, document = reading.about, self._texts[reading.about.id]
            home = evidence.Home(about.collection_id, about.container)
            own = told[about.id] = evidence.Testimony(home, set(), set())
            asking = partial(levels.asked_by, own)
            known = Evidence(document.text, document.metadata, authorities, asking, own.clues)
            found |= identities(reading.referents, known, levels.given, about.collection_id)
        evidence.keep_evidence(self._connection, told)
        return found

    def rows(self) -> dict[int, _Rows]:
        found, confinements = self._identities(), Confinements(self._connection)
        rows = {}
        for reading in self._readings:
            own = rows[reading.about.id] = reading.rows(found)
            where = reading.about.collection, reading.anchored, reading.spans
            if confine := confinements.within(*where):
                own.mentions = [_confined(row, confine) for row in own.mentions]
        return rows


def _add(connection: Connection, held: Collection[_Rows]) -> set[int]:
    """For documents that have no mentions. Give the entities that are to be described."""
    rows = [row for own in held for row in own.mentions]
    if not rows:
        return set()
    spelt = Counter(row.name for row in rows)
    ids = entities.spelling_ids(connection, spelt)
    insert_rows(connection, mentions, [(*row[:5], ids[row.name][0], *row[6:]) for row in rows])
    insert_rows(connection, referents, [row for own in held for row in own.referents])
    sums: dict[tuple[int, int], list[Any]] = {}
    for row in rows:
        if entity := ids[row.name][1]:
            number, score, subjects, about = sums.get((row.document_id, entity), (0, 0.0, 0, 0))
            about += entities.PLAIN_ABOUT * (not row.role) if row.about is None else row.about
            own = [number + 1, max(score, row.score), subjects + (not row.role)]
            sums[row.document_id, entity] = [*own, min(about, entities.MOST_ABOUT)]
    insert_rows(connection, occurrences, [(*key, *own) for key, own in sums.items()])
    occurring = [(entity, own[0], own[3]) for (_, entity), own in sums.items()]
    counts = Counter({ids[name][0]: number for name, number in spelt.items()})
    return entities.recount(connection, counts, occurring, 1)


def _remove(connection: Connection, ids: Collection[int]) -> set[int]:
    """Give the entities that are to be described."""
    connection.execute(delete(referents).where(among(connection, referents.c.document_id, ids)))
    gone = delete(mentions).where(among(connection, mentions.c.document_id, ids))
    spelt = Counter(connection.scalars(gone.returning(mentions.c.spelling_id)))
    summed = delete(occurrences).where(among(connection, occurrences.c.document_id, ids))
    occurring = connection.execute(
        summed.returning(*occurrences.c["entity_id", "mentions", "about"])
    )
    return entities.recount(connection, spelt, occurring.all(), -1)


def remove_mentions(connection: Connection, document_ids: Collection[int]) -> None:
    evidence.forget_evidence(connection, document_ids)
    entities.describe(connection, _remove(connection, document_ids))


class NewMentions:
    """Those of some documents, by row id, that have their rows and no mentions yet."""

    def __init__(
        self, connection: Connection, written: dict[int, Document], identify: bool
    ) -> None:
        self._connection, self._plain = connection, set() if identify else set(written)
        query = _ABOUT_DOCUMENTS.where(among(connection, documents.c.id, written))
        held = [(row, written[row.id]) for row in connection.execute(query)] if written else []
        self._batch = _Batch(connection, held, self._plain) if held else None

    def prepare(self) -> None:
        """The part of the work that needs no connection."""
        if self._batch:
            self._batch.gather()

    def write(self) -> None:
        connection = self._connection
        if self._batch:
            due = [(key, int(evidence.Cause.NEVER_IDENTIFIED)) for key in self._plain]
            insert_rows(connection, due_documents, due)
            entities.describe(connection, _add(connection, self._batch.rows().values()))


def batches(connection: Connection, ids: Iterable[int]) -> Iterator[list[Row[Any]]]:
    query = _ABOUT_DOCUMENTS.where(among(connection, documents.c.id, ids)).order_by(documents.c.id)
    batch, words = [], 0
    for row in connection.execute(query).all():
        batch.append(row)
        words += row.words
        if words >= _WORDS_AT_A_TIME or len(batch) == _DOCUMENTS_AT_A_TIME:
            yield batch
            batch, words = [], 0
    if batch:
        yield batch


def _stored_rows(connection: Connection, ids: Collection[int]) -> dict[int, _Rows]:
    found: dict[int, _Rows] = defaultdict(_Rows)
    columns = [cast(c, Text) if c is mentions.c.boxes else c for c in mentions.c]
    query = (
        select(*columns, *spellings.c[Spelling._fields])
        .join_from(mentions, spellings, spellings.c.id == mentions.c.spelling_id)
        .where(among(connection, mentions.c.document_id, ids))
    )
    for row in connection.execute(query.order_by(*mentions.primary_key)):
        name = Spelling(*row[len(columns) :])
        found[row[0]].mentions.append(MentionRow._make((*row[:5], name, *row[6 : len(columns)])))
    query = select(referents).where(among(connection, referents.c.document_id, ids))
    for row in connection.execute(query.order_by(*referents.primary_key)):
        found[row[0]].referents.append(tuple(row))
    return found


def _as_tagged(row: MentionRow) -> Mention:
    """Only a file gives roles; the others were worked out, and will be again."""
    source: Any = row.source
    role: Any = (source == "document" and row.role) or "subject"
    about = (
        row.name.type,
        row.score,
        source,
        row.authority or row.overruled_authority,
        role,
        bool(row.is_family),
    )
    return Mention(row.start_offset, row.end_offset, *about)


def _rebuilt(
    connection: Connection, batch: Sequence[Row[Any]], stored: Mapping[int, _Rows]
) -> list[tuple[Row[Any], Document]]:
    # A held document counts as blank, so that not even a listed name is found in it.
    held = held_among(connection, (row.id for row in batch))
    found = {row.id: Document(row.format, "") for row in batch if row.id in held}
    for row in (row for row in batch if row.id not in held):
        metadata = Metadata(*(getattr(row, name) for name in METADATA_FIELDS))
        document = found[row.id] = Document(
            row.format, text_of(connection, row.id), row.record, metadata
        )
        own = stored[row.id].mentions
        document.mentions = [
            _as_tagged(m) for m in own if m.source != "curator" and not m.is_implied
        ]
    query = select(pages).where(among(connection, pages.c.document_id, found))
    for page in connection.execute(query.order_by(*pages.primary_key)):
        found[page.document_id].layout.pages.append(Page(*page[2:]))
    for key, start in record_starts(connection, found).items():
        found[key].layout.record_start = start
    return [(row, found[row.id]) for row in batch]


def _keep_boxes(old: _Rows, new: _Rows) -> bool:
    """Give whether a mention on a page is new, and so has none."""
    boxes = {(row.start_offset, row.end_offset): row.boxes for row in old.mentions}
    new.mentions = [
        row._replace(boxes=boxes.get((row.start_offset, row.end_offset))) for row in new.mentions
    ]
    return any(row.page and (row.start_offset, row.end_offset) not in boxes for row in new.mentions)


def _moves(old: _Rows, new: _Rows) -> Iterator[tuple[Key, Key]]:
    before = {row[:3]: row.name.node for row in old.mentions if not row.hidden}
    for row in new.mentions:
        if not row.hidden and before.get(row[:3], row.name.node) != row.name.node:
            yield before[row[:3]], row.name.node


def rewrite(
    connection: Connection, batch: Sequence[Row[Any]], identify_all: bool = False
) -> Rewritten:
    """As the writer would, but from the stored text and mentions. `batch` is from `batches`."""
    ids = [row.id for row in batch]
    stored = _stored_rows(connection, ids)
    plain = set() if identify_all else evidence.never_identified(connection, ids)
    work = _Batch(connection, _rebuilt(connection, batch, stored), plain)
    work.gather()
    rows = work.rows()
    # Only the file knows where a word stands on its page, so the next run reads it again.
    unboxed = {row.file_id for row in batch if _keep_boxes(stored[row.id], rows[row.id])}
    connection.execute(
        update(files).where(among(connection, files.c.id, unboxed)).values(stamp=None)
    )
    changed = {key: own for key, own in rows.items() if own != stored[key]}
    moved = Counter(move for key, own in changed.items() for move in _moves(stored[key], own))
    new_nodes = entities.vanished(connection, {new for _, new in moved})
    if changed:
        entities.describe(
            connection, _remove(connection, changed) | _add(connection, changed.values())
        )
    return Rewritten(set(changed), moved, new_nodes)
