"""Old Word files, RTF, ODT and slides, as LibreOffice shows them in its own flat XML."""

import re
import struct
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lxml import etree

from libner.documents import Document
from libner.readers.cleaning import PARAGRAPH
from libner.readers.converter import convert
from libner.readers.markup.prose import Meaning, Part, Prose
from libner.readers.markup.trees import Element, attribute, parse_xml, text_at
from libner.readers.sniffing import kind_of
from libner.readers.source import Source, open_zip
from libner.readers.spans import Folio, Span, compose, describe

_LEFT_OUT = (
    *("annotation", "tracked-changes", "notes", "note-citation", "ruby-text", "forms", "script"),
    *("binary-data", "object", "title", "desc", "number", "placeholder", "page-number"),
    *("table-of-content-source", "alphabetical-index-source"),
)
_MEANINGS: dict[object, Meaning] = {
    **dict.fromkeys(_LEFT_OUT, Part.LEFT_OUT),
    **dict.fromkeys(("p", "h", "table-cell"), Part.BLOCK),
    **dict.fromkeys(("note-body", "text-box", "custom-shape"), Part.NOTE),
    "line-break": Part.LINE_BREAK,
    "tab": PARAGRAPH,  # it parts the columns of a typed list
    "s": " ",
}
_SLIDE_FURNITURE = ("header", "footer", "date-time", "page-number")
_SLIDES = re.compile("PowerPoint|impress")


def read(source: Source) -> Iterator[Document]:
    format_name = kind_of(source).partition(":")[2]
    if source.head.startswith(b"PK"):
        with open_zip(source) as archive:
            source.limits.check_unpacked_size(sum(one.file_size for one in archive.infolist()))
    with tempfile.TemporaryDirectory(prefix="libner-") as folder:
        extension = "fodp" if _SLIDES.search(format_name) else "fodt"
        if format_name == "Rich Text Format":
            source = _with_utf8_escaped(source, Path(folder, "escaped"))
        converted = convert(source, format_name, extension, Path(folder))
        root = parse_xml(replace(source, path=converted, encoding=None))
    metadata = describe(  # its dates are the file's, not the work's
        source,
        title=text_at(root, "meta/title"),
        creators=[text_at(root, "meta/initial-creator")],
    )
    yield compose("office", list(_spans(source, root)), metadata)


def _with_utf8_escaped(source: Source, copy: Path) -> Source:
    """Programs that fill in a template write UTF-8, which RTF does not provide for."""
    try:
        text = source.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        return source
    if text.isascii():
        return source

    def escaped(letters: re.Match[str]) -> str:
        units = struct.iter_unpack("<h", letters[0].encode("utf-16-le"))
        return "{\\uc0" + "".join(f"\\u{unit} " for (unit,) in units) + "}"

    copy.write_text(re.sub(r"[^\0-\x7f]+", escaped, text))
    return replace(source, path=copy)


def _spans(source: Source, root: Element) -> Iterator[Span]:
    slides = root.findall("body/presentation/page")
    source.limits.check_pages(len(slides))
    _remove_deleted(root)
    _remove_hidden(root)
    for body in root.iterfind("body/text"):
        yield from Prose(source.limits).read(body, _meaning_of).spans()
    for number, slide in enumerate(slides, 1):
        for span in Prose(source.limits).read(slide, _meaning_of).spans():
            yield span._replace(folio=Folio(number))


def _meaning_of(element: Element) -> Meaning:
    if element.tag == "frame" and attribute(element, "class") in _SLIDE_FURNITURE:
        return Part.LEFT_OUT
    return _MEANINGS.get(element.tag, Part.INLINE)


def _remove_deleted(root: Element) -> None:
    """A tracked deletion stays in the text, between two marks."""
    deletions = {attribute(one, "id") for one in root.iterfind("body//changed-region[deletion]")}
    begun: set[str | None] = set()
    for event, element in etree.iterwalk(root, events=("start", "end")) if deletions else ():
        if element.tag == "change-start":
            begun |= {attribute(element, "change-id")} & deletions
        elif element.tag == "change-end":
            begun.discard(attribute(element, "change-id"))
        if begun and event == "start":
            element.text = None
        elif begun:
            element.tail = None


def _remove_hidden(root: Element) -> None:
    hiding = _hiding_styles(root)
    hidden = []
    for element in root.iterfind("body//*"):
        is_hidden = attribute(element, "is-hidden") == "true"
        is_off = attribute(element, "display") in ("none", "printer", "condition")
        if is_hidden and element.tag == "hidden-paragraph":
            hidden += list(element.iterancestors("p", "h"))[:1]
        elif is_hidden or is_off or attribute(element, "style-name") in hiding:
            hidden.append(element)
    for element in hidden:
        element.clear(keep_tail=True)


def _hiding_styles(root: Element) -> set[str | None]:
    """Those that hide text or a slide, or are based on one that does."""
    styles = {attribute(style, "name"): style for style in root.iterfind("*/style")}

    def hides(style: Element | None) -> bool:
        for _ in styles:  # they may be based on each other in a circle
            if style is None:
                break
            for properties in style:
                if stated := attribute(properties, "display") or attribute(
                    properties, "visibility"
                ):
                    return stated in ("none", "hidden", "false")
            parent = attribute(style, "parent-style-name")
            style = styles.get(parent) if parent else None
        return False

    return {name for name, style in styles.items() if name and hides(style)}
