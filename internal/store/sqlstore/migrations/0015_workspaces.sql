-- See account.Workspace. Its id comes from the counter 'users'.
CREATE TABLE workspaces (
    id           BIGINT PRIMARY KEY,
    version      BIGINT NOT NULL,
    slug         TEXT COLLATE "C" NOT NULL,
    name         TEXT NOT NULL,
    creates      BIGINT,
    per          BIGINT NOT NULL, -- nanoseconds
    board_quota  BIGINT,
    member_quota BIGINT,
    created_at   BIGINT NOT NULL,
    additions    BIGINT NOT NULL DEFAULT 0,
    deleted      BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE UNIQUE INDEX workspaces_by_slug ON workspaces (slug) WHERE NOT deleted;

CREATE TABLE workspace_members (
    workspace BIGINT NOT NULL,
    user_id   BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    role      BIGINT NOT NULL,
    PRIMARY KEY (workspace, user_id)
) /* WITHOUT ROWID */;
CREATE INDEX workspace_members_by_user ON workspace_members (user_id);

CREATE TABLE workspace_groups (
    workspace BIGINT NOT NULL,
    name      TEXT COLLATE "C" NOT NULL,
    role      BIGINT NOT NULL,
    PRIMARY KEY (workspace, name)
) /* WITHOUT ROWID */;
CREATE INDEX workspace_groups_by_name ON workspace_groups (name);

-- The users whose accounts a workspace's invitation has made.
CREATE TABLE workspace_invitations (
    user_id    BIGINT PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    workspace  BIGINT NOT NULL,
    invited_by TEXT NOT NULL -- an email
);

-- A workspace's key has the workspace's id as its user_id. So each dialect's own file drops that foreign key.
ALTER TABLE api_keys ADD COLUMN for_workspace BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE api_keys ADD COLUMN created_by TEXT NOT NULL DEFAULT '';

ALTER TABLE jobs ADD COLUMN workspace BIGINT NOT NULL DEFAULT 0;
UPDATE jobs SET workspace = owner;
CREATE INDEX jobs_by_workspace ON jobs (workspace, id);
