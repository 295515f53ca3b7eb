"""Which language a text is in, and where it turns from English to another or back.

Doubt goes to English, since a text that is taken for another language starts a large download.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import regex

from libner.languages import may_be_english
from libner.tagger.choice import ENGLISH

_UNNAMED = "und"  # not English, by its script

_SHORTEST_BLOCK, _LONGEST_BLOCK = 120, 700  # characters
# In bytes of UTF-8, which weigh a Chinese sign as a short word.
_PLAIN_EVIDENCE = 100
_LONG_IN_A_LETTER, _LONG_IN_A_BOOK = 300, 1500
_LONG_SHARE = 0.02
_BLOCK_ENDS = [
    re.compile(rf"(?s:.){{{_SHORTEST_BLOCK},}}?\n\r?\n\s*"),
    *(
        re.compile(rf"(?s:.){{{_SHORTEST_BLOCK},}}{place}")
        for place in (r"(?:\w{4}[.!?]\s|[。！？])", r"[,;]\s", r"\s")
    ),
]

# Common in English of any age, and in no other language.
_ENGLISH_WORDS = """the and of with that which from this were been have has they you their would
    not his she it its our who when there what will shall but are be at by for to he had
    ye thou thee thy hath doth unto vnto haue whiche wyth hys tbe tlie aud"""
_ALSO_ELSEWHERE = frozenset("of have will but are be at by for to he had has ye it not".split())  # noqa: SIM905
_MARKERS = frozenset(
    form for word in _ENGLISH_WORDS.split() for form in (word, word.title(), word.upper())
)
_OWN_MARKERS = frozenset(word for word in _MARKERS if word.lower() not in _ALSO_ELSEWHERE)
_ENGLISH_SHARE = 0.1

_IN_NAMES = """de del della dei degli di da do dos das du des la le les los las van von der den
    ter ten zu af av al el bin ibn ben y e et und d l née geb"""
_PARTICLES = frozenset(_IN_NAMES.split())
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_ADDRESS = re.compile(r"\S*(?:@|://|www\.|_)\S*")
_LIST_MARK = re.compile(r"[,;.:\n]+")
_OTHER_SCRIPT = regex.compile(r"[[\p{L}\p{M}]--[\p{Latin}\p{Common}\p{Inherited}]]{2,}", regex.V1)
_FEWEST_WORDS, _FEWEST_IN_CAPITALS, _FEWEST_SIGNS = 2, 6, 4
_SMALL_SHARE = 0.3
_SURE = 0.6

_ALIKE = ("da no nb nn sv", "bs hr sr sl", "id ms", "es gl pt ca", "cs sk", "nl af", "el grc")
_MINOR_SHARE = 0.25


class Stretch(NamedTuple):
    """It reaches as far as the next one's start."""

    start: int
    is_english: bool


class Finding(NamedTuple):
    language: str | None  # of the whole: as declared, unless that is missing or plainly wrong
    stretches: list[Stretch]


@dataclass
class _Block:
    start: int
    text: str
    language: str | None

    @property
    def size(self) -> int:
        return len(self.text.encode(errors="replace"))


def _identifier() -> Any:
    from libner.tagger.identifier import identifier

    return identifier()


def _kin(language: str) -> list[str]:
    return next((kin for codes in _ALIKE if language in (kin := codes.split())), [language])


def _likeliest(text: str) -> tuple[str, float]:
    """With the chance that it is that language or one much like it."""
    ranked = _identifier().rank(text)
    kin = _kin(ranked[0][0])
    return ranked[0][0], sum(chance for language, chance in ranked if language in kin)


def _is_plainly_english(text: str) -> bool:
    """It spares most English from the identifier, which is slow beside this."""
    words = text.split()
    found = sum(map(_MARKERS.__contains__, words))
    return found >= _ENGLISH_SHARE * len(words) and not _OWN_MARKERS.isdisjoint(words)


def _language_of(text: str) -> str | None:
    """None for a scrap, a list of names, a table or the debris of OCR."""
    text = _ADDRESS.sub(" ", text.replace("ſ", "s"))
    words = _WORD.findall(text)
    signs = _OTHER_SCRIPT.findall(text)
    size = len("".join(signs).encode())
    if len("".join(signs)) >= _FEWEST_SIGNS and 2 * size > len("".join(words).encode()):
        language, chance = _likeliest(" ".join(signs))
        return None if language == "zxx" else language if chance > 0.5 else _UNNAMED
    in_capitals = sum(map(str.isupper, words)) > 0.8 * len(words)
    if in_capitals and len(_LIST_MARK.findall(text)) > _SMALL_SHARE * len(words):
        return None
    small = [word.lower() for word in words if in_capitals or word.islower()]
    telling = {word for word in small if len(word) > 1} - _PARTICLES
    fewest = _FEWEST_IN_CAPITALS if in_capitals else _FEWEST_WORDS
    if len(telling) < fewest or len(small) < _SMALL_SHARE * len(words):
        return None
    language, chance = _likeliest(text.lower() if in_capitals else text)
    if language == ENGLISH:
        return ENGLISH if chance >= _SURE else None
    without_names, own_chance = _likeliest(" ".join(small))
    is_sure = without_names in _kin(language) and min(chance, own_chance) >= _SURE
    return language if is_sure and language != "zxx" else None


def _cut(text: str, start: int, end: int) -> Iterator[_Block]:
    """A paragraph, several short ones, or a part of a long one."""
    while start < end:
        latest = min(start + _LONGEST_BLOCK, end)
        places = _BLOCK_ENDS[:1] if latest == end else _BLOCK_ENDS
        cuts = (place.match(text, start, latest) for place in places)
        stop = next((cut.end() for cut in cuts if cut), latest)
        own = text[start:stop]
        yield _Block(start, own, ENGLISH if _is_plainly_english(own) else None)
        start = stop


def _long_passage(text: str) -> float:
    return min(max(_LONG_IN_A_LETTER, _LONG_SHARE * len(text)), _LONG_IN_A_BOOK)


def _blocks(text: str, start: int, end: int) -> list[_Block]:
    blocks = list(_cut(text, start, end))
    is_mostly_english = 2 * sum(len(b.text) for b in blocks if b.language) > end - start
    for run in [list(run) for known, run in groupby(blocks, lambda b: b.language) if not known]:
        if not is_mostly_english or sum(block.size for block in run) >= _long_passage(text):
            for block in run:
                block.language = _language_of(block.text)
    return blocks


def _sizes(blocks: list[_Block]) -> Counter[str]:
    """By language, those that are much alike counting as the commonest of them."""
    found, sizes = Counter[str](), Counter[str]()
    for block in blocks:
        if block.language:
            found[block.language] += block.size
    for language, size in found.most_common():
        sizes[next((one for one in _kin(language) if one in sizes), language)] += size
    whole = sum(block.size for block in blocks)
    is_stray = sizes.total() - sizes[ENGLISH] < _MINOR_SHARE * (whole - sizes[ENGLISH])
    return +Counter({ENGLISH: sizes[ENGLISH]}) if is_stray else sizes


def _is_plainly_wrong(declared: list[str], sizes: Counter[str]) -> bool:
    own = sum(sizes[one] for one in {one for code in declared for one in _kin(code)})
    if sizes.total() < _PLAIN_EVIDENCE or own > 0.1 * sizes.total():
        return False
    # The identifier takes a language that it does not know for the nearest that it does.
    [(commonest, _)] = sizes.most_common(1)
    if commonest == _UNNAMED:
        return declared == [ENGLISH]
    if commonest == ENGLISH:
        return all(len(code) == 2 for code in declared)
    return set(declared) <= set(_identifier().labels)


def _stretches(text: str, blocks: list[_Block], is_english: bool) -> list[Stretch]:
    """`is_english` is said of the whole, from which only a long passage stands out."""
    found = [Stretch(0, is_english)]
    known = (block for block in blocks if block.language)
    for side, group in groupby(known, lambda block: block.language == ENGLISH):
        run = list(group)
        start, end = run[0].start, run[-1].start + len(run[-1].text)
        size = sum(block.size for block in run)
        if side != is_english and size >= max(_long_passage(text), _MINOR_SHARE * (end - start)):
            found = [*found, Stretch(start, side)] if start else [Stretch(0, side)]
            found += [Stretch(end, is_english)] * (end < len(text))
    return found


def find_languages(
    text: str, declared: str | None = None, is_certain: bool = False, own_end: int | None = None
) -> Finding:
    """What is declared for certain is never overruled. After `own_end` comes a text's record."""
    own_end = len(text) if own_end is None else own_end
    blocks = _blocks(text, 0, own_end)
    sizes, codes = _sizes(blocks), declared.split(",") if declared else []
    is_wrong = bool(codes) and _is_plainly_wrong(codes, sizes)
    if is_wrong and is_certain:
        return Finding(declared, [Stretch(0, may_be_english(declared))])
    language = declared
    if is_wrong or not (declared or is_certain):
        fewest = _MINOR_SHARE * sizes.total()
        main = [code for code, size in sizes.most_common() if size >= fewest]
        main = main or [code for code, _ in sizes.most_common(1)]
        language = ",".join(code for code in main if code != _UNNAMED) or None
    is_open = not language or language == "mul" or ("," in language and may_be_english(language))
    is_english = 2 * sizes[ENGLISH] >= sizes.total() if is_open else may_be_english(language)
    blocks += _blocks(text, own_end, len(text))
    return Finding(language, _stretches(text, blocks, is_english))
