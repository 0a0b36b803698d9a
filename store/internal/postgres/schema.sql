-- The journal in format 2. Package migrations describes the tables; each has the same columns here, in the same order.
-- Text is bytea, so that it holds any bytes and sorts as in SQLite, whatever the database's encoding and collation.

-- One row. Every writer locks it first, which is what numbers the entries without gaps.
-- A release may read, or write, if it knows the format that is given here for that.
CREATE TABLE journal_format (format bigint NOT NULL, oldest_reader bigint NOT NULL, oldest_writer bigint NOT NULL);
INSERT INTO journal_format VALUES (2, 2, 2);

CREATE TABLE log_origin (origin bytea NOT NULL);
INSERT INTO log_origin VALUES (convert_to('thinklog/' || replace(gen_random_uuid()::text, '-', ''), 'UTF8'));

CREATE TABLE entries (
    seq      bigint PRIMARY KEY,
    envelope bytea NOT NULL,
    hashes   bytea NOT NULL,
    uid      bytea NOT NULL UNIQUE,
    kind     bytea NOT NULL,
    time     bigint NOT NULL,
    project  bytea NOT NULL,
    session  bytea,
    workflow bytea,
    decision boolean NOT NULL,
    erased   boolean NOT NULL
);
CREATE INDEX entries_by_project ON entries (project, time, seq);
CREATE INDEX entries_by_time ON entries (time, seq);
CREATE INDEX entries_by_session ON entries (session, seq) WHERE session IS NOT NULL;
CREATE INDEX entries_by_workflow ON entries (workflow, seq) WHERE workflow IS NOT NULL;
CREATE INDEX decisions ON entries (project, time, seq) WHERE decision;
CREATE INDEX erased_entries ON entries (seq) WHERE erased;
CREATE INDEX erased_by_time ON entries (time) WHERE erased;
CREATE INDEX erasures ON entries (seq) WHERE kind = 'erasure';

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('thinklog.restoring', true) = 'on' THEN RETURN NULL; END IF;
    RAISE 'the journal is append-only';
END $$;
CREATE TRIGGER envelopes_never_change BEFORE UPDATE OF seq, envelope, hashes OR DELETE OR TRUNCATE ON entries
EXECUTE FUNCTION refuse_change();

CREATE TABLE bodies (seq bigint PRIMARY KEY, salt bytea NOT NULL, body bytea NOT NULL);

CREATE TABLE links (target bytea, type bytea, seq bigint, PRIMARY KEY (target, type, seq));
CREATE TABLE tags (tag bytea, seq bigint, PRIMARY KEY (tag, seq));
CREATE TABLE digests (digest bigint, seq bigint, PRIMARY KEY (digest, seq));
CREATE TABLE heads (head bytea NOT NULL, seq bigint PRIMARY KEY);

-- A path can be too long for a B-tree, so the index has only its start.
CREATE TABLE files (path bytea NOT NULL, seq bigint NOT NULL);
CREATE INDEX files_by_path ON files (substr(path, 1, 512));
CREATE INDEX files_by_seq ON files (seq);
CREATE FUNCTION path_within(path bytea, low bytea, high bytea) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN substr(path, 1, 512) BETWEEN substr(low, 1, 512) AND substr(high, 1, 512) AND path >= low AND path < high;

CREATE TABLE sessions (
    id        bytea,
    project   bytea,
    name      bytea NOT NULL,
    author    bytea NOT NULL,
    client    bytea NOT NULL,
    first_seq bigint NOT NULL,
    entries   bigint NOT NULL,
    last_time bigint NOT NULL,
    PRIMARY KEY (id, project)
);
CREATE INDEX sessions_by_name ON sessions (name);
CREATE INDEX sessions_by_time ON sessions (last_time);

CREATE TABLE workflows (
    first_seq     bigint PRIMARY KEY,
    id            bytea NOT NULL UNIQUE,
    project       bytea NOT NULL,
    first_session bytea,
    last_session  bytea,
    last_step     bigint NOT NULL,
    last_time     bigint NOT NULL,
    steps         bigint NOT NULL,
    number        bigint NOT NULL,
    status        bytea NOT NULL,
    due           bytea NOT NULL,
    finished      bytea NOT NULL,
    last_order    bigint NOT NULL
);
CREATE INDEX workflows_by_time ON workflows (last_time);
CREATE INDEX workflows_by_project ON workflows (project, last_time);
CREATE INDEX workflows_by_first_session ON workflows (first_session);
CREATE INDEX workflows_by_last_session ON workflows (last_session);

CREATE TABLE project_names (id bytea PRIMARY KEY, name bytea NOT NULL, folded bytea NOT NULL UNIQUE);
CREATE TABLE project_merges (merged bytea PRIMARY KEY, project bytea NOT NULL, first_seq bigint NOT NULL, last_seq bigint NOT NULL);

-- A key can be too long for a B-tree too.
CREATE TABLE project_keys (key bytea NOT NULL, project bytea NOT NULL, path bytea NOT NULL);
CREATE UNIQUE INDEX project_keys_by_project ON project_keys (project, sha256(key));
CREATE INDEX project_keys_by_key ON project_keys USING hash (key);

CREATE TABLE tokens (name bytea PRIMARY KEY, hash bytea NOT NULL UNIQUE, projects bytea NOT NULL, read_only boolean NOT NULL, created bigint NOT NULL);
CREATE TABLE erased_sizes (seq bigint PRIMARY KEY, thought bigint NOT NULL);
CREATE TABLE erased_elsewhere (uid bytea PRIMARY KEY);

-- The tables below are what hosts share beside the journal. A backup holds none of them.

-- A random number for each recent commit, by which a writer that lost the reply learns whether it happened.
CREATE TABLE commits (id bigint PRIMARY KEY, time timestamptz NOT NULL DEFAULT now());
CREATE INDEX commits_by_time ON commits (time);

-- Sign-ins and MCP sessions. id and owner are hashes, and expires is in Unix microseconds.
CREATE TABLE passes (id bytea PRIMARY KEY, owner bytea NOT NULL, sealed bytea NOT NULL, expires bigint NOT NULL);
CREATE INDEX passes_by_owner ON passes (owner, expires);
CREATE INDEX passes_by_expiry ON passes (expires);

-- What a model made of an entry whose text has this digest.
CREATE TABLE vectors (seq bigint, model bytea, digest bigint NOT NULL, data bytea NOT NULL, PRIMARY KEY (seq, model));
CREATE FUNCTION erase_vectors() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM thinklog.vectors WHERE seq = NEW.seq;
    RETURN NULL;
END $$;
CREATE TRIGGER vectors_go_with_their_text AFTER UPDATE OF erased ON entries FOR EACH ROW EXECUTE FUNCTION erase_vectors();

-- ANALYZE would keep samples of these, which an erasure could not reach.
ALTER TABLE bodies ALTER salt SET STATISTICS 0, ALTER body SET STATISTICS 0;
ALTER TABLE tags ALTER tag SET STATISTICS 0;
ALTER TABLE digests ALTER digest SET STATISTICS 0;
ALTER TABLE heads ALTER head SET STATISTICS 0;
ALTER TABLE files ALTER path SET STATISTICS 0;
ALTER INDEX files_by_path ALTER 1 SET STATISTICS 0;
ALTER TABLE sessions ALTER name SET STATISTICS 0, ALTER author SET STATISTICS 0, ALTER client SET STATISTICS 0;
ALTER TABLE project_names ALTER name SET STATISTICS 0, ALTER folded SET STATISTICS 0;
ALTER TABLE project_keys ALTER key SET STATISTICS 0, ALTER path SET STATISTICS 0;
ALTER INDEX project_keys_by_project ALTER 2 SET STATISTICS 0;
ALTER TABLE vectors ALTER digest SET STATISTICS 0, ALTER data SET STATISTICS 0;

-- The functions of SQLite that the queries use.
CREATE FUNCTION instr(whole bytea, part bytea) RETURNS integer LANGUAGE sql IMMUTABLE RETURN position(part IN whole);
CREATE FUNCTION hex(bytes bytea) RETURNS text LANGUAGE sql IMMUTABLE RETURN upper(encode(bytes, 'hex'));
CREATE FUNCTION zeroblob(size integer) RETURNS bytea LANGUAGE sql IMMUTABLE RETURN decode(repeat('00', size), 'hex');
