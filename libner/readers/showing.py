"""A page as a picture for readers. The site runs this as a program, since PDFium is not
thread-safe and a bad file may crash it, hang it or fill the memory.

The arguments are `sizes` or `picture`. Standard input has a line of JSON, and then the content of
an image that is no local file.
"""

import io
import json
import resource
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image, ImageChops, ImageDraw, ImageOps

from libner.readers.source import Limits

Image.MAX_IMAGE_PIXELS = None  # our own limit applies instead

_FORMATS = ("TIFF", "JPEG", "JPEG2000", "PNG", "GIF", "WEBP")
_MOST_MEMORY = 3 * 2**30
_WHOLE = (0.0, 0.0, 1.0, 1.0)
_ON_ITS_SIDE = (5, 6, 7, 8)
_MARKER = (255, 226, 122)
_PIXELS_PER_POINT = 4  # what a PDF page is said to measure

Edges = Sequence[float]  # left, top, right and bottom, in fractions of the page
Size = tuple[int, int]


@contextmanager
def _image(place: str | None, frame: int | None) -> Iterator[Image.Image]:
    # Given a path, Pillow maps the file into memory, and then garbles a TIFF that it has to turn.
    file = Path(place).open("rb") if place else io.BytesIO(sys.stdin.buffer.read())  # noqa: SIM115
    with file, Image.open(file, formats=_FORMATS) as image:
        image.seek((frame or 1) - 1)
        Limits().check_pixels(image.width * image.height)
        yield image


@lru_cache(maxsize=1)
def _pdf(place: str) -> Any:
    import pypdfium2 as pdfium

    return pdfium.PdfDocument(place)


def _upright_size(image: Image.Image) -> Size:
    """Without decoding. Pillow gives a TIFF's size as turned, and a fax has half its lines."""
    width, height = image.size
    across, down = (float(dots) for dots in image.info.get("dpi", (0, 0)))
    exif = Image.Image.getexif(image)  # a PNG's own method would decode it
    if image.format != "TIFF" and exif.get(ExifTags.Base.Orientation) in _ON_ITS_SIDE:
        width, height = height, width
    return width, round(height * across / down) if 1.5 < across / (down or 1) < 2.5 else height


def size_of(kind: str, place: str | None, frame: int | None) -> Size:
    if kind == "pdf":
        width, height = _pdf(place).get_page_size((frame or 1) - 1)
        return round(width * _PIXELS_PER_POINT), round(height * _PIXELS_PER_POINT)
    with _image(place, frame) as image:
        return _upright_size(image)


def _fitted(size: tuple[float, float], longest: int, most_scale: float) -> Size:
    scale = min(most_scale, longest / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _in_eight_bits(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # scanners seldom fill all 16 bits
        deep = image.convert("F")
        brightest = float(deep.getextrema()[1]) or 1  # type: ignore[arg-type]
        return deep.point(lambda shade: shade * (255 / brightest)).convert("L")
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _of_image(place: str | None, frame: int | None, region: Edges, longest: int) -> Image.Image:
    left, top, right, bottom = region
    with _image(place, frame) as image:
        width, height = _upright_size(image)
        size = _fitted((width * (right - left), height * (bottom - top)), longest, 1)
        if region == _WHOLE:
            image.draft(None, (max(size), max(size)))
        ImageOps.exif_transpose(image, in_place=True)
        box = left * image.width, top * image.height, right * image.width, bottom * image.height
        return _in_eight_bits(image).resize(size, Image.Resampling.LANCZOS, box, reducing_gap=2)


def _of_pdf(place: str, frame: int | None, region: Edges, longest: int) -> Image.Image:
    """With the entries in its forms that are indexed, and with no other annotation."""
    from pypdfium2 import PdfDocument, raw

    from libner.readers.formats.pdf.drawing import annotations
    from libner.readers.formats.pdf.forms import is_open

    pdf = PdfDocument(place)
    pdf.init_forms()
    page = pdf[(frame or 1) - 1]
    if page.formenv:
        raw.FPDF_SetFormFieldHighlightAlpha(page.formenv, 0)
        for widget in annotations(page, raw.FPDF_ANNOT_WIDGET):
            if not is_open(page, widget):
                raw.FPDFAnnot_SetFlags(widget, raw.FPDF_ANNOT_FLAG_HIDDEN)
    (width, height), (left, top, right, bottom) = page.get_size(), region
    scale = longest / max(width * (right - left), height * (bottom - top))
    margins = left * width, (1 - bottom) * height, (1 - right) * width, top * height
    scale = min(scale, 4 * _PIXELS_PER_POINT) * (1 - 1e-6)  # or rounding up would add a row
    picture: Image.Image = page.render(scale=scale, crop=margins, draw_annots=False).to_pil()
    pdf.close()
    return picture


def _marked(picture: Image.Image, region: Edges, marks: Sequence[Edges]) -> Image.Image:
    marker = Image.new("RGB", picture.size, "white")
    scales = [picture.size[a] / (region[a + 2] - region[a]) for a in (0, 1)]
    for mark in marks:
        edges = [(edge - region[a % 2]) * scales[a % 2] for a, edge in enumerate(mark)]
        ImageDraw.Draw(marker).rectangle(edges, _MARKER)
    return ImageChops.multiply(picture.convert("RGB"), marker)


def picture_of(
    kind: str,
    place: Any,
    frame: int | None,
    longest: int,
    region: Edges = _WHOLE,
    marks: Sequence[Edges] = (),
    size: Size | None = None,
) -> bytes:
    """A JPEG with nothing of the file's metadata. It is stretched to `size`, if that is given."""
    picture = (_of_pdf if kind == "pdf" else _of_image)(place, frame, region, longest)
    picture = _marked(picture, region, marks) if marks else picture
    picture = picture.resize(size) if size else picture
    picture.info, file = {}, io.BytesIO()
    picture.save(file, "JPEG", quality=80)
    return file.getvalue()


def _sizes(images: list[Any]) -> Iterator[Size | None]:
    for image in images:
        size = None
        with suppress(Exception):  # one bad page leaves the others their sizes
            size = size_of(*image)
        yield size


if __name__ == "__main__":
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    asked = json.loads(sys.stdin.buffer.readline())
    if sys.argv[1] == "sizes":
        print(json.dumps(list(_sizes(asked))))
    else:
        sys.stdout.buffer.write(picture_of(**asked))
