"""Where a run's tasks are tagged: on Ray or in process, started only when there is a first one."""

from collections import deque
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol

from libner.batch.report import Report
from libner.batch.settings import RunSettings
from libner.batch.worker import Result, Task, Worker
from libner.errors import LibnerError
from libner.tagger.hardware import GPU, cpu_count, free_bytes, gpu_count
from libner.tagger.prepare import PreparedModel, prepare

_MOST_DEFAULT_WORKERS = 16  # on larger machines each gets more threads instead
_BYTES_PER_WORKER = 2**30


class Pool(Protocol):
    @property
    def workers(self) -> int: ...

    @property
    def capacity(self) -> int: ...

    def submit(self, task: Task) -> None: ...

    def next_results(self) -> list[Result]: ...


class InProcess:
    workers, capacity = 0, 1

    def __init__(self, model: PreparedModel) -> None:
        self._tasks: deque[Task] = deque()
        self._worker = Worker()
        if failure := self._worker.load(model, cpu_count()):
            raise LibnerError(failure.cause)

    def submit(self, task: Task) -> None:
        self._tasks.append(task)

    def next_results(self) -> list[Result]:
        return self._worker.tag(self._tasks.popleft())


def pool_shape(wanted: int | None, cpus: int, gpus: int, memory: int) -> tuple[int, int]:
    """How many workers, and how many threads for each."""
    if gpus:
        workers = min(wanted or gpus, gpus)
    else:
        workers = wanted or max(1, min(cpus, _MOST_DEFAULT_WORKERS, memory // _BYTES_PER_WORKER))
    return workers, max(1, cpus // workers)


def start_pool(folder: Path, settings: RunSettings, report: Report, cleanup: ExitStack) -> Pool:
    model = prepare(folder, settings.backend, report.note)
    report.backend = model.backend
    if settings.workers == 0:
        return InProcess(model)
    from libner.batch.local_ray import local_ray

    gpus = gpu_count() if model.backend == GPU else 0
    shape = pool_shape(settings.workers, cpu_count(), gpus, free_bytes())
    # Ray starts a process ahead for each CPU that it is told of; our actors ask for none.
    cleanup.enter_context(local_ray(min(shape[0], 2), gpus))
    from libner.batch.pool import RayPool

    return RayPool(model, *shape)
