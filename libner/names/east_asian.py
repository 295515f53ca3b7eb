"""Chinese, Japanese and Korean personal names, which have the surname first and seldom a space."""

import re
from collections import defaultdict
from collections.abc import Iterable

from libner.names.spellings import PERSON, Name

_LETTER = (
    "[々\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af]"
)
_NAME = re.compile(rf"{_LETTER}+(?:(?:[ ,，・·•‧=＝]|, ){_LETTER}+)*")
_JOINT = re.compile(r"[ ,，・·•‧=＝]+")
_SHORTEST_PART, _SHORTEST_FULL, _LONGEST_FULL = 2, 3, 20  # letters


def is_east_asian(name: str) -> bool:
    return not name.isascii() and bool(_NAME.fullmatch(name))


def run_together(name: str) -> str:
    """`夏目 漱石` and `夏目, 漱石` are `夏目漱石`."""
    return _JOINT.sub("", name)


def is_full(name: str) -> bool:
    """Two letters may be a Japanese surname, but the whole of a Chinese name."""
    return is_east_asian(name) and len(name) >= _SHORTEST_PART


def full_names_among(names: Iterable[Name]) -> dict[Name, Name]:
    """`漱石` and `夏目` join `夏目漱石`, unless another name begins or ends so."""
    persons = [n for n in dict.fromkeys(names) if n.type == PERSON and is_east_asian(n.spelling)]
    bearers: dict[str, dict[str, Name]] = defaultdict(dict)
    for name in persons:
        if _SHORTEST_FULL <= len(whole := name.spelling) <= _LONGEST_FULL:
            for length in range(_SHORTEST_PART, len(whole)):
                for part in (whole[:length], whole[-length:]):
                    bearers[part][name.key] = name
    fitting = {name: list(bearers[name.spelling].values()) for name in persons}
    return {name: full[0] for name, full in fitting.items() if len(full) == 1}
