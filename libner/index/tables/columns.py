"""Columns that behave alike on SQLite and Postgres."""

from sqlalchemy import BigInteger, Column, Integer, MetaData, Text

schema = MetaData()

# Sorted by code point on both, whatever the server's locale.
SortedText = Text().with_variant(Text(collation="C"), "postgresql")
LargeInteger = BigInteger().with_variant(Integer, "sqlite")


def id_column() -> Column[int]:
    """Writers take turns and number rows themselves, so bulk loads need no sequence."""
    return Column("id", LargeInteger, primary_key=True, autoincrement=False)


def link(name: str, primary_key: bool = False) -> Column[int]:
    """Another table's id. It is no foreign key: checking those would halve the rate of loading."""
    return Column(name, LargeInteger, nullable=False, primary_key=primary_key)
