"""Revise a passage's mentions by conventions of English print that the encoders did not learn.

A type that a library has trained, such as SHIP, is left as the model gave it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex

from libner.documents import Mention, merge_mentions
from libner.tagger import cues
from libner.tagger.cues import AFTER_A_TITLE, AFTER_THE, DAYS, DOUBTFUL, MONTHS, WAYS, any_of
from libner.tagger.inversion import inverted_names
from libner.tagger.lexicon import is_forename, is_ordinary, is_proper
from libner.tagger.respelling import modern_forms, respelt
from libner.tagger.text import RULED, SURE, mend

_TYPES = ("PER", "LOC", "ORG", "MISC")
_BY_RULE = 0.5  # the score of a place that the model did not find

_ABBREVIATIONS = any_of("Esq Esquire Knt Messrs Co No Nos Ist Ltd Inc")
_KINDS = any_of(
    """University Court College Company Corporation Committee Commission Board Council Society
    Association Department Government Administration Institute Institution School Hospital Library
    Museum Office Bank Club Church Legislature State States County Town District Nation Country
    Kingdom Island Islands Parish Duchy"""
)
_NO_NAME = regex.compile(rf"(?i)(?:{DAYS}|{_ABBREVIATIONS}|No\. \d+)\.?")
_NO_BODY = regex.compile(rf"(?i)(?:{_KINDS}|{MONTHS})(?:['’]s)?")
_OLD_WORDS = ("haue", "vp", "vpon", "vnto", "loue", "euer", "neuer", "giue", "euery", "ouer")
_FEWEST_OLD_WORDS = 2
_AFTER_AN_ARTICLE = regex.compile(r"(?<=\b(?i:the|a|my|thy|his|her|our) )")

_STREET = regex.compile(rf"-{WAYS}\b(?<=(?<![\w-])(?P<name>\p{{Lu}}\p{{Ll}}+(?:['’]s)?-\w+))")
_ADJECTIVE = regex.compile(
    any_of("First Second Third Fourth Fifth Last One Two Three Four Six Off On Front Back Death")
    + "-(?!street)"
)
_DATELINE = regex.compile(
    r"[,—](?<=(?:\A|\n|\p{Ll}\. )(?P<name>\p{Lu}\p{L}{2,20}(?: \p{Lu}{3,20})?) ?[.:]?.) ?"
    rf"(?i:{DAYS}\b|{MONTHS}\.? \d)"
)
_HEADING = regex.compile(r"[.,—](?<=(?:\A|\n|\. )(?P<name>\p{Lu}{3,20}(?:[ -]\p{Lu}{3,20})?) ?:?.)")


def _is_early_modern(text: str) -> bool:
    return sum(f" {word} " in text for word in _OLD_WORDS) >= _FEWEST_OLD_WORDS


def _is_noun(text: str, mention: Mention, is_early_modern: bool) -> bool:
    """Early printers gave a capital to any noun. Browne stays, but not `my Loue`."""
    word = text[mention.start : mention.end]
    if not (word.isalpha() and word.istitle() and (is_early_modern or respelt(word) != word)):
        return False
    if mention.score >= SURE or AFTER_A_TITLE.match(text, mention.start):
        return False
    forms = [] if is_forename(word) else list(filter(is_ordinary, modern_forms(word)))
    may_be_a_name = any(map(is_proper, forms))
    is_used_so = f" {word.lower()} " in text or bool(_AFTER_AN_ARTICLE.match(text, mention.start))
    return bool(forms) and (is_used_so or not may_be_a_name)


def _names(text: str, mentions: Iterable[Mention]) -> Iterator[Mention]:
    is_early_modern = _is_early_modern(text)
    for one in mentions:
        is_doubtful = one.score < DOUBTFUL
        may_be_bare = one.type == "ORG" or (one.type == "LOC" and is_doubtful)
        if not (
            (is_doubtful and _NO_NAME.fullmatch(text, one.start, one.end))
            or (may_be_bare and _NO_BODY.fullmatch(text, one.start, one.end))
            or _is_noun(text, one, is_early_modern)
        ):
            yield one


def _by_cues(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """One that has grown takes the place of those that it covers."""
    changed: list[Mention] = []
    for mention in mentions:
        new = next(filter(None, (rule(text, mention) for rule in cues.RULES)), None)
        if new and (not changed or changed[-1].end <= new.start):
            changed.append(new)
    ships = {text[one.start : one.end] for one in changed if one.score == RULED}
    return [
        replace(one, type="MISC", score=RULED)
        if text[one.start : one.end] in ships and AFTER_THE.match(text, one.start)
        else one
        for one in merge_mentions(changed, mentions)
    ]


def _places(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Streets, datelines, and headings that the text below them shows to be places."""
    known = {text[one.start : one.end].upper() for one in mentions if one.type == "LOC"}
    found = [
        *(street for street in _STREET.finditer(text) if not _ADJECTIVE.match(street["name"])),
        *(line for line in _DATELINE.finditer(text) if _may_be_a_town(line["name"])),
        *(heading for heading in _HEADING.finditer(text) if heading["name"] in known),
    ]
    bounds = {match.span("name") for match in found}
    standing = [
        one
        for one in mentions
        if (one.start, one.end) not in bounds or one.type == "LOC" or one.score >= DOUBTFUL
    ]
    places = [Mention(start, end, "LOC", _BY_RULE) for start, end in sorted(bounds)]
    return merge_mentions(standing, places)


def _may_be_a_town(name: str) -> bool:
    word = name.split()[-1]
    is_word = is_ordinary(word) or _NO_NAME.fullmatch(word)
    return not is_word and (name.isupper() or not is_forename(word))


def revised(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    mended = mend(text, mentions)
    own = [one for one in mended if one.type not in _TYPES]
    usual = [one for one in mended if one.type in _TYPES]
    people = inverted_names(text, usual)
    usual = list(_names(text, _by_cues(text, usual)))
    return merge_mentions(own, merge_mentions(people, _places(text, usual)))
