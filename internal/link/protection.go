package link

import (
	"context"
	"slices"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
)

const (
	// MaxAllowedUsers bounds the users whom a link names.
	MaxAllowedUsers = 200
	// maxPasswords bounds the different passwords of one request, each slow to hash.
	maxPasswords = 100
	maxMaxClicks = 1 << 53
)

// The visibilities of a link, as the API names them.
const (
	Public   = "public"
	SignedIn = "signed_in"
	Private  = "private"
)

// Protection says who may open a link.
type Protection struct {
	// Private says that a visitor must have an account. SignedIn, which is set only together with it, says that any
	// account will do. So code that knows only Private, such as release 1's, lets in too few people and never too many.
	Private  bool `json:"private,omitempty"`
	SignedIn bool `json:"signed_in,omitempty"`
	// These users and groups may open a private link, as may the members of its workspace.
	AllowedUsers []AllowedUser `json:"guests,omitempty"`
	Groups       []string      `json:"groups,omitempty"`
	PasswordHash string        `json:"password_hash,omitempty"`
}

// AllowedUser is a user who may open a link. Access goes by ID, so that it never passes to the next user with that
// email.
type AllowedUser struct {
	User  int64  `json:"user"`
	Email string `json:"email"`
}

// Visibility returns Public, SignedIn or Private.
func (p *Protection) Visibility() string {
	switch {
	case !p.Private:
		return Public
	case p.SignedIn:
		return SignedIn
	default:
		return Private
	}
}

// SetVisibility sets the fields for a visibility, unless that is nil. It takes an unknown one for Private.
func (f *Fields) SetVisibility(visibility *string) {
	if visibility != nil {
		f.Private, f.SignedIn = new(*visibility != Public), *visibility == SignedIn
	}
}

// Emails returns the emails of the allowed users.
func (p *Protection) Emails() []string {
	emails := make([]string, len(p.AllowedUsers))
	for i, allowed := range p.AllowedUsers {
		emails[i] = allowed.Email
	}
	return emails
}

func (p *Protection) allowsUser(user int64) bool {
	return slices.ContainsFunc(p.AllowedUsers, func(allowed AllowedUser) bool { return allowed.User == user })
}

// allowsMoreThan reports whether p allows a user or a group that the other does not.
func (p *Protection) allowsMoreThan(other *Protection) bool {
	return slices.ContainsFunc(p.AllowedUsers, func(u AllowedUser) bool { return !other.allowsUser(u.User) }) ||
		slices.ContainsFunc(p.Groups, func(group string) bool { return !slices.Contains(other.Groups, group) })
}

// Protected reports whether a visit needs more than the code: an account, a password, or one of MaxClicks.
func (l *Link) Protected() bool { return l.Private || l.PasswordHash != "" || l.MaxClicks > 0 }

// HasSecretCode reports whether the code itself is meant for few: it is long, or each visit uses up some of the link.
func (l *Link) HasSecretCode() bool { return l.Kind == Long || l.MaxClicks > 0 }

// Allows reports whether a known caller may open a link that is not Public. An administrator is no exception.
func (l *Link) Allows(c *account.Caller) bool {
	return c.RoleAsMember(l.Owner) >= account.Viewer || l.SignedIn && requireAccount(c) == nil || l.allowsUser(c.User) ||
		slices.ContainsFunc(l.Groups, func(group string) bool { return slices.Contains(c.Groups, group) })
}

// ErrUnverified refuses what is shared with accounts to one whose email has not been confirmed.
var ErrUnverified = fault.EmailUnverified.New(
	"nothing can be shared with you until your email address has been confirmed")

// requireAccount returns an error unless SignedIn links are for a known caller. A workspace's key has no account behind
// it, and whoever made it may have no confirmed one.
func requireAccount(c *account.Caller) error {
	switch {
	case c.Unverified:
		return ErrUnverified
	case c.WorkspaceKey:
		return fault.RoleRequired.New("a workspace's key reaches only that workspace's links; use a user's key")
	default:
		return nil
	}
}

func (s *fieldSetter) setProtection(l *Link, f Fields) (err error) {
	if f.MaxClicks != nil {
		if l.MaxClicks = *f.MaxClicks; l.MaxClicks < 0 || l.MaxClicks > maxMaxClicks {
			return fault.OutOfRange.Field("max_clicks", "must be between 1 and %d", int64(maxMaxClicks))
		}
	}
	before := l.Protection
	if f.Groups != nil {
		if l.Groups, err = account.ParseGroups("allow.groups", *f.Groups); err != nil {
			return err
		}
	}
	if f.Users != nil {
		if l.AllowedUsers, err = s.findUsers(*f.Users); err != nil {
			return err
		}
	}
	// Allowing a user or a group makes the link private, so that it is not left open to others by mistake.
	added := l.allowsMoreThan(&before)
	if f.Private != nil && (!*f.Private || f.SignedIn) && added {
		return fault.IncompatibleFields.Field("allow", `is only for a link whose visibility is "private"`)
	}
	if f.Private != nil || added {
		l.Private = added || *f.Private
		l.SignedIn = l.Private && f.SignedIn
	}
	if f.Password != nil {
		l.PasswordHash, err = s.hash(string(*f.Password))
	}
	return err
}

func (s *fieldSetter) findUsers(emails []string) (users []AllowedUser, _ error) {
	if len(emails) > MaxAllowedUsers {
		return nil, fault.TooManyItems.Field("allow.users", "has %d users; the limit is %d, past which a group will do",
			len(emails), MaxAllowedUsers)
	}
	for _, email := range emails {
		if _, known := s.users[email]; !known {
			u, err := s.Accounts.UserByEmail(s.ctx, "allow.users", email)
			if err != nil {
				return nil, err
			}
			s.users[email] = AllowedUser{u.ID, u.Email}
		}
		if !slices.Contains(users, s.users[email]) {
			users = append(users, s.users[email])
		}
	}
	return users, nil
}

func (s *fieldSetter) hash(password string) (string, error) {
	if hash, known := s.hashes[password]; known || password == "" {
		return hash, nil
	}
	if err := account.CheckPassword(password, 1); err != nil {
		return "", err
	}
	if len(s.hashes) == maxPasswords {
		return "", fault.TooManyItems.Field("password", "is one too many: a request can have %d different ones", maxPasswords)
	}
	hash, err := s.Accounts.Passwords.HashLinkPassword(s.ctx, s.caller.User, password)
	if err == nil {
		s.hashes[password] = hash
	}
	return hash, err
}

// refreshAllowedUsers gives a link's allowed users their current emails, and drops those who have been deleted.
// It caches what it looks up in emails.
func (s *Service) refreshAllowedUsers(ctx context.Context, l *Link, emails map[int64]string) (err error) {
	users := slices.Clone(l.AllowedUsers)
	for i, u := range users {
		if _, known := emails[u.User]; !known {
			if emails[u.User], err = s.Accounts.Email(ctx, u.User); err != nil {
				return err
			}
		}
		users[i].Email = emails[u.User]
	}
	l.AllowedUsers = slices.DeleteFunc(users, func(u AllowedUser) bool { return u.Email == "" })
	return nil
}
