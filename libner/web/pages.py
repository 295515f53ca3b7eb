"""What the pages need besides the API's answers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from sqlalchemy import Connection

from libner.documents import PARAGRAPH_BREAK
from libner.index.search import SORTS
from libner.index.types import entity_types
from libner.web import answers
from libner.web.answers import Answer
from libner.web.visit import Visit


def search(visit: Visit, index: Connection) -> Answer:
    return answers.search(visit, index) | {"sorts": SORTS, "types": entity_types(index)}


def entities(visit: Visit, index: Connection) -> Answer:
    return answers.entities(visit, index) | {"types": entity_types(index)}


def document(visit: Visit, index: Connection) -> Answer:
    answer = answers.document(visit, index)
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
