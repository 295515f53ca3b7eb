"""Page images. A run of numbered ones is one document, which goes by the first of them."""

from collections.abc import Iterator

from libner.documents import Document
from libner.readers.layout.flow import spans_of_pages
from libner.readers.ocr.neighbours import Series, text_beside
from libner.readers.ocr.pages import ImageFile, finished, read_images
from libner.readers.ocr.pictures import frames_of
from libner.readers.sniffing import promises_text
from libner.readers.source import Source, TextElsewhereError, UnreadableError, UnsupportedError
from libner.readers.spans import compose, describe_scan

_CAMERA_RAW = (".dng", ".nef", ".cr2", ".arw", ".pef", ".srw", ".3fr", ".iiq")  # TIFF in name only


def parts(source: Source) -> list[Source]:
    if text_beside(source):
        return []
    return [form for page in Series(source).pages() for form in page][1:]


def _check_that_it_is_a_page(source: Source) -> None:
    if source.suffix in _CAMERA_RAW:
        raise UnsupportedError(f"libner does not read {source.suffix} files")
    if text := text_beside(source):
        raise TextElsewhereError(f"it is a page image that belongs to {text.name!a}", True)
    try:
        frames = frames_of(source)
    except UnreadableError as error:
        if source.ocr or promises_text(source):
            raise
        raise UnsupportedError(str(error), True) from error  # nobody has asked for it to be read
    if not frames:
        raise UnsupportedError("it is an image too small to be a page", True)


def read(source: Source) -> Iterator[Document]:
    _check_that_it_is_a_page(source)
    files = [ImageFile(forms[0], at) for at, forms in enumerate(Series(source).pages(), 1)]
    sheets, found = read_images(source, files, None, None)
    document = compose("image", spans_of_pages(sheets), describe_scan(source))
    what = f"it is the first of a run of {len(files):,} images" if files[1:] else "it is an image"
    yield finished(source, document, sheets, found, what)
