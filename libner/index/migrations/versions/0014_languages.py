"""Which model tagged which language, and where only English is to be tagged."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_MAY_BE_ENGLISH = " OR ".join(
    f"',' || language || ',' LIKE '%,{code},%'" for code in ("en", "enm", "mul")
)
_DOCUMENTS = f"""
UPDATE documents
SET routes = '[[0,"' || CASE WHEN {_MAY_BE_ENGLISH} OR language IS NULL THEN 'und' ELSE language END
    || '",' || coalesce('"' || model || '"', 'null') || ']]'
WHERE model IS NULL OR (
    NOT ({_MAY_BE_ENGLISH}) AND format NOT IN ('marc', 'mods', 'dc', 'ead')
    AND file_id IN (SELECT id FROM files WHERE settings LIKE '%"all_languages"%')
)"""


def _route_of_files(language: str, model: str, documents: str) -> str:
    return f"""coalesce(CASE WHEN id IN (SELECT file_id FROM documents WHERE {documents})
        THEN ',["{language}",' || {model} || ']' END, '')"""


_MODEL = """'"' || model || '"'"""
_ROUTES = (
    _route_of_files("und", "'null'", "model IS NULL"),
    _route_of_files("und", _MODEL, "routes IS NOT NULL AND model IS NOT NULL"),
    _route_of_files("en", _MODEL, "routes IS NULL"),
    _route_of_files("*", _MODEL, "routes IS NULL AND language IS NULL"),
)
_FILES = f"""
UPDATE files SET routes = '[' || substr({" || ".join(_ROUTES)}, 2) || ']'
WHERE id IN (SELECT file_id FROM documents WHERE routes IS NOT NULL OR language IS NULL)"""


def upgrade() -> None:
    large_integer = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.add_column("files", sa.Column("routes", sa.Text))
    op.add_column("documents", sa.Column("routes", sa.Text))
    op.create_table(
        "language_settings",
        sa.Column("collection_id", large_integer, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("english_only", sa.Boolean, nullable=False),
    )
    op.execute(_DOCUMENTS)
    op.execute(_FILES)
