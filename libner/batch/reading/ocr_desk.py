"""The run's side of OCR: it answers its reading processes from the index, or from the pool.

Each page is committed as it comes back. The desk works whenever the run waits for a reader, and
serves those that are ahead too, so that files of one page each keep the whole pool busy.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Protocol

from libner.batch.pool.scanning import LocalScanner, Scanner
from libner.batch.reading.ocr_line import Collect, Picture, Question
from libner.batch.settings import ReadingSettings
from libner.readers.ocr import Answer, Unread
from libner.readers.ocr.languages import Languages
from libner.readers.ocr.tesseract import installed_models
from libner.tagger.hardware import cpu_count

_SECONDS_BETWEEN_LOOKS = 0.1
_PAGES_PER_CORE = 2  # one is read, and one waits
_NOT_INSTALLED = Unread("Tesseract or its language is not installed")


class NoTimeForOcrError(Exception):
    """The file in hand needs more pages read, and `--max-time` has passed."""


class Store(Protocol):
    """Where one file's pages are looked up and kept."""

    def find(self, key: str) -> str | None: ...

    def keep(self, number: int, key: str, words: str, is_new: bool) -> None: ...


@dataclass(eq=False)
class Ticket:
    """A file that may ask for OCR."""

    desk: "OcrDesk"
    languages: Languages
    store: Store | None
    line: Connection | None = None  # while a process reads it
    answers: dict[int, Answer] = field(default_factory=dict)
    awaited: int = 0
    is_collecting: bool = False
    is_put_off: bool = False


class OcrDesk:
    def __init__(self, scanner: Callable[[], Scanner], is_late: Callable[[], bool]) -> None:
        """`scanner` is called only for a page that was never read."""
        self._scanner, self._is_late = scanner, is_late
        self._tickets: list[Ticket] = []  # the oldest first
        self._reading: dict[str, list[tuple[Ticket, int]]] = {}  # who waits for each key
        self._capacity, self._has_begun = 1, False
        self.has_put_off = False  # a page, for want of time

    def ticket(self, languages: Languages, store: Store | None = None) -> Ticket:
        self._tickets.append(Ticket(self, languages, store))
        return self._tickets[-1]

    def dismiss(self, ticket: Ticket) -> None:
        ticket.line = None
        self._tickets.remove(ticket)

    def serve(self, ticket: Ticket, results: Connection, left: float, limit: float) -> float:
        """Work until the ticket's reader has a result, or its time is up; give the time `left`.

        A reader has the whole `limit` for each page, and waiting for the pool does not count.
        """
        while left > 0:
            if ticket.is_put_off and not self._reading:
                raise NoTimeForOcrError
            has_room = len(self._reading) < self._capacity
            lines = {one.line: one for one in self._tickets if one.line and has_room}
            started = time.monotonic()
            ready = wait([results, *lines], _SECONDS_BETWEEN_LOOKS if self._reading else left)
            if ticket.line in ready:
                left = limit
            elif has_room and not (ticket.is_collecting or ticket.is_put_off):
                left -= time.monotonic() - started
            for line, one in lines.items():
                if line in ready and len(self._reading) < self._capacity:
                    self._hear(one, line)
            self._take_in(patience=0)
            if results in ready:
                return limit if left <= 0 else left
        return left

    def finish(self) -> None:
        """Keep the pages that are under way."""
        while self._reading:
            self._take_in(patience=1)

    def _hear(self, ticket: Ticket, line: Connection) -> None:
        try:
            message = line.recv()
        except (EOFError, OSError):  # its reader has died, which `results` will show
            ticket.line = None
            return
        match message:
            case Question(number, key, can_be_read):
                self._answer(ticket, number, key, can_be_read)
            case Picture(number, _, _, Unread() as fault):
                ticket.answers[number] = fault
            case Picture(number, key, models, bytes(image)) if not self._has(ticket, number, key):
                cores = self._scanner().submit_page(key, image, models)
                self._capacity, self._has_begun = max(1, _PAGES_PER_CORE * cores), True
                self._reading[key] = [(ticket, number)]
                ticket.awaited += 1
            case Collect():
                ticket.is_collecting = True
                self._deliver(ticket)

    def _answer(self, ticket: Ticket, number: int, key: str, can_be_read: bool) -> None:
        if self._has(ticket, number, key):
            _tell(ticket, False)
        elif not can_be_read:
            ticket.answers[number] = _NOT_INSTALLED
            _tell(ticket, False)
        elif self._has_begun and self._is_late():  # a run with too little time still gets on
            ticket.is_put_off = self.has_put_off = True
        else:
            _tell(ticket, True)

    def _has(self, ticket: Ticket, number: int, key: str) -> bool:
        """Whether the page was read or is being read. If so, the ticket gets its answer."""
        if key in self._reading:
            self._reading[key].append((ticket, number))
            ticket.awaited += 1
        elif ticket.store and (words := ticket.store.find(key)):
            ticket.store.keep(number, key, words, is_new=False)
            ticket.answers[number] = words
        else:
            return False
        return True

    def _take_in(self, patience: float) -> None:
        for key, answer in self._scanner().pages_read(patience) if self._reading else ():
            for at, (ticket, number) in enumerate(self._reading.pop(key)):
                if ticket.store and not isinstance(answer, Unread):
                    ticket.store.keep(number, key, answer, is_new=at == 0)
                ticket.answers[number] = answer
                ticket.awaited -= 1
                self._deliver(ticket)

    def _deliver(self, ticket: Ticket) -> None:
        if ticket.is_collecting and not ticket.awaited:
            _tell(ticket, ticket.answers)
            ticket.answers, ticket.is_collecting = {}, False


def _tell(ticket: Ticket, reply: object) -> None:
    try:
        if ticket.line:
            ticket.line.send(reply)
    except OSError:
        ticket.line = None


@contextmanager
def unkept_ocr(settings: ReadingSettings) -> Iterator[Callable[..., Ticket | None]]:
    """Tickets by file name, for one file after another, with neither an index nor a pool."""
    is_on = bool(settings.named_ocr_language) if settings.ocr is None else settings.ocr
    installed = installed_models() if is_on else None
    with closing(LocalScanner(cpu_count())) as scanner:
        desk = OcrDesk(lambda: scanner, is_late=lambda: False)

        def ticket_for(name: str, sidecar_language: str | None = None) -> Ticket | None:
            language = settings.metadata_of(name).get("language") or sidecar_language
            given = settings.named_ocr_language, language, settings.script_of(name)
            return desk.ticket(Languages(installed, *given)) if is_on else None

        yield ticket_for
