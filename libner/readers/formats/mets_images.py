"""The page images that a METS file names: files in the collection, IIIF services and addresses."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from libner.readers.formats.mets_pages import (
    PageFile,
    arrived,
    is_service,
    ocr_references,
    places_of,
    references_of,
    where_awaited,
)
from libner.readers.layout.pages import Sheet
from libner.readers.markup.privacy import withheld
from libner.readers.markup.trees import Element, inherited
from libner.readers.ocr.folders import IMAGE_NAME
from libner.readers.ocr.neighbours import image_at, image_in
from libner.readers.ocr.pages import ImageFile, page_ranges
from libner.readers.source import NoTextError, Source
from libner.readers.spans import PageImage, is_url

_SMALL = re.compile(r"thumb|\bmin\b|preview|teaser|icon", re.IGNORECASE)


class Picture(NamedTuple):
    identifier: str
    reference: str
    group: tuple[object, ...]  # a page's images in one group are leaves, and in others copies
    use: str
    file: Source | None
    is_service: bool

    @property
    def rank(self) -> tuple[bool, bool, bool, int]:
        """The lowest is the one to read and to show."""
        size = self.file.path.stat().st_size if self.file else 0
        return bool(_SMALL.search(self.use)), not self.file, not self.is_service, -size

    @property
    def image(self) -> PageImage | None:
        return image_in(self.file) if self.file else image_at(self.reference, self.is_service)


class Leaf(NamedTuple):
    number: int
    label: str | None
    pictures: list[Picture]  # the best first
    has_text: bool  # the METS file names its OCR
    is_closed: bool


def _pictures(source: Source, root: Element) -> Iterator[Picture]:
    for file, reference in references_of(root):
        type_, use = file.get("MIMETYPE", "").lower(), inherited(file, "USE") or ""
        is_iiif = is_service(file, reference)
        if is_iiif or type_.startswith("image/") or IMAGE_NAME.search(reference):
            group = (file.getparent(), use, type_)
            is_remote = is_iiif or (is_url(reference) and not IMAGE_NAME.search(reference))
            local = None if is_remote else arrived(source, reference)
            yield Picture(file.get("ID", ""), reference, group, use, local, is_iiif)


def leaves_of(
    source: Source,
    root: Element,
    texts: list[PageFile],
    closes: Callable[[str], bool] = lambda _: False,
) -> list[Leaf]:
    """The pages that have an image, in order. `closes` tells the IDs that are not public."""
    places, pictures = places_of(root), list(_pictures(source, root))
    is_placed = any(picture.identifier in places for picture in pictures)
    if texts and not (is_placed and all(text.identifier in places for text in texts)):
        return []  # nothing tells which image is whose
    by_place = defaultdict(list)
    for picture in pictures:
        if place := places.get(picture.identifier) if is_placed else (1, None):
            by_place[place].append(picture)
    written = {places[name][0] for name, _ in ocr_references(root) if texts and name in places}
    leaves: list[Leaf] = []
    for (number, label), found in sorted(by_place.items(), key=lambda item: item[0][0]):
        ranked = sorted(found, key=lambda picture: picture.rank)
        several = [] if texts else [one for one in found if one.group == ranked[0].group]
        number = max(number, leaves[-1].number + 1 if leaves else 1)
        is_closed = any(closes(picture.identifier) for picture in found)
        if len(several) > 1:  # one division holds the images of many pages
            copies = [one for one in ranked if one.group != ranked[0].group]
            leaves += (
                Leaf(at, None, [one], False, is_closed) for at, one in enumerate(several, number)
            )
            leaves[-1].pictures.extend(copies)
        else:
            leaves.append(Leaf(number, label, ranked, number in written, is_closed))
    return leaves


def images_to_read(source: Source, leaves: list[Leaf], awaits: bool) -> Iterator[Source]:
    """Those of pages without OCR, with their copies; if it `awaits` them, the missing ones too."""
    for picture in (picture for leaf in leaves if not leaf.has_text for picture in leaf.pictures):
        if picture.file:
            yield picture.file
        elif awaits and not is_url(picture.reference):
            yield from where_awaited(source, picture.reference)


def show_images(
    pages: dict[str, Sheet],
    texts: list[PageFile],
    leaves: list[Leaf],
    closes: Callable[[str], bool],
) -> None:
    """The image that a page's own file names is the one that its boxes were measured on."""
    by_number = {leaf.number: leaf for leaf in leaves}
    closed = {text.number for text in texts if closes(text.identifier)}
    places = {text.identifier: text.number for text in texts}
    for name, sheet in pages.items():
        place = places[name if name in places else name.rpartition("#")[0]]
        leaf = by_number.get(sheet.number)
        if place in closed or (leaf and leaf.is_closed):
            sheet.image = None
        elif leaf and not (sheet.image and sheet.image.kind == "file"):
            sheet.image = leaf.pictures[0].image or sheet.image


def scans_among(
    source: Source, leaves: list[Leaf], pages: dict[str, Sheet], names_text: bool
) -> list[ImageFile]:
    """The images that OCR has to read, given the `pages` that have text already."""
    if any("#" in name for name in pages):  # one file of OCR holds many of them
        return []
    taken = {sheet.number for sheet in pages.values()}
    wanted = [one for one in leaves if not (one.has_text or one.is_closed or one.number in taken)]
    scans = [ImageFile(f, one.number, one.label) for one in wanted if (f := one.pictures[0].file)]
    if names_text:
        return scans
    if not leaves:
        raise NoTextError("it names neither OCR pages (ALTO, PAGE or hOCR) nor page images")
    if not wanted:
        raise withheld()
    if not scans:
        raise NoTextError(
            "it names only images, which need OCR but are not in the collection; put them where "
            "it says, or fetch them with `libner harvest iiif --images`, and give --ocr",
            needs_ocr=True,
        )
    if absent := [leaf.number for leaf in wanted if not leaf.pictures[0].file]:
        source.warn(f"the collection has no image of its {page_ranges(absent)}")
    return scans
