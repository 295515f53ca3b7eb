"""How well a personal name fits a record's names, from 0 to 1, by the names alone."""

from functools import lru_cache
from typing import NamedTuple

from libner.names import english
from libner.names.east_asian import is_east_asian
from libner.names.filing import years_of
from libner.names.forenames import (
    Sex,
    is_forename,
    other_forms,
    sex_by_forename,
    sex_by_title,
    sex_of,
)
from libner.names.forms import Form, forms_of, loosely
from libner.names.lifetimes import Life
from libner.names.records import Record

_ABOVE_MISTER = english.NOBLES | english.RANKS
_KIN = english.word_set("aunt uncle tante onkel")  # which a list gives to tell namesakes apart
_MILITARY = english.word_set("admiral capt captain col colonel gen general lieut lt maj major")
_SAME_TITLE = {
    **dict.fromkeys(english.MISTER, "mr"),
    **dict.fromkeys(english.word_set("mistress madam madame mme frau signora senora"), "mrs"),
    **dict.fromkeys(english.word_set("mlle mademoiselle fraulein frl signorina senorita"), "miss"),
    **dict.fromkeys(english.NOBLES, "lord"),
    **{"doctor": "dr", "capt": "captain", "col": "colonel", "gen": "general", "prof": "professor"},
    **{"reverend": "rev", "revd": "rev", "gov": "governor", "pres": "president", "maj": "major"},
}


class Fit(NamedTuple):
    degree: float
    reason: str


NO_FIT = Fit(0.0, "")
SURNAME, OWN_NAME, TITLE = "surname", "single name", "name and title"


class Person(NamedTuple):
    """A record, made ready for comparing."""

    forms: tuple[Form, ...]
    titles: frozenset[str]
    sex: Sex | None
    life: Life


def _alike(titles: frozenset[str]) -> frozenset[str]:
    return frozenset(_SAME_TITLE.get(title, title) for title in titles)


@lru_cache(maxsize=20_000)
def person_of(record: Record) -> Person:
    forms = [form for name in (record.name, *record.variants) for form in forms_of(name)]
    # A variant that is just the surname or the forename says nothing more.
    parts = {word for form in forms if form.given or form.titles for word in form.words}
    forms[1:] = [
        form
        for form in dict.fromkeys(forms[1:])
        if form.given or form.titles or form.number or form.last[1:] or form.last[0] not in parts
    ]
    titles = frozenset[str]().union(*(form.titles for form in forms))
    sex = sex_by_title(titles) or next(filter(None, map(sex_of, forms)), None)
    return Person(tuple(forms), _alike(titles), sex, Life(*years_of(record)))


def _forename_fit(own: str, theirs: str) -> Fit:
    if own == theirs:
        return Fit(1.0, "name")
    if own == theirs[0]:
        return Fit(0.9, "initials")
    if theirs == own[0]:
        return Fit(0.3, "initials")
    if loosely(own) == loosely(theirs):
        return Fit(0.6, "other spelling")
    if theirs in other_forms(own):
        return Fit(0.5, "nickname")
    is_clipped = len(own) > 2 and theirs.startswith(own) and not is_forename(own)
    return Fit(0.2, "short forename") if is_clipped else NO_FIT


def _forenames_fit(own: tuple[str, ...], theirs: tuple[str, ...]) -> Fit:
    degree, reason = _forename_fit(own[0], theirs[0])
    if not degree:  # some go by a middle name
        is_middle = len(own) == 1 and len(own[0]) > 1 and own[0] in theirs[1:]
        return Fit(0.1, "middle name") if is_middle else NO_FIT
    shorter, longer = sorted((own[1:], theirs[1:]), key=len)
    rest = iter(longer)
    if not all(any(_forename_fit(name, other).degree for other in rest) for name in shorter):
        return NO_FIT
    if len(own) == len(theirs):
        return Fit(max(degree, 0.7) if shorter and reason == "initials" else degree, reason)
    if len(own) < len(theirs):
        return Fit(degree * 0.6, "name without its middle" if degree == 1 else reason)
    # John Quincy Adams is not John Adams, but a record may well lack an initial.
    is_slight = shorter or (reason == "name" and all(len(name) == 1 for name in longer))
    return Fit(degree * (0.5 if is_slight else 0.05), "name with a further forename")


def _full_name_fit(own: Form, theirs: Form) -> Fit:
    if own.words == theirs.words:
        return Fit(1.0, "name")
    if not theirs.given:
        return NO_FIT
    length = max(len(own.last), len(theirs.last))
    if own.words[-length:] == theirs.words[-length:]:  # wherever a double surname was cut
        given = own.words[:-length], theirs.words[:-length]
        return _forenames_fit(*given) if all(given) else Fit(0.4, SURNAME)
    fit = _forenames_fit(own.given, theirs.given)
    return fit._replace(degree=fit.degree * 0.4) if own.last[-1] == theirs.last[-1] else NO_FIT


def _title_factor(titles: frozenset[str], person: Person) -> float:
    """For a name without a forename, of which the title says much."""
    if titles & person.titles:
        return 1.1 if titles == {"mr"} else 1.6
    if titles & (english.BY_FORENAME | {"lord", "lady"} | english.BEFORE_FORENAME):
        return 0.1
    if {"mrs", "miss"} <= titles | person.titles or person.titles & english.BY_FORENAME:
        return 0.1
    if titles & english.WOMENS_TITLES:
        return 0.2 if person.sex != "woman" or "lady" in person.titles else 1.0
    if person.sex == "woman":
        return 0.1 if titles else 0.5
    return 0.3 if titles and person.titles & (_ABOVE_MISTER | {"dr"}) else 1.0


def _single_name_fit(own: Form, theirs: Form, person: Person) -> Fit:
    titles = _alike(own.titles)
    if own.words == theirs.words and not theirs.given:
        if own.number and own.number == theirs.number:
            return Fit(1.0, "name")
        if titles & _alike(theirs.titles):
            return Fit(1.0, TITLE)
        if not titles and not theirs.titles:
            word, is_variant = " ".join(own.last), theirs is not person.forms[0]
            if is_forename(word) or (is_variant and other_forms(word)):
                return Fit(0.04, "forename")
            # Someone, that is, and no stand-in for a surname.
            is_someone = person.life.span or own.last[1:] or is_east_asian(word)
            return Fit(1.0 if is_someone and not is_variant else 0.45, OWN_NAME)
        if not theirs.has_surname and theirs.titles:
            return Fit(0.1, "forename")
        return Fit(0.15 * _title_factor(titles, person), SURNAME)
    if own.words == theirs.words:
        return Fit(1.0, "name")
    if own.last != theirs.last[-len(own.last) :]:
        return NO_FIT
    degree = 0.4 if own.last == theirs.last else 0.1
    if titles & english.BEFORE_FORENAME or (not titles and is_forename(own.last[0])):
        degree *= 0.1
    return Fit(degree * _title_factor(titles, person), SURNAME)


def _form_fit(own: Form, theirs: Form, person: Person) -> Fit:
    factor = 1.0
    is_wife = theirs.given and theirs.titles & english.WIVES and not own.titles & english.WIVES
    if is_wife and own.given and sex_by_forename(theirs.given[0]) == "man":
        return NO_FIT
    if own.last[-1] != theirs.last[-1]:
        if loosely(own.last[-1]) != loosely(theirs.last[-1]):
            return NO_FIT
        own, factor = own._replace(last=(*own.last[:-1], theirs.last[-1])), 0.25
    if own.number != theirs.number:
        if own.number and (theirs.number or not own.given):
            return NO_FIT
        factor *= 0.15 if own.number or not own.given else 0.8
    if (person.forms[0].titles - own.titles) & _KIN:
        factor *= 0.6
    fit = _full_name_fit(own, theirs) if own.given else _single_name_fit(own, theirs, person)
    return fit._replace(degree=fit.degree * factor)


def may_be(own: Form, person: Person) -> bool:
    """Mrs. Henry Wood is not Henry Wood."""
    sex = sex_by_title(own.titles)
    if sex == "man" and own.given:  # the same forename, whatever it suggests
        return sex_by_title(person.titles) != "woman"
    return not sex or person.sex in (sex, None)


def fit_of(own: Form, person: Person) -> Fit:
    if not person.forms or not may_be(own, person):
        return NO_FIT
    fits = [_form_fit(own, theirs, person) for theirs in person.forms]
    best = max(fits, key=lambda fit: fit.degree)
    if own.given and own.titles & english.WIVES and person.sex is None:
        return best._replace(degree=best.degree * 0.03)  # it may be her husband
    if own.given and len(own.given[0]) == 1 and own.titles & _MILITARY and person.sex == "woman":
        return best._replace(degree=best.degree * 0.1)
    if best.degree > fits[0].degree:
        return Fit(best.degree * 0.9, "variant name" if best.reason == "name" else best.reason)
    return best


def forename_fit(own: Form, person: Person) -> Fit:
    """Nobody is filed under a forename, so this is for people who are known from elsewhere."""
    if own.given or own.last[1:] or not person.forms or not may_be(own, person):
        return NO_FIT
    titles = _alike(own.titles)
    if titles - person.titles - english.MAIDENS:
        return NO_FIT
    is_first = any(form.given[:1] == own.last for form in person.forms)
    return Fit(0.1, "forename") if is_first else NO_FIT
