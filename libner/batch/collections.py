"""Change a collection as a whole: where it lies, who may read it, or whether it is there at all."""

import shlex
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection

from libner.batch.changes.scan import printable, resolve_paths
from libner.batch.changes.scopes import holds_collection
from libner.errors import LibnerError
from libner.index import restrictions
from libner.index.database import open_for_run, open_index, write_transaction
from libner.index.held import held_counts
from libner.index.holdings import (
    Collection,
    all_collections,
    change_collection,
    collection_named,
    note_sheets,
    remove_collection,
    sheet_paths,
    some_files,
)
from libner.index.identifying import identify


def _inside(index: Connection, outer: Collection) -> list[Collection]:
    return [c for c in all_collections(index) if Path(outer.root) in Path(c.root).parents]


def _move_places(index: Connection, new_roots: dict[Collection, Path]) -> None:
    places = restrictions.Places(index)
    old, new = dict[str, str | None](), dict[str, str | None]()
    for path, origin in places.origin_by_path.items():
        if (home := places.collection_at(path)) and home in new_roots:
            old[path] = None
            new[f"{printable(new_roots[home])}/{path.removeprefix(home.folder)}"] = origin
    restrictions.set_places(index, old | new)
    sheets = [
        f"{printable(new_roots[home])}/{path.removeprefix(home.folder)}"
        for path in sheet_paths(index)
        if (home := places.collection_at(path)) and home in new_roots
    ]
    note_sheets(index, sheets)


def move_collection(db: str, name: str, folder: Path) -> list[str]:
    """Give the names of those moved: the collections inside it go along, unless they stayed."""
    [root] = resolve_paths([folder])
    with open_for_run(db, create=False) as index, write_transaction(index):
        named = collection_named(index, name)
        if some_files(index, named.id) and not holds_collection(index, root, named):
            raise LibnerError(
                f"{printable(root)} does not hold the files of '{name}': give the folder that "
                f"stands for {named.root}."
            )
        moves = [(named, root)]
        for inner in _inside(index, named):
            place = root / Path(inner.root).relative_to(named.root)
            if place.exists() or not Path(inner.root).exists():
                moves.append((inner, place))
        _move_places(index, dict(moves))
        for collection, place in moves:
            change_collection(index, collection, root=printable(place))
        moved = [collection.name for collection, _ in moves]
        roots = {printable(place) for _, place in moves}
        for other in all_collections(index):
            if other.root in roots and other.name not in moved:
                raise LibnerError(
                    f"{other.root} is in the index as '{other.name}': --remove that one first."
                )
    return moved


def restrict_collection(db: str, name: str, restricted: bool, say: Callable[[str], None]) -> None:
    """Closing a folder also closes the collections inside it."""
    with open_index(db) as index, write_transaction(index):
        chosen, before = [collection_named(index, name)], restrictions.restricted_counts(index)
        if restricted:
            chosen += _inside(index, chosen[0])
            for collection in chosen:
                restrictions.restrict(index, collection, [""])
        else:
            restrictions.lift(index, chosen[0])
        after, held = restrictions.restricted_counts(index), all_collections(index)
        notices = [] if restricted else held_notices(index)
    for collection in chosen:
        say(f"Changed the collection '{collection.name}'.")
    if opened := sum(before.values()) - sum(after.values()):
        say(f"Documents {'opened' if opened > 0 else 'closed'}: {abs(opened):,}.")
    for other in held:
        if other.id in after and not other.restricted:
            say(f"Restricted documents in the open collection '{other.name}': {after[other.id]:,}.")
    for notice in notices:
        say(notice)


def held_notices(index: Connection, run_id: int | None = None) -> list[str]:
    """One for each collection that holds documents back; with `run_id`, some of that run's."""
    counts = held_counts(index)
    concerned = held_counts(index, run_id) if counts and run_id else counts
    return [
        f"Documents in '{one.name}' that stay restricted, being of kinds that libner did not read "
        f"before, such as mail: {counts[one.id]:,}. To publish them, run "
        f"`libner collection {shlex.quote(one.name)} --open-held` with this --db."
        for one in all_collections(index)
        if one.id in concerned
    ]


def open_held_documents(db: str, name: str, say: Callable[[str], None]) -> None:
    from libner.index.writer import open_held

    with open_for_run(db, create=False) as index:
        collection = collection_named(index, name)
        opened = open_held(index, collection)
        identify(index)
        closed = restrictions.restricted_counts(index).get(collection.id)
    say(f"Documents no longer held back in '{name}': {opened:,}.")
    if closed:
        say(f"Its documents that are restricted for another cause: {closed:,}.")


def drop_collection(db: str, name: str) -> None:
    """A restricted one's folder stays closed, in whichever collection it is found later."""
    from libner.index.writer import IndexWriter

    with open_for_run(db, create=False) as index:
        collection = collection_named(index, name)
        if collection.restricted:
            restrictions.set_places(index, {collection.folder: name})
        writer = IndexWriter(index, run_id=0)
        while files := some_files(index, collection.id, of_any_state=True):
            writer.remove_files([file.id for file in files])
        remove_collection(index, collection)
        identify(index)
