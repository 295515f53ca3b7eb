"""Pack passages into tasks and hand them back tagged, in order; a pool starts with the first."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from libner.batch.pool.growing import GrowingPool
from libner.batch.pool.ray_driver import Driver, Say
from libner.batch.pool.worker import Result, Task, Worker
from libner.errors import LibnerError
from libner.tagger.hardware import (
    GPU,
    INT8,
    INT8_FULL_RANGE,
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
from libner.tagger.prepare import PreparedModel, prepare, prepared_folder
from libner.tagger.text import PASSAGE_CHARACTERS

if TYPE_CHECKING:
    from libner.batch.pool.ray_pool import RayPool
    from libner.batch.report import Report
    from libner.batch.settings import RunSettings
    from libner.tagger.loading import ShippedModel

Item = TypeVar("Item")

_TASK_CHARACTERS = PASSAGE_CHARACTERS // 2  # a task closes once it has this many
_CHARACTERS_PER_ITEM = 25  # so that items with nothing to tag do not pile up either
_CHARACTERS_PER_TEXT = 15  # at least
_BYTES_FOR_ANOTHER_MODEL = 2**30  # in Ray's store, which takes memory only as it fills


class Pool(Protocol):
    @property
    def workers(self) -> int: ...

    @property
    def capacity(self) -> int: ...

    def submit(self, task: Task, model: Path | None = None) -> None:
        """Without `model`, for the one that the pool was started with."""

    def next_results(self) -> list[Result]: ...


def packed(items: Iterable[tuple[Item, str]], characters: int) -> Iterator[list[tuple[Item, str]]]:
    """The item after a text, its file's end, is free: the network gains by many texts at once."""
    pack: list[tuple[Item, str]] = []
    size = 0
    for item, text in items:
        if text:
            size += max(len(text), _CHARACTERS_PER_TEXT)
        elif not (pack and pack[-1][1]):
            size += _CHARACTERS_PER_ITEM
        pack.append((item, text))
        if size >= characters:
            yield pack
            pack, size = [], 0
    if pack:
        yield pack


def tag_in_order(
    items: Iterable[tuple[Item, str]],
    pool: Callable[[Path], Pool],
    model_of: Callable[[Item], Path],
) -> Iterator[list[tuple[Item, Result]]]:
    """Each item comes with a passage to tag, which may be empty; the others are asked only of text.

    A pack of items makes a task for each of its models.
    """
    ahead: deque[tuple[list[tuple[Item, str]], dict[Path, Task]]] = deque()

    def oldest() -> list[tuple[Item, Result]]:
        pack, tasks = ahead.popleft()
        results = {model: iter(pool(model).next_results()) for model in tasks}
        return [(item, next(results[model_of(item)]) if text else []) for item, text in pack]

    def is_due() -> bool:
        _, tasks = ahead[0]
        return all(len(ahead) >= pool(model).capacity for model in tasks)

    for pack in packed(items, _TASK_CHARACTERS):
        tasks: dict[Path, Task] = {}
        for item, text in pack:
            if text:
                tasks.setdefault(model_of(item), []).append(text)
        ahead.append((pack, tasks))
        for model, task in tasks.items():
            pool(model).submit(task, model)
        while ahead and is_due():
            yield oldest()
    while ahead:
        yield oldest()


class InProcess:
    workers, capacity = 0, 1

    def __init__(self, model: PreparedModel, note: Say = lambda _: None) -> None:
        self._first, self._note = model, note
        self._tasks: deque[tuple[Worker, Task]] = deque()
        self._workers: dict[Path, Worker] = {}
        self._load(model)

    def _load(self, model: PreparedModel) -> None:
        self._workers[model.folder] = Worker()
        self._workers[model.folder].load(model, cpu_count())

    def submit(self, task: Task, model: Path | None = None) -> None:
        if model and model not in self._workers:
            self._load(prepare(model, self._first.backend, self._note))
        self._tasks.append((self._workers[model or self._first.folder], task))

    def next_results(self) -> list[Result]:
        worker, task = self._tasks.popleft()
        return worker.tag(task)


class _Request(NamedTuple):
    """What the run's settings ask of a pool."""

    model: Path | None  # the first that is needed
    backend: str
    workers: int | None
    gpus: int | None

    @property
    def most_gpus(self) -> int | None:
        return self.gpus if self.backend in ("auto", GPU) else 0

    def backend_on(self, gpus: int, exact_int8: bool, note: Say) -> str:
        if self.gpus and not gpus and self.backend == "auto":
            note("No GPU was found that PyTorch can use, so the CPUs do the tagging.")
        return backend_for(self.backend, gpus, exact_int8)


def _shipped(model: Path, backend: str, note: Say) -> "ShippedModel":
    from libner.tagger.loading import ship

    return ship(prepare(model, backend, note))


def _on_this_machine(
    wanted: int | None, backend: str, gpus: int, first: Path | None, note: Say, warn: Say
) -> "RayPool":
    """This and the next run in the process of `ray_driver`."""
    from libner.batch.pool.connecting import start_local_ray

    workers, threads = pool_shape(wanted, cpu_count(), free_bytes())
    shipped, model_bytes = {}, 0
    if gpus:
        workers = wanted or parser_count(worker_room(cpu_count(), free_bytes()), gpus)
        shipped = {model: _shipped(model, backend, note) for model in [first] if model}
        model_bytes = _BYTES_FOR_ANOTHER_MODEL + sum(len(one.network) for one in shipped.values())
    # Ray starts a process ahead for each CPU that it is told of; our actors ask for none.
    start_local_ray(min(workers, 2), gpus, model_bytes)
    from libner.batch.pool.ray_pool import RayPool

    def fetch(model: Path) -> "PreparedModel | ShippedModel":
        if gpus:
            return shipped.pop(model, None) or _shipped(model, backend, note)
        if backend in (INT8, INT8_FULL_RANGE) and not prepared_folder(model, backend).exists():
            pool.rest()  # preparing takes more memory than tagging
        return prepare(model, backend, note)

    pool = RayPool(first, backend, fetch, threads, warn)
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

    cluster = Cluster(request.workers, request.most_gpus, warn)
    cluster.backend = backend = request.backend_on(cluster.gpus, cluster.has_exact_int8, note)
    fetch = partial(_shipped, backend=backend, note=note)
    return RayPool(request.model, backend, fetch, 1, warn, cluster)


def start_pool(
    folder: Path | None, settings: "RunSettings", report: "Report", cleanup: ExitStack
) -> Pool:
    """`folder` is that of the first model that is needed, if one is yet."""
    request = _Request(folder, settings.backend, settings.workers, settings.gpus)
    if settings.ray_address:
        if request.workers == 0:
            raise LibnerError("--workers 0 tags in this process: leave it out, or --ray-address.")
        start = partial(_on_cluster, settings.ray_address, request)
        driver = Driver(start, report.note, report.warn, cleanup)
        driver.wait_for_start()
        report.backend = driver.backend
        return driver
    gpus = 0 if request.most_gpus == 0 else at_most(request.gpus, gpu_count(report.note))
    backend = request.backend_on(gpus, has_exact_int8(), report.note)
    if folder and request.workers == 0:
        model = prepare(folder, backend, report.note)
        report.backend = backend
        return InProcess(model, report.note)
    on_ray = partial(_on_this_machine, request.workers, backend, gpus)
    wants_ray = bool(request.workers or request.gpus)
    return GrowingPool(on_ray, wants_ray, backend, folder, report, cleanup)
