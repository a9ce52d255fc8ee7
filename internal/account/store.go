package account

import (
	"context"
	"errors"
	"time"

	"shortlist/internal/lib/unit"
)

var (
	// ErrNotFound is a store's answer for what it does not have.
	ErrNotFound = errors.New("there is no such record")
	// ErrEmailTaken means that another user has the email.
	ErrEmailTaken = errors.New("the email is taken")
)

// Store keeps users and their sessions, API keys, the use of quotas, and the audit log.
type Store interface {
	unit.Committer
	WorkspaceStore
	MakerStore
	NetworkStore

	// User returns a user, or ErrNotFound.
	User(ctx context.Context, ref UserRef) (User, error)
	// BoundUser returns the user whose Binding has an issuer and a subject, or ErrNotFound.
	BoundUser(ctx context.Context, issuer, subject string) (User, error)
	// Users lists the users who have an email, in order of email, after the given one.
	Users(ctx context.Context, after string, limit int) ([]User, error)
	// UsersByID lists users in order of ID, after the given one.
	UsersByID(ctx context.Context, after int64, limit int) ([]User, error)
	// OneTimeLink returns a link, even an expired one, or ErrNotFound.
	OneTimeLink(ctx context.Context, hash []byte) (OneTimeLink, error)
	// Session returns a session, or ErrNotFound.
	Session(ctx context.Context, hash []byte) (Session, error)
	// Sessions lists a user's sessions that have not expired, newest first.
	Sessions(ctx context.Context, user int64, now time.Time) ([]Session, error)
	// PendingSignIn returns one, even if it has expired, or ErrNotFound.
	PendingSignIn(ctx context.Context, hash []byte) (PendingSignIn, error)

	// Key returns a key, even a revoked one, or ErrNotFound.
	Key(ctx context.Context, ref KeyRef) (Key, error)
	// Keys lists the keys that are not revoked, in order of ID, after the given one. Unless owner is 0, it lists only
	// theirs. Unless ancestor is 0, it lists only the key with that ID and those that have it among their QuotaParents.
	Keys(ctx context.Context, owner, ancestor, after int64, limit int) ([]Key, error)
	// YOURLSKeys returns the keys that are for the YOURLS API alone, and are not revoked.
	YOURLSKeys(ctx context.Context) ([]YOURLSKey, error)
	// CountKeys counts a user's keys, the revoked ones included.
	CountKeys(ctx context.Context, user int64) (int, error)
	// CountDescendants counts the keys that are in a family beside its first, and are not revoked.
	CountDescendants(ctx context.Context, family KeyFamily) (int, error)
	// WorkspaceKeysIn lists those of the same keys that are a workspace's, in order of ID.
	WorkspaceKeysIn(ctx context.Context, family KeyFamily, limit int) ([]Key, error)
	// SetRootKey creates the root user if there is none, and gives it the key. A key that it already has stays, unless
	// replace is set. Replacing also clears the key's scopes, quota, expiry and revocation.
	SetRootKey(ctx context.Context, hash []byte, hint string, replace bool, now time.Time) error

	// Restrictions returns the disabled users, and the keys, revoked or not, that have a quota on redirects or may have a
	// parent with one.
	Restrictions(ctx context.Context) (disabled []int64, keys []Key, err error)
	// Usage returns how much of a meter is stored as used.
	Usage(ctx context.Context, m Meter) (Usage, error)
	// AddUsage adds each Used to its meter, and returns the new totals. If the stored window is over at Started, a new one
	// begins.
	AddUsage(ctx context.Context, more []Usage) ([]Usage, error)

	// AuditEntries returns the entries that pass a filter, newest first, from before an ID. With 0 it starts at the
	// newest. It looks at a bounded number of entries, and if it has left older ones, returns the ID that it stopped at.
	AuditEntries(
		ctx context.Context, f AuditFilter, before int64, limit int,
	) (entries []AuditEntry, stoppedAt int64, err error)
}

// SaveUser is the write that adds a user who has no ID, or replaces one who is still at their Version.
// It may be refused with ErrEmailTaken. It is also a conflict if another user is bound to the same subject.
type SaveUser struct {
	User        *User
	EndSessions bool
	ID          int64 // the result
}

// DeleteUser is the write that drops a user who is still at Version, with their keys and sessions. Their statistics are
// then moved to the heir in the background, or dropped if Heir is 0.
type DeleteUser struct{ ID, Version, Heir int64 }

// StartSession is the write that signs in a user who is still at UserVersion. It stores their SignedInAt, and keeps
// only their latest MaxSessions.
type StartSession struct {
	Session

	UserVersion int64
}

// EndSession is the write that drops one session, by the hash of its token.
type EndSession struct{ Hash []byte }

// EndSessions is the write that drops a user's sessions, pending sign-ins and links ToSignIn. It keeps the session
// whose hash is Except, if that is set, and is then a conflict if that session has ended.
type EndSessions struct {
	User   int64
	Except []byte
}

// TouchSessions is the write that sets when sessions were last used, by their hashes.
type TouchSessions map[string]time.Time

// AddPendingSignIn is like StartSession, and keeps the user's latest MaxPendingSignIns from an Address.
type AddPendingSignIn struct {
	PendingSignIn

	Address     string
	UserVersion int64
}

// TakePendingSignIn is the write that drops a pending sign-in. It is a conflict if that is gone.
type TakePendingSignIn struct{ Hash []byte }

// SaveKey is like SaveUser. It is also a conflict if the owner is gone, or if the maker of a new key has been revoked.
type SaveKey struct {
	Key *Key
	// Session, if it is set, is the hash of a session that must not have ended. A cached caller may be a moment old.
	Session []byte
	ID      int64 // the result
}

// KeyFamily is a key, and all that descend from it by MadeBy.
type KeyFamily struct {
	ID int64
	// Workspaces, unless it is nil, leaves out the keys of any other shared workspace.
	Workspaces []int64
}

// RevokeKey is the write that revokes a key and, unless KeepChildren is set, the rest of its family.
type RevokeKey struct {
	KeyFamily

	KeepChildren bool
	At           time.Time
}

// TouchKeys is the write that sets when keys were last used, by their IDs.
type TouchKeys map[int64]time.Time

// UserRef names a user by Email if that is set, and otherwise by one of the other fields.
type UserRef struct {
	ID       int64
	Email    string
	AnyAdmin bool // any administrator who has an email
}

// KeyRef names a key by one of its fields.
type KeyRef struct {
	ID   int64
	Hash []byte
}
