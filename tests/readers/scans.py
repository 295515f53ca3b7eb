"""Small page images, and a recogniser that needs no run."""

import io
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from libner.readers.ocr.languages import Languages
from libner.readers.ocr.tesseract import read_image

INSTALLED = frozenset({"eng", "deu", "frk"})


def page(text):
    image = Image.new("L", (600, 200), 255)
    ImageDraw.Draw(image).text((60, 80), text, font=ImageFont.load_default(32))
    return image


def saved(image, form="PNG", **options):
    file = io.BytesIO()
    image.save(file, form, **options)
    return file.getvalue()


def scan(text, form="PNG"):
    return saved(page(text), form)


def leaves(*texts, form="TIFF"):
    first, *rest = map(page, texts)
    return saved(first, form, save_all=True, append_images=rest)


class Tesseract:
    read_image = staticmethod(cache(read_image))

    def __init__(self, **languages):
        self.languages, self.models = Languages(INSTALLED, **languages), []

    def recognise(self, scans, models):
        self.models.append(models)
        images = ((one.number, one.image()) for one in scans)
        return {n: self.read_image(i, models) if isinstance(i, bytes) else i for n, i in images}
