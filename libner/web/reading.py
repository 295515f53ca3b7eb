"""The reading view: one part of a document, as JSON and as a page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from sqlalchemy import Connection
from starlette.exceptions import HTTPException

from libner.documents import PARAGRAPH_BREAK
from libner.index import search as searching
from libner.index.bulk import storable
from libner.index.reading_view import ReadingView
from libner.web.answers import Answer
from libner.web.visit import Fields, Visit


def _wanted_place(fields: Fields, view: ReadingView) -> tuple[int | None, int | None]:
    """The part and the offset, as far as the address gives them."""
    offset, page, part = fields.number("at", least=0), fields.number("page"), fields.number("part")
    if page and (offset := view.page_start(page)) is None:
        raise HTTPException(404, f"This document has no text on or after page {page}.")
    if part and part > view.parts:
        raise HTTPException(404, f"This document ends with part {view.parts}.")
    return (part, None) if offset is None else (view.part_at(offset), offset)


def as_json(visit: Visit, index: Connection) -> Answer:
    view, query = ReadingView.of(index, storable(visit.request.path_params["id"])), visit.query
    if not view:
        raise HTTPException(404, "The index has no such document: search for its title.")
    answer = view.about | {"entities": view.names(), "parts": view.parts}
    if not view.parts:
        return answer | {"last_page": None, "matching_parts": [], "part": None}
    named = view.mentions_sought(query)
    starts = [*(start for start, _ in named), *view.passages_sought(query)]
    matching = view.parts_with(starts)
    number, offset = _wanted_place(visit.fields, view)
    number = number or min(matching, default=1)
    part = view.part(number)
    start, end = part["start"], part["start"] + len(part["text"])
    spans = [(start + a, start + b) for a, b in searching.highlights(query, part["text"])]
    spans = sorted(spans + [span for span in named if start <= span[0] < end])
    offset = spans[0][0] if offset is None and spans else offset
    shown = {"number": number, **part, "highlights": spans, "offset": offset}
    return answer | {"last_page": view.last_page(), "matching_parts": matching, "part": shown}


def document(visit: Visit, index: Connection) -> Answer:
    answer = as_json(visit, index)
    return {"document": answer, "paragraphs": answer["part"] and paragraphs(answer["part"])}


class Piece(NamedTuple):
    text: str
    is_found: bool
    is_here: bool  # the place that the reader was sent to
    pages: list[dict[str, Any]]  # those that begin here


class Run(NamedTuple):
    mention: dict[str, Any] | None
    pieces: list[Piece]


def paragraphs(part: dict[str, Any]) -> Iterator[list[Run]]:
    text, start, here = part["text"], part["start"], part["offset"]
    # By character, since names, matches and pages overlap in every way; a part is short.
    owners: list[dict[str, Any] | None] = [None] * len(text)
    for mention in part["mentions"]:
        for at in range(mention["start"] - start, min(mention["end"] - start, len(text))):
            owners[at] = mention
    marked = {at - start for first, last in part["highlights"] for at in range(first, last)}

    def next_letter(offset: int) -> int:
        return len(text) - len(text[max(0, offset - start) :].lstrip())

    pages = defaultdict(list)
    for page in part["pages"]:
        pages[next_letter(page["start"])].append(page)
    target = None if here is None else next_letter(here)

    def is_cut(at: int) -> bool:
        is_new = owners[at] is not owners[at - 1] or (at in marked) != (at - 1 in marked)
        return is_new or at in pages or at == target

    for paragraph in re.finditer(rf"\S.*?(?={PARAGRAPH_BREAK}|\Z)", text, re.DOTALL):
        first, last = paragraph.span()
        spans = pairwise([first, *filter(is_cut, range(first + 1, last)), last])
        yield [
            Run(
                mention,
                [Piece(text[a:b], a in marked, a == target, pages.get(a, [])) for a, b in own],
            )
            for mention, own in groupby(spans, lambda span: owners[span[0]])
        ]
