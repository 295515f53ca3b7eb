"""What the pages need besides the answers that they share with the API."""

from sqlalchemy import Connection

from libner.index import curation
from libner.index.lookup import entity_types
from libner.index.reading_view import ReadingView
from libner.index.search import SORTS
from libner.web import answers
from libner.web.answers import Answer
from libner.web.marked_text import paragraphs
from libner.web.visit import Visit

_AROUND = 120  # characters on each side of a mention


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
