"""The records of an XML file, one by one, without what is marked as not for the public."""

import re
from collections.abc import Iterator

from lxml import etree

from libner.names.authority_files.streams import Stream, UnreadableFileError

Element = etree._Element

_MARKS = ("audience", "status", "type", "subtype", "localType", "rend", "ana")
_PRIVATE = re.compile(
    r"(?:^|\s)#?(?:internal|private|hidden|suppress(?:ed)?|withheld|embargoed|restricted|withdrawn"
    r"|confidential|non.?public|staff.?only|no.?display|do.?not.?(?:publish|display))"
    r"(?:[ _-]?(?:use|only|notes?))*(?:\s|$)",
    re.IGNORECASE,
)


def elements(stream: Stream, *names: str) -> Iterator[Element]:
    """The inner before the outer. Each is emptied when the next is asked for."""
    tags = [f"{{*}}{name}" for name in names]
    parser = etree.XMLPullParser(
        tag=tags,
        resolve_entities="internal",
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        for number, chunk in enumerate(stream.chunks):
            parser.feed(chunk if number else chunk.lstrip())
            for _, element in parser.read_events():
                yield element
                element.clear(keep_tail=True)
                if (before := element.getprevious()) is not None and before.tag == element.tag:
                    element.getparent().remove(before)  # type: ignore[union-attr]
        parser.close()
    except etree.XMLSyntaxError as error:
        raise UnreadableFileError(f"its XML is cut off or not well-formed ({error.msg})") from error


def local_name(element: Element) -> str:
    return etree.QName(element).localname


def is_private(element: Element) -> bool:
    return any(_PRIVATE.search(element.get(mark, "")) for mark in _MARKS)


def is_public(record: Element) -> bool:
    """If so, its private parts are emptied."""
    if any(map(is_private, (record, *record.iterancestors()))):
        return False
    for part in [part for part in record.iter("*") if is_private(part)]:
        part.clear(keep_tail=True)
    return True


def found(element: Element, path: str) -> list[Element]:
    """In any namespace."""
    return element.findall(re.sub(r"(?<![\w@])(?=[a-z])", "{*}", path))


def text_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def texts(element: Element, *paths: str) -> list[str]:
    return [text for path in paths for one in found(element, path) if (text := text_of(one))]
