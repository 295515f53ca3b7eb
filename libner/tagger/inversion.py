"""Find `Surname, Forename` in rolls, indexes and bibliographies, where a model sees two names."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from libner.documents import Mention
from libner.tagger.cues import DAYS, MONTHS
from libner.tagger.lexicon import is_forename, is_ordinary, is_proper
from libner.tagger.text import RULED

_NAME = r"\p{Lu}[\p{L}\p{M}'’-]{0,30}\p{L}"
_PARTICLE = r"(?:[Dd][aeiu]|[Dd]e[lnr]|[Vv][ao]n|[Ll][ae]|St\.)"
_PARTICLES = regex.compile(rf"\b{_PARTICLE} ")
_INITIAL = r"(?:\p{Lu}|Wm|Thos|Chas|Geo|Jas|Jno|Jos|Robt|Benj|Edw|Saml|Richd)\.|\p{Lu}\b(?!['’])"
_TITLE = r"(?:(?:Mrs?|Ms|Dr|Rev|Prof|Capt|Col|Gen|Lieut|Sgt|Pte)\.?|Miss|Sir|Dame|Lady) "
_COMMA = regex.compile(
    rf",(?<=(?<![\w'’-])(?P<surname>(?:{_PARTICLE} ){{0,2}}{_NAME}),) (?:{_TITLE})?(?=\p{{Lu}})"
    rf"(?!(?i:{MONTHS}\.? \d|{DAYS}\b))"  # a dateline
)
_GIVEN = regex.compile(rf"[ -]?(?:(?P<initial>{_INITIAL})|(?P<name>{_NAME}))")
_MOST_GIVEN = 4

_ENTRY_START = regex.compile(
    r"(?<=(?:\A|[\n;:(\[•*–—]|\b\p{Ll}{2,20}\.|\d[.)]?|[\n ]-|\b[Ss]ee(?: also)?)\s{0,9})"
)
_FIRST_OF_TWO = regex.compile(rf"(?<=(?<![\w'’-])({_NAME}) )")  # Lloyd George, David
_AFTER_AN_ENTRY = regex.compile(r"[,.]?(?: and| &)? ")
_ENTRY_END = regex.compile(
    r"(?<=\p{L}\.)|(?: (?:de|van|von))?(?:[^\S\n]*(?:[\n\t,.;:()\[\]–—\d]|\Z)| - | and | & )"
)
_REGION = regex.compile(r", (?:N\. ?[BCDHJMSY]|S\. ?[CDW]|[BDEW]\. ?C|R\. ?I|U\. ?[KS]|O)\.")
_LIFE = regex.compile(r",? \(?(?:[bdc]\. ?\d{4}|\d{4}\?? ?[-–](?!\d\d-))")
_JUDGE = regex.compile(r", (?:C\. ?)?J\.(?! ?\p{Lu})")
_JUDGMENT = regex.compile(r"concurring|dissenting|opinion of")
_NEXT_IN_A_LIST = regex.compile(rf"(?:,|,? and|,? or|,? &) (?![JS]r\b)(?P<name>{_NAME})")
_VERB = regex.compile(r"(?: \p{Ll}|, (?!eds?\b|trans\b|and\b|et al)\p{Ll}+ \p{Ll})")
_AFTER_A_HEADING = regex.compile(r"(?<=(?:\A|\n)[^\n,.]{0,60}\b(?!with|from)(\p{L}{4,30}) )")
_AFTER_A_BROKEN_LIST = regex.compile(rf"(?<=, {_NAME}\n+)")
_FEWEST_IN_A_ROLL = 2


class _Pair(NamedTuple):
    start: int
    comma: int
    end: int
    first: str  # of the given names; empty for an initial
    has_middle_name: bool


def _pairs(text: str) -> Iterator[_Pair]:
    for comma in _COMMA.finditer(text):
        end, names = comma.end(), list[str]()
        while len(names) < _MOST_GIVEN and (given := _GIVEN.match(text, end)):
            word = given["name"] or ""
            # What follows `Darwin, C.` is a title or the next entry, unless it is a forename.
            if word and text[end - 1] == "." and (is_ordinary(word) or not is_forename(word)):
                break
            end = given.end()
            names.append(word)
        if names:
            yield _Pair(comma.start("surname"), comma.start(), end, names[0], any(names[1:]))


def _chains(pairs: Sequence[_Pair]) -> Iterator[list[_Pair]]:
    """In a chain, what seems to be one's middle name is the next one's surname."""
    chain: list[_Pair] = []
    for pair in pairs:
        if chain and not chain[-1].comma + 2 < pair.start < pair.comma == chain[-1].end:
            yield chain
            chain = []
        chain.append(pair)
    yield chain


class _Page:
    def __init__(self, text: str, mentions: Sequence[Mention], pairs: Sequence[_Pair]) -> None:
        self.text = text
        self.found = {at: one for one in mentions for at in range(one.start, one.end)}
        self.pair_at = {pair.start: pair for pair in pairs}

    def kind(self, at: int) -> str | None:
        return self.found[at].type if at in self.found else None

    def whole(self, pair: _Pair, last_end: int) -> _Pair | None:
        """It with all of its surname, if it stands where an entry would."""
        text = self.text
        if last_end and _AFTER_AN_ENTRY.fullmatch(text, last_end, pair.start):
            return pair
        follows_one = last_end and not text[last_end : pair.start].strip()
        is_broken = not follows_one and _AFTER_A_BROKEN_LIST.match(text, pair.start)
        if is_broken and pair.has_middle_name and not self.is_attested(pair):
            return None
        if (two := _FIRST_OF_TWO.match(text, pair.start)) and self.kind(two.start(1)) == "PER":
            pair = pair._replace(start=two.start(1))
        is_inside = pair.start in self.found and self.found[pair.start].start < pair.start
        stands_apart = _ENTRY_START.match(text, pair.start) or _LIFE.match(text, pair.end)
        return pair if stands_apart and not is_inside else None

    def is_list(self, pair: _Pair) -> bool:
        """As `Paul, John and George` is, and `Smith, John, and Mary Jones` is not."""
        following = _NEXT_IN_A_LIST.match(self.text, pair.end)
        if not (pair.first and following and self.kind(following.start("name")) == "PER"):
            return False
        one = self.found[following.start("name")]
        after = self.pair_at.get(one.start)
        is_entry = after and (not after.first or is_forename(after.first))
        if is_entry and not is_forename(following["name"]):
            return pair.has_middle_name or not is_forename(pair.first)
        return pair.has_middle_name or one.end <= following.end()

    def goes_on(self, pair: _Pair) -> bool:
        """As in `Smith, J. Jones and Brown`, where the initial is Jones's."""
        last = self.found.get(pair.end - 1)
        is_spaced = self.text.startswith(" ", pair.end) and pair.end + 1 not in self.pair_at
        return bool(last and last.type == "PER" and last.end > pair.end + 1 and is_spaced)

    def is_attested(self, pair: _Pair) -> bool:
        """By the years of a life, or by the name in its running order."""
        surname, given = self.text[pair.start : pair.comma], self.text[pair.comma + 2 : pair.end]
        return bool(_LIFE.match(self.text, pair.end)) or f"{given} {surname}" in self.text

    def may_be_entry(self, pair: _Pair) -> bool:
        text = self.text
        surname = text[pair.start : pair.comma]
        first, *others = _PARTICLES.sub("", surname).split()
        if others and (is_forename(first) or pair.has_middle_name) and not self.is_attested(pair):
            return False
        if _JUDGE.match(text, pair.comma) and _JUDGMENT.search(text):
            return False
        is_word = is_ordinary(surname) and not is_proper(surname)
        is_given = not pair.first or is_forename(pair.first)
        kinds = self.kind(pair.start), self.kind(pair.end - 2)
        return (
            bool(_ENTRY_END.match(text, pair.end))
            and not self.goes_on(pair)
            and (kinds[0] == "PER" or not (is_word or kinds[1] == "LOC"))
            and (is_given or ("PER" in kinds and not is_ordinary(pair.first)))
            and (kinds[0] == "PER" or not _REGION.match(text, pair.comma))
            and not self.is_list(pair)
        )

    def is_roll(self, chain: Sequence[_Pair], last_end: int) -> bool:
        """A reader has run its lines together: `Orr, Ann Day, Tom`. No list has such ends."""
        text, first, last = self.text, chain[0], chain[-1]
        surname = text[first.start : first.comma]
        follows_one = last_end and not text[last_end : first.start].strip()
        if heading := _AFTER_A_HEADING.match(text, first.start):
            opens = is_ordinary(heading[1]) and not is_forename(heading[1])
        else:
            is_broken = _AFTER_A_BROKEN_LIST.match(text, first.start)
            opens = bool(_ENTRY_START.match(text, first.start) and not is_broken)
        return (
            len(chain) > 1
            and bool((follows_one or opens) and _ENTRY_END.match(text, last.end))
            and (is_proper(surname) or not is_ordinary(surname))
            and not (last.has_middle_name or self.is_list(last) or self.goes_on(last))
            and sum(not pair.first or is_forename(pair.first) for pair in chain) > len(chain) / 2
        )

    def is_plain(self, pair: _Pair) -> bool:
        """Whether it needs no others round it to be believed."""
        if self.is_attested(pair):
            return True
        if _VERB.match(self.text, pair.end):
            return False
        if self.kind(pair.start) == "PER":
            return is_forename(pair.first) if pair.first else self.kind(pair.end - 2) != "LOC"
        is_unknown = not (is_ordinary(self.text[pair.start : pair.comma]) or pair.has_middle_name)
        kind = self.kind(pair.end - 2)
        is_given = kind == "PER" or not (kind or is_ordinary(pair.first))
        return is_unknown and is_forename(pair.first) and is_given


def inverted_names(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    pairs = list(_pairs(text))
    if not pairs:
        return []
    page, entries, in_rolls = _Page(text, mentions, pairs), list[_Pair](), set[_Pair]()
    for chain in _chains(pairs):
        last_end = entries[-1].end if entries else 0
        if chain[0].start >= last_end and page.is_roll(chain, last_end):
            entries += [one._replace(end=after.start - 1) for one, after in pairwise(chain)]
            entries.append(chain[-1])
            in_rolls.update(entries[-len(chain) :])
        elif (
            (whole := page.whole(chain[0], last_end))
            and whole.start >= last_end
            and page.may_be_entry(whole)
        ):
            entries.append(whole)
    plain = [pair for pair in entries if pair in in_rolls or page.is_plain(pair)]
    believed = entries if len(plain) >= max(_FEWEST_IN_A_ROLL, len(entries) / 2) else plain
    return [Mention(pair.start, pair.end, "PER", RULED) for pair in believed]
