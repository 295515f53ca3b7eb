"""Shares out the words of a newspaper's pages among its articles, each word once."""

from itertools import groupby
from typing import NamedTuple

from libner.readers.pages import Block, Line, Sheet, Word

# Fewer legible words than these, outside any article, are a masthead or are specks.
_FEWEST_BEFORE_ARTICLES = 50
_FEWEST_AFTER_AN_ARTICLE = 3


class Area(NamedTuple):
    file: str
    first: str | None  # the ID of a word, line or block; None for the whole page
    last: str | None


class _PlacedWord(NamedTuple):
    block: Block
    line: Line
    word: Word


class _Page:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._words = [
            _PlacedWord(b, li, w) for b in sheet.blocks for li in b.lines for w in li.words
        ]
        self._owners: list[int | None] = [None] * len(self._words)
        self.has_articles = False

    def claim(self, area: Area, article: int) -> list[_PlacedWord]:
        anchors = self.sheet.anchors
        first = anchors.get(area.first) if area.first else range(len(self._words))
        if first is None:
            return []
        extent = range(first.start, anchors.get(area.last or "?", first).stop)
        free = [at for at in extent if self._owners[at] is None]
        for at in free:
            self._owners[at], self.has_articles = article, True
        return [self._words[at] for at in free]

    def strays(self) -> list[tuple[int, list[_PlacedWord]]]:
        """Text that the maker's segmentation missed, each run with the article beside it."""
        found = []
        neighbour = next((owner for owner in self._owners if owner is not None), None)
        fewest = _FEWEST_BEFORE_ARTICLES
        for owner, run in groupby(
            zip(self._owners, self._words, strict=True), lambda pair: pair[0]
        ):
            words = [placed for _, placed in run if placed.block.role != "margin"]
            if owner is not None:
                neighbour, fewest = owner, _FEWEST_AFTER_AN_ARTICLE
            elif neighbour is not None and _legible(words) >= fewest:
                found.append((neighbour, words))
        return found


def share_out(
    sheets: dict[str, Sheet], articles: list[list[Area]]
) -> tuple[list[list[Sheet]], list[Sheet]]:
    """Each article's parts of pages, and the pages on which there is no article."""
    pages = {file: _Page(sheet) for file, sheet in sheets.items()}
    shares: list[list[Sheet]] = [[] for _ in articles]
    for article, areas in enumerate(articles):
        for file, on_page in groupby(areas, key=lambda area: area.file):
            page = pages.get(file)
            if page and (words := [word for area in on_page for word in page.claim(area, article)]):
                shares[article].append(_excerpt(page.sheet, words))
    for page in pages.values():
        for article, words in page.strays():
            shares[article].append(_excerpt(page.sheet, words))
    return shares, [page.sheet for page in pages.values() if not page.has_articles]


def _legible(words: list[_PlacedWord]) -> int:
    return sum(len(placed.word.text) > 2 and placed.word.text.isalpha() for placed in words)


def _excerpt(sheet: Sheet, words: list[_PlacedWord]) -> Sheet:
    blocks = []
    for _, group in groupby(words, key=lambda placed: id(placed.block)):
        in_block = list(group)
        by_line = groupby(in_block, key=lambda placed: id(placed.line))
        lines = [Line([placed.word for placed in in_line]) for _, in_line in by_line]
        role = in_block[0].block.role  # what an article claims is no running head
        blocks.append(Block(lines, "body" if role == "margin" else role))
    return Sheet(sheet.number, sheet.label, blocks)
