"""A PDF page as a picture for OCR, which shows nothing that is marked for redaction."""

from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image

from libner.readers.formats.pdf.drawing import Drawing
from libner.readers.source import Limits

_POINTS_PER_INCH = 72
_USUAL_SCALE = 300 / _POINTS_PER_INCH
# In pixels along the longer side.
_FINE_ENOUGH = 2000
_LARGEST_ENLARGEMENT = 3500
_NEVER_TOO_FINE = 5000


def _scale(page: pdfium.PdfPage, drawing: Drawing, limits: Limits) -> float:
    """A scan keeps its own pixels, since the size of its page is often made up."""
    width, height = (max(1.0, side) for side in page.get_size())
    longer, scale = max(width, height), drawing.finest_picture()
    if scale * longer < _FINE_ENOUGH:
        scale = min(max(_USUAL_SCALE, _FINE_ENOUGH / longer), _LARGEST_ENLARGEMENT / longer)
    scale = min(scale, max(2 * _USUAL_SCALE, _NEVER_TOO_FINE / longer))
    largest = (limits.megapixels * 1_000_000 / (width * height)) ** 0.5
    return float(min(scale, largest) * (1 - 1e-6))  # or rounding up would add a row, and blur all


def rendered(page: pdfium.PdfPage, limits: Limits, without_text: bool) -> Image.Image:
    drawing = Drawing(page)
    if without_text:
        drawing.hide_text()
    scale = _scale(page, drawing, limits)
    with closing(page.render(scale=scale, grayscale=True, may_draw_forms=False)) as bitmap:
        picture: Image.Image = bitmap.to_pil().convert("L")
        placer = bitmap.get_posconv(page)
        for area in drawing.redactions:
            xs, ys = zip(placer.to_bitmap(*area[:2]), placer.to_bitmap(*area[2:]), strict=True)
            picture.paste(255, (min(xs), min(ys), max(xs) + 1, max(ys) + 1))
    dots = round(scale * _POINTS_PER_INCH)
    picture.info = {"dpi": (dots, dots)} if 150 <= dots <= 1200 else {}
    return picture
