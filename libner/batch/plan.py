"""Compare the files on disk with the index: what to read, and what to remove."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import Row

from libner.batch.reading import content_digest, parts_of
from libner.batch.report import Report
from libner.batch.scan import printable, resolve_paths, root_of, walk
from libner.batch.settings import RunSettings
from libner.errors import LibnerError
from libner.index.writer import Collection, IndexWriter, digest_of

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
    to_remove: dict[Path, int]  # ids of files that are gone, or now part of another


class Planner:
    """Paths are compared in their printable form, which is the one that the index stores."""

    def __init__(
        self, index: IndexWriter, settings: RunSettings, made_by: str, report: Report
    ) -> None:
        self._index, self._settings, self._made_by, self._report = index, settings, made_by, report
        self._collections = {collection.root: collection for collection in index.collections()}
        self._roots: dict[int, str] = {}  # of the collections that this run touches, by id
        self._known: dict[Path, Row[Any]] = {}  # their files
        self._unseen: set[Path] = set()  # what could not be looked at is not taken for deleted

    def plan(self, given: Sequence[Path], index_files: Container[Path]) -> Plan:
        tops = resolve_paths(given, self._collections)
        scope = set(map(_stored, tops))
        self._add_collections(tops)
        self._load_known(scope)
        paths = (path for top in tops for path in walk(top, self._cannot_see))
        found = {_stored(path): self._source(path) for path in paths if path not in index_files}
        absent = self._known.keys() - found.keys()
        gone = {
            path
            for path in absent
            if not scope.isdisjoint(path.parents) and self._unseen.isdisjoint((path, *path.parents))
        }
        claimed = {_stored(part) for source in found.values() for part in source.parts}
        # Pages are not indexed apart from a METS file that is damaged, or outside this run.
        for path in (absent - gone) | {path for path in found if not found[path].parts}:
            if row := self._known.get(path):
                root = self._roots[row.collection_id]
                claimed.update(_stored(Path(root, part)) for part in row.parts or ())
        sources = [source for path, source in found.items() if path not in claimed]
        self._refuse_mass_removal(gone, sources)
        names = {source.name for source in sources} | {row.path for row in self._known.values()}
        self._settings.reading.check_overrides(names, self._report.say)
        removed = sorted(gone | (claimed & self._known.keys()))
        return Plan(
            list(filter(self._needs_reading, sources)), {p: self._known[p].id for p in removed}
        )

    def _add_collections(self, tops: Sequence[Path]) -> None:
        by_name = {collection.name: collection for collection in self._collections.values()}
        for root in sorted(map(root_of, tops)):
            if self._home_of(root):
                continue
            name = wanted = printable(root.name) or "root"
            namesake = by_name.get(wanted)
            if namesake:
                name = f"{wanted}-{digest_of(printable(root))[:6]}"
                if not Path(namesake.root).exists():
                    self._report.say(
                        f"note: the index also holds {namesake.root}, which is gone; if it has "
                        "moved here, start a new index, or its documents will be listed twice"
                    )
            added = self._index.add_collection(printable(root), name)
            self._collections[added.root] = by_name[name] = added

    def _load_known(self, scope: set[Path]) -> None:
        above = {parent for top in scope for parent in top.parents}
        for collection in self._collections.values():
            root = Path(collection.root)
            if root in above or not scope.isdisjoint((root, *root.parents)):
                self._roots[collection.id] = collection.root
                self._known.update({root / row.path: row for row in self._index.files(collection)})

    def _cannot_see(self, path: Path, cause: str) -> None:
        self._unseen.add(_stored(path))
        self._report.fail(path, cause)

    def _home_of(self, folder: Path) -> Path | None:
        """The innermost collection's root, so that no file is in two collections."""
        above = (folder, *folder.parents)
        return next((root for root in above if printable(root) in self._collections), None)

    def _source(self, path: Path) -> SourceFile:
        root = self._home_of(path.parent) or path.parent
        name = printable(path.relative_to(root).as_posix())
        row = self._known.get(_stored(path))
        source = SourceFile(path, root, self._collections[printable(root)], name, row)
        options = self._settings.reading.overrides.get(name), self._settings.tag_all_languages
        source.settings = digest_of(*options)
        source.take_stamp()
        # Known parts are looked up again too: a page that was missing may have come.
        if not row or row.stamp != source.stamp or row.parts or row.state != "indexed":
            source.parts = parts_of(path, root, self._settings.reading.limits)
            source.take_stamp()
        return source

    def _refuse_mass_removal(self, gone: set[Path], sources: list[SourceFile]) -> None:
        """An unmounted disk looks just like a deleted collection. Renamed files do not count."""
        held = Counter(row.collection_id for row in self._known.values())
        lost = Counter(self._known[path].collection_id for path in gone)
        kinds = {path.suffix for path in gone}
        new = Counter(s.collection.id for s in sources if not s.known and s.path.suffix in kinds)
        for key, root in self._roots.items():
            if 2 * (lost[key] - new[key]) > held[key] and not self._settings.allow_mass_removal:
                raise LibnerError(
                    f"{lost[key]} of the {held[key]} files indexed from {root} are gone, so "
                    "nothing was changed: check that its disk is mounted, or give "
                    "--allow-mass-removal."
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


def _stored(path: Path) -> Path:
    return Path(printable(path))
