"""What the readers make of some paths, without a model or an index."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from libner.batch.changes.scan import printable, resolve_paths, root_of, walk
from libner.batch.items.unindexed import contents_of
from libner.batch.reading.ocr_desk import unkept_ocr
from libner.batch.reading.process import IsolatedReader, Outcome, parts_of
from libner.batch.report import Report
from libner.batch.settings import ReadingSettings
from libner.documents import Document
from libner.readers.items.layouts import Bundle


def extract(
    paths: Sequence[Path], settings: ReadingSettings, report: Report
) -> Iterator[dict[str, Any]]:
    found = [
        (entry, Path(entry.path), root_of(top))
        for top in resolve_paths(paths)
        for entry in walk(top, "" if top.is_dir() else printable(top.name))
    ]
    claimed = {part for _, path, root in found for part in parts_of(path, root, settings.limits)}
    settings.report_strays((entry.name for entry, _, _ in found), report.note)
    faults = {path: entry.fault for entry, path, _ in found if entry.fault}
    with IsolatedReader(settings.limits) as reader, unkept_ocr(settings) as ticket_for:

        def read(root: Path, path: Path, bundle: Bundle | None) -> Iterator[Document | Outcome]:
            if path in faults:
                return iter([Outcome("failed", faults[path])])
            ticket = ticket_for(printable(path.relative_to(root)), bundle and bundle.language)
            reader.begin(path, root, settings.named_encoding, ticket)
            return reader.results()

        for root, own in groupby(found, itemgetter(2)):
            files = [path for _, path, _ in own]
            for path, name, result in contents_of(
                files, claimed, root, settings, partial(read, root)
            ):
                if isinstance(result, Outcome):
                    report.file_ended(path, result)
                else:
                    yield result.as_json(name)
