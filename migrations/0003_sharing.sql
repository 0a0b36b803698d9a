-- +goose Up

PRAGMA user_version = 3;

-- A sync of format 2 would pass on erasures that are meant for this machine only, so that release may not even read.
INSERT INTO formats VALUES (3, 3, 3);

-- Derived: what the rest of its project says of an entry, as store.Standing describes it. Package store fills it in after this file.
-- An entry has a row only if it has a role, replaces another, or is replaced or reported on.
-- The role of an erased entry is the one thing here that cannot be worked out again.
CREATE TABLE standing (
    seq           INTEGER PRIMARY KEY,
    project       BLOB NOT NULL,
    time          INTEGER NOT NULL, -- the entry's or, for a dead end, that of the report
    role          TEXT NOT NULL,
    holds         TEXT NOT NULL,
    replaces      BLOB,             -- this and the two other lists are entry numbers, as varints
    superseded_by BLOB,
    replaced_in   INTEGER NOT NULL,
    reported_in   BLOB,
    outcome       TEXT NOT NULL,
    outcome_in    INTEGER NOT NULL,
    retracted_in  INTEGER NOT NULL,
    noted_in      INTEGER NOT NULL
) STRICT;
CREATE INDEX what_holds ON standing (holds, project, time);
CREATE INDEX roles_with_a_tag ON standing (role) WHERE role NOT IN ('', 'decision');

-- Turns and commits are counted apart from the other entries.
CREATE INDEX captured ON entries (kind, project, time) WHERE kind = 'turn' OR kind = 'commit';

-- Derived: when each thought that has such a time expires, in Unix microseconds.
CREATE TABLE expiries (expiry INTEGER NOT NULL, seq INTEGER PRIMARY KEY) STRICT;

CREATE INDEX pins ON links (seq) WHERE type = 'pins';
CREATE INDEX replacements ON standing (project, time) WHERE replaces IS NOT NULL;

-- The tables below are outside the log.

-- What distilling has read, and what it has added. An entry that has no row, or an undone one, may be pending.
CREATE TABLE distilled (
    seq    INTEGER PRIMARY KEY,
    runner INTEGER NOT NULL, -- a checksum of the name of the user who ran it
    run    INTEGER NOT NULL, -- when that began, in Unix microseconds; 0 if it can no longer be undone
    added  INTEGER NOT NULL,
    undone INTEGER NOT NULL
) STRICT;
CREATE INDEX distilled_by_run ON distilled (runner, run);

-- For each block of 256 entries in which a thought has gained or lost a note: the journal's size when that last happened.
-- It tells the index which shards to build again.
CREATE TABLE revisions (block INTEGER PRIMARY KEY, size INTEGER NOT NULL) STRICT;
CREATE INDEX latest_revision ON revisions (size);

-- The folders in which a project is worked on. An entry's envelope names the working copy that it was written in,
-- and project_merges leads from that to the project. So a working copy can leave a project and take its entries along.
CREATE TABLE working_copies (
    id       BLOB PRIMARY KEY,
    project  BLOB NOT NULL,
    path     TEXT NOT NULL,
    mark     TEXT NOT NULL, -- tells the folder from another at the same path; empty if nothing does
    start    TEXT NOT NULL, -- a hash of the first thing that happened in its repository, or empty
    born     TEXT NOT NULL, -- tells its repository from a copy of that; empty if nothing does
    remote   TEXT NOT NULL, -- as it was last seen; empty if there was none, or if that is not known
    detached INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX working_copies_by_project ON working_copies (project);
CREATE INDEX working_copies_by_path ON working_copies (path);
CREATE INDEX working_copies_by_mark ON working_copies (mark);

CREATE INDEX project_keys_by_project ON project_keys (project);

-- Format 2 kept folders and their marks among the keys.
INSERT INTO working_copies
SELECT randomblob(16), k.project, k.path, coalesce(substr(m.key, 6), ''),
    coalesce((SELECT min(substr(key, 6)) FROM project_keys WHERE project = k.project AND path = k.path AND key LIKE 'mark:log-%'), ''), '',
    coalesce((SELECT min(substr(key, 8)) FROM project_keys WHERE project = k.project AND path = k.path AND key LIKE 'remote:%'), ''),
    EXISTS (SELECT 1 FROM project_keys WHERE project = k.project AND path = k.path AND key LIKE 'detached:%')
FROM project_keys k LEFT JOIN project_keys m ON m.project = k.project AND m.path = k.path AND m.key LIKE 'mark:made-%'
WHERE k.key LIKE 'path:%';
INSERT INTO project_merges SELECT id, project, 0, 0 FROM working_copies;
DELETE FROM project_keys WHERE key LIKE 'path:%' OR key LIKE 'mark:%' OR key LIKE 'detached:%';

-- A remote that a folder had given up no longer leads to its project.
UPDATE project_keys SET key = 'moved:' || substr(key, 8) WHERE key LIKE 'remote:%' AND path = ''
    AND EXISTS (SELECT 1 FROM project_keys k WHERE k.project = project_keys.project AND k.key LIKE 'remote:%' AND k.path != '')
    AND NOT EXISTS (SELECT 1 FROM project_keys k WHERE k.project = project_keys.project AND k.key = 'joined:' || substr(project_keys.key, 8));
ALTER TABLE project_keys DROP COLUMN path;

-- The uids of entries from others that were erased in this journal only. No sync passes their erasure on.
CREATE TABLE erased_here (uid BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

-- Short checksums of each erased thought that came from a file, by which an import knows that text in an edited file.
CREATE TABLE erased_texts (
    checksum INTEGER NOT NULL,
    uid      BLOB NOT NULL,
    project  BLOB,
    PRIMARY KEY (checksum, uid)
) STRICT, WITHOUT ROWID;

-- The uids of entries that this journal wrote, and that a restore took out. They are its own again if a sync brings them back.
CREATE TABLE written_here (uid BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

-- Guesses that a thought is on the matter of an earlier one. Nothing that stands depends on them.
CREATE TABLE relations (
    later        INTEGER NOT NULL,
    earlier      INTEGER NOT NULL,
    odds         INTEGER NOT NULL, -- a logarithm, in thousandths
    same_subject INTEGER NOT NULL, -- both are decisions, and the later one could replace the other
    PRIMARY KEY (later, earlier)
) STRICT, WITHOUT ROWID;
CREATE INDEX relations_by_earlier ON relations (earlier, odds, same_subject);

-- The entries whose relations are yet to be guessed, or to be guessed again. The project only orders the work.
CREATE TABLE unrelated (again INTEGER NOT NULL, project BLOB NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (again, project, seq)) STRICT, WITHOUT ROWID;
