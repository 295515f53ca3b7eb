"""The GND in Turtle, as its publisher writes that: each record's statements stand together."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from libner.names.authority_files.streams import (
    CUT_OFF,
    BadRecordError,
    Entry,
    Stream,
    UnreadableFileError,
    check_size,
)
from libner.names.authority_files.values import is_of_known_file, iso_year, make_record
from libner.names.records import Record

_SUBJECT = re.compile(r"<(https?://d-nb\.info/gnd/[\dX-]+)>")
_TOKEN = re.compile(
    r'(?:"""(?P<long>.*?)"""|"(?P<text>(?:[^"\\\n]|\\.)*)")(?:@[\w-]+|\^\^(?:<[^>]*>|[\w:]+))?'
    r"|<(?P<uri>[^<>\s]*)>|#[^\n]*|(?P<mark>[;,.\[\]])|(?P<word>[\w:-]+)|(?P<stray>\S)",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u(\w{4})|U(\w{8})|[nrt]|(.))")
_POINT = re.compile(r"Point \( *([-+\d.]+) +([-+\d.]+) *\)", re.IGNORECASE)
_TYPES = {
    "Person": "PER",
    "Family": "PER",
    "CorporateBody": "ORG",
    "ConferenceOrEvent": "MISC",
    "PlaceOrGeographicName": "LOC",
}


def read(stream: Stream) -> Iterator[Entry]:
    subject, first, text = "", 0, ""
    for number, line in enumerate(stream.lines(), 1):
        if (start := _SUBJECT.match(line)) and start[1] != subject:
            if subject:
                yield f"line {first}", partial(_record, subject, text)
            subject, first, text = start[1], number, ""
        text += line
        check_size(text)
    if not text.rstrip().endswith(" ."):
        raise UnreadableFileError(CUT_OFF)
    if subject:
        yield f"line {first}", partial(_record, subject, text)


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else escape[3] or " "


def _statements(text: str) -> dict[str, list[str]]:
    """Objects by their predicates' local names, the blank nodes' with the record's own."""
    objects = defaultdict[str, list[str]](list)
    awaited, predicate = "subject", ""
    for token in _TOKEN.finditer(text):
        if not (kind := token.lastgroup):
            continue
        value = token[kind]
        if kind == "stray":
            raise BadRecordError(f"it is not well-formed Turtle, at {value!r}")
        if kind == "mark":
            awaited = {".": "subject", ",": "object"}.get(value, "predicate")
        elif awaited == "subject":
            awaited = "predicate"
        elif awaited == "predicate":
            awaited, predicate = "object", re.split("[:#/]", value)[-1]
        else:
            objects[predicate].append(_ESCAPE.sub(_unescaped, value))
    return objects


def _record(uri: str, text: str) -> Record | None:
    said = _statements(text)
    name = next((name for name in _TYPES if said[f"preferredNameForThe{name}"]), None)
    if not name:
        return None
    dates = ("Birth", "Death") if name == "Person" else ("Establishment", "Termination")
    born, died = (iso_year(next(iter(said[f"dateOf{event}"]), None)) for event in dates)
    point = _POINT.search(" ".join(said["asWKT"]))  # longitude first
    others = (other for other in said["sameAs"] if "d-nb.info/" not in other)  # not its old numbers
    return make_record(
        _TYPES[name],
        [uri, *filter(is_of_known_file, others)],
        [*said[f"preferredNameForThe{name}"], *said[f"variantNameForThe{name}"]],
        (None, None) if _TYPES[name] == "LOC" else (born, died),
        (float(point[2]), float(point[1])) if point else None,
        "; ".join(said["biographicalOrHistoricalInformation"] + said["definition"]),
        is_doubtful=any(kind.endswith("UndifferentiatedPerson") for kind in said["a"]),
    )
