"""Cut text into paragraphs, sentences and words, the way the training corpora are cut.

spaCy's tokenizer is not used: it splits hyphenated names and is quadratic on punctuation.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

_ABBREVIATIONS = """
    Mr Mrs Ms Messrs Mme Mlle Dr Prof Rev Revd Hon Rt St Ste Mt Ft Jr Sr Esq
    Gen Col Capt Lieut Lt Maj Sgt Adm Gov Sen Rep Pres Co Corp Inc Ltd Bros Dept Univ Ave Vol
    Wm Thos Chas Geo Jas Jno Jos Robt Benj Edw Saml Richd
    Jan Feb Aug Sept Oct Nov Dec Ala Ariz Calif Colo Conn Fla Ga Ky Md Mich Minn Neb Okla Tenn Va
"""
_LETTER = r"[\p{L}\p{N}\p{M}]"
_CLITIC = rf"(?i:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_LETTER})"
_JOINER = rf"(?:\p{{Cf}}*+(?!{_CLITIC})[-‐‑&'’]?|(?<=\d)[.,:/](?=\d))"
_STEM = rf"(?:(?!{_CLITIC}){_LETTER})++"
_WORD = regex.compile(
    rf"""(?<={_LETTER}|\.){_CLITIC}
    | (?:(?:\p{{L}}\.){{2,}}+(?!{_LETTER}))(?:-{_STEM})*+
    | (?:\p{{Lu}}|\L<abbreviations>)\.(?!\.)
    | (?=[\p{{L}}\p{{N}}]){_STEM}(?:{_JOINER}{_STEM})*+
    | (?P<mark>[^\s_\p{{C}}\p{{M}}])(?:(?<=[-.*])(?P=mark))*+""",
    regex.VERBOSE,
    abbreviations=(_ABBREVIATIONS + _ABBREVIATIONS.upper()).split(),
)
_PARAGRAPH_BREAK = regex.compile(r"(?:\r\n?+|\n)[^\S\r\n]*+[\r\n]|\u2029")
_MOST_MARKS_IN_A_ROW = 5  # rules and dot leaders would cost the encoder as much as words


class Word(NamedTuple):
    text: str
    start: int
    end: int

    def cut_at(self, edges: Sequence[int]) -> Iterator[tuple[int, int]]:
        """The bounds of its parts, since a name may be a part of a word. `edges` are in order."""
        cuts = edges[bisect_right(edges, self.start) : bisect_left(edges, self.end)]
        return pairwise(sorted({self.start, *cuts, self.end}))


def _sentences(text: str, start: int, end: int) -> Iterator[list[Word]]:
    sentence: list[Word] = []
    closed, marks = False, 0
    for match in _WORD.finditer(text, start, end):
        marks = marks + 1 if match["mark"] else 0
        if marks > _MOST_MARKS_IN_A_ROW:
            continue
        word = Word(match[0], *match.span())
        if closed and word.start > sentence[-1].end and not word.text.islower():
            yield sentence
            sentence, closed = [], False
        sentence.append(word)
        closed = word.text in (".", "!", "?") or (closed and word.text in "\"'”’)]")
    if sentence:
        yield sentence


def split_paragraphs(text: str) -> list[list[list[Word]]]:
    """Paragraphs of sentences of words. A blank line ends a paragraph; one line break does not."""
    breaks = [edge for match in _PARAGRAPH_BREAK.finditer(text) for edge in match.span()]
    edges = [0, *breaks, len(text)]
    return [
        list(_sentences(text, start, end))
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        if any(map(str.isalnum, text[start:end]))
    ]
