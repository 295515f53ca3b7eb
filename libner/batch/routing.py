"""Languages in a run: the model for each part of a document, and the files that another suits."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection

from libner.batch.changes.plan import SourceFile
from libner.batch.changes.scopes import Scope
from libner.batch.settings import FileOptions, RunSettings
from libner.documents import Document
from libner.index import routes
from libner.index.database import write_transaction
from libner.index.holdings import KnownFile, folders_of
from libner.tagger.availability import AvailableModels
from libner.tagger.choice import Part


class Standing(NamedTuple):
    """Of a file in the index, beside what this run would make of it."""

    is_due: bool = False  # it has text to be tagged at last, or names that are no longer wanted
    is_old: bool = False  # another model tagged some of it
    is_unchecked: bool = False  # it was taken for English without a look


class Router:
    def __init__(
        self, models: AvailableModels, settings: RunSettings, is_dry: bool = False
    ) -> None:
        self._models, self._all_languages = models, settings.tag_all_languages
        self._is_dry = is_dry
        self._places: dict[int, dict[str, bool]] = {}  # by collection: whether English only
        self._standing = lru_cache(maxsize=1024)(self._judge)

    def read_settings(self, index: Connection, scopes: Iterable[Scope]) -> None:
        """An option holds for the paths that it was given with, and for all that comes there."""
        for scope in scopes:
            places = routes.english_only_places(index, scope.collection.id)
            if self._all_languages is not None:
                places = {path: only for path, only in places.items() if not scope.covers(path)}
                places |= dict.fromkeys(scope.tops, not self._all_languages)
            self._places[scope.collection.id] = places if any(places.values()) else {}

    def keep_settings(self, index: Connection) -> None:
        with write_transaction(index):
            for key, places in self._places.items() if self._all_languages is not None else ():
                routes.keep_places(index, key, places.items())

    def _wish(self, collection: int, name: str, all_languages: bool) -> bool | None:
        """As `Models.for_language` takes it."""
        if places := self._places[collection]:
            inner_first = reversed(["", *folders_of(name), name])
            if next((places[path] for path in inner_first if path in places), False):
                return False
        return all_languages or None

    def standing(self, collection: int, known: KnownFile) -> Standing:
        wish = None
        if known.routes:
            stored = known.settings and FileOptions.from_stored(known.settings).all_languages
            wish = self._wish(collection, known.path, bool(stored))
        return self._standing(known.routes, known.model, wish)

    def _judge(self, stored: str | None, model: str | None, wish: bool | None) -> Standing:
        found = Standing()
        for language, version in routes.of_file(stored, model):
            if language == routes.UNCHECKED:
                found = found._replace(is_unchecked=True)
                continue
            wanted = self._models.for_language(language, wish)
            if wanted and version:
                found = found._replace(is_old=found.is_old or version != wanted.version)
            elif (version and wish is False) or (
                wanted and (self._is_dry or self._models.is_ready(wanted))
            ):
                found = found._replace(is_due=True)
        return found

    def parts_of(self, source: SourceFile, document: Document) -> list[Part]:
        """It also gives the document the language that is found, unless that of a description."""
        from libner.tagger.stretches import find_languages  # only a run that reads needs it

        is_given = source.has_given_language or "language" in source.options.metadata
        is_own = document.is_description and not is_given
        declared = document.text_language if is_own else document.metadata.language
        finding = find_languages(document.text, declared, is_given, document.layout.record_start)
        if not document.is_description:
            document.metadata.language = finding.language
        wish = self._wish(source.collection.id, source.name, source.options.all_languages)
        return self._models.parts(finding, declared, wish)
