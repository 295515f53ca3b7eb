"""OCR in a run: which collections want it, which files wait for it, and the pages that it keeps."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar, cast

from sqlalchemy import Connection

from libner.batch.changes.plan import SourceFile
from libner.batch.changes.scopes import Scope
from libner.batch.pool.scanning import LocalScanner, Scanner
from libner.batch.reading.ocr_desk import NoTimeForOcrError, OcrDesk, Ticket
from libner.batch.report import Progress, Report
from libner.batch.settings import RunSettings
from libner.index import recognised
from libner.index.database import write_transaction
from libner.index.holdings import change_files
from libner.index.recognised import OcrSetting, RecognisedPage
from libner.readers.ocr.languages import Languages
from libner.readers.ocr.tesseract import installed_models
from libner.stamps import digest_of
from libner.tagger.hardware import cpu_count

Item = TypeVar("Item")


class OcrPlan:
    """What the options of this run and of earlier ones ask of OCR."""

    def __init__(self, index: Connection, scopes: Iterable[Scope], settings: RunSettings) -> None:
        self._settings = settings
        stored = recognised.settings_by_collection(index)
        self._former = {s.collection.id: stored.get(s.collection.id, OcrSetting()) for s in scopes}
        wanted = {key: self._asked(former) for key, former in self._former.items()}
        installed = installed_models() if any(one.is_on for one in wanted.values()) else None
        listed = None if installed is None else "+".join(sorted(installed))
        self._wanted = {key: one._replace(installed=listed) for key, one in wanted.items()}
        self.languages = {k: Languages(installed, s.language) for k, s in wanted.items() if s.is_on}

    def _asked(self, former: OcrSetting) -> OcrSetting:
        reading = self._settings.reading
        language = reading.named_ocr_language if reading.ocr_language else former.language
        is_on = former.is_on or bool(reading.named_ocr_language)
        return OcrSetting(is_on if reading.ocr is None else reading.ocr, language)

    def due_files(self, index: Connection, collection_id: int) -> set[int]:
        """Those that OCR can now do more for, though they have not changed."""
        former, wanted = self._former[collection_id], self._wanted[collection_id]
        if not wanted.is_on or (wanted == former and not self._settings.retry_failed):
            return set()
        return recognised.files_to_read(index, collection_id, wanted.language != former.language)

    def mark_due_files(self, index: Connection) -> None:
        """Together with the setting, so that a run which is stopped leaves them to the next."""
        with write_transaction(index):
            for key, wanted in self._wanted.items():
                if due := self.due_files(index, key):
                    change_files(index, due, stamp=None)
                if wanted != self._former[key] and (wanted.is_on or self._former[key].is_on):
                    recognised.keep_setting(index, key, wanted)

    def report_lacks(self, report: Report) -> None:
        remedies = {one.remedy(one.asked) for one in self.languages.values()}
        reading = self._settings.reading
        say = report.warn if reading.ocr or reading.ocr_language else report.note
        for remedy in sorted(filter(None, remedies)):
            say(f"Scans are only listed as needing OCR: {remedy}.")


@dataclass
class _FilePages:
    index: Connection
    source: SourceFile
    run_id: int
    count: Callable[[str], None]

    def find(self, key: str) -> str | None:
        return recognised.find(self.index, key)

    def keep(self, number: int, key: str, words: str, is_new: bool) -> None:
        from libner.readers.ocr.words import reading_of  # it loads the rules of layout

        home, reading = self.source.collection.id, reading_of(words)
        file = digest_of(home, self.source.name)
        low = reading.confidence if reading.is_unsure else None
        page = RecognisedPage(file, number, key, home, self.run_id, low, words)
        with write_transaction(self.index):
            recognised.keep(self.index, page)
        self.count("ocr_pages" if is_new else "ocr_reused")
        if reading.is_unsure:
            self.count("ocr_low_confidence")


def ocr_desk(
    pool: Callable[[], object], settings: RunSettings, report: Report, cleanup: ExitStack
) -> OcrDesk:
    @cache
    def scanner() -> Scanner:
        if settings.workers == 0 and not settings.ray_address:
            return cleanup.enter_context(closing(LocalScanner(cpu_count())))
        return cast(Scanner, pool())

    limit = settings.max_seconds
    return OcrDesk(scanner, is_late=lambda: bool(limit and report.seconds > limit))


def ticket_maker(
    ocr: OcrPlan, desk: OcrDesk, index: Connection, run_id: int, report: Report, progress: Progress
) -> Callable[[SourceFile], Ticket | None] | None:
    """None if no collection of the run wants OCR."""

    def count(name: str) -> None:
        report.counts[name] += 1
        progress.show_ocr(report.counts["ocr_pages"])

    def ticket_for(source: SourceFile) -> Ticket | None:
        if not (languages := ocr.languages.get(source.collection.id)):
            return None
        language, script = source.language, source.options.script
        pages = _FilePages(index, source, run_id, count)
        return desk.ticket(replace(languages, language=language, script=script), pages)

    return ticket_for if ocr.languages else None


def while_there_is_time(items: Iterable[Item]) -> Iterator[Item]:
    """If time runs out during OCR they just end, so that the files before are still finished."""
    with suppress(NoTimeForOcrError):
        yield from items
