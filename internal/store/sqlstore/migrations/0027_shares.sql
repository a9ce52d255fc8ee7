-- See package share. The table stays here when the links are on Cassandra.
CREATE TABLE shares (
    id            BIGINT PRIMARY KEY,
    owner         BIGINT NOT NULL,
    token         TEXT COLLATE "C" NOT NULL,
    title         TEXT NOT NULL,
    tag           TEXT NOT NULL,
    link_id       BIGINT NOT NULL,
    merged        BOOLEAN NOT NULL,
    password_hash TEXT NOT NULL,
    maker_user    BIGINT NOT NULL,
    maker_key     BIGINT NOT NULL,
    created_at    BIGINT NOT NULL,
    expires_at    BIGINT,
    tag_key       TEXT COLLATE "C" NOT NULL, -- the tag, folded
    -- The tag's name before its latest renaming, and the bulk change that made that, which can be undone.
    former_tag    TEXT NOT NULL DEFAULT '',
    renamed_by    BIGINT
);
CREATE UNIQUE INDEX shares_by_token ON shares (token);
CREATE INDEX shares_by_owner ON shares (owner, id);
CREATE INDEX shares_by_expiry ON shares (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX shares_by_renaming ON shares (renamed_by) WHERE renamed_by IS NOT NULL;

-- Whatever adds a share or renames a tag locks this row.
INSERT INTO counters (name, value) VALUES ('shares', 0);
