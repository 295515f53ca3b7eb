"""How each language other than English writes names. The facts are in `languages/CODE.toml`.

No key rests on them, so a change needs only `gazetteer.VERSION` raised.
"""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from libner.languages import may_be_english

FOLDER = Path(__file__).parent / "languages"
_REACH = 30  # characters
_OPENING, _ENGLISH_SHARE = 2000, 0.04  # characters; of their words
_ENGLISH_WORD = re.compile(r"\b(?:[Tt]he|and|of|with|from)\b")
_LONGEST_EXACT = 2  # letters; `M.` is a title and `m.` is not

Change = tuple[str, str]  # an ending, and what takes its place


class Title(NamedTuple):
    english: str  # one that acts alike, as `names.english` has it
    shown: str  # the first of its forms
    is_initial: bool  # as well, as `M.` and `D.` are


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _changes(text: str) -> tuple[Change, ...]:
    return tuple(change.partition(">")[::2] for change in text.split())


def _title_key(word: str) -> str:
    return word if len(word.rstrip(".")) <= _LONGEST_EXACT else word.casefold()


@dataclass(frozen=True, eq=False)
class Customs:
    """A file's keys. In its strings, spaces part the items, and `a>b` makes an ending a into b."""

    language: str
    # Under the English title that acts alike, or "office". Commas part different titles.
    titles: Mapping[str, str] = field(default_factory=dict)
    titles_after: str = ""  # which are dropped
    particles: str = ""  # those that may stand between a title and a surname
    spellings: str = ""  # letters that forenames have for each other, either way round
    mens_forenames: str = ""  # folded; after a wife's title they are her husband's
    genitive: Iterable[str] = ()  # endings, where it is a name's only case
    after_genitive: str = r" \w"  # patterns, of which one fits beside a genitive
    before_genitive: str = "(?!)"
    sure_genitive: str = ""  # a person's name that ends so is a genitive in -s
    cases: str = ""  # endings
    stems: str = ">"  # from what is left without a case's ending to the base; the likeliest first
    sure_endings: str = ""  # of persons' names; they need no other evidence
    irregular: str = ""  # whole names
    dictionary: str = ""  # pymorphy3's
    articles: str = ""  # they may open a title; areas and rivers take them, and towns do not
    exonyms: Mapping[str, str] = field(default_factory=dict)  # to English; see `place_candidates`
    place_kinds: Mapping[str, str] = field(default_factory=dict)  # words before a place's name
    place_endings: str = ""  # words for its kind that are written on to it
    bylines: Iterable[str] = ()  # what opens one
    farewells: Iterable[str] = ()  # what ends the line above a signature
    has_own_script: bool = False  # so its rules cannot touch English
    also: Iterable[str] = ()  # further languages that the file serves

    @cached_property
    def _titles(self) -> dict[str, Title]:
        found = {}
        for english, titles in self.titles.items():
            for forms in map(_words, titles.split(",")):
                for word in forms:
                    is_initial = len(word) == 2 and word[1] == "."
                    found[_title_key(word)] = Title(english, forms[0], is_initial)
        return found

    def title(self, word: str) -> Title | None:
        return self._titles.get(_title_key(word))

    @cached_property
    def particle_set(self) -> frozenset[str]:
        return frozenset(_words(self.particles))

    def respellings(self, forename: str) -> list[str]:
        changes = [way for change in _changes(self.spellings) for way in (change, change[::-1])]
        return [forename.replace(old, new) for old, new in changes if old in forename]

    @cached_property
    def inflects(self) -> bool:
        return bool(self.genitive or self.cases)

    @cached_property
    def _endings(self) -> list[Change]:
        stems = _changes(self.stems)
        cases = [(stem + case, base) for case in _words(self.cases) for stem, base in stems]
        return [*((ending, "") for ending in self.genitive), *cases]

    def bases(self, word: str) -> list[str]:
        """All that the word could be a form of. Most are no words."""
        return [base for base in dict.fromkeys(_changed(word, self._endings)) if base != word]

    def may_be_inflected(self, text: str, start: int, end: int) -> bool:
        """Where it stands: the name in `von Brahms.` is no genitive."""
        return not self.genitive or bool(
            re.compile(self.after_genitive).match(text, end)
            or re.search(rf"{self.before_genitive}\Z", text[max(0, start - _REACH) : start])
        )

    @cached_property
    def _sure(self) -> list[Change]:
        genitives = [(ending, ending[:-1]) for ending in _words(self.sure_genitive)]
        return [*genitives, *_changes(self.sure_endings)]

    def sure_base(self, word: str) -> str | None:
        """Of a surname."""
        return next(iter(_changed(word, self._sure)), None)

    @cached_property
    def irregular_bases(self) -> dict[str, str]:
        return dict(_changes(self.irregular))

    @cached_property
    def byline(self) -> re.Pattern[str]:
        return re.compile(rf"(?:{_either(self.bylines)}) ", re.IGNORECASE)

    @cached_property
    def farewell(self) -> re.Pattern[str]:
        return re.compile(rf"\b(?:{_either(self.farewells)})[,.!]?\Z", re.IGNORECASE)


def _either(phrases: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(phrases, key=len, reverse=True))) or "(?!)"


def _changed(word: str, changes: Iterable[Change]) -> list[str]:
    lower, shortest = word.lower(), 2 if word[:1].isupper() else 1
    return [
        word[: -len(ending)] + (new.upper() if word.isupper() else new)
        for ending, new in changes
        if lower.endswith(ending) and len(word) - len(ending) >= shortest
    ]


@cache
def _files() -> dict[str, dict[str, Any]]:
    read = {p.stem: tomllib.loads(p.read_text(encoding="utf-8")) for p in FOLDER.glob("*.toml")}
    return {code: facts for own, facts in read.items() for code in (own, *facts.get("also", ()))}


@lru_cache(maxsize=256)
def customs_of(language: str | None) -> Customs | None:
    """Of the first of a document's languages that has any. Beside English, few may apply."""
    if not language or language == "en":
        return None
    known = (
        Customs(code, **facts) for code in language.split(",") if (facts := _files().get(code))
    )
    return next((c for c in known if c.has_own_script or not may_be_english(language)), None)


def customs_in(text: str, language: str | None) -> Customs | None:
    """A description has the language of its material, and may well be written in English."""
    if not (customs := customs_of(language)) or customs.has_own_script:
        return customs
    opening = text[:_OPENING]
    least = max(2, _ENGLISH_SHARE * opening.count(" "))
    return None if len(_ENGLISH_WORD.findall(opening)) >= least else customs
