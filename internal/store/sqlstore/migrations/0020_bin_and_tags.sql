-- A row of links with removed_at is in the bin while it has a url, and a tombstone once that is empty.
CREATE INDEX bin_by_owner ON links (owner, removed_at /* ROWID */, id) WHERE removed_at IS NOT NULL AND url <> '';
CREATE INDEX bin_by_age ON links (removed_at /* ROWID */, id) WHERE removed_at IS NOT NULL AND url <> '';

-- The clean-up must not read through the bin to find tombstones and expired links.
DROP INDEX tombstones_by_age;
CREATE INDEX tombstones_by_age ON links (removed_at) WHERE removed_at IS NOT NULL AND url = '';
DROP INDEX links_by_expiry;
CREATE INDEX links_by_expiry ON links (expires_at /* ROWID */, id) WHERE expires_at IS NOT NULL AND removed_at IS NULL;

-- How many links have each tag. The table stays here when the links are on Cassandra.
CREATE TABLE tag_counts (
    owner BIGINT NOT NULL,
    tag   TEXT COLLATE "C" NOT NULL, -- folded
    name  TEXT NOT NULL,             -- as it was last given to a link; empty if that was before this migration
    links BIGINT NOT NULL,
    PRIMARY KEY (owner, tag)
) /* WITHOUT ROWID */;

-- If the links are on Cassandra already, link_tags is out of date, and the first start counts the tags there.
INSERT INTO counters (name, value) SELECT 'uncounted_tags', value FROM counters WHERE name = 'handed_over';
INSERT INTO tag_counts (owner, tag, name, links) SELECT owner, tag, '', count(*) FROM link_tags
    WHERE (SELECT value FROM counters WHERE name = 'uncounted_tags') = 0 GROUP BY owner, tag;
