"""The models for a text, of which the multilingual one may first have to be downloaded."""

from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from libner.errors import LibnerError
from libner.languages import may_be_english
from libner.tagger.choice import ENGLISH, UNDECLARED, Model, Models, Part
from libner.tagger.config import MULTILINGUAL_MODEL, read_config
from libner.tagger.hardware import INT8, choose_backend

if TYPE_CHECKING:
    from libner.tagger.stretches import Finding


def _fetch(folder: Path, backend: str, note: Callable[[str], None]) -> None:
    """Its encoder, unless `backend` can do without."""
    from libner.tagger.prepare import is_prepared, prepared_folder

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


class AvailableModels(Models):
    def __init__(
        self, name: str, backend: str = "auto", note: Callable[[str], None] = lambda _: None
    ) -> None:
        super().__init__(name)
        self._backend, self._note = backend, note

    def is_ready(self, model: Model) -> bool:
        """A run can do without the multilingual model, but not without the one that it names."""
        return model == self.named or self._has_multilingual

    @cached_property
    def _has_multilingual(self) -> bool:
        try:
            _fetch(self.multilingual.folder, self._backend, self._note)
        except LibnerError:
            self._note(
                f"note: the model {MULTILINGUAL_MODEL} cannot be downloaded, so text in other "
                "languages than English gets no names until it can: `libner models download "
                f"{MULTILINGUAL_MODEL}` shows the cause."
            )
            return False
        return True

    def parts(
        self, finding: "Finding", declared: str | None, all_languages: bool | None = None
    ) -> list[Part]:
        """Stretches that go to the same model are one part, and are tagged as one."""
        other = UNDECLARED if may_be_english(declared) else str(declared)

        def model_of(language: str) -> Model | None:
            model = self.for_language(language, all_languages)
            return model if model and self.is_ready(model) else None

        found = [(one.start, ENGLISH if one.is_english else other) for one in finding.stretches]
        parts = []
        for model, group in groupby(found, lambda stretch: model_of(stretch[1])):
            starts, languages = zip(*group, strict=True)
            parts.append(Part(starts[0], tuple(sorted(set(languages))), model))
        return parts
