"""How likely each name of a sentence is to be wrongly tagged, from what the index holds."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from libner.exports.conll import TaggedWord
from libner.index.names import name_of
from libner.index.titles import TITLES

_CALENDAR = """monday tuesday wednesday thursday friday saturday sunday january february march
    april may june july august september october november december jan feb aug sept oct nov dec"""
_NO_NAMES = TITLES | {"esq", "messrs", *_CALENDAR.split()}
# Each doubt runs from 0 to 1. The weights say how often such a sign goes with a mistake.
_OTHER_TYPE_ELSEWHERE, _TAGGED_ELSEWHERE, _CAPITAL = 0.8, 0.6, 0.15
_UNASKED_TYPE = 0.3  # an unsure name of another type may be of the one that is asked for


class Suspect(NamedTuple):
    """A mention, or capitalised words that are none."""

    key: str
    text: str
    type: str | None = None
    score: float = 1.0
    has_telling_capital: bool = False


def suspects(
    text: str, words: Sequence[TaggedWord], ordinary: Collection[str]
) -> Iterator[Suspect]:
    """`ordinary` are the words that the document also has in lower case."""

    def is_loose(word: TaggedWord) -> bool:
        plain = word.text.lower().rstrip(".")
        if word.mention or not word.text[0].isupper() or len(plain) < 3:
            return False
        return plain not in _NO_NAMES and plain not in ordinary

    first = next((word for word in words if word.text[0].isalpha()), None)
    for (mention, loose), group in groupby(words, lambda word: (word.mention, is_loose(word))):
        if mention and mention["source"] == "model":
            written, kind = mention["text"], mention["type"]
            yield Suspect(name_of(written, kind).key, written, kind, mention["score"])
        elif loose:
            run = list(group)
            written = text[run[0].start : run[-1].end]
            tells = run[-1] is not first and not written.isupper()
            yield Suspect(name_of(written, "LOC").key, written, has_telling_capital=tells)


def doubt(suspect: Suspect, tagged_as: Counter[str], types: Collection[str]) -> float:
    """`tagged_as` counts the name's mentions in the index. No `types` means all."""
    is_asked = not types or suspect.type in types
    against = sum(
        count
        for kind, count in tagged_as.items()
        if kind != suspect.type and (is_asked or kind in types)
    )
    if suspect.type is None:
        own, other = _CAPITAL * suspect.has_telling_capital, _TAGGED_ELSEWHERE
        share = against / (tagged_as.total() + 1)
    else:
        # At a score of a half, another reading is as likely as this one.
        own = min(1, 2 * (1 - suspect.score)) * (1 if is_asked else _UNASKED_TYPE)
        other, share = _OTHER_TYPE_ELSEWHERE, against / (tagged_as.total() or 1)
    return own + (1 - own) * other * share
