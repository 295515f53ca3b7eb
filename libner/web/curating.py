"""The curators' pages, and the corrections that their forms make."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection
from starlette.exceptions import HTTPException

from libner.index.corrections import curation
from libner.index.lookup import find_entities
from libner.index.reading_view import ReadingView
from libner.index.types import entity_types
from libner.web import answers
from libner.web.answers import Answer
from libner.web.visit import Fields, Visit

_AROUND = 120  # characters on each side of a mention

Correction = dict[str, Any]
_SUGGESTIONS = 100
_NEWEST = 20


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
