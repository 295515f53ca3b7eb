"""Compare the files on disk with the index, both in order of name, and note the differences."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import islice
from os.path import commonprefix
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row

from libner.batch.changes.plan import Plan, Reason, SourceFile, part_names, stored_names
from libner.batch.changes.scan import Entry, file_at, printable
from libner.batch.changes.scopes import Scope
from libner.batch.reading.process import is_mail, parts_of
from libner.batch.report import Report
from libner.batch.routing import Router
from libner.batch.scans import OcrPlan
from libner.batch.settings import FileOptions, RunSettings
from libner.errors import LibnerError
from libner.harvest import FEW_ITEMS, is_in_mirror
from libner.index.holdings import (
    SET_ASIDE,
    Collection,
    KnownFile,
    folders_of,
    known_files,
    known_files_at,
    settings_like,
    sizes_with_settings,
    some_files,
)
from libner.index.restrictions import Places
from libner.reader_versions import (
    CHANGED_IN,
    PRIVACY_FIXED_IN,
    READER_VERSION,
    is_before,
    would_take_mail_for_text,
)
from libner.readers import can_now_be_read
from libner.readers.ocr.neighbours import affected_by
from libner.stamps import content_digest, joint_stamp

_WITHOUT_CONTENT = ("skipped", "failed", *SET_ASIDE)


def _paired(
    entries: Iterable[Entry], rows: Iterator[KnownFile]
) -> Iterator[tuple[Entry | None, KnownFile | None]]:
    row = next(rows, None)
    for entry in entries:
        while row and row.path < entry.name:
            yield None, row
            row = next(rows, None)
        if row and row.path == entry.name:
            yield entry, row
            row = next(rows, None)
        else:
            yield entry, None
    while row:
        yield None, row
        row = next(rows, None)


def _age(version: int | None, formats: str | None) -> tuple[bool, bool]:
    """Whether a file's reader is out of date, and whether it awaits a privacy fix."""
    if version == READER_VERSION:
        return False, False
    names = formats.split(",") if formats else []
    is_old = not names or is_before(CHANGED_IN, version, names)
    return is_old, is_before(PRIVACY_FIXED_IN, version, names)


class _Heirs:
    """Gives a file that was away, or has a new name, the options that it had."""

    def __init__(
        self, index: Connection, collections: dict[int, Collection], settings: RunSettings
    ) -> None:
        self._index, self._collections, self._settings = index, collections, settings
        self._sizes = cache(lambda: sizes_with_settings(index))
        self._taken: set[str] = set()

    def _has_left(self, former: Row[Any]) -> bool:
        """If not, the new file is a copy, and another item."""
        folder = self._collections[former.collection_id].folder
        paths = [folder + name for name in (former.path, *(former.parts or ()))]
        return former.id is None or content_digest(paths) != former.digest

    def restore_options(self, source: SourceFile) -> None:
        known = source.known
        if (known and known.size == source.size) or not self._sizes():
            return
        digest = source.digest() if source.size in self._sizes() else None
        for former in settings_like(self._index, source.collection.id, source.name, digest):
            is_candidate = former.path_digest not in self._taken and (
                not known or former.digest == digest
            )
            if is_candidate and self._has_left(former):
                self._taken.add(former.path_digest)
                options = FileOptions.from_stored(former.settings).renamed_from(former.path)
                source.options = options.for_run(self._settings, source.name)
                source.returned_from = former.path_digest
                return


class Planner:
    def __init__(self, plan: Plan, settings: RunSettings, router: Router, report: Report) -> None:
        self._plan, self._settings, self._report = plan, settings, report
        self._router = router
        self._age = cache(_age)  # millions of files have a few ages between them
        self._held: dict[int, int] = {}  # files with content in the run's scope, by collection
        self._emptied: Counter[int] = Counter()  # of those, the ones cut down to no bytes
        self._described: list[str] = []  # files that `--metadata` has a row for
        given = settings.reading.overrides, settings.reading.encoding, settings.tag_all_languages
        self._gives_options = any(option is not None for option in given)

    def compare(
        self, index: Connection, scopes: list[Scope], roots: set[str], ours: set[str]
    ) -> None:
        """`roots` are those of all collections, and `ours` the index's own files and sheets."""
        self.ocr = OcrPlan(index, scopes, self._settings)
        self._router.read_settings(index, scopes)
        places = Places(index)
        heirs = _Heirs(index, places.collections, self._settings)

        def is_restricted(source: SourceFile) -> bool:
            return bool(places.origins(source.collection.folder + source.name))

        for scope in scopes:
            key = scope.collection.id
            entries = scope.entries(self._settings.selection, roots)
            prefix = commonprefix(list(scope.tops))  # noqa: RUF071 (by letters, as ranges go)
            due = self.ocr.due_files(index, key)
            rows = known_files(index, key, prefix)
            if due:
                rows = (row._replace(stamp=None) if row.id in due else row for row in rows)
            pairs = _paired((entry for entry in entries if entry.path not in ours), rows)
            self._plan.note_found(key, self._differences(scope, pairs))
            for entry, reason, known in self._plan.found(key):
                source = self._source(scope, Entry(*entry), reason, known)
                heirs.restore_options(source)
                self._plan.add(source, is_restricted(source))
                self._stir(scope, source)
            for source in () if scope.is_new else self._affected(index, scope):
                self._plan.add(source, is_restricted(source))
                self._stir(scope, source)
            if self._plan.is_stirred(key):
                from libner.batch.items.planning import Regrouping

                unplanned = partial(self._unplanned, scope)
                Regrouping(self._plan, scope, self._settings, unplanned, is_restricted).run(
                    index, roots, ours
                )
        for scope in scopes:
            self._refuse_mass_removal(scope)
        if all("" in scope.tops for scope in scopes):
            self._settings.reading.report_strays(self._described, self._report.note)

    def _affected(self, index: Connection, scope: Scope) -> Iterator[SourceFile]:
        """Page images and files of OCR whose documents change because others have come or gone."""
        key, limits = scope.collection.id, self._settings.reading.limits
        paths = {
            scope.name_of(path): path
            for name in self._plan.come_or_gone(key)
            for path in affected_by(scope.root / name, scope.root, limits)
        }
        for name, known in sorted(known_files_at(index, key, paths).items()):
            source = self._plan.planned(key, name) or self._unplanned(scope, paths[name], known)
            if source:
                source.must_be_read = True
                self._plan.note_examined(known.id, is_stale=True)
                yield source

    def _stir(self, scope: Scope, source: SourceFile) -> None:
        """A file that has become a page of another has left its item too."""
        new_parts = set(source.parts).difference((source.known and source.known.parts) or ())
        pages = () if scope.is_new else (f"{scope.root}/{part}" for part in new_parts)
        for path in (str(source.path), *pages):
            self._plan.note_stirred(scope.collection.id, path)

    def _takes(self, name: str, known: KnownFile | None) -> bool:
        """`--include '*.pdf'` takes in the records that describe those files."""
        selection = self._settings.selection
        return selection.takes(name) or bool(
            known and known.state in ("sidecar", "packaging") and selection.enters(name)
        )

    def _unplanned(self, scope: Scope, path: Path, known: KnownFile | None) -> SourceFile | None:
        """A file that has to be read for the sake of another. None if it has just gone."""
        name = scope.name_of(path)
        if not (entry := file_at(name, str(path))):
            return None
        if known and scope.covers(name) and self._takes(name, known):
            is_old, _ = self._age(known.reader_version, known.formats)
            is_old |= self._router.standing(scope.collection.id, known).is_old
            self._count_unchanged(known, is_old, -1)
        return self._source(scope, entry, "update" if known else "add", known)

    def _differences(
        self, scope: Scope, pairs: Iterable[tuple[Entry | None, KnownFile | None]]
    ) -> Iterator[tuple[str, tuple[object, ...]]]:
        key, held = scope.collection.id, 0
        unseen: set[str] = set()  # what could not be looked into: nothing there counts as gone
        for entry, known in pairs:
            name = entry.name if entry else known.path if known else ""
            if self._gives_options and self._settings.reading.metadata_of(name):
                self._described.append(name)
            if entry and entry.fault:
                unseen.add(name.rstrip("/") + "/")
            is_ours = self._takes(name, known) and (
                entry or (scope.covers(name) and unseen.isdisjoint(folders_of(name)))
            )
            reason = self._reason(scope, entry, known) if entry and is_ours else None
            if known and is_ours:
                has_content = known.state not in _WITHOUT_CONTENT or bool(known.model)
                held += has_content
                if not entry or known.item is None:
                    self._plan.note_stirred(key, entry.path if entry else f"{scope.root}/{name}")
                if not entry:
                    self._plan.note_gone(key, known, has_content)
                    continue
                if has_content and not (entry.size or entry.fault):
                    self._emptied[key] += known.state == "indexed"
            if entry and reason:
                yield name, (tuple(entry), reason, known)
            elif known and known.parts:
                self._plan.note_parts(key, stored_names(known.parts))
        self._held[key] = held

    def _options(self, name: str, known: KnownFile | None) -> FileOptions:
        former = FileOptions.from_stored(known.settings if known else None)
        return former.for_run(self._settings, name)

    def _has_new_options(self, known: KnownFile) -> bool:
        return known.settings != self._options(known.path, known).stored

    def _reason(self, scope: Scope, entry: Entry, known: KnownFile | None) -> Reason | None:
        """Why the file has to be read, if it has."""
        if not known:
            return "add"
        stamp, state, version = entry.stamp, known.state, known.reader_version
        is_old, may_leak = self._age(version, known.formats)
        standing = self._router.standing(scope.collection.id, known)
        is_old |= standing.is_old
        if known.parts:
            root = str(scope.root)
            stamp, _ = joint_stamp([entry.path, *(f"{root}/{part}" for part in known.parts)])
        if may_leak or (known.item is None and self._was_mail_read_as_text(scope, entry, known)):
            return "reread" if known.stamp else "update"
        if known.message and can_now_be_read(known.message):
            return "refresh"
        if state == "failed":
            former = FileOptions.from_stored(known.settings)
            if self._settings.retry_failed or former != former.failed_under(self._settings):
                return "retry"
        elif self._gives_options and state != "skipped" and self._has_new_options(known):
            return "update"
        if is_old and (self._settings.refresh or state == "skipped"):
            return "refresh"
        is_due = standing.is_due or (standing.is_unchecked and self._settings.refresh)
        if is_due and state == "indexed":
            return "refresh"
        if stamp != known.stamp:
            return "update"
        self._count_unchanged(known, is_old)
        return None

    def _was_mail_read_as_text(self, scope: Scope, entry: Entry, known: KnownFile) -> bool:
        """Mail goes by any name, so each text is looked at, on the first night after an upgrade."""
        is_suspect = known.formats == "text" and would_take_mail_for_text(known.reader_version)
        if not (
            is_suspect and is_mail(Path(entry.path), scope.root, self._settings.reading.limits)
        ):
            return False
        self._plan.note_examined(known.id, is_stale=True)
        return True

    def _count_unchanged(self, known: KnownFile, is_old: bool, files: int = 1) -> None:
        self._report.counts.pass_over(known.path, known.state, files)
        if is_old and known.state not in ("failed", *SET_ASIDE):
            self._report.counts["out_of_date"] += files

    def _source(
        self, scope: Scope, entry: Entry, reason: Reason, known: KnownFile | None
    ) -> SourceFile:
        path, options = Path(entry.path), self._options(entry.name, known)
        source = SourceFile(
            scope.collection, entry.name, path, reason, known, options, entry.stamp, entry.size
        )
        source.fault = entry.fault
        source.replaces = [known.stands_in] if known and known.stands_in else []
        found = [] if entry.fault else parts_of(path, scope.root, self._settings.reading.limits)
        source.parts = part_names((part for part in found if part != path), scope.root)
        if known and known.parts and not source.parts:  # a damaged METS file keeps its pages
            source.parts, source.lost_its_parts = known.parts, True
        if source.parts:
            self._plan.note_parts(scope.collection.id, stored_names(source.parts))
            source.take_stamp()
        return source

    def report_emptied_folders(self, index: Connection, scope: Scope) -> None:
        """One disk of several may be away, which is too little to stop the run."""

        @cache
        def is_emptied(folder: str) -> bool:
            sample = some_files(index, scope.collection.id, folder)
            return not any((scope.root / file.path).exists() for file in sample)

        lost, moved = Counter[str](), Counter[str]()
        for name, has_moved in self._plan.gone(scope.collection.id):
            for outermost in islice(filter(is_emptied, ["", *folders_of(name)]), 1):
                (moved if has_moved else lost)[outermost] += 1
        for folder in lost - moved:
            if is_in_mirror(scope.root / folder):  # where each record has a folder
                continue
            self._report.warn(
                f"{printable(scope.root / folder)} is gone or empty, so its files leave the index "
                f"({lost[folder]:,}): if its disk was not mounted, they return with the next run."
            )

    def _refuse_mass_removal(self, scope: Scope) -> None:
        """An unmounted disk looks just like a deleted collection. Moved files do not count."""
        key = scope.collection.id
        lost, held = self._plan.lost(key) + self._emptied[key], self._held[key]
        is_harvests_doing = lost <= FEW_ITEMS and is_in_mirror(scope.root)
        if 2 * lost > held and not (self._settings.allow_mass_removal or is_harvests_doing):
            raise LibnerError(
                f"{lost} of the {held} files indexed from {scope.collection.root} are gone or "
                "empty, so nothing was changed: check that its disk is mounted, point it anew with "
                "`libner collection NAME --moved-to DIR`, or give --allow-mass-removal."
            )
