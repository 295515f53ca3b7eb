"""What the pages need besides the API's answers, and the corrections that their forms make."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from sqlalchemy import Connection
from starlette.exceptions import HTTPException

from libner.documents import PARAGRAPH_BREAK
from libner.index.corrections import curation
from libner.index.lookup import find_entities
from libner.index.reading_view import ReadingView
from libner.index.search import SORTS
from libner.index.types import entity_types
from libner.web import answers
from libner.web.answers import Answer
from libner.web.visit import Fields, Visit

_AROUND = 120  # characters on each side of a mention

Correction = dict[str, Any]
_SUGGESTIONS = 100
_NEWEST = 20


def search(visit: Visit, index: Connection) -> Answer:
    return answers.search(visit, index) | {"sorts": SORTS, "types": entity_types(index)}


def entities(visit: Visit, index: Connection) -> Answer:
    return answers.entities(visit, index) | {"types": entity_types(index)}


def _chosen_mention(visit: Visit, index: Connection, entity: Answer) -> Answer | None:
    """The one that a curator clicked on in the reading view."""
    view, at = ReadingView.of(index, visit.fields.text("document")), visit.fields.number("at", 0)
    if not (view and view.parts and at is not None):
        return None
    part = view.part(view.part_at(at))
    for mention in part["mentions"]:
        if (mention["start"], mention["name"]) == (at, entity["name"]):
            first, last = at - part["start"], mention["end"] - part["start"]
            start = max(0, first - _AROUND)
            quoted = {"snippet": part["text"][start : last + _AROUND], "offset": at}
            return {
                **view.about,
                **mention,
                **quoted,
                "highlights": [(first - start, last - start)],
            }
    return None


def entity(visit: Visit, index: Connection) -> Answer:
    answer = answers.entity(visit, index)
    if visit.is_curator:
        name = f"{answer['type']}:{answer['name']}"
        answer["types"] = entity_types(index)
        answer["suggestions"] = curation.suggestions(index, limit=10, name=name)
        answer["chosen"] = _chosen_mention(visit, index, answer)
    return answer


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


def _number(form: Fields, key: str) -> int:
    form.required(key)
    return form.number(key, least=0) or 0


_ACTIONS: dict[str, Callable[[Connection, Fields], list[Correction]]] = {
    "merge": lambda c, f: curation.merge(c, [f.required("name")], f.required("into")),
    "rename": lambda c, f: curation.rename(c, f.required("name"), f.required("new_name")),
    "retype": lambda c, f: curation.retype(c, f.required("name"), f.required("new_type")),
    "block": lambda c, f: curation.block(c, [f.required("name")]),
    "authority": lambda c, f: curation.set_authority(c, f.required("name"), f.required("uri")),
    "reject": lambda c, f: curation.reject(c, f.required("document"), _number(f, "start")),
    "add": lambda c, f: curation.add_names(c, [f"{f.required('type')}:{f.required('name')}"]),
    "undo": lambda c, f: curation.undo(c, [_number(f, "id")], f.text("made")),
}


def correct(visit: Visit, index: Connection, form: Fields) -> str:
    """Give the address to go on to."""
    action = form.text("action")
    if action not in _ACTIONS:
        raise HTTPException(400, f"The action must be one of {', '.join(_ACTIONS)}.")
    made = _ACTIONS[action](index, form)
    if action == "undo":
        return visit.url("corrections", done="undo")
    last = made[-1] if made else {}
    done = last.get("id", "nothing")
    if form.text("back") == "suggestions":
        return visit.url("suggestions", type=form.text("type"), done=done)
    if form.text("back") == "document" and last.get("document"):
        return (
            visit.url(f"documents/{last['document']}", at=form.text("start"), done=done) + "#here"
        )
    kind, name = (last.get(f"new_{key}") or last.get(key) for key in ("type", "name"))
    result = f"{kind}:{name}" if last and action != "reject" else form.text("name")
    if len(find_entities(index, result)) == 1:
        return visit.url("entity", form.kept("page", "limit"), name=result, done=done)
    return visit.url("corrections", done=done)


def _shown(index: Connection, correction: Correction) -> Answer:
    """A rejection keeps the words round its mention, which may be from a restricted text."""
    view = ReadingView.of(index, correction["document"]) if correction["document"] else None
    if not (view and view.parts):
        correction = correction | {"before": None, "after": None}
    return correction | {"about": view and view.about}


def just_done(visit: Visit, index: Connection) -> Answer | None:
    """The correction that the last form made. The address has only its id, to forge no message."""
    done = visit.fields.text("done")
    newest = curation.list_corrections(index, limit=_NEWEST) if done else []
    return next((_shown(index, row) for row in newest if str(row["id"]) == done), None)


def corrections(visit: Visit, index: Connection) -> Answer:
    paging = visit.fields.paging(50)
    end = paging["page"] * paging["limit"]
    newest = curation.list_corrections(index, visit.fields.text("name") or None, end + 1)[::-1]
    shown = [_shown(index, row) for row in newest[end - paging["limit"] : end]]
    return paging | {
        "has_more": len(newest) > end,
        "corrections": shown,
        "types": entity_types(index),
    }


def suggestions(visit: Visit, index: Connection) -> Answer:
    found = curation.suggestions(index, visit.fields.text("type") or None, _SUGGESTIONS)
    return {"suggestions": found, "types": entity_types(index)}
