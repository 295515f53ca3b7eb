"""`--authority-hints`: the named model is given the names of the index's authority files."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from libner.batch.report import Report
from libner.errors import LibnerError
from libner.index.hints import MOST_RECORDS, hinted_names, hints_digest
from libner.tagger.choice import Models
from libner.tagger.config import KNOWN_NAMES_FILE, read_config


def check_takes_hints(models: Models) -> None:
    if not read_config(models.named.folder).passage_graph:
        raise LibnerError("--authority-hints needs base, fast or a model trained from one of them.")


def note_hints(index: Connection, models: Models, report: Report) -> None:
    """They become a part of the model's version."""
    models.named = replace(models.named, hints=hints_digest(index))
    if not models.named.hints:
        report.note(
            f"note: --authority-hints finds no authority file of up to {MOST_RECORDS:,} records "
            "in the index: `libner authority add` adds one."
        )


@contextmanager
def hints_at_hand(index: Connection, models: Models) -> Iterator[None]:
    """Workers know a model by its folder, so they get one of links, with the names added."""
    if not models.named.hints:
        yield
        return
    from libner.tagger.known_names import pack_names

    with tempfile.TemporaryDirectory(prefix="libner-hints-") as scratch:
        Path(scratch, KNOWN_NAMES_FILE).write_bytes(pack_names(hinted_names(index)))
        for part in models.named.folder.iterdir():
            Path(scratch, part.name).symlink_to(part)
        models.named = replace(models.named, folder=Path(scratch))
        yield
