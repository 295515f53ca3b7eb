"""Pack passages into tasks of like size, and hand them back tagged, in the order they came."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from libner.batch.tagging import Pool
from libner.batch.worker import Result
from libner.tagger.passages import PASSAGE_CHARACTERS

Item = TypeVar("Item")

_TASK_CHARACTERS = PASSAGE_CHARACTERS // 2  # a task closes once it has this many
_CHARACTERS_PER_ITEM = 25  # so that items with nothing to tag do not pile up either


def packed(items: Iterable[tuple[Item, str]], characters: int) -> Iterator[list[tuple[Item, str]]]:
    pack: list[tuple[Item, str]] = []
    size = 0
    for item, text in items:
        pack.append((item, text))
        size += len(text) + _CHARACTERS_PER_ITEM
        if size >= characters:
            yield pack
            pack, size = [], 0
    if pack:
        yield pack


def tag_in_order(
    items: Iterable[tuple[Item, str]], pool: Callable[[], Pool]
) -> Iterator[list[tuple[Item, Result]]]:
    """Each item comes with a passage to tag, which may be empty; `pool` is called only for text."""
    ahead: deque[list[tuple[Item, str]]] = deque()

    def has_text(task: list[tuple[Item, str]]) -> bool:
        return any(text for _, text in task)

    def oldest() -> list[tuple[Item, Result]]:
        task = ahead.popleft()
        results = iter(pool().next_results() if has_text(task) else [])
        return [(item, next(results) if text else []) for item, text in task]

    for task in packed(items, _TASK_CHARACTERS):
        ahead.append(task)
        if has_text(task):
            pool().submit([(0, text) for _, text in task if text])
        while ahead and (not has_text(ahead[0]) or len(ahead) >= pool().capacity):
            yield oldest()
    while ahead:
        yield oldest()
