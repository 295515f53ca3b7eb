"""JSON Lines with character spans: libner's export, doccano's, and others of that shape."""

from collections.abc import Iterator
from typing import Any

from libner.readers.languages import may_be_english, normalise_languages
from libner.training.formats.files import LabelledFile, Record, shown
from libner.training.formats.labelled import LabelledDocument
from libner.training.formats.offsets import BadRecordError, Mark, located
from libner.training.formats.running_text import from_text

# doccano's own come first: it hands back every field that it imported, such as our `mentions`.
_SPAN_FIELDS = ("label", "entities", "labels", "mentions", "annotations")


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
            yield from from_text(text, mentions)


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
