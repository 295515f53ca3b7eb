"""What English makes of a word, whatever its case. A word may be of several kinds: Mark."""

from functools import cache

from marisa_trie import Trie

from libner.tagger.config import BUNDLED_MODELS

FOLDER = BUNDLED_MODELS / "words"


@cache
def _words(kind: str) -> Trie:
    return Trie().load(str(FOLDER / f"{kind}.marisa"))


def _is(kind: str, word: str) -> bool:
    return word.isalpha() and word.lower() in _words(kind)


def is_ordinary(word: str) -> bool:
    return _is("ordinary", word)


def is_proper(word: str) -> bool:
    return _is("proper", word)


def is_forename(word: str) -> bool:
    return _is("forenames", word)


def is_known(word: str) -> bool:
    return is_ordinary(word) or is_proper(word) or is_forename(word)
