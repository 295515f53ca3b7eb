"""Mend mentions that cannot be whole names: `St.` without its saint, `Castle of` with no place."""

import re
from collections.abc import Iterable
from dataclasses import replace

from libner.documents import Mention

_OPENING = re.compile(r"(?:Ste?|Mt|Ft)\.?|[Tt]he")
_LINK = re.compile(r" (?:of|de|du|van|von)(?: the| la)?(?: St\.)?$")
_LOOSE_END = re.compile(r"(?: (?:of|de|the|and|for|in|at|on|to))+$")


def mend(text: str, mentions: Iterable[Mention]) -> list[Mention]:
    """A fragment joins the name that follows it; with none, it is trimmed or dropped."""
    joined: list[Mention] = []
    for mention in mentions:
        if joined and text[joined[-1].end : mention.start] == " ":
            last = joined[-1]
            words = text[last.start : last.end]
            if (is_opening := _OPENING.fullmatch(words)) or _LINK.search(words):
                kind = mention.type if is_opening else last.type
                joined[-1] = Mention(last.start, mention.end, kind, min(last.score, mention.score))
                continue
        joined.append(mention)
    trimmed = ((m, _LOOSE_END.sub("", text[m.start : m.end])) for m in joined)
    return [
        replace(mention, end=mention.start + len(words))
        for mention, words in trimmed
        if not _OPENING.fullmatch(words)
    ]
