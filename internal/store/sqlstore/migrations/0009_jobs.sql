-- See package lease. Both tables stay empty on SQLite, which only one node can open.
CREATE TABLE workers (
    id        TEXT PRIMARY KEY,
    heartbeat BIGINT NOT NULL,
    wants     TEXT NOT NULL -- a JSON array of names of leases
);

CREATE TABLE leases (
    name   TEXT PRIMARY KEY,
    holder TEXT NOT NULL REFERENCES workers (id) ON DELETE CASCADE
);

DELETE FROM counters WHERE name = 'lease';

INSERT INTO counters (name, value) VALUES ('jobs', 0);

-- See job.Job. The columns args, result, resume and error hold JSON, or are empty. The large ones come last, so that
-- SQLite reads the others without them.
CREATE TABLE jobs (
    id          BIGINT PRIMARY KEY,
    kind        TEXT NOT NULL,
    subject     TEXT NOT NULL,
    owner       BIGINT NOT NULL,
    api_key     BIGINT NOT NULL,
    email       TEXT NOT NULL,
    scope       BIGINT NOT NULL,
    input_bytes BIGINT NOT NULL,
    state       TEXT NOT NULL,
    version     BIGINT NOT NULL DEFAULT 0,
    heartbeat   BIGINT NOT NULL DEFAULT 0,
    failures    BIGINT NOT NULL DEFAULT 0,
    run_at      BIGINT,
    node        TEXT NOT NULL,
    done        BIGINT NOT NULL DEFAULT 0,
    total       BIGINT NOT NULL DEFAULT 0,
    created_at  BIGINT NOT NULL,
    finished_at BIGINT,
    error       TEXT NOT NULL DEFAULT '',
    args        TEXT NOT NULL,
    resume      TEXT NOT NULL DEFAULT '',
    result      TEXT NOT NULL DEFAULT ''
);
CREATE INDEX jobs_by_owner ON jobs (owner, id);
CREATE INDEX jobs_by_end ON jobs (finished_at);
CREATE INDEX jobs_with_input ON jobs (id) WHERE input_bytes > 0;

-- See job.InputChunk.
CREATE TABLE job_inputs (
    job   BIGINT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    start BIGINT NOT NULL,
    data  BYTEA NOT NULL,
    PRIMARY KEY (job, start)
);

-- See account.User's DeletionID.
ALTER TABLE users ADD COLUMN deletion_id BIGINT NOT NULL DEFAULT 0;
