"""TEI P5 and P4, and the Text Creation Partnership's own form of it (root ETS)."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

from libner.dates import date_of_work
from libner.documents import Document, Metadata
from libner.readers.cleaning import JOIN, SOFT_HYPHEN
from libner.readers.layout.pages import numbers, scaled
from libner.readers.markup.privacy import remove_private
from libner.readers.markup.prose import (
    Entry,
    Meaning,
    PageTurn,
    Part,
    Prose,
    Raised,
    is_in_running_text,
    line_of,
)
from libner.readers.markup.trees import Element, attribute, inherited, parse_xml, text_of, texts_at
from libner.readers.ocr.neighbours import image_named
from libner.readers.source import NoTextError, Source, some_of
from libner.readers.spans import (
    Edges,
    Name,
    PageImage,
    authority_uri,
    compose,
    describe,
    entity_type,
    is_url,
)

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
_WORKS = ("tei", "tei.2")
_HOLDERS_OF_HEADERS = ("tei", "teicorpus")
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"

_TypeOf = Callable[[str], str | None]

_NOT_THE_WORK = ("digital", "electronic", "online")
_MADE = ("created", "creation", "written", "original", "composed", "firstedition")
# A date in one of these is that of a life, a binding, a sale or a remark.
_ASIDES = (
    *("author", "editor", "person", "note", "notesstmt"),
    *("physdesc", "provenance", "acquisition", "additional"),
)


def read(source: Source) -> Iterator[Document]:
    yield from documents_of(source, parse_xml(source))


def documents_of(
    source: Source, root: Element, type_of: _TypeOf = entity_type
) -> Iterator[Document]:
    """A document for each text. `type_of` gives our type for that of a `name` or an `rs`."""
    is_partly_private = remove_private(root)
    if is_partly_private and len(root) == 0:
        raise NoTextError("its header says that it is embargoed or withdrawn, so it is left out")
    if included := [repr(href) for href in dict.fromkeys(root.xpath(".//include/@href"))]:
        source.warn(
            f"the parts that it includes ({some_of(included, 3)}) were not read; "
            "join them to it with `xmllint --xinclude`"
        )
    # A page's image would show what was left out.
    dialect = _Dialect(root, type_of, None if is_partly_private else source)
    for work in [root] if root.tag == "ets" else list(root.iter(*_WORKS)):
        prose = Prose(source.limits)
        texts = work.findall("text") or work.findall("eebo/text") or work.findall("eebo/group")
        for text in texts or work.findall("sourcedoc"):
            prose.read(_tidied(text), dialect.meaning_of)
        metadata = _describe_header(
            source, work, lambda e: line_of(_tidied(e), dialect.meaning_of, source.limits)
        )
        record = attribute(work, "id") or metadata.identifier or metadata.title or "text"
        yield compose("tei", prose.spans(), metadata, None if work is root else record)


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
    def __init__(self, root: Element, type_of: _TypeOf, with_images: Source | None) -> None:
        self._type_of, self._source = type_of, with_images
        self._pictures = {
            f"#{attribute(element, 'id')}": element
            for element in root.iter("graphic", "media", "surface", "zone")
        }
        self._prefixes = defaultdict[tuple[Element | None, str | None], list[Element]](list)
        for rule in root.iter("prefixdef"):
            holder = next(rule.iterancestors(*_HOLDERS_OF_HEADERS), None)
            self._prefixes[holder, rule.get("ident")].append(rule)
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
                return PageTurn(
                    attribute(element, "n"), JOIN if joins else "\n", self._image(element)
                )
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

    def _image(self, turn: Element) -> PageImage | None:
        """`facs` gives it outright, or points to a graphic, to its surface or to a zone on that."""
        if not self._source:
            return None
        written = attribute(turn, "facs") or attribute(turn, "corresp") or ""
        for pointer in dict.fromkeys([written, *written.split()]):
            if (target := self._pictures.get(pointer)) is None:
                if image := image_named(self._source, self._expanded(pointer, turn)):
                    return image
                continue
            surface = next(target.iterancestors("surface"), target)
            for graphic in (*target.iter("graphic", "media"), *surface.iter("graphic", "media")):
                address = self._expanded(graphic.get("url", ""), graphic)
                base = inherited(graphic, _XML_BASE) or ""
                address = address if is_url(address) else base + address
                if image := image_named(self._source, address):
                    return image
        return None

    def _name(self, element: Element) -> Meaning:
        if element.tag in _NAME_TAGS:
            type_ = entity_type(str(element.tag))
        else:
            type_ = self._type_of(attribute(element, "type") or "")
        # A referring string may be "my brother" as well as a name.
        if not type_ or (element.tag == "rs" and not text_of(element)[:1].isupper()):
            return Part.INLINE
        targets = [
            self._expanded(ref, element) for ref in (attribute(element, "ref") or "").split()
        ]
        listed = map(self._authorities.get, targets)
        name = Name(type_, authority_uri(*targets, attribute(element, "key"), *listed))
        return Entry(name) if _is_field(element) else name

    def _expanded(self, reference: str, element: Element) -> str:
        """A reference such as `viaf:123` in full, by the nearest header that defines its prefix."""
        prefix, _, value = reference.partition(":")
        for holder in element.iterancestors(*_HOLDERS_OF_HEADERS):
            for rule in self._prefixes.get((holder, prefix), ()):
                template = re.sub(r"\$(\d)", r"\\g<\1>", rule.get("replacementPattern", ""))
                with suppress(re.error, IndexError):  # a faulty rule costs only the link
                    if match := re.fullmatch(rule.get("matchPattern", ""), value):
                        return match.expand(template)
        return reference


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


def _describe_header(source: Source, work: Element, reading: Callable[[Element], str]) -> Metadata:
    """`reading` gives an element's text as the body's rules would."""
    header = next(work.iterchildren("teiheader", "header"), None)
    if header is None:
        return Metadata()
    if header.xpath("filedesc/publicationstmt/availability[@status='restricted'][not(licence)]"):
        source.warn(
            "its header says that its use is restricted; restrict the collection if need be"
        )
    written, normal = next(filter(_is_date, map(_forms, _dates(header, work))), (None, None))
    identifiers = texts_at(header, "filedesc/publicationstmt/idno", ".//idno")
    own_identifiers = texts_at(header, "filedesc/publicationstmt/idno")
    authors = header.findall("filedesc/titlestmt/author") or header.findall(".//sourcedesc//author")
    senders = header.findall(".//correspaction[@type='sent']/persname")
    return describe(
        source,
        title=next(map(reading, _titles(header)), None),
        creators=map(_person, authors or senders),
        date=written,
        normal_date=normal,
        languages=_languages(header, work),
        identifier=next((value for value in identifiers if not is_url(value)), None),
        url=next(filter(is_url, own_identifiers), None),
    )


def _titles(header: Element) -> list[Element]:
    titles = [title for title in header.iterfind("filedesc/titlestmt/title") if text_of(title)]
    return sorted(titles, key=_title_rank)


def _title_rank(title: Element) -> int:
    kind = attribute(title, "type")
    if kind in ("main", "complete", "full", "245"):
        return 0
    return 2 if kind in ("sub", "short", "series", "alt") or title.get("level") == "s" else 1


def _person(element: Element) -> str:
    parts = [part for tag in ("forename", "namelink", "surname") for part in element.iter(tag)]
    return " ".join(map(text_of, parts)) or text_of(element)


def _dates(header: Element, work: Element) -> Iterator[Element]:
    """Candidates for the date of the work, best first. The file's own is the day of encoding."""
    yield from header.iterfind(".//correspaction[@type='sent']/date")
    yield from header.iterfind(".//sourcedesc//bibl[@type='firstEdition']//date")
    yield from filter(_is_of_the_work, header.iterfind(".//sourcedesc//origdate"))
    yield from (d for d in header.iter("date") if (attribute(d, "type") or "").lower() in _MADE)
    yield from filter(_is_of_the_work, header.iterfind(".//sourcedesc//date"))
    yield from header.xpath(".//msdesc//origin[@when or @notBefore or @notAfter or @from]")
    yield from header.iterfind(".//msitem/docdate")
    yield from header.iterfind(".//creation//date")
    yield from header.iterfind(".//correspdesc//date")
    yield from work.iterfind("text/front//docdate")


def _is_of_the_work(date: Element) -> bool:
    around = list(date.iterancestors())
    tags = {element.tag for element in around}
    kinds = " ".join(attribute(element, "type") or "" for element in (date, *around)).lower()
    if date.tag == "date" and "msdesc" in tags and tags.isdisjoint(("origin", "head")):
        return False  # a manuscript's description is full of dates that are not its own
    return tags.isdisjoint(_ASIDES) and not any(word in kinds for word in _NOT_THE_WORK)


def _forms(date: Element) -> tuple[str | None, str | None]:
    names = ("when", "when-iso", "value", "from", "notbefore", "to", "notafter")
    values = filter(None, (attribute(date, name) for name in names))
    return None if date.tag == "origin" else text_of(date), " to ".join(values)


def _is_date(forms: tuple[str | None, str | None]) -> bool:
    return date_of_work(*forms).is_known


def _languages(header: Element, work: Element) -> list[str | None]:
    used = [
        attribute(language, "ident") or text_of(language) or attribute(language, "id")
        for language in header.iterfind(".//langusage/language")
    ]
    of_text = [attribute(text, "lang") for text in (*work.findall("text"), *work.findall("*/text"))]
    # langUsage often lists only the foreign languages that are quoted.
    return [*of_text, attribute(work, "lang") if not any(of_text) else None, *used]
