"""Made-up columns of old newspapers, labelled as they are made, from the rules in notices.txt."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random

from bundling.graph.disguise import StandIns, from_parts
from bundling.graph.texts import Text
from bundling.material import TYPES

_RULE = re.compile(r"\{([\w,]+)(\+?)\}")
_NAME = re.compile(r"\[([A-Z]+) ([^]]+)\]")
_DOUBLED_MARK = re.compile(r"(?<=\.)\.|(?<=\.\])\.|(?<=,),")
_REPEATED = {"town": 0.25, "surname": 0.15, "forename": 0.0}


@cache
def _rules() -> dict[str, list[str]]:
    rules: dict[str, list[str]] = defaultdict(list)
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            name, choices = line.split(": ", 1)
            rules[name] += [choice.replace(r"\n", "\n") for choice in choices.split(" | ")]
    return dict(rules)


def column(stand_ins: StandIns, random: Random) -> Text:
    draws: dict[str, Callable[[Random], str]] = {
        "town": stand_ins.town,
        "surname": stand_ins.surname,
        "forename": lambda random: random.choice(stand_ins.forenames),
    }
    used: dict[str, list[str]] = defaultdict(list)

    def one(rule: str) -> str:
        if rule.isupper():
            return one(next(r for r in (rule.title(), rule.lower()) if r in rules)).upper()
        if rule not in draws:
            return _RULE.sub(several, random.choice(rules[rule]))
        is_repeat = used[rule] and random.random() < _REPEATED[rule]
        used[rule].append(random.choice(used[rule]) if is_repeat else draws[rule](random))
        return used[rule][-1]

    def several(rule: re.Match[str]) -> str:
        return " ".join(one(rule[1]) for _ in range(random.randint(2, 5) if rule[2] else 1))

    rules = _rules() | {name: [] for name in draws}
    return marked_up(_DOUBLED_MARK.sub("", one("column")))


def marked_up(text: str) -> Text:
    """In which `[TYPE words]` is a name."""
    between, *names = _NAME.split(text)
    parts = [(between, "")]
    for kind, name, after in zip(names[::3], names[1::3], names[2::3], strict=True):
        parts += [(name, kind), (after, "")]
    return from_parts(parts, frozenset(TYPES))
