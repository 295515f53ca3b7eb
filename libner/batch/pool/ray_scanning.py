"""Read page images on Ray. Each node has one actor, which runs a Tesseract on each of its cores.

The actors claim no CPU from Ray, since those that tag hold theirs for the whole run.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from libner.readers.ocr import Answer, Unread
from libner.readers.ocr.languages import Languages
from libner.readers.ocr.tesseract import installed_models, read_image

Rooms = dict[str, int]  # how many pages each node reads at once

_TRIES = 2  # on one node, where an actor may be killed from outside
_NO_NODE = Unread("no node of the pool could run Tesseract on it")


class _Tesseract:
    def __init__(self) -> None:
        self._languages = Languages(installed_models())

    def read(self, image: bytes, models: str) -> tuple[Answer | None, str | None]:
        """The answer, or else what this node lacks."""
        remedy = self._languages.remedy(models.split("+"))
        return None if remedy else read_image(image, models), remedy


@dataclass
class _Page:
    key: str
    image: bytes
    models: str
    node: str = ""
    actor: Any = None
    lost_on: Counter[str] = field(default_factory=Counter)


class RayScanner:
    def __init__(self, rooms: Callable[[], Rooms], warn: Callable[[str], None]) -> None:
        self._rooms, self._warn = rooms, warn
        self._actors: dict[str, Any] = {}  # by node
        self._lacking: set[tuple[str, str]] = set()  # nodes, each with models
        self._calls: dict[Any, _Page] = {}
        self._answers: list[tuple[str, Answer]] = []

    def submit_page(self, key: str, image: bytes, models: str) -> int:
        self._send(_Page(key, image, models))
        return sum(self._rooms().values())

    def pages_read(self, patience: float) -> list[tuple[str, Answer]]:
        if calls := list(self._calls):
            ray.wait(calls, timeout=patience)
            for call in ray.wait(calls, num_returns=len(calls), timeout=0)[0]:
                self._take(call, self._calls.pop(call))
        answers, self._answers = self._answers, []
        return answers

    def _send(self, page: _Page) -> None:
        rooms = {
            node: room
            for node, room in self._rooms().items()
            if room and page.lost_on[node] < _TRIES and (node, page.models) not in self._lacking
        }
        if not rooms:
            self._answers.append((page.key, _NO_NODE))
            return
        loads = Counter(other.node for other in self._calls.values())
        page.node = node = min(rooms, key=lambda node: (loads[node] + 1) / rooms[node])
        if node not in self._actors:
            options: dict[str, Any] = {"max_concurrency": rooms[node], "enable_task_events": False}
            kind: Any = ray.remote(num_cpus=0, **options)(_Tesseract)
            there = NodeAffinitySchedulingStrategy(node, soft=False)
            self._actors[node] = kind.options(scheduling_strategy=there).remote()
        page.actor = self._actors[node]
        self._calls[page.actor.read.remote(page.image, page.models)] = page

    def _take(self, call: Any, page: _Page) -> None:
        try:
            answer, remedy = ray.get(call)
        except ray.exceptions.RayError:
            answer = remedy = None
            page.lost_on[page.node] += 1
            if self._actors.get(page.node) is page.actor:
                del self._actors[page.node]
        if remedy and (page.node, page.models) not in self._lacking:
            self._lacking.add((page.node, page.models))
            names = (n["NodeManagerHostname"] for n in ray.nodes() if n["NodeID"] == page.node)
            self._warn(f"The node {next(names, '')} does no OCR in {page.models}: {remedy}.")
        if answer is None:
            self._send(page)
        else:
            self._answers.append((page.key, answer))
