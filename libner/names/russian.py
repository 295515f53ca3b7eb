"""Names in the nominative, by pymorphy3's dictionary."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any

from libner.names.spellings import PERSON

_WORD = re.compile(r"([а-яёА-ЯЁ]{2,}(?:-[а-яёА-ЯЁ]+)*)")
_PERSONAL = ("Name", "Surn", "Patr")
_CASES = ("nomn", "gent", "datv", "accs", "ablt", "loct")
_GENDERS = ("masc", "femn")
_LONGEST = 8  # words

Parse = Any


@cache
def _analyser(dictionary: str) -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer(lang=dictionary)


def _nominative(written: str, parse: Parse) -> str:
    """In the case of letters that was written."""
    form = parse.inflect({"nomn"}) if parse.tag.case != "nomn" else None
    if not form:
        return written
    word: str = form.word if "ё" in written.lower() else form.word.replace("ё", "е")
    if written.isupper():
        return word.upper()
    parts = zip(word.split("-"), written.split("-"), strict=False)
    return "-".join(_cased_as(old, new) for new, old in parts)


def _cased_as(old: str, new: str) -> str:
    return "".join(c.upper() if old[at : at + 1].isupper() else c for at, c in enumerate(new))


def _personal(parses: Sequence[Parse]) -> list[Parse]:
    """The dictionary's guesses are good only for Russian surnames."""
    return [
        parse
        for parse in parses
        if any(mark in parse.tag for mark in _PERSONAL)
        and parse.tag.number == "sing"
        and (parse.is_known or re.search(r"(?:[оеё]в|[иы]н|[сц]кий|вич|вна)$", parse.normal_form))
    ]


def _person(words: list[str], parses: list[list[Parse]]) -> list[list[str]]:
    """For each case and gender in which the known words agree, the likeliest first."""
    known = list(map(_personal, parses))
    found: list[tuple[float, int, list[str]]] = []
    for case in _CASES:
        for gender in _GENDERS:
            fitting = [
                next((p for p in own if p.tag.case == case and _may_be(p, gender)), None)
                for own in known
            ]
            if any(fitting) and all(p or not own for p, own in zip(fitting, known, strict=True)):
                forms = [
                    _nominative(word, parse) if parse else _unknown(word, every, case, gender)
                    for word, parse, every in zip(words, fitting, parses, strict=True)
                ]
                found.append((-sum(parse.score for parse in fitting if parse), len(found), forms))
    return [forms for *_, forms in sorted(found)]


def _may_be(parse: Parse, gender: str) -> bool:
    return parse.tag.gender in (gender, None) or "ms-f" in parse.tag


def _unknown(word: str, parses: Sequence[Parse], case: str, gender: str) -> str:
    """A surname that is an adjective, or a man's that ends in a consonant, follows the forename."""
    for parse in parses:
        if parse.is_known and {"ADJF", "sing", case, gender} in parse.tag:
            return _nominative(word, parse)
    ending = {"gent": "а", "accs": "а", "datv": "у", "ablt": "ом", "loct": "е"}.get(case)
    if ending and gender == "masc" and re.search(f"\\w\\w[бвгдзклмнпрстфхшчжц]{ending}$", word):
        return word.removesuffix(ending)
    return word


def _is_adjective(parse: Parse) -> bool:
    """`Большим` is a form of "great" and of "greater", and names have the first."""
    return parse.tag.POS in ("ADJF", "PRTF") and parse.normal_form != "больший"


def _thing(words: list[str], parses: list[list[Parse]], kind: str) -> list[list[str]]:
    """The first noun and the adjectives before it change; what depends on the noun does not."""
    possible = (list(filter(_is_adjective, own)) for own in parses[:-1])
    adjectives = list(takewhile(bool, possible))
    for at in reversed(range(len(adjectives) + 1)):
        nouns = [p for p in parses[at] if p.tag.POS == "NOUN" and p.is_known]
        if len(words) == 1 and kind != "ORG":
            nouns = [p for p in nouns if "Geox" in p.tag]
        for noun in sorted(nouns, key=lambda p: (p.tag.number != "sing", p.tag.case != "nomn")):
            agreeing = [next((p for p in ps if _agrees(p, noun)), None) for ps in adjectives[:at]]
            if all(agreeing):
                return [[*map(_nominative, words, [*agreeing, noun]), *words[at + 1 :]]]
    return []


def _agrees(adjective: Parse, noun: Parse) -> bool:
    own, other = adjective.tag, noun.tag
    is_alike = own.number == other.number and own.gender in (None, other.gender)
    return bool(is_alike and own.case == other.case)


@lru_cache(maxsize=20_000)
def nominatives(name: str, kind: str, dictionary: str) -> tuple[str, ...]:
    """The likeliest first; none if the dictionary does not know the name."""
    parts = _WORD.split(name)
    if not 0 < len(words := parts[1::2]) <= _LONGEST or (kind != PERSON and len(name) < 4):
        return ()
    parses = [_analyser(dictionary).parse(word) for word in words]
    found = []
    for forms in _person(words, parses) if kind == PERSON else _thing(words, parses, kind):
        parts[1::2] = forms
        found.append("".join(parts))
    return tuple(dict.fromkeys(found))
