"""Where what a reader seeks stands in one document."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, select

from libner.index.bulk import among
from libner.index.fulltext import LONGEST_PASSAGE, text_between
from libner.index.lookup import find_entities
from libner.index.search import SearchQuery, highlights, matching_passages
from libner.index.tables import mentions, spellings
from libner.names.words import whole_words

Span = tuple[int, int]

_MOST_PASSAGES = 400  # of those with a match, round the reader's place: "the" is in all
_SMALL_WORDS = {"a", "an", "and", "at", "by", "for", "in", "of", "on", "or", "the", "to"}


class Matches(NamedTuple):
    spans: list[Span]  # in order, and apart
    unread: list[int]  # where the passages begin whose matches were too far off to count


def _for_phrases(query: SearchQuery, phrases: Iterable[Iterable[str]]) -> SearchQuery:
    written = " ".join(f'"{" ".join(phrase)}"' for phrase in phrases)
    return replace(query, words=written) if written else query


def in_a_row(query: SearchQuery) -> SearchQuery:
    return _for_phrases(query, [whole_words(query.words)] if query.phrases else [])


def as_found(connection: Connection, document: int, query: SearchQuery) -> SearchQuery:
    """A search's words in a row if the document has them so, or else each that tells anything."""
    if len(query.phrases) < 2:
        return query
    if matching_passages(connection, row := in_a_row(query), document):
        return row
    return _for_phrases(query, (p for p in query.phrases if p[1:] or p[0] not in _SMALL_WORDS))


def _apart(spans: Iterable[Span]) -> list[Span]:
    """A word that is sought inside a name that is sought is one match."""
    apart: list[Span] = []
    for start, end in sorted(spans):
        if apart and start < apart[-1][1]:
            start, earlier_end = apart.pop()
            end = max(end, earlier_end)
        apart.append((start, end))
    return apart


def _named(connection: Connection, document: int, query: SearchQuery) -> list[Span]:
    names = (*query.entities, *query.any_entities)
    if not (ids := [key for name in names for key in find_entities(connection, name)]):
        return []
    theirs = (
        select(*mentions.c["start_offset", "end_offset"])
        .join_from(mentions, spellings, spellings.c.id == mentions.c.spelling_id)
        .where(mentions.c.document_id == document, ~mentions.c.hidden)
        .where(among(connection, spellings.c.entity_id, ids))
    )
    return [(start, end) for start, end in connection.execute(theirs)]


def _worded(
    connection: Connection, document: int, query: SearchQuery, start: int, end: int
) -> list[Span]:
    """Those that begin in a stretch. Text is read beyond its ends, which may cut a word."""
    if not query.words:
        return []
    first = max(0, start - 100)
    found = highlights(query, text_between(connection, document, first, end + LONGEST_PASSAGE))
    return [(first + a, first + b) for a, b in found if start <= first + a < end]


def matches_between(
    connection: Connection, document: int, query: SearchQuery, start: int, end: int
) -> list[Span]:
    named = [span for span in _named(connection, document, query) if start <= span[0] < end]
    return _apart(named + _worded(connection, document, query, start, end))


def all_matches(connection: Connection, document: int, query: SearchQuery, near: int) -> Matches:
    starts = matching_passages(connection, query, document)
    first = bisect_left(starts, near) - _MOST_PASSAGES // 2
    first = max(0, min(first, len(starts) - _MOST_PASSAGES))
    read, spans = starts[first : first + _MOST_PASSAGES], _named(connection, document, query)
    stretches = _apart((start, start + LONGEST_PASSAGE + 1) for start in read)
    for start, end in stretches:
        spans += _worded(connection, document, query, start, end)
    return Matches(_apart(spans), starts[:first] + starts[first + _MOST_PASSAGES :])
