"""Find a rejected mention again by its words and their context, wherever the text has moved."""

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from sqlalchemy import Connection, Row, select

from libner.index.corrections.places import Place, note_place, rejections_at
from libner.index.corrections.words import Words, folded_words
from libner.index.tables.corrections import corrections

_CONTEXT = 40  # letters on either side
_LIKE_ON_BOTH_SIDES, _LIKE_ON_ONE_SIDE = 80, 95  # percent

Span = tuple[int, int]


def fingerprint_of(text: str) -> str:
    """It starts with a letter so that no spreadsheet takes it for a number."""
    return f"t{hashlib.sha256(text.encode()).hexdigest()[:23]}"


def letters_of(text: str | None) -> str:
    return "".join(folded_words(text or ""))


class Letters:
    """A text without case, spaces or punctuation, which is what readers differ in."""

    def __init__(self, text: str) -> None:
        self._text, self._words = text, Words(text)
        self._letters = "".join(self._words.folded)
        self._edges = list(accumulate(map(len, self._words.folded), initial=0))

    def _word_range(self, span: Span) -> tuple[int, int]:
        return bisect_right(self._words.ends, span[0]), bisect_left(self._words.starts, span[1])

    def context(self, span: Span) -> tuple[str, str]:
        """Whole words before and after, on one line."""
        words, edges = self._words, self._edges
        first, beyond = self._word_range(span)
        left = max(0, bisect_right(edges, edges[first] - _CONTEXT) - 1)
        right = min(len(edges) - 1, bisect_left(edges, edges[beyond] + _CONTEXT))
        before = self._text[words.starts[left] : span[0]] if left < first else ""
        after = self._text[span[1] : words.ends[right - 1]] if right > beyond else ""
        return " ".join(before.split()), " ".join(after.split())

    def _places(self, name: str) -> Iterator[tuple[Span, int, int]]:
        """Where `name` stands: in the text, and from where to where among the letters."""
        words, edges, sought = self._words, self._edges, letters_of(name)
        if not sought:
            for match in re.finditer(re.escape(name), self._text):
                at = edges[self._word_range(match.span())[0]]
                yield match.span(), at, at
            return
        for match in re.finditer(f"(?={re.escape(sought)})", self._letters):
            start, end = match.start(), match.start() + len(sought)
            first, last = bisect_right(edges, start) - 1, bisect_left(edges, end) - 1
            yield (words.starts[first], words.ends[last]), start, end

    def best_places(self, name: str, before: str | None, after: str | None) -> list[Span]:
        """Several if the same words recur; none if the passage is gone."""
        from rapidfuzz.fuzz import ratio

        left, right = letters_of(before)[-_CONTEXT:], letters_of(after)[:_CONTEXT]
        scored = []
        for span, start, end in self._places(name):
            sides = (
                (ratio(left, self._letters[max(0, start - _CONTEXT) : start]), len(left)),
                (ratio(right, self._letters[end : end + _CONTEXT]), len(right)),
            )
            total = sides[0][0] + sides[1][0]
            one_holds = any(like >= _LIKE_ON_ONE_SIDE and n >= _CONTEXT / 2 for like, n in sides)
            if one_holds or total >= 2 * _LIKE_ON_BOTH_SIDES:
                scored.append((total, span))
        best = max((total for total, _ in scored), default=0)
        return [span for total, span in scored if total == best]


def rejections_for(
    connection: Connection, documents: Sequence[tuple[str, str]]
) -> list[list[Row[Any]]]:
    """For each (public id, text), those that find their mention in it. They follow it from now."""
    if not connection.scalar(
        select(corrections.c.id).where(corrections.c.action == "reject").limit(1)
    ):
        return [[] for _ in documents]
    places = [Place(public_id, fingerprint_of(text)) for public_id, text in documents]
    found = rejections_at(connection, places)
    for (_, text), place, rows in zip(documents, places, found, strict=True):
        if rows:
            # Another file may have taken the name, and must not draw the rejection away.
            letters = Letters(text)
            rows[:] = [row for row in rows if _spans(letters, row)]
            for row in rows:
                note_place(connection, row, place)
    return found


def _spans(letters: Letters, rejection: Row[Any]) -> list[Span]:
    """One, or none."""
    places = letters.best_places(rejection.name, rejection.text_before, rejection.text_after)
    at = (rejection.occurrence or 1) - 1
    return places[at : at + 1]


def rejected_spans(text: str, rejections: Sequence[Row[Any]]) -> Iterator[tuple[Span, str]]:
    """Each with the rejected words."""
    if rejections:
        letters = Letters(text)
        yield from ((span, row.name) for row in rejections for span in _spans(letters, row))
