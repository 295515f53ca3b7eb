"""Names in the nominative, by pymorphy3's dictionary."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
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
    return "-".join(new.capitalize() if old[0].isupper() else new for new, old in parts)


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
    known, found = list(map(_personal, parses)), []
    for case in _CASES:
        for gender in _GENDERS:
            fitting = [
                next((p for p in own if p.tag.case == case and _may_be(p, gender)), None)
                for own in known
            ]
            if any(fitting) and all(p or not own for p, own in zip(fitting, known, strict=True)):
                forms = [
                    _nominative(word, parse) if parse else _foreign(word, case, gender)
                    for word, parse in zip(words, fitting, strict=True)
                ]
                found.append((-sum(parse.score for parse in fitting if parse), len(found), forms))
    return [forms for *_, forms in sorted(found)]


def _may_be(parse: Parse, gender: str) -> bool:
    return parse.tag.gender in (gender, None) or "ms-f" in parse.tag


def _foreign(word: str, case: str, gender: str) -> str:
    """A man's surname that ends in a consonant takes the endings of his forename's case."""
    ending = {"gent": "а", "accs": "а", "datv": "у", "ablt": "ом", "loct": "е"}.get(case)
    if ending and gender == "masc" and re.search(f"\\w\\w[бвгдзклмнпрстфхшчжц]{ending}$", word):
        return word.removesuffix(ending)
    return word


def _thing(words: list[str], parses: list[list[Parse]], kind: str) -> list[list[str]]:
    """The first noun and the adjectives before it change; what depends on the noun does not."""
    for at, own in enumerate(parses):
        adjectives = [[p for p in some if p.tag.POS in ("ADJF", "PRTF")] for some in parses[:at]]
        if not all(adjectives):
            break
        nouns = [p for p in own if p.tag.POS == "NOUN" and p.is_known]
        if not at and len(words) == 1:
            nouns = [p for p in nouns if ("Geox" if kind == "LOC" else "Orgn") in p.tag] or (
                nouns if kind == "ORG" else []
            )
        if not at and len(words) > 1 and own[0].tag.POS in ("ADJF", "PRTF"):
            continue
        for noun in sorted(nouns, key=lambda p: (p.tag.number != "sing", p.tag.case != "nomn")):
            agreeing = [next((p for p in some if _agrees(p, noun)), None) for some in adjectives]
            if all(agreeing):
                changed = map(_nominative, words, [*agreeing, noun])
                return [[*changed, *words[at + 1 :]]]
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
