"""The forms in which personal names are compared: folded, and without their particles."""

import re
from functools import lru_cache
from typing import NamedTuple

from libner.names import english
from libner.names.east_asian import is_east_asian, run_together
from libner.names.name_parts import Parts, parts_of
from libner.names.words import plain_letters

_WORD = re.compile(r"[^\W_]+")
_ELIDED = re.compile(r"\b[dl]['’](?=\w)")
_RUN_OF_INITIALS = re.compile(r"\b[B-DF-HJ-NP-TV-XZ]{2,3}\b")
_DROPPED = english.EVERY_PARTICLE - {"d", "o", "v", "mac", "mc"} | {"y"}
_LANDED = english.NOBLES | english.word_set("comtesse countess duchess duchesse lady marquise")
_VARYING = re.compile(r"(?<=[aou])e(?=.)|([a-z])(?=\1)|c(?=k)|(?<=^m)a(?=c)|(?<=d)t$")


class Form(NamedTuple):
    given: tuple[str, ...]  # forenames and initials
    last: tuple[str, ...]  # the surname; for one who has none, the whole name
    titles: frozenset[str] = frozenset()
    number: str = ""  # a numeral, "jr" or "sr"
    has_surname: bool = True  # a word that stands alone may be one all the same

    @property
    def words(self) -> tuple[str, ...]:
        return self.given + self.last


def loosely(word: str) -> str:
    """What Müller and Mueller, or Macleod and McLeod, have in common."""
    return _VARYING.sub("", word)


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(plain_letters(_ELIDED.sub("", text))))


def _given(forenames: str) -> tuple[str, ...]:
    spaced = _RUN_OF_INITIALS.sub(lambda run: " ".join(run[0]), forenames.replace(" v.", ""))
    words = _words(spaced)
    kept = words[:1] + tuple(word for word in words[1:] if word not in _DROPPED)
    return tuple(english.CLIPPED_FORENAMES.get(word, word) for word in kept)


def form_from(parts: Parts) -> Form:
    if is_east_asian(whole := parts.surname + parts.forenames):
        return Form((), (run_together(whole),), has_surname=False)
    added = _words(" ".join(part for part in parts.additions if part[0] != "("))
    titles = english.EVERY_TITLE.intersection(added)
    numbers = (english.GENERATIONS.get(w, w if w in ("ii", "iii", "iv") else "") for w in added)
    number = parts.numeral.lower() or next(filter(None, numbers), "")
    if "sen" in titles and number == "sr":  # a senator, more often
        number = ""
    if not parts.surname:
        words = _words(parts.forenames.removeprefix("The "))
        if words[1:2] == ("of",) and words[0] in _LANDED:
            return Form((), words[2:], titles | {words[0]})
        return Form((), words, titles, number, has_surname=False)
    surname = _words(parts.surname)
    last = tuple(word for word in surname[:-1] if word not in _DROPPED) + surname[-1:]
    return Form(_given(parts.forenames), last, titles, number)


@lru_cache(maxsize=50_000)
def form_of(name: str) -> Form:
    return form_from(parts_of(name))


def forms_of(name: str) -> list[Form]:
    """All that a record's name gives: `Baring, A. (Alexander), Lord Ashburton` has three."""
    parts = parts_of(name)
    found = [form := form_from(parts)]
    if parts.fuller:
        found.append(form._replace(given=_given(parts.fuller)))
    for addition in parts.additions:
        title, *estate = _words(addition) or ("",)
        if estate and title in _LANDED and estate[-1] not in form.last:
            found.append(Form((), (estate[-1],), frozenset([title])))
    if form.given and (ranks := form.titles & english.BEFORE_FORENAME):
        found.append(Form((), form.given[:1], ranks, has_surname=False))  # Sir Walter
    if parts.surname.partition("-")[2] and len(form.last) == 2 and form.given:
        found.append(form._replace(last=form.last[:1]))
    return [form for form in found if form.last]
