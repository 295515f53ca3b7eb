"""What the readers make of some paths, without a model or an index."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from libner.batch.reading import IsolatedReader, Outcome, parts_of
from libner.batch.report import Report
from libner.batch.scan import printable, resolve_paths, root_of, walk
from libner.batch.settings import ReadingSettings


def extract(
    paths: Sequence[Path], settings: ReadingSettings, report: Report
) -> Iterator[dict[str, Any]]:
    found = [(p, root_of(top)) for top in resolve_paths(paths) for p in walk(top, report.fail)]
    claimed = {part for path, root in found for part in parts_of(path, root, settings.limits)}
    named = [(path, root, printable(path.relative_to(root).as_posix())) for path, root in found]
    settings.check_overrides({name for _, _, name in named}, report.say)
    with IsolatedReader(settings.limits) as reader:
        for path, root, name in named:
            if path in claimed:
                continue
            for result in reader.read(path, root):
                if isinstance(result, Outcome):
                    report.file_ended(path, result)
                else:
                    settings.override(name, result)
                    yield result.as_json(name)
