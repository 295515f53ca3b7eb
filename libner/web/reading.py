"""The reading view: one part of a document, as JSON and as a page."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from sqlalchemy import Connection
from starlette.exceptions import HTTPException

from libner.documents import PARAGRAPH_BREAK
from libner.index.matches import Matches
from libner.index.reading_view import ReadingView
from libner.printing import is_time
from libner.web import facsimile, labels
from libner.web.answers import Answer
from libner.web.page_numbers import page_called
from libner.web.visit import Fields, Visit


def _wanted_offset(fields: Fields, view: ReadingView) -> int | None:
    """As far as the address gives it."""
    if (typed := fields.text("go")) and (
        called := page_called(typed, view.pages(), fields.number("near", least=0))
    ):
        return int(called["start"])
    if not (page := fields.number("page")):
        return fields.number("at", least=0)
    if (offset := view.page_start(page)) is not None:
        return offset
    if not (called := page_called(str(page), view.pages())):
        raise HTTPException(404, f"This document has no text on or after page {page}.")
    return int(called["start"])


def _counted(found: Matches, offset: int, is_chosen: bool) -> Answer:
    """The match at the reader's place, and those before and after; the last leads to the first."""
    starts = [start for start, _ in found.spans]
    at = bisect_right(starts, offset) - 1
    is_on_one = is_chosen and at >= 0 and offset < found.spans[at][1]
    before, after = (at - 1, at + 1) if is_on_one else (bisect_left(starts, offset) - 1, None)
    return {
        "total": len(starts),
        "is_whole": not found.unread,
        "number": at + 1 if is_on_one else None,
        "previous": starts[before] if starts else None,
        "next": starts[(after or before + 1) % len(starts)] if starts else None,
    }


class _Reading:
    def __init__(self, visit: Visit, index: Connection) -> None:
        self.view = view = facsimile.view_of(visit, index)
        self.answer: Answer = view.about | {"entities": view.names(), "parts": view.parts}
        self.answer |= {"last_page": None, "matching_parts": [], "matches": None, "part": None}
        if not view.parts:
            return
        fields, sought = visit.fields, facsimile.sought_in(view, visit, index)
        offset, number = _wanted_offset(fields, view), fields.number("part")
        if number and number > view.parts:
            raise HTTPException(404, f"This document ends with part {view.parts}.")
        self.is_page_unknown = bool(fields.text("go")) and offset is None
        stays = fields.number("near", least=0)  # the reader's place, if nothing is found
        offset = stays if self.is_page_unknown else offset
        is_turned = bool(number) and offset is None
        self.found = view.matches(sought, offset or view.part_start(number or 1))
        starts = [start for start, _ in self.found.spans]
        if offset is None and not number:
            offset = starts[0] if starts else stays
        is_unmoved = self.is_page_unknown or (offset == stays and not starts)
        number = (number or 1) if offset is None else view.part_at(offset)
        part = view.part(number)
        start, end = part["start"], part["start"] + len(part["text"])
        spans = [(max(a, start), min(b, end)) for a, b in self.found.spans if a < end and b > start]
        self.is_sent = offset is not None and not is_unmoved and not fields.kept("page", "go")
        self.place = start if offset is None else offset
        offset = spans[0][0] if offset is None and spans else offset
        self.answer |= {
            "last_page": view.last_page(),
            "matching_parts": view.parts_with(starts + self.found.unread),
            "matches": _counted(self.found, self.place, not is_turned),
            "part": {"number": number, **part, "highlights": spans, "offset": offset},
        }

    def steps(self) -> Answer:
        """For the script: the part's matches with the one before and the one after, as
        [number, start]."""
        starts, part = [start for start, _ in self.found.spans], self.answer["part"]
        first = bisect_left(starts, part["start"])
        last = bisect_left(starts, part["start"] + len(part["text"]))
        ats = (at % len(starts) for at in range(first - 1, last + 1) if starts)
        return {"steps": [(at + 1, starts[at]) for at in ats]}


def as_json(visit: Visit, index: Connection) -> Answer:
    return _Reading(visit, index).answer


def _page_cited(page: Answer) -> str:
    label = page["label"]
    return f"at {label}" if is_time(label) else f"p. {label or page['page']}"


def _source_cited(about: Answer) -> str:
    title = labels.heading(about)
    container = about["container"] if about["title"] else None
    facts = (about["creator"], title, container, labels.dates(about))
    return ", ".join(fact.strip(" ,")[:300] for fact in facts if fact)


def document(visit: Visit, index: Connection) -> Answer:
    reading = _Reading(visit, index)
    answer, view = reading.answer, reading.view
    if not (part := answer["part"]):
        return {"document": answer}
    page, every = view.page_at(reading.place), view.pages()
    images = facsimile.images_in(visit, index).of(answer["id"], {p["page"] for p in part["pages"]})
    minute = None
    for one in filter(None, [*part["pages"], page]):
        one |= {"cited": _page_cited(one), "has_image": one["page"] in images}
    for one in part["pages"]:  # a transcript has a cue every few seconds: one a minute is shown
        one["is_cue"] = is_time(one["label"])
        one["is_quiet"] = one["is_cue"] and minute == one["label"][:5]
        minute = one["label"][:5] if one["is_cue"] else None
    numbers = sorted({one["page"] for one in every})
    return reading.steps() | {
        "document": answer,
        "paragraphs": paragraphs(part),
        "place": reading.place,
        "page": page,
        "pages_end": view.record_start(),
        "is_sent": reading.is_sent,
        "page_numbers": numbers if images else [],
        "page_count": len(numbers),
        "is_timed": bool(every) and is_time(every[0]["label"]),
        "is_page_unknown": reading.is_page_unknown,
        "source": _source_cited(answer),
    }


class Piece(NamedTuple):
    text: str
    match: int | None  # where the match begins that it is part of
    is_here: bool  # the place that the reader was sent to
    pages: list[dict[str, Any]]  # those that begin here


class Run(NamedTuple):
    start: int
    mention: dict[str, Any] | None
    pieces: list[Piece]


def paragraphs(part: dict[str, Any]) -> Iterator[list[Run]]:
    text, start, here = part["text"], part["start"], part["offset"]
    # By character, since names, matches and pages overlap in every way; a part is short.
    owners: list[dict[str, Any] | None] = [None] * len(text)
    for mention in part["mentions"]:
        for at in range(mention["start"] - start, min(mention["end"] - start, len(text))):
            owners[at] = mention
    marked = {at - start: first for first, last in part["highlights"] for at in range(first, last)}

    def next_letter(offset: int) -> int:
        return len(text) - len(text[max(0, offset - start) :].lstrip())

    pages = defaultdict(list)
    for page in part["pages"]:
        pages[next_letter(page["start"])].append(page)
    target = None if here is None else next_letter(here)

    def is_cut(at: int) -> bool:
        is_new = owners[at] is not owners[at - 1] or marked.get(at) != marked.get(at - 1)
        return is_new or at in pages or at == target

    for paragraph in re.finditer(rf"\S.*?(?={PARAGRAPH_BREAK}|\Z)", text, re.DOTALL):
        first, last = paragraph.span()
        spans = pairwise([first, *filter(is_cut, range(first + 1, last)), last])
        runs = []
        for mention, own in groupby(spans, lambda span: owners[span[0]]):
            cuts = list(own)
            pieces = [
                Piece(text[a:b], marked.get(a), a == target, pages.get(a, [])) for a, b in cuts
            ]
            runs.append(Run(start + cuts[0][0], mention, pieces))
        yield runs
