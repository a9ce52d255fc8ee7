INSERT INTO counters (name, value) VALUES ('webhooks', 0);

-- See webhook.Webhook. Unless one is behind, its position is that of the cursor 'webhooks' in event_cursors.
CREATE TABLE webhooks (
    id              BIGINT PRIMARY KEY,
    version         BIGINT NOT NULL,
    workspace       BIGINT NOT NULL,
    creator         BIGINT NOT NULL,
    created_by      TEXT NOT NULL,
    created_at      BIGINT NOT NULL,
    secret          TEXT NOT NULL,
    url             TEXT NOT NULL DEFAULT '',
    events          TEXT NOT NULL DEFAULT '', -- a JSON array
    format          TEXT NOT NULL DEFAULT '',
    enabled         BOOLEAN NOT NULL DEFAULT FALSE,
    disabled_reason TEXT NOT NULL DEFAULT '',
    failing_since   BIGINT,
    subscriptions   TEXT NOT NULL DEFAULT '', -- a JSON object
    behind          BOOLEAN NOT NULL DEFAULT FALSE,
    position        BIGINT NOT NULL DEFAULT 0,
    job             BIGINT NOT NULL DEFAULT 0,
    deliveries      BIGINT NOT NULL DEFAULT 0 -- the ID of its latest
);
CREATE INDEX webhooks_by_workspace ON webhooks (workspace);
CREATE INDEX webhooks_by_creator ON webhooks (creator);
CREATE INDEX webhooks_behind ON webhooks (position) WHERE behind;

-- See webhook.Delivery. The large columns come last, so that SQLite reads the others without them.
CREATE TABLE webhook_deliveries (
    webhook      BIGINT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    id           BIGINT NOT NULL,
    message_id   TEXT NOT NULL,
    type         TEXT NOT NULL,
    happened_at  BIGINT NOT NULL,
    size         BIGINT NOT NULL,
    state        TEXT NOT NULL,
    due_at       BIGINT,
    finished_at  BIGINT,
    attempts     BIGINT NOT NULL DEFAULT 0,
    attempted_at BIGINT,
    nanoseconds  BIGINT NOT NULL DEFAULT 0,
    status       BIGINT NOT NULL DEFAULT 0,
    error        TEXT NOT NULL DEFAULT '',
    response     TEXT NOT NULL DEFAULT '',
    data         TEXT NOT NULL,
    PRIMARY KEY (webhook, id)
);
CREATE INDEX webhook_deliveries_by_state ON webhook_deliveries (webhook, state, id, due_at, size);
CREATE INDEX webhook_deliveries_by_end ON webhook_deliveries (finished_at) WHERE finished_at IS NOT NULL;
