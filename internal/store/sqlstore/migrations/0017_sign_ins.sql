-- What a user is told about each of their sessions. See account.Session.
ALTER TABLE sessions ADD COLUMN method TEXT NOT NULL DEFAULT 'password';
ALTER TABLE sessions ADD COLUMN address TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN agent BIGINT NOT NULL DEFAULT 0; -- a useragent.Agent
ALTER TABLE sessions ADD COLUMN started_at BIGINT;
ALTER TABLE sessions ADD COLUMN used_at BIGINT;
UPDATE sessions SET started_at = expires_at - 2592000000000; -- each has lasted 30 days
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

-- See account.PendingSignIn.
CREATE TABLE pending_sign_ins (
    hash       BYTEA PRIMARY KEY,
    user_id    BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    method     TEXT NOT NULL,
    address    TEXT NOT NULL,
    expires_at BIGINT NOT NULL
) /* WITHOUT ROWID */;
CREATE INDEX pending_sign_ins_by_user ON pending_sign_ins (user_id, expires_at);
CREATE INDEX pending_sign_ins_by_expiry ON pending_sign_ins (expires_at);

-- See twofactor.Factor.
CREATE TABLE second_factors (
    user_id         BIGINT PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    version         BIGINT NOT NULL,
    secret          TEXT NOT NULL,
    last_step       BIGINT NOT NULL,
    recovery_hashes TEXT NOT NULL, -- a JSON array, or empty
    failures        BIGINT NOT NULL,
    failed_at       BIGINT
);
