"""Takes the curators' forms: once each, only as their page saw things, and with an account."""

import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from libner.errors import LibnerError
from libner.index.corrections import choices, curation
from libner.index.corrections.curation import Effect
from libner.index.lookup import entities_named, entity_rows
from libner.stamps import digest_of
from libner.web import curating, labels
from libner.web.answers import Answer
from libner.web.curating import confined_by
from libner.web.rendering import page
from libner.web.visit import Fields, Pairs, Visit

_MOST_REMEMBERED = 200
_MOST_TOLD = 5  # corrections in one notice
_VIEWS = {
    view.__name__: view for view in (curating.entity, curating.corrections, curating.suggestions)
}
_IF_BLANK = {
    "name": "Type a name.",
    "new_name": "Type the name to show.",
    "into": "Type the name that is to have these mentions.",
    "uri": "Give the address of an authority record.",
    "type": "Choose a type.",
}


def _given(form: Fields, key: str) -> str:
    if key in _IF_BLANK and not form.text(key):
        raise LibnerError(_IF_BLANK[key])
    return form.required(key)


def _own(form: Fields) -> str:
    return form.text("entity") or _given(form, "name")


def _other(form: Fields) -> str:
    return form.text("into_entity") or _given(form, "into")


def _home(form: Fields) -> str | None:
    return confined_by(form).collection


def _numbers(form: Fields, key: str) -> list[int]:
    if not re.fullmatch(r"[0-9]{1,10}(?: [0-9]{1,10})*", form.required(key)):
        raise LibnerError(f"'{key}' must be a whole number.")
    return list(map(int, form.text(key).split()))


def _reject(index: Connection, form: Fields) -> list[Answer]:
    return curation.reject(index, form.required("document"), _numbers(form, "start")[0])


def _dismiss(index: Connection, form: Fields) -> list[Answer]:
    others = form.text("uri").split() or [_other(form)]
    return [one for other in others for one in curation.dismiss(index, _own(form), other)]


_ACTIONS: dict[str, Callable[[Connection, Fields], list[Answer]]] = {
    "merge": lambda c, f: curation.merge(c, [_own(f)], _other(f), _home(f)),
    "move": lambda c, f: curation.move(c, _own(f), _other(f), confined_by(f)),
    "split": lambda c, f: curation.split(c, _own(f), f.text("new_name") or None, confined_by(f)),
    "rename": lambda c, f: curation.rename(c, _own(f), _given(f, "new_name"), _home(f)),
    "retype": lambda c, f: curation.retype(c, _own(f), _given(f, "new_type"), _home(f)),
    "block": lambda c, f: curation.block(c, [_own(f)], _home(f)),
    "authority": lambda c, f: curation.set_authority(c, _own(f), _given(f, "uri"), confined_by(f)),
    "unlink": lambda c, f: curation.unlink(c, _own(f), confined_by(f)),
    "dismiss": _dismiss,
    "reject": _reject,
    "add": lambda c, f: curation.add_names(c, [f"{_given(f, 'type')}:{_given(f, 'name')}"]),
    "undo": lambda c, f: curation.undo(c, _numbers(f, "id"), f.text("made")),
    "redo": lambda c, f: curation.redo(c, _numbers(f, "id")),
}


@dataclass(eq=False)
class _NotDoneError(Exception):
    """Nothing was changed. With `effects` it is a question, and `confirmed` answers it."""

    status: int
    message: str
    keeps_input: bool = True
    effects: Sequence[Effect] = ()
    confirmed: Pairs = field(default_factory=list)


class _Outcome(NamedTuple):
    form: Fields
    corrections: list[Answer]
    effects: list[Effect]
    last_change: str
    address: str  # to go on to


def _now_at(index: Connection, typed: str) -> Row[Any] | None:
    found = entity_rows(index, entities_named(index, typed)) if typed else []
    return found[0] if len(found) == 1 else None


def _refuse_if_stale(index: Connection, form: Fields) -> None:
    for name, key, state in (("name", "entity", "state"), ("into", "into_entity", "into_state")):
        if not form.text(state):
            continue
        now = _now_at(index, form.text(key))
        if now and choices.state_of(now) == form.text(state):
            if key == "entity" and form.text("action") == "reject":
                _refuse_if_absent(index, form, now)
            continue
        is_same = bool(now and now.public_id == form.text(key))
        if not now:
            what = "has no mentions any more"
        elif is_same:
            what = f"has changed: it is now {now.type} {now.name}, with "
            what += labels.counted(now.mentions, "mention")
        else:
            what = f"has become part of {now.type} {now.name}"
        called = labels.bare_name(form.text(name))
        raise _NotDoneError(
            409, f"Since that page was shown, {called} {what}.", is_same and not form.text("start")
        )


def _refuse_if_absent(index: Connection, form: Fields, own: Row[Any]) -> None:
    """A run may have shifted the text, and left the counts as they were."""
    within = confined_by(form)._replace(documents=[form.text("document")])
    if not choices.extent(index, own, within)[0]:
        raise _NotDoneError(409, "That mention is no longer where the page showed it.", False)


def _surprise(action: str, effects: Sequence[Effect]) -> str | None:
    """What the form does not say that it would do."""
    if action == "add" and any(one.change < 0 for one in effects):
        return "This would take mentions from another name."
    if action in ("rename", "retype", "authority", "split") and any(
        one.has_absorbed for one in effects
    ):
        return "This would merge two names."
    if action in ("merge", "move") and any(one.lost_uri for one in effects):
        return "This would drop a link."
    return None


def _ask_if_surprising(form: Fields, made: Sequence[Answer], effects: Sequence[Effect]) -> None:
    action, agreed = form.text("action"), digest_of(effects)
    if not made and action in ("merge", "move"):
        raise LibnerError(f"'{form.text('into')}' is this very name: give another.")
    if (surprise := _surprise(action, effects)) and form.text("confirmed") != agreed:
        pairs = [pair for pair in form.pairs if pair[0] != "confirmed"]
        raise _NotDoneError(200, surprise, True, effects, [*pairs, ("confirmed", agreed)])


def _origin(visit: Visit, form: Fields) -> tuple[str, Pairs]:
    """The page that the form was on."""
    if stated := visit.page_at(form.text("here")):
        return stated
    if form.text("back") == "suggestions":
        return "suggestions", form.kept("type")
    is_of_a_name = form.text("name") and form.text("action") != "add"
    return ("entity", form.kept("name", "page", "limit")) if is_of_a_name else ("corrections", [])


def _name_to_show(
    index: Connection, action: str, shown: Row[Any] | None, pairs: Pairs, effects: list[Effect]
) -> tuple[str, Pairs]:
    """The one that was shown, unless its mentions have gone elsewhere."""
    gainers = [one.id for one in effects if one.change > 0]
    stays = [shown.public_id] if shown else []
    for key in gainers + stays if action == "undo" else stays + gainers:
        if (now := _now_at(index, key)) and now.public_id == key:
            paging = [pair for pair in pairs if pair[0] in ("page", "limit") and key in stays]
            return "entity", [("name", f"{now.type}:{now.name}"), *paging]
    return "corrections", []


class Desk:
    """It remembers the last outcomes, so that an address cannot forge a message."""

    def __init__(self) -> None:
        self._outcomes: dict[str, _Outcome] = {}

    def take(self, visit: Visit, form: Fields) -> Response:
        try:
            with visit.index() as index:
                return RedirectResponse(self._carry_out(visit, index, form), 303)
        except HTTPException as error:
            trouble = _NotDoneError(error.status_code, labels.without_commands(error.detail))
        except _NotDoneError as error:
            trouble = error
        return _page_again(visit, form, trouble)

    def _carry_out(self, visit: Visit, index: Connection, form: Fields) -> str:
        """Requests take turns in the write transaction, so a second click finds the first done."""
        action = form.text("action")
        if action not in _ACTIONS:
            raise LibnerError(f"The action must be one of {', '.join(_ACTIONS)}.")
        with curation.measuring(index) as effects_so_far:
            sent = form.pairs, curation.last_change(index)
            for earlier in list(self._outcomes.values()):
                if (earlier.form.pairs, earlier.last_change) == sent:
                    return earlier.address
            _refuse_if_stale(index, form)
            path, pairs = _origin(visit, form)
            shown = _now_at(index, dict(pairs).get("name", "")) if path == "entity" else None
            made, effects = _ACTIONS[action](index, form), effects_so_far()
            if form.text("here"):  # a script has no page on which to be asked
                _ask_if_surprising(form, made, effects)
            if form.text("back") == "document" and made and made[-1]["document"]:
                path, pairs = f"documents/{made[-1]['document']}", [("at", form.text("start"))]
            elif path == "entity" or action == "add":
                path, pairs = _name_to_show(index, action, shown, pairs, effects)
            key, is_in_place = secrets.token_hex(8), path.startswith(("documents/", "suggestions"))
            address = visit.url(path, pairs, done=key) + "#here" * is_in_place
            self._outcomes[key] = _Outcome(
                form, made, effects, curation.last_change(index), address
            )
            for old in list(self._outcomes)[:-_MOST_REMEMBERED]:
                del self._outcomes[old]
        return address

    def just_done(self, visit: Visit, index: Connection) -> Answer | None:
        """What the form that led to this page did, unless that has been reversed since."""
        if not (outcome := self._outcomes.get(visit.fields.text("done"))):
            return None
        action, ids = outcome.form.text("action"), [one["id"] for one in outcome.corrections]
        if ids and bool(curation.list_undone(index, ids)) != (action == "undo"):
            return None
        told = [curating.shown_correction(index, one) for one in outcome.corrections[:_MOST_TOLD]]
        return {"action": action, "ids": ids, "corrections": told, "effects": outcome.effects}


def _page_again(visit: Visit, form: Fields, trouble: _NotDoneError) -> Response:
    """The form's own page, or else the list of corrections, with what was typed."""

    def shown(path: str, pairs: Pairs, beside: str | None) -> Response:
        query = visit.url(path, pairs).partition("?")[2]
        asked = {"method": "GET", "path": f"/{path}", "query_string": query.encode()}
        again = Visit(visit.site, Request({**visit.request.scope, **asked}), is_curator=True)
        with again.index() as index:
            values = _VIEWS[path](again, index)
        told = vars(trouble) | {"form": beside, "typed": form}
        return page(again, path, values | {"done": None, "trouble": told}, trouble.status)

    path, pairs = _origin(visit, form)
    if path == "entity" and form.text("form"):  # its name may mean others by now
        pairs = [*pairs, *(("name", key) for _, key in form.kept("entity"))]
    if path in _VIEWS:
        try:
            return shown(path, pairs, form.text("form") if trouble.keeps_input else None)
        except HTTPException as error:
            if error.status_code == 503:
                raise
    return shown("corrections", [], None)
