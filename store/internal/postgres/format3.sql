-- From format 2 to format 3. migrations/0003_sharing.sql describes the tables and each step.

UPDATE journal_format SET format = 3, oldest_reader = 3, oldest_writer = 3;

CREATE TABLE standing (
    seq           bigint PRIMARY KEY,
    project       bytea NOT NULL,
    time          bigint NOT NULL,
    role          bytea NOT NULL,
    holds         bytea NOT NULL,
    replaces      bytea,
    superseded_by bytea,
    replaced_in   bigint NOT NULL,
    reported_in   bytea,
    outcome       bytea NOT NULL,
    outcome_in    bigint NOT NULL,
    retracted_in  bigint NOT NULL,
    noted_in      bigint NOT NULL
);
CREATE INDEX what_holds ON standing (holds, project, time, seq);
CREATE INDEX roles_with_a_tag ON standing (role) WHERE role NOT IN ('', 'decision');

CREATE INDEX captured ON entries (kind, project, time) WHERE kind = 'turn' OR kind = 'commit';

CREATE TABLE expiries (expiry bigint NOT NULL, seq bigint PRIMARY KEY);
CREATE INDEX pins ON links (seq) WHERE type = 'pins';
CREATE INDEX replacements ON standing (project, time) WHERE replaces IS NOT NULL;

CREATE TABLE distilled (seq bigint PRIMARY KEY, runner bigint NOT NULL, run bigint NOT NULL, added boolean NOT NULL, undone boolean NOT NULL);
CREATE INDEX distilled_by_run ON distilled (runner, run);
CREATE TABLE revisions (block bigint PRIMARY KEY, size bigint NOT NULL);
CREATE INDEX latest_revision ON revisions (size);

CREATE TABLE relations (later bigint, earlier bigint, odds bigint NOT NULL, same_subject boolean NOT NULL, PRIMARY KEY (later, earlier));
CREATE INDEX relations_by_earlier ON relations (earlier);
CREATE TABLE unrelated (again boolean, project bytea, seq bigint, PRIMARY KEY (again, project, seq));

-- A path or a mark can be too long for a B-tree.
CREATE TABLE working_copies (
    id       bytea PRIMARY KEY,
    project  bytea NOT NULL,
    path     bytea NOT NULL,
    mark     bytea NOT NULL,
    start    bytea NOT NULL,
    born     bytea NOT NULL,
    remote   bytea NOT NULL,
    detached boolean NOT NULL
);
CREATE INDEX working_copies_by_project ON working_copies (project);
CREATE INDEX working_copies_by_path ON working_copies USING hash (path);
CREATE INDEX working_copies_by_mark ON working_copies USING hash (mark);

INSERT INTO working_copies
SELECT uuid_send(gen_random_uuid()), k.project, k.path, coalesce(substr(m.key, 6), ''),
    coalesce((SELECT substr(key, 6) FROM project_keys WHERE project = k.project AND path = k.path AND key LIKE 'mark:log-%' ORDER BY key LIMIT 1), ''), '',
    coalesce((SELECT substr(key, 8) FROM project_keys WHERE project = k.project AND path = k.path AND key LIKE 'remote:%' ORDER BY key LIMIT 1), ''),
    EXISTS (SELECT FROM project_keys WHERE project = k.project AND path = k.path AND key LIKE 'detached:%')
FROM project_keys k LEFT JOIN project_keys m ON m.project = k.project AND m.path = k.path AND m.key LIKE 'mark:made-%'
WHERE k.key LIKE 'path:%';
INSERT INTO project_merges SELECT id, project, 0, 0 FROM working_copies;
DELETE FROM project_keys WHERE key LIKE 'path:%' OR key LIKE 'mark:%' OR key LIKE 'detached:%';

UPDATE project_keys SET key = 'moved:' || substr(key, 8) WHERE key LIKE 'remote:%' AND path = ''
    AND EXISTS (SELECT FROM project_keys k WHERE k.project = project_keys.project AND k.key LIKE 'remote:%' AND k.path != '')
    AND NOT EXISTS (SELECT FROM project_keys k WHERE k.project = project_keys.project AND k.key = 'joined:' || substr(project_keys.key, 8));
ALTER TABLE project_keys DROP COLUMN path;

CREATE TABLE erased_here (uid bytea PRIMARY KEY);
CREATE TABLE erased_texts (checksum bigint, uid bytea, project bytea, PRIMARY KEY (checksum, uid));
CREATE TABLE written_here (uid bytea PRIMARY KEY);

-- ANALYZE would keep samples of these, which an erasure could not reach.
ALTER TABLE working_copies ALTER path SET STATISTICS 0, ALTER mark SET STATISTICS 0, ALTER start SET STATISTICS 0, ALTER remote SET STATISTICS 0;
