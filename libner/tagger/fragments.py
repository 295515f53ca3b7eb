"""Mend mentions that cannot be whole names: `St.` without its saint, `John Smith` without `Jr.`."""

import re
from collections.abc import Iterable
from dataclasses import replace

from libner.documents import Mention

_OPENING = re.compile(r"(?:Ste?|Mt|Ft)\.?|[Tt]he")
_LINK = re.compile(r" (?:of|de|du|van|von)(?: the| la)?(?: St\.)?$")
_GENERATION = re.compile(r",? [JS]r\b\.?")
_NOBODY = re.compile(r"(?:Mrs?|Ms|Dr|Rev|Prof|[JS]r)\.?|Miss|Sir|Her|His|Your|Their")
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
    whole: list[Mention] = []
    for mention in joined:
        words = _LOOSE_END.sub("", text[mention.start : mention.end])
        if not (_OPENING.fullmatch(words) or (mention.type == "PER" and _NOBODY.fullmatch(words))):
            whole.append(replace(mention, end=mention.start + len(words)))
    limits = [*(mention.start for mention in whole[1:]), len(text)]
    return [_with_generation(text, *pair) for pair in zip(whole, limits, strict=False)]


def _with_generation(text: str, mention: Mention, limit: int) -> Mention:
    """Or father and son would be one person."""
    suffix = _GENERATION.match(text, mention.end) if mention.type == "PER" else None
    return replace(mention, end=suffix.end()) if suffix and suffix.end() <= limit else mention
