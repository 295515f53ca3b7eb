"""The Library of Congress's names in JSON-LD: MADS/RDF or SKOS, in bulk or one by one."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from libner.names.authority_files import marc
from libner.names.authority_files.json_lines import entries
from libner.names.authority_files.streams import BadRecordError, Entry, Stream
from libner.names.authority_files.values import (
    either,
    is_of_known_file,
    iso_year,
    make_record,
    years_in_name,
)
from libner.names.records import Heading, Record

_Node = dict[str, Any]

_TAGS = {
    "PersonalName": "100",
    "FamilyName": "100",
    "CorporateName": "110",
    "ConferenceName": "111",
    "Geographic": "151",
}
_WORKS = {"NameTitle", "Title", "ComplexSubject"}
_PERSON = re.compile(
    r"(?P<a>[^\d,():]+(?P<inverted>, [^\d,():]+?)?)(?P<q> \([^\d():]+\))?(?P<c>(?:, [^\d,():]+)*?)"
    r"(?P<d>, (?:[a-z]+\.? )*-?\d[^,().]*(?:[A-Z]\.[A-Z]\.[^,().]*)*)?"
)
_BODY = re.compile(
    r"\b(?:Universi|Colleg|School|Acad[eé]m|Akadem|Institu|Soci[eé]|Associa|Compan|Co\b|Corp|Inc\b"
    r"|Ltd|Firm\b|Department|Dept|Minist|Committee|Commission|Council|Bureau|Office|Librar|Biblio"
    r"|Muse[eu]|Church|Foundation|Cent[er]{2}\b|Club|Bank\b|Hospital|Verein|Gesellschaft|Party"
    r"|Orchestra|Musical group|Organi[sz]ation)"
)
_PLACE = re.compile(
    r"[^():]+ \((?:[A-Z][^\s():\d]*|and|of)(?: (?:[A-Z][^\s():\d]*|and|of))*(?: : [^()\d]+)?\)"
)


def read(stream: Stream) -> Iterator[Entry]:
    return entries(stream, _record, _graphs)


def _graphs(value: Any) -> list[Any]:
    """A list holds several graphs, or the nodes of one."""
    return value if isinstance(value, list) and all("@graph" in v for v in value) else [value]


@lru_cache(maxsize=1000)
def _term(name: str) -> str:
    """The same for `madsrdf:Variant` and its whole URI. SKOS-XL only repeats the labels."""
    return name if re.search("skos-?xl", name) else re.split("[:/#]", name)[-1]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class _Graph:
    def __init__(self, graph: Any) -> None:
        nodes = graph if isinstance(graph, list) else graph.get("@graph", [graph])
        self._nodes: dict[str, _Node] = {node.get("@id", ""): node for node in nodes}
        self._address = None if isinstance(graph, list) else graph.get("@id")

    def subject(self) -> _Node:
        """The others are what it refers to, with their labels."""
        named = [key for key in self._nodes if "/authorities/" in key]
        nodes = [self.node(key) for key in named if key.endswith(self._address or "")]
        if own := [
            n for n in nodes if len(nodes) == 1 or n.keys() & {"adminMetadata", "changeNote"}
        ]:
            return own[0]
        raise BadRecordError("it describes no record of id.loc.gov")

    def node(self, key: str) -> _Node:
        return {_term(name): value for name, value in self._nodes.get(key, {}).items()}

    def linked(self, node: _Node, term: str) -> list[_Node]:
        return [self.node(key) for key in _links(node, term)]

    def texts(self, node: _Node, *terms: str) -> list[str]:
        found = []
        for value in (value for term in terms for value in _listed(node.get(term, []))):
            if isinstance(value, str) or "@value" in value:
                found.append(value if isinstance(value, str) else str(value["@value"]))
            elif "label" not in terms:
                found += self.texts(self.node(value.get("@id", "")), "label", "authoritativeLabel")
        return found

    def year(self, nodes: list[_Node], *terms: str) -> int | None:
        dates = (date for node in nodes for date in self.texts(node, *terms))
        return iso_year(next(dates, "").removeprefix("(edtf)"))


def _links(node: _Node, *terms: str) -> list[str]:
    values = (value for term in terms for value in _listed(node.get(term, [])))
    return [value if isinstance(value, str) else value.get("@id", "") for value in values]


def _classes(node: _Node) -> set[str]:
    return set(map(_term, _listed(node.get("@type", []))))


def _guessed_tag(label: str, node: _Node) -> str | None:
    """SKOS gives no type, so the heading's form must. What has no telling form stays out."""
    if re.search(r"(?:\d{4}\.|\d{4}-\.?|\)\.) [A-Z]", label):  # a name and then a title
        return None
    if (person := _PERSON.fullmatch(label)) and person["d"]:
        return "100"
    if _BODY.search(label) and not re.match(r"[^\s,]+, (?!Inc|Ltd)", label):
        return "110"
    if person and person["inverted"] and not re.search(r"[a-z]{4}\. \w", label):
        return "100"
    return "151" if "notation" in node or _PLACE.fullmatch(label) else None


def _heading(tag: str, label: str, key: str | None, source: str | None) -> Heading | None:
    """From the MARC field that newer records quote, or else where the label leaves no doubt."""
    if key and key[:3] == tag:
        subfields = [(part[0], part[1:]) for part in key.split("$")[1:] if part]
        return marc.heading_in(tag, marc.Field(key[3], subfields), source)
    if tag == "151":
        return Heading(tag, " ", (("a", label),), source)
    person = _PERSON.fullmatch(label) if tag == "100" else None
    if not (person and person["inverted"]) or person["inverted"].startswith((", of", ", the")):
        return None
    parts = [(code, person[code]) for code in "aqcd" if person[code]]
    commas = [text.startswith(",") for _, text in parts[1:]] + [False]
    subfields = [
        (c, t.lstrip(", ") + "," * comma) for (c, t), comma in zip(parts, commas, strict=True)
    ]
    return Heading(tag, "1", tuple(subfields), source)


def _record(value: Any) -> Record | None:
    graph = _Graph(value)
    node = graph.subject()
    classes, uri = _classes(node), node["@id"]
    changes = (graph.texts(change, "changeReason") for change in graph.linked(node, "changeNote"))
    if "DeprecatedAuthority" in classes or classes & _WORKS or ["deprecated"] in changes:
        return None
    if not (labels := graph.texts(node, "authoritativeLabel", "prefLabel")):
        raise BadRecordError("it has no name")
    tag = next((tag for name, tag in _TAGS.items() if name in classes), None)
    if not (tag := tag if "Authority" in classes else _guessed_tag(labels[0], node)):
        return None
    variants = [one for one in graph.linked(node, "hasVariant") if not _classes(one) & _WORKS]
    labels += [label for variant in variants for label in graph.texts(variant, "variantLabel")]
    things = graph.linked(node, "identifiesRWO")
    matches = _links(node, "hasExactExternalAuthority", "exactMatch", "identifiesRWO")
    source = "naf" if "/names/" in uri else "lcsh" if "/subjects/" in uri else None
    key = next(iter(graph.texts(node, "marcKey")), None)
    born = graph.year(things, "birthDate", "establishDate")
    died = graph.year(things, "deathDate", "terminateDate")
    return make_record(
        marc.TYPES[tag[1:]][0],
        [uri, *filter(is_of_known_file, matches)],
        [*labels, *graph.texts(node, "altLabel")],
        either(years_in_name(labels[0]) if tag == "100" else (None, None), (born, died)),
        description="; ".join(
            text for thing in things for text in graph.texts(thing, "occupation")
        ),
        heading=_heading(tag, labels[0], key, source),
        is_doubtful=any("Undifferentiated" in c for c in _links(node, "isMemberOfMADSCollection")),
    )
