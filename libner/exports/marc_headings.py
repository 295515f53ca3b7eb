"""A subject as a cataloguer would enter it in MARC 21: its tag, indicators and subfields."""

import re
from dataclasses import replace
from typing import NamedTuple

from libner.exports.marc_places import is_government, is_of_gazetteer, place_heading
from libner.exports.xml_text import as_uri
from libner.index.subjects import Subject
from libner.names import english
from libner.names.headings import heading_of
from libner.names.name_parts import parts_of, plain
from libner.names.records import Heading, Record, same_uri_key
from libner.names.shown import UNIDENTIFIED
from libner.names.spellings import PERSON

Subfields = list[tuple[str, str]]

_OF_A_LIST = re.compile(rf"(?: \((?:{UNIDENTIFIED}|\d\d?)\))+$")
_LAST_INITIAL = re.compile(r"\b[A-Z]\.[A-Z](?= |$)")  # which has lost its stop
_CAPITALS = re.compile(r"\b(?![IVX]+\b)(MC)?([^\W\d_]+)")
# These name a person, body or place itself, where other URIs name a record of it.
_REAL_WORLD_OBJECT = re.compile(
    r"https?://(?:[\w-]+\.)*"
    r"(?:(?:wikidata|viaf|geonames|isni|orcid|ror|dbpedia|musicbrainz)\.org/"
    r"|id\.loc\.gov/rwo/|id\.oclc\.org/worldcat/entity/|vocab\.getty\.edu/.*-(?:agent|place)$)",
    re.IGNORECASE,
)
_SOURCES = {"lcnaf": "naf", "gnd": "gnd", "fast": "fast"}  # by `same_uri_key`'s beginning
_SOURCES |= {"wikidata": "wikidata", "geonames": "geonames"}
_OF_LC = ("naf", "lcsh")
_WITH_HEADINGS = (*_OF_LC, "gnd", "fast")  # so that a form of our making is not theirs
_TITLES_THAT_IDENTIFY = english.BY_FORENAME | english.NOBLES | {"of", "the"}


class SubjectField(NamedTuple):
    tag: str
    indicators: str
    subfields: Subfields


def _in_mixed_case(name: str) -> str:
    if not name.isupper() or not re.search(r"\w{5}|\w\w \w", name):
        return name
    return _CAPITALS.sub(lambda word: "Mc" * bool(word[1]) + word[2].capitalize(), name)


def _is_bare(name: str) -> bool:
    """As `Smith`, `Mrs. Smith`, `John` and `J. R.` are, and `King John` and `Lord Byron` not."""
    parts = parts_of(name)
    titles = {plain(word) for addition in parts.additions for word in addition.split()}
    is_whole = parts.forenames and len(parts.surname.strip(".")) > 1
    is_whole = is_whole and not (parts.surname.islower() and not name.islower())  # M. van
    is_told_apart = parts.numeral or parts.dates or titles & _TITLES_THAT_IDENTIFY
    return not (is_whole or is_told_apart or " of " in name or name.endswith("family"))


def _made_heading(subject: Subject, name: str) -> Heading:
    """From a name, with what its record adds to that."""
    name = _LAST_INITIAL.sub(r"\g<0>.", name) if subject.type == PERSON else name
    record = replace(subject.record or Record(subject.type, "", ""), name=name, heading=None)
    if subject.type == "LOC":
        return Heading("151", " ", (("a", name),))
    if subject.is_family and subject.type == PERSON:
        return Heading("100", "3", (("a", name),))
    heading = heading_of(record)
    is_subordinate = heading.tag == "110" and len(heading.subfields) > 1
    if is_subordinate and is_government(heading.subfields[0][1].removesuffix(".")):
        return heading._replace(indicator="1")
    return heading


def _source(uri: str) -> str:
    key = same_uri_key(uri)
    if key.startswith("id.loc.gov/authorities/subjects/"):
        return "lcsh"
    return _SOURCES.get(key.partition(":")[0], "local")


def _of_record(subject: Subject, record: Record) -> tuple[Heading, str]:
    source = _source(record.id)
    if record.heading:
        return record.heading, record.heading.source or source
    if subject.type == "LOC" and is_of_gazetteer(record):
        if subject.is_catalogued and "(" in subject.name:
            return _made_heading(subject, subject.name), ""
        qualified = place_heading(record.name, record)
        return _made_heading(subject, qualified), source if record.uris else ""
    heading = _made_heading(subject, record.name)
    is_changed = " ".join(value for _, value in heading.subfields) != record.name
    return heading, "" if is_changed and source in _WITH_HEADINGS else source


def _heading(subject: Subject, name: str) -> tuple[Heading, str]:
    """With the code of the file that it is from, if any."""
    record = subject.record
    if record and record.name and (name == record.name or not subject.is_renamed):
        return _of_record(subject, record)
    if subject.is_renamed or subject.is_catalogued:
        sources = map(_source, subject.given_uris if subject.is_catalogued else ())
        return _made_heading(subject, name), next((one for one in sources if one in _OF_LC), "")
    if subject.type == "LOC":
        name = place_heading(_in_mixed_case(name), record)
    elif subject.type == PERSON or " " in name:  # UNESCO stays
        name = _in_mixed_case(name)
    return _made_heading(subject, name.removeprefix("The ") if subject.type == "ORG" else name), ""


def _links(subject: Subject) -> Subfields:
    """What the file or a curator gave stands in $0, whatever it names."""
    known = subject.record.uris if subject.record else ()
    links = {("0", same_uri_key(uri)): uri for uri in subject.given_uris}
    for uri in (*known, *subject.given_uris):
        links.setdefault(("1" if _REAL_WORLD_OBJECT.match(uri) else "0", same_uri_key(uri)), uri)
    found = [(code, as_uri(uri) or "") for (code, _), uri in links.items()]
    return sorted(found, key=lambda link: link[0])


def subject_field(subject: Subject) -> SubjectField:
    record, links = subject.record, _links(subject)
    name = _OF_A_LIST.sub("", subject.name) or subject.name
    if subject.type not in (PERSON, "ORG", "LOC") and not (record and record.heading):
        return SubjectField("653", "  ", [("a", name), *links])
    is_vouched_for = record or links or subject.is_catalogued or subject.is_renamed
    if subject.type == PERSON and not (is_vouched_for or subject.is_family) and _is_bare(name):
        return SubjectField("653", " 1", [("a", _in_mixed_case(name))])
    heading, source = _heading(subject, name)
    thesaurus = "0" if source in _OF_LC else "7" if source else "4"
    named = [("2", source)] if thesaurus == "7" else []
    subfields = [*heading.subfields, *named, *links]
    return SubjectField(f"6{heading.tag[1:]}", heading.indicator + thesaurus, subfields)
