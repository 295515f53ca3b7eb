"""Indexes of made-up documents, written without a model."""

import re
import tempfile
from functools import cache
from pathlib import Path

from libner.documents import Document, Mention, Metadata
from libner.index import identifying
from libner.index.database import open_for_run
from libner.index.exported import whole_documents
from libner.index.holdings import (
    Collection,
    FileRecord,
    add_collections,
    all_collections,
    end_run,
    start_run,
)
from libner.index.writer import IndexWriter, Provenance


def marked(text, format="text", record=None, **metadata):
    """A document whose mentions are marked like `[Rome|LOC]`, or `[Rome|LOC|0.5]` with a score."""
    document = Document(format, "", record, Metadata(**metadata))
    for match in re.finditer(r"\[([^|\]]+)\|(\w+)(?:\|([\d.]+))?\]|[^[]+|\[", text):
        start = len(document.text)
        document.text += match[1] or match[0]
        if match[1]:
            score = float(match[3] or 1)
            document.mentions.append(Mention(start, len(document.text), match[2], score))
    return document


@cache
def _empty_sqlite_index():
    """The migrations take longer than most tests."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "empty.sqlite")
        with open_for_run(str(path)):
            pass
        return path.read_bytes()


def write_index(db, documents, collection="letters", root=None, identify=False):
    """One run that adds or replaces `documents`: by path, a Document or a text for `marked`."""
    if "://" not in str(db) and not Path(db).exists():
        Path(db).write_bytes(_empty_sqlite_index())
    with open_for_run(str(db)) as connection:
        held = {other.name: other for other in all_collections(connection)}
        if collection not in held:
            held[collection] = Collection(len(held) + 1, collection, str(root or f"/{collection}"))
            add_collections(connection, [held[collection]])
        home, run = held[collection], start_run(connection, [], "base")
        writer = IndexWriter(connection, run, identify)
        for path, document in documents.items():
            record = FileRecord(home.id, path, "indexed")
            document = marked(document) if isinstance(document, str) else document
            writer.add_document(home, record, 0, document, Provenance(1))
            writer.end_file(record)
        writer.commit()
        if identify:
            identifying.identify(connection)
        end_run(connection, run, "done", {}, None)


def exported_documents(connection, query=None):
    """The lines of a JSON Lines export."""
    return (document.fields for document in whole_documents(connection, query))
