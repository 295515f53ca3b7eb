"""Project Gutenberg's header and licence, which its text, HTML and EPUB editions all carry."""

import re
from typing import NamedTuple

from libner.documents import Metadata
from libner.readers.cleaning import PARAGRAPH
from libner.readers.metadata import describe
from libner.readers.source import Source
from libner.readers.spans import Span

_HEADER_LENGTH = 40_000
_START = re.compile(
    r"\*{3} ?START\s+OF\s+TH(?:E|IS)\s+(?:COPYRIGHTED\s+)?PROJECT\s+GUTENBERG(?:[^*]{0,400}\*+|.*)"
    r"|\*END\*? ?THE\s+SMALL\s+PRINT!.{0,120}\*END\*",
    re.IGNORECASE,
)
_END = re.compile(
    r"(?:\*{3} ?END|(?<![^\n\u2029])[ *]{0,20}(?:The )?End)\s+(?:of\s+)?(?:th(?:e|is)\s+)?"
    r"(?:COPYRIGHTED\s+)?Project\s+Gutenberg"
    r"|\*{3} ?START:? (?:FULL LICENSE|\*\*SMALL PRINT|\**THE SMALL PRINT!\**FOR COPYRIGHT)",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    r"(?:\s*+(?:(?:Produced|Transcribed|Scanned)\s+(?:by|from)\b"
    r"|(?:This )?(?:e-?text|e-?book|file) (?:was )?(?:prepared|produced|scanned|typed|created)\b"
    r"|Note: Project Gutenberg\b).{0,600}?(?:\n[ \t]*\n|\u2029)){1,3}",
    re.IGNORECASE | re.DOTALL,
)
_FIRST_LINE = re.compile(
    r"Project Gutenberg(?:(?:'s)? E-?(?:text|book),?|'s) (?:of )?(.{1,200}?)"
    r"(?:,?\s+by ([^\n*]{1,100})|\n\n|\*)",
    re.IGNORECASE | re.DOTALL,
)


class Edition(NamedTuple):
    start: int
    end: int
    metadata: Metadata


def find_edition(source: Source, text: str) -> Edition | None:
    """Where the work itself lies, if this is a Project Gutenberg file."""
    markers = list(_START.finditer(text, 0, _HEADER_LENGTH))
    if not markers and "Project Gutenberg" not in text[:2000] + text[-_HEADER_LENGTH:]:
        return None
    # A short book has its closing small print within reach, too.
    ending = _END.search(text, markers[0].end() if markers else 0)
    end = ending.start() if ending else len(text)
    start = max((marker.end() for marker in markers if marker.end() <= end), default=0)
    if not start and not ending:
        return None
    credit = _CREDIT.match(text, start, end)
    metadata = _metadata(source, text[:start].replace(PARAGRAPH, "\n\n"))
    return Edition(credit.end() if credit else start, end, metadata)


def without_boilerplate(source: Source, spans: list[Span]) -> tuple[list[Span], Metadata]:
    edition = find_edition(source, "".join(span.text for span in spans))
    if not edition:
        return spans, Metadata()
    kept, at = [], 0
    for span in spans:
        if text := span.text[max(0, edition.start - at) : max(0, edition.end - at)]:
            kept.append(span._replace(text=text))
        at += len(span.text)
    return kept, edition.metadata


def _metadata(source: Source, header: str) -> Metadata:
    def field(name: str) -> str | None:
        match = re.search(
            rf"^ *{name}: *(.+(?:\n(?! *[\w ]{{1,24}}:) *\S.*)*)", header, re.MULTILINE
        )
        return match[1] if match else None

    first_line = _FIRST_LINE.search(header)
    authors = field("Authors?") or (first_line[2] if first_line else "") or ""
    number = re.search(r"\[E-?(?:Book|text) #(\d+)\]", header, re.IGNORECASE)
    return describe(
        source,
        title=field("Title") or (first_line[1] if first_line else None),
        creators=authors.split("\n"),
        date=field("Original publication"),  # the release date is not the work's
        languages=[field("Language")],
        identifier=f"gutenberg:{number[1]}" if number else None,
    )
