-- See account.MailedLink.
CREATE TABLE mailed_links (
    hash       BYTEA PRIMARY KEY,
    purpose    TEXT NOT NULL,
    email      TEXT NOT NULL,
    user_id    BIGINT REFERENCES users ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
) /* WITHOUT ROWID */;
CREATE INDEX mailed_links_by_user ON mailed_links (user_id);
CREATE INDEX mailed_links_by_expiry ON mailed_links (expires_at);

ALTER TABLE users ADD COLUMN no_expiry_digest BOOLEAN NOT NULL DEFAULT FALSE;

-- See link.ExpiryWarning.
CREATE TABLE expiry_warnings (
    link       BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    owner      BIGINT NOT NULL,
    round      BIGINT NOT NULL,
    PRIMARY KEY (link, expires_at)
) /* WITHOUT ROWID */;
CREATE INDEX expiry_warnings_by_owner ON expiry_warnings (owner, round, expires_at);
CREATE INDEX expiry_warnings_by_expiry ON expiry_warnings (expires_at);

-- See job.Cursor. The value is JSON.
CREATE TABLE work_cursors (
    name    TEXT PRIMARY KEY,
    version BIGINT NOT NULL,
    value   TEXT NOT NULL
);
