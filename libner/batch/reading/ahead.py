"""Read several files at once, each in a process of its own, and give their documents in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace

from libner.batch.changes.plan import SourceFile
from libner.batch.reading.ocr_desk import Ticket
from libner.batch.reading.process import IsolatedReader, Outcome
from libner.batch.settings import RunSettings
from libner.documents import Document
from libner.tagger.hardware import cpu_count

_CORES_PER_READER = 4
_MOST_DEFAULT_READERS = 8
_SPARE_FOR_OCR, _MOST_FOR_OCR = 2, 34
_SMALL_FILE_BYTES, _BYTES_TOGETHER, _FILES_TOGETHER = 8_000, 64_000, 64
_CHANGING = Outcome("changing", "it changed while it was being read, and waits for the next run")


def _contents(
    source: SourceFile, reader: IsolatedReader, largest: int
) -> Iterator[Document | Outcome]:
    if source.fault:
        yield Outcome("failed", source.fault)
        return
    for at, content in enumerate(reader.results()):
        if isinstance(content, Outcome) and content.state != "skipped" and source.size <= largest:
            content = replace(content, digest=source.digest())
        is_due = at == 0 or not source.parts or isinstance(content, Outcome)
        if is_due and source.has_changed():
            reader.abandon()
            yield _CHANGING
            return
        yield content


def _reader_count(with_ocr: bool) -> int:
    """For OCR, enough that every core has a page even if each file has only one."""
    if with_ocr:
        return min(cpu_count() + _SPARE_FOR_OCR, _MOST_FOR_OCR)
    return min(1 + cpu_count() // _CORES_PER_READER, _MOST_DEFAULT_READERS)


def _lots(sources: Iterable[SourceFile], with_ocr: bool) -> Iterator[list[SourceFile]]:
    """Small files go together, since reading one takes less time than waking its reader."""
    lot: list[SourceFile] = []
    size = 0
    for source in sources:
        goes_alone = with_ocr or source.fault or source.size > _SMALL_FILE_BYTES
        if lot and (goes_alone or size > _BYTES_TOGETHER or len(lot) == _FILES_TOGETHER):
            yield lot
            lot, size = [], 0
        if goes_alone:
            yield [source]
        else:
            lot.append(source)
            size += source.size
    if lot:
        yield lot


def read_ahead(
    sources: Iterable[SourceFile],
    settings: RunSettings,
    ticket_for: Callable[[SourceFile], Ticket | None] | None = None,
) -> Generator[tuple[SourceFile, Document | Outcome], None, None]:
    """A reader that is ahead waits once its pipe is full, so memory stays bounded."""
    limits = settings.reading.limits
    wanted = settings.readers or _reader_count(with_ocr=bool(ticket_for))
    busy: deque[tuple[list[SourceFile], IsolatedReader]] = deque()

    def oldest() -> Iterator[tuple[SourceFile, Document | Outcome]]:
        lot, reader = busy.popleft()
        for source in lot:
            for content in _contents(source, reader, limits.file_bytes):
                yield source, content
        idle.append(reader)

    with ExitStack() as cleanup:
        idle = [cleanup.enter_context(IsolatedReader(limits)) for _ in range(wanted)]
        for lot in _lots(sources, with_ocr=bool(ticket_for)):
            reader = idle.pop()
            if not lot[0].fault:
                for source in lot:
                    source.take_stamp()
                first, *further = [(one.path, one.root, one.options.encoding) for one in lot]
                reader.begin(*first, ticket_for(lot[0]) if ticket_for else None, further)
            busy.append((lot, reader))
            if not idle:
                yield from oldest()
        while busy:
            yield from oldest()
