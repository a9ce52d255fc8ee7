-- See click.Recount.
CREATE TABLE click_recounts (
    owner     BIGINT PRIMARY KEY,
    round     BIGINT NOT NULL,
    first_day BIGINT NOT NULL,
    last_day  BIGINT NOT NULL
);

-- See click.PendingCopy.
CREATE TABLE click_copies (
    round      BIGINT NOT NULL,
    link       BIGINT NOT NULL,
    from_owner BIGINT NOT NULL,
    to_owner   BIGINT NOT NULL,
    copied     BIGINT NOT NULL,
    PRIMARY KEY (round, link)
);

-- The list of all workspaces' links.
CREATE INDEX links_by_creation ON links (created_at /* ROWID */, id) WHERE removed_at IS NULL;
