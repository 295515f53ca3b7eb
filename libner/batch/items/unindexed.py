"""Items among files that no index knows, as `extract` shows them."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from libner.batch.changes.scan import places_of, printable
from libner.batch.items.assembly import Assembly, SetAside
from libner.batch.reading.process import Outcome
from libner.batch.settings import ReadingSettings
from libner.documents import Document
from libner.readers.items.filenames import Neighbourhoods
from libner.readers.items.layouts import Bundle, group

Read = Callable[[Path, Bundle | None], Iterator[Document | Outcome]]


def _bundles(
    paths: Sequence[Path], root: Path, settings: ReadingSettings
) -> tuple[dict[Path, Bundle], set[Path]]:
    """That of each file that has one, and the packaging."""
    by_folder, near, wanted = defaultdict[Path, set[str]](set), Neighbourhoods(root), set(paths)
    for path in paths:
        by_folder[path.parent].add(path.name)
    bundles, packaging = dict[Path, Bundle](), set[Path]()
    for folder, names in by_folder.items():
        for neighbours in near.around(folder, names):
            found = group(neighbours, wanted, root, settings.limits)
            bundles |= {path: bundle for bundle in found.bundles for path in bundle.paths}
            packaging.update(found.packaging)
    return bundles, packaging


def contents_of(
    paths: Sequence[Path], parts: Container[Path], root: Path, settings: ReadingSettings, read: Read
) -> Iterator[tuple[Path, str, Document | Outcome]]:
    """Each with its file's path and name, and with the librarian's metadata."""

    def name_of(path: Path) -> str:
        return printable(path.relative_to(root).as_posix())

    sheet = places_of(settings.table)
    own = [path for path in paths if path not in parts and str(path) not in sheet]
    bundles, done = _bundles(own, root, settings)
    for first in (path for path in own if path not in done):
        bundle = bundles.get(first)
        together = bundle.paths if bundle else [first]
        done.update(together)
        given = {path: settings.metadata_of(name_of(path)) for path in together}
        raw = ((path, content) for path in together for content in read(path, bundle))
        for path, content in Assembly(bundle, root, settings.limits).of(raw) if bundle else raw:
            if isinstance(content, SetAside):
                if content.keeper:
                    given[content.keeper[0]] = given[path] | given[content.keeper[0]]
                continue
            if isinstance(content, Document):
                content.metadata = replace(content.metadata, **given[path])
            yield path, name_of(path), content
