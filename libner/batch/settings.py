"""What a run is asked to do, to which files, and which of its options each file keeps."""

import fnmatch
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from libner.readers import Limits
from libner.readers.ocr.folders import IMAGE_NAME
from libner.tagger.config import BUNDLED_MODELS, DEFAULT_MODEL, find_model


def _either(globs: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)", re.IGNORECASE)


class _Globs:
    """One with a slash is a path from the collection's root; one without is a name at any depth."""

    def __init__(self, globs: Sequence[str]) -> None:
        tidy = [glob.rstrip("/") for glob in globs]
        paths = [glob.removeprefix(".").lstrip("/") for glob in tidy if "/" in glob]
        paths += [glob.replace("**/", "") for glob in paths if "**/" in glob]
        self._names = _either([glob for glob in tidy if "/" not in glob])
        self._paths = _either([*paths, *(f"{glob}/*" for glob in paths)])

    def cover(self, path: str) -> bool:
        """Whether one matches the path, or a folder that it lies in."""
        return bool(self._paths.match(path)) or any(map(self._names.match, path.split("/")))


class Selection:
    def __init__(self, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> None:
        self._include = _Globs(include) if include else None
        self._exclude = _Globs(exclude) if exclude else None

    def enters(self, folder: str) -> bool:
        return not (self._exclude and self._exclude.cover(folder.rstrip("/")))

    def takes(self, path: str) -> bool:
        if self._exclude and self._exclude.cover(path):
            return False
        return not self._include or path.endswith("/") or self._include.cover(path)


def as_typed(name: str) -> str:
    """macOS stores a file's accents apart from their letters."""
    return unicodedata.normalize("NFC", name)


def _described_as(name: str) -> list[str]:
    """The paths by which the metadata sheet may call a file. A folder stands for its images."""
    path = as_typed(name)
    return [path, path.rpartition("/")[0] or "."] if IMAGE_NAME.search(path) else [path]


@dataclass(frozen=True)
class ReadingSettings:
    limits: Limits = field(default_factory=Limits)
    table: Path | None = None  # of metadata
    encoding: str | None = None  # None: as each file was last read; "auto": guessed
    ocr: bool | None = None  # None: as the collection has it
    ocr_language: str | None = None  # likewise; "auto": by the metadata alone

    @property
    def named_ocr_language(self) -> str | None:
        return None if self.ocr_language == "auto" else self.ocr_language

    @property
    def named_encoding(self) -> str | None:
        return None if self.encoding == "auto" else self.encoding

    @cached_property
    def overrides(self) -> dict[str, dict[str, str | None]] | None:
        """The table's metadata by path."""
        if self.table is None:
            return None
        from libner.readers.overrides import read_overrides

        return read_overrides(self.table, self.named_encoding)

    def _row_of(self, name: str) -> dict[str, str | None]:
        rows = self.overrides or {}
        return (
            next((rows[path] for path in _described_as(name) if path in rows), {}) if rows else {}
        )

    def metadata_of(self, name: str) -> dict[str, str | None]:
        return {field: value for field, value in self._row_of(name).items() if field != "script"}

    def script_of(self, name: str) -> str | None:
        return self._row_of(name).get("script")

    def report_strays(self, names: Iterable[str], say: Callable[[str], None]) -> None:
        """`names` are those of the files that are there."""
        there = (path for name in names for path in _described_as(name))
        if strays := sorted(set(self.overrides or ()).difference(there)):
            say(
                f"--metadata: {len(strays)} of its paths match no file, such as '{strays[0]}'; "
                "write each as it stands inside the collection's folder."
            )


@dataclass(frozen=True)
class RunSettings:
    reading: ReadingSettings = field(default_factory=ReadingSettings)
    model: str = DEFAULT_MODEL
    backend: str = "auto"
    workers: int | None = None  # None: as many as suit the machine; 0: tag in this process
    gpus: int | None = None  # None: all that there are
    ray_address: str | None = None  # None: a private Ray on this machine
    readers: int | None = None  # processes that read files; None: as many as suit the machine
    selection: Selection = field(default_factory=Selection)
    max_seconds: float | None = None
    quiet: bool = False
    retry_failed: bool = False
    tag_all_languages: bool | None = None  # None: as the index remembers it
    restricted: bool = False
    refresh: bool = False
    allow_mass_removal: bool = False
    authority_hints: bool = False

    @cached_property
    def all_languages_for_own_model(self) -> bool | None:
        """The bundled models take all languages unasked, so their files need not keep that."""
        is_bundled = find_model(self.model).parent == BUNDLED_MODELS
        return None if self.tag_all_languages and is_bundled else self.tag_all_languages


@dataclass(frozen=True)
class FileOptions:
    metadata: dict[str, str | None] = field(default_factory=dict)
    all_languages: bool = False
    encoding: str | None = None
    described_as: str | None = None  # its path in the metadata sheet, if it has another now
    limits: list[float] | None = None  # those under which it failed, if it did
    script: str | None = None  # for OCR, from the metadata sheet

    @classmethod
    def from_stored(cls, stored: str | None) -> Self:
        return cls(**json.loads(stored or "{}"))

    @property
    def stored(self) -> str | None:
        given = {name: value for name, value in vars(self).items() if value}
        return json.dumps(given, sort_keys=True) if given else None

    def renamed_from(self, name: str) -> Self:
        return replace(self, described_as=self.described_as or name)

    def for_run(self, settings: RunSettings, name: str) -> Self:
        reading, all_languages = settings.reading, settings.all_languages_for_own_model
        metadata, described_as = self.metadata, self.described_as or name
        script = self.script
        if reading.overrides is not None:
            described_as = name if reading.metadata_of(name) else described_as
            metadata, script = reading.metadata_of(described_as), reading.script_of(described_as)
        return type(self)(
            metadata,
            self.all_languages if all_languages is None else all_languages,
            reading.named_encoding if reading.encoding else self.encoding,
            described_as if metadata and described_as != name else None,
            script=script,
        )

    def failed_under(self, settings: RunSettings) -> Self:
        return replace(self, limits=list(astuple(settings.reading.limits)))
