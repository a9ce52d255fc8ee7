-- See account.ExcludedNetworks. A personal workspace has its user's id.
CREATE TABLE excluded_networks (
    workspace BIGINT PRIMARY KEY,
    networks  TEXT NOT NULL -- a JSON list
);
