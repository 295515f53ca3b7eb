"""Pack passages into tasks and hand them back tagged, in order; a pool starts with the first."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from libner.batch.pool.ray_driver import Driver, Say
from libner.batch.pool.worker import Result, Task, Worker
from libner.errors import LibnerError
from libner.tagger.hardware import (
    GPU,
    at_most,
    backend_for,
    cpu_count,
    free_bytes,
    gpu_count,
    has_exact_int8,
    parser_count,
    pool_shape,
    worker_room,
)
from libner.tagger.prepare import PreparedModel, prepare
from libner.tagger.text import PASSAGE_CHARACTERS

if TYPE_CHECKING:
    from libner.batch.pool.ray_pool import RayPool
    from libner.batch.report import Report
    from libner.batch.settings import RunSettings

Item = TypeVar("Item")

_TASK_CHARACTERS = PASSAGE_CHARACTERS // 2  # a task closes once it has this many
_CHARACTERS_PER_ITEM = 25  # so that items with nothing to tag do not pile up either


class Pool(Protocol):
    @property
    def workers(self) -> int: ...

    @property
    def capacity(self) -> int: ...

    def submit(self, task: Task) -> None: ...

    def next_results(self) -> list[Result]: ...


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
            pool().submit([text for _, text in task if text])
        while ahead and (not has_text(ahead[0]) or len(ahead) >= pool().capacity):
            yield oldest()
    while ahead:
        yield oldest()


class InProcess:
    workers, capacity = 0, 1

    def __init__(self, model: PreparedModel) -> None:
        self._tasks: deque[Task] = deque()
        self._worker = Worker()
        self._worker.load(model, cpu_count())

    def submit(self, task: Task) -> None:
        self._tasks.append(task)

    def next_results(self) -> list[Result]:
        return self._worker.tag(self._tasks.popleft())


class _Request(NamedTuple):
    """What the run's settings ask of a pool."""

    model: Path
    backend: str
    workers: int | None
    gpus: int | None

    @property
    def most_gpus(self) -> int | None:
        return self.gpus if self.backend in ("auto", GPU) else 0

    def prepared(self, gpus: int, exact_int8: bool, note: Say) -> PreparedModel:
        model = prepare(self.model, backend_for(self.backend, gpus, exact_int8), note)
        if self.gpus and not gpus and self.backend == "auto":
            note("No GPU was found that PyTorch can use, so the CPUs do the tagging.")
        return model


def _on_this_machine(
    model: PreparedModel, wanted: int | None, gpus: int, note: Say, warn: Say
) -> "RayPool":
    """This and the next run in the process of `ray_driver`."""
    from libner.batch.pool.connecting import start_local_ray

    workers, threads = pool_shape(wanted, cpu_count(), free_bytes())
    shipped = None
    if gpus:
        from libner.tagger.loading import ship

        workers = wanted or parser_count(worker_room(cpu_count(), free_bytes()), gpus)
        shipped = ship(model)
    # Ray starts a process ahead for each CPU that it is told of; our actors ask for none.
    start_local_ray(min(workers, 2), gpus, len(shipped.network) if shipped else 0)
    from libner.batch.pool.ray_pool import RayPool

    pool = RayPool(shipped or model, threads, warn)
    pool.cpu_crew.resize(workers)
    pool.cores = wanted or cpu_count()
    if pool.gpu_crew:
        pool.gpu_crew.resize(gpus)
    return pool


def _on_cluster(address: str, request: _Request, note: Say, warn: Say) -> "RayPool":
    from libner.batch.pool.connecting import join_ray

    join_ray(address)
    from libner.batch.pool.cluster import Cluster
    from libner.batch.pool.ray_pool import RayPool
    from libner.tagger.loading import ship

    cluster = Cluster(request.workers, request.most_gpus, warn)
    model = request.prepared(cluster.gpus, cluster.has_exact_int8, note)
    cluster.backend = model.backend
    return RayPool(ship(model), 1, warn, cluster)


def start_pool(folder: Path, settings: "RunSettings", report: "Report", cleanup: ExitStack) -> Pool:
    request = _Request(folder, settings.backend, settings.workers, settings.gpus)
    if settings.ray_address:
        if request.workers == 0:
            raise LibnerError("--workers 0 tags in this process: leave it out, or --ray-address.")
        start = partial(_on_cluster, settings.ray_address, request)
    else:
        gpus = 0 if request.most_gpus == 0 else at_most(request.gpus, gpu_count(report.note))
        model = request.prepared(gpus, has_exact_int8(), report.note)
        if request.workers == 0:
            report.backend = model.backend
            return InProcess(model)
        start = partial(_on_this_machine, model, request.workers, gpus)
    driver = Driver(start, report.note, report.warn, cleanup)
    report.backend = driver.backend
    return driver
