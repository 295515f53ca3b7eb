"""TEI P5 and P4, and the Text Creation Partnership's own form of it (root ETS)."""

import re
from collections.abc import Iterator

from libner.documents import Document
from libner.readers.formats.tei_header import describe_header
from libner.readers.hyphens import JOIN, SOFT_HYPHEN
from libner.readers.markup import (
    Entry,
    Meaning,
    PageTurn,
    Part,
    Prose,
    Raised,
    is_in_running_text,
    line_of,
)
from libner.readers.pages import numbers, scaled
from libner.readers.source import Source
from libner.readers.spans import Edges, Name, authority_uri, compose, entity_type
from libner.readers.xml_files import Element, attribute, parse_xml, text_of

_BLOCK = re.compile(
    r"text|front|body|back|group|div\d?|p|ab|l|lg|head|item|label|list\w*|table|row|cell|sp|speaker"
    r"|opener|closer|dateline|byline|salute|signed|postscript|trailer|argument|epigraph|addrline"
    r"|title(page|part)|doc(title|author|imprint|edition)|imprimatur|cast\w+|roledesc|entry|def"
    r"|u|line|zone|person|place|org|biblstruct|headlabel|headitem|letter|floatingtext"
)
_BLOCK_UNLESS_IN_TEXT = {"bibl", "stage", "role", "actor"}
# Side by side in one of these, with no text between, elements are fields and not words.
_RECORD = re.compile(
    r"bibl|biblstruct|analytic|monogr|imprint|address|cit|person|place|org|event|dateline|div\d?|body"
)
_FIELDS = {
    *("author", "editor", "title", "pubplace", "publisher", "date", "street", "postcode", "quote"),
    *("birth", "death", "occupation", "residence", "affiliation", "nationality", "q", "said", "s"),
}
_JOINING = re.compile(r"hyphen|word-?div|in-?word|no-?break", re.IGNORECASE)
_NOTES = {"note", "figure", "stage", "headnote", "tailnote"}
_LEFT_OUT = {
    "fw",
    "del",
    "figdesc",
    "teiheader",
    "header",
    "idg",
    "index",
    "binaryobject",
    "surplus",
    "metamark",
    "am",
}
_NAME_PARTS = {"forename", "surname", "rolename", "addname", "genname", "namelink", "w"}
_NAME_TAGS = {"persname", "placename", "geogname", "settlement", "country", "region", "orgname"}
_PREFERRED_READINGS = ("corr", "reg", "expan", "lem")
_ALTERNATIVES = {"choice", "app", "rdggrp"}


def read(source: Source) -> Iterator[Document]:
    root = parse_xml(source)
    is_corpus = str(root.tag).startswith("teicorpus")
    works = list(root.iter("tei", "tei.2")) if is_corpus else [root]
    dialect = _Dialect(root)
    for work in works:
        prose = Prose(source.limits)
        texts = work.findall("text") or work.findall("eebo/text") or work.findall("eebo/group")
        for text in texts or work.findall("sourcedoc"):
            prose.read(_tidied(text), dialect.meaning_of)
        metadata = describe_header(
            source, work, lambda e: line_of(_tidied(e), dialect.meaning_of, source.limits)
        )
        record = attribute(work, "id") or metadata.identifier or metadata.title or "text"
        yield compose("tei", prose.spans(), metadata, record if is_corpus else None)


def _tidied(text: Element) -> Element:
    """Settle rival readings, and remove the indentation that would split a word."""
    for parent in list(text.iter(*_ALTERNATIVES)):
        readings = [child for child in parent if child.tag not in ("del", "note", "wit")]
        if readings:
            parent[:] = [
                next(filter(_is_preferred, readings), readings[0]),
                *parent.findall("note"),
            ]
            parent.text = None
            for child in parent:
                child.tail = None
    for change in text.iter("subst"):
        change.text = None
        for child in change:
            following = child.getnext()
            if child.tag != "add" or following is None or following.tag != "add":
                child.tail = None
    for deletion in list(
        text.iter("del")
    ):  # the page turns, though the words on it were struck out
        for turn in reversed(deletion.findall(".//pb")):
            turn.tail, deletion.tail = deletion.tail, None
            deletion.addnext(turn)
    for letter in text.iter("c", "hi", "seg"):
        if _is_initial(letter) and not (letter.tail or "").strip():
            letter.tail = None
    return text


def _is_preferred(reading: Element) -> bool:
    return reading.tag in _PREFERRED_READINGS or reading.find("lem") is not None


def _style(element: Element) -> str:
    return " ".join(
        attribute(element, name) or "" for name in ("rend", "rendition", "type")
    ).lower()


def _is_initial(element: Element) -> bool:
    is_decorated = element.tag == "c" or re.search("init|drop|decor", _style(element))
    if not is_decorated or len(letter := text_of(element)) != 1 or not letter.isupper():
        return False
    # "A" and "I" may be whole words; the capital after a decorated one shows that they are not.
    return letter not in "AIO" or text_of(element.getnext())[:1].isupper()


class _Dialect:
    def __init__(self, root: Element) -> None:
        self._zones = dict(_zones(root))
        self._authorities = {
            f"#{attribute(entry, 'id')}": authority_uri(
                *map(text_of, entry.iterfind("idno")), entry.get("sameAs"), entry.get("corresp")
            )
            for entry in root.iter("person", "place", "org")
        }

    def meaning_of(self, element: Element) -> Meaning:
        tag = str(element.tag)
        if tag in ("lb", "cb", "pb"):
            joins = attribute(element, "break") == "no" or _JOINING.search(_style(element))
            if tag == "pb":
                return PageTurn(attribute(element, "n"), JOIN if joins else "\n")
            return JOIN if joins else Part.WRAP
        if tag == "ref" or (tag == "hi" and "sup" in _style(element)):
            return Raised(text_of(element))
        if tag in ("g", "gap", "space"):
            return _stand_in(element)
        if tag in _LEFT_OUT:
            return Part.LEFT_OUT
        if tag in _NAME_TAGS or tag in ("name", "rs"):
            return self._name(element)
        if tag in _BLOCK_UNLESS_IN_TEXT and not is_in_running_text(element):
            return Part.BLOCK
        if tag in _NOTES:
            return Part.NOTE
        if tag in _NAME_PARTS:
            return self._zones.get(element.get("facs") or "") or Part.WORD
        if tag in _FIELDS:
            return Part.BLOCK if _is_field(element) else Part.WORD
        return Part.BLOCK if _BLOCK.fullmatch(tag) else Part.INLINE

    def _name(self, element: Element) -> Meaning:
        kind = element.tag if element.tag in _NAME_TAGS else attribute(element, "type")
        type_ = entity_type(str(kind))
        # A referring string may be "my brother" as well as a name.
        if not type_ or (element.tag == "rs" and not text_of(element)[:1].isupper()):
            return Part.INLINE
        reference = attribute(element, "ref")
        authority = authority_uri(reference, attribute(element, "key"))
        name = Name(type_, authority or self._authorities.get(reference or ""))
        return Entry(name) if _is_field(element) else name


def _is_field(element: Element) -> bool:
    parent = element.getparent()
    is_in_record = parent is not None and _RECORD.fullmatch(str(parent.tag))
    return bool(is_in_record) and not is_in_running_text(element)


def _stand_in(element: Element) -> Meaning:
    if element.tag == "g":
        is_hyphen = re.search("EOL(un)?hyphen", element.get("ref") or "")
        return SOFT_HYPHEN if is_hyphen else Part.INLINE
    if element.tag == "space":
        return " "
    # A lost letter must not part its word, nor a lost word join its neighbours.
    extent = f"{attribute(element, 'extent')} {attribute(element, 'unit')}"
    return "•" if re.search("letter|char", extent) else " … "


def _zones(root: Element) -> Iterator[tuple[str, Edges | None]]:
    for surface in root.iter("surface"):
        size = numbers(surface.get("lrx"), surface.get("lry"))
        for zone in surface.iter("zone"):
            corners = numbers(*map(zone.get, ("ulx", "uly", "lrx", "lry")))
            yield f"#{attribute(zone, 'id')}", scaled(corners, size)
