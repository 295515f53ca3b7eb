"""What curators have corrected."""

from sqlalchemy import Column, Index, Integer, Table, Text

from libner.index.tables.columns import SortedText, id_column, schema

# They take effect in order of id. None refers to a row or an offset, since those do not last.
corrections = Table(
    "corrections",
    schema,
    id_column(),
    Column("action", Text, nullable=False),  # merge, rename, retype, block, reject, authority, add
    Column("type", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("new_type", Text),
    Column("new_name", Text),
    Column("authority", Text),
    Column("document", SortedText),  # a rejection's, by public id
    Column("text_before", Text),
    Column("text_after", Text),
    Column("occurrence", Integer),  # which one, where the same words recur; counted from 1
    Column("fingerprint", SortedText),  # of the document's text, in case its file is renamed
    Column("name_key", SortedText),  # null for a rejection, which leaves the name alone
    Column("new_key", SortedText),
    Column("made", SortedText, nullable=False),  # ISO, in UTC; the same for those made together
    Index("corrections_by_action", "action", "made"),
    Index("corrections_by_key", "name_key"),
    Index("corrections_by_new_key", "new_key"),
    Index("corrections_by_document", "document"),
    Index("corrections_by_fingerprint", "fingerprint"),
)
