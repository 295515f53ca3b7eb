"""Which of an item's documents are copies of one work, and which copy is the best."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from libner.documents import Document
from libner.readers.items.layouts import Member

# Edited text, then words with their places on the page, then what is only text.
_BEST_FIRST = (
    "tei",
    "jats",
    "mets",
    "alto",
    "page",
    "djvu",
    "hocr",
    "abbyy",
    "pdf",
    "docx",
    "epub",
)
_LAST = ("image", "xml", "text")
_FORMS_OF_A_SCAN = {"alto", "page", "djvu", "hocr", "abbyy", "pdf", "text"}
_CHARACTERS_COMPARED = 200_000
# Of the shorter one's pairs of words, for files of one name and of two. OCR errors spoil many.
_SHARED_BY_NAMESAKES, _SHARED_BY_OTHERS = 0.7, 0.9
_FEWEST_WORDS_MISSED = 50


@dataclass(eq=False)
class Copy:
    member: Member
    document: Document
    is_held: bool = False

    @cached_property
    def words(self) -> int:
        return self.document.words

    @cached_property
    def pairs(self) -> set[int]:
        words = re.findall(r"\w+", self.document.text[:_CHARACTERS_COMPARED].casefold())
        return set(map(hash, pairwise(["", *words])))

    def falls_short_of(self, other: "Copy") -> bool:
        return other.words - self.words > max(self.words, _FEWEST_WORDS_MISSED)


def _are_one_work(one: Copy, other: Copy, in_item: bool) -> bool:
    """Where the names leave any doubt, the text decides."""
    is_namesake = one.member.work == other.member.work
    if is_namesake and (one.member.is_derived or other.member.is_derived):
        return True
    formats = {one.document.format, other.document.format}
    if one.member.is_closed != other.member.is_closed or not (
        in_item or formats <= _FORMS_OF_A_SCAN
    ):
        return False
    if len(formats) == 1:  # two drafts are two works
        return in_item and one.document.text == other.document.text
    if one.falls_short_of(other) or other.falls_short_of(one):
        return False
    share = len(one.pairs & other.pairs) / max(1, min(len(one.pairs), len(other.pairs)))
    return share >= (_SHARED_BY_NAMESAKES if is_namesake else _SHARED_BY_OTHERS)


def _rank(copy: Copy) -> tuple[bool, int, bool, bool, int, str]:
    """A held document must not take the place of one that is public."""
    order, form = (*_BEST_FIRST, None, *_LAST), copy.document.format
    place = order.index(form if form in order else None)
    member, name = copy.member, copy.member.path.name
    return copy.is_held, place, member.is_derived, not member.is_primary, len(name), name


def works_among(copies: Sequence[Copy], in_item: bool) -> list[list[Copy]]:
    """The copies of each work, the best first. One that lacks most of the text is not the best."""
    works: list[list[Copy]] = []
    for copy in sorted(copies, key=_rank):
        alike = (work for work in works if _are_one_work(work[0], copy, in_item))
        if work := next(alike, None):
            work.append(copy)
        else:
            works.append([copy])
    for work in works:
        fullest = max(work, key=lambda copy: copy.words)
        work.sort(key=lambda copy: (copy.is_held, copy.falls_short_of(fullest)))
    return works


def main_work(keepers: Sequence[Copy]) -> Copy:
    """The one to take the item's record: if possible, one that the public can search."""
    return min(
        keepers, key=lambda c: (c.is_held, c.member.is_closed, not c.member.is_primary, -c.words)
    )
