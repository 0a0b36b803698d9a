-- +goose Up

PRAGMA application_id = 1414024263; -- "THLG"
PRAGMA user_version = 1;

-- The name of this log in checkpoints. One row.
CREATE TABLE log (origin TEXT NOT NULL) STRICT;
INSERT INTO log VALUES ('thinklog/' || lower(hex(randomblob(16))));

-- envelope is a leaf of the Merkle log, in the encoding of docs/formats.md.
-- hashes is the leaf's hash, then that of each subtree which the leaf completes.
-- The columns after those are derived from the envelope and the body.
CREATE TABLE entries (
    seq      INTEGER PRIMARY KEY,
    envelope BLOB NOT NULL,
    hashes   BLOB NOT NULL,
    uid      BLOB NOT NULL UNIQUE,
    kind     TEXT NOT NULL,
    time     INTEGER NOT NULL, -- Unix microseconds; the claimed time of an imported entry
    project  BLOB NOT NULL,
    session  BLOB,
    workflow BLOB,
    digest   INTEGER,          -- of the thought without its white space
    decision INTEGER NOT NULL,
    erased   INTEGER NOT NULL
) STRICT;
CREATE INDEX entries_by_project ON entries (project, time);
CREATE INDEX entries_by_time ON entries (time);
CREATE INDEX entries_by_session ON entries (session) WHERE session IS NOT NULL;
CREATE INDEX entries_by_workflow ON entries (workflow) WHERE workflow IS NOT NULL;
CREATE INDEX entries_by_digest ON entries (digest) WHERE digest IS NOT NULL;
CREATE INDEX decisions ON entries (project, time) WHERE decision;
CREATE INDEX erased_entries ON entries (seq) WHERE erased;
CREATE INDEX erased_by_time ON entries (time) WHERE erased;
CREATE INDEX erasures ON entries (seq) WHERE kind = 'erasure';

-- +goose StatementBegin
CREATE TRIGGER envelopes_never_change BEFORE UPDATE OF seq, envelope, hashes ON entries
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
-- +goose StatementEnd
-- +goose StatementBegin
CREATE TRIGGER envelopes_never_go BEFORE DELETE ON entries
BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
-- +goose StatementEnd

-- Erasing fills both blobs with zeros and keeps their size. A row that shrank or
-- went would make SQLite move its neighbours and leave copies of them in free
-- space, out of reach of a later erasure. Triggers and foreign keys on this table
-- would have the same effect.
CREATE TABLE bodies (
    seq  INTEGER PRIMARY KEY,
    salt BLOB NOT NULL,
    body BLOB NOT NULL
) STRICT;

-- Derived: entry seq supersedes or erases the entry whose uid is target.
CREATE TABLE targets (
    target BLOB NOT NULL,
    seq    INTEGER NOT NULL,
    PRIMARY KEY (target, seq)
) STRICT, WITHOUT ROWID;

-- Derived: tags in lower case.
CREATE TABLE tags (
    tag TEXT NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (tag, seq)
) STRICT, WITHOUT ROWID;

-- Derived: a session's share of one project. The names are those of its latest entry that is not erased.
CREATE TABLE sessions (
    id        BLOB NOT NULL,
    project   BLOB NOT NULL,
    name      TEXT NOT NULL,
    author    TEXT NOT NULL,
    client    TEXT NOT NULL,
    first_seq INTEGER NOT NULL,
    entries   INTEGER NOT NULL,
    last_time INTEGER NOT NULL,
    PRIMARY KEY (id, project)
) STRICT, WITHOUT ROWID;
CREATE INDEX sessions_by_name ON sessions (name);
CREATE INDEX sessions_by_time ON sessions (last_time);

-- Derived: where each workflow stands after its last accepted step.
CREATE TABLE workflows (
    first_seq     INTEGER PRIMARY KEY,
    id            BLOB NOT NULL UNIQUE,
    project       BLOB NOT NULL,
    first_session BLOB,
    last_session  BLOB,
    last_step     INTEGER NOT NULL,
    last_time     INTEGER NOT NULL,
    steps         INTEGER NOT NULL,
    number        INTEGER NOT NULL,
    status        TEXT NOT NULL,
    due           TEXT NOT NULL
) STRICT;
CREATE INDEX workflows_by_time ON workflows (last_time);
CREATE INDEX workflows_by_project ON workflows (project, last_time);
CREATE INDEX workflows_by_first_session ON workflows (first_session);
CREATE INDEX workflows_by_last_session ON workflows (last_session);

-- The tables below are outside the log.

CREATE TABLE projects (
    id     BLOB PRIMARY KEY,
    name   TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE
) STRICT, WITHOUT ROWID;

-- What a project is recognised by: its paths, its remotes and marks of its repositories.
CREATE TABLE project_keys (
    key     TEXT NOT NULL,
    project BLOB NOT NULL,
    path    TEXT NOT NULL, -- the folder in which the key was last seen
    PRIMARY KEY (key, project)
) STRICT, WITHOUT ROWID;

CREATE TABLE tokens (
    name      TEXT PRIMARY KEY,
    hash      BLOB NOT NULL UNIQUE, -- SHA-256 of the secret
    projects  BLOB NOT NULL,        -- project ids end to end; empty for all projects
    read_only INTEGER NOT NULL,
    created   INTEGER NOT NULL
) STRICT;
