-- The secret of a key that is for the YOURLS API alone. It is empty for every other key.
ALTER TABLE api_keys ADD COLUMN yourls_secret TEXT NOT NULL DEFAULT '';
CREATE INDEX api_keys_for_yourls ON api_keys (id) WHERE yourls_secret <> '' AND revoked_at IS NULL;
