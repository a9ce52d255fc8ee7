ALTER TABLE api_keys DROP CONSTRAINT api_keys_user_id_fkey;
