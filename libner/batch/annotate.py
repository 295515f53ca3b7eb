"""The main job: scan, read, tag, write."""

import mimetypes
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from libner.batch.plan import Planner, SourceFile
from libner.batch.reading import IsolatedReader, Outcome
from libner.batch.report import Progress, Report
from libner.batch.scan import resolve_paths
from libner.batch.settings import RunSettings
from libner.batch.stream import tag_in_order
from libner.batch.tagging import start_pool
from libner.batch.worker import Failure, Result
from libner.documents import Document, Mention
from libner.index.database import index_files, open_for_writing
from libner.index.writer import IndexWriter, Provenance, digest_of
from libner.readers import READER_VERSION
from libner.readers.languages import may_be_english
from libner.tagger.agreement import agree
from libner.tagger.config import TAGGER_VERSION, find_model, fingerprint


@dataclass
class _FileInHand:
    source: SourceFile
    bytes_left: float
    digest: str | None = None
    id: int | None = None
    written: int = 0
    failure: Failure | None = None


@dataclass
class _Item:
    file: _FileInHand
    content: Document | Outcome
    made: Provenance = Provenance(READER_VERSION)  # noqa: RUF009 (it is frozen)
    reused: list[Mention] | None = None


def merge_mentions(given: Sequence[Mention], found: Sequence[Mention]) -> list[Mention]:
    """The names that the source gives win over the model's wherever they overlap."""
    ends = [mention.end for mention in given]

    def is_free(mention: Mention) -> bool:
        at = bisect_right(ends, mention.start)
        return at == len(given) or given[at].start >= mention.end

    return sorted([*given, *filter(is_free, found)], key=lambda mention: mention.start)


class _Run:
    def __init__(
        self, index: IndexWriter, settings: RunSettings, model: Path, report: Report
    ) -> None:
        self._index, self._settings, self._report = index, settings, report
        self._model_folder, self._model = model, fingerprint(model)
        self.made_by = f"model {self._model}, tagger {TAGGER_VERSION}, readers {READER_VERSION}"
        self.spared: set[Path] = set()  # pages that stay as they are, since their METS file failed

    def index_files(self, sources: list[SourceFile]) -> None:
        files = [_FileInHand(source, _readable_bytes(source)) for source in sources]
        with ExitStack() as cleanup:
            reader = cleanup.enter_context(IsolatedReader(self._settings.reading.limits))
            progress = cleanup.enter_context(closing(Progress(sum(f.bytes_left for f in files))))
            pool = cache(
                lambda: start_pool(self._model_folder, self._settings, self._report, cleanup)
            )
            for step in tag_in_order(self._read(files, reader), pool):
                for item, text in step.advanced:
                    progress.advance(_bytes_done(item, text), len(text.split()))
                for item, result in step.finished:
                    if isinstance(item.content, Outcome):
                        self._close_file(item.file, item.content)
                    else:
                        self._write_document(item, item.content, result)
                self._index.commit()
            self._report.workers = pool().workers if self._report.backend else 0

    def _read(
        self, files: list[_FileInHand], reader: IsolatedReader
    ) -> Iterator[tuple[_Item, str]]:
        for file in files:
            source = file.source
            for content in reader.read(source.path, source.root):
                if isinstance(content, Document):
                    self._settings.reading.override(source.name, content)
                    yield self._work_for(file, content)
                    continue
                if content.state in ("indexed", "no_text"):
                    # A file that changed under the reader keeps its old stamp and gets no digest,
                    # so the next run reads it again.
                    digest, now = source.digest(), replace(source)
                    now.take_stamp()
                    file.digest = digest if now.stamp == source.stamp else None
                yield _Item(file, content), ""

    def _work_for(self, file: _FileInHand, document: Document) -> tuple[_Item, str]:
        if not (self._settings.tag_all_languages or may_be_english(document.metadata.language)):
            return _Item(file, document), ""
        given = [(mention.start, mention.end) for mention in document.mentions]
        digest = digest_of(self._model, TAGGER_VERSION, document.text, given)
        reused, backend = self._index.earlier_tagging(digest) or (None, None)
        item = _Item(
            file, document, Provenance(READER_VERSION, self._model, backend, digest), reused
        )
        return item, document.text if reused is None else ""

    def _write_document(self, item: _Item, document: Document, result: Result) -> None:
        file, source = item.file, item.file.source
        if isinstance(result, Failure):
            file.failure = result
            return
        made = item.made
        if made.model and item.reused is None:
            made = replace(made, backend=self._report.backend)
        found = item.reused or agree(document.text, result)
        document.mentions = merge_mentions(document.mentions, found)
        file.id = file.id or self._index.record_file(
            source.collection, source.name, state="started"
        )
        public_id = digest_of(source.collection.name, source.name, document.record)
        self._index.write_document(file.id, public_id, file.written, document, made)
        file.written += 1
        self._report.counts.update(
            documents=1,
            words=document.words,
            mentions=len(document.mentions),
            other_languages=int(made.model is None),
        )

    def _close_file(self, file: _FileInHand, outcome: Outcome) -> None:
        source = file.source
        if file.failure:
            outcome = replace(outcome, state="failed", message=file.failure.cause)
        elif outcome.state == "skipped" and source.known:
            outcome = Outcome("failed", "it has turned into something unreadable; copy it again")
        self._report.file_ended(source.path, outcome)
        if outcome.state == "skipped":
            return
        parts = [part.relative_to(source.root).as_posix() for part in source.parts]
        if outcome.state == "failed":
            self.spared.update(source.parts)
            parts = parts or (source.known.parts if source.known else [])
        file_id = self._index.record_file(
            source.collection,
            source.name,
            state=outcome.state,
            message=outcome.message,
            parts=parts,
            stamp=source.stamp,
            digest=file.digest,
            settings=source.settings,
            made_by=self.made_by,
        )
        if outcome.state != "failed":  # a file that went bad keeps what it gave before
            self._index.remove_earlier_documents(file_id)
        if outcome.state == "indexed":
            was_indexed = source.known and source.known.state == "indexed"
            self._report.counts["updated" if was_indexed else "added"] += 1


def _readable_bytes(source: SourceFile) -> int:
    """Page images outweigh their text a thousandfold, and would swamp the time left."""
    kind = mimetypes.guess_type(source.name)[0] or ""
    return 0 if kind.startswith(("image/", "audio/", "video/")) else source.size


def _bytes_done(item: _Item, tagged: str) -> float:
    """How many records a file holds is unknown until its end, so each counts by its text."""
    file, content = item.file, item.content
    if isinstance(content, Outcome):
        share = file.bytes_left
    elif content.record is None:
        share = file.source.size * len(tagged) / len(content.text)
    else:
        share = min(len(tagged), file.bytes_left)
    file.bytes_left -= share
    return share


def annotate(paths: Sequence[Path], db: str, settings: RunSettings) -> Report:
    report = Report()
    resolve_paths(paths)  # a wrong path must not leave an empty index behind
    model = find_model(settings.model)
    with open_for_writing(db) as connection:
        index = IndexWriter(connection)
        run = _Run(index, settings, model, report)
        plan = Planner(index, settings, run.made_by, report).plan(paths, index_files(db))
        index.commit()
        run.index_files(plan.to_read)
        # Last, so that a renamed file could take its mentions from its old self.
        for path, file_id in plan.to_remove.items():
            if path not in run.spared:
                index.remove_file(file_id)
                index.commit()
                report.counts["removed"] += 1
    return report
