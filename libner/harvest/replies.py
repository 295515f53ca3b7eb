"""Whether a reply is what was asked for, and all of it. A maintenance page comes with HTTP 200."""

import re
from pathlib import Path

from lxml import etree

from libner.fetching import Reply, UnavailableError

_WEB_PAGE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<\?.*?\?>|<!--.*?-->)*+<(?:!doctype\s+html|html|head|body|h1|title)\b",
    re.IGNORECASE | re.DOTALL,
)
# Repositories pass on what was pasted into their forms, though XML forbids it.
_CONTROL = re.compile(
    rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]"
    rb"|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);|&#x0*(?:[0-8bcefBCEF]|1[0-9a-fA-F]);"
)
_OTHER_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["'](?!utf-?8)""", re.IGNORECASE)
_ENDS = {b"%PDF": b"%%EOF", b"\xff\xd8\xff": b"\xff\xd9", b"\x89PNG": b"IEND", b"PK": b"PK\x05\x06"}
_GLIMPSE = 4096


def is_web_page(content: bytes) -> bool:
    return bool(_WEB_PAGE.match(content[:_GLIMPSE]))


def media_type(reply: Reply) -> str:
    return reply.headers.get("content-type", "").partition(";")[0].strip().lower()


def not_as_asked(reply: Reply, content: bytes, expected: str) -> UnavailableError:
    sent = "a web page" if is_web_page(content) else "a broken or unknown reply"
    return UnavailableError(reply.url, f"sent {sent} instead of {expected}")


def whole_xml(reply: Reply, content: bytes, roots: tuple[str, ...]) -> etree._Element:
    """Stray characters are forgiven, and faults of structure are not."""
    if b"\0" not in content[:4]:  # else it is UTF-16
        content = _CONTROL.sub(b" ", content.removeprefix(b"\xef\xbb\xbf").lstrip())
        if not _OTHER_ENCODING.match(content):
            content = content.decode(errors="replace").encode()
    parser = etree.XMLParser(resolve_entities="internal", load_dtd=False, no_network=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        if not is_web_page(content):
            raise UnavailableError(reply.url, f"sent XML that is broken ({error.msg})") from None
    else:
        if local_name(root).lower() in map(str.lower, roots):
            return root
    raise not_as_asked(reply, content, roots[0])


def local_name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def beginning(reply: Reply, arrived: Path) -> bytes:
    """Of a file that is whole. One sent with no length shows by its end alone if it was cut off."""
    with arrived.open("rb") as file:
        first = file.read(_GLIMPSE)
        file.seek(max(0, arrived.stat().st_size - _GLIMPSE))
        last = file.read()
    is_measured = "content-length" in reply.headers or "transfer-encoding" in reply.headers
    is_cut = any(first.startswith(start) and end not in last for start, end in _ENDS.items())
    if not is_measured and (is_cut or not first):
        raise UnavailableError(reply.url, "sent a file that breaks off")
    return first
