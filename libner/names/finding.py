"""Find names in a text by their folded words: those on a library's list, or one in its context."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from libner.documents import Mention
from libner.names.spellings import PERSON, key_of, name_of, running_form, tidy
from libner.names.words import fold

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_LETTERS = f"[^\\W_ʼ{_IDEOGRAPHS}]"
_WORD = re.compile(f"([{_IDEOGRAPHS}]|{_LETTERS}+(?:[\u0300-\u036f\u00ad]+{_LETTERS}*)*)")
_folded = lru_cache(maxsize=50_000)(fold)

_QUALIFIER = re.compile(r"(?<=\S) \([^()]*\)\.?$")
_BREAK = re.compile(r"\n\n|\w{5}\.\s")  # of a paragraph or a sentence

_CONTEXT = 40  # letters on either side
_LIKE_ON_BOTH_SIDES, _LIKE_ON_ONE_SIDE = 80, 95  # percent

Span = tuple[int, int]


def folded_words(text: str) -> list[str]:
    return list(map(_folded, _WORD.findall(text)))


class _Words:
    def __init__(self, text: str) -> None:
        parts = _WORD.split(text)  # what lies between words, and the words, by turns
        self.folded = list(map(_folded, parts[1::2]))
        edges = list(accumulate(map(len, parts)))
        self.starts, self.ends = edges[:-1:2], edges[1::2]


def sought_form(name: str, kind: str) -> str:
    """A heading as running text has it: `Paris (France)` is `Paris`."""
    return running_form(tidy(name)) if kind == PERSON else _QUALIFIER.sub("", tidy(name))


class NameList:
    def __init__(self, names: Iterable[Sequence[str]]) -> None:
        """Each has a type and a name."""
        self._openings: set[str] = set()
        self._names: dict[str, list[tuple[str, str]]] = {}
        for kind, name in names:
            form = sought_form(name, kind)
            phrase = ""
            for word in folded_words(form):
                phrase = f"{phrase} {word}" if phrase else word
                self._openings.add(phrase)
            self._names.setdefault(phrase, []).append((kind, form))

    def _types(self, phrase: str, written: str) -> list[str]:
        """Bath is no bath, and `York. Street` is no street."""
        return [
            kind
            for kind, form in self._names.get(phrase, ())
            if len(written) < 3 * len(form)
            and (not written.islower() or form.islower())
            and (len(written) > 3 or not form.isupper() or written.isupper())
            and (not _BREAK.search(written) or _BREAK.search(form))
            and _inner_punctuation(written) == _inner_punctuation(form)
        ]

    def find(self, text: str) -> Iterator[tuple[int, int, list[str]]]:
        """Each start and end, with the types under which it is listed; the longest match wins."""
        if not self._names:
            return
        words, free = _Words(text), 0
        folded, openings = words.folded, self._openings
        for first in [at for at, word in enumerate(folded) if word in openings]:
            start, phrase, best = words.starts[first], folded[first], None
            if start < free:
                continue
            for last in range(first, len(folded)):
                phrase = phrase if last == first else f"{phrase} {folded[last]}"
                if phrase not in openings:
                    break
                if kinds := self._types(phrase, text[start : words.ends[last]]):
                    best = start, words.ends[last], kinds
            if best:
                free = best[1]
                yield best

    def additions(self, text: str, tagged: Sequence[Mention]) -> tuple[list[Mention], set[Mention]]:
        """The mentions that the list adds, and those of the model that they displace."""
        added, displaced = [], set[Mention]()
        ends = [mention.end for mention in tagged]
        for start, end, kinds in self.find(text):
            rivals, at = [], bisect_right(ends, start)
            while at < len(tagged) and tagged[at].start < end:
                rivals.append(tagged[at])
                at += 1
            if not any(_wins_over_list(rival, text, start, end, kinds) for rival in rivals):
                added.append(Mention(start, end, kinds[0], source="curator"))
                displaced.update(rivals)
        return added, displaced


def _inner_punctuation(text: str) -> str:
    """What stands between the words, stops and hyphens aside."""
    between = re.sub(r"^\W+|\W+$", "", text)
    return re.sub(r"[\w\s]", "", key_of(between.replace(",", ";")))


def _wins_over_list(rival: Mention, text: str, start: int, end: int, kinds: list[str]) -> bool:
    """The source's own markup stands, and so does a longer name: New York, if York is listed."""
    if rival.source != "model":
        return True
    if rival.start > start or rival.end < end:
        return False
    own, listed = (
        name_of(part, kinds[0]) for part in (text[rival.start : rival.end], text[start:end])
    )
    return rival.type in kinds or own.key != listed.key


def letters_of(text: str | None) -> str:
    return "".join(folded_words(text or ""))


class Letters:
    """A text without case, spaces or punctuation, which is what readers differ in."""

    def __init__(self, text: str) -> None:
        self._text, self._words = text, _Words(text)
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
            # A short text may have grown at its ends, as when its item's record joins it.
            is_intact = len(left + right) >= _CONTEXT / 4 and self._letters.startswith(right, end)
            is_intact = is_intact and self._letters.endswith(left, 0, start)
            if is_intact or one_holds or total >= 2 * _LIKE_ON_BOTH_SIDES:
                scored.append((total, span))
        best = max((total for total, _ in scored), default=0)
        return [span for total, span in scored if total == best]
