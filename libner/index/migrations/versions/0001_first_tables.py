"""The first tables."""

from alembic import op

from libner.index.tables import schema

revision = "0001"
down_revision = None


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
