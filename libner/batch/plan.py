"""Compare the files on disk with the index: what to read, and what to remove."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import Row

from libner.batch.reading import content_digest
from libner.batch.report import Report
from libner.batch.scan import printable, root_of, walk
from libner.batch.settings import RunSettings
from libner.errors import LibnerError
from libner.index.writer import Collection, IndexWriter, digest_of
from libner.readers import parts

_SETTLED = ("indexed", "no_text")  # a failed or half-written file is read again


@dataclass(slots=True)
class SourceFile:
    path: Path
    root: Path
    collection: Collection
    name: str  # its path inside the collection
    known: Row[Any] | None  # its row in the index
    settings: str = ""
    parts: list[Path] = field(default_factory=list)
    stamp: str = ""
    size: int = 0  # with its parts

    def take_stamp(self) -> None:
        stats = [path.stat() for path in (self.path, *self.parts) if path.is_file()]
        # Copying a file over another can keep the size and mtime, but never the ctime.
        self.stamp = digest_of([(s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats])
        self.size = sum(stat.st_size for stat in stats)

    def digest(self) -> str | None:
        return content_digest([self.path, *filter(Path.is_file, self.parts)])


@dataclass
class Plan:
    to_read: list[SourceFile]
    to_remove: list[int]  # ids of files


class Planner:
    def __init__(
        self, index: IndexWriter, settings: RunSettings, made_by: str, report: Report
    ) -> None:
        self._index, self._settings, self._made_by, self._report = index, settings, made_by, report
        self._collections = {collection.root: collection for collection in index.collections()}
        self._unseen: list[Path] = []  # what could not be looked at is not taken for deleted

    def plan(self, tops: Sequence[Path], index_file: Path) -> Plan:
        paths = [path for top in tops for path in walk(top, self._cannot_see)]
        roots = [root_of(top) for top in tops]
        for root in sorted(roots):
            if not self._home_of(root):
                name = printable(root.name) or "root"
                self._collections[printable(root)] = self._index.add_collection(
                    printable(root), name
                )
        known = {
            Path(collection.root, row.path): row
            for collection in self._collections.values()
            if any(_related(Path(collection.root), Path(printable(top))) for top in tops)
            for row in self._index.files(collection)
        }
        found = [self._source(p, known) for p in paths if not str(p).startswith(str(index_file))]
        gone = self._gone(known, {Path(printable(source.path)) for source in found}, tops)
        self._refuse_mass_removal(known, gone, found)
        self._settings.reading.check_overrides(
            {source.name for source in found} | {row.path for row in known.values()},
            self._report.say,
        )
        return self._sort_out(found, known, gone)

    def _cannot_see(self, path: Path, cause: str) -> None:
        self._unseen.append(path)
        self._report.fail(path, cause)

    def _home_of(self, folder: Path) -> Path | None:
        """The innermost collection's root, so that no file is in two collections."""
        above = (folder, *folder.parents)
        return next((root for root in above if printable(root) in self._collections), None)

    def _source(self, path: Path, known: dict[Path, Row[Any]]) -> SourceFile:
        root = self._home_of(path.parent) or path.parent
        name = printable(path.relative_to(root).as_posix())
        row = known.get(Path(printable(path)))
        source = SourceFile(path, root, self._collections[printable(root)], name, row)
        options = self._settings.reading.overrides.get(name), self._settings.tag_all_languages
        source.settings = digest_of(*options)
        if row:
            source.parts = [root / part for part in row.parts or ()]
            source.take_stamp()
        if not row or row.stamp != source.stamp or row.parts or row.state != "indexed":
            # Known parts are looked up again too: a page that was missing may have come.
            source.parts = parts(path, root, self._settings.reading.limits)
            source.take_stamp()
        return source

    def _gone(
        self, known: dict[Path, Row[Any]], present: set[Path], tops: Sequence[Path]
    ) -> set[Path]:
        scope, unseen = ({Path(printable(p)) for p in paths} for paths in (tops, self._unseen))
        return {
            path
            for path in known.keys() - present
            if not scope.isdisjoint(path.parents) and unseen.isdisjoint((path, *path.parents))
        }

    def _refuse_mass_removal(
        self, known: dict[Path, Row[Any]], gone: set[Path], found: list[SourceFile]
    ) -> None:
        """An unmounted disk looks just like a deleted collection. Renamed files do not count."""
        held = Counter(row.collection_id for row in known.values())
        lost = Counter(known[path].collection_id for path in gone)
        kinds = {path.suffix for path in gone}
        new = Counter(s.collection.id for s in found if not s.known and s.path.suffix in kinds)
        for collection in self._collections.values():
            net_loss = lost[collection.id] - new[collection.id]
            if 2 * net_loss > held[collection.id] and not self._settings.allow_mass_removal:
                raise LibnerError(
                    f"{lost[collection.id]} of the {held[collection.id]} files indexed from "
                    f"{collection.root} are gone, so nothing was changed: check that its disk "
                    "is mounted, or give --allow-mass-removal."
                )

    def _sort_out(
        self, found: list[SourceFile], known: dict[Path, Row[Any]], gone: set[Path]
    ) -> Plan:
        claimed = {part for source in found for part in source.parts}
        # A run on a folder of pages must not index them apart from the METS file above it.
        roots = {collection.id: collection.root for collection in self._collections.values()}
        elsewhere = known.keys() - gone - {Path(printable(source.path)) for source in found}
        for row in map(known.__getitem__, elsewhere):
            claimed.update(Path(roots[row.collection_id], part) for part in row.parts or ())
        absorbed = {Path(printable(part)) for part in claimed} & known.keys()
        return Plan(
            [s for s in found if s.path not in claimed and self._needs_reading(s)],
            sorted(known[path].id for path in gone | absorbed),
        )

    def _needs_reading(self, source: SourceFile) -> bool:
        row = source.known
        if not row or row.state not in _SETTLED or row.settings != source.settings:
            return True
        if row.stamp != source.stamp:
            if row.digest is None or row.digest != source.digest():
                return True
            self._index.restamp_file(row.id, source.stamp)
        if row.made_by != self._made_by:
            if self._settings.refresh:
                return True
            self._report.counts["out_of_date"] += 1
        self._report.counts["unchanged"] += 1
        return False


def _related(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)
