"""Which model tagged which language, in each document and file; and where only English is."""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from libner.index.bulk import insert_rows
from libner.index.tables import language_settings

_ENGLISH = "en"
UNCHECKED = "*"  # for a language: the first release took it for English, since none was declared


class Route(NamedTuple):
    """A language of a part of a document. The part reaches as far as the next later start."""

    start: int
    language: str  # as `Models.for_language` takes it
    model: str | None  # its version; None if the part was left untagged
    multilingual_words: bool = False

    @property
    def is_left_out(self) -> bool:
        return not self.model and self.language != _ENGLISH


Routes = frozenset[tuple[str, str | None]]  # of a file: languages and models


def _packed(rows: Sequence[Sequence[object]]) -> str:
    return json.dumps(rows, separators=(",", ":"))


def stored_for_document(routes: Sequence[Route]) -> str | None:
    """Nothing for plain English, which the column `model` describes."""
    is_plain = all(r.language == _ENGLISH and r.model and not r.multilingual_words for r in routes)
    return None if is_plain else _packed(routes)


def of_document(stored: str | None, model: str | None) -> list[Route]:
    return [Route(*row) for row in json.loads(stored)] if stored else [Route(0, _ENGLISH, model)]


def stored_for_file(routes: Routes) -> str | None:
    is_plain = len(routes) <= 1 and all(language == _ENGLISH for language, _ in routes)
    return None if is_plain else _packed(sorted(routes, key=str))


@lru_cache(maxsize=1024)
def of_file(stored: str | None, model: str | None) -> Routes:
    if stored:
        return frozenset((language, version) for language, version in json.loads(stored))
    return frozenset([(_ENGLISH, model)] if model else [])


def english_only_places(connection: Connection, collection_id: int) -> dict[str, bool]:
    """By path. A folder's ends in a slash, and the root's is empty."""
    query = select(*language_settings.c["path", "english_only"])
    rows = connection.execute(query.where(language_settings.c.collection_id == collection_id))
    return {row.path: row.english_only for row in rows}


def keep_places(
    connection: Connection, collection_id: int, places: Iterable[tuple[str, bool]]
) -> None:
    theirs = language_settings.c.collection_id == collection_id
    connection.execute(delete(language_settings).where(theirs))
    rows = [(collection_id, at, *place) for at, place in enumerate(places)]
    insert_rows(connection, language_settings, rows)
