
-- This lets a reader page through links that all expire at the same instant. SQLite's index has the ID already.
DROP INDEX links_by_expiry;
CREATE INDEX links_by_expiry ON links (expires_at, id) WHERE expires_at IS NOT NULL;
