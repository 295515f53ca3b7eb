"""Sentences with their names and their context, as each labelling tool takes them."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import urlencode

from libner.exports.conll import TaggedWord, columns, with_mentions
from libner.exports.jsonl import json_array, json_line
from libner.index.checked import Name, Sentence
from libner.tagger.multilingual import multilingual_sentences
from libner.tagger.text import english_sentences


class Task(NamedTuple):
    text: str
    words: list[TaggedWord]  # with offsets in the document
    source: dict[str, Any]
    is_checked: bool = False

    @property
    def labels(self) -> Iterator[tuple[int, int, str]]:
        offset = self.source["start"]
        for mention, group in groupby(self.words, lambda word: word.mention):
            if mention:
                words = list(group)
                yield words[0].start - offset, words[-1].end - offset, mention["type"]


def task_of(sentence: Sentence, names: Iterable[Name]) -> Task:
    text, start = sentence.text, sentence.start
    cutter = multilingual_sentences if sentence.multilingual_words else english_sentences
    whole = [word for part in cutter(text, 0, len(text)) for word in part]
    [words] = with_mentions(text, [name._asdict() for name in names], [whole])
    source = {
        key: getattr(sentence, key) or "" for key in ("document", "collection", "path", "record")
    }
    source |= {"start": start, "end": start + len(text)}
    source |= {"before": sentence.before, "after": sentence.after}
    placed = [word._replace(start=start + word.start, end=start + word.end) for word in words]
    return Task(text, placed, source, bool(sentence.checked))


def _for_label_studio(task: Task) -> dict[str, Any]:
    result = [
        {
            "id": f"name-{start}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": start, "end": end, "text": task.text[start:end], "labels": [kind]},
        }
        for start, end, kind in task.labels
    ]
    data = {"text": task.text, **task.source}
    if task.is_checked:
        return {"data": data, "annotations": [{"result": result}]}
    # One version for all, since a project shows the predictions of only one.
    return {"data": data, "predictions": [{"model_version": "libner", "result": result}]}


def _label_studio(tasks: Iterable[Task]) -> Iterator[str]:
    yield from json_array(map(_for_label_studio, tasks))
    yield "\n"


def _doccano(tasks: Iterable[Task]) -> Iterator[str]:
    return (json_line({"text": one.text, "label": list(one.labels), **one.source}) for one in tasks)


def _conll(tasks: Iterable[Task]) -> Iterator[str]:
    for one in tasks:
        yield columns([one.words], urlencode(one.source | {"text": one.text}, safe="/"))


WRITERS = {"label-studio": _label_studio, "doccano": _doccano, "conll": _conll}
