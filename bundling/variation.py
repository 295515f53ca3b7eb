"""Other names and worse print, word for word, so that each word keeps its label."""

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from bundling.material import Names
from libner.tagger.decoding import Span
from libner.tagger.windows import Sentence
from libner.training.batches import misread

_SWAPPED_TEXTS, _NOISY_TEXTS, _SMALL_LETTER_TEXTS, _SHOUTED_TEXTS = 0.3, 0.2, 0.015, 0.01
_SHOUTED_SENTENCES, _SHOUTED_NAMES = 0.02, 0.02
_SWAPPED = {"PER": 0.8, "LOC": 0.5, "ORG": 0.3, "MISC": 0.0}
_NAME = re.compile(r"[A-Z][a-zA-Z'-]{2,}")
_DEBRIS = "abcdefhilnorstu1'.,-"


def _stand_in(words: Sequence[str], kind: str, names: Names, random: Random) -> Sequence[str]:
    if kind == "PER":
        given, family = random.choice(names.people)
        last = random.choice(family if len(words) > 1 else random.choice((given, family)))
        return [*random.choices(given, k=len(words) - 1), last]
    if kind == "ORG":  # the first word is the name, and the rest says what sort of body it is
        pool = random.choice((random.choice(names.people)[1], random.choice(names.towns)))
        return [random.choice(pool).split()[-1], *words[1:]]
    is_country = " ".join(words).title() in names.countries
    pool = names.countries if is_country else random.choice(names.towns)
    tries = (name.split() for name in random.choices(pool, k=8))
    return next((name for name in tries if len(name) == len(words)), words)


def _swap_names(words: list[str], spans: Sequence[Span], names: Names, random: Random) -> None:
    """A word that was swapped once is swapped alike in the text's other names of that type."""
    swaps: dict[tuple[str, str], str] = {}
    for span in spans:
        own = words[span.start : span.end]
        is_swapped = random.random() < _SWAPPED[span.type]
        others = _stand_in(own, span.type, names, random) if is_swapped else own
        for at, (word, other) in enumerate(zip(own, others, strict=True), start=span.start):
            if _NAME.fullmatch(word):
                new = swaps.setdefault((span.type, word.lower()), other)
                words[at] = new.upper() if word.isupper() else new


def damaged(word: str, random: Random) -> str:
    if len(word) < 3:
        return word
    at, choice = random.randrange(1, len(word)), random.random()
    if choice < 0.5:
        return misread(word, random)
    if choice < 0.6:
        return word[:-1].replace("s", "f") + word[-1]  # long s
    if choice < 0.7:
        return word[:at] + word[at + 1 :]
    if choice < 0.8:
        return f"{word[:at]}-{word[at:]}"
    if choice < 0.95:
        return word[:at] + random.choice(_DEBRIS) + word[at + 1 :]
    return word[0].swapcase() + word[1:]


def varied(
    sentences: Sequence[Sentence], spans: Sequence[Span], names: Names, random: Random
) -> list[Sentence]:
    words = [word for sentence in sentences for word in sentence.words]
    if random.random() < _SWAPPED_TEXTS:
        _swap_names(words, spans, names, random)
    if random.random() < _NOISY_TEXTS:
        rate = random.uniform(0.03, 0.25)
        words = [damaged(word, random) if random.random() < rate else word for word in words]
    for span in spans:
        if random.random() < _SHOUTED_NAMES:
            words[span.start : span.end] = map(str.upper, words[span.start : span.end])
    if random.random() < _SMALL_LETTER_TEXTS:
        words = [word.lower() for word in words]
    shouted = 1 if random.random() < _SHOUTED_TEXTS else _SHOUTED_SENTENCES
    changed, start = [], 0
    for sentence in sentences:
        own = words[start : (start := start + len(sentence.words))]
        own = [word.upper() for word in own] if random.random() < shouted else own
        changed.append(replace(sentence, words=own))
    return changed
