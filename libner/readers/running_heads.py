"""Running heads, footers and page numbers that the source does not mark as such."""

import re
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from libner.readers.pages import Line, Sheet
from libner.readers.paragraphs import ends_broken

_LINES_PER_EDGE = 4
_MARGIN = 0.22  # of the page's height
_NEARBY_PAGES = 2  # left and right pages often differ
_ROMAN = r"(?=[ivxl])l?x{0,3}(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[( ]*(?:[Pp]age |PAGE |p\. ?)?(\d{{1,3}}|{_ROMAN})(?: of \d+)?[-–—\]). ]*"
)
_NUMBER_APART = re.compile(r"\A(\d{1,3})\s{3,}\S|\S\s{3,}(\d{1,3})\Z")


class _Candidate(NamedTuple):
    line: Line
    key: str  # what stays the same from page to page
    depth: int  # 0 for the outermost line


def drop_running_heads(sheets: list[Sheet]) -> None:
    """Remove them, and label pages with the numbers found there."""
    edges = [_edge_lines(sheet) for sheet in sheets]
    heads = [_heads_of(at, edges) for at in range(len(sheets))]
    totals = [sum(len(block.lines) for block in sheet.blocks) for sheet in sheets]
    emptied = sum(0 < total <= len(lines) for total, lines in zip(totals, heads, strict=True))
    if emptied > sum(map(bool, totals)) / 2:  # then it is the pages that are alike
        return
    printed = [_printed_numbers(sheet, lines) for sheet, lines in zip(sheets, heads, strict=True)]
    for at, (sheet, lines) in enumerate(zip(sheets, heads, strict=True)):
        sheet.label = _counted_label(at, printed) or sheet.label or _lone_label(printed[at], lines)
        dropped = set(map(id, lines))
        for block in sheet.blocks:
            block.lines = [line for line in block.lines if id(line) not in dropped]


def _edge_lines(sheet: Sheet) -> tuple[list[_Candidate], list[_Candidate]]:
    """The lines at the top and at the bottom, outermost first."""
    lines = [line for block in sheet.blocks if block.role != "margin" for line in block.lines]
    top, bottom = lines, lines[::-1]
    if placed := [(line.edges, line) for line in lines if line.edges]:
        placed.sort(key=lambda pair: pair[0].top)
        top = [line for edges, line in placed if edges.bottom < _MARGIN]
        bottom = [line for edges, line in reversed(placed) if edges.top > 1 - _MARGIN]
    return _candidates(top), _candidates(bottom)


def _candidates(lines: list[Line]) -> list[_Candidate]:
    return [
        _Candidate(line, "".join(filter(str.isalpha, line.text[:200].casefold())), depth)
        for depth, line in enumerate(lines[:_LINES_PER_EDGE])
    ]


def _heads_of(at: int, edges: list[tuple[list[_Candidate], list[_Candidate]]]) -> list[Line]:
    nearby = edges[max(0, at - _NEARBY_PAGES) : at] + edges[at + 1 : at + 1 + _NEARBY_PAGES]
    heads: dict[int, Line] = {}
    for side in (0, 1):
        others = [other for page in nearby for other in page[side]]
        kept: Line | None = None
        for candidate in edges[at][side]:
            if kept and not _side_by_side(kept, candidate.line):
                break  # the body has begun
            if _is_numbering(candidate, side) or any(_alike(candidate, o) for o in others):
                heads[id(candidate.line)] = candidate.line
            else:
                kept = kept or candidate.line
    return list(heads.values())


def _side_by_side(one: Line, other: Line) -> bool:
    a, b = one.edges, other.edges
    return bool(a and b and a.top < b.bottom and b.top < a.bottom)


def _is_numbering(candidate: _Candidate, side: int) -> bool:
    line = candidate.line
    if len(line.text) < 30 and _PAGE_NUMBER.fullmatch(line.text):
        return True
    return side == 0 and candidate.depth == 0 and _number_apart(line) is not None


def _number_apart(line: Line) -> str | None:
    """A page number at either end of a line, set well apart from the title beside it."""
    if match := _NUMBER_APART.search(line.text[:200]):
        return match[1] or match[2]
    if len(line.words) < 3 or not line.edges:
        return None
    character = (line.edges.right - line.edges.left) / len(line.text)
    pairs = list(pairwise(line.words))
    for word, (left, right) in ((line.words[0], pairs[0]), (line.words[-1], pairs[-1])):
        gap = right.edges.left - left.edges.right if left.edges and right.edges else 0
        if re.fullmatch(r"\d{1,3}", word.text) and gap > 2.5 * character:
            return word.text
    return None


def _alike(one: _Candidate, other: _Candidate) -> bool:
    a, b = one.line.edges, other.line.edges
    if (a and b and abs(a.top - b.top) > 0.03) or ends_broken(one.line.text):
        return False
    if one.key == other.key:
        return len(one.key) > 2 or (not one.key and one.line.text.strip("-–—[]. ").isdigit())
    if one.depth or other.depth or min(len(one.key), len(other.key)) < 12:
        return False
    # OCR reads the same head a little differently on each page; it is not set like a sentence.
    words = one.line.text.split()
    if 2 * sum(word.islower() for word in words) > len(words):
        return False
    matcher = SequenceMatcher(None, one.key, other.key, autojunk=False)
    return matcher.quick_ratio() > 0.88 and matcher.ratio() > 0.88


def _printed_numbers(sheet: Sheet, heads: list[Line]) -> list[int]:
    lines = heads + [line for b in sheet.blocks if b.role == "margin" for line in b.lines]
    return [int(n) for line in lines for n in re.findall(r"\b[1-9]\d{0,5}\b", line.text[:200])]


def _counted_label(at: int, printed: list[list[int]]) -> str | None:
    """The number that counts up with the pages."""
    for step in (-1, 1):
        other = printed[at + step] if 0 <= at + step < len(printed) else []
        for number in printed[at]:
            if number + step in other and other.count(number) < printed[at].count(number):
                return str(number)
    return None


def _lone_label(printed: list[int], heads: list[Line]) -> str | None:
    for line in heads:
        match = _PAGE_NUMBER.fullmatch(line.text[:30])
        if label := match[1] if match else _number_apart(line):
            return label
    return str(printed[0]) if len(printed) == 1 and not heads else None
