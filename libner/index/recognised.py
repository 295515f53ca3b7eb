"""What OCR made of each page image, so that none is read twice, and which collections want it.

The words are only ever given back for the very image that they came from, and nothing shows or
exports them. They outlive their file by a month, and go at once with their collection.
"""

import time
from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, select, update

from libner.index.bulk import insert_rows, upsert
from libner.index.tables import files, ocr_settings, recognised_pages

_SECONDS_KEPT_UNUSED = 30 * 24 * 3600

_pages = recognised_pages.c
# A file that is read again keeps anew the pages that it still has.
_IS_OF_FILE = (_pages.path_digest == files.c.path_digest) & (_pages.run_id >= files.c.run_id)


class OcrSetting(NamedTuple):
    is_on: bool = False
    language: str | None = None  # as it was typed
    installed: str | None = None  # Tesseract's models at the last run; None without Tesseract


class RecognisedPage(NamedTuple):
    path_digest: str
    number: int
    digest: str  # of the image and the models
    collection_id: int
    run_id: int
    low_confidence: int | None
    words: str


def settings_by_collection(connection: Connection) -> dict[int, OcrSetting]:
    return {key: OcrSetting(*rest) for key, *rest in connection.execute(select(ocr_settings))}


def keep_setting(connection: Connection, collection_id: int, setting: OcrSetting) -> None:
    row = {"collection_id": collection_id, **setting._asdict()}
    upsert(connection, ocr_settings, "collection_id", [row])


def files_to_read(connection: Connection, collection_id: int, read_too: bool) -> set[int]:
    """The ids of those that need OCR, and with `read_too` of those that have had it."""
    had_ocr = exists().where(_IS_OF_FILE)
    which = files.c.needs_ocr | had_ocr if read_too else files.c.needs_ocr
    query = select(files.c.id).where(files.c.collection_id == collection_id, which)
    return set(connection.scalars(query))


def find(connection: Connection, digest: str) -> str | None:
    words: str | None = connection.scalar(
        select(_pages.words).where(_pages.digest == digest).limit(1)
    )
    return words


def keep(connection: Connection, page: RecognisedPage) -> None:
    place = (_pages.path_digest == page.path_digest) & (_pages.number == page.number)
    connection.execute(delete(recognised_pages).where(place, _pages.digest == page.digest))
    insert_rows(connection, recognised_pages, [(*page[:-1], None, page.words)])


def release_unused(connection: Connection) -> None:
    gone = _pages.unused_since.is_(None) & ~exists().where(_IS_OF_FILE)
    connection.execute(update(recognised_pages).where(gone), {"unused_since": int(time.time())})


def forget_unused(connection: Connection) -> None:
    old = _pages.unused_since < int(time.time()) - _SECONDS_KEPT_UNUSED
    connection.execute(delete(recognised_pages).where(old))


def low_confidence_pages(connection: Connection) -> dict[int, list[tuple[int, int]]]:
    """By file id: the number and confidence of each."""
    query = select(files.c.id, _pages.number, _pages.low_confidence).join_from(
        recognised_pages, files, _IS_OF_FILE
    )
    found = defaultdict(list)
    unsure = _pages.unused_since.is_(None) & _pages.low_confidence.is_not(None)
    for file, number, confidence in connection.execute(query.where(unsure).order_by(_pages.number)):
        found[file].append((number, confidence))
    return dict(found)


def forget_collection(connection: Connection, collection_id: int) -> None:
    for table in (recognised_pages, ocr_settings):
        connection.execute(delete(table).where(table.c.collection_id == collection_id))
