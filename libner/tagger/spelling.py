"""The form in which the model sees a word. The document's own text is never changed."""

import unicodedata
from collections.abc import Sequence

_PLAIN_PUNCTUATION = str.maketrans("‘’‚‛“”„‟‐‑", "''''\"\"\"\"--")
_SHORTEST_SHOUTED_WORD = 4  # shorter ones are mostly acronyms: US, EU, BBC
SHAPES = 16


def plain(word: str) -> str:
    """Fold long s, ligatures and curly quotes, and drop invisible characters."""
    if word.isascii():
        return word
    visible = "".join(c for c in word if unicodedata.category(c) not in ("Cf", "Cs"))
    return unicodedata.normalize("NFKC", visible).translate(_PLAIN_PUNCTUATION) or "-"


def calm_capitals(words: Sequence[str]) -> list[str]:
    """Put headlines in title case, which the encoder knows far better and cuts in fewer pieces."""
    shouted = [False, *(len(word) > 1 and word.isupper() for word in words), False]
    return [
        word.title()
        if shouted[at + 1]
        and "." not in word[:-1]
        and (len(word) >= _SHORTEST_SHOUTED_WORD or shouted[at] or shouted[at + 2])
        else word
        for at, word in enumerate(words)
    ]


def shape(word: str, opens_sentence: bool) -> int:
    """A number below SHAPES that keeps the case which `calm_capitals` takes away."""
    if word[0].isdigit():
        kind = 0
    elif not any(map(str.isalpha, word)):
        kind = 1
    elif word.islower():
        kind = 2
    elif word.isupper():
        kind = 3 if len(word.rstrip(".")) == 1 else 4
    elif word.istitle():
        kind = 5
    else:
        kind = 6 if word[0].isupper() else 7
    return 2 * kind + opens_sentence
