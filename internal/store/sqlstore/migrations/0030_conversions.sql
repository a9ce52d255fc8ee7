-- See package conversion. These tables stay here when the links are on Cassandra.

-- Every link that has ever tracked conversions, even if it has been erased.
CREATE TABLE tracked_links (
    link         BIGINT PRIMARY KEY,
    owner        BIGINT NOT NULL,
    resets       BIGINT NOT NULL DEFAULT 0, -- how often its statistics have been reset
    converted_at BIGINT NOT NULL DEFAULT 0  -- its latest conversion, so that a report can skip it
);
CREATE INDEX tracked_links_by_owner ON tracked_links (owner, converted_at);

CREATE TABLE conversions (
    link        BIGINT NOT NULL,
    resets      BIGINT NOT NULL, -- it counts only while this equals the link's
    at          BIGINT NOT NULL,
    id          TEXT COLLATE "C" NOT NULL,
    workspace   BIGINT NOT NULL, -- in which it was posted; the link may have moved since
    event       TEXT COLLATE "C" NOT NULL,
    currency    TEXT COLLATE "C" NOT NULL,
    amount      BIGINT NOT NULL,
    destination BIGINT NOT NULL,
    country     BIGINT NOT NULL,
    agent       BIGINT NOT NULL,
    referrer    TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (link, resets, at, id)
) /* WITHOUT ROWID */;
CREATE UNIQUE INDEX conversions_by_id ON conversions (id, workspace);

-- The pairs of an event and a currency that each workspace has in use.
CREATE TABLE conversion_kinds (
    workspace BIGINT NOT NULL,
    event     TEXT COLLATE "C" NOT NULL,
    currency  TEXT COLLATE "C" NOT NULL,
    used_at   BIGINT NOT NULL,
    PRIMARY KEY (workspace, event, currency)
) /* WITHOUT ROWID */;
