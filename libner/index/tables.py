"""The index's tables. A change here needs a migration and a new `schemas/sqlite.sql`."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

from libner.documents import METADATA_FIELDS

schema = MetaData()


def _part_of(name: str, owner: str, primary_key: bool = False) -> Column[int]:
    link = ForeignKey(f"{owner}.id", ondelete="CASCADE")
    return Column(name, Integer, link, nullable=False, primary_key=primary_key)


collections = Table(
    "collections",
    schema,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("root", Text, nullable=False, unique=True),
)

files = Table(
    "files",
    schema,
    Column("id", Integer, primary_key=True),
    _part_of("collection_id", "collections"),
    Column("path", Text, nullable=False),
    Column("state", Text, nullable=False),  # started, indexed, no_text or failed
    Column("message", Text),
    Column("parts", JSON),  # the other files that it is read from, such as a METS file's pages
    Column("stamp", Text),  # of sizes and times: quick to check
    Column("digest", Text),  # of content: tells a touched file from a changed one
    Column("settings", Text),  # of the options that shaped its documents
    Column("made_by", Text),  # the model and the readers' version
    UniqueConstraint("collection_id", "path"),
)

documents = Table(
    "documents",
    schema,
    Column("id", Integer, primary_key=True),
    Column("public_id", Text, nullable=False, unique=True),
    _part_of("file_id", "files"),
    Column("position", Integer, nullable=False),  # in its file
    Column("record", Text),
    Column("format", Text, nullable=False),
    *(Column(name, Text) for name in METADATA_FIELDS),
    Column("words", Integer, nullable=False),
    Column("model", Text),  # with backend, null if the document was not tagged
    Column("backend", Text),
    Column("reader_version", Integer, nullable=False),
    Column("tagging_digest", Text),  # of all that decided its mentions, so that they can be reused
    Column("run", Text, nullable=False),
    Column("text", Text, nullable=False),  # last, so that SQLite reads the rest without it
    Index("documents_by_file", "file_id", "position"),
    Index("documents_by_tagging", "tagging_digest"),
)

pages = Table(
    "pages",
    schema,
    _part_of("document_id", "documents", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("start_offset", Integer, nullable=False),
    Column("number", Integer, nullable=False),
    Column("label", Text),
)

entities = Table(
    "entities",
    schema,
    Column("id", Integer, primary_key=True),
    Column("type", Text, nullable=False),
    Column("name_key", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("mentions", Integer, nullable=False),
    Column("documents", Integer, nullable=False),
    UniqueConstraint("name_key", "type"),
    Index("entities_by_count", "type", "mentions"),
)

spellings = Table(
    "spellings",
    schema,
    _part_of("entity_id", "entities", primary_key=True),
    Column("spelling", Text, primary_key=True),
    Column("mixed_case", Boolean, nullable=False),
    Column("mentions", Integer, nullable=False),
)

mentions = Table(
    "mentions",
    schema,
    _part_of("document_id", "documents", primary_key=True),
    Column("start_offset", Integer, primary_key=True),
    Column("end_offset", Integer, nullable=False),
    Column("text", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("entity_id", Integer, ForeignKey("entities.id"), nullable=False),
    Column("spelling", Text, nullable=False),
    Column("score", Float, nullable=False),
    Column("source", Text, nullable=False),
    Column("authority", Text),
    Column("page", Integer),
    Column("page_label", Text),
    Column("boxes", JSON(none_as_null=True)),
    Index("mentions_by_entity", "entity_id", "document_id"),
)
