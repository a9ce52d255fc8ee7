-- See link.Revision. The table stays here when the links are on Cassandra.
CREATE TABLE link_history (
    link    BIGINT NOT NULL,
    version BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    user_id BIGINT NOT NULL,
    api_key BIGINT NOT NULL,
    email   TEXT NOT NULL,
    undo_id BIGINT NOT NULL,
    size    BIGINT NOT NULL, -- of diff, in bytes
    diff    TEXT NOT NULL,
    PRIMARY KEY (link, version)
);
CREATE INDEX link_history_by_undo_id ON link_history (undo_id, link) WHERE undo_id <> 0;
