"""Within a document, an unsure mention takes the type that its surer repeats have."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from libner.documents import Mention

_SURE = 0.9


def agreed_types(found: Sequence[tuple[str, str, float]]) -> list[str]:
    """The type for each (text, type, score)."""
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for text, kind, score in found:
        votes[text.casefold()][kind] += score
    winners = {text: max(tally, key=tally.__getitem__) for text, tally in votes.items()}
    return [kind if score >= _SURE else winners[text.casefold()] for text, kind, score in found]


def agree(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    types = agreed_types([(text[m.start : m.end], m.type, m.score) for m in mentions])
    return [replace(mention, type=kind) for mention, kind in zip(mentions, types, strict=True)]
