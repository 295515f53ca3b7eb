"""A pool of Ray actors, each with one call in flight, so that a crash has a clear culprit."""

import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import ray

from libner.batch.worker import Failure, Result, Task, Worker
from libner.errors import LibnerError
from libner.tagger.hardware import GPU
from libner.tagger.prepare import PreparedModel

_SECONDS_PER_CALL = 600  # a call takes seconds; this is for a worker that hangs
_TRIES = 2  # Ray also kills workers when the machine is short of memory, whatever they hold


@dataclass(eq=False)
class _Job:
    """Some of a task's passages; their results go into the list that the whole task shares."""

    passages: Task
    results: list[Result | None]
    first: int = 0
    tries: int = 0


@dataclass(eq=False)
class _Call:
    actor: Any
    job: _Job | None  # None while the actor loads the model
    deadline: float = field(default_factory=lambda: time.monotonic() + _SECONDS_PER_CALL)


class RayPool:
    """Actors start only as work waits for them, so one new page does not load sixteen models."""

    def __init__(self, model: PreparedModel, size: int, threads: int) -> None:
        self._model, self._size, self._threads = model, size, threads
        self._actor_class: Any = ray.remote(num_cpus=0, num_gpus=int(model.backend == GPU))(Worker)
        self._idle: list[Any] = []
        self._calls: dict[Any, _Call] = {}
        self._waiting: deque[_Job] = deque()
        self._unreturned: deque[list[Result | None]] = deque()
        self._tagged: set[Any] = set()
        self._failed_starts = 0

    @property
    def workers(self) -> int:
        return min(len(self._tagged), self._size)

    @property
    def capacity(self) -> int:
        """Tasks worth submitting ahead: enough that a slow one leaves no worker idle."""
        return 4 * self._size

    def submit(self, task: Task) -> None:
        results: list[Result | None] = [None] * len(task)
        self._unreturned.append(results)
        self._waiting.append(_Job(task, results))
        self._collect(patience=0)

    def next_results(self) -> list[Result]:
        """Those of the oldest task."""
        results = self._unreturned.popleft()
        while None in results:
            self._collect(patience=1)
        return [result for result in results if result is not None]

    def _collect(self, patience: float) -> None:
        if self._calls:
            ray.wait(list(self._calls), timeout=patience)
            ready, _ = ray.wait(list(self._calls), num_returns=len(self._calls), timeout=0)
            for reference, call in list(self._calls.items()):
                if reference in ready:
                    self._receive(reference, self._calls.pop(reference))
                elif time.monotonic() > call.deadline:
                    self._lose(self._calls.pop(reference), "hung")
        self._dispatch()

    def _dispatch(self) -> None:
        while self._idle and self._waiting:
            actor, job = self._idle.pop(), self._waiting.popleft()
            self._calls[actor.tag.remote(job.passages)] = _Call(actor, job)
        loading = sum(call.job is None for call in self._calls.values())
        for _ in range(min(len(self._waiting) - loading, self._size - len(self._calls))):
            actor = self._actor_class.remote()
            self._calls[actor.load.remote(self._model, self._threads)] = _Call(actor, None)

    def _receive(self, reference: Any, call: _Call) -> None:
        try:
            answer = ray.get(reference)
        except ray.exceptions.RayError:
            self._lose(call, "crashed")
            return
        if isinstance(answer, Failure):
            raise LibnerError(answer.cause)
        if call.job:
            call.job.results[call.job.first : call.job.first + len(answer)] = answer
            self._tagged.add(call.actor)
        self._failed_starts = 0
        self._idle.append(call.actor)

    def _lose(self, call: _Call, how: str) -> None:
        ray.kill(call.actor)
        job = call.job
        if job is None:
            self._failed_starts += 1
            if self._failed_starts > _TRIES * self._size:
                raise LibnerError(
                    f"Workers {how} while loading the model: if memory is short, use fewer "
                    "--workers; --workers 0 shows any other cause."
                )
        elif len(job.passages) > 1:
            for at, passage in reversed(list(enumerate(job.passages))):
                self._waiting.appendleft(_Job([passage], job.results, at))
        elif job.tries + 1 < _TRIES:
            job.tries += 1
            self._waiting.appendleft(job)
        else:
            job.results[job.first] = Failure(f"a worker {how} on it twice; try fewer --workers")
