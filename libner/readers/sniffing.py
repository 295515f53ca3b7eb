"""What kind of file this is. Content decides; the extension only says what was promised."""

import re

from libner.readers.source import (
    NoTextError,
    Source,
    UnreadableError,
    UnsupportedError,
    package_kind,
)
from libner.text_files import guess_encoding, is_binary

_CONTAINER_SUFFIX = re.compile(r"\.(pdf|epub|docx)")
_MARKUP_SUFFIX = re.compile(r"\.(n?xml|tei|alto|mets|mods|ead|x?html?|hocr)")
_PROMISING_SUFFIX = re.compile(
    rf"\.(txt|text|jsonl|ndjson)|{_CONTAINER_SUFFIX.pattern}|{_MARKUP_SUFFIX.pattern}"
)
_OTHER_SUFFIX = re.compile(
    r"""\.(
      jpe?g|jp[2xf]|j2k|tiff?|png|gif|bmp|webp|ico|svgz?|p[bgp]m|psd|heic|dng|eps|ps|djvu?
    | mp[34]|m4[av]|wav|flac|og[gv]|aiff?|avi|mov|mkv|mpe?g|webm|m3u8?|vtt|srt
    | [ct]sv|tab|xls[xm]?|od[stp]|pptx?|doc|rtf|mobi|azw3?|mrc|marc|bib|ris|ttl|nt|warc|cdx
    | css|s[ac]ss|less|[mc]?js|ts|map|py[c]?|ipynb|rb|pl|php|sh|bat|ps1|java|[ch]|cpp|go|rs|r|sql
    | xslt?|xsd|dtd|ent|rn[gc]|sch|odd|xq[lm]?|xpr|opf|ncx|xmp|tex|sty
    | json|ya?ml|toml|ini|cfg|conf|properties|lock|log|url|lnk|db|sqlite3?|sqlite-\w+
    | md5|sha\d*(sum)?|sfv|sig|zip|tar|tgz|bz2|xz|7z|rar|iso|exe|dll|so|[ot]tf|woff2?
    )""",
    re.VERBOSE,
)
_HOUSEKEEPING_NAME = re.compile(
    r"(tag)?manifest-(md5|sha\d+)\.txt|bag(it|-info)\.txt|(md5|sha\d+|check)sums?(\.txt)?"
    r"|robots\.txt|makefile|\.git\w+|\.htaccess|\._.*|~\$.*"
)
_IMAGE_SIGNS = (  # TIFF, BigTIFF, JPEG, JPEG 2000 and PNG
    *(b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    *(b"\xff\xd8\xff", b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51", b"\x89PNG\r\n"),
)
_PROGRAM_ROOTS = {"svg", "schema", "stylesheet", "transform", "grammar", "ncx"}
_HTML_ROOTS = {"html", "head", "body"}
_HTML_FRAGMENT_ROOT = re.compile(
    r"p|div|h[1-6r]|title|meta|link|base|script|style|table|pre|[uod]l|center|font|[bi]|br|img|span"
    r"|blockquote|form|nav|main"
)

_PROLOG_AND_ROOT = re.compile(
    r"""(?:\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>)*+
        <(?:[\w.-]+:)?([A-Za-z_][\w.-]*)(?:[\s>/]|\Z)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


def ascii_view(head: bytes) -> str:
    """The ASCII signs in some bytes, whichever encoding they are in."""
    return head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").decode("latin-1")


def kind_of(source: Source) -> str:
    """An XML root's local name in lower case, or #text, #pdf, #epub, #docx or #json."""
    if _HOUSEKEEPING_NAME.fullmatch(source.path.name.lower()):
        raise UnsupportedError("it is a checksum or housekeeping file, which libner does not read")
    if kind := _container_kind(source):
        return kind
    start = ascii_view(source.head).lstrip()
    if kind := _markup_kind(source, start):
        return kind
    if source.suffix in (".jsonl", ".ndjson") or re.match(r'\{\s*"[^\n]*"text"\s*:', start):
        return "#json"
    _check_plain_text(source, start)
    return "#text"


def _container_kind(source: Source) -> str | None:
    at = source.head.find(b"%PDF-", 0, 1024)
    if at == 0 or (at > 0 and b"endobj" in source.head) or (at > 0 and source.suffix == ".pdf"):
        return "#pdf"
    if source.head.startswith(_IMAGE_SIGNS):
        return "#image"
    if source.head.startswith(b"PK\x03\x04"):
        try:
            return package_kind(source)
        except UnreadableError:
            if _PROMISING_SUFFIX.fullmatch(source.suffix):
                raise
    return None


def _markup_kind(source: Source, start: str) -> str | None:
    match = _PROLOG_AND_ROOT.match(start)
    root = match[1].lower() if match else ""
    declared = start.startswith("<?xml")
    if root in _PROGRAM_ROOTS or source.suffix in (".odd", ".xmp", ".php", ".opf", ".xpr"):
        raise _unsupported(source)
    if root in _HTML_ROOTS or re.match(r"<!doctype\s+html", start, re.IGNORECASE):
        return "html"
    if source.suffix in (".html", ".htm") and not declared:
        is_fragment = _HTML_FRAGMENT_ROOT.fullmatch(root) or (
            not root and re.search(r"(?i)</|<(br|p)\b", start)
        )
        if is_fragment or (root and "xmlns" not in start and root in ("article", "section", "a")):
            return "html"
    if declared or (root and _MARKUP_SUFFIX.fullmatch(source.suffix)):
        return root or "xml"
    # A text may open with something like <illegible>, but does not go on to close tags.
    return root if root and re.search(r"</[\w:.-]+>|/>", start) else None


def _check_plain_text(source: Source, start: str) -> None:
    if _OTHER_SUFFIX.fullmatch(source.suffix):
        raise _unsupported(source)
    head = source.head
    may_be_binary = is_binary(head.decode("latin-1"))  # or UTF-16, which takes longer to tell
    if may_be_binary and is_binary(head.decode(guess_encoding(head).encoding, "replace")):
        if not _PROMISING_SUFFIX.fullmatch(source.suffix):
            raise _unsupported(source)
        if source.suffix == ".docx" and source.head.startswith(b"\xd0\xcf\x11\xe0"):
            raise UnreadableError(
                "it is password-protected or in Word's old format; save a plain .docx copy"
            )
        raise UnreadableError(
            f"it holds binary data, not what {source.suffix} promises; copy the file again "
            "or correct its extension"
        )
    if not start:
        raise NoTextError("it is empty; copy the file again if it should hold text")
    if _CONTAINER_SUFFIX.fullmatch(source.suffix):
        raise UnreadableError(
            f"it does not begin as a {source.suffix} file does; copy the file again "
            "or correct its extension"
        )


def _unsupported(source: Source) -> UnsupportedError:
    kind = f"{source.suffix} files" if source.suffix else "files of this kind"
    return UnsupportedError(f"libner does not read {kind}")
