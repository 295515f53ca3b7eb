"""Image files as Tesseract reads them best: a page at a time, upright, and dark on white."""

import errno
import hashlib
import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PIL import ExifTags, Image, ImageOps
from PIL.TiffImagePlugin import TiffImageFile

from libner.readers.ocr import Scan, Unread
from libner.readers.source import Source, UnreadableError

Image.MAX_IMAGE_PIXELS = None  # our own limit applies instead

_FORMATS = ("TIFF", "JPEG", "JPEG2000", "PNG")
_SMALLEST_PAGE = 200  # pixels along its longer side; less is an icon or a thumbnail
_THUMBNAIL_OR_MASK = 0b101  # in a TIFF's NewSubfileType
# What Pillow raises for damaged headers and data.
_DAMAGE = (OSError, EOFError, SyntaxError, ValueError, TypeError, LookupError, struct.error)


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, ArithmeticError, MemoryError) as error:
        if getattr(error, "errno", None) not in (None, errno.EINVAL):  # a seek to nowhere
            raise
        raise UnreadableError("the image is damaged or cut off; copy the file again") from error


@contextmanager
def _opened(source: Source) -> Iterator[Image.Image]:
    # Given a path, Pillow maps the file into memory, and then garbles a TIFF that it has to turn.
    place = source.seekable()
    file = place.open("rb") if isinstance(place, Path) else place
    with file, _reporting_damage(), Image.open(file, formats=_FORMATS) as image:
        yield image


def _frames(image: Image.Image, source: Source) -> list[int]:
    """Those that are pages, and not smaller copies of one."""
    if not isinstance(image, TiffImageFile):
        return [0] if max(image.size) >= _SMALLEST_PAGE else []
    frames, before = list[int](), (0, 0)
    while True:
        kind = image.tag_v2.get(ExifTags.Base.NewSubfileType, 0)
        is_halved = all(abs(a / 2 - b) <= 1 for a, b in zip(before, image.size, strict=True))
        if max(image.size) >= _SMALLEST_PAGE and not (is_halved or kind & _THUMBNAIL_OR_MASK):
            frames.append(image.tell())
        before = image.size
        source.limits.check_pages(image.tell() + 1)
        try:
            image.seek(image.tell() + 1)
        except EOFError:
            return frames


def frames_of(source: Source) -> list[int]:
    """The file's pages, as its frames counted from 0. Only headers are read."""
    with warnings.catch_warnings(action="ignore"), _opened(source) as image:
        return _frames(image, source)


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # scanners seldom fill all 16 bits
        deep = image.convert("F")
        brightest = float(deep.getextrema()[1]) or 1  # type: ignore[arg-type]
        return deep.point(lambda shade: shade * (255 / brightest)).convert("L")
    if image.mode == "LAB":
        return image.getchannel("L")
    if image.has_transparency_data:
        shades = image.convert("LA")
        paper = Image.new("L", image.size, 255)
        paper.paste(shades.getchannel("L"), mask=shades.getchannel("A"))
        return paper
    return image if image.mode == "1" else image.convert("L")


def _prepared(image: Image.Image) -> Image.Image:
    across, down = (float(dots) for dots in image.info.get("dpi", (0, 0)))
    ImageOps.exif_transpose(image, in_place=True)
    page = _grey(image)
    if 1.5 < across / (down or 1) < 2.5:  # a fax has half as many lines as it should
        page = page.resize((page.width, round(page.height * across / down)))
    page.info = {"dpi": (across, across)} if 100 <= across <= 2400 else {}
    return page


def _encoded(page: Image.Image) -> bytes:
    file = io.BytesIO()
    page.save(file, "PNG", compress_level=1, dpi=page.info.get("dpi"))
    return file.getvalue()


def scan_of_pixels(number: int, page: Image.Image) -> Scan:
    """For a page that is no file of its own."""
    digest = hashlib.sha256(f"{page.mode} {page.size}".encode() + page.tobytes())
    return Scan(number, digest.hexdigest(), partial(_encoded, page))


def _suits_tesseract(image: Image.Image, source: Source) -> bool:
    """It then decodes the file itself, on the pool, which for JPEG 2000 is half of the work."""
    if image.format == "JPEG2000":
        header = source.head.partition(b"ihdr")[2]
        return image.mode in ("L", "RGB") and header[10:11] == b"\x07"  # 8 bits to a shade
    is_upright = image.format == "JPEG" and image.getexif().get(ExifTags.Base.Orientation, 1) == 1
    return is_upright and image.mode in ("L", "RGB")


def _whole_file(source: Source, frame: int) -> bytes | Unread:
    try:
        with _opened(source) as image:
            image.seek(frame)
            if _suits_tesseract(image, source):
                return source.read_bytes()
            return _encoded(_prepared(image))
    except UnreadableError as error:
        return Unread(str(error))


def scans_of(source: Source, frames: list[int], first_number: int) -> Iterator[Scan]:
    """A file of one page is known by its bytes, so that it is not decoded if it was read before."""
    with _opened(source) as image:
        for number, frame in enumerate(frames, first_number):
            image.seek(frame)
            source.limits.check_pixels(image.width * image.height)
            if len(frames) > 1:
                yield scan_of_pixels(number, _prepared(image))
            else:
                digest = hashlib.sha256()
                for chunk in source.chunks():
                    digest.update(chunk)
                yield Scan(number, digest.hexdigest(), partial(_whole_file, source, frame))
