"""What an operator wants to know in the morning: holdings, runs, and files that need attention."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, exists, func, or_, select, true

from libner.errors import LibnerError
from libner.index import routes
from libner.index.bulk import among
from libner.index.database import is_running, open_index
from libner.index.held import IS_HELD, held_counts, holding
from libner.index.hints import WITH_HINTS, hints_digest
from libner.index.holdings import all_collections, read_before
from libner.index.recognised import low_confidence_pages
from libner.index.restrictions import Places, restricted_counts
from libner.index.tables import collections, documents, files, runs
from libner.reader_versions import CHANGED_IN, PRIVACY_FIXED_IN
from libner.tagger.choice import Models
from libner.tagger.config import DEFAULT_MODEL

_RECENT_RUNS = 10
_PAGES_SHOWN = 8
_HAS_UNTAGGED_PART = documents.c.routes.contains(",null")
_FILE_STATES = ("indexed", "no_text", "skipped", "failed")

SKIPPED_COLUMNS = ("collection", "path", "kind", "extension", "bytes", "reason")
_KINDS = {
    "image": r"jpe?g|jp[2xf]|j2k|tiff?|png|gif|bmp|webp|ico|svgz?|p[bgp]m|psd|heic|dng|cr2|nef|eps",
    "audio": r"mp3|m4a|wav|flac|og[ga]|opus|aiff?|wma|aac|midi?",
    "video": r"mp4|m4v|avi|mov|mkv|mpe?g|webm|ogv|wmv|flv|vob|mxf|dv",
    "word processing": r"do[ct][xm]?|rtf|odt|wp[ds\d]?|pages|pub|indd",
    "spreadsheet": r"xl[st][xmb]?|ods|[ct]sv|tab|wk[s1-4]|numbers",
    "slides": r"pp[ts]x?|odp|key",
    "e-mail": r"eml|mbo?x|msg|[po]st|dbx",
    "e-book": r"mobi|azw3?|djvu?",
    "archive": r"zip|tar|t?gz|bz2|xz|7z|rar|sit|warc",
    "disk image": r"iso|img|dmg|e01",
    "database": r"db|sqlite3?|mdb|accdb|dbf|fmp?\d*",
    "data": r"json|ya?ml|xml|toml|ini|cfg|log|dat|bib|ris|ttl|mrc",
    "program": r"exe|dll|so|bat|sh|py|js|css|php|java|xslt?",
    "checksums": r"md5|sha\d*|sfv",
    "font": r"[ot]tf|woff2?",
}


def _holdings(connection: Connection) -> list[dict[str, Any]]:
    by_state = files.c.collection_id, files.c.state
    counted = connection.execute(select(*by_state, func.count()).group_by(*by_state))
    states = {(key, state): number for key, state, number in counted}
    summed = select(documents.c.collection_id, func.count(), func.sum(documents.c.words))
    sizes = {row[0]: row[1:] for row in connection.execute(summed.group_by("collection_id"))}
    restricted, withheld = restricted_counts(connection), held_counts(connection)
    places = sorted(Places(connection).origin_by_path)
    return [
        {"name": held.name, "root": held.root, "restricted": held.restricted}
        | {"restricted_paths": [path for path in places if path.startswith(held.folder)]}
        | {"restricted_documents": restricted.get(held.id, 0)}
        | {"held_documents": withheld.get(held.id, 0)}
        | {state: states.get((held.id, state), 0) for state in _FILE_STATES}
        | dict(zip(("documents", "words"), sizes.get(held.id, (0, 0)), strict=True))
        for held in all_collections(connection)
    ]


def _out_of_date(connection: Connection, models: Models | None) -> int:
    """Documents that older readers made, or, unless `models` is None, another model."""
    is_old = read_before(CHANGED_IN)
    if not models:
        return connection.scalar(select(func.count()).where(is_old)) or 0
    is_old |= documents.c.routes.is_(None) & (documents.c.model != models.named.version)
    count = connection.scalar(select(func.count()).where(is_old)) or 0
    alike = documents.c.routes, files.c.settings.contains('"all_languages"').label("takes_all")
    query = (
        select(*alike, func.count())
        .join_from(documents, files, files.c.id == documents.c.file_id)
        .where(documents.c.routes.is_not(None), ~read_before(CHANGED_IN))
        .group_by(documents.c.routes, "takes_all")
    )
    for stored, takes_all, number in connection.execute(query):
        count += number * any(
            route.model and wanted and route.model != wanted.version
            for route in routes.of_document(stored, None)
            for wanted in [models.for_language(route.language, takes_all or None)]
        )
    return count


def _recent_runs(connection: Connection) -> list[dict[str, Any]]:
    query = select(*runs.c["started", "state", "paths", "model", "message", "report"])
    newest = query.order_by(runs.c.id.desc()).limit(_RECENT_RUNS)
    return [dict(row) for row in connection.execute(newest).mappings()]


def _may_be_named(connection: Connection) -> ColumnElement[bool]:
    """To the public. A saved message often has its subject for a name."""
    is_mail = or_(*(files.c.path.ilike(f"%.{end}") for end in ("eml", "emlx", "msg", "mbox")))
    is_held = exists().where(documents.c.file_id == files.c.id, IS_HELD)
    return ~(files.c.collection_id.in_(holding(connection)) & (is_mail | is_held))


def _problems(connection: Connection, public: bool) -> dict[str, list[dict[str, Any]]]:
    query = (
        select(
            collections.c.name.label("collection"),
            files.c.path,
            files.c.message.label("reason"),
            runs.c.started.label("since"),
        )
        .join_from(files, collections, collections.c.id == files.c.collection_id)
        .join(runs, runs.c.id == files.c.run_id)
        .where(_may_be_named(connection) if public else true())
        .order_by(collections.c.name, files.c.path)
    )
    kinds = {"failures": files.c.state == "failed", "needs_ocr": files.c.needs_ocr}
    found = {
        kind: [dict(row) for row in connection.execute(query.where(which)).mappings()]
        for kind, which in kinds.items()
    }
    unsure = low_confidence_pages(connection)
    query = query.add_columns(files.c.id).where(among(connection, files.c.id, unsure))
    found["low_confidence"] = [
        {"collection": row.collection, "path": row.path, "since": row.since}
        | {"reason": _unsure_of(unsure[row.id]), "pages": [page for page, _ in unsure[row.id]]}
        for row in connection.execute(query)
    ]
    return found


def _unsure_of(pages: list[tuple[int, int]]) -> str:
    shown = ", ".join(f"{page} ({confidence} of 100)" for page, confidence in pages[:_PAGES_SHOWN])
    more = f" and {len(pages) - _PAGES_SHOWN:,} more" * (len(pages) > _PAGES_SHOWN)
    return f"OCR has low confidence on page{'s' * (len(pages) > 1)} {shown}{more}"


def _kind(extension: str) -> str:
    kind = next((kind for kind, known in _KINDS.items() if re.fullmatch(known, extension)), "")
    return f"{kind or 'other'} ({extension})" if extension else "unknown"


def _skipped(file: Row[Any]) -> Iterator[tuple[str, int, str]]:
    if file.state == "skipped":
        yield file.path, file.size, file.message
    for path, size, cause in file.unread_members or ():
        yield f"{file.path}/{path}", size, cause


def skipped_files(db: str) -> list[dict[str, Any]]:
    """With those inside archives and messages."""
    query = (
        select(collections.c.name, *files.c["path", "state", "size", "message", "unread_members"])
        .join_from(files, collections, collections.c.id == files.c.collection_id)
        .where((files.c.state == "skipped") | files.c.unread_members.is_not(None))
        .order_by(collections.c.name, files.c.path)
    )
    kind_of = cache(_kind)
    with open_index(db) as index:
        return [
            dict(zip(SKIPPED_COLUMNS, (file.name, path, kind_of(end), end, size, why), strict=True))
            for file in index.execute(query)
            for path, size, why in _skipped(file)
            for end in [PurePosixPath(path).suffix[1:].lower()]
        ]


def index_status(db: str, model: str | None = None, public: bool = False) -> dict[str, Any]:
    """Out of date means by `model`, or else by today's release of the one that last ran."""
    with open_index(db) as index:
        runs = _recent_runs(index)
        if runs and runs[0]["state"] == "running" and not is_running(db):
            runs[0]["state"] = "died"
        last = runs[0]["model"] if runs else DEFAULT_MODEL
        hints = hints_digest(index) if last.endswith(WITH_HINTS) else ""
        models = Models(model, hints) if model else None
        if not models:
            with suppress(LibnerError):  # that run's model folder may be on another machine
                models = Models(last.removesuffix(WITH_HINTS), hints)
        unfixed = read_before(PRIVACY_FIXED_IN)
        return {
            "collections": _holdings(index),
            "out_of_date": _out_of_date(index, models),
            "other_languages": index.scalar(select(func.count()).where(_HAS_UNTAGGED_PART)),
            "may_show_private_text": index.scalar(select(func.count()).where(unfixed)),
            "runs": runs,
            **_problems(index, public),
        }
