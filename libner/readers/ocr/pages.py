"""What a reader calls to have pages read, and what it tells of those that were not."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from libner.documents import Document
from libner.readers.layout.pages import Block, Sheet
from libner.readers.ocr import Scan, Unread
from libner.readers.ocr.languages import language_of
from libner.readers.ocr.neighbours import image_in
from libner.readers.ocr.words import LOW_CONFIDENCE, reading_of
from libner.readers.source import NoTextError, Source, UnreadableError, some_of

ASK_FOR_OCR = "give --ocr to have it read"


@dataclass
class Recognition:
    blocks: dict[int, list[Block]] = field(default_factory=dict)  # of each page that was read
    faults: dict[int, str] = field(default_factory=dict)  # of those that could not be
    remedy: str | None = None  # for those that could not be tried
    language: str | None = None  # if the librarian has named it
    unsure: list[int] = field(default_factory=list)

    def report(self, source: Source, has_text: bool) -> None:
        """Raises if the file has nothing to index, unless that is for want of OCR."""
        if self.faults and not (has_text or self.blocks):
            raise UnreadableError(self.faults[min(self.faults)])
        for number, fault in sorted(self.faults.items()):
            source.warn(f"OCR failed on page {number}: {fault}")
        if self.unsure:
            source.warn(
                f"OCR has low confidence, under {LOW_CONFIDENCE} of 100, on "
                f"{page_ranges(self.unsure)}; if it is print, check its language and script"
            )

    def complete(self, document: Document, unread: list[int]) -> None:
        document.metadata.language = document.metadata.language or self.language
        document.layout.pages_without_text = unread
        document.layout.ocr_remedy = self.remedy or "see its notes, and then give --retry-failed"


def recognise(
    source: Source, scans: Iterable[Scan], language: str | None = None, script: str | None = None
) -> Recognition:
    """`language` and `script` are what the file says of itself."""
    if not source.ocr:
        return Recognition(remedy=ASK_FOR_OCR)
    languages = source.ocr.languages
    wanted = languages.wanted(language, script)
    missing, remedy = languages.missing(wanted), languages.remedy(wanted)
    is_possible = wanted[0] not in missing
    models = [model for model in wanted if not (is_possible and model in missing)]
    if is_possible and remedy:
        source.warn(f"OCR read it without one of its languages; {remedy}")
    found = Recognition(language=language_of(models) if languages.option else None)
    for number, answer in sorted(source.ocr.recognise(scans, "+".join(models)).items()):
        if not isinstance(answer, Unread):
            reading = reading_of(answer)
            found.blocks[number] = reading.blocks
            found.unsure += [number] * reading.is_unsure
        elif is_possible:
            found.faults[number] = answer.cause
        else:
            found.remedy = remedy
    return found


class ImageFile(NamedTuple):
    source: Source
    number: int = 1  # of its first page, unless those before it have taken that
    label: str | None = None


def read_images(
    source: Source, files: Sequence[ImageFile], language: str | None, script: str | None
) -> tuple[list[Sheet], Recognition]:
    """A sheet for each page of these files, which is empty if the page was not read."""
    if not (source.ocr and files):
        return [Sheet(file.number) for file in files], Recognition(remedy=ASK_FOR_OCR)
    sheets: list[Sheet] = []
    faults: dict[int, str] = {}
    names: dict[int, str] = {}  # of each page's file

    def scans() -> Iterator[Scan]:
        from libner.readers.ocr.pictures import frames_of, scans_of

        for file in files:
            number = first = max(file.number, sheets[-1].number + 1 if sheets else 1)
            try:
                file.source.check_size()
                frames = frames_of(file.source)
                for at, frame in enumerate(frames):
                    image = image_in(file.source, frame + 1 if frame or frames[1:] else None)
                    sheets.append(Sheet(first + at, None if at else file.label, image=image))
                for scan in scans_of(file.source, frames, first):
                    yield scan
                    number += 1
            except (OSError, UnreadableError) as error:
                faults[number] = getattr(error, "strerror", None) or str(error)
                if not sheets or sheets[-1].number < number:
                    sheets.append(Sheet(number, file.label))
            names.update((sheet.number, file.source.path.name) for sheet in sheets[len(names) :])
            source.limits.check_pages(len(sheets))

    found = recognise(source, scans(), language, script)
    found.faults = {
        number: fault if names[number] == source.path.name else f"{names[number]!a}: {fault}"
        for number, fault in (found.faults | faults).items()
    }
    for sheet in sheets:
        sheet.blocks = found.blocks.get(sheet.number, [])
    return sheets, found


def finished(
    source: Source, document: Document, sheets: list[Sheet], found: Recognition, what: str
) -> Document:
    """For a document of images alone. `what` says what the file is."""
    found.report(source, bool(document.text))
    if not document.text and found.remedy:
        raise NoTextError(f"{what} and needs OCR; {found.remedy}", needs_ocr=True)
    if not document.text:
        raise NoTextError(f"{what} in which OCR found no legible text", bool(found.faults))
    found.complete(document, [sheet.number for sheet in sheets if sheet.number not in found.blocks])
    return document


def page_ranges(numbers: list[int]) -> str:
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    pages = [[number for _, number in run] for _, run in runs]
    ranges = some_of(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in pages)
    return f"pages {ranges}" if len(numbers) > 1 else f"page {ranges}"
