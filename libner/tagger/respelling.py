"""Show the encoder early modern print in today's letters. Each word keeps its place."""

import re
from collections.abc import Iterator
from functools import lru_cache

from libner.tagger.lexicon import is_known
from libner.tagger.text import Word, english_sentences

_LONGEST = 20  # letters
_OLD_LETTERS = re.compile(
    r"(?<=[aeiolr])u(?=[aeiy])|^[Vv](?=[bcdfglmnprst])|^[Ii](?=[aeou])|^(?:V[Vv]|vv)"
)
_NEW_LETTERS = {"u": "v", "v": "u", "V": "U", "i": "j", "I": "J", "vv": "w", "Vv": "W", "VV": "W"}
_OLD_ENDINGS = [
    (re.compile(old), new)
    for old, new in ((r"(.)\1e(s?)$", r"\1\2"), (r"e(s?)$", r"\1"), ("ie$", "y"), ("ll$", "l"))
]


def _in_new_letters(word: str) -> str:
    """Until about 1630 u and v were one letter, and so were i and j."""
    return _OLD_LETTERS.sub(lambda old: _NEW_LETTERS[old[0]], word)


def modern_forms(word: str) -> set[str]:
    """In small letters: sun, among others, for Sunne."""
    word = _in_new_letters(word).lower()
    return {word, *(old.sub(new, word) for old, new in _OLD_ENDINGS)}


@lru_cache(maxsize=50_000)
def respelt(word: str) -> str:
    """Only an unknown word changes, and only into a known one."""
    new = _in_new_letters(word) if 2 < len(word) <= _LONGEST else word
    return new if new != word and is_known(new) and not is_known(word) else word


def respelt_sentences(text: str, start: int, end: int) -> Iterator[list[Word]]:
    for sentence in english_sentences(text, start, end):
        yield [
            word if (new := respelt(word.text)) == word.text else word._replace(text=new)
            for word in sentence
        ]


ENGLISH_CUTTERS = (english_sentences, respelt_sentences)
