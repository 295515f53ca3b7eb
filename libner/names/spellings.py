"""From a mention's text to its spelling in a facet, and the key that spellings share.

Keys are stored, so a change to these rules needs a migration that makes them again.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from libner.names import english
from libner.names.words import every_word, fold

LONGEST = 300  # characters; database keys are limited
PERSON = "PER"

_APOSTROPHES = str.maketrans("’‘ʼ`‐‑–", "''''---")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])[-¬]\s*\n\s*(?=[a-z])")
_STRAY = ' "“”«»_*,;:—'
_LETTER = re.compile(r"[^\W\d_]")
_POSSESSIVE = re.compile(r"(?<=[\w.]) ?'[sS]$|(?<=[sS])'$")
_DEDICATION = re.compile(r"(?:st|saint)\b", re.IGNORECASE)  # St. John's is not St. John
_LAST_STOP = re.compile(r"(?<=[^\W\d_]{6})\.$")
_PERSONS_LAST_STOP = re.compile(r"(?<=[^\W\d_]{3})(?<!Esq|Mrs)\.$")

_LIFE_DATES = re.compile(r"(?:,| \(| (?=\d{4}-)) ?\(?(?:[a-z]+\.? ?){0,2}-?\d{1,4}.*")
_FULLER_FORM = re.compile(r" \([^()]*\)")
_NO_FORENAME = re.compile(r"(?:Jr|Sr|Jun|Esq|[IVX]{2,})\.?|(?:\w+ )*(?:of|the) .*|[a-z ]+\.?")
_DEGREE = re.compile(r"(?:[A-Z][a-zA-Z]?\. ?){2,}$")
_SUFFIX = re.compile(r"(?:Jr|Sr)\.?|[IVX]{2,}")
_LETTERS_AFTER = re.compile(r",? (?:esq|esquire|bart)\.?$|, (?:[a-z]{1,2}\. ?){2,}$", re.IGNORECASE)

_SEPARATORS = re.compile(r"[-.,_\"“”\s]+")
_BETWEEN_INITIALS = re.compile(r"(?<=\b\w) (?=\w\b)")
_ARTICLE = re.compile(r"^the (?=.)")
_SPELT_OUT = {"&": "and", "co": "company", "corp": "corporation", "ltd": "limited"}
_PLACE_WORDS = {"st": "saint", "mt": "mount", "ft": "fort"}
_PLURAL = re.compile(r"(?<=[^\W\d]{2}[^\W\dsu])s$|(?<=\w{4})men$")  # of peoples, mostly


class Name(NamedTuple):
    type: str
    spelling: str
    key: str
    title: str = ""  # a person's, folded, whether or not the spelling keeps it
    words: tuple[str, ...] = ()  # a person's, folded, without titles
    in_english: str = ""  # the spelling with an English title, if it keeps another language's


def _words(text: str) -> list[str]:
    return _SEPARATORS.sub(" ", fold(text).translate(_APOSTROPHES)).split()


def _joined(words: list[str]) -> str:
    return _BETWEEN_INITIALS.sub("", " ".join(words))[:LONGEST]


def key_of(text: str) -> str:
    """Case, accents, stops, hyphens and a leading article do not tell names apart."""
    return _ARTICLE.sub("", _joined(_words(text))) or text[:LONGEST]


def tidy(text: str) -> str:
    """On one line, without invisible characters, ligatures or long s."""
    text = _BROKEN_WORD.sub("", text[:LONGEST]) if "\n" in text else text[:LONGEST]
    if not text.isascii():
        visible = "".join(c for c in text if unicodedata.category(c) != "Cf")
        text = unicodedata.normalize("NFKC", visible).replace("’", "'")[:LONGEST]
    return " ".join(text.split())


def running_form(name: str) -> str:
    """`Seward, William H. (William Henry), 1801-1872` is `William H. Seward`."""
    if "," not in name and "(" not in name:
        return name
    plain = _PERSONS_LAST_STOP.sub("", _FULLER_FORM.sub("", _LIFE_DATES.sub("", name)))
    surname, *rest = [part.strip() for part in plain.split(",") if part.strip()] or [name]
    is_degree = rest and " " in surname and _DEGREE.match(rest[0])
    if not rest or is_degree or (_NO_FORENAME.fullmatch(rest[0]) and not name.islower()):
        return ", ".join([surname, *rest])
    wife = [part for part in rest[1:] if key_of(part) in english.WIVES]
    return ", ".join([" ".join([*wife, rest[0], surname]), *filter(_SUFFIX.fullmatch, rest[1:])])


def is_single(words: tuple[str, ...]) -> bool:
    """One name, as `Bennet` and `de Bourgh` are."""
    return all(word in english.PARTICLES and len(word) > 1 for word in words[:-1])


def _split_titles(name: str) -> tuple[str, str]:
    """The title that says most, as written, and what follows the titles."""
    parts = re.sub(r"(?<=\w\w\.)(?=\w\w)", " ", name).split(" ")
    at = 0
    while at < len(parts) - 1 and (key_of(parts[at]) in english.TITLES or fold(parts[at]) == "the"):
        at += 1
    found = [part for part in parts[:at] if fold(part) != "the"]
    if not found or fold(parts[at]) in ("of", "and", "&"):
        return "", name
    telling = [part for part in found if key_of(part) not in english.MISTER | english.OFFICES]
    return (telling or found)[0], " ".join(parts[at:])


def _person(name: str) -> Name:
    name = running_form(_POSSESSIVE.sub("", name))
    written_title, rest = _split_titles(_PERSONS_LAST_STOP.sub("", name))
    title = key_of(written_title)
    words = ["saint" if word == "st" else word for word in _words(_LETTERS_AFTER.sub("", rest))]
    if len(words) > 1 and words[0] == "the":
        del words[0]
    if len(words) > 1:
        words[0] = english.CLIPPED_FORENAMES.get(words[0], words[0])
    single = is_single(tuple(words))
    if title in english.WIVES and not single:  # Mrs. John Dashwood is not John Dashwood
        tells_apart = words[0] not in english.WOMENS_FORENAMES
    else:
        tells_apart = single and bool(title) and title not in english.MISTER | english.OFFICES
    is_shown = tells_apart or (single and title in english.MISTER)
    spelling = f"{written_title} {rest}" if is_shown else rest
    key = _joined([title, *words] if tells_apart else words)
    return Name(PERSON, spelling, key or spelling, title, tuple(words))


def _place_or_thing(name: str, kind: str) -> Name:
    bare = name if _DEDICATION.match(name) else _POSSESSIVE.sub("", name)
    words = key_of(bare).split(" ")
    if len(words) > 1:
        words[0] = _PLACE_WORDS.get(words[0], words[0])
        if kind == "ORG":
            words[1:] = [_SPELT_OUT.get(word, word) for word in words[1:]]
    key = " ".join(words)
    if kind == "MISC":
        key = _PLURAL.sub(lambda ending: "man" * (ending[0] == "men"), key)
    return Name(kind, _LAST_STOP.sub("", bare if kind == "LOC" else name), key)  # Lloyd's is whole


def _name_in_one_pass(text: str, kind: str) -> Name:
    name = tidy(text)
    if not _LETTER.search(name):
        return Name(kind, name or text[:LONGEST], key_of(name or text))
    name = name.strip(_STRAY).removeprefix("the ")
    return _person(name) if kind == PERSON else _place_or_thing(name, kind)


@lru_cache(maxsize=50_000)
def name_of(text: str, kind: str) -> Name:
    """Its spelling gives the same key again, so that a facet value can always be typed."""
    name = _name_in_one_pass(text, kind)
    title = name.title
    for _ in range(LONGEST):
        if name.spelling == text:
            break
        text = name.spelling
        name = _name_in_one_pass(text, kind)
    return name._replace(title=name.title or title)


@lru_cache(maxsize=50_000)
def _is_title(word: str) -> bool:
    letters = word.removesuffix(".")
    known = english.TITLES if letters == word else english.ABBREVIATED
    return word[:1].isupper() and fold(letters) in known


def titles_before(text: str, start: int) -> str:
    """With a space after each. The model leaves them out of a person's name."""
    line = text[max(0, start - 32) : start].rpartition("\n")[2].rpartition("--")[2]
    words = line.replace(".", ". ").split()
    found = ""
    while words and _is_title(word := words.pop().lstrip("\"'“‘([_").rpartition("—")[2]):
        found = f"{word} {found}"
    return found


@lru_cache(maxsize=50_000)
def completion_words(name: str, key: str) -> str:
    """What name completion looks in: St. Louis is found by `st` and by `saint`."""
    return "".join(f" {word}" for word in every_word(f"{name} {key}"))


def spelling_of(text: str, kind: str) -> str:
    return name_of(text, kind).spelling
