"""Drive Ray from a process of its own, which is told no more than it needs.

Ray ends its driver from native code when one of its daemons dies. The run has to outlive that, to
keep its finished work and say what happened. A pool that does without Ray runs in the same way.
"""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, Protocol

import psutil

from libner.batch.pool.janitor import janitor, marks, scratch_folder
from libner.batch.pool.worker import Result, Task
from libner.errors import LibnerError, RayStoppedError
from libner.readers.ocr import Answer


class Driven(Protocol):
    backend: str

    @property
    def workers(self) -> int: ...

    @property
    def capacity(self) -> int: ...

    def keep_going(self) -> bool: ...


Say = Callable[[str], None]
Start = Callable[[Say, Say], Driven]  # given where its notes and its warnings go

_SECONDS_BETWEEN_LOOKS = 0.01
_MAY_HOLD_A_PASSWORD = re.compile(r"postgres(ql)?(\+\w+)?://.*", re.DOTALL)


def _hide_command_line() -> None:
    """Ray's monitors log those of a node's largest processes."""
    typed = psutil.Process().cmdline()
    shown = [_MAY_HOLD_A_PASSWORD.sub("***", word) for word in typed]
    if shown != typed:
        from ray._raylet import setproctitle

        setproctitle(" ".join(shown))


def _environment_without_passwords() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if not (re.fullmatch("PG.*PASSWORD", name) or _MAY_HOLD_A_PASSWORD.search(value))
    }


class Driver:
    """The pool that `start` makes in that process, as the run sees it. It starts unawaited."""

    workers, capacity, backend = 0, 1, ""

    def __init__(
        self, start: Start, note: Say, warn: Say, cleanup: ExitStack, patience: float | None = None
    ) -> None:
        """A process that gives no answer for `patience` seconds counts as lost."""
        self._listeners, self._patience = {"note": note, "warning": warn}, patience
        folder = scratch_folder()
        cleanup.enter_context(janitor(folder))
        self._pipe, theirs = Pipe()
        cleanup.enter_context(self._pipe)
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=_environment_without_passwords() | marks(folder),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # out of reach of Ctrl-C
            )
        cleanup.enter_context(process)
        cleanup.callback(process.kill)  # Ray then ends its actors and frees what they were given
        _hide_command_line()
        self._is_starting = True
        self._tell(start)

    def wait_for_start(self) -> None:
        if self._is_starting:
            self._answer()
            self._is_starting = False

    def submit(self, task: Task, model: Path | None = None) -> None:
        self._ask(("submit", task, model))

    def next_results(self) -> list[Result]:
        results: list[Result] = self._ask(("next_results",))
        return results

    def submit_page(self, key: str, image: bytes, models: str) -> int:
        return int(self._ask(("submit_page", key, image, models)))

    def pages_read(self, patience: float) -> list[tuple[str, Answer]]:
        return list(self._ask(("pages_read", patience)))

    def _ask(self, question: object) -> Any:
        self.wait_for_start()
        self._tell(question)
        return self._answer()

    def _tell(self, question: object) -> None:
        with suppress(ConnectionError):  # it may have said why it ended
            self._pipe.send(question)

    def _hear(self) -> tuple[str, Any]:
        with suppress(EOFError, ConnectionError):
            if self._patience is None or self._pipe.poll(self._patience):
                kind, content = self._pipe.recv()
                return kind, content
        raise RayStoppedError

    def _answer(self) -> Any:
        while (reply := self._hear())[0] in self._listeners:
            self._listeners[reply[0]](reply[1])
        kind, content = reply
        if kind == "error":
            raise LibnerError(content)
        answer, self.workers, self.capacity, self.backend = content
        return answer


def _serve(run: Connection) -> None:
    os.set_inheritable(run.fileno(), False)  # or the run could not tell when this process ends
    try:
        start: Start = run.recv()
        pool = start(
            lambda text: run.send(("note", text)), lambda text: run.send(("warning", text))
        )
        answer = None
        while True:
            run.send(("answer", (answer, pool.workers, pool.capacity, pool.backend)))
            while not run.poll(_SECONDS_BETWEEN_LOOKS) and pool.keep_going():
                pass
            method, *arguments = run.recv()
            answer = getattr(pool, method)(*arguments)
    except LibnerError as error:
        run.send(("error", str(error)))
    except Exception as error:
        run.send(("error", f"Ray has failed ({error!r:.200}): what was finished is kept."))
    run.recv()  # a pipe that is closed with a question in it could lose the message


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
