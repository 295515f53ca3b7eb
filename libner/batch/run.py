"""Carry out a plan: remove, read, tag and write."""

import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from sqlalchemy import Connection

from libner.batch.plan import Plan
from libner.batch.planner import readable_bytes
from libner.batch.read_ahead import read_ahead
from libner.batch.reading import Outcome
from libner.batch.report import Progress, Report
from libner.batch.settings import RunSettings
from libner.batch.source_files import SourceFile
from libner.batch.stream import packed, tag_in_order
from libner.batch.tagging import start_pool
from libner.batch.worker import Failure, Result
from libner.documents import Document, merge_mentions
from libner.index import taggings
from libner.index.files import FileRecord, digest_of
from libner.index.taggings import Tagging
from libner.index.writer import IndexWriter, Provenance
from libner.readers import READER_VERSION
from libner.readers.languages import may_be_english
from libner.tagger.agreement import agree
from libner.tagger.fragments import mend
from libner.tagger.passages import passage_bounds

_SECONDS_BETWEEN_COMMITS = 1
_CHARACTERS_PER_LOOKUP = 20_000


class OutOfTimeError(Exception):
    """`--max-time` has passed."""


@dataclass
class _File:
    source: SourceFile
    bytes_left: float
    written: int = 0
    model: str | None = None  # once one of its documents is tagged
    failure: Failure | None = None
    passages: list["_Piece"] = field(default_factory=list)  # of the document in hand


@dataclass
class _Piece:
    """A passage of a document, a document that is not to be tagged, or the end of a file."""

    file: _File
    content: Document | Outcome
    start: int = 0
    end: int = 0
    digest: str | None = None
    tagging: Tagging | None = None
    twin: "_Piece | None" = None  # an earlier one with the same text
    is_taken: bool = False


class Run:
    def __init__(
        self, index: Connection, run_id: int, settings: RunSettings, model: str, report: Report
    ) -> None:
        self._index, self._id, self._settings, self._report = index, run_id, settings, report
        self._model = model
        self._writer = IndexWriter(index, run_id)
        self._committed = time.monotonic()
        self._sent: dict[str, _Piece] = {}  # by digest, until the index has their taggings

    def carry_out(self, plan: Plan, model_folder: Path) -> None:
        counts = self._report.counts
        counts["left"], size = plan.totals()
        for batch in plan.to_remove():
            self._writer.remove_files([file_id for _, _, file_id, _ in batch])
            counts["removed"] += sum(has_content for *_, has_content in batch)
            self._checkpoint()
        with ExitStack() as cleanup:
            progress = cleanup.enter_context(closing(Progress(size, self._report.quiet)))
            pool = cache(lambda: start_pool(model_folder, self._settings, self._report, cleanup))
            sources = self._really_changed(plan.to_read(), progress)
            contents = cleanup.enter_context(closing(read_ahead(sources, self._settings)))
            for results in tag_in_order(self._recalled(self._pieces(contents)), pool):
                for piece, result in results:
                    self._take(piece, result)
                    progress.advance(*_done(piece))
                self._report.workers = pool().workers if self._report.backend else 0
                self._checkpoint()
            self.commit()

    def commit(self) -> None:
        counts, absorbed = self._report.counts, self._writer.commit()
        counts.update(removed=absorbed, unchanged=-min(absorbed, counts["unchanged"]))
        self._sent = {digest: piece for digest, piece in self._sent.items() if not piece.is_taken}
        self._committed = time.monotonic()

    def _checkpoint(self) -> None:
        """Called after a piece of work, so that a run with too little time still gets on."""
        if time.monotonic() - self._committed > _SECONDS_BETWEEN_COMMITS:
            self.commit()
        limit = self._settings.max_seconds
        if limit and self._report.seconds > limit and self._report.counts["left"]:
            raise OutOfTimeError

    def _really_changed(
        self, sources: Iterable[SourceFile], progress: Progress
    ) -> Iterator[SourceFile]:
        for source in sources:
            if source.known and source.is_only_touched():
                self._writer.restamp_file(source.known.id, source.stamp)
                self._report.passed_over(source.name, source.known.state)
                self._report.counts["left"] -= 1
                progress.advance(readable_bytes(source), 0)
                self._checkpoint()
            else:
                yield source

    def _pieces(
        self, contents: Iterable[tuple[SourceFile, Document | Outcome]]
    ) -> Iterator[tuple[_Piece, str]]:
        file = None
        for source, content in contents:
            if not file or file.source is not source:
                file = _File(source, readable_bytes(source))
            if isinstance(content, Outcome):
                yield _Piece(file, content), ""
                continue
            content.metadata = replace(content.metadata, **source.options.metadata)
            if source.options.all_languages or may_be_english(content.metadata.language):
                for start, end in passage_bounds(content.text):
                    text = content.text[start:end]
                    yield _Piece(file, content, start, end, digest_of(self._model, text)), text
            else:
                yield _Piece(file, content, 0, len(content.text)), ""

    def _recalled(self, pieces: Iterable[tuple[_Piece, str]]) -> Iterator[tuple[_Piece, str]]:
        """The same, without the text of those that have been tagged or are being tagged."""
        for pack in packed(pieces, _CHARACTERS_PER_LOOKUP):
            found = taggings.find(self._index, [piece.digest for piece, _ in pack if piece.digest])
            for piece, text in pack:
                piece.tagging = found.get(piece.digest or "")
                if piece.digest and not piece.tagging:
                    piece.twin = self._sent.get(piece.digest)
                    self._sent.setdefault(piece.digest, piece)
                yield piece, "" if piece.tagging or piece.twin else text

    def _take(self, piece: _Piece, result: Result) -> None:
        file, content = piece.file, piece.content
        if isinstance(content, Outcome):
            self._end_file(file, content)
            return
        piece.is_taken = True
        if piece.twin:
            piece.tagging = piece.twin.tagging
            if not piece.tagging:
                file.failure = piece.twin.file.failure
        elif isinstance(result, Failure):
            file.failure = result
        elif piece.digest and not piece.tagging:
            piece.tagging = Tagging(self._report.backend or "", self._id, result)
            self._writer.keep_tagging(piece.digest, piece.tagging)
        if piece.digest:
            file.passages.append(piece)
        if piece.end == len(content.text):
            passages, file.passages = file.passages, []
            if all(passage.tagging for passage in passages):
                self._add_document(file, content, passages)

    def _add_document(self, file: _File, document: Document, passages: list[_Piece]) -> None:
        used = {p.digest: p.tagging for p in passages if p.digest and p.tagging}
        found = [
            replace(mention, start=passage.start + mention.start, end=passage.start + mention.end)
            for passage in passages
            for mention in used[passage.digest or ""].mentions
        ]
        found = agree(document.text, mend(document.text, found))
        document.mentions = merge_mentions(document.mentions, found)
        made = Provenance(READER_VERSION)
        if used:
            newest = max(used.values(), key=lambda tagging: tagging.run_id)
            made = Provenance(READER_VERSION, self._model, newest.backend, used)
            file.model = self._model
        source = file.source
        record = FileRecord(source.collection.id, source.name, parts=source.parts or None)
        record = replace(record, size=source.size, settings=source.options.stored, model=file.model)
        self._writer.add_document(source.collection, record, file.written, document, made)
        file.written += 1
        counts = self._report.counts
        if used and newest.run_id != self._id:
            counts["reused"] += 1
        else:
            counts.update(documents=1, words=document.words, mentions=len(document.mentions))
            counts["other_languages"] += not used

    def _end_file(self, file: _File, outcome: Outcome) -> None:
        source, known = file.source, file.source.known
        if file.failure and outcome.state != "changing":
            outcome = replace(outcome, state="failed", message=file.failure.cause)
        elif outcome.state == "skipped" and known and (known.state == "indexed" or known.model):
            outcome = Outcome("failed", "it has turned into something unreadable; copy it again")
        self._report.file_ended(source.path, outcome)
        self._report.counts["left"] -= 1
        if outcome.state == "changing":
            return
        has_failed = outcome.state == "failed"
        is_settled = has_failed or not source.lost_its_parts  # else its former parts are yet to do
        options = source.options.failed_under(self._settings) if has_failed else source.options
        record = FileRecord(
            source.collection.id,
            source.name,
            outcome.state,
            outcome.message,
            outcome.needs_ocr,
            parts=source.parts or None if is_settled else None,
            stamp=source.stamp if is_settled else None,
            size=source.size,
            digest=outcome.digest,
            settings=options.stored,
            model=file.model or (known.model if known and has_failed else None),
            reader_version=READER_VERSION,
        )
        self._writer.end_file(record)
        if outcome.state == "indexed":
            was_there = known and (known.state == "indexed" or (known.stamp and known.model))
            self._report.counts["updated" if was_there else "added"] += 1


def _done(piece: _Piece) -> tuple[float, int]:
    """Bytes and words. How many records a file holds is unknown, so each counts by its text."""
    file, content = piece.file, piece.content
    if isinstance(content, Outcome):
        return file.bytes_left, 0
    share = piece.end - piece.start
    if content.record is None:
        share = file.source.size * share // len(content.text)
    done = min(share, file.bytes_left)
    file.bytes_left -= done
    return done, content.text.count(" ", piece.start, piece.end) + 1
