"""An index's checked sentences: as a file, and as `train` and `evaluate` read them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from sqlalchemy import Connection

from libner.errors import LibnerError
from libner.exports.output import output_path, write_stream
from libner.exports.tasks import WRITERS, task_of
from libner.index import checked
from libner.index.database import index_name, open_index
from libner.index.holdings import collection_named

_SQLITE = b"SQLite format 3\0"


def stream_checked(
    connection: Connection, format: str, collections: Sequence[str] = (), public: bool = False
) -> Iterator[str]:
    sentences = checked.labelled(connection, collections, public)
    return WRITERS[format](task_of(one, one.names or ()) for one in sentences)


def write_checked(
    db: str, format: str, output: Path | None, collections: Sequence[str], public: bool
) -> None:
    with open_index(db) as connection:
        for name in set(collections) - checked.counts(connection).keys():
            collection_named(connection, name)  # to refuse a misspelt one
        pieces = stream_checked(connection, format, collections, public)
        write_stream(connection, db, pieces, output_path(output))


def _is_sqlite(path: Path) -> bool:
    try:
        if not path.is_file():  # a pipe can be read only once
            return False
        with path.open("rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    except OSError:
        return False  # whoever reads it next says why


class Indexes:
    """Lets an index stand wherever a labelled file is asked for."""

    def __init__(self) -> None:
        self._urls: dict[Path, str] = {}

    def path_for(self, given: str) -> Path:
        """That of a URL has no password, since it is shown, and written on a model's card."""
        if not re.match(r"postgres\S*://", given):
            return Path(given)
        path = Path(index_name(given))
        self._urls[path] = given
        return path

    def read(self, path: Path) -> str | None:
        """JSON Lines; None if `path` is no index."""
        if path not in self._urls and not _is_sqlite(path):
            return None
        with open_index(self._urls.get(path, str(path))) as connection:
            if lines := "".join(stream_checked(connection, "doccano")):
                return lines
        raise LibnerError(
            f"{path} has no checked sentences: check some under Check in `libner serve --edit`."
        )
