"""Pack documents into tasks of like size, and hand them back tagged, in the order they came."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from libner.batch.tagging import Pool
from libner.batch.worker import Failure, Result
from libner.documents import Mention
from libner.tagger.passages import PASSAGE_CHARACTERS, passage_bounds

Item = TypeVar("Item")

_TASK_CHARACTERS = PASSAGE_CHARACTERS // 2  # a task closes once it has this many
_CHARACTERS_PER_ITEM = 25  # so that items with nothing to tag do not pile up either


class _Piece(NamedTuple, Generic[Item]):
    item: Item
    start: int
    text: str
    is_last: bool


@dataclass
class Step(Generic[Item]):
    """What one task brought."""

    advanced: list[tuple[Item, str]] = field(default_factory=list)  # with the text now tagged
    finished: list[tuple[Item, Result]] = field(default_factory=list)


def _tasks(items: Iterable[tuple[Item, str]]) -> Iterator[list[_Piece[Item]]]:
    task: list[_Piece[Item]] = []
    size = 0
    for item, text in items:
        for start, end in passage_bounds(text):
            task.append(_Piece(item, start, text[start:end], end == len(text)))
            size += end - start + _CHARACTERS_PER_ITEM
            if size >= _TASK_CHARACTERS:
                yield task
                task, size = [], 0
    if task:
        yield task


def _results(
    tasks: Iterable[list[_Piece[Item]]], pool: Callable[[], Pool]
) -> Iterator[list[tuple[_Piece[Item], Result]]]:
    ahead: deque[list[_Piece[Item]]] = deque()

    def has_text(task: list[_Piece[Item]]) -> bool:
        return any(piece.text for piece in task)

    def oldest() -> list[tuple[_Piece[Item], Result]]:
        task = ahead.popleft()
        results = iter(pool().next_results() if has_text(task) else [])
        return [(piece, next(results) if piece.text else []) for piece in task]

    for task in tasks:
        ahead.append(task)
        if has_text(task):
            pool().submit([(piece.start, piece.text) for piece in task if piece.text])
        while ahead and (not has_text(ahead[0]) or len(ahead) >= pool().capacity):
            yield oldest()
    while ahead:
        yield oldest()


def tag_in_order(
    items: Iterable[tuple[Item, str]], pool: Callable[[], Pool]
) -> Iterator[Step[Item]]:
    """Each item comes with the text to tag, which may be empty; `pool` is called only for text."""
    mentions: list[Mention] = []
    failure = None
    for results in _results(_tasks(items), pool):
        step: Step[Item] = Step()
        for piece, result in results:
            step.advanced.append((piece.item, piece.text))
            if isinstance(result, Failure):
                failure = result
            else:
                mentions += result
            if piece.is_last:
                step.finished.append((piece.item, failure or mentions))
                mentions, failure = [], None
        yield step
