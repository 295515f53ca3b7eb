"""XML parsed safely, with faults reported. Tags come as local names in lower case."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html.entities import html5
from typing import Any, TypeAlias

from lxml import etree

from libner.readers.sniffing import ascii_view
from libner.readers.source import Limits, Source, UnreadableError, some_of
from libner.text_files import guess_encoding, markup_codec

_NAME = r"[A-Za-z_][\w.:-]{0,80}"
_TOKEN = re.compile(
    rf"""&(?!(?:amp|lt|gt|quot|apos|\#\d+|\#x[\da-fA-F]+);)(?:(?P<entity>{_NAME});)?
    | <!(?:\[CDATA\[|--|ENTITY\s+(?P<declared>{_NAME})\s+["']) | \]\]> | -->""",
    re.VERBOSE | re.ASCII,
)
_VERBATIM = {"<![CDATA[": "]]>", "<!--": "-->"}
_PARAMETER_ENTITY = re.compile(rf"(?<=[\s>\[;])%{_NAME};", re.ASCII)
_DOCTYPE_END = re.compile(r"\]\s*>|\Z")
_BEFORE_DECLARATION = re.compile(r"\A(\xef\xbb\xbf|\ufeff)?\s+(?=<\?xml)")

Element: TypeAlias = etree._Element

PARSER_DEPTH = 2048  # libxml2's own limit, which cannot be raised
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OPTIONS: dict[str, Any] = {
    "resolve_entities": "internal",
    "load_dtd": False,
    "no_network": True,
    "huge_tree": True,  # our own limits apply instead; entity expansion stays bounded
    "recover": True,  # never silently: the error log is read afterwards
    "remove_comments": True,
    "remove_pis": True,
    "collect_ids": False,
}
_DECLARED_ENCODING = re.compile(r"""\s*<\?xml[^>]*?encoding\s*=\s*["']([^"']{0,40})""")
_ENCODING_ERRORS = {"ERR_INVALID_ENCODING", "ERR_UNSUPPORTED_ENCODING", "ERR_UNKNOWN_ENCODING"}


def parse_xml(source: Source, data: bytes | None = None) -> Element:
    """The root of the file, or of `data` if that is one of its members."""
    reading = _Reading(source, data)
    parser = etree.XMLParser(**_OPTIONS)
    try:
        root: Element | None = etree.parse(reading.stream, parser).getroot()
    except (etree.XMLSyntaxError, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        root = None
    return _simplified(reading.checked(root, parser.error_log), source.limits)


def stream_xml(source: Source, names: Iterable[str]) -> Iterator[Element]:
    """The outermost elements of these names, each forgotten when the next is asked for."""
    reading = _Reading(source, None)
    tags = [f"{{*}}{name}" for name in names]
    parser = etree.XMLPullParser(tag=tags, **_OPTIONS)
    root = None
    while root is None:
        try:
            if chunk := reading.stream.read():
                parser.feed(chunk)
            else:
                root = parser.close()
        except etree.XMLSyntaxError:
            break
        reading.refuse_fatal(parser.feed_error_log)
        for _, element in parser.read_events():
            if next(element.iterancestors(*tags), None) is None:
                yield _simplified(element, source.limits)
                _forget(element)
        if not chunk:
            break
    reading.checked(root, parser.feed_error_log)


def attribute(element: Element, name: str) -> str | None:
    """An attribute by its local name in lower case, whatever its namespace and capitals."""
    for key, value in element.items():
        if _local_name(key) == name:
            return value
    return None


def text_of(element: Element | None) -> str:
    """All the text in an element, on one line."""
    if element is None:
        return ""
    text = "".join(element.itertext()) if len(element) else element.text or ""
    return " ".join(text.split())


def texts_at(element: Element, *paths: str) -> list[str]:
    """The texts at the first of the paths that leads to any."""
    for path in paths:
        if texts := [text for found in element.iterfind(path) if (text := text_of(found))]:
            return texts
    return []


def text_at(element: Element, *paths: str) -> str | None:
    return next(iter(texts_at(element, *paths)), None)


def inherited(element: Element | None, *names: str) -> str | None:
    """The first of these attributes that an element has, or else the nearest around it."""
    while element is not None:
        if value := next(filter(None, map(element.get, names)), None):
            return value
        element = element.getparent()
    return None


def _forget(element: Element) -> None:
    element.clear(keep_tail=True)
    while (parent := element.getparent()) is not None:
        while element.getprevious() is not None:
            del parent[0]
        element = parent


def _simplified(root: Element, limits: Limits) -> Element:
    """The same tree without namespaces and capitals in its tags, if it is not too deep."""
    count = 0
    for element in root.iter(etree.Element):
        element.tag = _local_name(str(element.tag))
        count += 1
    allowed = limits.nesting - sum(1 for _ in root.iterancestors())
    might_be_too_deep = count > allowed and limits.nesting < PARSER_DEPTH
    if might_be_too_deep and root.xpath(f"boolean(.{'/*' * allowed})"):
        limits.check_nesting(limits.nesting + 1)
    return root


def depth_refusal(limits: Limits) -> UnreadableError:
    """For a parser that gave up at its own depth."""
    limits.check_nesting(PARSER_DEPTH)
    return UnreadableError(
        f"it is nested more than {PARSER_DEPTH} levels deep, which --max-nesting cannot exceed; "
        "flatten its markup"
    )


@lru_cache(maxsize=4096)
def _local_name(tag: str) -> str:
    name = re.split("[}:]", tag)[-1].lower()
    return name if re.fullmatch(r"[a-z_][\w.-]*", name, re.ASCII) else "unnamed"


class _Reading:
    """One pass over an XML file, and the verdict on it."""

    def __init__(self, source: Source, data: bytes | None) -> None:
        self._source = source
        head = source.head if data is None else data[:1024]
        match = _DECLARED_ENCODING.match(ascii_view(head[:1024]))
        self._encoding = match[1].upper() if match else None
        if (self._encoding or "").startswith("UTF-16") and head.startswith(b"<?"):
            raise self._false_encoding()
        chunks: Iterator[bytes] = self._unless_falsely_declared(
            source.chunks() if data is None else [data]
        )
        if source.encoding and not self._encoding:
            chunks = map(
                str.encode, source.text_chunks() if data is None else [source.read_text(data)]
            )
        self.stream: Any = _EntityResolver(chunks)

    def _unless_falsely_declared(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The parser notices false declarations, but for UTF-8 that claims one byte a letter."""
        in_doubt = bool(re.match("ISO.?8859|LATIN|WINDOWS|CP12", self._encoding or ""))
        for chunk in chunks:
            if in_doubt and not chunk.isascii():
                in_doubt = False
                if guess_encoding(chunk) == ("utf-8", True):
                    raise self._false_encoding()
            yield chunk

    def _false_encoding(self) -> UnreadableError:
        if not self._encoding:
            return UnreadableError(
                "it declares no encoding but is not UTF-8; declare it, or give --encoding"
            )
        return UnreadableError(
            f"its declared encoding, {self._encoding!a}, is false or unknown; "
            "correct the XML declaration or save the file in that encoding"
        )

    def refuse_fatal(self, log: Iterable[etree._LogEntry]) -> None:
        for error in log:
            if error.type_name in _ENCODING_ERRORS:
                raise self._false_encoding()
            if "Excessive depth" in error.message:
                raise depth_refusal(self._source.limits)
            if error.type_name in ("ERR_RESOURCE_LIMIT", "ERR_ENTITY_LOOP"):
                raise UnreadableError("its XML entities expand without bound; remove them")

    def checked(self, root: Element | None, log: Iterable[etree._LogEntry]) -> Element:
        self.refuse_fatal(log)
        faults = [
            f"line {error.line}: {error.message.strip()!a}"
            for error in log
            if error.level_name == "FATAL"
        ]
        if root is None:
            cause = f" ({faults[0]})" if faults else ""
            raise UnreadableError(f"it is not well-formed XML{cause}; repair it or copy it again")
        closing = rf"</(?:[\w.-]+:)?{re.escape(_local_name(str(root.tag)))}\s*>"
        if faults and not re.search(closing, self.stream.tail, re.IGNORECASE):
            raise UnreadableError(f"its XML is cut off ({faults[0]}); copy the file again")
        if faults or self.stream.has_bare_ampersand:
            cause = faults[0] if faults else "an & that should be &amp;"
            self._source.warn(
                f"its XML had to be recovered ({cause}); repair it, or text may be lost"
            )
        if any(error.type_name == "WAR_ENCODING_MISMATCH" for error in log):
            self._source.warn(
                f"its declared encoding, {self._encoding}, is false, so its byte-order mark was "
                "believed; correct the XML declaration"
            )
        if self.stream.unknown:
            self._source.warn(
                f"the entities {some_of(self.stream.unknown)} are defined outside the file "
                "and were left out; replace them with their text"
            )
        return root


class _EntityResolver:
    """A file-like filter. The markup it looks for is ASCII, so it leaves decoding to the parser."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self.unknown: dict[str, None] = {}  # in order of appearance
        self.has_bare_ampersand = False
        self.tail = ""
        self._declared: set[str] = set()
        self._awaited: str | None = None  # the end of a comment or CDATA section
        self._chunks = self._resolved(iter(chunks))

    def read(self, size: int = -1) -> bytes:
        return next(filter(None, self._chunks), b"")

    def _resolved(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        chunk = next(chunks, b"")
        units = markup_codec(chunk)
        decoder = codecs.getincrementaldecoder(units)("replace")
        text = _without_parameter_entities(_BEFORE_DECLARATION.sub(r"\1", decoder.decode(chunk)))
        for chunk in chunks:
            cut = text.rfind(">") + 1 or max(text.rfind("&"), text.rfind("<"), 0) or len(text)
            yield self._resolve(text[:cut]).encode(units)
            text = text[cut:] + decoder.decode(chunk)
        yield self._resolve(text).encode(units)

    def _resolve(self, text: str) -> str:
        self.tail = (self.tail + text)[-4096:]
        return _TOKEN.sub(self._replacement, text)

    def _replacement(self, match: re.Match[str]) -> str:
        token, entity = match[0], match["entity"]
        if self._awaited:
            self._awaited = None if token == self._awaited else self._awaited
        elif token in _VERBATIM:
            self._awaited = _VERBATIM[token]
        elif match["declared"]:
            self._declared.add(match["declared"])
        elif token == "&":
            self.has_bare_ampersand = True
            return "&amp;"
        elif entity and entity not in self._declared:
            if f"{entity};" not in html5:
                self.unknown[token] = None
            return "".join(f"&#{ord(letter)};" for letter in html5.get(f"{entity};", "\u200b"))
        return token


def _without_parameter_entities(start: str) -> str:
    """They pull in parts of a DTD, which is never loaded."""
    doctype = re.search(r"<!DOCTYPE[^>\[]*\[", start)
    end = doctype and _DOCTYPE_END.search(start, doctype.end())
    if not doctype or not end:
        return start
    return _PARAMETER_ENTITY.sub("", start[: end.start()]) + start[end.start() :]
