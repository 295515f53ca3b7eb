"""What a run tells its user: problems as they arise, progress, and counts at the end."""

import os
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from tqdm import tqdm

from libner.batch.changes.scan import printable
from libner.batch.reading.process import Outcome

_FILE_COUNTS = ("added", "updated", "unchanged", "removed", "no_text", "skipped", "failed")
_WORK_COUNTS = ("documents", "words", "mentions")
_PASSED_OVER = {"skipped": "skipped", "failed": "failed_before"} | dict.fromkeys(
    ("copy", "sidecar", "packaging"), "in_items"
)
_REMARKS = (
    ("reused", "document", "Not tagged again, their text being known: {}."),
    (
        "other_languages",
        "document",
        "Not tagged, being in other languages than English: {}.",
    ),
    ("in_items", "file", "Records, copies and packaging of items, which are no documents: {}."),
    ("ocr_pages", "page", "Read with OCR: {}."),
    ("ocr_reused", "page", "Not read with OCR again, their images being known: {}."),
    ("ocr_low_confidence", "page", "OCR has low confidence on {} (see `libner status`)."),
    ("out_of_date", "file", "Made by another model or reader: {} (--refresh redoes them)."),
    ("failed_before", "file", "Failed earlier: {} (see `libner status` and --retry-failed)."),
    ("changing", "file", "Changed while being read, and left for the next run: {}."),
    ("left", "file", "Out of time, and left for the next run: {}."),
)


def _shown(path: Path) -> str:
    name = printable(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return name if name.isprintable() else repr(name)


def _several(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Counts(Counter[str]):
    """By the names of the JSON report; skipped files also count under `skipped EXTENSION`."""

    def pass_over(self, name: str, state: str, files: int = 1) -> None:
        """A file that is as it was when it ended in `state`."""
        if state == "skipped":
            self[f"skipped {os.path.splitext(name)[1].lower() or 'no extension'}"] += files  # noqa: PTH122
        self[_PASSED_OVER.get(state, "unchanged")] += files

    def end_file(self, name: str, state: str, was_indexed: bool = False) -> None:
        if state == "skipped":
            self.pass_over(name, state)
        elif state == "indexed":
            self["updated" if was_indexed else "added"] += 1
        elif _PASSED_OVER.get(state) == "in_items":
            self.update(in_items=1, removed=int(was_indexed))
        else:
            self[state] += 1

    def absorb(self, files: int) -> None:
        """Files that have become pages of another. Any in the run's scope counted as unchanged."""
        self["removed"] += files
        self["unchanged"] = max(0, self["unchanged"] - files)

    @property
    def skipped_by_extension(self) -> dict[str, int]:
        named = ((name.partition(" ")[2], number) for name, number in self.most_common())
        return {extension: number for extension, number in named if extension and number}


class Report:
    def __init__(self, quiet: bool = False) -> None:
        self.quiet = quiet
        self.counts = Counts()
        self.workers = 0
        self.backend: str | None = None
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def warn(self, message: str) -> None:
        """What someone has to see, even on a quiet run."""
        tqdm.write(message, file=sys.stderr)

    def note(self, message: str) -> None:
        if not self.quiet:
            self.warn(message)

    def tell(self, path: Path, outcome: Outcome) -> None:
        for note in outcome.notes:
            self.note(f"note: {_shown(path)}: {note}")
        if outcome.message and outcome.state != "indexed":
            say = self.warn if outcome.state == "failed" else self.note
            say(f"{outcome.state.replace('_', ' ')}: {_shown(path)}: {outcome.message}")

    def file_ended(self, path: Path, outcome: Outcome) -> None:
        self.tell(path, outcome)
        self.counts.end_file(printable(path.name), outcome.state)

    def as_json(self, counts: Counts | None = None) -> dict[str, Any]:
        counts = self.counts if counts is None else counts
        return {
            **{name: counts[name] for name in (*_FILE_COUNTS, *_WORK_COUNTS)},
            **{name: counts[name] for name, _, _ in _REMARKS},
            "skipped_by_extension": counts.skipped_by_extension,
            "seconds": round(self.seconds, 2),
            "workers": self.workers,
            "backend": self.backend,
        }

    def skipped_line(self) -> str | None:
        skipped = self.counts.skipped_by_extension
        kinds = ", ".join(f"{number:,} {kind}" for kind, number in skipped.items())
        return f"Skipped, since libner does not read them: {kinds}." if kinds else None

    def files_line(self) -> str:
        counts = self.counts
        files = [f"{counts[n]:,} {n.replace('no_', 'without ')}" for n in _FILE_COUNTS if counts[n]]
        return f"{', '.join(files) or 'none read'}."

    def summary(self) -> str:
        counts, seconds = self.counts, self.seconds
        work = [_several(counts[f"{noun}s"], noun) for noun in ("document", "word", "mention")]
        where = _several(self.workers, "worker") if self.workers else "in process"
        speed = f" ({counts['words'] / seconds:,.0f} words/s, {where}, {self.backend})"
        lines = [
            f"Files: {self.files_line()}",
            f"Indexed {', '.join(work)} in {seconds:,.1f} s{speed if self.backend else ''}.",
            self.skipped_line(),
        ]
        lines += [
            line.format(_several(counts[name], noun))
            for name, noun, line in _REMARKS
            if counts[name]
        ]
        return "\n".join(filter(None, lines))


class Progress:
    """Measured in bytes of files, the one size that is known before they are read."""

    def __init__(self, total_bytes: float, quiet: bool) -> None:
        layout = "{percentage:3.0f}% |{bar}| {desc}{remaining} left{postfix}"
        self._bar = tqdm(
            total=total_bytes, bar_format=layout, disable=quiet or None, leave=False, smoothing=0
        )
        self._total, self._words = total_bytes, 0
        self._done_of_file = 0

    def advance(self, done: int, file_bytes: int, words: int) -> None:
        """`done` is an estimate, so it counts only as far as the file's size."""
        done = min(done, file_bytes - self._done_of_file)
        self._done_of_file += done
        self._words += words
        if seconds := self._bar.format_dict["elapsed"]:
            self._bar.set_description_str(f"{self._words / seconds:,.0f} words/s, ", refresh=False)
        self._bar.update(min(done, self._total - self._bar.n))

    def show_ocr(self, pages: int) -> None:
        self._bar.set_postfix_str(f"OCR: {_several(pages, 'page')}")

    def end_file(self, file_bytes: int) -> None:
        self.advance(file_bytes, file_bytes, 0)
        self._done_of_file = 0

    def close(self) -> None:
        self._bar.close()
