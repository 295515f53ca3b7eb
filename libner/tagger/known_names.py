"""Lists of names that the passage graph consults: the bundled one of places, and a library's."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from marisa_trie import BytesTrie, Trie

from libner.tagger.config import BUNDLED_MODELS

LEXICON = BUNDLED_MODELS / "gazetteer" / "lexicon.marisa"
LISTED_TYPES = ("LOC", "ORG", "PER")

_NO_LETTER = re.compile(r"[\W_]+")
_INSIDE_NAMES = frozenset("-.¬&")
_MOST_WORDS = 6


class Entry(NamedTuple):
    """What the lexicon says of a key. Each is a byte."""

    is_ordinary: int = 0  # an English word in small letters
    is_place: int = 0
    is_usual: int = 0  # that place's usual name
    is_area: int = 0
    is_english: int = 0  # in a country that speaks it
    size: int = 0  # digits in the population of the largest


@lru_cache(maxsize=50_000)
def name_key(words: str) -> str:
    """Without spaces, so that a word which the end of a line has broken is still found."""
    return _NO_LETTER.sub("", unicodedata.normalize("NFKD", words).lower())


@cache
def lexicon() -> BytesTrie:
    return BytesTrie().mmap(str(LEXICON))


@lru_cache(maxsize=50_000)
def entry(key: str) -> Entry:
    return Entry(*(lexicon().get(key) or [b""])[0])


def pack_names(names: Iterable[tuple[str, str]]) -> bytes:
    """For a config's `known_names`, from names as a text would have them, each with its type."""
    keys = ((name_key(name), kind) for name, kind in names if kind in LISTED_TYPES)
    packed: bytes = Trie(f"{key} {kind}" for key, kind in keys if len(key) > 1).tobytes()
    return packed


def runs(words: Sequence[str], start: int, names: Trie | BytesTrie) -> Iterator[tuple[int, str]]:
    """The end and the key of each run of words from `start` that one of the `names` could be."""
    key = ""
    for at in range(start, min(start + _MOST_WORDS, len(words))):
        if own := name_key(words[at]):
            key += own
            if next(names.iterkeys(key), None) is None:
                return
            yield at + 1, key
        elif not key or words[at] not in _INSIDE_NAMES:
            return
