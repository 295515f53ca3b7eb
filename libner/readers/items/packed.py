"""Items inside an archive, as when DSpace's export or a bag arrives as one ZIP."""

import posixpath
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from libner.documents import Document
from libner.readers.cleaning import clean_line
from libner.readers.items import records
from libner.readers.items.copies import Copy, main_work, works_among
from libner.readers.items.filenames import BAG_DECLARATION
from libner.readers.items.layouts import Bundle, Member, group
from libner.readers.members import Members
from libner.readers.source import ArchiveLimitError, Source, Unread, UnreadableError

_SIGN_OF_ITEM = re.compile(
    r"(?i)(.*[._-])?(dublin_core|mods|q?dc|meta(data)?|policy)\.xml|.*\.mods|.*rels-ext.*|bagit\.txt"
)
_PAPERWORK = re.compile(r"(?i).*\.(xml|mods|rdf)|contents|handle|bag-info\.txt|tagmanifest-.*")
_DEEPEST = 50


class PackedFile(NamedTuple):
    name: str  # relative, and without any `..`
    size: int
    chunks: Callable[[], Iterator[bytes]]


@dataclass(eq=False)
class _Gathering:
    """A bundle whose files may lie anywhere in the archive, which is read from start to end."""

    bundle: Bundle
    record: Document | None
    unread: dict[Path, Member]
    copies: list[Copy] = field(default_factory=list)

    def _describe(self, document: Document, is_alone: bool) -> Document:
        if self.record:
            is_alone &= self.bundle.has_record
            records.describe_document(document, self.record, self.bundle.works, is_alone)
        return document

    def take(self, member: Member, documents: Iterator[Document]) -> Iterator[Document]:
        start = list(islice(documents, 2))
        if start[1:]:
            yield from (self._describe(one, is_alone=False) for one in chain(start, documents))
        else:
            self.copies += (Copy(member, document) for document in start)

    def finish(self) -> Iterator[Document]:
        keepers = [work[0] for work in works_among(self.copies, bool(self.record))]
        if self.record and self.bundle.has_record:
            if keepers:
                records.append_record(main_work(keepers).document, self.record)
            elif self.record.text:
                yield self.record
        self.copies = []
        yield from (self._describe(keeper.document, is_alone=True) for keeper in keepers)


def read_packed(
    source: Source, files: Sequence[PackedFile], members: Members
) -> Iterator[Document]:
    """A file that its repository closes is left out, since an archive is restricted as a whole."""
    root, gatherings, packaging = Path(), list[_Gathering](), set[Path]()
    if _may_hold_items({file.name for file in files}):
        with tempfile.TemporaryDirectory(prefix="libner-") as folder:
            root = Path(folder)
            gatherings, packaging = _items(replace(source, root=root), files)
    places = {path: one for one in gatherings for path in one.unread}
    for file in files:
        path = root / file.name
        if (gathering := places.get(path)) and (member := gathering.unread.pop(path, None)):
            if member.is_closed:
                cause = "its repository keeps it from the public"
                members.pass_over(Unread(file.name, file.size, cause))
            else:
                yield from gathering.take(member, members.read(file.name, file.size, file.chunks()))
            if not gathering.unread:
                yield from gathering.finish()
        elif not (gathering or path in packaging):
            yield from members.read(file.name, file.size, file.chunks())
    for gathering in gatherings:
        if not gathering.bundle.members:
            yield from gathering.finish()


def _may_hold_items(names: set[str]) -> bool:
    """If not, no XML need be unpacked to find out."""
    records_of_pdfs = (
        f"{stem}.xml" for name in names if name.endswith(".pdf") for stem in (name, name[:-4])
    )
    return not names.isdisjoint(records_of_pdfs) or any(
        _SIGN_OF_ITEM.fullmatch(posixpath.basename(name)) for name in names
    )


def _items(archive: Source, files: Sequence[PackedFile]) -> tuple[list[_Gathering], set[Path]]:
    """Also the files that are not to be read. Only paperwork is unpacked, into `archive.root`."""
    root, paths = archive.root, set[Path]()
    for file in (file for file in files if file.name.count("/") <= _DEEPEST):
        paths.add(path := root / file.name)
        if _PAPERWORK.fullmatch(path.name) and file.size <= records.LARGEST_BYTES:
            _unpack(file, path)
    near = defaultdict[Path, list[Path]](list)
    for path in sorted(paths):
        bags = (up for up in path.parents if up / BAG_DECLARATION in paths)
        is_page = path.parent != root and path.parent.name.isdecimal()  # or may be, of a book
        near[next(bags, path.parents[is_page])].append(path)
    gatherings, passed_over = [], set[Path]()
    for neighbours in near.values():
        found = group(neighbours, paths, root, archive.limits)
        passed_over.update(found.packaging, *(bundle.sidecars for bundle in found.bundles))
        for bundle in found.bundles:
            unread = {member.path: member for member in bundle.members}
            gatherings.append(_Gathering(bundle, _record(archive, bundle), unread))
    return gatherings, passed_over


def _unpack(file: PackedFile, path: Path) -> None:
    """One that cannot be is then no sidecar, and its fault is told when it is read."""
    try:
        content = b"".join(file.chunks())
    except ArchiveLimitError:
        raise
    except UnreadableError:
        return
    with suppress(OSError, ValueError):  # a name that this disk refuses
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _record(archive: Source, bundle: Bundle) -> Document | None:
    sources = (
        Source(path, archive.root, archive.limits, lambda _: None) for path in bundle.sidecars
    )
    if not (found := list(filter(None, map(records.read_record, sources)))):
        return None
    name = bundle.sidecars[0].relative_to(archive.root).as_posix()
    return replace(records.joined(found), record=clean_line(name))
