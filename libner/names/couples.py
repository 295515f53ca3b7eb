"""`Dr. and Mrs. Lowell Grant` and `Peter and Susan Aldous` are two people each."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from libner.documents import Mention
from libner.names import english
from libner.names.forenames import is_forename, sex_by_forename
from libner.names.name_parts import parts_of, plain
from libner.names.spellings import PERSON, Name, is_single, name_of

_WORD = r"[^\W\d_a-z][^\W\d_]{1,15}"
_PARTNER = re.compile(rf"(?<![\w'’-])({_WORD}\.?) (?:and|&|und|et) ((?:{_WORD}\.? ){{0,2}})\Z")
_CONJUNCTION = re.compile(r" (?:and|&|und|et) ")
_REACH = 60  # characters before the second name


def _by_title(title: str, second: Name) -> Name | None:
    """`Mrs. John Grant` bears her husband's forename; `Mrs. Mary Grant` does not."""
    is_hers = plain(title) in english.WOMENS_TITLES
    if not second.title or not (is_hers or second.title in english.WOMENS_TITLES):
        return None
    parts = parts_of(second.spelling)
    is_shared = sex_by_forename(second.words[0]) != "woman" and not is_hers
    words = (title, parts.forenames if is_shared or not parts.surname else "", parts.surname)
    return name_of(" ".join(filter(None, words)), PERSON)


def _by_forename(forename: str, second: Name) -> Name | None:
    if second.title or is_single(second.words) or not is_forename(plain(forename)):
        return None
    surname = parts_of(second.spelling).surname
    is_pair = surname and forename.isalpha() and is_forename(second.words[0])
    return name_of(f"{forename} {surname}", PERSON) if is_pair else None


def partners(
    text: str, mentions: Sequence[Mention], names: Sequence[Name]
) -> Iterator[tuple[Mention, Name]]:
    """The first of each couple, with the name that is meant. Its mention may be a new one."""
    first_seen: dict[str, int] = {}
    bearers = defaultdict(set)  # of each forename
    for mention, seen in zip(mentions, names, strict=True):
        if seen.type == PERSON and seen.words:
            first_seen.setdefault(seen.key, mention.start)
            if len(seen.words) > 1:
                bearers[seen.words[0]].add(seen.words[-1])
    for at, (mention, second) in enumerate(zip(mentions, names, strict=True)):
        reach = max(0, mention.start - _REACH)
        if second.type != PERSON or not _CONJUNCTION.search(text, reach, mention.start):
            continue
        found = _PARTNER.search(text, reach, mention.start)
        if not found or not second.words or (found[2] and not second.title):
            continue
        word, (start, end) = found[1], found.span(1)
        if plain(word) in english.TITLES:
            name = _by_title(word, second)
        elif first_seen.get(key := plain(word), start) < start or any(
            surname != second.words[-1] for surname in bearers[key]
        ):
            continue  # known already, as Tom is in "Tom and Becky Thatcher"
        else:
            name = _by_forename(word, second)
        before = mentions[at - 1] if at else None
        if name and (not before or before.end <= start):
            yield Mention(start, end, PERSON, mention.score, role=mention.role), name
        elif name and before and (before.start, before.type) == (start, PERSON):
            yield before, name
