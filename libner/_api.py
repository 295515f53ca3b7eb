"""The commands as Python functions. They give lists and dicts shaped like the JSON output."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from libner.batch.annotate import annotate as run_annotate
from libner.batch.settings import ReadingSettings, RunSettings, Selection
from libner.errors import LibnerError
from libner.index.corrections import curation
from libner.index.database import open_index
from libner.index.lookup import top_entities
from libner.index.search import SearchQuery
from libner.index.search import search as run_search
from libner.readers import Limits
from libner.tagger.config import DEFAULT_MODEL
from libner.text_files import encoding_named

if TYPE_CHECKING:
    from libner.tagger.tagger import WordTagger

Place = str | os.PathLike[str]
Strings = str | Iterable[str]
Rows = list[dict[str, Any]]
_Result = TypeVar("_Result")


def _several(given: Any) -> tuple[Any, ...]:
    return (given,) if isinstance(given, str | os.PathLike) else tuple(given)


def _refuse_negative(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and number < 0:
            raise LibnerError(f"`{name}` cannot be negative.")


def annotate(
    paths: Place | Iterable[Place],
    db: Place,
    *,
    model: Place = DEFAULT_MODEL,
    workers: int | None = None,
    metadata: Place | None = None,
    encoding: str | None = None,
    ocr: bool | None = None,
    ocr_language: str | None = None,
    include: Strings = (),
    exclude: Strings = (),
    restricted: bool = False,
    refresh: bool = False,
    retry_failed: bool = False,
    tag_all_languages: bool | None = None,
    allow_mass_removal: bool = False,
    authority_hints: bool = False,
    quiet: bool = False,
) -> dict[str, Any]:
    """Tag and index the new and changed files under `paths`; give the run's counts."""
    _refuse_negative(workers=workers)
    settings = RunSettings(
        ReadingSettings(
            Limits(),
            Path(metadata) if metadata else None,
            encoding and encoding_named(encoding),
            ocr,
            ocr_language,
        ),
        os.fspath(model),
        workers=workers,
        selection=Selection(_several(include), _several(exclude)),
        restricted=restricted,
        refresh=refresh,
        retry_failed=retry_failed,
        tag_all_languages=tag_all_languages,
        allow_mass_removal=allow_mass_removal,
        authority_hints=authority_hints,
        quiet=quiet,
    )
    return run_annotate(list(map(Path, _several(paths))), os.fspath(db), settings).as_json()


@lru_cache(maxsize=2)
def _tagger(model: str, _version: str) -> "WordTagger":
    from libner.tagger.loading import open_tagger

    return open_tagger(model, "auto", lambda _: None)


def tag(text: str, *, model: Place | None = None) -> Rows:
    """The mentions in one text, by `model` or by those that suit its language; they stay loaded."""
    from libner.batch.single import tag_one_text
    from libner.tagger.availability import AvailableModels

    models = AvailableModels(
        os.fspath(model or DEFAULT_MODEL), note=partial(print, file=sys.stderr)
    )
    return tag_one_text(
        text, models, lambda one: _tagger(str(one.folder), one.version), by_language=not model
    )


def entities(
    db: Place,
    *,
    type: str | None = None,
    prefix: str | None = None,
    document: str | None = None,
    limit: int | None = None,
    collections: Strings = (),
    sort: str = "mentions",
) -> Rows:
    """The names in an index, by `mentions`, by `documents` or by what those are `about`."""
    _refuse_negative(limit=limit)
    with open_index(os.fspath(db)) as connection:
        return top_entities(
            connection, type, limit, prefix, document, 0, sort, _several(collections)
        )


def search(
    words: str = "",
    *,
    db: Place,
    entities: Strings = (),
    any_entities: Strings = (),
    not_entities: Strings = (),
    type: str | None = None,
    date_from: str | int | None = None,
    date_to: str | int | None = None,
    collections: Strings = (),
    formats: Strings = (),
    creators: Strings = (),
    languages: Strings = (),
    min_score: float | None = None,
    sort: str = "relevance",
    limit: int | None = 20,
    offset: int = 0,
) -> dict[str, Any]:
    """One page of `hits`, with the `total` and the `facets` of the whole result."""
    _refuse_negative(limit=limit, offset=offset)
    query = SearchQuery(
        words=words,
        entities=_several(entities),
        any_entities=_several(any_entities),
        not_entities=_several(not_entities),
        type=type,
        date_from=str(date_from or ""),
        date_to=str(date_to or ""),
        collections=_several(collections),
        formats=_several(formats),
        creators=_several(creators),
        languages=_several(languages),
        min_score=min_score,
    )
    with open_index(os.fspath(db)) as connection:
        found = run_search(connection, query, offset, limit, sort)
    return {name: getattr(found, name) for name in ("total", "hits", "facets", "unknown")}


def _within(
    collection: str | None = None,
    documents: Strings = (),
    start: int | None = None,
    spelling: str | None = None,
) -> curation.Within:
    return curation.Within(collection, _several(documents), start, spelling)


class _Curator:
    """Each method is one transaction, and gives the corrections that it made, listed or undid."""

    def __init__(self, db: str) -> None:
        self._db = db

    def _call(self, function: Callable[..., _Result], *arguments: Any) -> _Result:
        with open_index(self._db) as connection:
            return function(connection, *arguments)

    def merge(self, names: Strings, into: str, *, collection: str | None = None) -> Rows:
        return self._call(curation.merge, _several(names), into, collection)

    def rename(self, name: str, new_name: str, *, collection: str | None = None) -> Rows:
        return self._call(curation.rename, name, new_name, collection)

    def retype(self, name: str, new_type: str, *, collection: str | None = None) -> Rows:
        return self._call(curation.retype, name, new_type, collection)

    def block(self, names: Strings, *, collection: str | None = None) -> Rows:
        return self._call(curation.block, _several(names), collection)

    def split(self, name: str, new_name: str | None = None, **within: Any) -> Rows:
        return self._call(curation.split, name, new_name, _within(**within))

    def move(self, name: str, into: str, **within: Any) -> Rows:
        return self._call(curation.move, name, into, _within(**within))

    def reject(self, document: str, start: int) -> Rows:
        return self._call(curation.reject, document, start)

    def authority(self, name: str, uri: str, **within: Any) -> Rows:
        return self._call(curation.set_authority, name, uri, _within(**within))

    def unlink(self, name: str, **within: Any) -> Rows:
        return self._call(curation.unlink, name, _within(**within))

    def dismiss(self, name: str, other: str) -> Rows:
        return self._call(curation.dismiss, name, other)

    def add(self, names: Strings, *, type: str | None = None) -> Rows:
        return self._call(curation.add_names, _several(names), type)

    def suggest(
        self, *, type: str | None = None, limit: int | None = 50, links: bool | None = None
    ) -> Rows:
        return self._call(curation.suggestions, type, limit, None, links)

    def list(self) -> Rows:
        return self._call(curation.list_corrections)

    def undo(self, *ids: int) -> Rows:
        return self._call(curation.undo, ids)

    def redo(self, *ids: int) -> Rows:
        return self._call(curation.redo, ids)


def curate(db: Place) -> _Curator:
    """The corrections of an index: an object with a method for each `libner curate` command."""
    return _Curator(os.fspath(db))
