"""Referents, and entities with stable ids. Every document is due to be identified."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Text, text

revision = "0008"
down_revision = "0007"

_LARGE = BigInteger().with_variant(Integer, "sqlite")
_SORTED = Text().with_variant(Text(collation="C"), "postgresql")
_NEW_COLUMNS = {
    "spellings": {"identity": _SORTED, "record": Text},
    "mentions": {"referent": Integer, "about": Integer, "is_implied": Boolean},
    "entities": {"public_id": _SORTED, "bare_name": Text, "family_key": _SORTED, "record": Text}
    | {"identity": _SORTED, "latitude": Double, "longitude": Double},
    "corrections": dict.fromkeys(["collection", "spelling", "entity", "new_entity"], Text)
    | dict.fromkeys(["identity", "new_identity", "part"], _SORTED),
}
_FILLING = (
    "UPDATE occurrences SET subjects = mentions,"
    " about = CASE WHEN mentions < 10 THEN 100 * mentions ELSE 1000 END",
    "INSERT INTO due_documents SELECT id, 0 FROM documents",
)
_ABOUT = """UPDATE entities SET about =
    (SELECT coalesce(sum(about), 0) FROM occurrences WHERE entity_id = entities.id)"""
_VIEWS = {
    "view_entities": """SELECT type, name, authority, mentions, documents, public_id AS entity,
    about, latitude, longitude
FROM entities""",
    "view_document_entities": """SELECT d.public_id AS document, e.type, e.name, o.mentions,
    o.score, e.public_id AS entity, o.about
FROM occurrences o
JOIN documents d ON d.id = o.document_id
JOIN entities e ON e.id = o.entity_id""",
    "view_mentions": """SELECT d.public_id AS document, m.start_offset, m.end_offset, m.text,
    e.type, e.name, m.score, m.source, coalesce(m.authority, e.authority) AS authority,
    m.page, m.page_label, e.public_id AS entity, coalesce(m.role, 'subject') AS role
FROM mentions m
JOIN documents d ON d.id = m.document_id
JOIN spellings s ON s.id = m.spelling_id
JOIN entities e ON e.id = s.entity_id
WHERE NOT m.hidden""",
}


def _link(name: str) -> Column[int]:
    return Column(name, _LARGE, primary_key=True, autoincrement=False)


def _index_where(name: str, table: str, column: str, condition: str = "") -> None:
    where = text(condition or f"{column} IS NOT NULL")
    op.create_index(name, table, [column], sqlite_where=where, postgresql_where=where)


def _create_tables() -> None:
    op.create_table(
        "former_ids",
        Column("public_id", _SORTED, primary_key=True),
        Column("type", _SORTED, nullable=False),
        Column("key", _SORTED, nullable=False),
        Column("is_kept", Boolean, nullable=False),
    )
    op.create_table(
        "referents",
        _link("document_id"),
        Column("number", Integer, primary_key=True),
        Column("start_offset", Integer, nullable=False),
        *(Column(name, Integer) for name in ("born", "died")),
        *(Column(name, Text) for name in ("qualifier", "uri")),
        Column("confidence", Double),
        *(Column(name, Text) for name in ("reason", "candidates")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "clues",
        _link("id"),
        Column("topic_id", _LARGE, nullable=False),
        *(Column(name, Text, nullable=False) for name in ("topic", "feature")),
        *(Column(name, Integer, nullable=False) for name in ("documents", "settled", "level")),
    )
    op.create_table("document_clues", _link("document_id"), Column("ids", Text, nullable=False))
    op.create_table("consulted", _link("document_id"), _link("topic_id"), sqlite_with_rowid=False)
    op.create_table("due_documents", _link("document_id"), Column("cause", Integer, nullable=False))
    op.create_table(
        "linker_version", Column("version", Integer, primary_key=True, autoincrement=False)
    )


def _create_indexes() -> None:
    counts = ["entity_id", "document_id", "mentions", "score", "subjects", "about"]
    op.create_index("occurrences_by_entity", "occurrences", counts)
    op.create_index("entities_by_public_id", "entities", ["public_id"])
    op.create_index("entities_by_family", "entities", ["family_key"])
    op.create_index("former_ids_by_key", "former_ids", ["key"])
    op.create_index("clues_by_topic", "clues", ["topic_id"])
    op.create_index("consulted_by_topic", "consulted", ["topic_id"])
    _index_where("clues_unsettled", "clues", "id", "documents != settled OR documents = 0")
    _index_where("referents_in_doubt", "referents", "document_id", "candidates IS NOT NULL")
    _index_where("spellings_by_identity", "spellings", "identity")
    for column in ("identity", "new_identity", "part"):
        _index_where(f"corrections_by_{column}", "corrections", column)


def upgrade() -> None:
    """`libner.index.database` then describes the entities, by the rules of the day."""
    _create_tables()
    for table, columns in _NEW_COLUMNS.items():
        for name, kind in columns.items():  # type: ignore[attr-defined]
            op.add_column(table, Column(name, kind))
    for table, name, size in (
        ("entities", "about", _LARGE),
        ("occurrences", "subjects", Integer()),
        ("occurrences", "about", Integer()),
    ):
        op.add_column(table, Column(name, size, nullable=False, server_default=text("0")))
    op.drop_index("occurrences_by_entity")
    for statement in _FILLING:
        op.execute(statement)
    _create_indexes()
    op.execute(_ABOUT)
    op.create_index("entities_by_about", "entities", ["type", "about"])
    is_postgres = op.get_context().dialect.name == "postgresql"
    for name, query in _VIEWS.items():
        if not is_postgres:  # there, replacing keeps the grants and the views built on it
            op.execute(f"DROP VIEW {name}")
        op.execute(f"CREATE {'OR REPLACE ' * is_postgres}VIEW {name} AS\n{query}")
