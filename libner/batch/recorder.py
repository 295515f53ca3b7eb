"""A run's last stage. What is finished and its counts are committed together, or not at all."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self, assert_never

from sqlalchemy import Connection

from libner.batch.changes.plan import SourceFile
from libner.batch.reading.process import Outcome
from libner.batch.report import Counts, Progress, Report
from libner.batch.settings import RunSettings
from libner.batch.stages import FileEnd, Finished, Passage, Touched
from libner.index import routes
from libner.index.database import write_transaction
from libner.index.holdings import FileRecord, note_progress
from libner.index.routes import Route, Routes
from libner.index.taggings import Tagging
from libner.index.writer import IndexWriter, Provenance
from libner.reader_versions import READER_VERSION

_SECONDS_BETWEEN_COMMITS = 1


class OutOfTimeError(Exception):
    """`--max-time` has passed."""


@dataclass(frozen=True)
class Gone:
    file_id: int
    had_content: bool


@dataclass(frozen=True)
class Packaging:
    source: SourceFile


Item = Gone | Packaging | Touched | Passage | Finished | FileEnd


@dataclass(frozen=True)
class _FileSoFar:
    documents: int = 0
    model: str | None = None
    formats: frozenset[str] = frozenset()
    routes: Routes = frozenset()


def _routes(item: Finished) -> list[Route]:
    return [
        Route(start, language, model.version, model.multilingual_words)
        if model
        else Route(start, language, None)
        for start, languages, model in item.parts
        for language in languages
    ]


@dataclass
class _Draft:
    """The next commit: what the writer is to write, and how the run stands once it has."""

    writer: IndexWriter
    run_id: int
    settings: RunSettings
    counts: Counts
    file: _FileSoFar

    def add(self, item: Item) -> None:
        match item:
            case Gone(file_id, had_content):
                self.writer.note_gone(file_id)
                self.counts["removed"] += had_content
            case Packaging(source):
                self._end_file(source, Outcome("indexed"))
                self.counts.end_file(source.name, "packaging", source.was_indexed)
            case Touched(source):
                assert source.known
                self.writer.restamp_file(source.known.id, source.stamp)
                self.counts.pass_over(source.name, source.known.state)
                self.counts["left"] -= 1
            case Passage(answer=answer):
                if isinstance(answer.value, Tagging):
                    self.writer.keep_tagging(answer.digest, answer.value)
            case Finished():
                self._add_document(item)
            case FileEnd(source, outcome):
                if outcome.state != "changing":
                    self._end_file(source, outcome)
                state = source.stand_in.state if source.stand_in else outcome.state
                self.counts.end_file(source.name, state, source.was_indexed)
                self.counts["left"] -= 1
                self.file = _FileSoFar()
            case _:
                assert_never(item)

    def _record(self, source: SourceFile, keeps_former_documents: bool) -> FileRecord:
        former = source.known if keeps_former_documents else None
        formats = self.file.formats.union(former.format_names if former else ())
        used = self.file.routes.union(routes.of_file(former.routes, former.model) if former else ())
        if source.returned_from:
            self.writer.forget_departed_file(source.returned_from)
        return FileRecord(
            source.collection.id,
            source.name,
            size=source.size,
            settings=source.options.stored,
            model=self.file.model or (former.model if former else None),
            formats=",".join(sorted(formats)) or None,
            link_target=source.link_target,
            part_digests=source.part_digests,
            item=source.item,
            closed=source.is_closed or None,
            routes=routes.stored_for_file(used),
        )

    def _add_document(self, item: Finished) -> None:
        source, document, before = item.source, item.document, self.file
        formats = before.formats | {document.format}
        taken = _routes(item)
        model = next((route.model for route in taken if route.model), None)
        used = before.routes | {(route.language, route.model) for route in taken}
        self.file = _FileSoFar(before.documents + 1, model or before.model, formats, used)
        newest = max(item.taggings.values(), key=lambda tagging: tagging.run_id, default=None)
        backend = newest.backend if newest else None
        made = Provenance(READER_VERSION, model, backend, item.taggings, source.replaces, taken)
        record = self._record(source, keeps_former_documents=True)
        record = replace(record, parts=source.parts or None, digest=source.digest())
        self.writer.add_document(source.collection, record, before.documents, document, made)
        if newest and newest.run_id != self.run_id:
            self.counts["reused"] += 1
        else:
            self.counts.update(documents=1, words=document.words, mentions=len(document.mentions))
        self.counts["other_languages"] += not all(part.model for part in item.parts)

    def _end_file(self, source: SourceFile, outcome: Outcome) -> None:
        has_failed = outcome.state == "failed"
        record = replace(
            self._record(source, keeps_former_documents=has_failed),
            state=outcome.state,
            message=outcome.message,
            needs_ocr=outcome.needs_ocr,
            digest=outcome.digest,
            unread_members=outcome.unread_members or None,
            reader_version=READER_VERSION,
        )
        if stand_in := source.stand_in:
            record = replace(
                record,
                state=stand_in.state,
                stands_in=stand_in.document,
                text_digest=stand_in.text_digest,
                formats=stand_in.format,
            )
        if has_failed:
            record = replace(record, settings=source.options.failed_under(self.settings).stored)
        if has_failed or not source.lost_its_parts:  # else its former parts are yet to do
            record = replace(record, parts=source.parts or None, stamp=source.stamp)
        self.writer.end_file(record)


class Recorder:
    """Nothing is counted until it is committed, so a commit that is cut short can be made again."""

    def __init__(
        self,
        index: Connection,
        run_id: int,
        settings: RunSettings,
        report: Report,
        progress: Progress,
    ) -> None:
        self._index, self._run_id, self._settings = index, run_id, settings
        self._report, self._progress = report, progress
        self._waiting: list[Item] = []
        self._file = _FileSoFar()
        self._committed = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: Any, fault: BaseException | None, __: Any) -> None:
        if fault is None:
            self.commit()
            return
        with suppress(Exception):  # the first fault is the one to report
            self._index.rollback()
            self.commit()

    def take(self, items: Sequence[Item]) -> None:
        """The time is checked after the work, so that a run with too little still gets on."""
        self._waiting += items
        for item in items:
            self._show(item)
        limit = self._settings.max_seconds
        is_late = limit and self._report.seconds > limit
        if is_late or time.monotonic() - self._committed > _SECONDS_BETWEEN_COMMITS:
            self.commit()
        if is_late and self._report.counts["left"]:
            raise OutOfTimeError

    def commit(self) -> None:
        writer, report = IndexWriter(self._index, self._run_id), self._report
        draft = _Draft(writer, self._run_id, self._settings, report.counts.copy(), self._file)
        for item in self._waiting:
            draft.add(item)
        with write_transaction(self._index):
            draft.counts.absorb(writer.commit())
            note_progress(self._index, self._run_id, report.as_json(draft.counts))
        self._waiting, self._file, report.counts = [], draft.file, draft.counts
        self._committed = time.monotonic()

    def _show(self, item: Item) -> None:
        if isinstance(item, FileEnd):
            self._report.tell(item.source.path, item.outcome)
        if isinstance(item, Touched | FileEnd):
            self._progress.end_file(item.source.readable_bytes)
        elif isinstance(item, Passage):
            document, share = item.of.document, item.end - item.start
            if document.record is None:  # else the file's text is unknown, and a letter is a byte
                share = item.of.source.size * share // len(document.text)
            words = document.text.count(" ", item.start, item.end) + 1
            self._progress.advance(share, item.of.source.readable_bytes, words)
