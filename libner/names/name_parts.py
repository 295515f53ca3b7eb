"""Take a personal name apart, whether it is written as a heading or as in running text."""

import re
from typing import NamedTuple

from libner.names import english
from libner.names.east_asian import is_east_asian
from libner.names.spellings import tidy
from libner.names.words import fold

_ABOUT = r"(?:(?:ca?\.|circa|approximately) ?)?"
_YEAR = rf"{_ABOUT}(\d{{1,4}})(?:\?| or \d{{1,4}}|/\d\d?)?( ?B\.? ?C\.?(?:E\.?)?)?(?: ?A\.D\.)?"
_DASH = " ?[-–—] ?"
LIFE = re.compile(rf"(?:{_YEAR}|\?+)?{_DASH}(?:{_YEAR}|\?+)?|(b\.|born|\*|d\.|died|†) ?{_YEAR}")
_DATES = re.compile(
    r"(?:, ?| \(| (?=\d{4} ?[-–]))\(?"
    r"((?:(?:b|d|fl|c|ca)\. ?|(?:born|died|active|approximately|circa) |[-–*†?] ?){0,3}\d[^,()]*)"
)
_BRACKETED = re.compile(r' ?(?:[(\[{]([^()\[\]{}]*)[)\]}]|(?<= )["“]([^"“”]*)["”](?= ))')
_OPENERS = frozenset('([{"“')
_LAST_STOP = re.compile(r"(?<=[^\W\d_]{3})(?<!Esq|Mrs|Rev|Hon|Col|Gen|Jun|Sen)\.$|(?<=[\d)-])\.$")
_NUMERAL = re.compile(r"(?=[IVX])X{0,3}(?:IX|IV|V?I{0,3})")
_DEGREE = re.compile(r"(?:[A-Z][a-zA-Z]?\. ?){2,}|PhD|MD")
_EPITHET = re.compile(r" (?=(?:of|the) )")
_RELATOR = re.compile(r"[a-z]+\.?")
_NEVER_FORENAMES = english.EVERY_PARTICLE - english.ALSO_FORENAMES - {"d", "o", "v"}


class Parts(NamedTuple):
    """As written. One who has no surname, as kings and Homer, has only forenames."""

    forenames: str
    surname: str = ""
    numeral: str = ""
    additions: tuple[str, ...] = ()  # titles, epithets and "Jr."
    fuller: str = ""  # what stands in brackets for the forenames
    dates: str = ""


def plain(word: str) -> str:
    return fold(word).strip(".")


def life_dates(dates: str) -> tuple[int | None, int | None]:
    """The years of birth and death. Years of activity are neither."""

    def year(digits: str | None, era: str | None) -> int | None:
        return None if not digits else -int(digits) if era else int(digits)

    if not (found := LIFE.match(dates)):
        return None, None
    first, first_era, last, last_era, event, only, era = found.groups()
    if event:
        return (year(only, era), None) if event[0] in "b*" else (None, year(only, era))
    if first and last and len(last) < len(first) == 4:  # 1809-65
        last = first[: -len(last)] + last
    return year(first, first_era or last_era), year(last, last_era)


def _is_addition(part: str, head: str) -> bool:
    """Whether what follows the first comma is something other than forenames."""
    words = part.split(" ")
    first, is_running = plain(words[0]), " " in head
    if " of " in head:
        return True
    if first in english.EVERY_TITLE and (first not in english.ALSO_FORENAMES or "de" in words):
        return is_running or all(plain(w) in english.EVERY_TITLE for w in words) or "of" in words
    return bool(
        first in english.SUFFIXES
        or first == "the"
        or "of" in words
        or (len(part) > 1 and _NUMERAL.fullmatch(part))
        or (is_running and _DEGREE.fullmatch(part) and not _starts_surname(head.split(" ")[0]))
        or (part[0].islower() and not head.islower() and first not in english.EVERY_PARTICLE)
    )


def _starts_surname(word: str) -> bool:
    return plain(word) in english.EVERY_PARTICLE


def _titles_apart(name: str) -> tuple[list[str], list[str]]:
    words = re.sub(r"(?<=\w\w\.)(?=\w\w)", " ", name).split(" ")
    at = 0
    while at < len(words) - 1 and words[at + 1] not in ("of", "and", "&"):
        word = plain(words[at])
        if word != "the" and (word not in english.EVERY_TITLE or word in english.ALSO_FORENAMES):
            break
        at += 1
    return [word for word in words[:at] if plain(word) != "the"], words[at:]


def _surname_start(words: list[str]) -> int:
    """Van Buren and La Fontaine are filed under the particle; Beethoven and Goethe are not."""
    at = len(words) - 1
    if at > 2 and words[at - 1] in ("y", "i"):
        at -= 2
    while at > 1 and _starts_surname(word := words[at - 1]) and plain(word) not in ("d", "o", "v"):
        if word.islower() and word not in ("la", "le", "du", "des"):
            break
        at -= 1
    return at


def _running(name: str, additions: list[str]) -> Parts:
    own, *epithet = _EPITHET.split(name, maxsplit=1)
    titles, words = _titles_apart(own)
    if epithet and plain(words[-1]) in english.EVERY_TITLE:  # the Duke of Wellington
        return Parts(name, additions=tuple(additions))
    after: list[str] = []
    while len(words) > 1 and plain(words[-1]) in english.SUFFIXES:
        after.insert(0, words.pop())
    is_numbered = len(words) > 1 and _NUMERAL.fullmatch(words[-1].rstrip("."))
    ranks = {plain(title.split(" ")[0]) for title in (*titles, *additions)}
    is_crowned = not ranks.isdisjoint(english.BY_FORENAME)
    numeral = ""
    if is_numbered and (len(words) == 2 or is_crowned or epithet):
        numeral = words.pop().rstrip(".")
    elif is_numbered and len(words[-1].rstrip(".")) > 1:
        after.insert(0, words.pop())
    rest = tuple(filter(None, (" ".join(titles + epithet), *after, *additions)))
    is_one = all(plain(word) in _NEVER_FORENAMES for word in words[:-1])
    if numeral or is_crowned or (is_one and epithet) or {"and", "&"} & set(words):
        return Parts(" ".join(words), "", numeral, rest)
    if is_one:
        is_surname = len(words) > 1 or (ranks & english.EVERY_TITLE) - english.BEFORE_FORENAME
        whole = " ".join(words)
        return Parts("", whole, "", rest) if is_surname else Parts(whole, "", "", rest)
    at = _surname_start(words)
    return Parts(" ".join(words[:at]), " ".join(words[at:]), "", rest)


def parts_of(name: str) -> Parts:
    name, dates, brackets = _LAST_STOP.sub("", tidy(name)), "", []
    if found := _DATES.search(name):
        dates = found[1].strip()
        tail = [p for p in name[found.end() :].strip(")").split(", ") if not _RELATOR.fullmatch(p)]
        name = ", ".join([name[: found.start()], *tail])
    if not _OPENERS.isdisjoint(name):
        brackets = [one or other for one, other in _BRACKETED.findall(name) if one or other]
        name = _BRACKETED.sub("", name)
    head, *rest = [part for piece in name.split(",") if (part := piece.strip())] or [name]
    if is_east_asian(head) and not (rest and is_east_asian(rest[0])):
        parts = Parts(head, additions=tuple(rest), dates=dates)  # the surname is first already
    elif rest and not _is_addition(rest[0], head):
        titles, forenames = _titles_apart(rest[0])
        after = [forenames.pop()] if forenames[1:] and plain(forenames[-1]) in ("jr", "sr") else []
        additions = filter(None, (" ".join(titles), *after, *rest[1:]))
        parts = Parts(" ".join(forenames), head, "", tuple(additions), "", dates)
    else:
        parts = _running(head, rest)._replace(dates=dates)
    for words in brackets:
        if not parts.fuller and parts.surname and _spells_out(words, parts.forenames):
            parts = parts._replace(fuller=words)
        else:
            parts = parts._replace(additions=(*parts.additions, f"({words})"))
    return parts


def _spells_out(fuller: str, forenames: str) -> bool:
    """As `William Henry` does `William H.`, and `Poet` does not `Peter`."""
    words, short = fold(fuller).split(), re.findall(r"[^\W\d_]+", fold(forenames))
    return any(word.startswith(part) for part in short[:1] for word in words)
