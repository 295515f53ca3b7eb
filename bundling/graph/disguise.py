"""Make a text new to an encoder that has learned it: other names, old capitals and bad print."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random

from bundling.graph.texts import Text
from bundling.variation import damaged
from libner.documents import Mention

Part = tuple[str, str]  # some text, and its type if it is a name

_WORD = re.compile(r"[A-Za-z]{2,}")
_NAME_WORD = re.compile(r"\b[A-Z][A-Za-z]{2,}")
_BUILT = ("Street", "Road", "Lane", "Square", "Place", "Hall", "House", "Park", "Bridge", "Church")
_MOST_SHOUTED_PARTS = 5


@dataclass(frozen=True)
class StandIns:
    forenames: Sequence[str]
    surnames: Sequence[str]
    towns: Sequence[str]  # the larger ones more than once

    def _made_up(self, names: Sequence[str], random: Random) -> str:
        """Most of the world's villages and families are on no list."""
        one, other = (name.split()[-1] for name in random.choices(names, k=2))
        return one[: (len(one) + 1) // 2] + other[len(other) // 2 :].lower()

    def surname(self, random: Random) -> str:
        choice = random.random()
        if choice < 0.1:
            return random.choice(self.towns).split()[-1]
        return (
            random.choice(self.surnames) if choice < 0.7 else self._made_up(self.surnames, random)
        )

    def town(self, random: Random) -> str:
        is_listed = random.random() < 0.75
        return random.choice(self.towns) if is_listed else self._made_up(self.towns, random)

    def place(self, random: Random) -> str:
        choice = random.random()
        if choice < 0.68:
            return random.choice(self.towns)
        if choice < 0.88:
            return self._made_up(self.towns, random)
        kind = random.choice(_BUILT)
        return self.surname(random) + random.choice((f" {kind}", f" {kind}", f"-{kind.lower()}"))


def _parts(text: Text) -> Iterator[Part]:
    at = 0
    for name in text.names:
        yield text.text[at : name.start], ""
        yield text.text[name.start : (at := name.end)], name.type
    yield text.text[at:], ""


def from_parts(parts: Sequence[Part], types: frozenset[str]) -> Text:
    ends = accumulate(len(words) for words, _ in parts)
    names = [Mention(end - len(w), end, k) for (w, k), end in zip(parts, ends, strict=True) if k]
    return Text("".join(words for words, _ in parts), names, types)


def _renamed(parts: list[Part], stand_ins: StandIns, random: Random) -> Iterator[Part]:
    """Alike throughout the text, so that repeats stay repeats."""
    swaps: dict[tuple[str, str], str] = {}

    def swapped(old: str, kind: str, share: float, draw: Callable[[Random], str]) -> str:
        if (key := (kind, " ".join(old.lower().split()))) not in swaps:
            swaps[key] = draw(random) if random.random() < share else ""
        return (swaps[key].upper() if old.isupper() else swaps[key]) or old

    def personal(word: re.Match[str]) -> str:
        if word.end() < len(word.string):
            return swapped(word[0], "PER", 0.4, lambda r: r.choice(stand_ins.forenames))
        return swapped(word[0], "PER", 0.7, stand_ins.surname)

    def corporate(word: re.Match[str]) -> str:
        draw = random.choice((stand_ins.surname, stand_ins.place))
        return swapped(word[0], "ORG", 0.15, draw)

    for words, kind in parts:
        if kind == "PER":
            yield _NAME_WORD.sub(personal, words), kind
        elif kind == "ORG":
            yield _NAME_WORD.sub(corporate, words, count=1), kind
        elif kind == "LOC" and _NAME_WORD.fullmatch(words):
            yield swapped(words, kind, 0.6, stand_ins.place), kind
        else:
            yield words, kind


def _each_word(words: str, rate: float, change: Callable[[str], str], random: Random) -> str:
    return _WORD.sub(lambda word: change(word[0]) if random.random() < rate else word[0], words)


def _with_old_capitals(word: str) -> str:
    return word.title() if len(word) > 4 and not word.endswith(("ed", "ly")) else word


def _scanned(word: str, random: Random) -> str:
    if random.random() < 0.12:
        return word + random.choice(".,'*;") if random.random() < 0.7 else f"{word} ."
    if len(word) > 5 and random.random() < 0.15:
        at = random.randrange(2, len(word) - 2)
        return word[:at] + random.choice(("¬\n", "- ", " ")) + word[at:]
    return damaged(word, random)


def _shouted(parts: list[Part], rate: float, random: Random) -> Iterator[Part]:
    """As advertisements are: a name, a few words, or a whole line."""
    left = 0
    for words, kind in parts:
        if not left and random.random() < rate:
            left = random.choice((1, 1, random.randint(1, _MOST_SHOUTED_PARTS)))
        reach = (len(words) if kind else random.randrange(60)) if left else 0
        end = next((at for at in range(reach, len(words)) if words[at].isspace()), len(words))
        yield words[:end].upper() + words[end:] if left else words, kind
        left = left - 1 if left and end == len(words) else 0


def disguised(text: Text, stand_ins: StandIns, random: Random) -> Text:
    parts = list(_parts(text))
    if random.random() < 0.75:
        parts = list(_renamed(parts, stand_ins, random))
    return badly_printed(from_parts(parts, text.types), random)


def badly_printed(text: Text, random: Random) -> Text:
    parts = list(_parts(text))
    if random.random() < 0.35:
        rate = random.uniform(0.03, 0.3)
        parts = [(w if k else _each_word(w, rate, _with_old_capitals, random), k) for w, k in parts]
    if random.random() < 0.55:
        rate = random.uniform(0.02, 0.22)
        parts = [(_each_word(w, rate, lambda x: _scanned(x, random), random), k) for w, k in parts]
    if random.random() < 0.4:
        parts = list(_shouted(parts, random.uniform(0.03, 0.25), random))
    return from_parts(parts, text.types)
