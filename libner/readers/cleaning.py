"""From raw text to reading text, for every reader, with offsets carried along.

Readers hand over text in which a newline is a line end and PARAGRAPH ends a paragraph.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Sequence

from libner.documents import PARAGRAPH_BREAK
from libner.readers.hyphens import BREAK, JOIN, PDFIUM_HYPHEN, SOFT_HYPHEN, TRUE_HYPHEN, Mender

PARAGRAPH = "\u2029"

_LIGATURES = "ſẛﬀﬁﬂﬃﬄﬅﬆĲĳ"
_FOLDED = {
    **{letter: unicodedata.normalize("NFKC", letter) for letter in _LIGATURES},
    # Windows punctuation in a file that calls itself Latin-1.
    **{chr(code): bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)},
    "\x85": "\n",
    "ꝛ": "r",
    "\u2010": "-",
    PDFIUM_HYPHEN: "-\n",
}
_TO_FOLD = re.compile(
    "\x1b\\[[0-9;]{0,12}m|"  # a terminal's colour codes
    f"[{''.join(_FOLDED)}\0-\x08\x0e-\x1b\x7f\ud800-\udfff\ufdd0-\ufdef"
    "\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"
)
# Joiners shape Persian, Indic scripts and emoji, but only hide a Latin word from search.
_LATIN_JOINER = re.compile("[\u200c\u200d](?<![^\0-\u024f].)[\u200c\u200d]*")
_UNTIDY_SPACE = re.compile(rf"\s{{2,}}|[^\S \n{PARAGRAPH}]")
_SPENT_MARK = re.compile(f"[{SOFT_HYPHEN}{JOIN}]+")
_OUTER_SPACE = re.compile(r"\A\s|\s\Z")
_PARAGRAPH = re.compile(PARAGRAPH)
_MAY_COMPOSE = re.compile(r"\S?[^\0-\u02ff\s]+")

_Replace = Callable[[re.Match[str]], str]


def clean(raw: str, offsets: Sequence[int] = ()) -> tuple[str, list[int]]:
    """The reading text, and where the given ascending offsets into `raw` fall in it."""
    draft = _Draft(raw, list(offsets))
    draft.replace(_TO_FOLD, lambda match: _FOLDED.get(match[0], ""))
    if "\u200c" in raw or "\u200d" in raw:
        draft.replace(_LATIN_JOINER, _nothing)
    draft.replace(_UNTIDY_SPACE, _strongest_space)
    if BREAK.search(draft.text):
        draft.replace(BREAK, Mender(draft.text).mend)
        draft.replace(_SPENT_MARK, _nothing)
        draft.replace(_UNTIDY_SPACE, _strongest_space)
    draft.replace(_OUTER_SPACE, _nothing)
    if not unicodedata.is_normalized("NFC", draft.text):
        draft.replace(_MAY_COMPOSE, lambda match: unicodedata.normalize("NFC", match[0]))
    draft.text = draft.text.replace("\n", " ").replace(TRUE_HYPHEN, "-")
    draft.replace(_PARAGRAPH, lambda match: PARAGRAPH_BREAK)
    return draft.text, draft.offsets


def clean_line(raw: str | None) -> str | None:
    """A value fit for a metadata field: one clean line, or None."""
    line = " ".join((raw or "").split())
    if not (line.isascii() and line.isprintable()):
        line = clean(line)[0]
    return line or None


def _nothing(match: re.Match[str]) -> str:
    return ""


def _strongest_space(match: re.Match[str]) -> str:
    if PARAGRAPH in match[0]:
        return PARAGRAPH
    return " " if set(match[0]).isdisjoint("\n\r\f\v\u2028") else "\n"


class _Draft:
    def __init__(self, text: str, offsets: list[int]) -> None:
        self.text, self.offsets = text, offsets

    def replace(self, pattern: re.Pattern[str], replacement: _Replace) -> None:
        """As `re.sub`. An offset inside a match moves to the end of what replaces it."""
        old = self.offsets
        moved: list[int] = []
        shift = 0

        def replace_and_move(match: re.Match[str]) -> str:
            nonlocal shift
            new, (start, end) = replacement(match), match.span()
            before = bisect_right(old, start, len(moved))
            moved.extend([offset + shift for offset in old[len(moved) : before]])
            shift += len(new) - (end - start)
            moved.extend([end + shift] * (bisect_right(old, end - 1, before) - before))
            return new

        self.text = pattern.sub(replace_and_move if old else replacement, self.text)
        if moved or shift:
            self.offsets = moved + [offset + shift for offset in old[len(moved) :]]
