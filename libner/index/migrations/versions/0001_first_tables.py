"""The first tables. It imports nothing of libner's, so that it stays as it was released."""

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Integer,
    Text,
    UniqueConstraint,
    text,
)

revision = "0001"
down_revision = None

_SORTED = Text().with_variant(Text(collation="C"), "postgresql")
_LARGE = BigInteger().with_variant(Integer, "sqlite")
_SHORT = text("short_key IS NOT NULL")
_METADATA = (
    "title",
    "container",
    "creator",
    "date",
    "date_end",
    "date_text",
    "language",
    "identifier",
    "url",
)

# docs/search.md promises these. SQLite needs them dropped while a table of theirs is altered.
_VIEWS = (
    """CREATE VIEW view_documents AS
SELECT d.public_id AS document, c.name AS collection, c.restricted, f.path, d.record, d.format,
    d.title, d.container, d.creator, d.date, d.date_end, d.date_text,
    CAST(substr(d.date, 1, 4) AS INTEGER) AS year, d.language, d.identifier, d.url, d.words
FROM documents d
JOIN collections c ON c.id = d.collection_id
JOIN files f ON f.id = d.file_id""",
    """CREATE VIEW view_entities AS
SELECT type, name, authority, mentions, documents FROM entities""",
    """CREATE VIEW view_document_entities AS
SELECT d.public_id AS document, e.type, e.name, o.mentions, o.score
FROM occurrences o
JOIN documents d ON d.id = o.document_id
JOIN entities e ON e.id = o.entity_id""",
    """CREATE VIEW view_mentions AS
SELECT d.public_id AS document, m.start_offset, m.end_offset, m.text, e.type, e.name, m.score,
    m.source, coalesce(m.authority, e.authority) AS authority, m.page, m.page_label
FROM mentions m
JOIN documents d ON d.id = m.document_id
JOIN spellings s ON s.id = m.spelling_id
JOIN entities e ON e.id = s.entity_id
WHERE NOT m.hidden""",
    """CREATE VIEW view_passages AS
SELECT d.public_id AS document, p.start_offset, p.text
FROM documents d
JOIN passages p ON p.id > d.id * 4194304 AND p.id < (d.id + 1) * 4194304
    AND p.id / 4194304 = d.id""",
)


def _id() -> Column[int]:
    return Column("id", _LARGE, primary_key=True, autoincrement=False)


def _link(name: str, primary_key: bool = False) -> Column[int]:
    return Column(name, _LARGE, nullable=False, primary_key=primary_key)


def _create_holdings() -> None:
    op.create_table(
        "collections",
        _id(),
        Column("name", _SORTED, nullable=False, unique=True),
        Column("root", Text, nullable=False),
        Column("restricted", Boolean, nullable=False),
    )
    op.create_table(
        "files",
        _id(),
        _link("collection_id"),
        Column("path", _SORTED, nullable=False),
        Column("path_digest", Text, nullable=False, unique=True),
        Column("state", Text, nullable=False),
        Column("message", Text),
        Column("needs_ocr", Boolean, nullable=False),
        Column("parts", JSON(none_as_null=True)),
        Column("stamp", Text),
        Column("size", _LARGE, nullable=False),
        Column("digest", Text),
        Column("settings", Text),
        Column("model", Text),
        Column("reader_version", Integer),
        _link("run_id"),
    )
    op.create_table(
        "documents",
        _id(),
        Column("public_id", _SORTED, nullable=False, unique=True),
        _link("collection_id"),
        _link("file_id"),
        Column("position", Integer, nullable=False),
        Column("record", Text),
        Column("format", _SORTED, nullable=False),
        *(Column(name, _SORTED) for name in _METADATA),
        Column("words", Integer, nullable=False),
        Column("model", Text),
        Column("backend", Text),
        Column("reader_version", Integer, nullable=False),
        _link("run_id"),
    )
    op.create_index("documents_by_file", "documents", ["file_id", "position"])
    op.create_table(
        "passages",
        _id(),
        Column("start_offset", Integer),
        Column("text", Text, nullable=False),
    )
    op.create_table(
        "pages",
        _link("document_id", primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("start_offset", Integer, nullable=False),
        Column("number", Integer, nullable=False),
        Column("label", Text),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "taggings",
        Column("digest", Text, primary_key=True),
        Column("backend", Text, nullable=False),
        _link("run_id"),
        Column("spans", Text, nullable=False),
        Column("document_id", _LARGE),
        Column("unused_since", _LARGE),
    )
    op.create_index("taggings_by_use", "taggings", ["document_id", "unused_since"])
    op.create_table(
        "runs",
        _id(),
        Column("started", Text, nullable=False),
        Column("state", Text, nullable=False),
        Column("paths", JSON, nullable=False),
        Column("model", Text, nullable=False),
        Column("report", JSON(none_as_null=True)),
        Column("message", Text),
    )


def _create_names() -> None:
    op.create_table(
        "entities",
        _id(),
        Column("type", _SORTED, nullable=False),
        Column("name_key", _SORTED, nullable=False),
        Column("name", _SORTED, nullable=False),
        Column("authority", Text),
        Column("mentions", Integer, nullable=False),
        Column("documents", Integer, nullable=False),
        Column("given_name", Text),
        Column("renamed", Boolean, nullable=False),
        Column("words", _SORTED, nullable=False),
        UniqueConstraint("name_key", "type"),
    )
    op.create_index("entities_by_count", "entities", ["type", "mentions"])
    op.create_table(
        "spellings",
        _id(),
        Column("type", _SORTED, nullable=False),
        Column("spelling", _SORTED, nullable=False),
        Column("name_key", _SORTED, nullable=False),
        Column("mixed_case", Boolean, nullable=False),
        Column("entity_id", _LARGE),
        Column("mentions", Integer, nullable=False),
        Column("short_key", _SORTED),
        Column("hidden", Boolean, nullable=False),
    )
    op.create_index(
        "spellings_by_short_key",
        "spellings",
        ["short_key"],
        sqlite_where=_SHORT,
        postgresql_where=_SHORT,
    )
    op.create_index("spellings_by_key", "spellings", ["name_key"])
    op.create_index("spellings_by_entity", "spellings", ["entity_id"])
    op.create_table(
        "mentions",
        _link("document_id", primary_key=True),
        Column("start_offset", Integer, primary_key=True),
        Column("source", Text, primary_key=True),
        Column("end_offset", Integer, nullable=False),
        Column("text", Text, nullable=False),
        _link("spelling_id"),
        Column("hidden", Boolean, nullable=False),
        Column("score", Double, nullable=False),
        Column("authority", Text),
        Column("page", Integer),
        Column("page_label", Text),
        Column("boxes", JSON(none_as_null=True)),
        sqlite_with_rowid=False,
    )
    op.create_index("mentions_by_spelling", "mentions", ["spelling_id"])
    op.create_table(
        "occurrences",
        _link("document_id", primary_key=True),
        _link("entity_id", primary_key=True),
        Column("mentions", Integer, nullable=False),
        Column("score", Double, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "occurrences_by_entity", "occurrences", ["entity_id", "document_id", "mentions", "score"]
    )


def _create_corrections() -> None:
    op.create_table(
        "corrections",
        _id(),
        Column("action", Text, nullable=False),
        Column("type", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("new_type", Text),
        Column("new_name", Text),
        Column("authority", Text),
        Column("document", _SORTED),
        Column("text_before", Text),
        Column("text_after", Text),
        Column("occurrence", Integer),
        Column("fingerprint", _SORTED),
        Column("name_key", _SORTED),
        Column("new_key", _SORTED),
        Column("made", _SORTED, nullable=False),
    )
    op.create_index("corrections_by_action", "corrections", ["action", "made"])
    op.create_index("corrections_by_key", "corrections", ["name_key"])
    op.create_index("corrections_by_new_key", "corrections", ["new_key"])
    op.create_index("corrections_by_document", "corrections", ["document"])
    op.create_index("corrections_by_fingerprint", "corrections", ["fingerprint"])
    op.create_table(
        "rejection_places",
        _link("correction_id", primary_key=True),
        Column("made", _SORTED, primary_key=True),
        Column("document", _SORTED, primary_key=True),
        Column("fingerprint", _SORTED, primary_key=True),
    )
    op.create_index("rejection_places_by_document", "rejection_places", ["document"])
    op.create_index("rejection_places_by_fingerprint", "rejection_places", ["fingerprint"])
    op.create_table(
        "replaced_corrections",
        Column("replaced", _SORTED, primary_key=True),
        _link("correction_id", primary_key=True),
        Column("made", _SORTED, nullable=False),
        Column("content", JSON, nullable=False),
    )


def _create_word_index() -> None:
    if op.get_context().dialect.name == "postgresql":
        op.execute("CREATE TABLE passage_words (id BIGINT PRIMARY KEY, words TSVECTOR NOT NULL)")
        op.execute("CREATE INDEX passage_words_by_word ON passage_words USING gin (words)")
    else:
        op.execute(
            "CREATE VIRTUAL TABLE passage_words "
            "USING fts5(words, content='', columnsize=0, tokenize='ascii')"
        )


def upgrade() -> None:
    _create_holdings()
    _create_names()
    _create_corrections()
    _create_word_index()
    for view in _VIEWS:
        op.execute(view)
