"""What the words beside a place's name say of it."""

import re

from libner.documents import Mention
from libner.names.spellings import key_of

_WORDS = r"[^\W\d_a-z][\w'’.-]*(?: (?:of )?[^\W\d_a-z][\w'’.-]*){0,2}"
_BESIDE = re.compile(rf" ?\((?P<bracketed>{_WORDS})\)|, (?P<plain>{_WORDS})")
_LIST_GOES_ON = re.compile(r",? (?:and|or|&) [A-Z]|, [A-Z]")


def qualifier_at(text: str, mention: Mention) -> str | None:
    """The area in which the text puts the place, as "Paris, Texas" and "Paris (France)" do."""
    if not (found := _BESIDE.match(text, mention.end)):
        return None
    if found["plain"] and _LIST_GOES_ON.match(text, found.end()):
        return None
    return key_of(found["bracketed"] or found["plain"])
