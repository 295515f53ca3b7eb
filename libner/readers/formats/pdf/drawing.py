"""What a PDF page draws beside its text: pictures, boxes over words, and layers that are off."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

_TEXT, _PATH = raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH
_DARK = 40  # of 255
_FAINTEST_INK = 40  # shades from the paper's
_PICTURE_SIZE = 800  # pixels
_FEWEST_INKED = 60  # of those pixels; a short word has more
_BANDS = 40  # down a page, so that a word is compared only with the boxes near it
_SMALLEST_COVER = 4  # points; anything thinner is a rule
_FEWEST_OUTLINES = 100  # segments of paths, for a page that may be lettered with them
_UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW

Rectangle = tuple[float, float, float, float]  # left, bottom, right, top, in points


class _Object(NamedTuple):
    handle: Any
    kind: int
    forms: tuple[Any, ...]  # those that hold it, outermost first
    matrix: pdfium.PdfMatrix

    @property
    def bounds(self) -> Rectangle:
        sides = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(self.handle, *sides)
        bounds: Rectangle = self.matrix.on_rect(*(side.value for side in sides))
        return bounds


class Drawing:
    """Make it before the page's text is loaded, since it takes hidden layers off the page."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page
        self._bounds: Rectangle = page.get_bbox()
        self._area = _area(self._bounds)
        self._objects = objects = list(_objects(page, (), pdfium.PdfMatrix()))
        self.redactions = self._marked_or_blacked_out()
        texts = [o for o in objects if o.kind == _TEXT]
        paths = [o for o in objects if o.kind == _PATH]
        boxes = [path for path in paths if texts and self._is_solid_box(path)]
        hidden = self._in_hidden_layers(texts + boxes, objects)
        self._turns = {_address(o.handle): turn for turn, o in enumerate(objects)}
        self._covers: dict[int, list[tuple[_Object, Rectangle]]] = defaultdict(list)  # by band
        for box in boxes:
            if _address(box.handle) not in hidden:
                _, bottom, _, top = bounds = box.bounds
                for band in range(self._band(bottom), self._band(top) + 1):
                    self._covers[band].append((box, bounds))
        self._texts_in_forms = {_address(text.handle): text.bounds for text in texts if text.forms}
        images = (_area(o.bounds) for o in objects if o.kind == raw.FPDF_PAGEOBJ_IMAGE)
        self.pictured = sum(images) / self._area if self._area else 0  # a share of the page
        self.is_scan = self.pictured > 0.5
        self.has_ocr = any(is_invisible(text.handle) for text in texts)
        segments = sum(raw.FPDFPath_CountSegments(path.handle) for path in paths)
        self.may_show_words = self.pictured > 0.02 or segments > _FEWEST_OUTLINES

    def placed(self, letter: Rectangle, text_object: Any) -> Rectangle:
        """PDFium misplaces replacement text inside a form, so the object's own box may be truer."""
        if not (held := self._texts_in_forms.get(_address(text_object))):
            return letter
        is_near = all(held[a] <= letter[a + 2] + 2 and letter[a] - 2 <= held[a + 2] for a in (0, 1))
        return letter if is_near else held

    def hide_text(self) -> None:
        _switch([o for o in self._objects if o.kind == _TEXT], False)

    def finest_picture(self) -> float:
        """Pixels to a point, among the pictures that are large enough to be a page's scan."""
        finest, width, height = 0.0, ctypes.c_uint(), ctypes.c_uint()
        for image in (o for o in self._objects if o.kind == raw.FPDF_PAGEOBJ_IMAGE):
            is_large = (area := _area(image.bounds)) > self._area / 100
            if is_large and raw.FPDFImageObj_GetImagePixelSize(image.handle, width, height):
                finest = max(finest, (width.value * height.value / area) ** 0.5)
        return finest

    def redacts(self, word: Rectangle) -> bool:
        return any(_hides(bounds, word) for bounds in self.redactions)

    def covers(self, word: Rectangle, text_object: Any) -> bool:
        """Whether a word is marked for redaction, painted over, or black on black."""
        if not (self._covers or self.redactions):
            return False
        near = self._covers.get(self._band((word[1] + word[3]) / 2), ())
        boxes = (box for box, bounds in near if _hides(bounds, word))
        return self.redacts(word) or any(self._blots(box, word, text_object) for box in boxes)

    def _blots(self, box: _Object, word: Rectangle, text_object: Any) -> bool:
        painted, written = (self._turns.get(_address(h), -1) for h in (box.handle, text_object))
        if painted < written:  # unless something between the two is the word's real ground
            between = (o for o in self._objects[painted + 1 : written] if o.kind != _TEXT)
            is_dark_on_dark = _is_dark(box.handle) and _is_dark(text_object)
            return is_dark_on_dark and not any(_hides(o.bounds, word) for o in between)
        if _is_dark(box.handle):
            return True
        # A table's shading may clip a word from the next cell, or have its text drawn again.
        left, _, right, _ = box.bounds
        is_over_most = left < (word[0] + word[2]) / 2 < right
        return is_over_most and self._last_drawn.get(self._objects[written].bounds, 0) < painted

    @cached_property
    def _last_drawn(self) -> dict[Rectangle, int]:
        """The last turn at which each place was written in. PDFium reads only the first."""
        return {o.bounds: turn for turn, o in enumerate(self._objects) if o.kind == _TEXT}

    def _marked_or_blacked_out(self) -> list[Rectangle]:
        """A reviewer's box or highlight is judged by its look, since its colour may mislead."""
        marked = _areas_of(self._page, raw.FPDF_ANNOT_REDACT)
        if not (drawn := _areas_of(self._page, raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_HIGHLIGHT)):
            return marked
        _switch(self._objects, False)
        with closing(_picture_of(self._page)) as picture:
            _switch(self._objects, True)
            is_black, placer = picture.to_numpy() < _DARK, picture.get_posconv(self._page)
            for area in drawn:
                xs, ys = zip(placer.to_bitmap(*area[:2]), placer.to_bitmap(*area[2:]), strict=True)
                left, top, right, bottom = (
                    max(0, end(axis)) for end in (min, max) for axis in (xs, ys)
                )
                pixels = is_black[top:bottom, left:right]
                marked += [area] if pixels.sum() > 0.6 * pixels.size else []
        return marked

    def _band(self, height: float) -> int:
        _, bottom, _, top = self._bounds
        return int(_BANDS * min(1, max(0, (height - bottom) / (top - bottom or 1))))

    def _is_solid_box(self, path: _Object) -> bool:
        fill, stroke = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path.handle, fill, stroke)
        if not fill.value or raw.FPDFPath_CountSegments(path.handle) not in (4, 5):
            return False
        left, bottom, right, top = bounds = path.bounds
        return (
            min(right - left, top - bottom) > _SMALLEST_COVER
            and _area(bounds) < self._area / 2  # or it is the page's ground
            and _is_upright(path)
            and raw.FPDFClipPath_CountPaths(raw.FPDFPageObj_GetClipPath(path.handle)) < 1
            and not any(map(raw.FPDFPageObj_HasTransparency, (path.handle, *path.forms)))
        )

    def _in_hidden_layers(self, wanted: list[_Object], objects: list[_Object]) -> set[int]:
        """PDFium heeds layers only when it paints, so each is painted alone to see if it shows."""
        layers = defaultdict(list)
        for member in wanted:
            if key := (*map(_address, member.forms), *_layer_marks(member.handle)):
                layers[key].append(member)
        if not layers:
            return set()
        _switch(objects, False)
        hidden = [member for layer in layers.values() if self._is_off(layer) for member in layer]
        _switch(objects, True)
        _switch(hidden, False)
        return {_address(member.handle) for member in hidden}

    def _is_off(self, layer: list[_Object]) -> bool:
        # The text that OCR lays over a scan paints nothing even when its layer is on.
        inked = next(filter(self._has_ink, layer), None)
        return inked is not None and not self._shows([inked]) and not self._shows(layer)

    def _has_ink(self, member: _Object) -> bool:
        if member.kind != _TEXT:
            return True
        if is_invisible(member.handle) or _area(member.bounds) > self._area:
            return False
        scale = min(1, 3000 / max(1, *self._page.get_size()))
        picture = raw.FPDFTextObj_GetRenderedBitmap(
            self._page.pdf, self._page, member.handle, scale
        )
        if not picture:
            return False
        try:
            size = raw.FPDFBitmap_GetStride(picture) * raw.FPDFBitmap_GetHeight(picture)
            return any(ctypes.string_at(raw.FPDFBitmap_GetBuffer(picture), size))
        finally:
            raw.FPDFBitmap_Destroy(picture)

    def _shows(self, members: list[_Object]) -> bool:
        _switch(members, True)
        picture = self._page.render(
            scale=400 / max(self._page.get_size()),
            fill_color=(0, 0, 0, 0),
            draw_annots=False,
            may_draw_forms=False,
        )
        _switch(members, False)
        with closing(picture):
            return bool(picture.to_numpy().any())


def annotations(page: pdfium.PdfPage, *subtypes: int) -> Iterator[Any]:
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, at):
            try:
                if raw.FPDFAnnot_GetSubtype(annotation) in subtypes:
                    yield annotation
            finally:
                raw.FPDFPage_CloseAnnot(annotation)


def bounds_of(annotation: Any) -> Rectangle:
    box = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, box)
    return _around([box.left, box.right], [box.bottom, box.top])


def is_shown(annotation: Any) -> bool:
    return not raw.FPDFAnnot_GetFlags(annotation) & _UNSHOWN


def is_blank(page: pdfium.PdfPage) -> bool:
    """Whether it shows only paper, but for specks and the shadows at a scan's edges."""
    with closing(_picture_of(page)) as picture:
        pixels = picture.to_numpy()
        rows, columns = (size // 16 for size in pixels.shape[:2])
        inner = pixels[rows : -rows or None, columns : -columns or None].astype(int)
    return bool((abs(inner - inner.mean()) > _FAINTEST_INK).sum() < _FEWEST_INKED)


def font_of(text_object: Any) -> int:
    return _address(raw.FPDFTextObj_GetFont(text_object))


def is_invisible(text_object: Any) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(text_object) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _hides(cover: Rectangle, word: Rectangle) -> bool:
    """Whether it lies over most of a letter or more."""
    width = min(cover[2], word[2]) - max(cover[0], word[0])
    if width <= 0 or (height := min(cover[3], word[3]) - max(cover[1], word[1])) <= 0:
        return False
    return min(width, height) > 0.45 * min(word[2] - word[0], word[3] - word[1])


def _areas_of(page: pdfium.PdfPage, *subtypes: int) -> list[Rectangle]:
    """What such annotations lie on: each line that they mark, or else their whole box."""
    areas = []
    for annotation in annotations(page, *subtypes):
        q = raw.FS_QUADPOINTSF()
        areas += [
            _around([q.x1, q.x2, q.x3, q.x4], [q.y1, q.y2, q.y3, q.y4])
            for at in range(raw.FPDFAnnot_CountAttachmentPoints(annotation))
            if raw.FPDFAnnot_GetAttachmentPoints(annotation, at, q)
        ] or [bounds_of(annotation)]
    return areas


def _picture_of(page: pdfium.PdfPage) -> pdfium.PdfBitmap:
    scale = _PICTURE_SIZE / max(1, *page.get_size())
    return page.render(scale=scale, grayscale=True, may_draw_forms=False)


def _objects(parent: Any, forms: tuple[Any, ...], matrix: pdfium.PdfMatrix) -> Iterator[_Object]:
    """Everything but the forms that group it, in the order of drawing."""
    count = raw.FPDFFormObj_CountObjects if forms else raw.FPDFPage_CountObjects
    get = raw.FPDFFormObj_GetObject if forms else raw.FPDFPage_GetObject
    for at in range(count(parent)):
        handle = get(parent, at)
        if (kind := raw.FPDFPageObj_GetType(handle)) == raw.FPDF_PAGEOBJ_FORM:
            yield from _objects(handle, (*forms, handle), _matrix(handle).multiply(matrix))
        else:
            yield _Object(handle, kind, forms, matrix)


def _matrix(handle: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _is_upright(path: _Object) -> bool:
    """Whether its corners are those of a rectangle that lies square on the page."""
    matrix, corners = _matrix(path.handle).multiply(path.matrix), set()
    x, y = ctypes.c_float(), ctypes.c_float()
    for at in range(raw.FPDFPath_CountSegments(path.handle)):
        raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(path.handle, at), x, y)
        corners.add(tuple(round(value, 1) for value in matrix.on_point(x.value, y.value)))
    return len(corners) == 4 and all(len(set(axis)) == 2 for axis in zip(*corners, strict=True))


def _layer_marks(handle: Any) -> Iterator[int]:
    for at in range(raw.FPDFPageObj_CountMarks(handle)):
        mark = raw.FPDFPageObj_GetMark(handle, at)
        name = (ctypes.c_ushort * 3)()
        raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), ctypes.c_ulong())
        if name[:] == [*b"OC\0"]:
            yield _address(mark)


def _switch(members: list[_Object], is_on: bool) -> None:
    for member in members:
        raw.FPDFPageObj_SetIsActive(member.handle, is_on)


def _is_dark(handle: Any) -> bool:
    channels = [ctypes.c_uint() for _ in range(4)]
    is_known = raw.FPDFPageObj_GetFillColor(handle, *channels)
    return bool(is_known) and max(channel.value for channel in channels[:3]) < _DARK


def _address(handle: Any) -> int:
    return ctypes.addressof(handle.contents) if handle else 0


def _around(xs: list[float], ys: list[float]) -> Rectangle:
    return min(xs), min(ys), max(xs), max(ys)


def _area(bounds: Rectangle) -> float:
    left, bottom, right, top = bounds
    return (right - left) * (top - bottom)
