-- Who a user is at the OpenID Connect provider; see account.Binding. All are empty for a user who is not bound.
ALTER TABLE users ADD COLUMN sso_issuer TEXT NOT NULL DEFAULT '';
ALTER TABLE users ADD COLUMN sso_subject TEXT NOT NULL DEFAULT '';
ALTER TABLE users ADD COLUMN sso_email TEXT NOT NULL DEFAULT '';
ALTER TABLE users ADD COLUMN sso_groups TEXT NOT NULL DEFAULT ''; -- a JSON array, or empty
ALTER TABLE users ADD COLUMN sso_warning TEXT NOT NULL DEFAULT '';
CREATE UNIQUE INDEX users_by_subject ON users (sso_subject, sso_issuer) WHERE sso_subject <> '';
