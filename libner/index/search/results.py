"""One page of a search's hits, or of one name's mentions, each with a few words round it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import inf
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from libner.documents import METADATA_FIELDS
from libner.errors import LibnerError
from libner.index.bulk import among, gathered
from libner.index.fulltext import LONGEST_PASSAGE, text_between
from libner.index.lookup import check_page, find_entities, why_unknown
from libner.index.search.document_sets import DocumentSet
from libner.index.search.facet_counts import catalogue_counts
from libner.index.search.identity import identity_of_entity
from libner.index.search.matching import Matching, indexed_phrases, visible_mentions_of, withheld
from libner.index.search.name_counts import entity_counts, place_counts
from libner.index.search.query import SearchQuery
from libner.index.sections import sections_at, timeline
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
from libner.names.words import readings, word_spans

_OLDEST, _BY_TITLE = documents.c.date.nulls_last(), documents.c.title.nulls_last()
_ORDERS = {
    "relevance": (_OLDEST, _BY_TITLE),  # among those of one rank
    "oldest": (_OLDEST, _BY_TITLE),
    "newest": (documents.c.date.desc().nulls_last(), _BY_TITLE),
    "title": (documents.c.title.is_(None), documents.c.filing_title, _OLDEST, _BY_TITLE),
}
SORTS = tuple(_ORDERS)
_MENTIONS_PER_SNIPPET = 10

_Page = list[tuple[int, int | None]]  # each document, with the passage to quote
Span = tuple[int, int]
_BEFORE, _AFTER = 80, 140  # characters
_PLACES_TRIED = 100
_FIRST_WORD, _LAST_WORD = re.compile(r"\S{0,30}\s+"), re.compile(r"\s+\S{0,30}\Z")
_PAGE = (
    select(pages.c.number, pages.c.label)
    .where(pages.c.document_id == bindparam("document"), pages.c.start_offset <= bindparam("at"))
    .order_by(pages.c.position.desc())
    .limit(1)
)
_PASSAGE_START = select(passages.c.start_offset).where(passages.c.id == bindparam("passage"))


@dataclass(frozen=True)
class Results:
    total: int
    hits: list[dict[str, Any]]
    facets: dict[str, Any]
    unknown: list[str]  # names of the query that the index does not have
    undated: int  # documents that are in no year's count; 0 if no facets are counted


def _described(
    connection: Connection, ids: Sequence[int], query: SearchQuery
) -> dict[int, dict[str, Any]]:
    """What a hit says of each document. It is `restricted` if its text is not to be shown."""
    rows = connection.execute(
        select(
            documents.c.id.label("row"),
            documents.c.public_id.label("id"),
            collections.c.name.label("collection"),
            files.c.path,
            *documents.c["record", "format", *METADATA_FIELDS],
            withheld(query).label("restricted"),
        )
        .join_from(documents, files, files.c.id == documents.c.file_id)
        .join(collections, collections.c.id == documents.c.collection_id)
        .where(among(connection, documents.c.id, ids))
    )
    return {row.pop("row"): row for row in map(dict, rows.mappings())}


def _hits(connection: Connection, matching: Matching, page: _Page) -> list[dict[str, Any]]:
    about = _described(connection, [document for document, _ in page], matching.query)
    first_mentions = (
        select(mentions.c.start_offset, mentions.c.end_offset)
        .where(mentions.c.document_id == bindparam("document"))
        .where(visible_mentions_of(matching.entity_ids, matching.query.min_score))
        .order_by(mentions.c.start_offset)
        .limit(_MENTIONS_PER_SNIPPET)
    )
    hits = []
    for document, passage in page:
        if about[document]["restricted"]:
            hits.append(about[document] | _withheld())
            continue
        spans = _words_near(connection, matching.query, document, passage) if passage else []
        if matching.entity_ids and not spans:
            spans = [(a, b) for a, b in connection.execute(first_mentions, {"document": document})]
        hits.append(about[document] | _quote(connection, document, spans))
    return _with_sections(connection, [document for document, _ in page], hits)


def _with_sections(
    connection: Connection, document_ids: Sequence[int], hits: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """What lies in a section is on no page: an item's record follows its last one."""
    spots = [(key, hit["offset"]) for key, hit in zip(document_ids, hits, strict=True)]
    sections = sections_at(connection, (spot for spot in spots if spot[1] is not None))
    for spot, hit in zip(spots, hits, strict=True):
        hit["section"] = sections.get(spot)
        if hit["section"]:
            hit["page"] = hit["page_label"] = None
    return hits


def _in_order(
    connection: Connection, these: DocumentSet, sort: str, offset: int, limit: int | None
) -> list[int]:
    listed = select(documents.c.id).where(these.holds(documents.c.id))
    # Row ids depend on which worker was quicker; public ids do not.
    ordered = listed.order_by(*_ORDERS[sort], documents.c.public_id)
    return list(connection.scalars(ordered.offset(offset).limit(limit)))


def _by_rank(connection: Connection, ids: list[int], ranks: list[int], end: int) -> list[int]:
    """The first up to `end`. Only those that rank high enough for that are put in order."""
    least = min(nlargest(end, ranks), default=0)
    best = {key: rank for key, rank in zip(ids, ranks, strict=True) if rank >= least}
    ordered = _in_order(connection, DocumentSet(connection, best), "relevance", 0, None)
    return sorted(ordered, key=best.__getitem__, reverse=True)[:end]


def _found(
    connection: Connection, matching: Matching, sort: str, offset: int, limit: int | None
) -> tuple[DocumentSet, _Page]:
    if matching.is_everything:
        every = DocumentSet(connection, None)
        return every, [(key, None) for key in _in_order(connection, every, sort, offset, limit)]
    rank = matching.rank if sort == "relevance" else None
    wanted = matching.select.add_columns(matching.passage, *([] if rank is None else [rank]))
    ids, to_quote, *ranks = gathered(connection, wanted)
    result = DocumentSet(connection, ids)
    if limit == 0:
        return result, []
    if ranks:
        page = _by_rank(connection, ids, ranks[0], offset + (limit or len(ids)))[offset:]
    else:
        page = _in_order(connection, result, sort, offset, limit)
    quoted = dict(zip(ids, to_quote, strict=True))
    return result, [(key, quoted[key]) for key in page]


def search(
    connection: Connection,
    query: SearchQuery,
    offset: int = 0,
    limit: int | None = 20,
    sort: str = "relevance",
    facet_size: int = 10,
) -> Results:
    """Each facet has its `facet_size` commonest values, or all its years; 0 counts no facets."""
    if sort not in SORTS:
        raise LibnerError(f"Cannot sort by '{sort}': use one of {', '.join(SORTS)}.")
    check_page(offset, limit)
    matching = Matching(connection, query)
    result, page = _found(connection, matching, sort, offset, limit)
    facets: dict[str, Any] = {}
    if facet_size:
        facets["entities"] = entity_counts(connection, result, query, facet_size)
        facets |= catalogue_counts(connection, result, facet_size)
    hits, undated = _hits(connection, matching, page), facets.pop("undated", 0)
    return Results(len(result), hits, facets, matching.unknown, undated)


def _documents_of(connection: Connection, query: SearchQuery) -> DocumentSet:
    matching = Matching(connection, query)
    ids = None if matching.is_everything else gathered(connection, matching.select)[0]
    return DocumentSet(connection, ids)


def catalogue_facets(connection: Connection, query: SearchQuery, size: int) -> dict[str, Any]:
    """All the facets but the names, without any hits."""
    return catalogue_counts(connection, _documents_of(connection, query), size)


def places(connection: Connection, query: SearchQuery, limit: int) -> list[dict[str, Any]]:
    """For a map: the entities with a position in a search's documents, counted as facets are."""
    check_page(0, limit)
    result = _documents_of(connection, query)
    return place_counts(connection, result, query, limit) if limit else []


class UnknownEntityError(LibnerError):
    """The name stands for no entity, or for several."""


def _entity_row(connection: Connection, name: str) -> dict[str, Any]:
    columns = entities.c["id", "type", "name", "authority", "mentions", "documents"]
    named = select(*columns).where(entities.c.id.in_(find_entities(connection, name)))
    rows = connection.execute(named.order_by(entities.c.type, entities.c.name)).mappings().all()
    if len(rows) > 1:
        choices = ", ".join(f"'{row['type']}:{row['name']}'" for row in rows)
        raise UnknownEntityError(f"'{name}' stands for several names: give one of {choices}.")
    if not rows:
        raise UnknownEntityError(why_unknown(connection, name))
    return dict(rows[0])


def _contexts(
    connection: Connection, entity: int, query: SearchQuery, offset: int, limit: int
) -> tuple[int, list[dict[str, Any]], list[int]]:
    """How many mentions may be shown, one page of them, and all the entity's documents."""
    holders = connection.execute(
        select(documents.c.id, withheld(query), occurrences.c.mentions)
        .join_from(occurrences, documents, documents.c.id == occurrences.c.document_id)
        .where(occurrences.c.entity_id == entity)
        .order_by(
            documents.c.date.nulls_last(), documents.c.title.nulls_last(), documents.c.public_id
        )
    ).all()
    total = 0
    found: list[tuple[Any, ...]] = []
    for document, is_withheld, number in holders:
        if is_withheld:
            continue
        if len(found) < limit and total + number > offset:
            own = (
                select(*mentions.c["start_offset", "end_offset", "text", "score", "source"])
                .where(mentions.c.document_id == document, visible_mentions_of([entity], None))
                .order_by(mentions.c.start_offset)
                .offset(max(0, offset - total))
                .limit(limit - len(found))
            )
            found += [(document, *row) for row in connection.execute(own)]
        total += number
    about = _described(connection, [row[0] for row in found], query)
    contexts = [
        about[document]
        | {"start": start, "end": end, "text": text, "score": score, "source": source}
        | _quote(connection, document, [(start, end)])
        for document, start, end, text, score, source in found
    ]
    contexts = _with_sections(connection, [row[0] for row in found], contexts)
    return total, contexts, [row[0] for row in holders]


def entity_details(
    connection: Connection,
    name: str,
    offset: int = 0,
    limit: int = 20,
    public: bool = False,
    facet_size: int = 10,
    subjects_only: bool = False,
) -> dict[str, Any]:
    """`offset` and `limit` choose its mentions in context, which come oldest first."""
    check_page(offset, limit)
    query = SearchQuery(entities=(name,), public=public, subjects_only=subjects_only)
    entity = _entity_row(connection, "".join(query.entities))
    key = entity.pop("id")
    times = func.count().label("mentions")
    spelt = (
        select(spellings.c.spelling, times)
        .join_from(spellings, mentions, mentions.c.spelling_id == spellings.c.id)
        .where(spellings.c.entity_id == key, ~mentions.c.hidden)
        .group_by(spellings.c.spelling)
        .order_by(times.desc(), spellings.c.spelling)
    )
    total, contexts, ids = _contexts(connection, key, query, offset, limit)
    result = DocumentSet(connection, ids)
    related = entity_counts(connection, result, query, facet_size + 1)
    own = related.get(entity["type"], [])
    own[:] = [other for other in own if other["value"] != entity["name"]]
    return entity | {
        **identity_of_entity(connection, key, query),
        "spellings": [dict(row) for row in connection.execute(spelt).mappings()],
        **timeline(connection, ids, visible_mentions_of([key], None)),
        "related": {kind: found[:facet_size] for kind, found in related.items() if found},
        "contexts_total": total,
        "contexts": contexts,
    }


def _withheld() -> dict[str, Any]:
    return {"page": None, "page_label": None, "offset": None, "snippet": None, "highlights": []}


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, earlier_end = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end))
    return merged


def _quote(connection: Connection, document: int, spans: Sequence[Span]) -> dict[str, Any]:
    """The text round the first of `spans`, or the document's opening if there is none."""
    at, until = spans[0] if spans else (0, _BEFORE)
    start, wanted = max(0, at - _BEFORE), until + _AFTER
    text = text_between(connection, document, start, wanted + 1)
    opening, closing = "…" * (start > 0), "…" * (start + len(text) > wanted)
    if closing:
        cut = _LAST_WORD.search(text, until - start)
        text = text[: cut.start()] if cut else text
    if opening and (cut := _FIRST_WORD.match(text, 0, at - start)):
        start, text = start + cut.end(), text[cut.end() :]
    end, shift = start + len(text), len(opening) - start
    shown = _merged((max(a, start), min(b, end)) for a, b in spans if a < end and b > start)
    page = connection.execute(_PAGE, {"document": document, "at": at}).first()
    return {
        "page": page.number if page else None,
        "page_label": page.label if page else None,
        "offset": at,
        "snippet": opening + text.replace("\n", " ") + closing,
        "highlights": [[a + shift, b + shift] for a, b in shown],
    }


def _places(phrase: tuple[str, ...], words: list[tuple[str, int, int]]) -> Iterator[Span]:
    for at in [at for at, word in enumerate(words) if word[0] == phrase[0]]:
        row = words[at : at + len(phrase)]
        if tuple(word for word, _, _ in row) == phrase:
            yield row[0][1], row[-1][2]


def find_words(query: SearchQuery, text: str) -> list[list[Span]]:
    """For each of the query's phrases or signs, where it stands in `text`."""
    if signs := query.signs:
        return [[match.span() for match in re.finditer(re.escape(signs), text)]]
    read = word_spans(text)
    return [
        sorted(
            {span for form in readings(phrase) for words in read for span in _places(form, words)}
        )
        for phrase in indexed_phrases(query)
    ]


def highlights(query: SearchQuery, text: str) -> list[Span]:
    """Where the query's words stand in `text`, in order and not overlapping."""
    return _merged(span for spans in find_words(query, text) for span in spans)


def _words_near(
    connection: Connection, query: SearchQuery, document: int, passage: int
) -> list[Span]:
    """The query's words in a passage or just after, led by the one with most others near it."""
    start = connection.execute(_PASSAGE_START, {"passage": passage}).scalar_one()
    text = text_between(connection, document, start, start + 2 * LONGEST_PASSAGE)
    found = find_words(query, text)
    spans = _merged(span for own in found for span in own)

    def company(span: Span) -> tuple[int, int]:
        following = (next((at for at, _ in own if at >= span[0]), inf) for own in found)
        near = [int(at) for at in following if at < span[1] + _AFTER]
        return len(near), span[0] - max(near)

    best = [max(spans[:_PLACES_TRIED], key=company)] if spans else []
    return [(start + a, start + b) for a, b in best + spans]
