"""From printed pages to spans: running heads dropped, sentences running on over every turn."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import count
from typing import NamedTuple

from libner.readers.layout.line_numbers import drop_line_numbers, end_numbers
from libner.readers.layout.pages import (
    Block,
    Line,
    Role,
    Sheet,
    ends_broken,
    ends_sentence,
    is_entry,
    running_words,
    split_paragraphs,
)
from libner.readers.spans import PARAGRAPH_END, Folio, Span

_LINES_PER_EDGE = 4
_MARGIN = 0.22  # of the page's height
_NEARBY_PAGES = 2  # left and right pages often differ
_ROMAN = r"(?=[ivxl])l?x{0,3}(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[( ]*(?:[Pp]age |PAGE |p\. ?)?(\d{{1,3}}|{_ROMAN})(?: of \d+)?[-–—\]). ]*"
)
_ROWS_OF_A_COLUMN = 12  # lines within which its next number is looked for

_FOOTNOTE = re.compile(r"(?:\[?\d{1,3}[\].)]?|[*†‡§¹²³⁴-⁹]+) ?[A-Z“\"‘]")
_FOOTNOTE_RULE = re.compile(r"[-—_─]{4,}")
_CAPTION = re.compile(r"(?:Fig(?:ure|\.)|Table|Plate) [\dIVX]+\b", re.IGNORECASE)
_CENTRED = 10  # characters of indentation
_SMALLER_TYPE = 0.93
_PAGES_TO_WAIT = 2  # for the rest of a sentence, since a plate may come between


class _Candidate(NamedTuple):
    line: Line
    key: str  # what stays the same from page to page
    depth: int  # 0 for the outermost line
    is_counted: bool  # its number belongs to a list or a table


def drop_running_heads(sheets: list[Sheet]) -> None:
    """Remove them, and label pages with the numbers found there."""
    drop_line_numbers(sheets)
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
    if placed := [(line.edges, line) for line in lines if line.edges]:
        lines = [line for _, line in sorted(placed, key=lambda pair: pair[0].top)]
    return _candidates(lines, 0), _candidates(lines[::-1], 1)


def _candidates(lines: list[Line], side: int) -> list[_Candidate]:
    return [
        _Candidate(
            line,
            "".join(filter(str.isalpha, line.text[:200].casefold())),
            depth,
            _is_counted(line, lines[: depth + _ROWS_OF_A_COLUMN]),
        )
        for depth, line in enumerate(lines[:_LINES_PER_EDGE])
        if not line.edges or (1 - line.edges.top if side else line.edges.bottom) < _MARGIN
    ]


def _is_counted(line: Line, nearby: list[Line]) -> bool:
    """Whether its number is one of a column of numbers."""
    if (a := line.edges) and _PAGE_NUMBER.fullmatch(line.text[:30]):
        return any(
            a.left < b.right
            and b.left < a.right
            and 0 < abs(a.top - b.top) < 3 * (a.bottom - a.top)
            for near in nearby
            if (b := near.edges) and _PAGE_NUMBER.fullmatch(near.text[:30])
        )
    return any(
        (one.side == other.side and abs(one.place - other.place) < 0.03 and other.is_apart)
        and bool(one.rest.words) == bool(other.rest.words)
        and (bool(one.rest.words) or abs(one.value - other.value) == 1)
        for one in end_numbers(line)
        for near in nearby
        if near is not line
        for other in end_numbers(near)
    )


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
    if candidate.is_counted:
        return False
    if len(line.text) < 30 and _PAGE_NUMBER.fullmatch(line.text):
        return True
    is_title = running_words(line.text) < 4 and not ends_broken(line.text)
    return side == 0 and candidate.depth == 0 and is_title and _number_apart(line) is not None


def _number_apart(line: Line) -> str | None:
    """A page number at either end of a line, set well apart from the title beside it."""
    if line.edges and len(line.words) < 3:
        return None
    apart = (n.value for n in end_numbers(line) if n.is_apart and n.rest.words and n.value < 1000)
    return next(map(str, apart), None)


def _alike(one: _Candidate, other: _Candidate) -> bool:
    a, b = one.line.edges, other.line.edges
    if (a and b and abs(a.top - b.top) > 0.03) or ends_broken(one.line.text):
        return False
    if one.key == other.key:
        is_number = not one.key and one.line.text.strip("-–—[]. ").isdigit()
        return len(one.key) > 2 or (is_number and not one.is_counted)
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


class _Passage(NamedTuple):
    """A paragraph, or as much of it as stands in one block."""

    lines: list[Line]
    folio: Folio
    role: Role
    type_size: float | None
    opens_block: bool


def spans_of_pages(sheets: list[Sheet], find_running_heads: bool = True) -> list[Span]:
    for block in (block for sheet in sheets for block in sheet.blocks):
        lines = (Line([w for w in line.words if w.text], line.indent) for line in block.lines)
        block.lines = [line for line in lines if line.words]
    if find_running_heads:
        drop_running_heads(sheets)
    spans: list[Span] = []
    line_numbers = count()
    for paragraph in _run_on(passage for sheet in sheets for passage in _passages(sheet)):
        for passage in paragraph:
            for line in passage.lines:
                spans += _spans_of_line(line, passage.folio, next(line_numbers))
        spans.append(PARAGRAPH_END)
    return spans


def _spans_of_line(line: Line, folio: Folio, number: int) -> list[Span]:
    ends = [" "] * (len(line.words) - 1) + ["\n"]
    return [
        Span(word.text + end, word.name, folio, word.edges, number)
        for word, end in zip(line.words, ends, strict=True)
    ]


def _passages(sheet: Sheet) -> Iterator[_Passage]:
    folio = Folio(sheet.number, sheet.label, sheet.image)
    for block in _with_footnotes_marked(sheet.blocks):
        if block.role != "margin":
            for at, paragraph in enumerate(split_paragraphs(block.lines)):
                yield _Passage(paragraph, folio, block.role, block.type_size, at == 0)


def _with_footnotes_marked(blocks: list[Block]) -> Iterator[Block]:
    """Without coordinates, what follows a rule low on the page is its footnotes."""
    for at, block in enumerate(blocks):
        for row, line in enumerate(block.lines):
            is_rule = line.indent < _CENTRED and _FOOTNOTE_RULE.fullmatch(line.text)
            if is_rule and not line.edges and (at or row) and at >= len(blocks) // 2:
                yield Block(block.lines[:row], block.role)
                yield Block(block.lines[row + 1 :], "aside")
                yield from (Block(later.lines, "aside") for later in blocks[at + 1 :])
                return
        yield block


def _run_on(passages: Iterable[_Passage], in_asides: bool = False) -> Iterator[list[_Passage]]:
    """Paragraphs. Notes and captions that interrupt one come after it."""
    paragraph: list[_Passage] = []
    waiting: list[_Passage] = []
    for passage in passages:
        if paragraph and not in_asides and _interrupts(paragraph[-1], passage, waiting):
            waiting.append(passage)
            continue
        if paragraph and not _continues(paragraph[-1], passage):
            yield paragraph
            yield from _run_on(waiting, in_asides=True)
            paragraph, waiting = [], []
        paragraph.append(passage)
    if paragraph:
        yield paragraph
        yield from _run_on(waiting, in_asides=True)


def _is_unfinished(passage: _Passage) -> bool:
    last = passage.lines[-1].text
    if passage.role in ("heading", "cell") or ends_sentence(last):
        return False
    ending = " ".join(line.text for line in passage.lines[-3:])
    return ends_broken(last) or (running_words(ending) > 0 and len(ending.split()) > 2)


def _interrupts(before: _Passage, passage: _Passage, waiting: list[_Passage]) -> bool:
    if before.role == "aside" or passage.folio.number > before.folio.number + _PAGES_TO_WAIT:
        return False
    if not _is_unfinished(before):
        return False
    if passage.role == "aside" or (waiting and not passage.opens_block):
        return True
    if (passage.type_size or 1) < _SMALLER_TYPE * (before.type_size or 1):
        return True
    first = passage.lines[0].text
    is_footnote = passage.folio == before.folio and _FOOTNOTE.match(first)
    is_speck = not any(map(str.isalnum, first)) and len(passage.lines) == 1
    return passage.opens_block and bool(is_footnote or is_speck or _CAPTION.match(first))


def _continues(before: _Passage, passage: _Passage) -> bool:
    last, first = before.lines[-1], passage.lines[0]
    if (name := last.words[-1].name) and name.runs_on and name is first.words[0].name:
        return True
    if not passage.opens_block or passage.role != before.role or not _is_unfinished(before):
        return False
    if ends_broken(last.text) or first.text[:1].islower():
        return True
    sizes = before.type_size or 1, passage.type_size or 1
    is_heading = is_entry(first.text) and not ends_sentence(first.text) and len(passage.lines) == 1
    if min(sizes) < _SMALLER_TYPE * max(sizes) or is_heading or first.text.isupper():
        return False
    is_next_column = bool(last.edges and first.edges and first.edges.left >= last.edges.right)
    return passage.folio != before.folio or (is_next_column and len(before.lines) > 1)
