package account

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
	"shortlist/internal/lib/unit"
)

// Bounds on what describes a user. Lengths are in characters.
const (
	MinPasswordLength = 8
	MaxGroups         = 100

	maxEmailBytes  = 254
	maxNameLength  = 200
	maxGroupLength = 64
)

var errUserNotFound = fault.UserNotFound.New("there is no such user")

// User is an account.
type User struct {
	ID, Version int64
	Email       string // in lower case; empty for the root user until the first account is made
	Name        string
	Admin       bool
	Groups      []string // in lower case, sorted; those of SSO.Groups are among them
	// A Locked user cannot sign in or use a key. A Disabled one cannot either, and their links stop too.
	Locked, Disabled bool
	// Unverified says that nobody has confirmed that the email is the user's own; see verification.go.
	Unverified bool
	// NoExpiryDigest turns off the mail about links that are about to expire.
	NoExpiryDigest bool
	// These limit the user's boards, and the members of those. Nil leaves it to the server; see BoardQuotas.
	BoardQuota, MemberQuota *int64
	// Deleting locks the user out while what they own is being handed over. Only unlocking them clears it.
	Deleting bool
	// DeletionID is the ID of the latest Deletion that was begun.
	DeletionID   int64
	PasswordHash string
	SSO          Binding
	CreatedAt    time.Time

	// Saving a user ignores the rest.

	SignedInAt time.Time
	// TwoFactor says that the user has a second factor, which package twofactor keeps.
	TwoFactor bool
	// If a workspace's invitation has made the account, these are that workspace's ID and the email of who invited them.
	InvitedTo int64
	InvitedBy string
	// ShownLinkExpires is the expiry of the last link to set their password that was shown to someone, if one is stored.
	ShownLinkExpires time.Time
}

// NeverUsed reports whether the user has been invited, and has yet to get in.
func (u *User) NeverUsed() bool { return u.PasswordHash == "" && u.SignedInAt.IsZero() }

// isShutOut reports whether the user may not sign in or use a key.
func (u *User) isShutOut() bool { return u.checkActive() != nil }

// checkActive returns an error that says why the user is shut out, if they are.
func (u *User) checkActive() error {
	switch {
	case u.Disabled:
		return fault.AccountDisabled.New("this account has been disabled")
	case u.Locked || u.Deleting:
		return fault.AccountLocked.New("this account has been locked")
	default:
		return nil
	}
}

// UserFields are what can be set on a user. A nil field is left alone.
type UserFields struct {
	Email, Name                *string
	Admin                      *bool
	Groups                     *[]string
	Locked, Disabled, Verified *bool
	ExpiryDigest               *bool
	// A quota is cleared by a pointer to nil.
	BoardQuota, MemberQuota **int64
	Password                *string
	// CurrentPassword is what an ordinary user needs to change their own.
	CurrentPassword string
}

// CreateUser makes a user. Without a password, it also returns an invitation. The first administrator becomes the root
// user, and so has its key and links.
func (s *Service) CreateUser(ctx context.Context, caller Caller, f UserFields) (User, *IssuedLink, error) {
	if err := caller.Require(Admin); err != nil {
		return User{}, nil, err
	}
	return s.createUser(ctx, caller, f)
}

func (s *Service) createUser(
	ctx context.Context, caller Caller, f UserFields, with ...unit.Write,
) (u User, invitation *IssuedLink, err error) {
	u.CreatedAt, f.Email = s.now(), cmp.Or(f.Email, new(""))
	if err := s.applyUserFields(ctx, &u, f); err != nil {
		return u, nil, err
	}
	save := func(mails ...unit.Write) error {
		return unit.Retry("account", func() (err error) {
			if u.ID, u.Version, err = s.rootIfFirstAdmin(ctx, u.Admin); err != nil {
				return err
			}
			entry := caller.Audit(s.now(), "user.create", u.Email, f.describe(&u))
			return s.saveUser(ctx, &u, false, UserCreated, slices.Concat([]unit.Write{entry}, with, mails)...)
		})
	}
	if u.PasswordHash != "" {
		err = save()
		return u, nil, err
	}
	invitation, add := s.newInvitation(&u, ShownToAdmin)
	with = append(with, add)
	invitation.Mailed, err = s.mailIfPossible(save, Mail{Kind: InvitationMail, To: u.Email, By: caller.Email})
	return u, invitation, err
}

// rootIfFirstAdmin returns the root user's ID and version for the first administrator, and otherwise zeros.
func (s *Service) rootIfFirstAdmin(ctx context.Context, admin bool) (id, version int64, err error) {
	if !admin {
		return 0, 0, nil
	}
	root, err := s.store.User(ctx, UserRef{ID: Root.User})
	if err != nil {
		return 0, 0, err
	}
	if _, err := s.store.User(ctx, UserRef{AnyAdmin: true}); !errors.Is(err, ErrNotFound) {
		return 0, 0, err
	}
	return root.ID, root.Version, nil
}

// saveUser commits a user, then some other writes, and an event.
func (s *Service) saveUser(ctx context.Context, u *User, endSessions bool, t feedEventType, with ...unit.Write) error {
	if u.ID == Root.User && (!u.Admin || u.isShutOut()) {
		return errRootProtected
	}
	save := &SaveUser{User: u, EndSessions: endSessions}
	publish := unit.Deferred(func() unit.Write { return s.newFeedEvent(t, save.ID, save.ID) })
	err := s.commit(ctx, slices.Concat([]unit.Write{save}, with, []unit.Write{publish})...)
	if errors.Is(err, ErrEmailTaken) {
		return fault.EmailTaken.Field("email", "%q has an account already", u.Email)
	}
	if err == nil {
		u.ID, u.Version = save.ID, u.Version+1
	}
	return err
}

var errRootProtected = fault.RootUserProtected.New(
	"the first account is the way back in, and always stays an administrator; to hand it over, change its email and " +
		"password, revoke its keys, and remove any binding to single sign-on")

func (s *Service) applyUserFields(ctx context.Context, u *User, f UserFields) (err error) {
	if f.Email != nil {
		if u.Email, err = ParseEmail("email", *f.Email); err != nil {
			return err
		}
	}
	if f.Name != nil {
		if u.Name, err = parseName("name", *f.Name, maxNameLength); err != nil {
			return err
		}
	}
	if f.Groups != nil {
		if err := u.setGroups(*f.Groups); err != nil {
			return err
		}
	}
	u.Admin = *cmp.Or(f.Admin, &u.Admin)
	u.Locked, u.Disabled = *cmp.Or(f.Locked, &u.Locked), *cmp.Or(f.Disabled, &u.Disabled)
	if f.ExpiryDigest != nil {
		u.NoExpiryDigest = !*f.ExpiryDigest
	}
	if f.Verified != nil {
		u.Unverified = !*f.Verified
	}
	u.BoardQuota, u.MemberQuota = *cmp.Or(f.BoardQuota, &u.BoardQuota), *cmp.Or(f.MemberQuota, &u.MemberQuota)
	if err := cmp.Or(checkLimit("board_quota", u.BoardQuota), checkLimit("member_quota", u.MemberQuota)); err != nil {
		return err
	}
	if f.Password != nil {
		if err := cmp.Or(s.checkPasswordsAllowed(), CheckPassword(*f.Password, MinPasswordLength)); err != nil {
			return err
		}
		u.PasswordHash, err = s.Passwords.Hash(ctx, *f.Password)
	}
	return err
}

// describe returns the details of a change for the audit log.
func (f UserFields) describe(u *User) string {
	var d AuditDetails
	d.Add(f.Email != nil, "email", u.Email)
	d.Add(f.Name != nil, "name", u.Name)
	d.Add(f.Admin != nil, "administrator", u.Admin)
	d.Add(f.Groups != nil, "groups", u.Groups)
	d.Add(f.Locked != nil, "locked", u.Locked)
	d.Add(f.Disabled != nil, "disabled", u.Disabled)
	d.Add(f.Verified != nil, "verified", !u.Unverified)
	d.Add(f.ExpiryDigest != nil, "expiry_digest", !u.NoExpiryDigest)
	d.Add(f.BoardQuota != nil, "board_quota", u.BoardQuota)
	d.Add(f.MemberQuota != nil, "member_quota", u.MemberQuota)
	d.Add(f.Password != nil, "password", "set")
	return d.String()
}

// UserByEmail returns the user whom a field of a request names by email, whoever is asking.
func (s *Service) UserByEmail(ctx context.Context, field, text string) (User, error) {
	email, err := ParseEmail(field, text)
	if err != nil {
		return User{}, err
	}
	u, err := s.store.User(ctx, UserRef{Email: email})
	if errors.Is(err, ErrNotFound) {
		return u, fault.UnknownUser.Field(field, "%q has no account here", email)
	}
	return u, err
}

// Email returns a user's email, or "" if the user has been deleted.
func (s *Service) Email(ctx context.Context, id int64) (string, error) {
	u, err := s.store.User(ctx, UserRef{ID: id})
	if errors.Is(err, ErrNotFound) {
		return "", nil
	}
	return u.Email, err
}

// User returns a user by ID or email. An administrator may get any user, and anyone else only themselves.
func (s *Service) User(ctx context.Context, caller Caller, who string) (User, error) {
	if !caller.Known() {
		return User{}, ErrNoKey
	}
	var ref UserRef
	if ref.Email, _ = ParseEmail("", who); ref.Email == "" {
		ref.ID, _ = strconv.ParseInt(who, 10, 64) // what is no number finds nobody
	}
	u, err := s.store.User(ctx, ref)
	if errors.Is(err, ErrNotFound) || err == nil && caller.RoleIn(u.ID) != Owner {
		return User{}, errUserNotFound
	}
	return u, err
}

// Users lists all users by email.
func (s *Service) Users(
	ctx context.Context, caller Caller, cursor string, limit int,
) (users []User, next string, err error) {
	after, err := paging.ParseText(cursor)
	if err = cmp.Or(caller.Require(Admin), err); err != nil {
		return nil, "", err
	}
	users, err = s.store.Users(ctx, after, limit+1)
	users, next = paging.Cut(users, limit, userCursor)
	return users, next, err
}

func userCursor(u *User) string { return paging.Text(u.Email) }
