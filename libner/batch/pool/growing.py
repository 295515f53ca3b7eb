"""The pool of one machine. It does a little work in one plain process, and starts Ray for more."""

from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from libner.batch.pool.ray_driver import Driven, Driver, Say
from libner.batch.pool.scanning import LocalScanner
from libner.batch.pool.worker import SECONDS_PER_CALL, Result, Task, Worker
from libner.errors import LibnerError
from libner.readers.ocr import Answer
from libner.tagger.hardware import GPU, cpu_count
from libner.tagger.prepare import prepare

if TYPE_CHECKING:
    from libner.batch.report import Report

_FEW_CHARACTERS = 50_000  # some twenty pages
_TASKS_HELD = 11  # if full, they have more characters than that
_FEW_SCANS = 8


class _WithoutRay(LocalScanner):
    """It runs in the process of `ray_driver`."""

    workers, capacity = 0, 1

    def __init__(self, backend: str, note: Say, _: Say) -> None:
        super().__init__(cpu_count())
        self.backend, self._note = backend, note
        self._workers: dict[Path, Worker] = {}
        self._tasks: deque[tuple[Worker, Task]] = deque()

    def keep_going(self) -> bool:
        return False

    def submit(self, task: Task, model: Path) -> None:
        if model not in self._workers:
            self._workers[model] = Worker()
            self._workers[model].settle_in(prepare(model, self.backend, self._note), cpu_count())
        self._tasks.append((self._workers[model], task))

    def next_results(self) -> list[Result]:
        worker, task = self._tasks.popleft()
        return worker.tag(task)


class GrowingPool:
    """Tasks are held until it is clear whether there are more than a few.

    After any trouble in the plain process they go to Ray, whose pool finds what is to blame.
    """

    def __init__(
        self,
        on_ray: Callable[[Path | None, Say, Say], Driven],
        wants_ray: bool,
        backend: str,
        first_model: Path | None,
        report: "Report",
        cleanup: ExitStack,
    ) -> None:
        self._on_ray, self._wants_ray, self._backend = on_ray, wants_ray, backend
        self._report, self._cleanup = report, cleanup
        self._ray: Driver | None = None
        self._held: deque[tuple[Task, Path]] = deque()
        self._characters = self._scans = 0
        self._tagging = cleanup.enter_context(ExitStack())
        self._first_model = first_model
        self._is_prepared = False

    @property
    def workers(self) -> int:
        return self._ray.workers if self._ray else 0

    @property
    def capacity(self) -> int:
        return self._ray.capacity if self._ray else _TASKS_HELD

    def _driver(self, cleanup: ExitStack) -> Driver:
        start, report = partial(_WithoutRay, self._backend), self._report
        return Driver(start, report.note, report.warn, cleanup, SECONDS_PER_CALL)

    @cached_property
    def _tagger(self) -> Driver:
        return self._driver(self._tagging)

    @cached_property
    def _scanner(self) -> Driver:
        return self._driver(self._cleanup)

    def expect_much(self) -> None:
        """Ray can start while the first files are read, unless it must know a model's size."""
        if self._backend != GPU:
            self._started_ray()

    def _started_ray(self) -> Driver:
        if not self._ray:
            self._tagging.close()
            start, report = partial(self._on_ray, self._first_model), self._report
            self._ray = Driver(start, report.note, report.warn, self._cleanup)
        while self._held:
            self._ray.submit(*self._held.popleft())
        return self._ray

    def submit(self, task: Task, model: Path | None = None) -> None:
        model = model or self._first_model
        assert model
        if not self._is_prepared:  # while no worker takes up memory
            prepare(model, self._backend, self._report.note)
            self._first_model, self._is_prepared = model, True
            self._report.backend = self._backend
        self._held.append((task, model))
        self._characters += sum(map(len, task))
        if self._ray or self._wants_ray or self._characters > _FEW_CHARACTERS:
            self._started_ray()

    def next_results(self) -> list[Result]:
        if self._held:
            with suppress(LibnerError):
                self._tagger.submit(*self._held[0])
                results = self._tagger.next_results()
                self._held.popleft()
                return results
        return self._started_ray().next_results()

    def submit_page(self, key: str, image: bytes, models: str) -> int:
        if self._ray or self._wants_ray or self._scans == _FEW_SCANS:
            return self._started_ray().submit_page(key, image, models)
        self._scans += 1
        return self._scanner.submit_page(key, image, models)

    def pages_read(self, patience: float) -> list[tuple[str, Answer]]:
        found = self._scanner.pages_read(patience) if self._scans else []
        return found + (self._ray.pages_read(0 if found else patience) if self._ray else [])
