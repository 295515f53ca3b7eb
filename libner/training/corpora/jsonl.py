"""JSON Lines with character spans, and the ways in which labelling tools count their offsets."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from unicodedata import is_normalized, normalize

import regex

from libner.documents import Mention
from libner.languages import may_be_english, normalise_languages
from libner.training.corpora.context import in_context
from libner.training.corpora.labelled import (
    LabelledDocument,
    LabelledFile,
    Record,
    from_text,
    shown,
    type_name,
)

_Counting = Sequence[int | None]  # for each of a tool's offsets, ours
_LETTER = regex.compile(r"[\p{L}\p{M}\p{N}]")

# doccano's own come first: it hands back every field that it imported, such as our `mentions`.
_SPAN_FIELDS = ("label", "entities", "labels", "mentions", "annotations")


class BadRecordError(Exception):
    """A cause, to which the format adds the file and the place."""


class Mark(NamedTuple):
    """A span as JSON gave it, unchecked."""

    start: object
    end: object
    label: object
    quote: object = None


def located(text: str, marks: Sequence[Mark]) -> list[Mention]:
    """A mark's own quote shows how it was counted; without one, the edges of words do."""
    countings = _countings(text)
    if len(countings) > 1:
        countings.sort(key=lambda counting: -sum(_neatness(text, m, counting) for m in marks))
    return [_mention(text, mark, countings) for mark in marks]


def _countings(text: str) -> list[_Counting]:
    """Tools that run in a browser may count an emoji as two, and a Windows line end as one."""
    countings: list[_Counting] = [range(len(text) + 1)]
    if re.search("[\U00010000-\U0010ffff]", text):
        units: list[int | None] = []
        for at, sign in enumerate(text):
            units += [at, None] if sign > "\uffff" else [at]
        countings.append([*units, len(text)])
    line_feeds = {match.start() + 1 for match in re.finditer("\r\n", text)}
    for skipped in filter(None, (line_feeds, set(_loose_accents(text)))):
        countings += [[at for at in counting if at not in skipped] for counting in countings]
    return countings


def _loose_accents(text: str) -> Iterator[int]:
    """They may have been parted from their letters after the text was labelled."""
    if not is_normalized("NFC", text):
        for match in regex.finditer(r"\X", text):
            yield from range(match.start() + len(normalize("NFC", match[0])), match.end())


def _extent(mark: Mark, counting: _Counting) -> tuple[int, int] | None:
    first, last = _whole(mark.start), _whole(mark.end)
    if first is None or last is None or not 0 <= first <= last < len(counting):
        return None
    start, end = counting[first], counting[last]
    return None if start is None or end is None else (start, end)


def _whole(value: object) -> int | None:
    """Tables that pass through pandas or a spreadsheet come back with 4.0 or "4"."""
    match = re.fullmatch(r"([0-9]{1,12})(\.0)?", str(value))
    return int(match[1]) if match else None


def _neatness(text: str, mark: Mark, counting: _Counting) -> int:
    if not (extent := _extent(mark, counting)):
        return -2
    start, end = extent
    before, first, last, after = (
        at >= 0 and bool(_LETTER.match(text, at)) for at in (start - 1, start, end - 1, end)
    )
    return (first and not before) + (last and not after)


def _bare(text: str) -> str:
    """Label Studio quotes a line break as a backslash and an n."""
    return "".join(normalize("NFC", text).replace("\\n", "").split())


def _mention(text: str, mark: Mark, countings: list[_Counting]) -> Mention:
    span = f"the span from {shown(mark.start)} to {shown(mark.end)}"
    if not isinstance(mark.label, str) or not (kind := type_name(mark.label)):
        raise BadRecordError(f"{span} needs a label such as PER, but has {shown(mark.label)}")
    extents = [extent for counting in countings if (extent := _extent(mark, counting))]
    if not extents:
        raise BadRecordError(f"{span} does not fit its text of {len(text)} characters")
    quote = _bare(mark.quote) if isinstance(mark.quote, str) else ""
    for start, end in extents:
        if not quote or _bare(text[start:end]) == quote:
            return Mention(start, end, kind)
    found = text[slice(*extents[0])]
    raise BadRecordError(f"{span} should be {shown(mark.quote)}, but the text has {shown(found)}")


def recognises(file: LabelledFile) -> bool:
    return file.records is not None


def read(file: LabelledFile) -> Iterator[LabelledDocument]:
    for place, record in file.records or []:
        try:
            text = _text(record)
            mentions = located(text, list(map(_mark, _spans(record))))
        except BadRecordError as error:
            raise file.fault(place, error) from error
        # Our export has those that were never tagged, which would teach that they hold no names.
        if mentions or "mentions" not in record or _may_be_tagged(record):
            yield from in_context(from_text(text, mentions), {**record, "text": text})


def _may_be_tagged(record: Record) -> bool:
    return may_be_english(normalise_languages([str(record.get("language") or "")]))


def _text(record: Record) -> str:
    text = record.get("text", record.get("data"))  # some releases of doccano wrote the latter
    if not isinstance(text, str):
        raise BadRecordError('expected the text in a field named "text"')
    return text


def _spans(record: Record) -> list[Any]:
    fields = ("entities", *_SPAN_FIELDS) if "relations" in record else _SPAN_FIELDS
    given = [record[name] for name in fields if name in record]
    lists = [value for value in given if isinstance(value, list)]
    # A list of words classes the whole text.
    for spans in lists:
        if not spans or not all(isinstance(span, str) for span in spans):
            return spans
    if None in given:
        return []
    raise BadRecordError('expected a list of spans in "label", "labels", "entities" or "mentions"')


def _mark(span: Any) -> Mark:
    if isinstance(span, list) and len(span) in (3, 4):
        return Mark(*span[:3])
    if isinstance(span, dict):
        start, end = (span.get(edge, span.get(f"{edge}_offset")) for edge in ("start", "end"))
        if start is not None and end is not None:
            return Mark(start, end, span.get("label", span.get("type")), span.get("text"))
    raise BadRecordError(f'expected a span such as [0, 3, "PER"], but found {shown(span)}')
