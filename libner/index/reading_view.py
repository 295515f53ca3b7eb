"""One part of a document at a time, so that a long book is never loaded whole."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from typing import Any

from sqlalchemy import Connection, func, select

from libner.documents import METADATA_FIELDS, Layout
from libner.index.fulltext import PASSAGES_PER_DOCUMENT, passages_in
from libner.index.held import IS_HELD
from libner.index.matches import Matches, Span, all_matches, matches_between
from libner.index.restrictions import IS_RESTRICTED
from libner.index.search import SearchQuery
from libner.index.sections import record_starts, sections_at
from libner.index.tables import (
    collections,
    documents,
    entities,
    files,
    mentions,
    occurrences,
    pages,
    passages,
    spellings,
)
from libner.index.word_boxes import layout_of

_PASSAGES_PER_PART = 10  # about 2,300 words
_MOST_NAMES = 200

_DOCUMENT = (
    select(
        documents.c.id.label("row"),
        documents.c.public_id.label("id"),
        collections.c.name.label("collection"),
        IS_RESTRICTED.label("restricted"),
        files.c.path,
        *documents.c["record", "format", *METADATA_FIELDS, "words"],
    )
    .join_from(documents, files, files.c.id == documents.c.file_id)
    .join(collections, collections.c.id == documents.c.collection_id)
    .where(~IS_HELD)
)
_MENTIONS = (
    select(
        mentions.c.start_offset.label("start"),
        mentions.c.end_offset.label("end"),
        mentions.c.text,
        *entities.c["type", "name"],
        *mentions.c["score", "source", "page", "page_label", "boxes"],
        func.coalesce(mentions.c.authority, entities.c.authority).label("authority"),
    )
    .join_from(mentions, spellings, spellings.c.id == mentions.c.spelling_id)
    .join(entities, entities.c.id == spellings.c.entity_id)
    .where(~mentions.c.hidden)
    .order_by(mentions.c.start_offset)
)
_PAGES = select(pages.c.start_offset.label("start"), pages.c.number.label("page"), pages.c.label)


class ReadingView:
    """Parts are numbered from 1. A restricted document has none."""

    def __init__(self, connection: Connection, about: dict[str, Any]) -> None:
        self._connection, self.row = connection, about.pop("row")
        self.about = about
        self._start = cache(self._read_start)
        self._first = self.row * PASSAGES_PER_DOCUMENT + 1
        last = connection.scalar(select(func.max(passages.c.id)).where(passages_in(self.row)))
        is_shown = last is not None and not about["restricted"]
        self.parts: int = (last - self._first) // _PASSAGES_PER_PART + 1 if is_shown else 0

    @classmethod
    def of(cls, connection: Connection, public_id: str) -> "ReadingView | None":
        found = connection.execute(_DOCUMENT.where(documents.c.public_id == public_id)).first()
        return cls(connection, found._asdict()) if found else None

    def _first_passage(self, part: int) -> int:
        return int(self._first + (part - 1) * _PASSAGES_PER_PART)

    def _read_start(self, part: int) -> int:
        first = passages.c.id == self._first_passage(part)
        return self._connection.scalar(select(passages.c.start_offset).where(first)) or 0

    def parts_with(self, starts: Iterable[int]) -> list[int]:
        """For the starts of mentions or passages."""
        every = range(1, self.parts + 1)
        return sorted({bisect_right(every, start, key=self._start) for start in starts})

    def part_start(self, part: int) -> int:
        return self._cut(self._start(part))

    def part_at(self, offset: int) -> int:
        [part] = self.parts_with([offset])
        return part - (offset < self.part_start(part))

    def page_start(self, page: int) -> int | None:
        """A blank page may be missing: then the next one's."""
        later = (pages.c.document_id == self.row) & (pages.c.number >= page)
        start: int | None = self._connection.scalar(
            select(func.min(pages.c.start_offset)).where(later)
        )
        return start

    def last_page(self) -> int | None:
        own = pages.c.document_id == self.row
        last: int | None = self._connection.scalar(select(func.max(pages.c.number)).where(own))
        return last

    def _rows(self, query: Any) -> list[dict[str, Any]]:
        return [dict(row) for row in self._connection.execute(query).mappings()]

    def _cut(self, offset: int) -> int:
        """A name that lies across the start of a part goes with the part before."""
        before = (mentions.c.document_id == self.row) & (mentions.c.start_offset < offset)
        last = _MENTIONS.where(before).order_by(None).order_by(mentions.c.start_offset.desc())
        return max([offset, *(mention["end"] for mention in self._rows(last.limit(1)))])

    def part(self, number: int) -> dict[str, Any]:
        """Offsets count from the start of the document, where this text begins at `start`."""
        first, following = self._first_passage(number), self._first_passage(number + 1)
        wanted = passages.c.id.between(first, following)
        rows = self._rows(select(passages).where(wanted).order_by(passages.c.id))
        offset, text = rows[0]["start_offset"], "".join(row["text"] for row in rows)
        start = self._cut(offset)
        is_last = rows[-1]["id"] < following
        end = offset + len(text) if is_last else self._cut(rows[-1]["start_offset"])
        every_page = _PAGES.where(pages.c.document_id == self.row)
        open_page = every_page.where(pages.c.start_offset <= start).order_by(
            pages.c.position.desc()
        )
        new_pages = every_page.where(pages.c.start_offset > start, pages.c.start_offset < end)
        return {
            "start": start,
            "text": text[start - offset : end - offset],
            "mentions": self.mentions_between(start, end),
            "pages": self._rows(open_page.limit(1)) + self._rows(new_pages.order_by("position")),
        }

    def mentions_between(self, start: int, end: int) -> list[dict[str, Any]]:
        there = mentions.c.start_offset.between(start, end - 1)
        found = self._rows(_MENTIONS.where(mentions.c.document_id == self.row, there))
        return [mention | {"boxes": mention["boxes"] or []} for mention in found]

    def pages(self) -> list[dict[str, Any]]:
        return self._rows(_PAGES.where(pages.c.document_id == self.row).order_by("position"))

    def page_at(self, offset: int) -> dict[str, Any] | None:
        """What lies in a section is on no page: an item's record follows its last one."""
        if sections_at(self._connection, [(self.row, offset)]):
            return None
        before = _PAGES.where(pages.c.document_id == self.row, pages.c.start_offset <= offset)
        return next(iter(self._rows(before.order_by(pages.c.position.desc()).limit(1))), None)

    def record_start(self) -> int | None:
        return record_starts(self._connection, [self.row]).get(self.row)

    def names(self) -> list[dict[str, Any]]:
        """The commonest in the whole document."""
        return self._rows(
            select(*entities.c["type", "name"], occurrences.c.mentions)
            .join_from(occurrences, entities, entities.c.id == occurrences.c.entity_id)
            .where(occurrences.c.document_id == self.row)
            .order_by(occurrences.c.mentions.desc(), entities.c.name, entities.c.type)
            .limit(_MOST_NAMES)
        )

    def matches(self, query: SearchQuery, near: int) -> Matches:
        return all_matches(self._connection, self.row, query, near)

    def matches_between(self, query: SearchQuery, start: int, end: int) -> list[Span]:
        return matches_between(self._connection, self.row, query, start, end)

    def layout(self, page: int) -> Layout:
        return layout_of(self._connection, self.row, page)
