"""Tell items from the way in which their files are laid out."""

import mimetypes
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from libner.documents import Document
from libner.readers.items import filenames, records
from libner.readers.items.access import closes_item
from libner.readers.items.filenames import (
    BAG_DECLARATION,
    BAG_RECORD,
    DSPACE_HANDLE,
    DSPACE_LIST,
    DSPACE_RECORD,
)
from libner.readers.ocr.folders import IMAGE_NAME
from libner.readers.overrides import is_metadata_sheet
from libner.readers.sniffing import kind_of
from libner.readers.source import Limits, Source, UnreadableError

# Past these, the record is that of a collection, and is a document of its own.
_MOST_WORKS, _MOST_FILES = 20, 200

_FEW_WORKS = 3
_SURE_RECORDS = (*filenames.ISLANDORA_RECORDS, DSPACE_RECORD)
_PREFERRED = ("mods", DSPACE_RECORD, "_meta.", "marc", "dc.")
_LOOSE_COPIES = (".pdf", ".txt", ".xml", ".hocr", ".html")
_BAG_FILE = re.compile(r"bagit\.txt|bag-info\.txt|fetch\.txt|(tag)?manifest-\w+\.txt")
_DSPACE_FILES = (DSPACE_LIST, DSPACE_HANDLE, "collections", "relationships")
_DSPACE_PACKAGING = re.compile(
    r".*(LICEN[CS]E|PERMISSION|AGREEMENT).*|THUMBNAILS?|BRANDED_PREVIEW|SWORD|METADATA|ORE|IIIF"
)
_DSPACE_OPTION = re.compile(r"\s(?=(?:bundle|permissions|description|primary|iiif-\w+):)", re.I)
_ARCHIVE_ORG_FORMS = (".pdf", ".epub", ".djvu", ".mobi", ".gif")


class Member(NamedTuple):
    """A file that may hold a work."""

    path: Path
    work: str  # the same for files that may be copies of one another
    is_derived: bool = False  # surely made from another of its work
    is_closed: bool = False  # the repository keeps it from the public
    is_primary: bool = False


@dataclass(frozen=True)
class Bundle:
    """Files that are read together, since what becomes of one depends on the others."""

    members: tuple[Member, ...]
    sidecars: tuple[Path, ...] = ()  # the best first
    has_record: bool = True  # or the sidecars only describe it, and are read in another bundle
    works: int = 1  # of the whole item
    language: str | None = None

    @property
    def paths(self) -> list[Path]:
        return [member.path for member in self.members] + list(self.sidecars) * self.has_record


@dataclass
class Grouping:
    """A file that is in none of these stands alone."""

    bundles: list[Bundle] = field(default_factory=list)
    packaging: list[Path] = field(default_factory=list)
    damaged: dict[Path, str] = field(default_factory=dict)  # would-be sidecars, with the cause


@dataclass
class _Item:
    paths: list[Path]  # its other files
    sidecars: dict[Path, Document] = field(default_factory=dict)
    is_sure: bool = True  # that a repository made it, so that its names can be believed
    listed: dict[Path, dict[str, str]] = field(default_factory=dict)  # with DSpace's options
    book: "_Item | None" = None  # that it is a page of
    is_closed: bool | None = None  # once it is known


def group(paths: Sequence[Path], wanted: Container[Path], root: Path, limits: Limits) -> Grouping:
    """`paths` are one of `Neighbourhoods`. Those not `wanted` can only be sidecars or packaging."""
    grouper = _Grouper(wanted, lambda path: Source(path, root, limits, lambda _: None))
    sheets = {path for path in paths if path in wanted and is_metadata_sheet(path, root)}
    grouper.found.packaging += sorted(sheets)
    rest = [path for path in paths if path not in sheets]
    for item in grouper.items(rest) if rest[1:] else ():
        grouper.add(item)
    return grouper.found


def _by(key: Callable[[Path], object], paths: Iterable[Path]) -> list[list[Path]]:
    groups = defaultdict[object, list[Path]](list)
    for path in paths:
        groups[key(path)].append(path)
    return list(groups.values())


def _stem(path: Path) -> str:
    return filenames.parse(path.name).stem


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _is_media(path: Path) -> bool:
    return (mimetypes.guess_type(path.name)[0] or "").startswith(("image/", "audio/", "video/"))


def _count_works(paths: Iterable[Path]) -> int:
    """Those that may have text."""
    named = ((path, filenames.parse(path.name)) for path in paths if not _is_media(path))
    return len({(path.parent, name.stem) for path, name in named if name.role != "packaging"})


def _preference(path: Path) -> int:
    name = path.name.lower()
    return next((at for at, sign in enumerate(_PREFERRED) if sign in name), len(_PREFERRED))


def _is_object(path: Path) -> bool:
    return path.stem == "OBJ" or path.stem.endswith("_OBJ")


def _dspace_options(listing: str) -> dict[str, dict[str, str]]:
    """By the folded name of each file. Lists that were typed have spaces for tabs."""
    found: dict[str, dict[str, str]] = {}
    for line in listing.splitlines():
        name, *given = _DSPACE_OPTION.split(line.strip())
        options = found.setdefault(_folded(name.partition("\t")[0].strip('" ')), {})
        for key, _, value in (option.partition(":") for option in given):
            options[key.lower()] = f"{options.get(key.lower(), '')} {value}".strip()
    return found


def _may_read(options: dict[str, str]) -> bool:
    """Without permissions of its own, a file has those of its collection, which are not known."""
    groups = re.findall(r"-r\s*['\"‘“]?(\w+)", options.get("permissions", ""))
    is_for_staff = "ADMIN" in options.get("bundle", "").upper()
    return "anonymous" in map(str.lower, groups) if groups else not is_for_staff


class _Grouper:
    def __init__(self, wanted: Container[Path], source_at: Callable[[Path], Source]) -> None:
        self._wanted, self._source_at = wanted, source_at
        self.found = Grouping()

    def _records(self, paths: Iterable[Path]) -> dict[Path, Document]:
        found = {}
        for path in sorted(paths, key=_preference):
            try:
                if record := records.read_record(self._source_at(path)):
                    found[path] = record
            except UnreadableError as error:
                self.found.damaged[path] = str(error)
        return found

    def items(self, paths: list[Path]) -> list[_Item]:
        top = min((path.parent for path in paths), key=lambda folder: len(folder.parts))
        if top / BAG_DECLARATION in paths:
            return self._in_bag(top, paths)
        return self._in_folders(paths)

    def _in_folders(self, paths: list[Path]) -> list[_Item]:
        folders = {own[0].parent: own for own in _by(lambda path: path.parent, paths)}
        items = {folder: self._in_folder(own) for folder, own in folders.items()}
        books = {
            path.parent: item
            for item in chain(*items.values())
            for path in item.sidecars
            if path.name in filenames.ISLANDORA_RECORDS
        }
        for folder, own in folders.items():
            if folder.parent in books and filenames.is_page(folder, (path.name for path in own)):
                for item in items[folder]:
                    item.book, item.is_sure = books[folder.parent], True
        return list(chain(*items.values()))

    def _in_bag(self, bag: Path, paths: list[Path]) -> list[_Item]:
        manifests = [p for p in paths if p.parent == bag and p.name.startswith("tagmanifest-")]
        texts = (records.packaging_text(self._source_at(path)) for path in manifests)
        listed = {
            bag / name for text in texts for name in re.findall(r"(?m)^\w+\s+\*?(.*\S)", text)
        }
        payload = [path for path in paths if path.is_relative_to(bag / "data")]
        outside = sorted(set(paths).difference(payload))
        tags = [
            p for p in outside if p in listed or (p.parent == bag and _BAG_FILE.fullmatch(p.name))
        ]
        sidecars = self._records(p for p in tags if p.name == BAG_RECORD or p.suffix == ".xml")
        sidecars = {path: record for path, record in sidecars.items() if _says_something(record)}
        self.found.packaging += (path for path in tags if path not in sidecars)
        inner = self._in_folders(payload)
        if not sidecars:
            return inner
        described = [item for item in inner if item.is_sure]
        rest = [path for item in inner if not item.is_sure for path in item.paths]
        if described and not _count_works(filter(self._wanted.__contains__, rest)):
            described[0].sidecars |= sidecars
            return inner
        return [*described, _Item(rest, sidecars, is_sure=False)]

    def _in_folder(self, paths: list[Path]) -> list[_Item]:
        folder = paths[0].parent
        named = [path for path in paths if filenames.parse(path.name).role == "record"]
        is_dspace = any(path.name.lower() == DSPACE_RECORD for path in named)
        named = [path for path in named if is_dspace or not path.name.startswith("metadata_")]
        own = self._records(p for p in named if filenames.speaks_for_folder(p.name, folder))
        others = [path for path in paths if path not in own and path not in self.found.damaged]
        if is_dspace:
            return [self._dspace_item(others, own)]
        if own and not self._are_unambiguous(own, others):
            own, others = {}, paths
        families = [self._family(family) for family in _by(_stem, others)]
        if not own:
            return families
        inner = [item for item in families if item.sidecars]
        if len(inner) == 1 and len(families) <= _MOST_WORKS:  # one more record of the same item
            own, inner = own | inner[0].sidecars, []
        rest = [p for item in families if not (inner and item.sidecars) for p in item.paths]
        return [*inner, _Item(rest, own)]

    def _are_unambiguous(self, own: dict[Path, Document], others: list[Path]) -> bool:
        """A file called metadata.xml may just lie among files that are none of its own."""
        for path in own:
            is_harvested = (
                path.name == "metadata.xml" and kind_of(self._source_at(path)) == "record"
            )
            if is_harvested or path.name in _SURE_RECORDS or _stem(path):
                return True
        titles = [_folded(record.metadata.title or "") for record in own.values()]
        most = _FEW_WORKS if any(path.stem.lower() in ("mods", "dc") for path in own) else 1
        return _count_works(others) <= most and all(
            a in b or b in a for a in titles for b in titles
        )

    def _family(self, paths: list[Path]) -> _Item:
        """Files of one stem, such as letter.pdf and letter.xml."""
        named = (path for path in paths if filenames.parse(path.name).role == "record")
        sidecars = self._records(named) if paths[1:] and _stem(paths[0]) else {}
        others = [p for p in paths if p not in sidecars and p not in self.found.damaged]
        return _Item(others, sidecars, is_sure=bool(sidecars) or any(map(_is_object, paths)))

    def _dspace_item(self, paths: list[Path], sidecars: dict[Path, Document]) -> _Item:
        by_name = {_folded(path.name): path for path in paths}
        own = [by_name[name] for name in _DSPACE_FILES if name in by_name]
        if sidecars:
            sidecars |= self._records(path for path in own if path.name.lower() == DSPACE_HANDLE)
        self.found.packaging += (path for path in own if path not in sidecars)
        item = _Item([path for path in paths if path not in own], sidecars)
        listing = by_name.get(DSPACE_LIST)
        given = _dspace_options(records.packaging_text(self._source_at(listing)) if listing else "")
        item.listed = {by_name[name]: options for name, options in given.items() if name in by_name}
        if not all(name in by_name or _may_read(options) for name, options in given.items()):
            # A closed file is missing, and may be any that is not listed.
            item.listed = {path: {"bundle": "ADMIN"} for path in item.paths} | item.listed
        return item

    def _is_closed(self, item: _Item) -> bool:
        if item.is_closed is None:
            paperwork = (*item.paths, *item.sidecars) if item.is_sure or item.sidecars else ()
            item.is_closed = bool(item.book and self._is_closed(item.book)) or any(
                closes_item(self._source_at(path), path in item.sidecars) for path in paperwork
            )
        return item.is_closed

    def _members(self, item: _Item) -> Iterator[Member]:
        """It notes the item's packaging on the way."""
        is_sure = item.is_sure
        is_archive_org = any(path.name.endswith("_meta.xml") for path in item.sidecars)
        is_closed = self._is_closed(item)
        # Numbered images make one document, so a closed one closes them all.
        has_closed_page = any(
            IMAGE_NAME.search(path.name) and not _may_read(options)
            for path, options in item.listed.items()
            if path not in self._wanted
        )
        texts_of_packaging = {
            f"{path.name}.txt"
            for path, options in item.listed.items()
            if _DSPACE_PACKAGING.fullmatch(options.get("bundle", "").upper())
        }
        for path in item.paths:
            stem, role = filenames.parse(path.name)
            options = item.listed.get(path, {})
            is_closed_page = has_closed_page and bool(IMAGE_NAME.search(path.name))
            bundle = options.get("bundle", "").upper()
            if _DSPACE_PACKAGING.fullmatch(bundle) or path.name in texts_of_packaging:
                role = "packaging"
            elif bundle == "TEXT":
                role = "extracted"
            elif bundle == "ORIGINAL" or (role == "form" and item.listed):
                role = "content"
            elif is_archive_org and role == "content" and path.suffix in _ARCHIVE_ORG_FORMS:
                role = "form"
            if is_sure and role == "packaging":
                self.found.packaging.append(path)
            elif path in self._wanted:
                yield Member(
                    path,
                    f"{path.parent}/{stem}",
                    role == "extracted" or (is_sure and role == "form"),
                    is_closed or is_closed_page or not _may_read(options),
                    options.get("primary", "").lower() == "true",
                )

    def add(self, item: _Item) -> None:
        if not any(path in self._wanted for path in (*item.paths, *item.sidecars)):
            return
        works = defaultdict[str, list[Member]](list)
        for member in self._members(item):
            works[member.work].append(member)
        for copies in works.values():
            copies[:] = self._worth_reading(_with_access_of_original(copies))
        members = tuple(member for copies in works.values() for member in copies)
        if item.book and members and not item.sidecars:
            sidecars = item.book.sidecars
            language = records.joined(list(sidecars.values())).metadata.language
            self.found.bundles.append(Bundle(members, tuple(sidecars), False, language=language))
            return
        if not item.sidecars:
            self.found.bundles += _loose_bundles(works.values(), item.is_sure)
            return
        language = records.joined(list(item.sidecars.values())).metadata.language
        number = _count_works(member.path for member in members)
        whole = Bundle(members, tuple(item.sidecars), True, number, language)
        if number <= _MOST_WORKS and len(members) <= _MOST_FILES:
            self.found.bundles.append(whole)
        else:
            self.found.bundles.append(replace(whole, members=()))
            part = replace(whole, has_record=False)
            self.found.bundles += (replace(part, members=tuple(one)) for one in works.values())

    def _worth_reading(self, copies: list[Member]) -> list[Member]:
        """Page images would only go through OCR again, if their words have boxes already."""
        has_boxes = any(
            copy.is_derived and re.search(r"(?i)hocr\.|alto\.|djvu\.xml|abbyy", copy.path.name)
            for copy in copies
        )
        has_object = any(_is_object(copy.path) for copy in copies)

        def is_needless(copy: Member) -> bool:
            if copy.is_derived and copy.path.suffix in (".zip", ".tar"):
                return any(other.path.suffix in (".pdf", ".txt") for other in copies) or has_boxes
            is_image = (mimetypes.guess_type(copy.path.name)[0] or "").startswith("image/")
            return is_image and (has_boxes or (has_object and copy.is_derived))

        self.found.packaging += (copy.path for copy in copies if is_needless(copy))
        return [copy for copy in copies if not is_needless(copy)]


def _says_something(record: Document) -> bool:
    return bool(record.text) or any(vars(record.metadata).values())


def _with_access_of_original(copies: list[Member]) -> list[Member]:
    """Repositories often close extracted text whose original is open, and forget the reverse."""
    originals = [copy.is_closed for copy in copies if not copy.is_derived]
    if not originals:
        return copies
    return [c._replace(is_closed=any(originals)) if c.is_derived else c for c in copies]


def _loose_bundles(works: Iterable[list[Member]], is_sure: bool) -> Iterator[Bundle]:
    """Outside an item, only a scan's forms count as copies: letter.doc and letter.odt both stay."""
    for copies in works:
        if not (is_sure or any(copy.is_derived for copy in copies)):
            copies = [copy for copy in copies if copy.path.suffix.lower() in _LOOSE_COPIES]
        if copies[1:] or any(copy.is_closed for copy in copies):
            yield Bundle(tuple(copies))
