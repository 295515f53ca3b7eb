"""The index's tables. A change here needs a migration, and new files in `schemas/`."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

from libner.documents import METADATA_FIELDS

schema = MetaData()

# Sorted by code point on both, whatever the server's locale.
SortedText = Text().with_variant(Text(collation="C"), "postgresql")
LargeInteger = BigInteger().with_variant(Integer, "sqlite")

# `libner.index.restrictions` explains these two.
restricted_places = Table(
    "restricted_places",
    schema,
    Column("path_digest", Text, primary_key=True),
    Column("path", Text, nullable=False),
    Column("origin", Text, nullable=False),
)

restricted_marks = Table(
    "restricted_marks",
    schema,
    Column("mark", Text, primary_key=True),
    Column("origin", Text, primary_key=True),  # a collection's name
    sqlite_with_rowid=False,
)


def _index_where(name: str, condition: str, *columns: str) -> Index:
    """The migrations make it partial on Postgres too. To say so here would load that dialect."""
    return Index(name, *columns, sqlite_where=text(condition))


def _index_where_set(name: str, column: str, condition: str = "") -> Index:
    """Or Postgres would seek the nulls in it."""
    return _index_where(name, condition or f"{column} IS NOT NULL", column)


def _sparse_index(table: str, column: str) -> Index:
    return _index_where_set(f"{table}_by_{column}", column)


def _id_column() -> Column[int]:
    """Writers take turns and number rows themselves, so bulk loads need no sequence."""
    return Column("id", LargeInteger, primary_key=True, autoincrement=False)


def _link(name: str, primary_key: bool = False) -> Column[int]:
    """Another table's id. It is no foreign key: checking those would halve the rate of loading."""
    return Column(name, LargeInteger, nullable=False, primary_key=primary_key)


collections = Table(
    "collections",
    schema,
    _id_column(),
    Column("name", SortedText, nullable=False, unique=True),
    Column("root", Text, nullable=False),
    Column("restricted", Boolean, nullable=False),  # the site shows none of its text
)

files = Table(
    "files",
    schema,
    _id_column(),
    _link("collection_id"),
    Column("path", SortedText, nullable=False),
    Column("path_digest", Text, nullable=False, unique=True),  # Postgres indexes no long path
    # started, indexed, no_text, skipped or failed; in an item also copy, sidecar or packaging
    Column("state", Text, nullable=False),
    Column("message", Text),
    Column("needs_ocr", Boolean, nullable=False),
    Column("parts", JSON(none_as_null=True)),  # other files it is read from: a METS file's pages
    Column("stamp", Text),  # of sizes and times: quick to check. Null has the file read again
    Column("size", LargeInteger, nullable=False),
    Column("digest", Text),  # of content: tells a touched file from a changed one
    Column("settings", Text),  # JSON: the options that shaped its documents
    Column("model", Text),  # null if none of its documents was tagged
    Column("reader_version", Integer),
    _link("run_id"),
    Column("formats", Text),  # of its documents, joined by commas
    Column("link_target", Text),  # its real path, if it is reached through a link
    Column("part_digests", JSON(none_as_null=True)),  # what `digest` would be for each alone
    Column("item", Text),  # a digest of its item's make-up; empty for none, null if not yet known
    Column("stands_in", Text),  # of a copy or sidecar: the public id of the document that stays
    Column("text_digest", Text),  # of a copy
    Column("closed", Boolean),  # true if its item keeps it from the public, or else null
    Column("routes", Text),  # JSON: its languages, each with its model; null if all is English
    Column("unread_members", JSON(none_as_null=True)),  # each one's path in it, size and cause
    Index("files_by_digest", "digest"),
    *(_sparse_index("files", column) for column in ("stands_in", "text_digest", "closed")),
)

# Files that have left the index and had settings or restricted text, in case they return.
departed_files = Table(
    "departed_files",
    schema,
    Column("path_digest", Text, primary_key=True),
    _link("collection_id"),
    Column("path", Text, nullable=False),
    Column("size", LargeInteger, nullable=False),
    Column("digest", Text),
    Column("settings", Text),
    Index("departed_files_by_digest", "digest"),
)

documents = Table(
    "documents",
    schema,
    _id_column(),
    Column("public_id", SortedText, nullable=False, unique=True),
    _link("collection_id"),
    _link("file_id"),
    Column("position", Integer, nullable=False),  # in its file
    Column("record", Text),
    Column("format", SortedText, nullable=False),
    *(Column(name, SortedText) for name in METADATA_FIELDS),
    Column("words", Integer, nullable=False),
    Column("model", Text),  # with backend, null if the document was not tagged
    Column("backend", Text),
    Column("reader_version", Integer, nullable=False),
    _link("run_id"),
    Column("text_digest", Text),
    Column("restricted", Boolean, nullable=False, server_default=false()),  # by place or content
    Column("filing_title", SortedText),  # `libner.index.title_order` makes it
    Column("routes", Text),  # JSON, as `libner.index.routes` has it; null if all is English
    Index("documents_by_file", "file_id", "position"),
    Index("documents_by_text", "text_digest"),
)

# A document's text, in pieces. `libner.index.fulltext` explains the ids and indexes the words.
passages = Table(
    "passages",
    schema,
    _id_column(),
    Column("start_offset", Integer),  # null for the heading, which is not part of the text
    Column("text", Text, nullable=False),
)

pages = Table(
    "pages",
    schema,
    _link("document_id", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("start_offset", Integer, nullable=False),
    Column("number", Integer, nullable=False),
    Column("label", Text),
    Column("image_kind", Text),
    Column("image", Text),
    Column("image_frame", Integer),
    sqlite_with_rowid=False,
)

word_boxes = Table(
    "word_boxes",
    schema,
    _link("document_id", primary_key=True),
    Column("page", Integer, primary_key=True),
    Column("words", Text, nullable=False),  # as `libner.index.word_boxes` packs them
)

# The components of a finding aid.
sections = Table(
    "sections",
    schema,
    _link("document_id", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("start_offset", Integer, nullable=False),
    *(Column(name, Text) for name in ("series", "title", "location", "date", "date_end")),
    sqlite_with_rowid=False,
)

# What a model found in a stretch of text, kept so that the same text is never tagged twice.
taggings = Table(
    "taggings",
    schema,
    Column("digest", Text, primary_key=True),  # of the model and the text
    Column("backend", Text, nullable=False),
    _link("run_id"),
    Column("spans", Text, nullable=False),  # a JSON list of [start, end, type, score]
    Column("document_id", LargeInteger),  # the last to use it
    Column("unused_since", LargeInteger),  # Unix time; set while there is no such document
    Index("taggings_by_use", "document_id", "unused_since"),
)

runs = Table(
    "runs",
    schema,
    _id_column(),
    Column("started", Text, nullable=False),  # ISO, in UTC
    Column("state", Text, nullable=False),  # running, done, out_of_time, stopped, failed or died
    Column("paths", JSON, nullable=False),
    Column("model", Text, nullable=False),  # a bundled name, or a folder
    Column("report", JSON(none_as_null=True)),  # what `annotate --json` prints
    Column("message", Text),
)

# Who or where is meant: a facet value. It has a row only while some mention counts for it.
entities = Table(
    "entities",
    schema,
    _id_column(),
    Column("type", SortedText, nullable=False),
    Column("name_key", SortedText, nullable=False),  # or an identity
    Column("name", SortedText, nullable=False),
    Column("authority", Text),
    Column("mentions", Integer, nullable=False),
    Column("documents", Integer, nullable=False),
    Column("given_name", Text),  # by a curator; shown if `renamed`, or if no document has it
    Column("renamed", Boolean, nullable=False),
    Column("words", SortedText, nullable=False),  # of all its names, each after a space
    Column("about", LargeInteger, nullable=False, server_default=text("0")),
    Column("public_id", SortedText),
    Column("bare_name", Text),  # `name` without the qualifier that tells it from namesakes
    Column("family_key", SortedText),  # namesakes share it
    Column("record", Text),  # JSON
    Column("identity", SortedText),  # of the spellings that gave the record; null if a curator did
    Column("latitude", Double),
    Column("longitude", Double),
    UniqueConstraint("name_key", "type"),
    Index("entities_by_count", "type", "mentions"),
    Index("entities_by_about", "type", "about"),
    _index_where("entities_on_map", "latitude IS NOT NULL", "type", "mentions"),
    _index_where("entities_on_map_by_about", "latitude IS NOT NULL", "type", "about"),
    Index("entities_by_public_id", "public_id"),
    Index("entities_by_family", "family_key"),
)

entity_words = Table(
    "entity_words",
    schema,
    Column("word", SortedText, primary_key=True),
    _link("entity_id", primary_key=True),
    sqlite_with_rowid=False,
)

# Where the id of an entity that is no more leads.
former_ids = Table(
    "former_ids",
    schema,
    Column("public_id", SortedText, primary_key=True),
    Column("type", SortedText, nullable=False),
    Column("key", SortedText, nullable=False),  # a name's, or an identity
    Column("is_kept", Boolean, nullable=False),  # that one has it as its own
    Index("former_ids_by_key", "key"),
)

# A name as documents have it, before any correction. Corrections only move its `entity_id`.
spellings = Table(
    "spellings",
    schema,
    _id_column(),
    Column("type", SortedText, nullable=False),
    Column("spelling", SortedText, nullable=False),
    Column("name_key", SortedText, nullable=False),
    Column("mixed_case", Boolean, nullable=False),
    Column("entity_id", LargeInteger),  # null if the name is blocked, or for hidden mentions
    Column("mentions", Integer, nullable=False),
    Column("short_key", SortedText),  # a short form's own key; `name_key` is then the full name's
    Column("hidden", Boolean, nullable=False),  # hidden mentions have spellings of their own
    Column("identity", SortedText),  # who is meant; null if the name is all that is known
    Column("record", Text),  # JSON: what is known of that one
    Column("is_inferred", Boolean),  # its file gives nothing but the name
    _index_where_set("spellings_by_short_key", "short_key"),
    _index_where_set("spellings_by_identity", "identity"),
    Index("spellings_by_key", "name_key"),
    Index("spellings_by_entity", "entity_id"),
)

mentions = Table(
    "mentions",
    schema,
    _link("document_id", primary_key=True),
    Column("start_offset", Integer, primary_key=True),
    Column("source", Text, primary_key=True),  # model, document or curator
    Column("end_offset", Integer, nullable=False),
    Column("text", Text, nullable=False),
    _link("spelling_id"),
    Column("hidden", Boolean, nullable=False),  # by a correction, which may be undone
    Column("score", Double, nullable=False),
    Column("authority", Text),
    Column("page", Integer),
    Column("page_label", Text),
    Column("boxes", JSON(none_as_null=True)),
    Column("role", Text),  # null for a subject
    Column("is_family", Boolean),
    Column("referent", Integer),  # which of its document's; null until that is identified
    Column("about", Integer),  # its referent's first mention as a subject has all of it
    Column("is_implied", Boolean),  # by the words round another mention
    Column("overruled_authority", Text),  # the file's, while a correction has set it aside
    Index("mentions_by_spelling", "spelling_id"),
    sqlite_with_rowid=False,
)

# Who or where some of a document's mentions mean. It has a row if it has a link or candidates.
referents = Table(
    "referents",
    schema,
    _link("document_id", primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("start_offset", Integer, nullable=False),  # of its first mention
    Column("born", Integer),  # these four are as the file gives them
    Column("died", Integer),
    Column("qualifier", Text),
    Column("uri", Text),
    Column("confidence", Double),
    Column("reason", Text),
    Column("candidates", Text),  # JSON: [URI, name, confidence, reason, perhaps a qualifier] each
    _index_where_set("referents_in_doubt", "document_id", "candidates IS NOT NULL"),
    sqlite_with_rowid=False,
)

# `libner.index.evidence` explains these four.
clues = Table(
    "clues",
    schema,
    _id_column(),  # a digest of the topic's id and the feature
    _link("topic_id"),  # a digest of the topic and its container or collection
    Column("topic", Text, nullable=False),
    Column("feature", Text, nullable=False),
    Column("documents", Integer, nullable=False),
    Column("settled", Integer, nullable=False),  # `documents` when `level` was worked out
    Column("level", Integer, nullable=False),
    Index("clues_by_topic", "topic_id"),
    _index_where_set("clues_unsettled", "id", "documents != settled OR documents = 0"),
)

document_clues = Table(
    "document_clues",
    schema,
    _link("document_id", primary_key=True),
    Column("ids", Text, nullable=False),  # a JSON list
)

consulted = Table(
    "consulted",
    schema,
    _link("document_id", primary_key=True),
    _link("topic_id", primary_key=True),
    Index("consulted_by_topic", "topic_id"),
    sqlite_with_rowid=False,
)

due_documents = Table(
    "due_documents",
    schema,
    _link("document_id", primary_key=True),
    Column("cause", Integer, nullable=False),
)

# One row: the version of the gazetteer and the linkers by which the documents were identified.
linker_version = Table(
    "linker_version", schema, Column("version", Integer, primary_key=True, autoincrement=False)
)

# An entity's visible mentions in one document, summed: what searches and facets count.
occurrences = Table(
    "occurrences",
    schema,
    _link("document_id", primary_key=True),
    _link("entity_id", primary_key=True),
    Column("mentions", Integer, nullable=False),
    Column("score", Double, nullable=False),  # the best of them
    Column("subjects", Integer, nullable=False, server_default=text("0")),  # of the mentions
    Column("about", Integer, nullable=False, server_default=text("0")),  # up to 1000
    Index(
        "occurrences_by_entity",
        "entity_id",
        "document_id",
        "mentions",
        "score",
        "subjects",
        "about",
    ),
    # SQLite would pass over it for the other, if it lacked a column that is asked for.
    _index_where("occurrences_in_passing", "subjects = 0", "entity_id", "document_id", "subjects"),
    sqlite_with_rowid=False,
)

# They take effect in order of id. None refers to a row or an offset, since those do not last.
corrections = Table(
    "corrections",
    schema,
    _id_column(),
    Column("action", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("new_type", Text),
    Column("new_name", Text),
    Column("authority", Text),
    Column("document", SortedText),  # by public id
    Column("text_before", Text),
    Column("text_after", Text),
    Column("occurrence", Integer),  # which one, where the same words recur; counted from 1
    Column("fingerprint", SortedText),  # of the document's text, in case its file is renamed
    Column("collection", Text),
    Column("spelling", Text),
    Column("entity", Text),  # `libner.index.corrections.addresses` explains these two
    Column("new_entity", Text),
    Column("name_key", SortedText),  # null for a rejection, which leaves the name alone
    Column("new_key", SortedText),
    Column("identity", SortedText),
    Column("new_identity", SortedText),
    Column("part", SortedText),  # the identity of the mentions to which it is confined
    Column("made", SortedText, nullable=False),  # ISO, in UTC; the same for those made together
    Index("corrections_by_action", "action", "made"),
    Index("corrections_by_key", "name_key"),
    Index("corrections_by_new_key", "new_key"),
    _index_where_set("corrections_by_identity", "identity"),
    _index_where_set("corrections_by_new_identity", "new_identity"),
    _index_where_set("corrections_by_part", "part"),
    Index("corrections_by_document", "document"),
    Index("corrections_by_fingerprint", "fingerprint"),
)

# Each document and text in which an anchored correction has held: it follows all of them.
rejection_places = Table(
    "rejection_places",
    schema,
    _link("correction_id", primary_key=True),
    Column("made", SortedText, primary_key=True),  # the correction's, which an edit changes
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
    _link("correction_id", primary_key=True),
    Column("made", SortedText, nullable=False),
    Column("content", JSON, nullable=False),  # by the column names of `curate export`
)

# What `undo` took out or put back, for `redo`. It also keeps their ids from being used again.
undone_corrections = Table(
    "undone_corrections",
    schema,
    Column("undone", SortedText, primary_key=True),  # when
    _link("correction_id", primary_key=True),
    Column("is_restored", Boolean, primary_key=True),
    Column("content", JSON, nullable=False),
)

# An authority file, or a reconciliation service.
authority_sources = Table(
    "authority_sources",
    schema,
    _id_column(),
    Column("name", SortedText, nullable=False),  # an absolute path, or a URL
    Column("kind", Text, nullable=False),
    Column("records", LargeInteger, nullable=False),
    Column("digest", Text, nullable=False),  # of its records and their keys
    Column("added", Text, nullable=False),  # ISO, in UTC
)

authority_records = Table(
    "authority_records",
    schema,
    _link("source_id", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("content", Text, nullable=False),  # a JSON list of a `Record`'s fields
    sqlite_with_rowid=False,
)

authority_keys = Table(
    "authority_keys",
    schema,
    _link("hash", primary_key=True),  # of a filing key or of a URI
    _link("source_id", primary_key=True),
    Column("position", Integer, primary_key=True),
    sqlite_with_rowid=False,
)

# What a reconciliation service said of a name, so that it is asked once.
service_answers = Table(
    "service_answers",
    schema,
    Column("service", SortedText, primary_key=True),
    Column("type", SortedText, primary_key=True),
    Column("name", SortedText, primary_key=True),
    Column("records", Text, nullable=False),  # a line for each, as in `authority_records`
    sqlite_with_rowid=False,
)

# `libner.index.held` explains these two.
holding_collections = Table(
    "holding_collections",
    schema,
    Column("collection_id", LargeInteger, primary_key=True, autoincrement=False),
)

held_documents = Table(
    "held_documents",
    schema,
    Column("document_id", LargeInteger, primary_key=True, autoincrement=False),
    Column("content", Text, nullable=False),  # JSON: its mentions, and what only its reader knew
)

# Each file that `--metadata` has named, by its absolute path.
metadata_sheets = Table("metadata_sheets", schema, Column("path", Text, primary_key=True))

# `libner.index.recognised` explains these two.
ocr_settings = Table(
    "ocr_settings",
    schema,
    Column("collection_id", LargeInteger, primary_key=True, autoincrement=False),
    Column("is_on", Boolean, nullable=False),
    Column("language", Text),
    Column("installed", Text),
)

recognised_pages = Table(
    "recognised_pages",
    schema,
    Column("path_digest", Text, primary_key=True),  # of its file, which may not have a row yet
    Column("number", Integer, primary_key=True),
    Column("digest", Text, primary_key=True),  # of the image and of Tesseract's models
    _link("collection_id"),
    _link("run_id"),  # the last to use it
    Column("low_confidence", Integer),  # of 100; null unless it is low
    Column("unused_since", LargeInteger),  # Unix time; set while the file has no such page
    Column("words", Text, nullable=False),  # a line for each, with its box
    Index("recognised_pages_by_digest", "digest"),
    Index("recognised_pages_by_use", "unused_since", "low_confidence"),
)

# The documents of each collection, format, creator, language, year and decade, and the undated.
catalogue_totals = Table(
    "catalogue_totals",
    schema,
    Column("digest", SortedText, primary_key=True),  # of the next two, which may be long
    Column("facet", SortedText, nullable=False),
    Column("value", SortedText, nullable=False),
    Column("documents", Integer, nullable=False),
    Index("catalogue_totals_by_count", "facet", "documents"),
    sqlite_with_rowid=False,
)

# The paths that --tag-english-only was given with, and those inside them for which it was undone.
language_settings = Table(
    "language_settings",
    schema,
    _link("collection_id", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("path", Text, nullable=False),
    Column("english_only", Boolean, nullable=False),
)

# `libner.index.checked` explains it. It refers to no row, since those do not last.
checked_sentences = Table(
    "checked_sentences",
    schema,
    Column("id", SortedText, primary_key=True),  # a digest of its document's text and its place
    Column("checked", SortedText, nullable=False),  # ISO, in UTC
    Column("collection", SortedText, nullable=False),
    Column("document", SortedText, nullable=False),  # by public id
    Column("text_digest", Text),  # of the document
    Column("model", Text),
    Column("content", Text, nullable=False),  # JSON: its text, its context and its source
    Column("found", Text, nullable=False),  # by the model: a JSON list of [start, end, type]
    Column("names", Text),  # the same, by the curator; null if the sentence was passed over
)
