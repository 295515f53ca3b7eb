"""What a run tells its user: problems as they arise, progress, and counts at the end."""

import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from tqdm import tqdm

from libner.batch.reading import Outcome
from libner.batch.scan import printable

_FILE_COUNTS = ("added", "updated", "unchanged", "removed", "no_text", "skipped", "failed")
_WORK_COUNTS = ("documents", "words", "mentions", "other_languages", "out_of_date")


def _shown(path: Path) -> str:
    name = printable(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return name if name.isprintable() else repr(name)


def _several(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Report:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.workers = 0
        self.backend: str | None = None
        self._skipped: Counter[str] = Counter()
        self._started = time.monotonic()

    def say(self, message: str) -> None:
        tqdm.write(message, file=sys.stderr)

    def fail(self, path: Path, cause: str) -> None:
        self.file_ended(path, Outcome("failed", cause))

    def file_ended(self, path: Path, outcome: Outcome) -> None:
        for note in outcome.notes:
            self.say(f"note: {_shown(path)}: {note}")
        if outcome.message:
            self.say(f"{outcome.state.replace('_', ' ')}: {_shown(path)}: {outcome.message}")
        if outcome.state == "skipped":
            self._skipped[printable(path.suffix.lower()) or "no extension"] += 1
        self.counts[outcome.state] += 1

    def as_json(self) -> dict[str, Any]:
        return {
            **{name: self.counts[name] for name in (*_FILE_COUNTS, *_WORK_COUNTS)},
            "skipped_by_extension": dict(self._skipped.most_common()),
            "seconds": round(time.monotonic() - self._started, 2),
            "workers": self.workers,
            "backend": self.backend,
        }

    def skipped_line(self) -> str | None:
        kinds = ", ".join(f"{number:,} {kind}" for kind, number in self._skipped.most_common())
        return f"Skipped, since libner does not read them: {kinds}." if kinds else None

    def summary(self) -> str:
        counts, seconds = self.counts, time.monotonic() - self._started
        files = [f"{counts[n]:,} {n.replace('no_', 'without ')}" for n in _FILE_COUNTS if counts[n]]
        work = [_several(counts[f"{noun}s"], noun) for noun in ("document", "word", "mention")]
        where = _several(self.workers, "worker") if self.workers else "in process"
        speed = f" ({counts['words'] / seconds:,.0f} words/s, {where}, {self.backend})"
        lines = [
            f"Files: {', '.join(files) or 'none found'}.",
            f"Indexed {', '.join(work)} in {seconds:,.1f} s{speed if self.backend else ''}.",
            self.skipped_line(),
        ]
        if counts["other_languages"]:
            lines.append(
                f"Not tagged, being in other languages than English: "
                f"{_several(counts['other_languages'], 'document')} (see --tag-all-languages)."
            )
        if counts["out_of_date"]:
            lines.append(
                f"Made by another model or reader: {_several(counts['out_of_date'], 'file')} "
                "(--refresh redoes them)."
            )
        return "\n".join(filter(None, lines))


class Progress:
    """Measured in bytes of files, the one size that is known before they are read."""

    def __init__(self, total_bytes: float) -> None:
        layout = "{percentage:3.0f}% |{bar}| {desc}{remaining} left"
        self._bar = tqdm(
            total=total_bytes, bar_format=layout, disable=None, leave=False, smoothing=0
        )
        self._total, self._words = total_bytes, 0

    def advance(self, file_bytes: float, words: int) -> None:
        self._words += words
        if seconds := self._bar.format_dict["elapsed"]:
            self._bar.set_description_str(f"{self._words / seconds:,.0f} words/s, ", refresh=False)
        self._bar.update(min(file_bytes, self._total - self._bar.n))

    def close(self) -> None:
        self._bar.close()
