-- See moderation.Closing. A report is open while closed_at is NULL.
ALTER TABLE complaints ADD COLUMN closed_at BIGINT;
ALTER TABLE complaints ADD COLUMN closed_by TEXT NOT NULL DEFAULT '';
ALTER TABLE complaints ADD COLUMN outcome TEXT NOT NULL DEFAULT '';
ALTER TABLE complaints ADD COLUMN note TEXT NOT NULL DEFAULT '';
CREATE INDEX complaints_by_closing ON complaints (closed_at, id);
