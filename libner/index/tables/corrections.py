"""What curators have corrected."""

from sqlalchemy import JSON, Column, Index, Integer, Table, Text

from libner.index.tables.columns import SortedText, id_column, link, schema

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

# Each document and text in which a rejection has found its mention: it follows all of them.
rejection_places = Table(
    "rejection_places",
    schema,
    link("correction_id", primary_key=True),
    Column("made", SortedText, primary_key=True),  # the correction's, since ids are used again
    Column("document", SortedText, primary_key=True),
    Column("fingerprint", SortedText, primary_key=True),
    Index("rejection_places_by_document", "document"),
    Index("rejection_places_by_fingerprint", "fingerprint"),
)

# What an import changed or removed, for `undo` to put back.
replaced_corrections = Table(
    "replaced_corrections",
    schema,
    Column("replaced", SortedText, primary_key=True),  # the `made` of that import
    link("correction_id", primary_key=True),
    Column("made", SortedText, nullable=False),
    Column("content", JSON, nullable=False),  # by the column names of `curate export`
)
