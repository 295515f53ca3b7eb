"""What the pages need besides the API's answers."""

from sqlalchemy import Connection

from libner.index.search import SORTS
from libner.index.types import entity_types
from libner.web import answers
from libner.web.answers import Answer
from libner.web.visit import Visit


def search(visit: Visit, index: Connection) -> Answer:
    return answers.search(visit, index) | {"sorts": SORTS, "types": entity_types(index)}


def entities(visit: Visit, index: Connection) -> Answer:
    return answers.entities(visit, index) | {"types": entity_types(index)}
