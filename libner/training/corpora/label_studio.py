"""Label Studio's exports: JSON, which nests a task's annotations, and JSON-MIN, a row for each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from libner.documents import Mention
from libner.training.corpora.context import in_context
from libner.training.corpora.jsonl import BadRecordError, Mark, located
from libner.training.corpora.labelled import (
    LabelledDocument,
    LabelledFile,
    Record,
    from_text,
    shown,
)


class _Annotation(NamedTuple):
    task: object
    place: str
    texts: dict[str, str]  # the task's fields; the export does not say which one was shown
    marks: list[Mark]
    rank: tuple[bool, str]  # of a task's annotations, the highest is taken


def recognises(file: LabelledFile) -> bool:
    return any(_is_task(record) or _is_row(record) for _, record in file.records or [])


def _is_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and "text" not in record


def _is_row(record: Record) -> bool:
    return {"annotation_id", "annotator"} <= record.keys() or any(_regions_of_row(record))


def _is_region(value: Any) -> bool:
    return isinstance(value, dict) and "labels" in value and "start" in value


def _regions_of_row(row: Record) -> list[Record]:
    """They stand under whatever name the project gave to its Labels tag."""
    lists = (value for value in row.values() if isinstance(value, list))
    return [item for items in lists for item in items if _is_region(item)]


def read(file: LabelledFile) -> Iterator[LabelledDocument]:
    annotations = _chosen(file)
    if not annotations:
        raise file.error(
            "has no task that a person has checked: predictions and skipped tasks do not count, "
            "so submit the tasks in Label Studio and export them again"
        )
    labelled = {one.task: _labelled(file, one) for one in annotations if one.marks}
    usual = [name for name, _ in Counter(name for name, _ in labelled.values()).most_common()]
    for one in annotations:
        if one.marks:
            name, mentions = labelled[one.task]
            yield from in_context(from_text(one.texts[name], mentions), one.texts)
        elif names := [name for name in usual if name in one.texts]:
            yield from in_context(from_text(one.texts[names[0]], []), one.texts)


def _chosen(file: LabelledFile) -> list[_Annotation]:
    best: dict[object, _Annotation] = {}
    for place, record in file.records or []:
        if "id" in record:
            place = f"{place} (task {shown(record['id'])})"
        try:
            found = list(_of_task(place, record) if _is_task(record) else _of_row(place, record))
        except BadRecordError as error:
            raise file.fault(place, error) from error
        for one in found:
            if one.task not in best or one.rank >= best[one.task].rank:
                best[one.task] = one
    return list(best.values())


def _of_task(place: str, task: Record) -> Iterator[_Annotation]:
    for one in _objects(task, "annotations" if "annotations" in task else "completions"):
        if not (one.get("was_cancelled") or one.get("skipped")):
            values = (result.get("value") for result in _objects(one, "result"))
            yield _Annotation(place, place, _texts(task["data"]), _marks(values), _rank(one))


def _of_row(place: str, row: Record) -> Iterator[_Annotation]:
    if row.get("annotation_id", True):  # null in the row of a task that nobody has submitted
        texts = _texts(row)
        task = (str(row["id"]), max(texts.values(), key=len, default="")) if "id" in row else place
        yield _Annotation(task, place, texts, _marks(_regions_of_row(row)), _rank(row))


def _objects(holder: Record, name: str) -> list[Record]:
    items = holder.get(name) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise BadRecordError(f'expected a list of objects in "{name}", but found {shown(items)}')
    return items


def _texts(fields: Record) -> dict[str, str]:
    """The likeliest first."""
    own = ("created_at", "updated_at", "annotator")
    texts = [(k, v) for k, v in fields.items() if isinstance(v, str) and k not in own]
    return dict(sorted(texts, key=lambda pair: (pair[0] != "text", -len(pair[1]))))


def _rank(annotation: Record) -> tuple[bool, str]:
    time = annotation.get("updated_at") or annotation.get("created_at") or ""
    return bool(annotation.get("ground_truth")), str(time)


def _marks(values: Iterable[Any]) -> list[Mark]:
    return [
        Mark(value["start"], value.get("end"), label, value.get("text"))
        for value in filter(_is_region, values)
        for label in (value["labels"] if isinstance(value["labels"], list) else [value["labels"]])
    ]


def _labelled(file: LabelledFile, annotation: _Annotation) -> tuple[str, list[Mention]]:
    """The field that the marks fit, and what they are in it."""
    faults = []
    for name, text in annotation.texts.items():
        try:
            return name, located(text, annotation.marks)
        except BadRecordError as error:
            faults.append(error)
    raise file.fault(annotation.place, faults[0] if faults else "it has spans but no text")
