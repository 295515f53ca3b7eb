"""Tag on Ray: in one step on a CPU, or in three with a GPU, and find what makes a worker crash."""

import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import ray

from libner.batch.pool.cluster import Cluster, is_up
from libner.batch.pool.ray_scanning import RayScanner
from libner.batch.pool.worker import (
    SECONDS_PER_CALL,
    Failure,
    GpuWorker,
    Parser,
    Result,
    Task,
    Worker,
)
from libner.errors import LibnerError
from libner.tagger.decoding import Floats
from libner.tagger.hardware import BYTES_PER_WORKER, GPU, GPU_ADVICE
from libner.tagger.prepare import PreparedModel

if TYPE_CHECKING:
    from libner.tagger.loading import ShippedModel
    from libner.tagger.windows import Window

Job = TypeVar("Job")

_SECONDS_WITHOUT_WORKERS = 600  # time for a node to restart
_SETBACKS_PER_WORKER = 3
_TRIES = 2  # a worker may also be killed from outside, whatever it holds
_TASKS_PER_WORKER = 4
_TASKS_IN_RESERVE = 24  # for the seconds in which the run writes a whole book
_TASKS_PER_GPU_CALL = 16  # about two full batches
_CALLS_PER_GPU = 3  # one runs, and the others wait on its own machine


@dataclass(eq=False)
class _Job:
    """Some of a task's passages; their results go into the list that the whole task shares."""

    model: Path
    passages: Task
    results: list[Result | None]
    first: int = 0
    lost_on: list[str] = field(default_factory=list)  # nodes

    def finish(self, results: list[Result]) -> None:
        self.results[self.first : self.first + len(results)] = results


class _Tag(NamedTuple):
    """The only stage without GPUs. With them, the next three take its place."""

    job: _Job


class _Parse(NamedTuple):
    job: _Job


class _Score(NamedTuple):
    job: _Job
    windows: list["Window"]


class _Decode(NamedTuple):
    job: _Job
    logits: Floats


_OnCpu = _Tag | _Parse | _Decode


class RayPool:
    def __init__(
        self,
        first_model: Path | None,
        backend: str,
        fetch: Callable[[Path], "PreparedModel | ShippedModel"],
        threads: int,
        warn: Callable[[str], None],
        cluster: Cluster | None = None,
    ) -> None:
        self._cluster, self.backend = cluster, backend
        self._first_model, self._fetch = first_model, fetch
        needs = {"num_cpus": 1, "memory": BYTES_PER_WORKER} if cluster else {"num_cpus": 0}
        self.gpu_crew: Crew[list[_Score]] | None = None
        if backend == GPU:
            self.gpu_crew = Crew(GpuWorker, 1, warn, num_cpus=0, num_gpus=1)
        kind = Parser if self.gpu_crew else Worker
        self.cpu_crew: Crew[_OnCpu] = Crew(kind, threads, warn, **needs)
        self._first_stage: Callable[[_Job], _OnCpu] = _Parse if self.gpu_crew else _Tag
        self._crews: list[Crew[Any]] = [self.cpu_crew, *filter(None, [self.gpu_crew])]
        self._for_cpus: deque[_OnCpu] = deque()
        self._for_gpus: deque[_Score] = deque()
        self._unreturned: deque[list[Result | None]] = deque()
        self.cores = 1  # for OCR, on a Ray of one machine
        self._scanner = RayScanner(cluster.rooms if cluster else self._own_room, warn)
        self.submit_page, self.pages_read = self._scanner.submit_page, self._scanner.pages_read

    def _own_room(self) -> dict[str, int]:
        return {ray.get_runtime_context().get_node_id(): self.cores}

    @property
    def workers(self) -> int:
        return sum(crew.workers for crew in self._crews)

    @property
    def capacity(self) -> int:
        """Tasks worth submitting ahead, which bounds every queue here."""
        gpu_calls = (_CALLS_PER_GPU + 1) * self.gpu_crew.size if self.gpu_crew else 0
        tasks = _TASKS_PER_WORKER * self.cpu_crew.size + _TASKS_PER_GPU_CALL * gpu_calls
        would_wait = bool(self._unreturned) and None in self._unreturned[0]
        return max(1, tasks) + _TASKS_IN_RESERVE * would_wait

    def keep_going(self) -> bool:
        """Hand out work while the run is busy with its own. Give whether any is under way."""
        if is_busy := any(crew.calls for crew in self._crews):
            self._collect(patience=0)
        return is_busy

    def _stock(self, folder: Path) -> None:
        model = self._fetch(folder)
        if self.gpu_crew and not isinstance(model, PreparedModel):
            self.gpu_crew.models[folder] = ray.put(model)
            model = replace(model, network=b"")
        self.cpu_crew.models[folder] = ray.put(model)

    def rest(self) -> None:
        """Finish what was submitted and free the workers' memory; they start again with work."""
        while any(None in results for results in self._unreturned):
            self._collect(patience=1)
        self.cpu_crew.disband()

    def submit(self, task: Task, model: Path | None = None) -> None:
        model = model or self._first_model
        assert model
        if model not in self.cpu_crew.models:
            self._stock(model)
        results: list[Result | None] = [None] * len(task)
        self._unreturned.append(results)
        self._for_cpus.append(self._first_stage(_Job(model, task, results)))
        self._collect(patience=0)

    def next_results(self) -> list[Result]:
        """Those of the oldest task."""
        results = self._unreturned.popleft()
        while None in results:
            self._collect(patience=1)
        return [result for result in results if result is not None]

    def _collect(self, patience: float) -> None:
        ready: set[Any] = set()
        if calls := [reference for crew in self._crews for reference in crew.calls]:
            if patience:
                ray.wait(calls, timeout=patience)
            ready = set(ray.wait(calls, num_returns=len(calls), timeout=0)[0])
        else:
            time.sleep(patience)
        self._take_from_cpus(ready)
        if self.gpu_crew:
            self._take_from_gpus(self.gpu_crew, ready)
        if self._cluster:
            self._cluster.resize(self.cpu_crew, self.gpu_crew)
        self._feed_cpus()
        if self.gpu_crew:
            self._feed_gpus(self.gpu_crew)

    def _feed_cpus(self) -> None:
        while self.cpu_crew.idle and self._for_cpus:
            match stage := self._for_cpus.popleft():
                case _Tag(job):
                    self.cpu_crew.call(stage, job.model, "tag", job.passages)
                case _Parse(job):
                    self.cpu_crew.call(stage, job.model, "parse", job.passages)
                case _Decode(job, logits):
                    self.cpu_crew.call(stage, job.model, "decode", job.passages, logits)
        self.cpu_crew.grow([stage.job.model for stage in self._for_cpus])

    def _feed_gpus(self, crew: "Crew[list[_Score]]") -> None:
        waiting = self._for_gpus
        while waiting and (crew.idle or self._can_queue(crew)):
            model = waiting[0].job.model
            stages = [stage for stage in waiting if stage.job.model == model][:_TASKS_PER_GPU_CALL]
            others = [stage for stage in waiting if not any(stage is one for one in stages)]
            waiting.clear()
            waiting.extend(others)
            crew.call(stages, model, "score", *(stage.windows for stage in stages))
        first = list(crew.models)[:1] * (not crew.calls)  # it loads while the parsers do
        crew.grow([stage.job.model for stage in waiting] or first)

    def _can_queue(self, crew: "Crew[list[_Score]]") -> bool:
        """A GPU that is busy is sent only full calls, which make the best batches."""
        is_full = len(self._for_gpus) >= _TASKS_PER_GPU_CALL
        return is_full and crew.has_one_with_fewer_calls_than(_CALLS_PER_GPU)

    def _take_from_cpus(self, ready: set[Any]) -> None:
        for stage, answer in self.cpu_crew.answers(ready):
            if isinstance(answer, Lost):
                self._for_cpus.extendleft(reversed(self._retries(stage, answer)))
            elif not isinstance(stage, _Parse):
                stage.job.finish(answer)
            elif answer:
                self._for_gpus.append(_Score(stage.job, answer))
            else:  # it has no words
                stage.job.finish([[] for _ in stage.job.passages])

    def _take_from_gpus(self, crew: "Crew[list[_Score]]", ready: set[Any]) -> None:
        for stages, answer in crew.answers(ready):
            if isinstance(answer, Lost):
                if answer.node:  # a GPU sees only small, valid windows, so no file is to blame
                    crew.setback(f"A GPU's worker {answer.how} too often: {GPU_ADVICE}")
                self._for_gpus.extendleft(reversed(stages))
            else:
                scored = [_Decode(s.job, logits) for s, logits in zip(stages, answer, strict=True)]
                self._for_cpus.extendleft(reversed(scored))

    def _retries(self, stage: _OnCpu, lost: "Lost") -> list[_OnCpu]:
        """Passage by passage, until one has been the end of a worker twice."""
        job = stage.job
        if not lost.node:
            return [stage]
        if len(job.passages) > 1:
            parts = enumerate(job.passages)
            return [self._first_stage(_Job(job.model, [one], job.results, at)) for at, one in parts]
        job.lost_on.append(lost.node)
        if len(job.lost_on) >= _TRIES:
            job.lost_on = list(filter(is_up, job.lost_on))
        if len(job.lost_on) < _TRIES:
            return [stage]
        job.finish([Failure(f"a worker {lost.how} on it twice; try fewer --workers")])
        return []


@dataclass(frozen=True)
class Lost:
    """A call that gave no answer."""

    how: str
    node: str | None  # None if the work cannot have been the cause


@dataclass(frozen=True)
class _Unfit:
    """An actor that cannot load the model."""

    cause: str


@dataclass(eq=False)
class _Member(Generic[Job]):
    """An actor that has several calls has a copy of this for each."""

    actor: Any
    models: list[Path]  # first the one that it started with
    is_loading: bool = False  # another, in its present call
    node: str | None = None  # once it has loaded the model
    job: Job | None = None
    deadline: float = 0


class Crew(Generic[Job]):
    """Actors of one kind. On a CPU each has one call in flight, so that a crash has a culprit.

    They start only as work waits for them, so one new page does not load sixteen models. Each
    loads a further model when it is first given a job for that.
    """

    def __init__(self, kind: type, threads: int, warn: Callable[[str], None], **needs: int) -> None:
        options: dict[str, Any] = {"enable_task_events": False, **needs}
        self._kind: Any = ray.remote(**options)(kind)
        self.models: dict[Path, Any] = {}  # in Ray's store
        self._threads, self._warn = threads, warn
        self.size = self._largest_size = self._setbacks = 0
        self._nodes: set[str] | None = None
        self.calls: dict[Any, _Member[Job]] = {}
        self.idle: list[_Member[Job]] = []
        self._unfit: list[Any] = []  # kept alive, or their GPUs would be handed out again
        self._warnings: set[str] = set()
        self._worked: set[Any] = set()
        self._unmanned_since: float | None = None

    @property
    def workers(self) -> int:
        return max(0, min(len(self._worked), self._largest_size - len(self._unfit)))

    def resize(self, size: int, nodes: set[str] | None = None) -> None:
        if nodes and self._nodes is not None and nodes - self._nodes:
            for reference, member in list(self.calls.items()):
                if not member.node:  # it may be waiting for room, and knows only the former nodes
                    ray.kill(self.calls.pop(reference).actor)
        if nodes != self._nodes:
            self._unfit.clear()
        self.size, self._largest_size, self._nodes = size, max(size, self._largest_size), nodes

    def disband(self) -> None:
        """Once it has no job."""
        for member in [*self.idle, *self.calls.values()]:
            ray.kill(member.actor)
        self.idle, self.calls = [], {}

    def grow(self, waiting: list[Path]) -> None:
        """`waiting` has the model of each job that waits."""
        loading = sum(not member.node for member in self.calls.values())
        if not waiting or self.idle or len(self.calls) > loading:
            self._unmanned_since = None
        elif self._unmanned_since is None:
            self._unmanned_since = time.monotonic()
        elif time.monotonic() - self._unmanned_since > _SECONDS_WITHOUT_WORKERS:
            raise LibnerError(
                f"No worker has started in {_SECONDS_WITHOUT_WORKERS // 60} minutes: check that "
                "the machines are up and have room; what was finished is kept."
            )
        room = self.size - loading - len(self._loads()) - len(self.idle) - len(self._unfit)
        for model in waiting[loading + len(self.idle) :][: max(0, room)]:
            where = {"ray.io/node-id": f"in({','.join(self._nodes)})"} if self._nodes else None
            actor = self._kind.options(label_selector=where).remote()
            self.calls[actor.start.remote(self.models[model], self._threads)] = _Member(
                actor, [model]
            )

    def _loads(self) -> Counter[int]:
        """How many calls each busy actor has, by its `id`."""
        return Counter(id(member.actor) for member in self.calls.values() if member.node)

    def has_one_with_fewer_calls_than(self, most: int) -> bool:
        return any(calls < most for calls in self._loads().values())

    def _take_member(self, model: Path) -> _Member[Job]:
        """An idle one, or else the least busy."""
        if self.idle:
            member = max(reversed(self.idle), key=lambda member: model in member.models)
            self.idle.remove(member)
            return member
        loads, busy = self._loads(), (member for member in self.calls.values() if member.node)
        return replace(min(busy, key=lambda member: loads[id(member.actor)]), is_loading=False)

    def call(self, job: Job, model: Path, method: str, *arguments: Any) -> None:
        member = self._take_member(model)
        if model != member.models[0]:
            member.is_loading = model not in member.models
            member.models += [model] * member.is_loading
            sent = self.models[model] if member.is_loading else None
            method, arguments = "with_other", (str(model), sent, self._threads, method, *arguments)
        self._send(member, job, method, *arguments)

    def _send(self, member: _Member[Job], job: Job | None, method: str, *arguments: Any) -> None:
        member.job, member.deadline = job, time.monotonic() + SECONDS_PER_CALL
        self.calls[getattr(member.actor, method).remote(*arguments)] = member

    def answers(self, ready: Collection[Any]) -> Iterator[tuple[Job, Any]]:
        """The job of each call that has ended, with its answer or a `Lost`."""
        for reference, member in list(self.calls.items()):
            if reference not in self.calls:  # it went with another call of its actor
                continue
            if reference in ready:
                answer = self._fetch(reference, member)
            elif member.node and time.monotonic() > member.deadline:
                answer = Lost("hung", member.node)
            else:
                continue
            del self.calls[reference]
            if isinstance(answer, Lost):
                for job in self._dismiss(member):
                    yield job, Lost(answer.how, None)
            elif isinstance(answer, _Unfit):
                self._set_aside(member, answer.cause)
            else:
                member.node, member.is_loading = member.node or answer, False
                self.idle += [member] * (id(member.actor) not in self._loads())
                if member.job:
                    self._note_work(member)
            if member.job:
                yield member.job, answer

    def _fetch(self, reference: Any, member: _Member[Job]) -> Any:
        try:
            return ray.get(reference)
        except ray.exceptions.OutOfMemoryError:  # of the whole machine, whatever the worker held
            return self.setback("Workers keep running out of memory: use fewer --workers.")
        except ray.exceptions.ActorUnschedulableError:  # the next resize will know why
            return Lost("its nodes have gone", None)
        except ray.exceptions.RayError as error:
            if isinstance(fault := getattr(error, "cause", None), LibnerError):
                return self.setback(str(fault)) if member.node else _Unfit(str(fault))
            if member.node and not member.is_loading:
                return Lost("crashed", member.node)
            return self.setback(
                "Workers crashed while loading the model: if memory is short, use fewer "
                "--workers; --workers 0 shows any other cause."
            )

    def setback(self, cause: str) -> Lost:
        """A loss that is no fault of the work. Too many in a row end the run."""
        self._setbacks += 1
        if self._setbacks > _SETBACKS_PER_WORKER * self._largest_size:
            raise LibnerError(cause)
        return Lost(cause, None)

    def _dismiss(self, member: _Member[Job]) -> list[Job]:
        """Give the jobs of its other calls, so that one death counts once."""
        ray.kill(member.actor)
        its = [reference for reference, one in self.calls.items() if one.actor is member.actor]
        jobs = [job for reference in its if (job := self.calls.pop(reference).job)]
        while self.idle:  # any that died with it must not get a job, which would take the blame
            self._send(self.idle.pop(), None, "node")
        return jobs

    def _set_aside(self, member: _Member[Job], cause: str) -> None:
        self._unfit.append(member.actor)
        if len(self._unfit) >= self.size:
            raise LibnerError(cause)
        self._warnings.add(f"Going on with fewer workers. {cause}")

    def _note_work(self, member: _Member[Job]) -> None:
        self._worked.add(member.actor._actor_id)
        self._setbacks = 0
        while self._warnings:
            self._warn(self._warnings.pop())
