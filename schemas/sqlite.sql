CREATE TABLE libner_version (
    version_num VARCHAR(32) NOT NULL,
    CONSTRAINT libner_version_pkc PRIMARY KEY (version_num)
);

-- Running upgrade  -> 0001

CREATE TABLE collections (
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    root TEXT NOT NULL,
    restricted BOOLEAN NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (name)
);

CREATE TABLE files (
    id INTEGER NOT NULL,
    collection_id INTEGER NOT NULL,
    path TEXT NOT NULL,
    path_digest TEXT NOT NULL,
    state TEXT NOT NULL,
    message TEXT,
    needs_ocr BOOLEAN NOT NULL,
    parts JSON,
    stamp TEXT,
    size INTEGER NOT NULL,
    digest TEXT,
    settings TEXT,
    model TEXT,
    reader_version INTEGER,
    run_id INTEGER NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (path_digest)
);

CREATE TABLE documents (
    id INTEGER NOT NULL,
    public_id TEXT NOT NULL,
    collection_id INTEGER NOT NULL,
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
    run_id INTEGER NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (public_id)
);

CREATE INDEX documents_by_file ON documents (file_id, position);

CREATE TABLE passages (
    id INTEGER NOT NULL,
    start_offset INTEGER,
    text TEXT NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE pages (
    document_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    start_offset INTEGER NOT NULL,
    number INTEGER NOT NULL,
    label TEXT,
    PRIMARY KEY (document_id, position)
)
 WITHOUT ROWID;

CREATE TABLE taggings (
    digest TEXT NOT NULL,
    backend TEXT NOT NULL,
    run_id INTEGER NOT NULL,
    spans TEXT NOT NULL,
    document_id INTEGER,
    unused_since INTEGER,
    PRIMARY KEY (digest)
);

CREATE INDEX taggings_by_use ON taggings (document_id, unused_since);

CREATE TABLE runs (
    id INTEGER NOT NULL,
    started TEXT NOT NULL,
    state TEXT NOT NULL,
    paths JSON NOT NULL,
    model TEXT NOT NULL,
    report JSON,
    message TEXT,
    PRIMARY KEY (id)
);

CREATE TABLE entities (
    id INTEGER NOT NULL,
    type TEXT NOT NULL,
    name_key TEXT NOT NULL,
    name TEXT NOT NULL,
    authority TEXT,
    mentions INTEGER NOT NULL,
    documents INTEGER NOT NULL,
    given_name TEXT,
    renamed BOOLEAN NOT NULL,
    words TEXT NOT NULL,
    PRIMARY KEY (id),
    UNIQUE (name_key, type)
);

CREATE INDEX entities_by_count ON entities (type, mentions);

CREATE TABLE spellings (
    id INTEGER NOT NULL,
    type TEXT NOT NULL,
    spelling TEXT NOT NULL,
    name_key TEXT NOT NULL,
    mixed_case BOOLEAN NOT NULL,
    entity_id INTEGER,
    mentions INTEGER NOT NULL,
    short_key TEXT,
    hidden BOOLEAN NOT NULL,
    PRIMARY KEY (id)
);

CREATE INDEX spellings_by_short_key ON spellings (short_key) WHERE short_key IS NOT NULL;

CREATE INDEX spellings_by_key ON spellings (name_key);

CREATE INDEX spellings_by_entity ON spellings (entity_id);

CREATE TABLE mentions (
    document_id INTEGER NOT NULL,
    start_offset INTEGER NOT NULL,
    source TEXT NOT NULL,
    end_offset INTEGER NOT NULL,
    text TEXT NOT NULL,
    spelling_id INTEGER NOT NULL,
    hidden BOOLEAN NOT NULL,
    score DOUBLE NOT NULL,
    authority TEXT,
    page INTEGER,
    page_label TEXT,
    boxes JSON,
    PRIMARY KEY (document_id, start_offset, source)
)
 WITHOUT ROWID;

CREATE INDEX mentions_by_spelling ON mentions (spelling_id);

CREATE TABLE occurrences (
    document_id INTEGER NOT NULL,
    entity_id INTEGER NOT NULL,
    mentions INTEGER NOT NULL,
    score DOUBLE NOT NULL,
    PRIMARY KEY (document_id, entity_id)
)
 WITHOUT ROWID;

CREATE INDEX occurrences_by_entity ON occurrences (entity_id, document_id, mentions, score);

CREATE TABLE corrections (
    id INTEGER NOT NULL,
    action TEXT NOT NULL,
    type TEXT NOT NULL,
    name TEXT NOT NULL,
    new_type TEXT,
    new_name TEXT,
    authority TEXT,
    document TEXT,
    text_before TEXT,
    text_after TEXT,
    occurrence INTEGER,
    fingerprint TEXT,
    name_key TEXT,
    new_key TEXT,
    made TEXT NOT NULL,
    PRIMARY KEY (id)
);

CREATE INDEX corrections_by_action ON corrections (action, made);

CREATE INDEX corrections_by_key ON corrections (name_key);

CREATE INDEX corrections_by_new_key ON corrections (new_key);

CREATE INDEX corrections_by_document ON corrections (document);

CREATE INDEX corrections_by_fingerprint ON corrections (fingerprint);

CREATE TABLE rejection_places (
    correction_id INTEGER NOT NULL,
    made TEXT NOT NULL,
    document TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (correction_id, made, document, fingerprint)
);

CREATE INDEX rejection_places_by_document ON rejection_places (document);

CREATE INDEX rejection_places_by_fingerprint ON rejection_places (fingerprint);

CREATE TABLE replaced_corrections (
    replaced TEXT NOT NULL,
    correction_id INTEGER NOT NULL,
    made TEXT NOT NULL,
    content JSON NOT NULL,
    PRIMARY KEY (replaced, correction_id)
);

CREATE VIRTUAL TABLE passage_words USING fts5(words, content='', columnsize=0, tokenize='ascii');

CREATE VIEW view_documents AS
SELECT d.public_id AS document, c.name AS collection, c.restricted, f.path, d.record, d.format,
    d.title, d.container, d.creator, d.date, d.date_end, d.date_text,
    CAST(substr(d.date, 1, 4) AS INTEGER) AS year, d.language, d.identifier, d.url, d.words
FROM documents d
JOIN collections c ON c.id = d.collection_id
JOIN files f ON f.id = d.file_id;

CREATE VIEW view_entities AS
SELECT type, name, authority, mentions, documents FROM entities;

CREATE VIEW view_document_entities AS
SELECT d.public_id AS document, e.type, e.name, o.mentions, o.score
FROM occurrences o
JOIN documents d ON d.id = o.document_id
JOIN entities e ON e.id = o.entity_id;

CREATE VIEW view_mentions AS
SELECT d.public_id AS document, m.start_offset, m.end_offset, m.text, e.type, e.name, m.score,
    m.source, coalesce(m.authority, e.authority) AS authority, m.page, m.page_label
FROM mentions m
JOIN documents d ON d.id = m.document_id
JOIN spellings s ON s.id = m.spelling_id
JOIN entities e ON e.id = s.entity_id
WHERE NOT m.hidden;

CREATE VIEW view_passages AS
SELECT d.public_id AS document, p.start_offset, p.text
FROM documents d
JOIN passages p ON p.id > d.id * 4194304 AND p.id < (d.id + 1) * 4194304
    AND p.id / 4194304 = d.id;

INSERT INTO libner_version (version_num) VALUES ('0001') RETURNING version_num;

-- Running upgrade 0001 -> 0002

ALTER TABLE files ADD COLUMN formats TEXT;

ALTER TABLE files ADD COLUMN link_target TEXT;

ALTER TABLE files ADD COLUMN part_digests JSON;

ALTER TABLE documents ADD COLUMN text_digest TEXT;

ALTER TABLE documents ADD COLUMN restricted BOOLEAN DEFAULT 0 NOT NULL;

ALTER TABLE mentions ADD COLUMN role TEXT;

ALTER TABLE mentions ADD COLUMN is_family BOOLEAN;

CREATE TABLE restricted_places (
    path_digest TEXT NOT NULL,
    path TEXT NOT NULL,
    origin TEXT NOT NULL,
    PRIMARY KEY (path_digest)
);

CREATE TABLE restricted_marks (
    mark TEXT NOT NULL,
    origin TEXT NOT NULL,
    PRIMARY KEY (mark, origin)
)
 WITHOUT ROWID;

CREATE TABLE departed_files (
    path_digest TEXT NOT NULL,
    collection_id INTEGER NOT NULL,
    path TEXT NOT NULL,
    size INTEGER NOT NULL,
    digest TEXT,
    settings TEXT,
    PRIMARY KEY (path_digest)
);

CREATE INDEX departed_files_by_digest ON departed_files (digest);

CREATE INDEX documents_by_text ON documents (text_digest);

CREATE INDEX files_by_digest ON files (digest);

UPDATE files SET formats = (SELECT group_concat(DISTINCT format) FROM documents WHERE file_id = files.id);

INSERT INTO restricted_marks
    SELECT d.text_digest, c.name FROM documents d JOIN collections c ON c.id = d.collection_id
    WHERE c.restricted AND d.text_digest IS NOT NULL
    UNION SELECT f.digest, c.name FROM files f JOIN collections c ON c.id = f.collection_id
    WHERE c.restricted AND f.digest IS NOT NULL;

INSERT INTO restricted_marks
    SELECT d.text_digest, m.origin FROM restricted_marks m
    JOIN files f ON f.digest = m.mark JOIN documents d ON d.file_id = f.id
    EXCEPT SELECT mark, origin FROM restricted_marks;

UPDATE documents SET restricted = TRUE WHERE text_digest IN (SELECT mark FROM restricted_marks);

DROP VIEW view_documents;

CREATE VIEW view_documents AS
SELECT d.public_id AS document, c.name AS collection, c.restricted OR d.restricted AS restricted,
    f.path, d.record, d.format, d.title, d.container, d.creator, d.date, d.date_end, d.date_text,
    CAST(substr(d.date, 1, 4) AS INTEGER) AS year, d.language, d.identifier, d.url, d.words
FROM documents d
JOIN collections c ON c.id = d.collection_id
JOIN files f ON f.id = d.file_id;

UPDATE libner_version SET version_num='0002' WHERE libner_version.version_num = '0001';

-- Running upgrade 0002 -> 0003

INSERT INTO passage_words (passage_words) VALUES ('delete-all');

UPDATE libner_version SET version_num='0003' WHERE libner_version.version_num = '0002';

-- Running upgrade 0003 -> 0004

ALTER TABLE pages ADD COLUMN image_kind TEXT;

ALTER TABLE pages ADD COLUMN image TEXT;

ALTER TABLE pages ADD COLUMN image_frame INTEGER;

CREATE TABLE sections (
    document_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    start_offset INTEGER NOT NULL,
    series TEXT,
    title TEXT,
    location TEXT,
    date TEXT,
    date_end TEXT,
    PRIMARY KEY (document_id, position)
)
 WITHOUT ROWID;

UPDATE libner_version SET version_num='0004' WHERE libner_version.version_num = '0003';

-- Running upgrade 0004 -> 0005

CREATE TABLE ocr_settings (
    collection_id INTEGER NOT NULL,
    is_on BOOLEAN NOT NULL,
    language TEXT,
    installed TEXT,
    PRIMARY KEY (collection_id)
);

CREATE TABLE recognised_pages (
    path_digest TEXT NOT NULL,
    number INTEGER NOT NULL,
    digest TEXT NOT NULL,
    collection_id INTEGER NOT NULL,
    run_id INTEGER NOT NULL,
    low_confidence INTEGER,
    unused_since INTEGER,
    words TEXT NOT NULL,
    PRIMARY KEY (path_digest, number, digest)
);

CREATE INDEX recognised_pages_by_digest ON recognised_pages (digest);

CREATE INDEX recognised_pages_by_use ON recognised_pages (unused_since, low_confidence);

UPDATE libner_version SET version_num='0005' WHERE libner_version.version_num = '0004';

-- Running upgrade 0005 -> 0006

ALTER TABLE files ADD COLUMN item TEXT;

ALTER TABLE files ADD COLUMN stands_in TEXT;

CREATE INDEX files_by_stands_in ON files (stands_in) WHERE stands_in IS NOT NULL;

ALTER TABLE files ADD COLUMN text_digest TEXT;

CREATE INDEX files_by_text_digest ON files (text_digest) WHERE text_digest IS NOT NULL;

ALTER TABLE files ADD COLUMN closed BOOLEAN;

CREATE INDEX files_by_closed ON files (closed) WHERE closed IS NOT NULL;

CREATE TABLE holding_collections (
    collection_id INTEGER NOT NULL,
    PRIMARY KEY (collection_id)
);

INSERT INTO holding_collections SELECT id FROM collections;

CREATE TABLE held_documents (
    document_id INTEGER NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (document_id)
);

CREATE TABLE metadata_sheets (
    path TEXT NOT NULL,
    PRIMARY KEY (path)
);

UPDATE libner_version SET version_num='0006' WHERE libner_version.version_num = '0005';

-- Running upgrade 0006 -> 0007

CREATE TABLE authority_sources (
    id INTEGER NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    records INTEGER NOT NULL,
    digest TEXT NOT NULL,
    added TEXT NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE authority_records (
    source_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (source_id, position)
)
 WITHOUT ROWID;

CREATE TABLE authority_keys (
    hash INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (hash, source_id, position)
)
 WITHOUT ROWID;

CREATE TABLE service_answers (
    service TEXT NOT NULL,
    type TEXT NOT NULL,
    name TEXT NOT NULL,
    records TEXT NOT NULL,
    PRIMARY KEY (service, type, name)
)
 WITHOUT ROWID;

UPDATE libner_version SET version_num='0007' WHERE libner_version.version_num = '0006';

-- Running upgrade 0007 -> 0008

CREATE TABLE former_ids (
    public_id TEXT NOT NULL,
    type TEXT NOT NULL,
    "key" TEXT NOT NULL,
    is_kept BOOLEAN NOT NULL,
    PRIMARY KEY (public_id)
);

CREATE TABLE referents (
    document_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    start_offset INTEGER NOT NULL,
    born INTEGER,
    died INTEGER,
    qualifier TEXT,
    uri TEXT,
    confidence DOUBLE,
    reason TEXT,
    candidates TEXT,
    PRIMARY KEY (document_id, number)
)
 WITHOUT ROWID;

CREATE TABLE clues (
    id INTEGER NOT NULL,
    topic_id INTEGER NOT NULL,
    topic TEXT NOT NULL,
    feature TEXT NOT NULL,
    documents INTEGER NOT NULL,
    settled INTEGER NOT NULL,
    level INTEGER NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE document_clues (
    document_id INTEGER NOT NULL,
    ids TEXT NOT NULL,
    PRIMARY KEY (document_id)
);

CREATE TABLE consulted (
    document_id INTEGER NOT NULL,
    topic_id INTEGER NOT NULL,
    PRIMARY KEY (document_id, topic_id)
)
 WITHOUT ROWID;

CREATE TABLE due_documents (
    document_id INTEGER NOT NULL,
    cause INTEGER NOT NULL,
    PRIMARY KEY (document_id)
);

CREATE TABLE linker_version (
    version INTEGER NOT NULL,
    PRIMARY KEY (version)
);

ALTER TABLE spellings ADD COLUMN identity TEXT;

ALTER TABLE spellings ADD COLUMN record TEXT;

ALTER TABLE mentions ADD COLUMN referent INTEGER;

ALTER TABLE mentions ADD COLUMN about INTEGER;

ALTER TABLE mentions ADD COLUMN is_implied BOOLEAN;

ALTER TABLE entities ADD COLUMN public_id TEXT;

ALTER TABLE entities ADD COLUMN bare_name TEXT;

ALTER TABLE entities ADD COLUMN family_key TEXT;

ALTER TABLE entities ADD COLUMN record TEXT;

ALTER TABLE entities ADD COLUMN identity TEXT;

ALTER TABLE entities ADD COLUMN latitude DOUBLE;

ALTER TABLE entities ADD COLUMN longitude DOUBLE;

ALTER TABLE corrections ADD COLUMN collection TEXT;

ALTER TABLE corrections ADD COLUMN spelling TEXT;

ALTER TABLE corrections ADD COLUMN entity TEXT;

ALTER TABLE corrections ADD COLUMN new_entity TEXT;

ALTER TABLE corrections ADD COLUMN identity TEXT;

ALTER TABLE corrections ADD COLUMN new_identity TEXT;

ALTER TABLE corrections ADD COLUMN part TEXT;

ALTER TABLE entities ADD COLUMN about INTEGER DEFAULT 0 NOT NULL;

ALTER TABLE occurrences ADD COLUMN subjects INTEGER DEFAULT 0 NOT NULL;

ALTER TABLE occurrences ADD COLUMN about INTEGER DEFAULT 0 NOT NULL;

DROP INDEX occurrences_by_entity;

UPDATE occurrences SET subjects = mentions, about = CASE WHEN mentions < 10 THEN 100 * mentions ELSE 1000 END;

INSERT INTO due_documents SELECT id, 0 FROM documents;

CREATE INDEX occurrences_by_entity ON occurrences (entity_id, document_id, mentions, score, subjects, about);

CREATE INDEX entities_by_public_id ON entities (public_id);

CREATE INDEX entities_by_family ON entities (family_key);

CREATE INDEX former_ids_by_key ON former_ids ("key");

CREATE INDEX clues_by_topic ON clues (topic_id);

CREATE INDEX consulted_by_topic ON consulted (topic_id);

CREATE INDEX clues_unsettled ON clues (id) WHERE documents != settled OR documents = 0;

CREATE INDEX referents_in_doubt ON referents (document_id) WHERE candidates IS NOT NULL;

CREATE INDEX spellings_by_identity ON spellings (identity) WHERE identity IS NOT NULL;

CREATE INDEX corrections_by_identity ON corrections (identity) WHERE identity IS NOT NULL;

CREATE INDEX corrections_by_new_identity ON corrections (new_identity) WHERE new_identity IS NOT NULL;

CREATE INDEX corrections_by_part ON corrections (part) WHERE part IS NOT NULL;

UPDATE entities SET about =
    (SELECT coalesce(sum(about), 0) FROM occurrences WHERE entity_id = entities.id);

CREATE INDEX entities_by_about ON entities (type, about);

DROP VIEW view_entities;

CREATE VIEW view_entities AS
SELECT type, name, authority, mentions, documents, public_id AS entity,
    about, latitude, longitude
FROM entities;

DROP VIEW view_document_entities;

CREATE VIEW view_document_entities AS
SELECT d.public_id AS document, e.type, e.name, o.mentions,
    o.score, e.public_id AS entity, o.about
FROM occurrences o
JOIN documents d ON d.id = o.document_id
JOIN entities e ON e.id = o.entity_id;

DROP VIEW view_mentions;

CREATE VIEW view_mentions AS
SELECT d.public_id AS document, m.start_offset, m.end_offset, m.text,
    e.type, e.name, m.score, m.source, coalesce(m.authority, e.authority) AS authority,
    m.page, m.page_label, e.public_id AS entity, coalesce(m.role, 'subject') AS role
FROM mentions m
JOIN documents d ON d.id = m.document_id
JOIN spellings s ON s.id = m.spelling_id
JOIN entities e ON e.id = s.entity_id
WHERE NOT m.hidden;

UPDATE libner_version SET version_num='0008' WHERE libner_version.version_num = '0007';

-- Running upgrade 0008 -> 0009

CREATE TABLE catalogue_totals (
    digest TEXT NOT NULL,
    facet TEXT NOT NULL,
    value TEXT NOT NULL,
    documents INTEGER NOT NULL,
    PRIMARY KEY (digest)
)
 WITHOUT ROWID;

CREATE INDEX catalogue_totals_by_count ON catalogue_totals (facet, documents);

CREATE INDEX entities_on_map ON entities (type, mentions) WHERE latitude IS NOT NULL;

CREATE INDEX entities_on_map_by_about ON entities (type, about) WHERE latitude IS NOT NULL;

CREATE INDEX occurrences_in_passing ON occurrences (entity_id, document_id, subjects) WHERE subjects = 0;

UPDATE libner_version SET version_num='0009' WHERE libner_version.version_num = '0008';

-- Running upgrade 0009 -> 0010

CREATE TABLE undone_corrections (
    undone TEXT NOT NULL,
    correction_id INTEGER NOT NULL,
    is_restored BOOLEAN NOT NULL,
    content JSON NOT NULL,
    PRIMARY KEY (undone, correction_id, is_restored)
);

UPDATE libner_version SET version_num='0010' WHERE libner_version.version_num = '0009';

-- Running upgrade 0010 -> 0011

CREATE TABLE entity_words (
    word TEXT NOT NULL,
    entity_id INTEGER NOT NULL,
    PRIMARY KEY (word, entity_id)
)
 WITHOUT ROWID;

ALTER TABLE documents ADD COLUMN filing_title TEXT;

UPDATE entities SET words = '';

DELETE FROM catalogue_totals;

UPDATE libner_version SET version_num='0011' WHERE libner_version.version_num = '0010';

-- Running upgrade 0011 -> 0013

CREATE TABLE word_boxes (
    document_id INTEGER NOT NULL,
    page INTEGER NOT NULL,
    words TEXT NOT NULL,
    PRIMARY KEY (document_id, page)
);

UPDATE libner_version SET version_num='0013' WHERE libner_version.version_num = '0011';

-- Running upgrade 0013 -> 0014

ALTER TABLE files ADD COLUMN routes TEXT;

ALTER TABLE documents ADD COLUMN routes TEXT;

CREATE TABLE language_settings (
    collection_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    path TEXT NOT NULL,
    english_only BOOLEAN NOT NULL,
    PRIMARY KEY (collection_id, position)
);

UPDATE documents
SET routes = '[[0,"' || CASE WHEN ',' || language || ',' LIKE '%,en,%' OR ',' || language || ',' LIKE '%,enm,%' OR ',' || language || ',' LIKE '%,mul,%' OR language IS NULL THEN 'und' ELSE language END
    || '",' || coalesce('"' || model || '"', 'null') || ']]'
WHERE model IS NULL OR (
    NOT (',' || language || ',' LIKE '%,en,%' OR ',' || language || ',' LIKE '%,enm,%' OR ',' || language || ',' LIKE '%,mul,%') AND format NOT IN ('marc', 'mods', 'dc', 'ead')
    AND file_id IN (SELECT id FROM files WHERE settings LIKE '%"all_languages"%')
);

UPDATE files SET routes = '[' || substr(coalesce(CASE WHEN id IN (SELECT file_id FROM documents WHERE model IS NULL)
        THEN ',["und",' || 'null' || ']' END, '') || coalesce(CASE WHEN id IN (SELECT file_id FROM documents WHERE routes IS NOT NULL AND model IS NOT NULL)
        THEN ',["und",' || '"' || model || '"' || ']' END, '') || coalesce(CASE WHEN id IN (SELECT file_id FROM documents WHERE routes IS NULL)
        THEN ',["en",' || '"' || model || '"' || ']' END, '') || coalesce(CASE WHEN id IN (SELECT file_id FROM documents WHERE routes IS NULL AND language IS NULL)
        THEN ',["*",' || '"' || model || '"' || ']' END, ''), 2) || ']'
WHERE id IN (SELECT file_id FROM documents WHERE routes IS NOT NULL OR language IS NULL);

UPDATE libner_version SET version_num='0014' WHERE libner_version.version_num = '0013';

-- Running upgrade 0014 -> 0015

CREATE TABLE checked_sentences (
    id TEXT NOT NULL,
    checked TEXT NOT NULL,
    collection TEXT NOT NULL,
    document TEXT NOT NULL,
    text_digest TEXT,
    model TEXT,
    content TEXT NOT NULL,
    found TEXT NOT NULL,
    names TEXT,
    PRIMARY KEY (id)
);

UPDATE libner_version SET version_num='0015' WHERE libner_version.version_num = '0014';

-- Running upgrade 0015 -> 0016

ALTER TABLE spellings ADD COLUMN is_inferred BOOLEAN;

ALTER TABLE mentions ADD COLUMN overruled_authority TEXT;

UPDATE libner_version SET version_num='0016' WHERE libner_version.version_num = '0015';

-- Running upgrade 0016 -> 0017

ALTER TABLE files ADD COLUMN unread_members JSON;

UPDATE libner_version SET version_num='0017' WHERE libner_version.version_num = '0016';
