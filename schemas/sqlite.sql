-- A libner index, as its migrations make it. docs/index.md explains the tables.

CREATE TABLE libner_version (
    version_num VARCHAR(32) NOT NULL,
    CONSTRAINT libner_version_pkc PRIMARY KEY (version_num)
);

CREATE TABLE collections (
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    root TEXT NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (name),
    UNIQUE (root)
);

CREATE TABLE entities (
    id INTEGER NOT NULL,
    type TEXT NOT NULL,
    name_key TEXT NOT NULL,
    name TEXT NOT NULL,
    mentions INTEGER NOT NULL,
    documents INTEGER NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (name_key, type)
);

CREATE INDEX entities_by_count ON entities (type, mentions);

CREATE TABLE files (
    id INTEGER NOT NULL,
    collection_id INTEGER NOT NULL,
    path TEXT NOT NULL,
    state TEXT NOT NULL,
    message TEXT,
    parts JSON,
    stamp TEXT,
    digest TEXT,
    settings TEXT,
    made_by TEXT,
    PRIMARY KEY (id),
    FOREIGN KEY(collection_id) REFERENCES collections (id) ON DELETE CASCADE,
    UNIQUE (collection_id, path)
);

CREATE TABLE spellings (
    entity_id INTEGER NOT NULL,
    spelling TEXT NOT NULL,
    mixed_case BOOLEAN NOT NULL,
    mentions INTEGER NOT NULL,
    PRIMARY KEY (entity_id, spelling),
    FOREIGN KEY(entity_id) REFERENCES entities (id) ON DELETE CASCADE
);

CREATE TABLE documents (
    id INTEGER NOT NULL,
    public_id TEXT NOT NULL,
    file_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    record TEXT,
    format TEXT NOT NULL,
    title TEXT,
    container TEXT,
    creator TEXT,
    date TEXT,
    date_end TEXT,
    date_text TEXT,
    language TEXT,
    identifier TEXT,
    url TEXT,
    words INTEGER NOT NULL,
    model TEXT,
    backend TEXT,
    reader_version INTEGER NOT NULL,
    tagging_digest TEXT,
    run TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(file_id) REFERENCES files (id) ON DELETE CASCADE,
    UNIQUE (public_id)
);

CREATE INDEX documents_by_file ON documents (file_id, position);

CREATE INDEX documents_by_tagging ON documents (tagging_digest);

CREATE TABLE mentions (
    document_id INTEGER NOT NULL,
    start_offset INTEGER NOT NULL,
    end_offset INTEGER NOT NULL,
    text TEXT NOT NULL,
    type TEXT NOT NULL,
    entity_id INTEGER NOT NULL,
    spelling TEXT NOT NULL,
    score FLOAT NOT NULL,
    source TEXT NOT NULL,
    authority TEXT,
    page INTEGER,
    page_label TEXT,
    boxes JSON,
    PRIMARY KEY (document_id, start_offset),
    FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE,
    FOREIGN KEY(entity_id) REFERENCES entities (id)
);

CREATE INDEX mentions_by_entity ON mentions (entity_id, document_id);

CREATE TABLE pages (
    document_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    start_offset INTEGER NOT NULL,
    number INTEGER NOT NULL,
    label TEXT,
    PRIMARY KEY (document_id, position),
    FOREIGN KEY(document_id) REFERENCES documents (id) ON DELETE CASCADE
);
