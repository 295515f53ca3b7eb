"""Mentions as the index keeps them: named, corrected, and counted under their entities."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Table, bindparam, case, delete, func, insert, select, update

from libner.documents import Document, Mention
from libner.index.bulk import add_to, among, insert_rows, next_id
from libner.index.corrections.rules import Key, Outcome, Rules, rejected_spans, rejections_for
from libner.index.tables import corrections, documents, entities, mentions, occurrences, spellings
from libner.names.finding import NameList, letters_of
from libner.names.short_forms import full_names
from libner.names.spellings import PERSON, Name, completion_words, name_of, titles_before

_MIXED_CASE_WEIGHT = 10  # London beats LONDON, yet one stray Nato does not beat NATO
_BEST_SPELLING = (
    select(spellings.c.spelling)
    .where(spellings.c.entity_id == entities.c.id, spellings.c.short_key.is_(None))
    # Not one that was merged into it. The `|| ''` keeps the search on the entity's own spellings.
    .where(spellings.c.name_key + "" == entities.c.name_key)
    .order_by(
        (spellings.c.mentions * case((spellings.c.mixed_case, _MIXED_CASE_WEIGHT), else_=1)).desc(),
        spellings.c.spelling,
    )
    .limit(1)
    .scalar_subquery()
)
_SHOWN_NAME = case(
    (entities.c.renamed, entities.c.given_name),
    else_=func.coalesce(_BEST_SPELLING, entities.c.given_name, entities.c.name),
)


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


class Spelling(NamedTuple):
    """What tells the rows of `spellings` apart."""

    type: str
    spelling: str
    name_key: str
    short_key: str | None = None
    hidden: bool = False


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


def boxes_json(boxes: list[dict[str, Any]] | None) -> str | None:
    return json.dumps(boxes, separators=(",", ":")) if boxes else None


def _name(text: str, mention: Mention) -> Name:
    title = titles_before(text, mention.start) if mention.type == PERSON else ""
    return name_of(title + text[mention.start : mention.end], mention.type)


def _corrected(
    document: Document, listed: NameList, rejections: Sequence[Row[Any]]
) -> tuple[list[Mention], set[Mention]]:
    """All its mentions, and those of them that are hidden."""
    text = document.text
    added, hidden = listed.additions(text, document.mentions)
    found = document.mentions + added
    for (start, end), words in rejected_spans(text, rejections):
        for m in found:
            is_there = m.start < end and start < m.end
            # Another model may cut the name otherwise; a longer listed name is another name.
            if is_there and (
                m.source != "curator" or letters_of(text[m.start : m.end]) == letters_of(words)
            ):
                hidden.add(m)
    return found, hidden


def _rows(
    document_id: int, document: Document, found: list[Mention], hidden: set[Mention]
) -> Iterator[MentionRow]:
    text, layout = document.text, document.layout
    named = [(m, _name(text, m), bool(hidden) and m in hidden) for m in found]
    full = full_names(Counter(name for m, name, gone in named if m.type == PERSON and not gone))
    for mention, name, gone in named:
        if not gone and name in full:
            spelling = Spelling(name.type, name.spelling, full[name].key, name.key)
        else:
            spelling = Spelling(name.type, name.spelling, name.key, None, gone)
        page = layout.page_at(mention.start)
        yield MentionRow(
            document_id,
            mention.start,
            mention.source,
            mention.end,
            text[mention.start : mention.end],
            spelling,
            gone,
            mention.score,
            mention.authority,
            page.number if page else None,
            page.label if page else None,
            boxes_json([box._asdict() for box in layout.boxes(mention.start, mention.end)]),
            None if mention.role == "subject" else mention.role,
            mention.is_family or None,
        )


def mention_rows(
    connection: Connection, documents: list[tuple[int, str, Document]]
) -> Iterable[MentionRow]:
    """The rows for each (row id, public id, document). Taking them needs no connection."""
    if not documents:
        return []
    listed = _name_list(connection)
    rejections = rejections_for(connection, [(name, item.text) for _, name, item in documents])
    return (
        row
        for (key, _, document), own in zip(documents, rejections, strict=True)
        for row in _rows(key, document, *_corrected(document, listed, own))
    )


def _entity_ids(connection: Connection, wanted: dict[Outcome, str]) -> dict[Key, int]:
    """The entity of each outcome; a new one starts under the name given."""
    keys = among(connection, entities.c.name_key, {outcome.key[1] for outcome in wanted})
    rows = connection.execute(select(*entities.c["type", "name_key", "id"]).where(keys))
    ids = {(kind, key): number for kind, key, number in rows}
    new = [outcome for outcome in wanted if outcome.key not in ids]
    ids.update(zip((outcome.key for outcome in new), count(next_id(connection, entities))))
    blanks = []
    for one in new:
        name, given = wanted[one], (one.given_name, one.renamed)
        words = completion_words(name, one.key[1])
        blanks.append((ids[one.key], *one.key, name, one.authority, 0, 0, *given, words))
    insert_rows(connection, entities, blanks)
    return ids


def _owners(connection: Connection, rules: Rules, names: Sequence[Spelling]) -> list[int | None]:
    """The id of each spelling's entity, made if it is new."""
    outcomes = [rules.outcome((name.type, name.name_key)) for name in names]
    shown = [None if n.hidden or o.blocked else o for n, o in zip(names, outcomes, strict=True)]
    ids = _entity_ids(connection, {o: n.spelling for n, o in zip(names, shown, strict=True) if o})
    return [ids[outcome.key] if outcome else None for outcome in shown]


def _stored(connection: Connection, keys: set[str]) -> dict[Spelling, tuple[int, int | None]]:
    query = select(*spellings.c["id", "entity_id", *Spelling._fields])
    rows = connection.execute(query.where(among(connection, spellings.c.name_key, keys)))
    return {Spelling(*name): (own, entity) for own, entity, *name in rows}


def _spelling_ids(
    connection: Connection, names: Collection[Spelling]
) -> dict[Spelling, tuple[int, int | None]]:
    """The ids of each spelling and of its entity, made if they are new."""
    ids = _stored(connection, {name.name_key for name in names})
    if new := [name for name in names if name not in ids]:
        owners = _owners(connection, Rules(connection, {name.name_key for name in new}), new)
        rows = []
        for number, name, owner in zip(count(next_id(connection, spellings)), new, owners):
            ids[name] = number, owner
            is_mixed = not (name.spelling.isupper() or name.spelling.islower())
            rows.append((number, *name[:3], is_mixed, owner, 0, *name[3:]))
        insert_rows(connection, spellings, rows)
    return ids


def _update(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    """Each row has its id under `own`."""
    if rows:
        connection.execute(update(table).where(table.c.id == bindparam("own")), rows)


def _show_best_names(connection: Connection, ids: Iterable[int]) -> None:
    outdated = among(connection, entities.c.id, ids) & (entities.c.name != _SHOWN_NAME)
    query = select(entities.c.id, entities.c.name_key, _SHOWN_NAME).where(outdated)
    found = connection.execute(query)
    rows = [
        {"own": own, "name": name, "words": completion_words(name, key)} for own, key, name in found
    ]
    _update(connection, entities, rows)


def _recount(
    connection: Connection, spelt: Counter[int], occurring: Sequence[tuple[int, int]], sign: int
) -> None:
    """Add (1) or take away (-1) mentions: by spelling, and as (entity, number) per document."""
    times: Counter[int] = Counter()
    for entity, number in occurring:
        times[entity] += number
    documents = Counter(entity for entity, _ in occurring)
    add_to(connection, spellings, ["mentions"], [(sign * n, key) for key, n in spelt.items()])
    changes = [(sign * times[key], sign * n, key) for key, n in documents.items()]
    add_to(connection, entities, ["mentions", "documents"], changes)
    if sign < 0:
        for table, ids in ((spellings, spelt), (entities, times)):
            unused = among(connection, table.c.id, ids) & (table.c.mentions == 0)
            connection.execute(delete(table).where(unused))
    _show_best_names(connection, times)


def add_mentions(connection: Connection, rows: Sequence[MentionRow]) -> None:
    """`rows` are all the mentions of some documents that have none yet."""
    if not rows:
        return
    spelt = Counter(row.name for row in rows)
    ids = _spelling_ids(connection, spelt)
    insert_rows(connection, mentions, [(*row[:5], ids[row.name][0], *row[6:]) for row in rows])
    scores: dict[tuple[int, int], list[float]] = {}
    for row in rows:
        if entity := ids[row.name][1]:
            scores.setdefault((row.document_id, entity), []).append(row.score)
    insert_rows(connection, occurrences, [(*key, len(s), max(s)) for key, s in scores.items()])
    occurring = [(entity, len(found)) for (_, entity), found in scores.items()]
    _recount(connection, Counter({ids[name][0]: n for name, n in spelt.items()}), occurring, 1)


def remove_mentions(connection: Connection, document_ids: Collection[int]) -> None:
    theirs = among(connection, mentions.c.document_id, document_ids)
    gone = delete(mentions).where(theirs).returning(mentions.c.spelling_id)
    spelt = Counter(connection.scalars(gone))
    theirs = among(connection, occurrences.c.document_id, document_ids)
    summed = delete(occurrences).where(theirs).returning(*occurrences.c["entity_id", "mentions"])
    _recount(connection, spelt, [(row[0], row[1]) for row in connection.execute(summed)], -1)


def _count_afresh(connection: Connection, ids: set[int]) -> None:
    connection.execute(delete(occurrences).where(among(connection, occurrences.c.entity_id, ids)))
    pair = mentions.c.document_id, spellings.c.entity_id
    summed = (
        select(*pair, func.count(), func.max(mentions.c.score))
        .join_from(spellings, mentions, mentions.c.spelling_id == spellings.c.id)
        .where(among(connection, spellings.c.entity_id, ids))
        .group_by(*pair)
    )
    connection.execute(insert(occurrences).from_select(occurrences.c.keys(), summed))
    own, these = occurrences.c.entity_id == entities.c.id, among(connection, entities.c.id, ids)
    times = select(func.coalesce(func.sum(occurrences.c.mentions), 0)).where(own).scalar_subquery()
    documents = select(func.count()).where(own).scalar_subquery()
    connection.execute(update(entities).where(these).values(mentions=times, documents=documents))
    connection.execute(delete(entities).where(these, entities.c.mentions == 0))


def regroup(connection: Connection, keys: Iterable[str]) -> None:
    """Bring entities in line with the corrections, after a change to those about `keys`."""
    rules = Rules(connection, keys)
    stored = _stored(connection, rules.keys)
    moves, changed, described = [], set[int | None](), {}
    for name, owner in zip(stored, _owners(connection, rules, list(stored)), strict=True):
        own, former = stored[name]
        if owner != former:
            moves.append({"own": own, "entity_id": owner})
            changed |= {owner, former}
        if owner:
            described[owner] = rules.outcome((name.type, name.name_key))
    descriptions = [
        {"own": key, "authority": o.authority, "given_name": o.given_name, "renamed": o.renamed}
        for key, o in described.items()
    ]
    _update(connection, spellings, moves)
    _update(connection, entities, descriptions)
    _count_afresh(connection, {key for key in changed if key})
    _show_best_names(connection, described)


class NewMentions:
    """Those of some documents, by row id, that have their rows and no mentions yet."""

    def __init__(
        self, connection: Connection, written: dict[int, Document], identify: bool
    ) -> None:
        query = select(*documents.c["id", "public_id"])
        ids = connection.execute(query.where(among(connection, documents.c.id, written)))
        self._connection = connection
        self._rows = mention_rows(connection, [(key, name, written[key]) for key, name in ids])

    def prepare(self) -> None:
        """The part of the work that needs no connection."""
        self._rows = list(self._rows)

    def write(self) -> None:
        add_mentions(self._connection, list(self._rows))
