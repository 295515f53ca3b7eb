"""A text's folded words, with where each stands."""

import re
from functools import lru_cache
from itertools import accumulate

from libner.index.fulltext import fold

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_LETTERS = f"[^\\W_ʼ{_IDEOGRAPHS}]"
_WORD = re.compile(f"([{_IDEOGRAPHS}]|{_LETTERS}+(?:[\u0300-\u036f\u00ad]+{_LETTERS}*)*)")
_folded = lru_cache(maxsize=50_000)(fold)


def folded_words(text: str) -> list[str]:
    return list(map(_folded, _WORD.findall(text)))


class Words:
    def __init__(self, text: str) -> None:
        parts = _WORD.split(text)  # what lies between words, and the words, by turns
        self.folded = list(map(_folded, parts[1::2]))
        edges = list(accumulate(map(len, parts)))
        self.starts, self.ends = edges[:-1:2], edges[1::2]
