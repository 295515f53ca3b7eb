"""From the words of a PDF page to lines and blocks in reading order."""

from collections import Counter
from contextlib import closing
from itertools import pairwise
from statistics import median

import pypdfium2 as pdfium

from libner.readers.columns import Placed, reading_order
from libner.readers.formats.pdf_words import Characters, Token
from libner.readers.pages import Block, Line, Word, enclosing
from libner.readers.spans import Edges

_WIDEST_SPACE = 1.0  # in line heights; a wider gap may part columns or cells


def blocks_of(page: pdfium.PdfPage) -> list[Block]:
    with closing(page.get_textpage()) as text_page:
        characters = Characters(page, text_page)
        tokens = list(characters.tokens())
        is_hidden = characters.are_hidden()
    if not tokens:
        return []
    usual_turns = Counter(token.quarter_turns for token in tokens).most_common(1)[0][0]
    aspect = characters.aspect(usual_turns)
    upright = [token for token in tokens if token.quarter_turns == usual_turns]
    if is_hidden or _vary_in_size(upright):
        # OCR has put a scan's words in order already, and only guessed at their sizes.
        blocks = _blocks(_lines([token._replace(type_size=1) for token in upright], aspect))
    else:
        blocks = _blocks(reading_order(_lines(upright, aspect)))
    sideways = [token for token in tokens if token.quarter_turns != usual_turns]
    return blocks + [_sideways_block(placed.line) for placed in _lines(sideways, 1 / aspect)]


def _vary_in_size(tokens: list[Token]) -> bool:
    changes = sum(one.type_size != other.type_size for one, other in pairwise(tokens))
    return changes > 20 + len(tokens) / 3


def _sideways_block(line: Line) -> Block:
    is_stamp = line.edges is not None and (line.edges.right < 0.1 or line.edges.left > 0.9)
    return Block([line], "margin" if is_stamp else "aside")


def _lines(tokens: list[Token], aspect: float) -> list[Placed]:
    """Runs of words that were drawn one after another along a line, without a wide gap."""
    runs: list[list[Token]] = []
    for token in tokens:
        if runs and _follows(runs[-1], token, aspect):
            runs[-1].append(token)
        else:
            runs.append([token])
    return [
        Placed(
            Line([Word(token.text, token.edges) for token in run]),
            enclosing(token.upright for token in run) or run[0].upright,
            _type_size(run),
            drawn,
        )
        for drawn, run in enumerate(runs)
    ]


def _type_size(run: list[Token]) -> float:
    """The largest, since small capitals are smaller; but a lone letter may be a drop cap."""
    return max([token.type_size for token in run if len(token.text) > 1] or [run[0].type_size])


def _follows(run: list[Token], token: Token, aspect: float) -> bool:
    before, after = run[-1].upright, token.upright
    if not _on_one_line(before, after) or after.right < before.left:
        return False
    height = max(before.bottom - before.top, after.bottom - after.top) * aspect
    is_list_mark = len(run) == 1 and len(run[0].text) <= 3 and not run[0].text.isalpha()
    return after.left - before.right < _WIDEST_SPACE * height * (3 if is_list_mark else 1)


def _on_one_line(one: Edges, other: Edges) -> bool:
    shared = min(one.bottom, other.bottom) - max(one.top, other.top)
    return shared >= min(one.bottom - one.top, other.bottom - other.top) / 2


def _blocks(lines: list[Placed]) -> list[Block]:
    lines = _rejoined(lines)
    steps = [below.edges.bottom - above.edges.bottom for above, below in pairwise(lines)]
    usual_step = median([step for step in steps if step > 0] or [0])
    groups = [lines[:1]]
    for above, below in pairwise(lines):
        if not _in_one_block(above, below, usual_step):
            groups.append([])
        groups[-1].append(below)
    return [
        Block([placed.line for placed in group], "body", median(p.type_size for p in group))
        for group in groups
    ]


def _rejoined(lines: list[Placed]) -> list[Placed]:
    """A gap that turned out to be no gutter is a wide space in a justified line, or parts cells."""
    joined: list[Placed] = []
    for placed in lines:
        last = joined[-1] if joined else None
        if last and _is_wide_space(last.edges, placed.edges):
            last.line.words += placed.line.words
            joined[-1] = last._replace(edges=enclosing((last.edges, placed.edges)) or last.edges)
        else:
            joined.append(placed)
    return joined


def _is_wide_space(before: Edges, after: Edges) -> bool:
    gap = after.left - before.right
    return _on_one_line(before, after) and -0.01 < gap < 3 * (after.bottom - after.top)


def _in_one_block(above: Placed, below: Placed, usual_step: float) -> bool:
    a, b = above.edges, below.edges
    height = max(a.bottom - a.top, b.bottom - b.top)
    widest_step = max(1.4 * height, min(1.25 * usual_step, 2.6 * height))
    if not 0 < b.bottom - a.bottom <= widest_step or b.left > a.right or a.left > b.right:
        return False
    sizes = above.type_size, below.type_size
    return min(sizes) > 0.9 * max(sizes) or below.line.text[:1].islower()
