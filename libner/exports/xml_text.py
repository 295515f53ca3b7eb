"""Any text as XML that stays text."""

import re
from urllib.parse import quote
from xml.sax.saxutils import escape

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_ILLEGAL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPECIAL = {'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def legal(text: str) -> str:
    """What XML cannot hold, even escaped, becomes the replacement character."""
    return _ILLEGAL.sub("\ufffd", text)


def content(text: str) -> str:
    return escape(legal(text))


def attributes(**values: object) -> str:
    """Each with a space before it. Those that are None are left out."""
    return "".join(
        f' {name}="{escape(legal(str(value)), _SPECIAL)}"'
        for name, value in values.items()
        if value is not None
    )


def element(tag: str, text: str | None, /, **values: object) -> str:
    """Nothing, if there is no text."""
    return f"<{tag}{attributes(**values)}>{content(text)}</{tag}>" if text else ""


def entity_urn(entity: str | None) -> str | None:
    return entity and f"urn:libner:entity:{entity}"


def as_uri(address: str | None) -> str | None:
    """With the spaces, brackets and the like escaped that a schema's anyURI refuses."""
    if not address:
        return None
    parts = re.sub("%(?![0-9A-Fa-f]{2})", "%25", address).split("#", 1)
    return "#".join(quote(part, safe="%/:?&=+,;@!$'()*") for part in parts)
