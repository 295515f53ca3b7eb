"""The values in a PDF's form, each set after its printed label."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from libner.readers.formats.pdf.drawing import Drawing, annotations, bounds_of, is_shown
from libner.readers.formats.pdf.words import Frame
from libner.readers.layout.pages import Block, Line, enclosing, words_in
from libner.readers.spans import Edges

_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD_OR_FILE = 1 << 13 | 1 << 20  # a text field's flags
_FURTHEST_LABEL = 0.35  # of the page's width


class FilledField(NamedTuple):
    edges: Edges
    lines: list[str]


def is_open(page: pdfium.PdfPage, widget: Any) -> bool:
    """PDFium does not say whether a field's layer is on, so one in a layer stays closed."""
    is_text = raw.FPDFAnnot_GetFormFieldType(page.formenv, widget) == raw.FPDF_FORMFIELD_TEXTFIELD
    if is_text and raw.FPDFAnnot_GetFormFieldFlags(page.formenv, widget) & _PASSWORD_OR_FILE:
        return False
    return is_shown(widget) and not raw.FPDFAnnot_HasKey(widget, b"OC")


def filled_fields(page: pdfium.PdfPage, frame: Frame, drawing: Drawing) -> Iterator[FilledField]:
    for widget in annotations(page, raw.FPDF_ANNOT_WIDGET) if page.formenv else ():
        left, bottom, right, top = bounds = bounds_of(widget)
        is_on_page = left < right and bottom < top and frame.holds(bounds)
        if is_open(page, widget) and is_on_page and not drawing.redacts(bounds):
            value = "\n".join(_values(page.formenv, widget))
            if lines := [line for line in value.splitlines() if line.strip()]:
                yield FilledField(frame.shown(bounds), lines)


def _values(form: Any, widget: Any) -> list[str]:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _CHOICES:
        # The value of a choice may be a code; its label is what the reader sees.
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if chosen := [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, widget, at)]:
            return [_string(raw.FPDFAnnot_GetOptionLabel, form, widget, at) for at in chosen]
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD:
        return []
    return [_string(raw.FPDFAnnot_GetFormFieldValue, form, widget)]


def _string(get: Callable[..., int], *arguments: Any) -> str:
    size = get(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    get(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")


def with_values(blocks: list[Block], fields: list[FilledField]) -> list[Block]:
    """A page's blocks, cut after each label to let its field's value in."""
    if not fields:
        return blocks
    printed = [line for block in blocks for line in block.lines]
    values: dict[int, list[Block]] = {}  # by the word that they follow
    for edges, texts in sorted(
        fields, key=lambda field: (round(field.edges.top, 2), field.edges.left)
    ):
        height = (edges.bottom - edges.top) / len(texts)
        tops = (edges.top + row * height for row in range(len(texts)))
        values.setdefault(_label_end(printed, edges), []).extend(
            Block([Line(words_in(text, edges._replace(top=top, bottom=top + height)))], "cell")
            for text, top in zip(texts, tops, strict=True)
        )
    return values.get(0, []) + [part for block in blocks for part in _cut(block, values)]


def _label_end(lines: list[Line], field: Edges) -> int:
    """The identity of the word before a field on its line, or else of the last one over it."""
    left, above = [], []
    for line in lines:
        if not (edges := line.edges):
            continue
        middle = (edges.top + edges.bottom) / 2
        before = [w for w in line.words if w.edges and w.edges.left < field.left]
        if field.top < middle < field.bottom and (label := enclosing(w.edges for w in before)):
            if field.left - label.right < _FURTHEST_LABEL:
                left.append((label.right, id(before[-1])))
        elif middle <= field.top:
            is_over = edges.left < field.right and field.left < edges.right
            above.append((middle + (0.03 if is_over else 0), id(line.words[-1])))
    return max(left or above, default=(0, 0))[1]


def _cut(block: Block, values: dict[int, list[Block]]) -> Iterator[Block]:
    lines: list[Line] = []
    for line in block.lines:
        lines.append(Line([]))
        for word in line.words:
            lines[-1].words.append(word)
            if id(word) in values:
                yield Block(lines, "cell")
                yield from values[id(word)]
                lines = [Line([])]
    yield Block(lines, block.role, block.type_size)
