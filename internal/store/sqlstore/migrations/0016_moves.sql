-- See click.Recount.
CREATE TABLE click_recounts (
    owner     BIGINT PRIMARY KEY,
    round     BIGINT NOT NULL,
    first_day BIGINT NOT NULL,
    last_day  BIGINT NOT NULL
);

-- The list of all workspaces' links.
CREATE INDEX links_by_creation ON links (created_at /* ROWID */, id) WHERE removed_at IS NULL;
