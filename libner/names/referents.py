"""Gather a document's mentions by who or where is meant, as far as the document itself tells."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt
from typing import NamedTuple

from libner.documents import Document, Mention
from libner.names import east_asian, english
from libner.names.abbreviations import unabbreviated
from libner.names.base_forms import base_forms, is_a_womans
from libner.names.couples import partners
from libner.names.customs import customs_in
from libner.names.name_parts import life_dates, parts_of
from libner.names.place_qualifiers import qualifier_at
from libner.names.roles import roles_of
from libner.names.short_forms import full_names_in
from libner.names.spellings import PERSON, Name, is_single, name_of, tidy, titles_before
from libner.names.titles import person_at

_YEARS = r"((?:c\. ?|ca\. )?\d{4}\?? ?[-–] ?(?:\d{4}\??(?!\d)|(?= ?[\n).,;]|\Z)))"
_DATES_AFTER = re.compile(
    rf"(?: \([^\d()\n]{{1,40}}\))?"
    rf"(?: \({_YEARS} ?\)| \(((?:b\.|d\.|born|died) \d{{4}})\)|, {_YEARS})"
)
_SHORTEST_LIFE, _LONGEST_LIFE = 25, 110  # a shorter span beside a name is more likely an office
_OWN_QUALIFIER = re.compile(r"(.+?)(?:, | \()")
_INITIALS = re.compile(r"\b(?:[A-Z]\. ?)+\Z")
_DIGIT = re.compile(r"\d")
_MOST_NAMESAKES = 50


class Named(NamedTuple):
    mention: Mention  # with its role
    name: Name  # as it stands there
    is_implied: bool = False  # not among those given: the "Dr." of "Dr. and Mrs. Grant"


@dataclass(eq=False)
class Referent:
    name: Name  # the fullest
    mentions: list[Named] = field(default_factory=list)  # in order
    uri: str | None = None  # this and the rest are what the file says of it
    born: int | None = None
    died: int | None = None
    qualifier: str | None = None


class _Marks(NamedTuple):
    """What tells one mention from its namesakes."""

    uri: str | None = None
    born: int | None = None
    died: int | None = None
    qualifier: str | None = None
    qualified_key: str | None = None  # of a place whose name holds its qualifier

    def agrees_with(self, other: "_Marks") -> bool:
        return all(a is None or b is None or a == b for a, b in zip(self, other, strict=True))


_UNMARKED = _Marks()


def name_at(text: str, mention: Mention) -> Name:
    start, title = mention.start, ""
    if mention.type == PERSON and east_asian.is_east_asian(written := text[start : mention.end]):
        return name_of(written.replace(" ", ""), PERSON)
    if mention.type == PERSON and not (title := titles_before(text, start)):
        # The model may leave out the initials of "Mrs. A. Grant" too.
        initials = _INITIALS.search(text, max(0, start - 9), start)
        if initials and (title := titles_before(text, initials.start())):
            start = initials.start()
    return name_of(title + text[start : mention.end], mention.type)


def _names(document: Document, mentions: Sequence[Mention]) -> list[Name]:
    """By the customs of the document's language. A heading is in its base form already."""
    text, names = document.text, [name_at(document.text, mention) for mention in mentions]
    if not (customs := customs_in(document.text, document.metadata.language)):
        return names
    running = {
        at: (one.type, tidy(text[one.start : one.end]))
        for at, one in enumerate(mentions)
        if not (document.is_description and one.source == "document")
    }
    bases = base_forms(running.values(), customs)
    for at, (kind, written) in running.items():
        base = written if mentions[at].source == "curator" else bases.get((kind, written), written)
        if kind == PERSON:
            base = base.replace(" ", "") if east_asian.is_east_asian(base) else base
            names[at] = person_at(text, mentions[at], customs, base)
            if names[at].title in english.WOMENS_TITLES and is_a_womans(written, customs):
                names[at] = person_at(text, mentions[at], customs, written)
        elif base != written:
            names[at] = name_of(base, kind)
    return names


def _life(document: Document, one: Named) -> tuple[int | None, int | None]:
    text, mention = document.text, one.mention
    if _DIGIT.search(text, mention.start, mention.end):
        return life_dates(parts_of(text[mention.start : mention.end]).dates)
    found = _DATES_AFTER.match(text, mention.end)
    if not found or one.name.title in english.BY_FORENAME or parts_of(one.name.spelling).numeral:
        return None, None  # a king's years are those of the reign
    is_heading = "," in text[mention.start : mention.end] or text.endswith(", ", 0, mention.start)
    if found[3] and (document.format == "ead" or not is_heading):
        return None, None  # the years of a folder, or of a term
    born, died = life_dates(found[1] or found[2] or found[3])
    is_life = not (born and died) or _SHORTEST_LIFE <= died - born <= _LONGEST_LIFE
    return (born, died) if is_life else (None, None)


def _marks(document: Document, one: Named) -> _Marks:
    uri = one.mention.authority
    if one.name.type == PERSON:
        return _Marks(uri, *_life(document, one))
    if one.name.type != "LOC":
        return _Marks(uri)
    if _OWN_QUALIFIER.match(one.name.spelling):
        return _Marks(uri, qualified_key=one.name.key)
    return _Marks(uri, qualifier=qualifier_at(document.text, one.mention))


def _named(document: Document, mentions: Sequence[Mention]) -> list[Named]:
    """With their roles, and with the partners in couples."""
    text = document.text
    given = sorted(mentions, key=lambda mention: mention.start)
    names = _names(document, given)
    found = {mention: Named(mention, name) for mention, name in zip(given, names, strict=True)}
    for mention, name in partners(text, given, names):
        found[mention] = Named(mention, name, is_implied=mention not in found)
    named = sorted(found.values(), key=lambda one: one.mention.start)
    roles = roles_of(document, [one.mention for one in named], [one.name for one in named])
    for at, role in roles.items():
        named[at] = named[at]._replace(mention=replace(named[at].mention, role=role))
    return named


def _mend_headings(text: str, named: list[Named], marks: list[_Marks]) -> None:
    """The tagger finds two names in `Adams, John, 1735-1826`."""
    for at in range(1, len(named)):
        surname, forenames = named[at - 1], named[at]
        if (
            (marks[at].born or marks[at].died)
            and surname.name.type == PERSON
            and is_single(surname.name.words)
            and text[surname.mention.end : forenames.mention.start] == ", "
            and (is_single(forenames.name.words) or len(forenames.name.words[-1]) == 1)
            and _DATES_AFTER.match(text, forenames.mention.end)
            and not text.startswith(" (1", forenames.mention.end)
        ):
            name = name_of(text[surname.mention.start : forenames.mention.end], PERSON)
            named[at - 1], named[at] = surname._replace(name=name), forenames._replace(name=name)
            marks[at - 1] = marks[at]


def _identities(marks: Sequence[_Marks], is_prose: bool) -> Iterator[_Marks]:
    """For each mention of one name, all that is known of who or where it is."""
    known: list[_Marks] = []
    fullest: dict[_Marks, int] = {}
    distinct = dict.fromkeys(one for one in marks if one != _UNMARKED)
    if not distinct or len(distinct) > _MOST_NAMESAKES:
        yield from marks
        return
    for one in sorted(distinct, key=lambda one: one.count(None)):
        agreeing = [at for at, other in enumerate(known) if one.agrees_with(other)]
        if len(agreeing) == 1:
            fullest[one] = at = agreeing[0]
            known[at] = _Marks._make(a or b for a, b in zip(known[at], one, strict=True))
        else:
            fullest[one] = len(known)
            known.append(one)
    latest = known[fullest[next(iter(distinct))]]
    for one in marks:
        if one != _UNMARKED:
            latest = known[fullest[one]]
        yield latest if one != _UNMARKED or is_prose or len(known) == 1 else one


def _family_key(name: Name) -> tuple[str, str]:
    head = _OWN_QUALIFIER.match(name.spelling) if name.type == "LOC" else None
    return name.type, name_of(head[1], "LOC").key if head else name.key


def referents_of(document: Document, mentions: Sequence[Mention]) -> list[Referent]:
    """In order of first mention. Each of `mentions` is in exactly one, with its span unchanged."""
    named = _named(document, mentions)
    marks = [_marks(document, one) for one in named]
    _mend_headings(document.text, named, marks)
    pairs = [(one.mention, one.name) for one in named]
    full = full_names_in(pairs) | unabbreviated(document.text, pairs)
    full |= east_asian.full_names_among(one.name for one in named)
    namesakes = defaultdict(list)
    for at, one in enumerate(named):
        namesakes[_family_key(full.get(one.name, one.name))].append(at)
    groups: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for family, members in namesakes.items():
        is_prose = not document.is_description or family[0] == "LOC"
        identities = list(_identities([marks[at] for at in members], is_prose))
        for at, identity in zip(members, identities, strict=True):
            marks[at] = identity
            groups[(family[0], identity.uri) if identity.uri else (*family, identity)].append(at)
    referents = []
    for members in sorted(map(sorted, groups.values())):
        own = [named[at] for at in members]
        names = {one.name: None for one in own}
        keys = {name.key for name in names}
        fullest = (full[n] if n in full and full[n].key in keys else n for n in names)
        name = max(fullest, key=lambda name: (len(name.key), not name.spelling.isupper()))
        uri, born, died, qualifier, _ = min((marks[at] for at in members), key=_unknowns)
        referents.append(Referent(name, own, uri, born, died, qualifier))
    return referents


def _unknowns(marks: _Marks) -> int:
    return marks.count(None)


def _definiteness(referent: Referent) -> float:
    """A bare `John` or `Smith` may be another person in each document."""
    name = referent.name
    is_marked = referent.uri or referent.born or referent.died
    if name.type != PERSON or is_marked or not is_single(name.words):
        return 1.0
    if east_asian.is_full(name.spelling):
        return 1.0
    return 0.6 if name.title in english.BY_FORENAME else 0.15 if name.title else 0.05


def aboutness(referent: Referent, document: Document) -> int:
    """How much the document is about it, from 0 to 1000. Lists rank by the sum over documents."""
    subjects = [one.mention for one in referent.mentions if one.mention.role == "subject"]
    if not subjects:
        return 0
    count = len(subjects)
    if document.is_description and any(mention.source == "document" for mention in subjects):
        count += 3  # a cataloguer chose it
    half_at = 2 + sqrt(len(document.text)) / 60  # mentions: 3 in a letter, 15 in a book
    return max(1, round(1000 * _definiteness(referent) * count / (count + half_at)))
