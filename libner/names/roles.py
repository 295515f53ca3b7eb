"""Tell speakers' labels and a document's own creators from the names that it speaks of."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from libner.documents import Document, Mention, Role
from libner.names import english
from libner.names.customs import Customs, customs_in
from libner.names.filing import body_key
from libner.names.forms import form_of
from libner.names.name_parts import plain
from libner.names.spellings import PERSON, Name, is_single, key_of

_REACH = 200  # characters; no label or byline reaches further from its name
_TURN_NUMBER = r"[\[(]?\d(?:[\d:.]{0,10}\d)?[\])]? "  # or its time; "12." is a reference's
_OPENING = re.compile(rf"(?:{_TURN_NUMBER})?[_*]{{0,2}}((?:[^\W\d_]+\.? ){{0,3}})")
_SENTENCE_END = re.compile(r"""(?:[a-z]{2}[.?!]|[?!\]])["”’)]? ((?:[A-Z][A-Za-z]+\.? ){0,2}?)\Z""")
_ASIDE = r"(?:,? of [A-Z][a-z]+(?: [A-Z][a-z]+)?)?(?: ?[(\[][^()\[\]\n]{1,60}[)\]]){0,2}"
_LABEL_END = re.compile(
    rf"{_ASIDE}(?:(?P<colon>\.?[_*]{{0,2}} ?:)(?!\S*\d)|(?P<alone>\.?[_*]{{0,2}})(?=\n)"
    r"|(?:\.|(?<=\.))[_*]{0,2}(?: |—|--)(?=[\[(\"“'‘]?[A-Z](?![.A-Z])))"
)
_OFFICES = english.EVERY_TITLE | english.word_set(
    """chair chairperson chairwoman chief cllr councillor councilman councilmember councilor
    councilwoman justice member the trustee vice"""
)
_INITIALS = re.compile(r"(?:[A-Z]\.? ?){2,4}")
_TURNS, _TURNS_WITHOUT_COLON, _TURNS_OF_A_PLAY = 2, 3, 10

_MOST_CREATORS = 50
_LONGEST_FAREWELL = 40  # characters
_MADE = (
    "written|edited|translated|compiled|illustrated|prepared|reported|interviewed|conducted"
    "|transcribed|processed|encoded|submitted|story|text|words|photos?|photographs?"
)
_BYLINE = re.compile(
    rf"(?:(?:(?:finding aid |interview |respectfully )?(?:{_MADE})(?:,| and)? ){{0,3}}by:?"
    r"|(?:authors?|editors?|interviewers?|transcriber|translator):) ?",
    re.IGNORECASE,
)
_BY = re.compile(r"\b(?:by|von|par|door|por)\]? (?:[A-Za-z]+\.? ){0,2}\Z", re.IGNORECASE)
_FAREWELL = re.compile(
    r"\b(?:yours?\b.{0,40}|servants?|sincerely|faithfully|truly|respectfully|regards"
    r"|respectfully submitted)[,.]?\Z",
    re.IGNORECASE,
)
_LINK = re.compile(r"[.,;]* ?(?:and |& |with )?(?:[A-Z][a-z]+\. )?", re.IGNORECASE)
_SMALL_WORD = re.compile(
    r"(?<![\w'’.@/-])(?!(?:and|the|for|von|van|der)\b)[a-z]{3,}\b|^['’]s|[!?:]"
)
_AFTER_BYLINE = re.compile(r"\.?\Z|,? [^a-z]|, staff|, special| for ")


class _Label(NamedTuple):
    at: int  # which mention
    opens_paragraph: bool
    has_colon: bool


def _line_before(text: str, at: int) -> str | None:
    """Back to the paragraph's start, if that is near."""
    _, found, line = text[max(0, at - _REACH) : at].rpartition("\n")
    return line if found or at <= _REACH else None


def _is_office(words: str, customs: Customs | None = None) -> bool:
    return all(plain(w) in _OFFICES or (customs and customs.title(w)) for w in words.split())


def _is_farewell(words: str, customs: Customs) -> bool:
    """Before a signature on the same line: `Herzlichst Ihr Arthur`."""
    return len(words) < _LONGEST_FAREWELL and bool(customs.farewell.search(words.rstrip()))


def _labels(text: str, mentions: Sequence[Mention]) -> Iterator[_Label]:
    for at, mention in enumerate(mentions):
        if end := _LABEL_END.match(text, mention.end):
            line = _line_before(text, mention.start)
            opening = None if line is None else _OPENING.fullmatch(line)
            if opening and (_is_office(opening[1]) or (end["colon"] and opening[1].isupper())):
                yield _Label(at, True, bool(end["colon"]))
            elif end["colon"] and mention.type == PERSON:  # the turns were run together
                before = _SENTENCE_END.search(text, max(0, mention.start - 40), mention.start)
                if before and _is_office(before[1]):
                    yield _Label(at, False, True)


def _speakers(text: str, mentions: Sequence[Mention], names: Sequence[Name]) -> Iterator[int]:
    """A label is known by its coming again, or by standing among those that do."""
    labels = list(_labels(text, mentions))
    turns = Counter((names[label.at].key, label.has_colon) for label in labels)

    def recurs(label: _Label) -> bool:
        name = names[label.at]
        least = _TURNS if label.has_colon and label.opens_paragraph else _TURNS_WITHOUT_COLON
        may_speak = name.type == PERSON or (name.type == "ORG" and len(name.key) < 4)
        return may_speak and turns[name.key, label.has_colon] >= least

    recurring = Counter(label.has_colon for label in labels if recurs(label))
    is_play = recurring[False] >= max(_TURNS_OF_A_PLAY, len(text) / 2000)
    for label in labels:
        mention = mentions[label.at]
        written, is_person = text[mention.start : mention.end], mention.type == PERSON
        if not label.has_colon:
            is_speaker = recurs(label) or is_play
        elif is_person:
            is_speaker = bool(recurs(label) or recurring[True] or written.isupper())
        else:
            is_short = bool(_INITIALS.fullmatch(written))
            is_speaker = recurs(label) or (is_short and recurring[True] > 0)
        if is_speaker:
            yield label.at


def _is_form_of(name: Name, creator: str) -> bool:
    """As `O. Hill` is of `Hill, Octavia, 1838-1912`, and `Octavia Hill` of `Hill, O.`."""
    if name.type != PERSON:
        return name.type != "LOC" and body_key(name.spelling, "ORG") == body_key(creator, "ORG")
    own, full = form_of(name.spelling), form_of(creator)
    firsts = zip(own.given[:1], full.given[:1], strict=False)
    return (
        own.last[-1:] == full.last[-1:]
        and all(one.startswith(other) or other.startswith(one) for one, other in firsts)
        and (name.title not in english.WIVES or name.title in full.titles)
    )


def _runs(text: str, mentions: Sequence[Mention]) -> Iterator[list[int]]:
    """Of the mentions that only commas and conjunctions part."""
    run = 0

    def number(at: int) -> int:
        nonlocal run
        run += not (at and _LINK.fullmatch(text, mentions[at - 1].end, mentions[at].start))
        return run

    return (list(group) for _, group in groupby(range(len(mentions)), key=number))


def _creators(
    document: Document, mentions: Sequence[Mention], names: Sequence[Name]
) -> Iterator[int]:
    text, customs = document.text, customs_in(document.text, document.metadata.language)
    credited = document.metadata.creator.split("; ") if document.metadata.creator else []
    credited += (text[one.start : one.end] for one in mentions if one.role == "creator")
    credited = credited[:_MOST_CREATORS]
    whole_lines = {key_of(creator) for creator in credited}
    for run in _runs(text, mentions):
        start, end = mentions[run[0]].start, mentions[run[-1]].end
        if (before := _line_before(text, start)) is None:
            continue
        after = text[end : end + _REACH].partition("\n")[0]
        byline = _BYLINE.match(before)
        if customs and not byline and after in ("", "."):  # "Von Goethe stammt..." is none
            byline = customs.byline.match(before)
        is_signed = bool(customs and after in ("", ".") and _is_farewell(before, customs))
        is_alone = is_signed or _is_office(before, customs)
        is_alone = is_alone and not _SMALL_WORD.search(after) and len(after) < 60
        if credited and len(after) < 60 and key_of(before + text[start:end] + after) in whole_lines:
            yield from run
            continue
        is_credit: object  # only its truth counts
        if byline:
            is_credit = _is_office(before[byline.end() :], customs) and _AFTER_BYLINE.match(after)
            is_credit = is_credit and not (after[:1] == "," and len(_SMALL_WORD.findall(after)) > 2)
        elif is_alone:
            above = text[max(0, start - len(before) - 80) : start - len(before)].rstrip("\n")
            above = above.rpartition("\n")[2]
            farewell = _FAREWELL.search(above) or (customs and customs.farewell.search(above))
            is_credit = is_signed or _BYLINE.fullmatch(above) or (len(above) < 75 and farewell)
        else:
            is_credit = False
        is_placed = is_credit or is_alone or (document.is_description and _BY.search(before))
        for at in run if is_placed else ():
            name = names[at]
            is_named = name.type == PERSON and not (byline and is_single(name.words))
            if (is_credit and is_named) or any(_is_form_of(name, one) for one in credited):
                yield at


def roles_of(
    document: Document, mentions: Sequence[Mention], names: Sequence[Name]
) -> dict[int, Role]:
    """By position, for the mentions that came as subjects and are none."""
    speakers = () if document.is_description else _speakers(document.text, mentions, names)
    roles: dict[int, Role] = dict.fromkeys(speakers, "speaker")
    roles.update(dict.fromkeys(_creators(document, mentions, names), "creator"))
    return {
        at: role
        for at, role in roles.items()
        if mentions[at].role == "subject"
        and not (document.is_description and mentions[at].source == "document")
    }
