"""Change a collection as a whole: where it lies, or whether it is in the index at all."""

from pathlib import Path

from libner.batch.scan import printable, resolve_paths
from libner.batch.scope import holds_collection
from libner.errors import LibnerError
from libner.index.collections import (
    all_collections,
    change_collection,
    collection_named,
    remove_collection,
)
from libner.index.database import open_for_run, open_index, write_transaction
from libner.index.files import some_files
from libner.index.writer import IndexWriter


def move_collection(db: str, name: str, folder: Path) -> None:
    [root] = resolve_paths([folder])
    with open_for_run(db, create=False) as index:
        collection = collection_named(index, name)
        for other in all_collections(index):
            if other.root == printable(root) and other != collection:
                raise LibnerError(
                    f"{other.root} is in the index as '{other.name}': --remove that one first."
                )
        if some_files(index, collection.id) and not holds_collection(index, root, collection):
            raise LibnerError(
                f"{printable(root)} does not hold the files of '{name}': give the folder that "
                f"stands for {collection.root}."
            )
        change_collection(index, collection, root=printable(root))


def restrict_collection(db: str, name: str, restricted: bool) -> list[str]:
    """Give the names of those changed: closing a folder also closes the collections inside it."""
    with open_index(db) as index, write_transaction(index):
        named = collection_named(index, name)
        inside = [c for c in all_collections(index) if Path(named.root) in Path(c.root).parents]
        chosen = [named, *inside] if restricted else [named]
        for collection in chosen:
            change_collection(index, collection, restricted=restricted)
    return [collection.name for collection in chosen]


def drop_collection(db: str, name: str) -> None:
    with open_for_run(db, create=False) as index:
        collection = collection_named(index, name)
        writer = IndexWriter(index, run_id=0)
        while files := some_files(index, collection.id, of_any_state=True):
            writer.remove_files([file.id for file in files])
        remove_collection(index, collection)
