"""JSON Lines in the shape that `libner extract` writes: the way in for any other format."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from libner.documents import Document
from libner.readers.formats.text import spans_of_text
from libner.readers.source import Source, UnreadableError
from libner.readers.spans import compose, describe, fingerprint

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[\]{}])')


def read(source: Source) -> Iterator[Document]:
    found, faulty, first_faulty = False, 0, 0
    for number, line in enumerate(source.text_lines(), 1):
        if entry := _entry(source, line):
            found = True
            yield _document(source, entry)
        elif line.strip():
            faulty, first_faulty = faulty + 1, first_faulty or number
    if faulty:
        others = f" (nor are {faulty - 1} more)" if faulty > 1 else ""
        message = (
            f'line {first_faulty} is not a JSON object with a "text" string{others}; '
            "write one document on each line, as `libner extract` does"
        )
        if not found:
            raise UnreadableError(message)
        source.warn(message)


def _entry(source: Source, line: str) -> dict[str, Any] | None:
    if line.count("[") + line.count("{") > source.limits.nesting:
        steps = (1 if b in "[{" else -1 for b in _STRING_OR_BRACKET.findall(line) if b)
        source.limits.check_nesting(max(accumulate(steps), default=0))
    try:
        entry = json.loads(
            line.lstrip("\ufeff"), parse_float=lambda number: number.removesuffix(".0")
        )
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) and isinstance(entry.get("text"), str) else None


def _document(source: Source, entry: dict[str, Any]) -> Document:
    def value(name: str) -> str | None:
        found = entry.get(name)
        items = found if isinstance(found, list) else [found]
        return "; ".join(str(item) for item in items if isinstance(item, str | int)) or None

    metadata = describe(
        source,
        title=value("title"),
        container=value("container"),
        creators=[value("creator")],
        date=value("date_text"),
        normal_date=" to ".join(filter(None, (value("date"), value("date_end")))),
        languages=[value("language")],
        identifier=value("identifier"),
        url=value("url"),
    )
    named = "#".join(filter(None, (value("path"), value("record")))) or value("id")
    spans = spans_of_text(entry["text"])
    document = compose("jsonl", spans, metadata, named or metadata.identifier)
    document.record = document.record or fingerprint(document)
    return document
