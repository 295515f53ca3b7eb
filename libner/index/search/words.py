"""The documents that hold a query's words, and how well."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Select,
    Subquery,
    case,
    cast,
    func,
    literal,
    null,
    or_,
    select,
    union_all,
)
from sqlalchemy.types import UserDefinedType

from libner.index.bulk import is_postgres
from libner.index.fulltext import (
    LONGEST_PHRASE,
    PASSAGES_PER_DOCUMENT,
    POSTGRES_WORDS,
    SQLITE_WORDS,
    passages_in,
)
from libner.index.search.query import Phrase, SearchQuery
from libner.index.tables.holdings import documents, passages

_HEADING_WEIGHT = 20  # in passages of the text
_TOGETHER_WEIGHT = 4


class _TsQuery(UserDefinedType[str]):
    """A cast to it takes words as they are; `to_tsquery` would cut them again by other rules."""

    cache_ok = True

    def get_col_spec(self) -> str:
        return "tsquery"


def contains(connection: Connection, column: ColumnElement[Any], text: str) -> ColumnElement[bool]:
    """Unlike LIKE, it has no wildcards, and minds case on both databases."""
    position = func.strpos if is_postgres(connection) else func.instr
    return position(column, text) > 0


def _passages_with(connection: Connection, phrases: Sequence[Phrase]) -> Select[Any]:
    """Words are letters and digits only, so none can be taken for an operator once it is quoted."""
    if is_postgres(connection):
        sought = " & ".join(" <-> ".join(f"'{word}'" for word in phrase) for phrase in phrases)
        matches = POSTGRES_WORDS.c.words.bool_op("@@")(cast(literal(sought), _TsQuery()))
        return select(POSTGRES_WORDS.c.id.label("passage")).where(matches)
    sought = " AND ".join(f'"{" ".join(phrase)}"' for phrase in phrases)
    return select(SQLITE_WORDS.c.rowid.label("passage")).where(SQLITE_WORDS.c.words.match(sought))


def matching_passages(connection: Connection, query: SearchQuery, document_id: int) -> list[int]:
    """Where each passage of a document begins that has one of the query's words or phrases."""
    own = select(passages.c.start_offset).where(passages_in(document_id))
    own = own.where(passages.c.start_offset.is_not(None)).order_by(passages.c.id)
    first = document_id * PASSAGES_PER_DOCUMENT
    found = []
    for term in _terms(connection, query):
        within = term.selected_columns.passage.between(first, first + PASSAGES_PER_DOCUMENT - 1)
        found.append(passages.c.id.in_(term.where(within).correlate(None)))
    return list(connection.scalars(own.where(or_(*found)))) if found else []


def _terms(connection: Connection, query: SearchQuery) -> list[Select[Any]]:
    return [_passages_with(connection, [phrase]) for phrase in indexed_phrases(query)] or [
        select(passages.c.id.label("passage")).where(contains(connection, passages.c.text, sign))
        for sign in query.signs
    ]


def indexed_phrases(query: SearchQuery) -> list[Phrase]:
    """A phrase that is too long to lie in one passage is sought by all its parts that are not."""
    parts = (
        phrase[at : at + LONGEST_PHRASE]
        for phrase in query.phrases
        for at in range(max(1, len(phrase) - LONGEST_PHRASE + 1))
    )
    return list(dict.fromkeys(parts))


def word_matches(connection: Connection, query: SearchQuery, closed: Sequence[int]) -> Subquery:
    """Rows of `document_id`, `weight` and the `passage` to quote (null if only the heading fits).

    Of the collections in `closed`, only headings count.
    """
    phrases, terms = indexed_phrases(query), _terms(connection, query)
    parts = [term.add_columns(literal(at).label("term")) for at, term in enumerate(terms)]
    if len(phrases) > 1:
        parts.append(_passages_with(connection, phrases).add_columns(cast(null(), Integer)))
    found = union_all(*parts).subquery()
    passage, is_together = found.c.passage, found.c.term.is_(None)
    document = passage.op("/")(PASSAGES_PER_DOCUMENT).label("document_id")
    is_heading = passage % PASSAGES_PER_DOCUMENT == 0
    weight = case((is_heading, _HEADING_WEIGHT), else_=1)
    first: ColumnElement[int] = func.min(case((~is_heading, passage)))
    if len(phrases) > 1:
        weight = weight * case((is_together, _TOGETHER_WEIGHT), else_=1)
        first = func.coalesce(func.min(case((~is_heading & is_together, passage))), first)
    matches = select(document, func.sum(weight).label("weight"), first.label("passage"))
    if closed:
        matches = matches.join_from(found, documents, documents.c.id == document)
        matches = matches.where(is_heading | documents.c.collection_id.not_in(closed))
    if len(terms) > 1:
        matches = matches.having(func.count(found.c.term.distinct()) == len(terms))
    return matches.group_by("document_id").subquery()
