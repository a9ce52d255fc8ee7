package client

import "time"

// User is an account.
type User struct {
	ID           int64      `json:"id"`
	Email        string     `json:"email" doc:"Empty for the first key's holder, until the first administrator is made."`
	Name         string     `json:"name"`
	Role         string     `json:"role" enum:"admin,member"`
	Groups       []string   `json:"groups" nullable:"false"`
	Locked       bool       `json:"locked" doc:"While true, their keys and sessions are refused. Their links and boards go on."`
	Disabled     bool       `json:"disabled" doc:"While true, their keys and sessions are refused, and their links answer 410."`
	Verified     bool       `json:"verified" doc:"False until a mailed link, single sign-on or an administrator has confirmed the email. Until then no private link is shared with them."`
	BoardQuota   *int64     `json:"board_quota" doc:"The boards that they may own; 0 is no limit, and null the server's quota."`
	MemberQuota  *int64     `json:"member_quota" doc:"The same for those boards' members, over all kept periods."`
	ExpiryDigest bool       `json:"expiry_digest" doc:"Whether they are mailed about links that are about to expire, if the server sends mail."`
	HasPassword  bool       `json:"has_password"`
	TwoFactor    bool       `json:"two_factor" doc:"Whether signing in takes a code from an authenticator app."`
	CreatedAt    time.Time  `json:"created_at"`
	LastSignInAt *time.Time `json:"last_sign_in_at"`

	InvitedBy string `json:"invited_by,omitempty" doc:"If a workspace's invitation has made the account: who invited them. Until it is verified, that person may be the one who holds it."`

	SSO *SSOBinding `json:"sso,omitempty" doc:"Present once they have used single sign-on."`
}

// NewUser is a request for an account. Only Email is required.
type NewUser struct {
	Email    string   `json:"email" example:"name@example.com" doc:"Kept in lower case."`
	Name     string   `json:"name,omitempty"`
	Password string   `json:"password,omitempty" doc:"At least 8 characters. Without one, the answer has an invitation."`
	Role     string   `json:"role,omitempty" enum:"admin,member" doc:"member, an ordinary user, by default. The first administrator inherits the first key and its links."`
	Groups   []string `json:"groups,omitempty" doc:"Up to 100 names, kept in lower case. Naming a group creates it."`
}

// CreatedUser is a user who has just been made.
type CreatedUser struct {
	User

	Invitation *PasswordLink `json:"invitation,omitempty" doc:"For a user without a password."`
}

// PasswordLink lets whoever has it set a user's password, once. On a server without passwords, an invitation leads to
// single sign-on instead, and is neither secret nor limited in time.
type PasswordLink struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
	Mailed    bool      `json:"mailed,omitempty" doc:"The user is also being mailed a link, so this one need not be passed on."`
}

// UserPatch changes a user. A field that is left out is unchanged. An ordinary user may change only
// their own name, password and ExpiryDigest.
type UserPatch struct {
	Email           Optional[string]   `json:"email,omitzero"`
	Name            Optional[string]   `json:"name,omitzero" nullable:"true"`
	Role            Optional[string]   `json:"role,omitzero" enum:"admin,member"`
	Groups          Optional[[]string] `json:"groups,omitzero" doc:"Replaces all groups."`
	Locked          Optional[bool]     `json:"locked,omitzero" nullable:"true"`
	Disabled        Optional[bool]     `json:"disabled,omitzero" nullable:"true"`
	Verified        Optional[bool]     `json:"verified,omitzero" doc:"True vouches for whoever holds the account, and ends the links to it that were shown to someone."`
	BoardQuota      Optional[int64]    `json:"board_quota,omitzero" nullable:"true" minimum:"0" doc:"0 is no limit, and null the server's quota."`
	MemberQuota     Optional[int64]    `json:"member_quota,omitzero" nullable:"true" minimum:"0" doc:"0 is no limit, and null the server's quota."`
	ExpiryDigest    Optional[bool]     `json:"expiry_digest,omitzero" doc:"False stops the mail about links that are about to expire."`
	Password        Optional[string]   `json:"password,omitzero" doc:"Also ends the user's sessions."`
	CurrentPassword string             `json:"current_password,omitempty" doc:"What an ordinary user needs to change their password."`
}

// UserPage is one page of a list of users.
type UserPage struct {
	Items      []User  `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// Me is the calling user, with the key that they have used. For a workspace's key, the User is empty.
type Me struct {
	User

	Key *Key `json:"key,omitempty" doc:"The key that was used, unless it is that of the server's own command line."`
}

// Key is an API key, without its secret.
type Key struct {
	ID         int64      `json:"id"`
	Name       string     `json:"name"`
	Hint       string     `json:"hint" doc:"How the key begins."`
	User       string     `json:"user" doc:"An email. Empty for a workspace's key."`
	Workspace  string     `json:"workspace" doc:"A slug, or personal for a user's key, which reaches all of their workspaces."`
	CreatedBy  string     `json:"created_by,omitempty" doc:"For a workspace's key: the email that its maker had."`
	MadeBy     *int64     `json:"made_by" doc:"The id of the key that made it, if one did."`
	Scopes     []string   `json:"scopes" nullable:"false" doc:"With none, the key has its user's rights."`
	YOURLS     bool       `json:"yourls,omitempty" doc:"Whether it is for the YOURLS API alone."`
	Quota      *Quota     `json:"quota" doc:"Its own."`
	Usage      []Usage    `json:"usage" nullable:"false" doc:"Of every quota that it is under: its own, the default, and those of the keys that made it."`
	CreatedAt  time.Time  `json:"created_at"`
	ExpiresAt  *time.Time `json:"expires_at"`
	LastUsedAt *time.Time `json:"last_used_at" doc:"To within a minute."`

	WorkspaceKeys []WorkspaceKey `json:"workspace_keys,omitempty" doc:"Not in lists: the first 100 keys of shared workspaces that you would revoke with this one."`
}

// WorkspaceKey names a key of a shared workspace.
type WorkspaceKey struct {
	ID        int64  `json:"id"`
	Name      string `json:"name"`
	Hint      string `json:"hint"`
	Workspace string `json:"workspace" doc:"A slug."`
}

// CreatedKey is a key that has just been made.
type CreatedKey struct {
	Key

	Secret string `json:"key" doc:"Shown this once."`
}

// Quota is what a key may use in each period. In a request, a field that is left out is unchanged, and one that is null
// is cleared.
type Quota struct {
	_ struct{} `nullable:"true"`

	Creates   Optional[int64]  `json:"creates,omitzero" nullable:"true" minimum:"0" doc:"Links that the key may create."`
	Redirects Optional[int64]  `json:"redirects,omitzero" nullable:"true" minimum:"0" doc:"Redirects that those links may serve."`
	Per       Optional[string] `json:"per,omitzero" nullable:"true" doc:"A duration such as 1h or 30d; 1d by default."`
}

// Usage is how much of a quota has been used in its present period.
type Usage struct {
	Of       string    `json:"of" enum:"creates,redirects"`
	Used     int64     `json:"used"`
	Limit    int64     `json:"limit"`
	Per      string    `json:"per"`
	ResetsAt time.Time `json:"resets_at"`
}

// NewKey is a request for an API key. The new key can do no more than the caller's key, and expires no later.
type NewKey struct {
	Name      string              `json:"name,omitempty"`
	User      string              `json:"user,omitempty" doc:"An email; the caller by default. Only an administrator may name another."`
	Workspace string              `json:"workspace,omitempty" doc:"A slug. The key then belongs to that workspace, reaches only it, and outlives its maker. For its owners."`
	Scopes    []string            `json:"scopes,omitempty" enum:"links:read,links:write,boards:read,boards:write,scores:write,admin,stats:read,conversions:write" doc:"With none, the key has its user's rights."`
	ExpiresAt Optional[time.Time] `json:"expires_at,omitzero" nullable:"true" doc:"By default, when the caller's key does."`
	Quota     Optional[Quota]     `json:"quota,omitzero"`
	YOURLS    bool                `json:"yourls,omitempty" doc:"Makes a key for the YOURLS API alone, which can sign with a timestamp there. The server stores its secret."`
}

// KeyPatch changes a key. A field that is left out is unchanged, and one that is null is cleared.
type KeyPatch struct {
	Name      Optional[string]    `json:"name,omitzero" nullable:"true"`
	Scopes    Optional[[]string]  `json:"scopes,omitzero" doc:"Replaces all scopes."`
	ExpiresAt Optional[time.Time] `json:"expires_at,omitzero" nullable:"true"`
	Quota     Optional[Quota]     `json:"quota,omitzero"`
}

// KeyPage is one page of a list of keys.
type KeyPage struct {
	Items      []Key   `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}
