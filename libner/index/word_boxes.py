"""Where each word stands on a page that has an image, so that a match can be boxed on it."""

import struct
import zlib
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import Connection, select

from libner.documents import Box, Layout
from libner.index.tables import word_boxes

# Start, length and line, each from the word before where that packs better; then four edges.
_WORD = struct.Struct("<iIi4H")
_STEPS = 10_000  # across a page


def rows_of(document_id: int, layout: Layout) -> Iterator[tuple[int, int, str]]:
    if not (pictured := {page.number for page in layout.pages if page.image}):
        return
    packed, before = defaultdict[int, bytearray](bytearray), dict[int, tuple[int, int]]()
    for page, start, end, line, *edges in layout.words():
        if page in pictured:
            last_start, last_line = before.get(page, (0, 0))
            steps = (round(_STEPS * min(1, max(0, edge))) for edge in edges)
            packed[page] += _WORD.pack(start - last_start, end - start, line - last_line, *steps)
            before[page] = start, line
    for page, words in packed.items():
        yield document_id, page, b64encode(zlib.compress(words)).decode()


def layout_of(connection: Connection, document_id: int, page: int) -> Layout:
    """Of that page's words alone. It is empty if their places are not known."""
    wanted = select(word_boxes.c.words).filter_by(document_id=document_id, page=page)
    layout, start, line = Layout(), 0, 0
    for words in connection.scalars(wanted):
        for step, length, lines, *edges in _WORD.iter_unpack(zlib.decompress(b64decode(words))):
            start, line = start + step, line + lines
            left, top, right, bottom = (edge / _STEPS for edge in edges)
            box = Box(page, left, top, right - left, bottom - top)
            layout.add_word(start, start + length, line, box)
    return layout
