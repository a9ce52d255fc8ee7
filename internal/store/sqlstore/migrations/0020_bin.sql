-- A row of links with removed_at is in the bin while it has a url, and a tombstone once that is empty.
CREATE INDEX bin_by_owner ON links (owner, removed_at /* ROWID */, id) WHERE removed_at IS NOT NULL AND url <> '';
CREATE INDEX bin_by_age ON links (removed_at /* ROWID */, id) WHERE removed_at IS NOT NULL AND url <> '';

-- The clean-up must not read through the bin to find tombstones and expired links.
DROP INDEX tombstones_by_age;
CREATE INDEX tombstones_by_age ON links (removed_at) WHERE removed_at IS NOT NULL AND url = '';
DROP INDEX links_by_expiry;
CREATE INDEX links_by_expiry ON links (expires_at) WHERE expires_at IS NOT NULL AND removed_at IS NULL;
