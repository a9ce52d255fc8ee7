-- See account.ExcludedNetworks. A personal workspace has its user's id.
CREATE TABLE excluded_networks (
    workspace BIGINT PRIMARY KEY,
    networks  TEXT NOT NULL -- a JSON list
);

-- See click.ResetStore.
CREATE TABLE click_resets (
    link BIGINT PRIMARY KEY,
    at   BIGINT NOT NULL
);
CREATE INDEX click_resets_by_time ON click_resets (at);

-- See click.PendingCopy.
ALTER TABLE click_copies ADD COLUMN is_reset BOOLEAN NOT NULL DEFAULT FALSE;

-- See click.ErasedStore.
CREATE TABLE click_erased_links (
    link     BIGINT PRIMARY KEY,
    position BIGINT NOT NULL -- the last in the ledger of clicks when the link was erased
);
