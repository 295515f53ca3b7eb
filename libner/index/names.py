"""From a mention's text to its spelling in a facet, and the key that spellings share."""

import re
import unicodedata

_LONGEST = 300  # characters; database keys are limited
_POSSESSIVE = re.compile(r"(?<=\w)'[sS]$|(?<=s)'$")
_LIFE_DATES = re.compile(r",? \(?(?:(?:b|d|fl|ca|c)\. ?|active |approximately )*-?\d{2,4}.*")
_FULLER_FORM = re.compile(r" \([^()]*\)")
_NO_FORENAME = re.compile(r"(?:Jr|Sr|Esq|[IVX]{2,})\.?|(?:\w+ )*(?:of|the) .*")
_DEGREE = re.compile(r"(?:[A-Z][a-zA-Z]?\.){2,}$")
_SUFFIX = re.compile(r"(?:Jr|Sr)\.?|[IVX]{2,}")
_BETWEEN_INITIALS = re.compile(r"(?<=\b\w) (?=\w\b)")


def _running_form(name: str) -> str:
    """`Seward, William H. (William Henry), 1801-1872` is `William H. Seward`."""
    surname, *rest = _FULLER_FORM.sub("", _LIFE_DATES.sub("", name)).split(", ")
    if not rest or _NO_FORENAME.fullmatch(rest[0]) or (" " in surname and _DEGREE.match(rest[0])):
        return ", ".join([surname, *rest])
    return ", ".join([f"{rest[0]} {surname}", *filter(_SUFFIX.fullmatch, rest[1:])])


def spelling_of(text: str, kind: str) -> str:
    visible = "".join(c for c in text[:_LONGEST] if unicodedata.category(c) != "Cf")
    name = " ".join(unicodedata.normalize("NFKC", visible).replace("’", "'").split())
    name = name.removeprefix("the ")
    if kind == "PER":  # Lloyd's and St. James's keep theirs
        name = _POSSESSIVE.sub("", name)
        name = _running_form(name) if ", " in name else name
    return name or text[:_LONGEST]


def key_of(spelling: str) -> str:
    """Case, stops, hyphens and a leading article do not tell names apart."""
    words = " ".join(re.sub(r"[-.]", " ", spelling.casefold()).split())
    return _BETWEEN_INITIALS.sub("", words.removeprefix("the "))
