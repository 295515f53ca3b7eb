"""Which image a page of text shows, which file has an image's text, and which images are a book."""

import html
import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from libner.readers.formats import format_of
from libner.readers.ocr.folders import (
    IMAGE_NAME,
    MARKUP_NAME,
    Folder,
    folder_at,
    folders_alike,
    page_key,
    series_of,
    stem_of,
)
from libner.readers.source import Limits, NoTextError, Source, UnreadableError, UnsupportedError
from libner.readers.spans import PageImage

_NO_READER = (OSError, NoTextError, UnreadableError, UnsupportedError)
_OF_ONE_IMAGE = ("alto", "page")
_OF_PAGES = (*_OF_ONE_IMAGE, "hocr", "abbyy", "djvu")
_REFERENCE = re.compile(
    r"""\b(?:href|LOCREF|url|facs|imageFilename)\s*=\s*["']([^"'<]{1,500})"""
    r"""|\bfileName>([^<]{1,500})|\bimage\s+(?:"|'|&quot;)?((?:(?!&quot;)[^"';<]){1,500})"""
)
_ADDRESS = re.compile(r"https?://[^\s/@\\]+(/[^\0-\x1f]*)?", re.IGNORECASE)
_IIIF_REQUEST = re.compile(
    r"/(info\.json|(full|square|[\d,]+|pct:[^/]+)/[^/]+/!?[\d.]+/(default|native|color|gray)\.\w+)\Z"
)
_ARCHIVE_ORG_TEXTS = ("_djvu.xml", "_hocr.html", "_abbyy.gz", "_abbyy.xml", "_djvu.txt")
_LEVELS_ABOVE = 2  # where a METS or TEI file may lie
_MOST_OPENED_ABOVE = 200  # in a folder with more, only files with a telling name are


def _at(source: Source, path: Path) -> Source:
    return replace(source, path=path)


def _place(source: Source) -> tuple[Path, Path]:
    path, root = (Path(os.path.normpath(p.absolute())) for p in (source.path, source.root))
    return path, root


def image_in(file: Source, frame: int | None = None, is_pdf: bool = False) -> PageImage | None:
    """None for a file that is packed, or that a link leads to outside the collection."""
    if file.path.suffix.lower() == ".gz" or not (inside := file.neighbour(file.path.name)):
        return None
    path, root = _place(inside)
    return PageImage("pdf" if is_pdf else "file", path.relative_to(root).as_posix(), frame)


def image_at(address: str, is_service: bool = False) -> PageImage | None:
    """An address with a password is not recorded, since the site would show it."""
    if not _ADDRESS.fullmatch(address):
        return None
    service = _IIIF_REQUEST.sub("", address)
    if is_service or service != address:
        return PageImage("iiif", service.rstrip("/"))
    return PageImage("url", address)


def _images_called(source: Source, name: str) -> Iterator[Path]:
    """By that name, or the same page in another form."""
    path, root = _place(source)
    for folder in folders_alike(path.parent, root):
        found = folder.images.get(page_key(name), [])
        for one in sorted(found, key=lambda one: one.casefold() != name.casefold()):
            yield folder.path / one


def _file_named(source: Source, reference: str) -> Source | None:
    """A path on the maker's machine is looked for by its last parts."""
    written = re.sub(r"\Afile:(//(?=[^/])|/*(?=\./))?", "", reference.replace("\\", "/"))
    ends = ["/".join(written.split("/")[-count:]) for count in (2, 1)]
    paths = ends if re.match(r"/|\w+:", written) else [written, f"../{written}"]
    for path in filter(IMAGE_NAME.search, dict.fromkeys([*paths, *map(unquote, paths)])):
        file = source.neighbour(path)
        if file and (found := file if file.exists() else source.neighbour_in_any_case(path)):
            return found
    if _ADDRESS.fullmatch(reference) or not ends[1]:
        return None
    return next((_at(source, path) for path in _images_called(source, unquote(ends[1]))), None)


def image_named(source: Source, reference: str | None) -> PageImage | None:
    reference = (reference or "").strip()
    file = _file_named(source, reference) if reference else None
    return (file and image_in(file)) or image_at(reference)


def images_of_pages(source: Source, references: Sequence[str | None]) -> list[PageImage | None]:
    """For a file of OCR, whose image may also just have the same name as itself."""
    beside = next(
        (image_in(_at(source, p)) for p in _images_called(source, source.path.name)), None
    )
    named = {reference: image_named(source, reference) for reference in set(references)}
    images = [
        image if (image := named[reference]) and image.kind == "file" else beside or image
        for reference in references
    ]
    if len(images) < 2 or len(set(images)) > 1 or not (shared := images[0]):
        return images
    has_frames = shared.kind == "file" and shared.place.lower().endswith((".tif", ".tiff"))
    return [shared._replace(frame=at) if has_frames else None for at, _ in enumerate(images, 1)]


def _format(file: Source) -> str | None:
    with suppress(*_NO_READER):
        return format_of(file)
    return None


def _references_in(file: Source) -> Iterator[str]:
    if (format_ := _format(file)) not in (*_OF_ONE_IMAGE, "hocr", "mets", "tei"):
        return
    with suppress(*_NO_READER):
        file.limits.check_memory(4 * file.unpacked_size)
        content = file.head if format_ in _OF_ONE_IMAGE else file.read_bytes()
        for match in _REFERENCE.finditer(content.replace(b"\0", b"").decode(errors="replace")):
            if IMAGE_NAME.search(reference := html.unescape(match[match.lastindex or 0]).strip()):
                yield reference


@lru_cache(maxsize=64)
def _claims(
    folder: Folder, root: Path, limits: Limits, sign: str
) -> dict[str, list[tuple[Source, str]]]:
    """Each file with `sign` in its name and each image that it names, by the image's `page_key`."""
    claims = defaultdict(list)
    for name in (name for names in folder.markup.values() for name in names):
        file = Source(folder.path / name, root, limits, warn=lambda _: None)
        for reference in _references_in(file) if re.search(sign, name, re.IGNORECASE) else ():
            claims[page_key(unquote(re.split(r"[/\\]", reference)[-1]))].append((file, reference))
    return dict(claims)


def text_beside(image: Source) -> Path | None:
    """The file of OCR that has an image's text, or the METS or TEI file that it is a page of."""
    path, root = _place(image)
    key, alike = page_key(path.name), list(folders_alike(path.parent, root))
    for folder in alike:
        for name in folder.markup.get(key, ()):
            if _format(_at(image, folder.path / name)) in _OF_PAGES:
                return folder.path / name
    above = [folder_at(up) for up in path.parents[1 : 1 + _LEVELS_ABOVE] if up.is_relative_to(root)]
    work = path.parent.name.rpartition("_")[0]
    for name in (work + ending for ending in _ARCHIVE_ORG_TEXTS):
        if above and name in above[0].names:
            return above[0].path / name
    for folder in dict.fromkeys([*alike, *above]):
        is_crowded = folder not in alike and len(folder.markup) > _MOST_OPENED_ABOVE
        claims = _claims(folder, root, image.limits, "mets" if is_crowded else "")
        for file, reference in claims.get(key, ()):
            named = _file_named(file, reference)
            if named and (named.path.parent, stem_of(named.path.name)) == (
                path.parent,
                stem_of(path.name),
            ):
                return file.path
    return None


def _page_count(image: Source) -> int | None:
    """None if it is damaged."""
    from libner.readers.ocr.pictures import frames_of

    with suppress(*_NO_READER):
        return len(frames_of(image))
    return None


class Series:
    """The numbered images around one, such as `diary_2.tif` to `diary_10.tif`.

    The first that is sound stands for all. One with its text beside it, or with several pages of
    its own, is not among them. A page that is there in several forms is read from the best.
    """

    def __init__(self, image: Source) -> None:
        self._image, self._name = image, image.path.name
        self._folder = folder_at(_place(image)[0].parent)
        stem = stem_of(self._name)
        self._key, place = series_of(stem)
        is_listed = IMAGE_NAME.search(self._name)
        self._stems = self._folder.series.get(self._key, []) if is_listed else []
        self._at = bisect_left(self._stems, (place, stem), key=lambda s: (series_of(s)[1], s))

    def _forms(self, stem: str) -> list[Source]:
        return [_at(self._image, self._image.path.with_name(n)) for n in self._folder.forms[stem]]

    def _can_lead(self, stem: str) -> bool:
        best = self._forms(stem)[0]
        return not text_beside(best) and _page_count(best) == 1

    def leader(self) -> Path | None:
        """Looked for once, though each of a thousand new pages may ask."""
        leaders = self._folder.leaders
        if self._key not in leaders:
            able = (self._forms(stem)[0].path for stem in self._stems if self._can_lead(stem))
            leaders[self._key] = next(able, None)
        return leaders[self._key]

    def pages(self) -> list[list[Source]]:
        """The forms of each page that this image stands for."""
        own = self._stems[self._at : self._at + 1]
        if not own or self._folder.forms[own[0]][0] != self._name:
            return [[self._image]]
        pages = [self._forms(own[0])]
        earlier = (self._stems[at] for at in reversed(range(self._at)))
        if self._can_lead(own[0]) and not any(map(self._can_lead, earlier)):
            later = map(self._forms, self._stems[self._at + 1 :])
            pages += (f for f in later if not text_beside(f[0]) and _page_count(f[0]) in (1, None))
        return pages


@lru_cache(maxsize=8)
def _without_text(folder: Folder, root: Path, limits: Limits) -> list[Path]:
    paths = (folder.path / forms[0] for forms in folder.forms.values())
    return [path for path in paths if not text_beside(Source(path, root, limits, lambda _: None))]


def affected_by(path: Path, root: Path, limits: Limits) -> list[Path]:
    """The files that may give other documents now that this one has come or gone."""
    source = Source(path, root, limits, warn=lambda _: None)
    if IMAGE_NAME.search(path.name):
        owner = text_beside(source) or Series(source).leader()
        return [owner] if owner and owner != path else []
    if not MARKUP_NAME.search(path.name):
        return []
    named = (_file_named(source, reference) for reference in set(_references_in(source)))
    images = {*_images_called(source, path.name), *(file.path for file in named if file)}
    if not source.exists() and not images:  # what it named is not known any more
        near = folders_alike(path.parent, root)
        return [image for folder in near for image in _without_text(folder, root, limits)]
    series = {(one.parent, series_of(stem_of(one.name))[0]): one for one in images}
    leaders = (Series(_at(source, image)).leader() for image in series.values())
    return sorted(images.union(filter(None, leaders)))
