"""A dump with a JSON value on each line, or one value as a site serves it."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from libner.names.authority_files.streams import (
    LARGEST_RECORD,
    Entry,
    Stream,
    UnreadableFileError,
    refuse,
)
from libner.names.records import Record

_Reader = Callable[[Any], Record | None]


def entries(
    stream: Stream, record_of: _Reader, split: Callable[[Any], list[Any]]
) -> Iterator[Entry]:
    """`split` gives the records in a line's value, or in the whole file's."""
    lines = stream.lines()
    first = (line.strip() for line in stream.start.split("\n", 3)[:3])
    if not any(len(line) > 2 and line[0] == "{" for line in first):
        lines = iter([_whole(lines)])
    is_open = False
    for number, line in enumerate(lines, 1):
        if (text := line.strip().removesuffix(",")) in ("", "[", "]"):
            is_open = text == "[" or (is_open and not text)
            continue
        try:
            values = split(json.loads(text))
        except (ValueError, RecursionError, TypeError, AttributeError) as error:
            cause = getattr(error, "msg", error)
            if not line.endswith("\n"):
                raise UnreadableFileError(f"it is cut off, or is not JSON ({cause})") from error
            yield f"line {number}", refuse(f"it is not JSON ({cause})")
        else:
            yield from ((f"line {number}", partial(record_of, value)) for value in values)
    if is_open:
        stream.note("it has no closing ], so it may be only the start of a dump")


def _whole(lines: Iterator[str]) -> str:
    parts, size = [], 0
    for line in lines:
        parts.append(line.strip())
        if (size := size + len(line)) > LARGEST_RECORD:
            raise UnreadableFileError("so large a JSON file must have one record on each line")
    return "".join(parts)
