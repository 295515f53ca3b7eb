"""What a name's page and the curators' pages show. `libner.web.desk` takes their forms."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row

from libner.index.authorities import StoredAuthorities
from libner.index.corrections import choices, curation
from libner.index.lookup import entities_named, entity_rows, find_entities
from libner.index.reading_view import ReadingView
from libner.index.types import entity_types, split_type
from libner.stamps import digest_of
from libner.web import answers
from libner.web.answers import Answer
from libner.web.facsimile import with_clippings
from libner.web.visit import Fields, Pairs, Visit

_SUGGESTIONS = 10  # on a page
_LAST_SUGGESTION = 1_000_000
_MOST_UNDONE = 10
_KINDS = {"links": True, "merges": False}


def as_seen(entity: Row[Any], keys: Sequence[str] = ("name", "entity", "state")) -> Pairs:
    """The fields by which a form names an entity, and the state in which it saw it."""
    seen = f"{entity.type}:{entity.name}", entity.public_id, choices.state_of(entity)
    return list(zip(keys, seen, strict=True))


def confined_by(fields: Fields) -> curation.Within:
    """Documents are given by their ids, with spaces between."""
    documents = fields.text("documents").split()
    collection = None if documents else fields.text("collection") or None
    start, spelling = fields.number("start", least=0), fields.text("spelling") or None
    return curation.Within(collection, documents, start, spelling)


def _chosen_mention(visit: Visit, index: Connection, entity: Row[Any]) -> Answer | None:
    """The one that a curator clicked on in the reading view."""
    view, at = ReadingView.of(index, visit.fields.text("document")), visit.fields.number("at", 0)
    if not (view and view.parts and at is not None):
        return None
    part = view.part(view.part_at(at))
    for mention in part["mentions"]:
        if (mention["start"], mention["type"], mention["name"]) == (at, entity.type, entity.name):
            quoted = choices.quoted(
                part["text"], at - part["start"], mention["end"] - part["start"]
            )
            return {**view.about, **mention, **quoted, "offset": at}
    return None


def _selection(visit: Visit, index: Connection, entity: Row[Any]) -> Answer:
    """The mentions on which the page's forms act."""
    if chosen := _chosen_mention(visit, index, entity):
        pairs = [("documents", chosen["id"]), ("start", str(chosen["start"]))]
    else:
        ticked = " ".join(visit.request.query_params.getlist("documents"))
        pairs = Fields([*visit.fields.kept("collection", "spelling"), ("documents", ticked)]).pairs
    within = confined_by(Fields(pairs))
    mentions, documents = choices.extent(index, entity, within)
    counts = {"mentions": mentions, "documents": documents}
    return {"chosen": chosen, "pairs": pairs, "within": within, **counts}


def entity(visit: Visit, index: Connection) -> Answer:
    typed = visit.fields.required("name")
    found = entity_rows(index, find_entities(index, typed))
    if len(found) > 1:
        return {"name": split_type(typed, entity_types(index))[1], "bearers": found}
    answer, [own] = answers.entity(visit, index, subjects_only=True), found
    answer["contexts"] = with_clippings(visit, index, answer["contexts"])
    answer |= {"bearers": None, "namesakes": choices.namesakes(index, own)}
    if visit.is_curator:
        suggested = curation.suggestions(index, None, _SUGGESTIONS, own.public_id, False)
        suggested += curation.suggestions(index, None, 1, own.public_id, True, public=True)
        answer |= {
            "types": entity_types(index),
            "seen": as_seen(own),
            "is_linked": bool(own.authority or own.latitude is not None),
            "ways": choices.ways_to_confine(index, own),
            "selection": _selection(visit, index, own),
            "suggestions": [_to_judge(index, row) for row in suggested],
        }
    return answer


def shown_correction(index: Connection, correction: Answer) -> Answer:
    """A correction of one mention keeps the words round it, which may be from a restricted text."""
    view = ReadingView.of(index, correction["document"]) if correction["document"] else None
    if not (view and view.parts):
        correction = correction | {"before": None, "after": None}
    return correction | {"about": view and view.about}


def corrections(visit: Visit, index: Connection) -> Answer:
    paging, name = visit.fields.paging(50), visit.fields.text("name") or None
    end = paging["page"] * paging["limit"]
    newest = curation.list_corrections(index, name, end + 1)[::-1]
    undone = [] if name or paging["page"] > 1 else curation.list_undone(index, limit=_MOST_UNDONE)
    return paging | {
        "has_more": len(newest) > end,
        "corrections": [
            shown_correction(index, row) for row in newest[end - paging["limit"] : end]
        ],
        "undone": [shown_correction(index, row) for row in reversed(undone)],
        "types": entity_types(index),
    }


def _key(suggestion: Answer) -> str:
    return digest_of(*(suggestion[field] for field in ("type", "name", "new_type", "new_name")))


def _to_judge(index: Connection, suggestion: Answer) -> Answer:
    sides = []
    for kind, name in (("type", "name"), ("new_type", "new_name")):
        if suggestion[name]:
            typed = f"{suggestion[kind]}:{suggestion[name]}"
            own = entity_rows(index, entities_named(index, typed))[0]
            sides.append(
                {
                    "entity": own,
                    "sample": choices.sample(index, own),
                    "as_source": as_seen(own),
                    "as_target": as_seen(own, ("into", "into_entity", "into_state")),
                }
            )
    return suggestion | {"sides": sides}


def suggestions(visit: Visit, index: Connection) -> Answer:
    """The place in the queue is the suggestion `this`, or else `then`, or else the number `at`."""
    fields = visit.fields
    at = fields.number("at", least=0, most=_LAST_SUGGESTION) or 0
    kind, links = fields.text("type") or None, _KINDS.get(fields.text("only"))
    found = curation.suggestions(index, kind, at + 3 * _SUGGESTIONS, None, links, public=True)
    keys = list(map(_key, found))
    near = [
        keys.index(key) for key in fields.all("this", "then") if key in keys[: at + _SUGGESTIONS]
    ]
    at = near[0] if near else max(0, min(at, len(keys) - 1))
    first, following = at - at % _SUGGESTIONS, [*keys[1:], None]
    page = range(first, min(first + _SUGGESTIONS, len(found)))
    places = {n: {"at": n, "this": keys[n], "then": following[n]} for n in page}
    return {
        "suggestions": [_to_judge(index, found[n]) | places[n] for n in page],
        "current": at,
        "has_authorities": bool(StoredAuthorities(index)),
        "earlier": first - _SUGGESTIONS if first else None,
        "later": page.stop if page.stop < len(found) else None,
        "types": entity_types(index),
    }
