-- Which of the ledger's batches have clicks of an owner, or under 0 of any.
-- See click.Index. These tables stay here when the links are on Cassandra.
CREATE TABLE click_index (
    owner      BIGINT NOT NULL,
    last_click BIGINT NOT NULL,
    data       BYTEA NOT NULL,
    PRIMARY KEY (owner, last_click)
) /* WITHOUT ROWID */;
CREATE INDEX click_index_by_age ON click_index (last_click);

-- The index's rounds, by which the ledger is trimmed.
CREATE TABLE click_index_rounds (
    position     BIGINT PRIMARY KEY,
    indexed_at   BIGINT NOT NULL,
    bytes_before BIGINT NOT NULL, -- a running total
    bytes        BIGINT NOT NULL
);
CREATE INDEX click_index_rounds_by_age ON click_index_rounds (indexed_at, position);
CREATE INDEX click_index_rounds_by_size ON click_index_rounds (bytes_before);

-- Each owner's latest click that is no longer kept. A cursor before it has expired.
CREATE TABLE trimmed_clicks (
    owner      BIGINT PRIMARY KEY,
    last_click BIGINT NOT NULL
);

-- Until now, batches were deleted as soon as they were counted.
INSERT INTO ledger_followers (stream, follower, finished, target)
    SELECT stream, 'index', finished, finished FROM ledger_followers WHERE stream = 'clicks' AND follower = 'rollups';
