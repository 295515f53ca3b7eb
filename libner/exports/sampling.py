"""Sentences drawn from an index at random, each as likely as any other, without reading it all.

Every document is divided into slots of about two words. A slot is drawn, and gives the sentence
that begins in it, if one does. Each sentence begins in one slot, so its length does not count.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterator
from random import Random
from typing import Any

from sqlalchemy import Connection, Row, Select, case, func, select

from libner.exports.conll import cutter_of, is_untagged, with_mentions
from libner.index import routes
from libner.index.checked import Name, Sentence
from libner.index.fulltext import passages_in, text_between, text_of
from libner.index.held import IS_HELD
from libner.index.holdings import collection_named
from libner.index.restrictions import IS_RESTRICTED
from libner.index.search import SearchQuery
from libner.index.tables import (
    collections,
    documents,
    entities,
    files,
    mentions,
    passages,
    spellings,
)
from libner.tagger.text import passage_bounds, split_paragraphs

_WORDS_PER_SLOT, _CHARACTERS_PER_SLOT = 2, 12
_MARGIN = 100  # characters that decide whether a sentence begins
_LONGEST = 1500  # characters; of a table or a text without stops, only so much is given
_MOST_BLANKS = 3000  # in a row; in prose, about one slot in ten gives a sentence
_ON_ONE_LINE = str.maketrans("\r\n", "  ")  # labelling tools miscount these

_LENGTH = (
    select(passages.c.start_offset + func.length(passages.c.text))
    .where(passages_in(documents.c.id))
    .order_by(passages.c.id.desc())
    .limit(1)
    .scalar_subquery()
)
# Words are counted by their spaces, which only English is sure to have.
_SLOTS = 1 + case(
    (documents.c.routes.is_(None), documents.c.words // _WORDS_PER_SLOT),
    else_=func.coalesce(_LENGTH, 0) // _CHARACTERS_PER_SLOT,
)
_DOCUMENT: Select[Any] = (
    select(
        *documents.c["id", "public_id", "text_digest", "model", "record", "routes"],
        collections.c.name.label("collection"),
        files.c.path,
        func.coalesce(_LENGTH, 0).label("length"),
    )
    .join_from(documents, files, files.c.id == documents.c.file_id)
    .join(collections, collections.c.id == documents.c.collection_id)
    .where(~IS_HELD)
)
_MENTIONS = (
    select(mentions.c.start_offset, mentions.c.end_offset, entities.c.type)
    .join_from(mentions, spellings, spellings.c.id == mentions.c.spelling_id)
    .join(entities, entities.c.id == spellings.c.entity_id)
    .where(~mentions.c.hidden)
    .order_by(mentions.c.start_offset)
)


def _parts(document: Row[Any]) -> list[routes.Route]:
    return routes.of_document(document.routes, document.model)


def _route_at(document: Row[Any], offset: int) -> routes.Route:
    return [route for route in _parts(document) if route.start <= offset][-1]


def _may_begin(connection: Connection, document: Row[Any], slot: range) -> bool:
    """Most slots fail this, which reads only a few words."""
    first = max(0, slot.start - _MARGIN)
    near = text_between(connection, document.id, first, slot.stop + _MARGIN)
    cut = split_paragraphs(near, cutter_of(_route_at(document, slot.start)))
    return any(first + sentence[0].start in slot for paragraph in cut for sentence in paragraph)


def _context(document: Row[Any], text: str, start: int, end: int) -> dict[str, str]:
    """The rest of the passage that the model read."""
    cuts = [*next(bounds for bounds in passage_bounds(text) if start < bounds[1])]
    cuts += [route.start for route in _parts(document)]
    opening, closing = max(at for at in cuts if at <= start), min(at for at in cuts if at > start)
    return {"before": text[opening:start], "after": text[end:closing]}


def _beginning_in(connection: Connection, document: Row[Any], slot: range) -> Iterator[Sentence]:
    text = text_of(connection, document.id)
    first = max(0, slot.start - _MARGIN)
    near = text[first : slot.stop + _LONGEST]
    within = mentions.c.start_offset.between(first, first + len(near))
    rows = connection.execute(_MENTIONS.where(mentions.c.document_id == document.id, within))
    names = [{"start": a - first, "end": b - first, "type": kind} for a, b, kind in rows]
    route = _route_at(document, slot.start)
    cut = (one for paragraph in split_paragraphs(near, cutter_of(route)) for one in paragraph)
    for words in with_mentions(near, names, cut):
        start, end = first + words[0].start, first + words[-1].end
        if start in slot and not route.is_left_out and any(map(str.isalpha, text[start:end])):
            own = (one for one in names if words[0].start <= one["start"] < words[-1].end)
            shift = start - first
            found = [Name(one["start"] - shift, one["end"] - shift, one["type"]) for one in own]
            end = max([end, *(start + name.end for name in found)])
            context = _context(document, text, start, end)
            yield Sentence(
                collection=document.collection,
                document=document.public_id,
                text_digest=document.text_digest,
                model=route.model,
                path=document.path,
                record=document.record,
                start=start,
                text=text[start:end].translate(_ON_ONE_LINE),
                multilingual_words=route.multilingual_words,
                found=found,
                before=context["before"],
                after=context["after"],
            )


def sentence_at(connection: Connection, public_id: str, start: int) -> Sentence | None:
    """Of an open document."""
    own = _DOCUMENT.where(documents.c.public_id == public_id, ~IS_RESTRICTED)
    document = connection.execute(own).first()
    found = _beginning_in(connection, document, range(start, start + 1)) if document else iter(())
    return next(found, None)


def context_of(connection: Connection, public_id: str, start: int, end: int) -> dict[str, str]:
    document = connection.execute(_DOCUMENT.where(documents.c.public_id == public_id)).one()
    return _context(document, text_of(connection, document.id), start, end)


class Population:
    """The slots of the documents that a query's `collections` and `public` admit."""

    def __init__(self, connection: Connection, query: SearchQuery) -> None:
        self._admitted = [~IS_HELD, *[~IS_RESTRICTED] * query.public]
        if query.collections:
            homes = [collection_named(connection, name).id for name in query.collections]
            self._admitted.append(documents.c.collection_id.in_(homes))
        self._ids, self._firsts = array("q"), array("q", [0])
        self.untagged = 0
        listed = select(*documents.c["id", "model", "routes", "language"], _SLOTS)
        listed = listed.where(*self._admitted).order_by(documents.c.id)
        for row in connection.execute(listed.execution_options(yield_per=10_000)):
            if is_untagged(row.model, row.routes, row.language):
                self.untagged += 1
            else:
                self._ids.append(row.id)
                self._firsts.append(self._firsts[-1] + row[-1])

    def _in_slot(self, connection: Connection, number: int) -> list[Sentence]:
        at = bisect_right(self._firsts, number) - 1
        # It may have gone, or been restricted, since the slots were counted.
        own = _DOCUMENT.where(documents.c.id == self._ids[at], *self._admitted)
        if not (document := connection.execute(own).first()):
            return []
        place, slots = number - self._firsts[at], self._firsts[at + 1] - self._firsts[at]
        slot = range(*(document.length * edge // slots for edge in (place, place + 1)))
        is_worth_reading = slot and _may_begin(connection, document, slot)
        return list(_beginning_in(connection, document, slot)) if is_worth_reading else []

    def draw(self, connection: Connection, random: Random) -> Iterator[Sentence]:
        """None comes twice."""
        moved: dict[int, int] = {}  # a shuffle that holds only what it has touched
        blanks = 0
        for last in reversed(range(self._firsts[-1])):
            at = random.randint(0, last)
            found = self._in_slot(connection, moved.get(at, at))
            moved[at] = moved.get(last, last)
            yield from random.sample(found, len(found))
            if (blanks := 0 if found else blanks + 1) > _MOST_BLANKS:
                return
