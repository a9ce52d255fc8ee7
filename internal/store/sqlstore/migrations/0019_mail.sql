-- See account.OneTimeLink.
CREATE TABLE one_time_links (
    hash       BYTEA PRIMARY KEY,
    purpose    TEXT NOT NULL,
    delivery   TEXT NOT NULL,
    email      TEXT NOT NULL,
    user_id    BIGINT REFERENCES users ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
) /* WITHOUT ROWID */;
CREATE INDEX one_time_links_by_user ON one_time_links (user_id);
CREATE INDEX one_time_links_by_expiry ON one_time_links (expires_at);

-- Release 1 kept a user's link in their row. SQLite cannot drop a unique column, so reset_hash stays, and is unused.
INSERT INTO one_time_links (hash, purpose, delivery, email, user_id, expires_at)
    SELECT reset_hash, 'password', 'shown', email, id, reset_expires FROM users
    WHERE reset_hash IS NOT NULL AND reset_expires IS NOT NULL AND email <> '';
UPDATE users SET reset_hash = NULL WHERE reset_hash IS NOT NULL;
ALTER TABLE users DROP COLUMN reset_expires;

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
