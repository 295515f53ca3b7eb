"""Which model tags which language."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from libner.tagger.config import (
    ANY_LANGUAGE,
    BUNDLED_MODELS,
    MULTILINGUAL_MODEL,
    find_model,
    languages_of,
    model_version,
    read_config,
)

ENGLISH = "en"
UNDECLARED = "?"  # for another language, found where English or nothing was declared


@dataclass(frozen=True)
class Model:
    folder: Path
    hints: str = ""  # the digest of the authority files whose names it is given

    @cached_property
    def version(self) -> str:
        return model_version(self.folder) + (self.hints and f".{self.hints}")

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


class Models:
    """The one that was named and, beside a bundled English one, the multilingual one."""

    def __init__(self, name: str, hints: str = "") -> None:
        self.named = Model(find_model(name), hints)
        self.is_own = self.named.folder.parent != BUNDLED_MODELS
        self.multilingual = Model(find_multilingual())
        self._own_folder = self.named.folder  # a run with hints puts another in its place

    @cached_property
    def _languages(self) -> set[str]:
        return set(languages_of(self._own_folder))

    def for_language(self, language: str, all_languages: bool | None = None) -> Model | None:
        """`all_languages` is false for English only, and none if neither was asked for."""
        if language == ENGLISH:
            return self.named
        if all_languages is False and (self._languages or language != UNDECLARED):
            return None
        if self._languages & {ANY_LANGUAGE, *language.split(",")}:
            return self.named
        if self.is_own:
            return self.named if all_languages or language == UNDECLARED else None
        return self.multilingual


def passages_of(text: str, parts: Sequence[Part]) -> list[tuple[int, int, Model]]:
    """Those that are to be tagged. A part disturbs only the passages that it touches."""
    from libner.tagger.text import passage_bounds  # a night with nothing new can do without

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
