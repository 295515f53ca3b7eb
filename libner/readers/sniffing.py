"""What kind of file this is. Content decides; the extension only says what was promised."""

import re

from libner.readers.columns import opens_an_export
from libner.readers.containers import container_kind
from libner.readers.source import NoTextError, Source, UnreadableError, UnsupportedError
from libner.text_files import guess_encoding, is_binary

_CONTAINER_SUFFIX = re.compile(r"\.(pdf|epub|docx)")
_MARKUP_SUFFIX = re.compile(r"\.(n?xml|tei|alto|mets|mods|ead|x?html?|hocr)")
_PROMISING_SUFFIX = re.compile(
    r"\.(txt|text|jsonl|ndjson|eml|mbox|msg|zip|doc|odt|odp|pptx?)"
    rf"|{_CONTAINER_SUFFIX.pattern}|{_MARKUP_SUFFIX.pattern}"
)
_OTHER_SUFFIX = re.compile(
    r"""\.(
      jpe?g|jp[2xf]|j2k|tiff?|png|gif|bmp|webp|ico|svgz?|p[bgp]m|psd|heic|dng|eps|ps|djvu?
    | mp[34]|m4[av]|wav|flac|og[gv]|aiff?|avi|mov|mkv|mpe?g|webm|m3u8?
    | xls[xm]?|od[stp]|pptx?|doc|rtf|mobi|azw3?|pst|ost|msf|bib|ris|ttl|nt|warc|cdx
    | css|s[ac]ss|less|[mc]?js|ts|map|py[c]?|ipynb|rb|pl|php|sh|bat|ps1|java|[ch]|cpp|go|rs|r|sql
    | xslt?|xsd|dtd|ent|rn[gc]|sch|odd|xq[lm]?|xpr|opf|ncx|xmp|tex|sty
    | json|ya?ml|toml|ini|cfg|conf|properties|lock|log|url|lnk|db|sqlite3?|sqlite-\w+
    | md5|sha\d*(sum)?|sfv|sig|bz2|xz|7z|rar|iso|exe|dll|so|[ot]tf|woff2?
    | vcf|vcard|ics|vcs|ldif|pem|ppk|crt|cer|~\d+~
    )""",
    re.VERBOSE,
)
_HOUSEKEEPING_NAME = re.compile(
    r"(tag)?manifest-(md5|sha\d+)\.txt|bag(it|-info)\.txt|(md5|sha\d+|check)sums?(\.txt)?"
    r"|robots\.txt|makefile|\.git\w+|\.htaccess|dovecot[.-].*|\._.*|~\$.*"
)
_IMAGE_SIGNS = (  # TIFF, BigTIFF, JPEG, JPEG 2000 and PNG
    *(b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    *(b"\xff\xd8\xff", b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51", b"\x89PNG\r\n"),
)
_MARC = re.compile(rb"\s*\d{5}[a-zA-Z ]{2}.{5}\d{5}.{7}(?:[\w ]{3}\d{9})+\x1e", re.DOTALL)
_CUES = re.compile(r"WEBVTT\b|(?:\d+\s+)?\d+:\d\d:\d\d[,.]\d+ *-->")
# A mailbox's first line, or the length with which Apple Mail begins, and then header fields.
_MAIL_HEADER = re.compile(
    r"(?:From [^\r\n]*\r*\n?|\d+ *\r?\n)?((?:[\w.-]+:[^\r\n]*+(?:\r*\n|\r)"
    r"(?:[ \t][^\r\n]*+(?:\r*\n|\r))*+)++)"
)
# A typed memorandum has From, To, Date and Subject too.
_MAILERS_FIELDS = {
    *("message-id", "received", "return-path", "mime-version", "delivered-to", "x-mailer"),
    *("in-reply-to", "content-type", "x-mozilla-status"),
}
_MAIL_SUFFIX = re.compile(r"\.(emlx?|mbox|mbx)|.*[:;!]2,[a-z]*")  # Maildir's names end in flags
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


def promises_text(source: Source) -> bool:
    return bool(_PROMISING_SUFFIX.fullmatch(source.suffix))


def may_be_image_or_markup(source: Source) -> bool:
    return source.head.startswith(_IMAGE_SIGNS) or b"<" in source.head


def kind_of(source: Source) -> str:
    """An XML root's local name in lower case, or another kind after a #, such as #pdf."""
    if _HOUSEKEEPING_NAME.fullmatch(source.name.lower()):
        raise UnsupportedError("it is a checksum or housekeeping file, which libner does not read")
    start = ascii_view(source.head).lstrip()
    if _is_mail(source, start):  # first, since a PDF may be attached near its start
        return "#mail"
    if kind := _binary_kind(source) or _markup_kind(source, start):
        return kind
    if source.suffix in (".jsonl", ".ndjson") or re.match(r'\{\s*"[^\n]*"text"\s*:', start):
        return "#json"
    if _CUES.match(start) or (start and source.suffix in (".vtt", ".srt")):
        return "#cues"
    if source.suffix in (".csv", ".tsv", ".tab") or opens_an_export(start):
        return "#sheet"
    _check_plain_text(source, start)
    return "#text"


def _is_mail(source: Source, start: str) -> bool:
    header = _MAIL_HEADER.match(start)
    if _MAIL_SUFFIX.fullmatch(source.suffix):  # read as text, even a damaged one would show its Bcc
        return bool(header or re.search(r"(?im)^(from|subject|to|bcc):", start[:4096]))
    if not header:
        return False
    fields = {name.lower() for name in re.findall(r"(?:\A|[\r\n])([\w.-]+):", header[1])}
    is_by_mailer = re.match(r"From .*\d:\d\d", start) or not fields.isdisjoint(_MAILERS_FIELDS)
    has_address = re.search(r"(?im)^From:.*\w@\w", header[1]) and source.suffix != ".txt"
    if {"mime-version", "content-type"} <= fields:
        return True
    return "from" in fields and len(fields) > 2 and bool(is_by_mailer or has_address)


def _binary_kind(source: Source) -> str | None:
    try:
        if kind := container_kind(source):  # first, since a PDF may lie near an archive's start
            return kind
    except UnreadableError:
        if _PROMISING_SUFFIX.fullmatch(source.suffix):
            raise
    at = source.head.find(b"%PDF-", 0, 1024)
    if at == 0 or (at > 0 and b"endobj" in source.head) or (at > 0 and source.suffix == ".pdf"):
        return "#pdf"
    if source.head.startswith(_IMAGE_SIGNS):
        return "#image"
    if _MARC.match(source.head.removeprefix(b"\xef\xbb\xbf")) or source.suffix in (".mrc", ".marc"):
        return None if ascii_view(source.head).lstrip()[:1] in "<" else "#marc"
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
    if source.head.startswith(b"!BDN"):
        message = "it is an Outlook mailbox; convert it to mbox files with `readpst`"
        raise UnsupportedError(message, is_surprising=True)
    if source.suffix in (".zip", ".tgz"):
        raise UnreadableError("it does not begin as an archive does; copy the file again")
    is_empty_work = not source.head and (promises_text(source) or source.suffix == ".rtf")
    if _OTHER_SUFFIX.fullmatch(source.suffix) and not is_empty_work:
        raise _unsupported(source)
    head = source.head
    may_be_binary = is_binary(head.decode("latin-1"))  # or UTF-16, which takes longer to tell
    if may_be_binary and is_binary(head.decode(guess_encoding(head).encoding, "replace")):
        if not _PROMISING_SUFFIX.fullmatch(source.suffix):
            raise _unsupported(source)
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
