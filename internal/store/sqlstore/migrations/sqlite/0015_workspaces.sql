-- SQLite cannot drop a foreign key, but it can replace the column that has one.
DROP INDEX api_keys_by_user;
ALTER TABLE api_keys RENAME COLUMN user_id TO former_user_id;
ALTER TABLE api_keys ADD COLUMN user_id INTEGER NOT NULL DEFAULT 0;
UPDATE api_keys SET user_id = former_user_id;
ALTER TABLE api_keys DROP COLUMN former_user_id;
CREATE INDEX api_keys_by_user ON api_keys (user_id, id);
