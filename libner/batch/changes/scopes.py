"""Which collections the paths of a run belong to, and where restricted folders have gone."""

import os
import shlex
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from sqlalchemy import Connection

from libner.batch.changes.plan import Plan
from libner.batch.changes.scan import Entry, printable, resolve_paths, root_of, walk
from libner.batch.report import Report
from libner.batch.settings import Selection
from libner.errors import LibnerError
from libner.index import restrictions
from libner.index.holdings import (
    Collection,
    all_collections,
    folders_of,
    some_departed,
    some_files,
)
from libner.stamps import digest_of, joint_stamp


@dataclass
class Scope:
    collection: Collection
    root: Path
    is_new: bool = False
    # By their paths in the collection: a folder's ends in a slash, and the root's is empty.
    tops: dict[str, Path] = field(default_factory=dict)

    def covers(self, name: str) -> bool:
        return any(top in self.tops for top in chain(["", name], folders_of(name)))

    def name_of(self, path: Path) -> str:
        name = str(path)[len(str(self.root)) :].lstrip("/")
        return name if name.isascii() else printable(name)

    def entries(self, selection: Selection, other_roots: Container[str]) -> Iterator[Entry]:
        """In order of name. A collection inside this one keeps its own files."""

        def enters(folder: str) -> bool:
            inside = self.collection.folder + folder[:-1]
            return inside not in other_roots and selection.enters(folder)

        for name, top in sorted(self.tops.items()):
            if os.path.lexists(top):
                yield from walk(top, name, enters)


def holds_collection(connection: Connection, folder: Path, collection: Collection) -> bool:
    """Whether most of a sample of the collection's files are in `folder`."""
    there = [
        joint_stamp(f"{folder}/{name}" for name in (row.path, *(row.parts or ())))[1] == row.size
        for row in some_files(connection, collection.id)
    ]
    return 2 * sum(there) > len(there)


def _new_collection(connection: Connection, root: Path, held: list[Collection]) -> Collection:
    for other in held:
        has_moved = holds_collection(connection, root, other)
        if has_moved and not holds_collection(connection, Path(other.root), other):
            raise LibnerError(
                f"{printable(root)} holds the files that were at {other.root}, so nothing was "
                f"changed: to go on from there, run `libner collection {shlex.quote(other.name)} "
                f"--moved-to {shlex.quote(printable(root))}` with this --db."
            )
    name = printable(root.name) or "root"
    # A removed collection's restrictions keep its name, and a namesake must not lift them.
    places = restrictions.Places(connection).origin_by_path.items()
    removed = {origin for path, origin in places if path != f"{printable(root)}/"}
    if name in removed | {other.name for other in held}:
        name = f"{name}-{digest_of(printable(root))[:6]}"
    return Collection(max((other.id for other in held), default=0) + 1, name, printable(root))


def scopes_of(connection: Connection, paths: Sequence[Path]) -> tuple[list[Scope], set[str]]:
    """Also gives the roots of all collections, new ones included. It writes nothing."""
    by_root = {collection.root: collection for collection in all_collections(connection)}
    known = list(by_root.values())
    scopes: dict[str, Scope] = {}
    for top in sorted(resolve_paths(paths, by_root), key=root_of):
        folder = root_of(top)
        root = next((up for up in (folder, *folder.parents) if printable(up) in by_root), folder)
        if (key := printable(root)) not in by_root:
            by_root[key] = _new_collection(connection, root, list(by_root.values()))
        scope = scopes.setdefault(key, Scope(by_root[key], root, by_root[key] not in known))
        name = "" if top == root else printable(top.relative_to(root).as_posix())
        scope.tops[f"{name}/" if name and top == folder else name] = top
        for inner in known if top == folder else ():
            if Path(printable(top)) in Path(inner.root).parents:
                scopes[inner.root] = Scope(inner, Path(inner.root), tops={"": Path(inner.root)})
    return list(scopes.values()), set(by_root)


def _new_places(
    index: Connection, plan: Plan, collection: Collection, folder: str
) -> Iterator[tuple[int, str]]:
    """If this folder's files have left it: the new folders that hold at least half of them."""
    sample = some_files(index, collection.id, folder) or some_departed(index, collection.id, folder)
    if any(Path(collection.root, file.path).exists() for file in sample):
        return
    names: dict[int, list[str]] = {}
    for file in sample:
        names.setdefault(file.size, []).append(file.path.removeprefix(folder))
    votes = Counter(
        (key, path.removesuffix(name))
        for key, path, size in plan.new_files(names)
        for name in names[size]
        if f"/{path}".endswith(f"/{name}")
    )
    for (key, place), files in votes.items():
        if 2 * files >= len(sample) and not some_files(index, key, place, of_any_state=True):
            yield key, place


def follow_restricted_folders(index: Connection, plan: Plan, report: Report) -> None:
    """One that was renamed stays closed as a folder, for the files that are new or edited too."""
    places = restrictions.Places(index)
    whole = {held.folder: held.name for held in places.collections.values() if held.restricted}
    for former, origin in (whole | places.origin_by_path).items():
        if not (former.endswith("/") and (home := places.collection_at(former))):
            continue
        for key, name in _new_places(index, plan, home, former.removeprefix(home.folder)):
            if not places.origins(path := places.collections[key].folder + name):
                restrictions.restrict(index, places.collections[key], [name], origin)
                report.warn(
                    f"{path} holds the restricted files that were at {former}, and stays "
                    f"restricted until `libner collection {shlex.quote(origin)} --unrestricted`."
                )
