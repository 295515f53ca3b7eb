"""What a harvest tells its user: problems as they arise, progress, and counts at the end."""

import sys
from collections import Counter
from typing import Self

from tqdm import tqdm

from libner.printing import printable

_ITEM_COUNTS = ("added", "updated", "unchanged", "removed")
_REMARKS = {
    "without_files": "Records that led to no full text: {:,}.",
    "closed": "Records whose rights close their files, which were not fetched: {:,}.",
    "without_text": "Pages that have no text: {:,} (--images fetches them for `annotate --ocr`).",
    "refused_before": "Still refused, as reported before: {:,}.",
    "kept": "Files to be removed, which wait for the next harvest since this one met faults: {:,}.",
}


class Report:
    def __init__(self, unit: str, quiet: bool = False) -> None:
        self.counts = Counter[str]()
        self.other_hosts = Counter[str]()
        self.met_passing_fault = False
        self._unit, self._quiet = unit, quiet
        self._bar = tqdm(unit=f" {unit}", disable=quiet or None, leave=False, miniters=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def note(self, message: str) -> None:
        if not self._quiet:
            tqdm.write(printable(message), file=sys.stderr)

    def fail(self, message: str) -> None:
        self.counts["failed"] += 1
        tqdm.write(printable(f"failed: {message}"), file=sys.stderr)

    def begin(self, stage: str, total: int | None = None) -> None:
        self._bar.set_description(stage, refresh=False)
        self._bar.total = total
        self._bar.reset()

    def expect(self, total: int) -> None:
        self._bar.total = total

    def advance(self) -> None:
        self._bar.update()

    def count_item(self, known_version: str, has_changed: bool) -> None:
        self.counts[
            "added" if not known_version else "updated" if has_changed else "unchanged"
        ] += 1

    def downloaded(self, size: int) -> None:
        self.counts.update(downloads=1, bytes=size)
        fetched = f"{self.counts['downloads']:,} files, {tqdm.format_sizeof(self.counts['bytes'])}B"
        self._bar.set_postfix_str(fetched, refresh=False)
        self._bar.update(0)

    def as_json(self) -> dict[str, object]:
        names = (*_ITEM_COUNTS, "failed", "downloads", "bytes", *_REMARKS)
        return {name: self.counts[name] for name in names} | {"other_hosts": self.other_hosts}

    def summarise(self) -> None:
        counts = self.counts
        items = ", ".join(f"{counts[name]:,} {name}" for name in _ITEM_COUNTS if counts[name])
        files = f" Files downloaded: {counts['downloads']:,}." * bool(counts["downloads"])
        failures = f" Failures: {counts['failed']:,}." * bool(counts["failed"])
        self.note(f"{self._unit.capitalize()}: {items or 'nothing new'}.{files}{failures}")
        for name, remark in _REMARKS.items():
            if counts[name]:
                self.note(remark.format(counts[name]))
        if self.other_hosts:
            hosts = ", ".join(f"{host} ({n:,})" for host, n in self.other_hosts.most_common(8))
            self.note(
                f"Links to other hosts were not followed: {hosts}. "
                "Give --allow-host HOST for each that you trust."
            )
