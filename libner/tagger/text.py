"""Cut a document into passages, sentences and words, and join the mentions found in them.

spaCy's tokenizer is not used: it splits hyphenated names and is quadratic on punctuation.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from libner.documents import Mention

PASSAGE_CHARACTERS = 10_000

# From best to worst; the later ones serve text without paragraphs, stops or small letters.
_PLACES_TO_CUT = [
    re.compile(rf"(?s:.*){place}")
    for place in (r"\n\r?\n", r"[a-z]{4}[.!?]\s", r"\s[a-z]{4,20}\s", r"[,;]\s", r"\s", r"\W")
]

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
    rf"""[A-Za-z]++(?=[ ,;\n])  # most words, which a later rule would find more slowly
    | (?<={_LETTER}|\.){_CLITIC}
    | (?:(?:\p{{L}}\.){{2,}}+(?!{_LETTER}))(?:-{_STEM})*+
    | (?:\p{{Lu}}|\L<abbreviations>)\.(?!\.)
    | (?=[\p{{L}}\p{{N}}]){_STEM}(?:{_JOINER}{_STEM})*+
    | (?P<mark>[^\s_\p{{C}}\p{{M}}])(?:(?<=[-.*])(?P=mark))*+""",
    regex.VERBOSE,
    abbreviations=(_ABBREVIATIONS + _ABBREVIATIONS.upper()).split(),
)
_PARAGRAPH_BREAK = regex.compile(r"(?:\r\n?+|\n)[^\S\r\n]*+[\r\n]|\u2029")
MOST_MARKS_IN_A_ROW = 5  # rules and dot leaders would cost the encoder as much as words

_OPENING = re.compile(r"(?:Ste?|Mt|Ft)\.?|[Tt]he")
_LINK = re.compile(r" (?:of|de|du|van|von)(?: the| la)?(?: St\.)?$")
_GENERATION = re.compile(r",? [JS]r\b\.?")
_NOBODY = re.compile(r"(?:Mrs?|Ms|Dr|Rev|Prof|[JS]r)\.?|Miss|Sir|Her|His|Your|Their")
_LOOSE_END = re.compile(r"(?: (?:of|de|the|and|for|in|at|on|to))+$")

SURE = 0.9  # from this score up, a mention keeps its own type
# A rule's verdict, which no model's four decimals can equal. A ship says nothing of its namesakes.
RULED = 0.90001


def passage_bounds(text: str) -> Iterator[tuple[int, int]]:
    """The cuts depend on the text alone, so its mentions do too."""
    start = 0
    while len(text) - start > PASSAGE_CHARACTERS:
        earliest, latest = start + PASSAGE_CHARACTERS // 2, start + PASSAGE_CHARACTERS
        cuts = (place.match(text, earliest, latest) for place in _PLACES_TO_CUT)
        end = next((cut.end() for cut in cuts if cut), latest)
        yield start, end
        start = end
    yield start, len(text)


def join_passages(
    text: str, found: Iterable[tuple[int, Sequence[Mention]]], multilingual: Container[int] = ()
) -> list[Mention]:
    """The document's mentions, from each passage's start and the mentions counted from there.

    `multilingual` has the starts of those whose model has `multilingual_words`. Mending is English.
    """
    joined: list[Mention] = []
    for is_multilingual, passages in groupby(found, lambda passage: passage[0] in multilingual):
        shifted = [
            replace(mention, start=start + mention.start, end=start + mention.end)
            for start, mentions in passages
            for mention in mentions
        ]
        taken = joined[-1].end if joined else 0  # a "Jr." may be mended across the cut
        own = shifted if is_multilingual else mend(text, shifted)
        joined += [mention for mention in own if mention.start >= taken]
    return _agree(text, joined)


class Word(NamedTuple):
    text: str
    start: int
    end: int

    def cut_at(self, edges: Sequence[int]) -> Iterator[tuple[int, int]]:
        """The bounds of its parts, since a name may be a part of a word. `edges` are in order."""
        cuts = edges[bisect_right(edges, self.start) : bisect_left(edges, self.end)]
        return pairwise(sorted({self.start, *cuts, self.end}))


def english_sentences(text: str, start: int, end: int) -> Iterator[list[Word]]:
    sentence: list[Word] = []
    closed, marks = False, 0
    for match in _WORD.finditer(text, start, end):
        marks = marks + 1 if match["mark"] else 0
        if marks > MOST_MARKS_IN_A_ROW:
            continue
        word = Word(match[0], *match.span())
        if closed and word.start > sentence[-1].end and not word.text.islower():
            yield sentence
            sentence, closed = [], False
        sentence.append(word)
        closed = word.text in (".", "!", "?") or (closed and word.text in "\"'”’)]")
    if sentence:
        yield sentence


Cutter = Callable[[str, int, int], Iterator[list[Word]]]  # a paragraph's bounds to its sentences


def split_paragraphs(text: str, cutter: Cutter = english_sentences) -> list[list[list[Word]]]:
    """Paragraphs of sentences of words. A blank line ends a paragraph; one line break does not."""
    breaks = [edge for match in _PARAGRAPH_BREAK.finditer(text) for edge in match.span()]
    edges = [0, *breaks, len(text)]
    return [
        list(cutter(text, start, end))
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        if any(map(str.isalnum, text[start:end]))
    ]


def mend(text: str, mentions: Iterable[Mention]) -> list[Mention]:
    """A fragment joins the name that follows it; with none, it is trimmed or dropped."""
    joined: list[Mention] = []
    for mention in mentions:
        if joined and text[joined[-1].end : mention.start] == " ":
            last = joined[-1]
            words = text[last.start : last.end]
            if (is_opening := _OPENING.fullmatch(words)) or _LINK.search(words):
                kind = mention.type if is_opening else last.type
                joined[-1] = Mention(last.start, mention.end, kind, min(last.score, mention.score))
                continue
        joined.append(mention)
    whole: list[Mention] = []
    for mention in joined:
        words = _LOOSE_END.sub("", text[mention.start : mention.end])
        if not (_OPENING.fullmatch(words) or (mention.type == "PER" and _NOBODY.fullmatch(words))):
            whole.append(replace(mention, end=mention.start + len(words)))
    limits = [*(mention.start for mention in whole[1:]), len(text)]
    return [_with_generation(text, *pair) for pair in zip(whole, limits, strict=False)]


def _with_generation(text: str, mention: Mention, limit: int) -> Mention:
    """Or father and son would be one person."""
    suffix = _GENERATION.match(text, mention.end) if mention.type == "PER" else None
    return replace(mention, end=suffix.end()) if suffix and suffix.end() <= limit else mention


def agreed_types(found: Sequence[tuple[str, str, float]]) -> list[str]:
    """The type for each (text, type, score)."""
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for text, kind, score in found:
        votes[text.casefold()][kind] += 0 if score == RULED else score
    winners = {text: max(tally, key=tally.__getitem__) for text, tally in votes.items()}
    return [kind if score >= SURE else winners[text.casefold()] for text, kind, score in found]


def _agree(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    types = agreed_types([(text[m.start : m.end], m.type, m.score) for m in mentions])
    return [replace(mention, type=kind) for mention, kind in zip(mentions, types, strict=True)]
