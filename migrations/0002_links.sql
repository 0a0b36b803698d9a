-- +goose Up

-- Package store runs this file, and then fills in what SQL cannot work out:
-- the digests of texts other than thoughts, the tables files and heads, and the new columns of workflows.

PRAGMA user_version = 2;

-- A release knows the formats up to some number. It may use a journal of a later
-- format if that number is at least the one given here. Without a row, it may not.
CREATE TABLE formats (
    format        INTEGER PRIMARY KEY,
    oldest_reader INTEGER NOT NULL,
    oldest_writer INTEGER NOT NULL
) STRICT;
INSERT INTO formats VALUES (2, 2, 2);

-- Derived: entry seq has a link of this type to the entry whose uid is target.
CREATE TABLE links (
    target BLOB NOT NULL,
    type   TEXT NOT NULL,
    seq    INTEGER NOT NULL,
    PRIMARY KEY (target, type, seq)
) STRICT, WITHOUT ROWID;
INSERT INTO links
SELECT target, iif(kind = 'erasure', 'erases', 'supersedes'), seq FROM targets JOIN entries USING (seq);
DROP TABLE targets;

-- The next three tables, like tags, find entries by something in their bodies. SQLite leaves
-- copies of rows in unused space when it splits a page, so an erasure rewrites them. That is
-- why they are narrow tables, and not indexes on entries.

-- An empty tag has no row any more.
DELETE FROM tags WHERE tag = '';

-- Derived: a hash of each text of an entry. The lowest bit is set for its thought, and clear for the others.
CREATE TABLE digests (
    digest INTEGER NOT NULL,
    seq    INTEGER NOT NULL,
    PRIMARY KEY (digest, seq)
) STRICT, WITHOUT ROWID;
INSERT INTO digests SELECT digest, seq FROM entries WHERE digest IS NOT NULL ORDER BY digest, seq;
DROP INDEX entries_by_digest;
ALTER TABLE entries DROP COLUMN digest;

-- Derived: the files that an entry names, without line numbers. The column path holds the file's name,
-- a slash, = if the entry listed the file or ~ if its text names it, and then the path.
CREATE TABLE files (
    path TEXT NOT NULL,
    seq  INTEGER NOT NULL,
    PRIMARY KEY (path, seq)
) STRICT, WITHOUT ROWID;

-- Derived: the commit that was checked out when an entry was written, a space, and the branch.
CREATE TABLE heads (
    head TEXT NOT NULL,
    seq  INTEGER PRIMARY KEY
) STRICT;

-- The stage that the workflow did last, unless a loopback undid it.
ALTER TABLE workflows ADD COLUMN finished TEXT NOT NULL DEFAULT '';
-- The greatest order of its entries. An entry's order is its place among the others, in Unix microseconds.
ALTER TABLE workflows ADD COLUMN last_order INTEGER NOT NULL DEFAULT 0;

-- The tables below are outside the log.

-- The tables that have lost rows to an erasure, and are still to be rewritten.
CREATE TABLE tables_to_rewrite (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- How many bytes of an erased body were its thought. By that, an import knows the call or the section that made it.
CREATE TABLE erased_sizes (
    seq     INTEGER PRIMARY KEY,
    thought INTEGER NOT NULL
) STRICT;

-- Other ids of a project: those of projects that were merged into it, and those that other journals know it by.
-- Envelopes never change, so they keep the old id. The column entries.project has the new one.
CREATE TABLE project_merges (
    merged    BLOB PRIMARY KEY,
    project   BLOB NOT NULL,
    first_seq INTEGER NOT NULL, -- the entries that moved are within these numbers; both are 0 if none did
    last_seq  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- The uids of entries that another journal has erased, and this one has not, or does not have yet.
CREATE TABLE erased_elsewhere (uid BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

-- A server of format 1 checks the format only before it writes, and would misread this one.
-- Each of its reads asks for the table projects or log, so those names now give it an error with advice.
ALTER TABLE projects RENAME TO project_names;
ALTER TABLE log RENAME TO log_origin;
CREATE VIEW log (origin) AS
SELECT NULL WHERE json_extract('{}', 'a newer thinklog has written the file: upgrade thinklog and restart this process');
CREATE VIEW projects (id, name, folded) AS SELECT origin, origin, origin FROM log;
