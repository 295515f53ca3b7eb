"""Read files in a process apart, so that one which crashes or hangs a library costs only itself."""

import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Literal, Self

from libner import readers
from libner.batch.reading.ocr_desk import Ticket
from libner.batch.reading.ocr_line import OcrLine
from libner.documents import Document
from libner.readers import Limits, Unread
from libner.readers.formats import format_of
from libner.readers.ocr.neighbours import text_beside
from libner.readers.source import Source, TextElsewhereError

_WATCH_SECONDS = 0.01  # in which a process can fill some 20 MB

File = tuple[Path, Path, str | None]  # its path, its collection's root and its encoding


@dataclass(frozen=True)
class Outcome:
    """The last thing that comes of reading a file."""

    state: Literal["indexed", "no_text", "skipped", "failed", "changing"]
    message: str | None = None
    notes: tuple[str, ...] = ()
    needs_ocr: bool = False
    digest: str | None = None  # of the file's content
    has_heir: bool = False  # another file has its text
    unread_members: tuple[Unread, ...] = ()


def parts_of(path: Path, root: Path, limits: Limits) -> list[Path]:
    try:
        return readers.parts(path, root, limits)
    except Exception:  # in the run's own process; reading the file apart will name the fault
        return []


def is_mail(path: Path, root: Path, limits: Limits) -> bool:
    try:
        return format_of(Source(path, root, limits, warn=lambda _: None)) == "mail"
    except Exception:  # as above
        return False


def is_unsupported(path: Path, root: Path, limits: Limits) -> bool:
    """Whether reading would skip the file, as told from its name and its start."""
    try:
        source = Source(path, root, limits, warn=lambda _: None)
        return format_of(source) == "images" and bool(text_beside(source))
    except Exception as error:
        return isinstance(error, readers.UnsupportedError)


def _read(
    path: Path, root: Path, limits: Limits, encoding: str | None, ocr: OcrLine | None
) -> Iterator[Document | Outcome]:
    notes: list[str] = []
    unread: list[Unread] = []
    try:
        yield from readers.read(path, root, limits, notes.append, encoding, ocr, unread.append)
        end = Outcome("indexed", readers.awaited(notes), tuple(notes), readers.needs_ocr(notes))
    except readers.UnsupportedError as error:
        end = Outcome("skipped", error.cause, has_heir=isinstance(error, TextElsewhereError))
    except readers.NoTextError as error:
        end = Outcome("no_text", str(error), tuple(notes), error.needs_ocr)
    except readers.UnreadableError as error:
        end = Outcome("failed", str(error), tuple(notes))
    except Exception as error:  # a fault of ours must not cost the rest of the night
        end = Outcome("failed", f"the reader failed ({error!r:.200}); please report this file")
    yield replace(end, unread_members=tuple(unread)) if unread else end


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def _serve(connection: Connection, desk: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the run decides when to stop
    threading.Thread(target=_exit_with_parent, args=[os.getppid()], daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            files, limits, languages = connection.recv()
            ocr = languages and OcrLine(languages, desk)
            for path, root, encoding in files:
                for result in _read(path, root, limits, encoding, ocr):
                    connection.send(result)


class _ReadingProcess:
    """Its memory is watched from outside, and it is ended once that passes the limit.

    A resource limit would make allocations fail instead, which a native library may take for an
    empty page; nor does macOS enforce one.
    """

    def __init__(self, most_bytes: int) -> None:
        import psutil  # a night with nothing new starts no reader

        self._gone = psutil.Error
        self.connection, theirs = multiprocessing.Pipe()
        self.ocr_line, their_line = multiprocessing.Pipe()
        ends = [theirs.fileno(), their_line.fileno()]
        program = f"from {__name__} import _serve, Connection; _serve(*map(Connection, {ends}))"
        # Killed, it cannot remove the members of archives and mail that it has unpacked.
        self._scratch = tempfile.TemporaryDirectory(prefix="libner-", ignore_cleanup_errors=True)
        self._process = psutil.Popen(
            [sys.executable, "-P", "-c", program],
            pass_fds=ends,
            env=os.environ | {"TMPDIR": self._scratch.name},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        theirs.close()
        their_line.close()
        self.outgrew_limit = False
        self._most_bytes, self._bytes_used = most_bytes, 0
        self._ended = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        with suppress(self._gone):
            while not self._ended.wait(_WATCH_SECONDS):
                self._bytes_used = self._process.memory_info().rss
                if self._bytes_used > self._most_bytes:
                    self.outgrew_limit = True
                    self._kill()

    def _kill(self) -> None:
        """With any converter that it has started."""
        with suppress(self._gone):
            for process in [self._process, *self._process.children(recursive=True)]:
                with suppress(self._gone):
                    process.kill()

    def is_fit(self) -> bool:
        """Memory that an earlier file has left in use must not count against the next."""
        return self._process.poll() is None and self._bytes_used < self._most_bytes / 4

    def end(self) -> None:
        self._ended.set()
        self._kill()
        self._process.wait()
        self.connection.close()
        self.ocr_line.close()
        self._scratch.cleanup()


class IsolatedReader:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._running: _ReadingProcess | None = None
        self._ticket: Ticket | None = None
        self._files: deque[File] = deque()  # whose results have not been asked for
        self._is_first = True  # of those that the process was given together

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.abandon()

    def _dismiss_ticket(self) -> None:
        if self._ticket:
            self._ticket.desk.dismiss(self._ticket)
            self._ticket = None

    def abandon(self) -> None:
        self._dismiss_ticket()
        if self._running:
            self._running.end()
            self._running = None

    def begin(
        self,
        path: Path,
        root: Path,
        encoding: str | None = None,
        ticket: Ticket | None = None,
        further: Sequence[File] = (),
    ) -> None:
        """`further` files are read straight after it, without OCR. Each has its own `results`."""
        if self._running and (self._files or not self._running.is_fit()):  # no fault of this file's
            self.abandon()
        self._dismiss_ticket()
        self._ticket, self._files = ticket, deque([(path, root, encoding), *further])
        self._send()

    def _send(self) -> None:
        self._running = self._running or _ReadingProcess(self._limits.memory_bytes)
        self._is_first = True
        if ticket := self._ticket:
            ticket.line = self._running.ocr_line
        languages = ticket.languages if ticket else None
        with suppress(OSError):  # `results` reports it
            self._running.connection.send((self._files, self._limits, languages))

    def results(self) -> Iterator[Document | Outcome]:
        """The file's documents and then its outcome. Only time spent waiting for them counts."""
        if not self._running:
            self._send()
        assert self._running
        file, connection = self._files.popleft(), self._running.connection
        gets_another_try, self._is_first = not self._is_first, False
        left = float(self._limits.seconds)
        try:
            while True:
                if ticket := self._ticket:
                    left = ticket.desk.serve(ticket, connection, left, self._limits.seconds)
                started = time.monotonic()
                if left <= 0 or not connection.poll(left):
                    cause = (
                        f"reading took longer than the limit of {self._limits.seconds} s; "
                        "raise --max-file-time if the file is sound"
                    )
                    break
                result = connection.recv()
                left -= time.monotonic() - started
                gets_another_try = False
                yield result
                if isinstance(result, Outcome):
                    self._dismiss_ticket()
                    return
        except (EOFError, OSError):
            if gets_another_try:  # the files before it may have left memory in use
                self.abandon()
                self._files.appendleft(file)
                yield from self.results()
                return
            cause = "the reader crashed on it or ran out of memory; save the file afresh"
            if self._running.outgrew_limit:
                cause = str(self._limits.memory_refusal)
        self.abandon()
        yield Outcome("failed", cause)
