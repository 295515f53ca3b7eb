"""Which model tags which language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from libner.errors import LibnerError
from libner.languages import may_be_english
from libner.tagger.config import (
    ANY_LANGUAGE,
    BUNDLED_MODELS,
    MULTILINGUAL_MODEL,
    find_model,
    languages_of,
    model_version,
    read_config,
)
from libner.tagger.hardware import INT8, choose_backend
from libner.tagger.prepare import is_prepared, prepared_folder
from libner.tagger.stretches import ENGLISH, Finding
from libner.tagger.text import passage_bounds

_UNDECLARED = "?"  # for another language, found where English or nothing was declared


@dataclass(frozen=True)
class Model:
    folder: Path

    @cached_property
    def version(self) -> str:
        return model_version(self.folder)

    @cached_property
    def multilingual_words(self) -> bool:
        return read_config(self.folder).multilingual_words


class Part(NamedTuple):
    """Of a text. It reaches as far as the next one's start."""

    start: int
    languages: tuple[str, ...]  # as `Models.for_language` takes them
    model: Model | None


def find_multilingual() -> Path:
    return BUNDLED_MODELS / MULTILINGUAL_MODEL


def fetch(folder: Path, backend: str, note: Callable[[str], None]) -> None:
    """Its encoder, unless `backend` can do without."""
    config = read_config(folder)
    may_be_int8 = backend in ("auto", INT8)
    if not config.revision or (
        may_be_int8 and is_prepared(prepared_folder(folder, choose_backend(INT8)))
    ):
        return
    from libner.tagger.download import cached_encoder, fetch_encoder

    if not cached_encoder(config.encoder, config.revision):
        note(f"Downloading {config.encoder} (1.1 GB), once, for text that is not in English.")
        fetch_encoder(config.encoder, config.revision)


class Models:
    """The one that was named and, beside a bundled English one, the multilingual one."""

    def __init__(
        self, name: str, backend: str = "auto", note: Callable[[str], None] = lambda _: None
    ) -> None:
        self.named = Model(find_model(name))
        self.is_own = self.named.folder.parent != BUNDLED_MODELS
        self._multilingual = Model(find_multilingual())
        self._backend, self._note = backend, note

    @cached_property
    def _languages(self) -> set[str]:
        return set(languages_of(self.named.folder))

    def for_language(self, language: str, all_languages: bool | None = None) -> Model | None:
        """`all_languages` is false for English only, and none if neither was asked for."""
        if language == ENGLISH:
            return self.named
        if all_languages is False and (self._languages or language != _UNDECLARED):
            return None
        if self._languages & {ANY_LANGUAGE, *language.split(",")}:
            return self.named
        if self.is_own:
            return self.named if all_languages or language == _UNDECLARED else None
        return self._multilingual

    def is_ready(self, model: Model) -> bool:
        """A run can do without the multilingual model, but not without the one that it names."""
        return model == self.named or self._has_multilingual

    @cached_property
    def _has_multilingual(self) -> bool:
        try:
            fetch(self._multilingual.folder, self._backend, self._note)
        except LibnerError:
            self._note(
                f"note: the model {MULTILINGUAL_MODEL} cannot be downloaded, so text in other "
                "languages than English gets no names until it can: `libner models download "
                f"{MULTILINGUAL_MODEL}` shows the cause."
            )
            return False
        return True

    def parts(
        self, finding: Finding, declared: str | None, all_languages: bool | None = None
    ) -> list[Part]:
        """Stretches that go to the same model are one part, and are tagged as one."""
        other = _UNDECLARED if may_be_english(declared) else str(declared)

        def model_of(language: str) -> Model | None:
            model = self.for_language(language, all_languages)
            return model if model and self.is_ready(model) else None

        found = [(one.start, ENGLISH if one.is_english else other) for one in finding.stretches]
        parts = []
        for model, group in groupby(found, lambda stretch: model_of(stretch[1])):
            starts, languages = zip(*group, strict=True)
            parts.append(Part(starts[0], tuple(sorted(set(languages))), model))
        return parts


def passages_of(text: str, parts: Sequence[Part]) -> list[tuple[int, int, Model]]:
    """Those that are to be tagged. A part disturbs only the passages that it touches."""
    found = []
    at = 0
    for start, end in passage_bounds(text):
        while at + 1 < len(parts) and parts[at + 1].start < end:
            if parts[at + 1].start > start:
                found.append((start, parts[at + 1].start, parts[at].model))
                start = parts[at + 1].start
            at += 1
        found.append((start, end, parts[at].model))
    return [(start, end, model) for start, end, model in found if model]
