"""The stage that turns the files of each bundle into its item's documents."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from libner.batch.changes.plan import SourceFile, StandIn
from libner.batch.changes.scan import printable
from libner.batch.items.assembly import Assembly, SetAside
from libner.batch.reading.process import Outcome
from libner.documents import Document
from libner.index.held import HELD_KINDS
from libner.index.restrictions import text_digest
from libner.index.writer import public_id_of
from libner.readers import Limits

_Contents = Iterator[tuple[SourceFile, Document | Outcome]]


def assembled(contents: _Contents, limits: Limits) -> _Contents:
    """The files of a bundle come one after another."""
    for first in contents:
        if first[0].bundle:
            yield from _bundle(first[0], chain([first], contents), limits)
        else:
            yield first


def _bundle(first: SourceFile, contents: _Contents, limits: Limits) -> _Contents:
    """It takes from `contents` no more than the bundle's own."""
    bundle, root = first.bundle, first.root
    assert bundle
    sources: dict[Path, SourceFile] = {}
    former_keepers: dict[Path, Path] = {}

    def id_of(path: Path, record: str | None = None) -> str:
        name = printable(path.relative_to(root).as_posix())
        return public_id_of(first.collection.name, name, record)

    def own_contents() -> Iterator[tuple[Path, Document | Outcome]]:
        by_id, left = {id_of(path): path for path in bundle.paths}, len(bundle.paths)
        for source, content in contents:
            sources[source.path] = source
            if source.known and source.known.stands_in in by_id:
                former_keepers[source.path] = by_id[source.known.stands_in]
            yield source.path, content
            if not (left := left - isinstance(content, Outcome)):
                return

    assembly = Assembly(
        bundle, root, limits, HELD_KINDS if first.holds_back else (), former_keepers
    )
    # What --metadata says of the files that each one stands for.
    given: dict[Path, dict[str, str | None]] = {}
    for path, content in assembly.of(own_contents()):
        source = sources[path]
        if isinstance(content, Document):
            content.metadata = replace(content.metadata, **given.get(path, {}))
            source.has_given_language = "language" in given.get(path, {})
        elif isinstance(content, SetAside):
            own, keeper = content.document, content.keeper
            source.stand_in = StandIn(
                content.state,
                keeper and id_of(*keeper),
                text_digest(own.text) if own and content.state == "copy" else None,
                own.format if own else None,
            )
            if keeper:
                heir = sources[keeper[0]]
                heir.replaces += [id_of(path, own.record if own else None), *source.replaces]
                given[heir.path] = source.options.metadata | given.get(heir.path, {})
            content = Outcome("indexed", digest=source.digest() if keeper else None)
        yield source, content
