"""Within one document, acronyms, speakers' initials and firms' short names join their full name."""

import re
from collections import defaultdict
from collections.abc import Sequence

from libner.documents import Mention
from libner.names import english
from libner.names.spellings import PERSON, Name, is_single

_ACRONYM = re.compile(r"(?:[A-Z][.&]? ?){2,8}")
_MINOR = english.word_set("and at de der des du et for fur in la of on the to und")
_FIRM = re.compile(r"(?:(?: and)? (?:company|corporation|inc|incorporated|limited|llc|plc))+$")


def _acronyms(name: Name) -> set[str]:
    if name.type == PERSON:
        words = name.words
        return {"".join(w[0] for w in words), words[0][0] + words[-1][0]}
    words = tuple(name.key.split())
    return {"".join(w[0] for w in words), "".join(w[0] for w in words if w not in _MINOR)}


def unabbreviated(text: str, named: Sequence[tuple[Mention, Name]]) -> dict[Name, Name]:
    """For each short name that just one of the document's names fits. They come in order."""
    distinct = dict.fromkeys(name for _, name in named if name.type != "LOC")
    short = {
        name: name.key.replace(" and ", "").replace(" ", "")
        for name in distinct
        if _ACRONYM.fullmatch(name.spelling)
    }
    fitting: dict[tuple[str, str], dict[str, Name]] = defaultdict(dict)
    for name in distinct:
        if name.type == "ORG" and (bare := _FIRM.sub("", name.key)) != name.key:
            fitting[name.type, bare].setdefault(name.key, name)
        is_long = not is_single(name.words) if name.type == PERSON else " " in name.key
        if short and is_long and name not in short:
            for letters in _acronyms(name):
                fitting[name.type, letters].setdefault(name.key, name)
    joined = {}
    for at, (mention, name) in enumerate(named):
        full = fitting.get((name.type, short.get(name, name.key)), {})
        if name not in short:
            is_sure = name.type == "ORG"
        elif name.type == PERSON:
            is_sure = mention.role == "speaker"
        elif at and named[at - 1][1].key in full and text.endswith(" (", 0, mention.start):
            joined[name] = full[named[at - 1][1].key]  # the text defines it
            continue
        else:
            is_sure = name.type == "ORG" and len(short[name]) > 2
        if is_sure and len(full) == 1:
            joined.setdefault(name, *full.values())
    return joined
