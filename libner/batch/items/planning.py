"""Work out the items round the files that have changed, and plan each bundle as a whole.

A file's row remembers the make-up of its bundle, so a night with nothing new looks at no item.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from sqlalchemy import Connection

from libner.batch.changes.plan import Plan, SourceFile
from libner.batch.changes.scan import printable
from libner.batch.changes.scopes import Scope
from libner.batch.settings import RunSettings
from libner.index.held import holding
from libner.index.holdings import KnownFile, known_files_at
from libner.readers.items.filenames import Neighbourhoods
from libner.readers.items.layouts import Bundle, group
from libner.stamps import digest_of

_FILES_AT_A_TIME = 2000


def _batches(groups: Iterable[list[Path]]) -> Iterator[list[list[Path]]]:
    batch, size = [], 0
    for paths in groups:
        batch.append(paths)
        if (size := size + len(paths)) >= _FILES_AT_A_TIME:
            yield batch
            batch, size = [], 0
    yield batch


class Regrouping:
    def __init__(
        self,
        plan: Plan,
        scope: Scope,
        settings: RunSettings,
        unplanned: Callable[[Path, KnownFile | None], SourceFile | None],
        is_restricted: Callable[[SourceFile], bool],
    ) -> None:
        """`unplanned` gives a file that is to be read after all."""
        self._plan, self._scope, self._settings = plan, scope, settings
        self._unplanned, self._is_restricted = unplanned, is_restricted
        self._key = scope.collection.id
        self._known: dict[str, KnownFile] = {}
        self._holds_back = False

    def _name(self, path: Path) -> str:
        return self._scope.name_of(path)

    def run(self, index: Connection, roots: set[str], ours: set[str]) -> None:
        self._holds_back, selection = self._key in holding(index), self._settings.selection
        near = Neighbourhoods(self._scope.root, lambda folder: printable(folder) not in roots)
        groups = (
            [path for path in paths if str(path) not in ours and selection.enters(self._name(path))]
            for folder, names in self._plan.stirred(self._key)
            for paths in near.around(folder, names)
        )
        for batch in _batches(groups):
            names = [] if self._scope.is_new else [self._name(p) for one in batch for p in one]
            self._known = known_files_at(index, self._key, names)
            for paths in batch:
                self._regroup(paths)

    def _is_wanted(self, name: str) -> bool:
        """A run on one file leaves its neighbours out, unless the index has them already."""
        is_asked_for = self._scope.covers(name) and self._settings.selection.takes(name)
        return (is_asked_for or name in self._known) and not self._plan.is_part(self._key, name)

    def _regroup(self, paths: list[Path]) -> None:
        wanted = {path for path in paths if self._is_wanted(self._name(path))}
        found = group(paths, wanted, self._scope.root, self._settings.reading.limits)
        sidecars = {path for bundle in found.bundles for path in bundle.sidecars}
        changed = {path for path in sidecars if self._has_changed(path)}
        is_in_doubt = self._fail_former_sidecars(found.damaged)
        for bundle in found.bundles:
            wanted.difference_update(bundle.paths)
            make_up = self._make_up(bundle)
            may_wait = is_in_doubt and not any(member.is_closed for member in bundle.members)
            if (
                changed.intersection(bundle.sidecars)
                or any(map(self._has_changed, bundle.paths))
                or (not may_wait and any(self._item_of(p) != make_up for p in bundle.paths))
            ):
                self._plan_anew(bundle.paths, bundle, make_up)
        for path in found.packaging:
            wanted.discard(path)
            self._set_aside(path)
        for path in sorted(wanted):
            if self._item_of(path) and not is_in_doubt:
                self._plan_anew([path])
            elif (known := self._known.get(self._name(path))) and known.item is None:
                self._plan.note_examined(known.id, is_stale=False)

    def _fail_former_sidecars(self, damaged: dict[Path, str]) -> bool:
        """Whether there were any. Their items then stay as they were."""
        sources = [(self._plan.planned(self._key, self._name(path)), path) for path in damaged]
        former = [(s, path) for s, path in sources if s and s.known and s.known.state == "sidecar"]
        for source, path in former:
            source.fault = damaged[path]
            self._plan.add(source, is_restricted=False)
        return bool(former)

    def _item_of(self, path: Path) -> str | None:
        known = self._known.get(self._name(path))
        return known.item if known else None

    def _make_up(self, bundle: Bundle) -> str:
        members = [(self._name(one.path), *one[2:]) for one in bundle.members]
        sidecars = list(map(self._name, bundle.sidecars))
        return digest_of(members, sidecars, bundle.has_record, bundle.works > 1)

    def _has_changed(self, path: Path) -> bool:
        if not (source := self._plan.planned(self._key, self._name(path))):
            return False
        if not source.is_only_touched():
            return True
        self._plan.add(source, is_restricted=False)  # with its digest, which is worked out once
        return False

    def _source(self, path: Path) -> SourceFile | None:
        name = self._name(path)
        return self._plan.planned(self._key, name) or self._unplanned(path, self._known.get(name))

    def _plan_anew(self, paths: list[Path], bundle: Bundle | None = None, item: str = "") -> None:
        sources = list(filter(None, map(self._source, paths)))
        is_whole = len(sources) == len(paths)  # or a file has just gone
        closed = {member.path for member in bundle.members if member.is_closed} if bundle else set()
        sidecars = {self._name(path) for path in bundle.sidecars} if bundle else set()
        for source in sources:
            source.must_be_read, source.is_closed = True, source.path in closed
            if is_whole:
                source.bundle, source.item, source.holds_back = bundle, item, self._holds_back
            if not sidecars.isdisjoint(source.parts):  # as DjVu's reader claims _meta.xml
                source.parts = [part for part in source.parts if part not in sidecars]
                source.lost_its_parts = False
            if source.known:
                self._plan.note_examined(source.known.id, is_stale=True)
        self._plan.add_together(sources, bool(closed) or any(map(self._is_restricted, sources)))

    def _set_aside(self, path: Path) -> None:
        name = self._name(path)
        known = self._known.get(name)
        is_noted = known and known.state == "packaging" and not self._plan.planned(self._key, name)
        if not (is_noted or self._plan.is_part(self._key, name)) and (source := self._source(path)):
            self._plan.note_packaging(source)
