"""The first tables."""

from alembic import op

from libner.index.tables import schema

revision = "0001"
down_revision = None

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
    m.source, coalesce(e.authority, m.authority) AS authority, m.page, m.page_label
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


def _create_word_index() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute("CREATE TABLE passage_words (id BIGINT PRIMARY KEY, words TSVECTOR NOT NULL)")
        op.execute("CREATE INDEX passage_words_by_word ON passage_words USING gin (words)")
    else:
        op.execute(
            "CREATE VIRTUAL TABLE passage_words "
            "USING fts5(words, content='', columnsize=0, tokenize='ascii')"
        )


def upgrade() -> None:
    schema.create_all(op.get_bind())
    _create_word_index()
    for view in _VIEWS:
        op.execute(view)
