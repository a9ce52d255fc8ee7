package account

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
	"shortlist/internal/lib/unit"
)

const (
	// An ordinary user may make maxKeys keys in all, counting revoked ones, and keysADay in a day.
	maxKeys  = 100_000
	keysADay = 200
	// maxQuotaParents bounds the quotas that one key is charged to, beside its own.
	maxQuotaParents = 8
)

var errKeyNotFound = fault.KeyNotFound.New("there is no such key")

// Key is an API key. Of its secret it has only the hash, unless it is for YOURLS.
type Key struct {
	ID, Version int64
	// Owner is the ID of the key's user or, if it is ForWorkspace, of its shared workspace.
	Owner        int64
	ForWorkspace bool
	CreatedBy    string // the email that the maker of a workspace's key had then
	Hash         []byte
	Hint         string
	Name         string
	Scopes       Scopes // 0 means all of its user's rights
	Quota        Quota
	MadeBy       int64 // the key that made it, or 0
	// QuotaParents are the IDs of the meters that the key is charged to beside its own: those of its maker, that one's
	// maker and so on, the earliest first. See inheritance.go.
	QuotaParents []int64
	// YOURLSSecret is the secret of a key that is for the YOURLS API alone, and otherwise empty. See yourlskey.go.
	YOURLSSecret string

	CreatedAt, ExpiresAt, UsedAt time.Time
	// A revoked key is kept, since its quota on creates still binds the keys that it has made.
	RevokedAt time.Time
}

// KeyFields are what can be set on a key. A nil field is left alone, and a pointer to the zero value clears it.
type KeyFields struct {
	Name      *string
	Scopes    *[]string
	ExpiresAt *time.Time
	// A quota is cleared by a pointer to nil.
	Creates, Redirects **int64
	Per                *string
	// YOURLS makes a new key one for the YOURLS API alone. An edit ignores it.
	YOURLS bool
}

func (k *Key) set(f KeyFields, now time.Time) (err error) {
	if f.Name != nil {
		if k.Name, err = parseName("name", *f.Name, maxNameLength); err != nil {
			return err
		}
	}
	if f.Scopes != nil {
		if k.Scopes, err = parseScopes(*f.Scopes); err != nil {
			return err
		}
	}
	if f.ExpiresAt != nil {
		k.ExpiresAt = clock.Storable(*f.ExpiresAt)
		if hasExpired(k.ExpiresAt, now) || k.ExpiresAt.Year() > 9999 {
			return fault.OutOfRange.Field("expires_at", "must be in the future, and before the year 10000")
		}
	}
	return cmp.Or(k.limitYOURLSScopes(), k.Quota.set(f))
}

func (f KeyFields) describe(k *Key) string {
	var d AuditDetails
	d.Add(f.Name != nil, "name", k.Name)
	d.Add(f.YOURLS, "yourls", true)
	d.Add(f.Scopes != nil, "scopes", k.Scopes.Names())
	d.Add(f.ExpiresAt != nil, "expires_at", k.ExpiresAt)
	d.Add(f.Creates != nil, "creates", k.Quota.Creates)
	d.Add(f.Redirects != nil, "redirects", k.Quota.Redirects)
	d.Add(f.Per != nil, "per", duration.Format(k.Quota.Per))
	return d.String()
}

// CreateKey makes a key for the caller's workspace, or for the user with an email, and returns its secret. It can do no
// more than the caller, and lasts no longer.
func (s *Service) CreateKey(
	ctx context.Context, caller Caller, email string, f KeyFields,
) (k Key, secret string, err error) {
	owner, err := s.namedKeyOwner(ctx, caller, email)
	if err = cmp.Or(err, caller.RequireOneWorkspace()); err != nil {
		return k, "", err
	}
	secret = newKeySecret()
	k = Key{
		Owner: owner.id, Hash: hash(secret), Hint: hint(secret), CreatedAt: s.now(), ExpiresAt: caller.latestKeyExpiry(),
		MadeBy: caller.Key, QuotaParents: caller.parentsOfNewKeys,
	}
	if owner.workspace {
		names, err := s.MakerNames(ctx, &caller, []Maker{caller.Maker()})
		if err != nil {
			return k, "", err
		}
		k.ForWorkspace, k.QuotaParents = true, []int64{meterOfOwner(owner.id)}
		k.CreatedBy = cmp.Or(names[caller.Maker()], caller.Email) // the first account may have no email yet
	}
	if f.YOURLS {
		k.YOURLSSecret = secret
	}
	if err := cmp.Or(k.set(f, k.CreatedAt), caller.checkMayGrant(&k, owner), s.checkQuota(ctx, &k, f),
		s.checkYOURLSKeyLimits(ctx, &caller, &k)); err != nil {
		return k, "", err
	}
	if len(k.QuotaParents) > maxQuotaParents {
		return k, "", fault.ExceedsOwnRights.New("this key is under %d quotas already, and can make no further key",
			maxQuotaParents)
	}
	if !caller.Admin {
		if err := s.checkKeyLimits(ctx, owner.id); err != nil {
			return k, "", err
		}
	}
	entry := caller.Audit(k.CreatedAt, "key.create", k.auditSubject(owner), f.describe(&k))
	if err = s.saveKey(ctx, &caller, &k, KeyCreated, entry); unit.IsConflict(err) {
		err = fault.UserNotFound.New("the key's owner has just been deleted, or your own key or sign-in has just ended")
	}
	return k, secret, err
}

// saveKey commits a key together with an event and an audit entry.
func (s *Service) saveKey(ctx context.Context, by *Caller, k *Key, t feedEventType, entry *AuditEntry) error {
	save := &SaveKey{Key: k, Session: by.session}
	err := s.commit(ctx, save, entry, unit.Deferred(func() unit.Write { return s.newFeedEvent(t, k.Owner, save.ID) }))
	if err == nil {
		k.ID, k.Version = save.ID, k.Version+1
	}
	return err
}

func (s *Service) checkKeyLimits(ctx context.Context, user int64) error {
	if count, err := s.store.CountKeys(ctx, user); err != nil || count >= maxKeys {
		return cmp.Or[error](err,
			fault.KeyLimitReached.New("you have had the limit of %d keys; ask an administrator for one", maxKeys))
	}
	return fault.Throttle(s.newKeys.Take(throttledUser(user), s.Now()), "you have made too many keys")
}

func (k *Key) auditSubject(owner keyOwner) string { return k.Hint + "… of " + owner.name }

// latestKeyExpiry is when the keys that the caller makes must expire by; zero is never.
func (c *Caller) latestKeyExpiry() time.Time {
	if c.Key == 0 {
		return time.Time{}
	}
	return c.expires
}

// outlives reports whether expiry a is later than expiry b. The zero time is never.
func outlives(a, b time.Time) bool { return !b.IsZero() && (a.IsZero() || a.After(b)) }

func (c *Caller) checkMayGrant(k *Key, owner keyOwner) error {
	switch {
	case k.Scopes.granted()&c.MissingScopes != 0, k.Scopes&Admin != 0 && !c.Admin:
		return fault.ExceedsOwnRights.Field("scopes",
			"cannot go beyond those of the key that you are using; a key that names none has all of its user's rights")
	case k.Scopes&Admin != 0 && !owner.admin:
		return fault.InvalidValue.Field("scopes", "cannot have admin, since the key's owner is not an administrator")
	case outlives(k.ExpiresAt, c.latestKeyExpiry()):
		return fault.ExceedsOwnRights.Field("expires_at",
			"cannot be after the key that you are using expires, at %s", c.expires.Format(time.RFC3339))
	default:
		return nil
	}
}

// onlyKeysUnder returns the ID of the caller's key if that has scopes, and so sees only itself and its descendants.
// Otherwise it returns 0.
func (c *Caller) onlyKeysUnder() int64 {
	if c.MissingScopes == 0 {
		return 0
	}
	return c.Key
}

// Key returns a key that the caller may manage: for a key with scopes, only itself and those that it has made.
func (s *Service) Key(ctx context.Context, caller Caller, id int64) (Key, error) {
	if !caller.Known() {
		return Key{}, ErrNoKey
	}
	k, err := s.store.Key(ctx, KeyRef{ID: id})
	if err != nil && !errors.Is(err, ErrNotFound) {
		return Key{}, err
	}
	ancestor := caller.onlyKeysUnder()
	if err != nil || !k.RevokedAt.IsZero() ||
		ancestor != 0 && k.ID != ancestor && !slices.Contains(k.QuotaParents, ancestor) {
		return Key{}, errKeyNotFound
	}
	if err := caller.RequireRole(k.Owner, Owner, errKeyNotFound); err != nil && k.ID != caller.Key {
		return Key{}, err
	}
	s.lastUses.apply(&k)
	return k, nil
}

// Keys lists the keys of the caller's workspace, or of the user with an email. An administrator who names neither gets
// all keys.
func (s *Service) Keys(
	ctx context.Context, caller Caller, email, cursor string, limit int,
) (keys []Key, next string, err error) {
	owner, err := s.namedKeyOwner(ctx, caller, email)
	if caller.WorkspaceOrAll() == AllWorkspaces && email == "" {
		owner.id = AllWorkspaces
	}
	after, cursorErr := paging.ParseNumber(cursor)
	if err = cmp.Or(err, cursorErr); err != nil {
		return nil, "", err
	}
	keys, err = s.store.Keys(ctx, owner.id, caller.onlyKeysUnder(), after, limit+1)
	keys, next = paging.Cut(keys, limit, func(k *Key) string { return paging.Number(k.ID) })
	for i := range keys {
		s.lastUses.apply(&keys[i])
	}
	return keys, next, err
}

// EditKey changes a key. Whoever manages it may restrict it. To give it more scopes, time or quota, the caller must be
// able to create such a key.
func (s *Service) EditKey(ctx context.Context, caller Caller, id int64, f KeyFields) (k Key, _ error) {
	err := unit.Retry("account", func() (err error) {
		var owner keyOwner
		if k, owner, err = s.keyAndOwner(ctx, caller, id); err != nil {
			return err
		}
		if err := s.editKey(ctx, caller, &k, owner, f); err != nil {
			return err
		}
		entry := caller.Audit(s.now(), "key.edit", k.auditSubject(owner), f.describe(&k))
		return s.saveKey(ctx, &caller, &k, KeyUpdated, entry)
	})
	return k, err
}

func (s *Service) editKey(ctx context.Context, caller Caller, k *Key, owner keyOwner, f KeyFields) error {
	old := *k
	if err := k.set(f, s.Now()); err != nil {
		return err
	}
	moreScopes := k.Scopes.granted()&^old.Scopes.granted() != 0 || k.Scopes&^old.Scopes&Admin != 0
	if !moreScopes && !outlives(k.ExpiresAt, old.ExpiresAt) && !s.isLooser(k, &old) {
		return nil
	}
	// The key must be charged to every quota that the caller is, or the caller could escape one through it. A
	// workspace's key stays under the workspace's quota, whatever its owners give it.
	escapes := func(meter int64) bool { return !slices.Contains(k.QuotaParents, meter) }
	if (!k.ForWorkspace || caller.WorkspaceKey) && slices.ContainsFunc(caller.parentsOfNewKeys, escapes) {
		return fault.ExceedsOwnRights.New(
			"only whoever made this key may give it more, or an administrator whose own key has no quota")
	}
	return cmp.Or(caller.checkMayGrant(k, owner), s.checkQuota(ctx, k, f))
}
