package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// maxSubjectBytes is the limit that OpenID Connect sets.
const maxSubjectBytes = 255

// Binding ties an account to a person at the provider of single sign-on. The zero Binding is none.
type Binding struct {
	Issuer, Subject string
	// Email is the last verified address that was taken from the provider. The account follows when the provider gives
	// another, and otherwise keeps what an administrator may have changed it to.
	Email string
	// Groups are those of User.Groups that only the provider has given. Each sign-in replaces them.
	Groups []string
	// Warning says, in sentences, what the latest sign-in could not take from the provider.
	Warning string
}

// Bound reports whether there is a binding.
func (b Binding) Bound() bool { return b.Subject != "" }

// Profile is what the provider says about someone who has just signed in there.
type Profile struct {
	Issuer, Subject string
	Email           string
	EmailVerified   bool
	Name            string
	Groups          []string
	// GroupsProblem is a sentence that says why Groups lacks some, if it does.
	GroupsProblem string
}

// verifiedEmail returns the profile's email in its stored form, or an error that says why it does not count.
func (p *Profile) verifiedEmail() (string, error) {
	email, err := ParseEmail("", p.Email)
	switch {
	case p.Email == "":
		return "", fault.SSORefused.New("your provider did not send your email address; tell an administrator")
	// In lower case the Kelvin sign is k, and İ is i, so an address with one of those would pass for someone else's.
	case err != nil || strings.ContainsAny(p.Email, "\u212a\u0130"):
		return "", fault.SSORefused.New("your provider sent %.80q, which cannot be used as an email address", p.Email)
	case !p.EmailVerified:
		return "", fault.SSORefused.New(
			"your provider does not vouch that %s is your address; confirm it there, or tell an administrator", email)
	}
	return email, nil
}

// UserOfProfile returns the user whom the provider has identified, after bringing their email and groups up to date.
// At a first sign-in it binds the account that has the profile's verified email, or makes one if the email is in
// SSODomains. It starts no session. It also reports whether it has evicted an earlier holder; see claimAddress.
func (s *Service) UserOfProfile(ctx context.Context, p *Profile) (u User, evicted bool, _ error) {
	if p.Subject == "" || len(p.Subject) > maxSubjectBytes || !isPlainText(p.Subject) {
		return u, false, fault.SSORefused.New("your provider sent a subject that is not 1 to %d bytes of text",
			maxSubjectBytes)
	}
	err := unit.Retry("account", func() (err error) {
		if u, err = s.store.BoundUser(ctx, p.Issuer, p.Subject); err == nil {
			err = s.refreshBoundUser(ctx, &u, p)
		} else if errors.Is(err, ErrNotFound) {
			if u, err = s.userToBind(ctx, p); err == nil {
				evicted = u.Unverified && !u.NeverUsed()
				err = s.bindUser(ctx, &u, p)
			}
		}
		if err != nil && fault.From(err).Code() == fault.EmailTaken { // it was free a moment ago
			return unit.ErrConflict
		}
		return err
	})
	return u, evicted, err
}

// bindUser handles a subject's first sign-in.
func (s *Service) bindUser(ctx context.Context, u *User, p *Profile) error {
	if name, err := parseName("", p.Name, maxNameLength); err == nil && (u.Name == "" || u.Unverified) {
		u.Name = name
	}
	writes, eventType, action := s.claimAddress(u), UserUpdated, "user.bind"
	if u.ID == 0 {
		eventType, action = UserCreated, "user.create"
	}
	writes = append(writes, DropLinks{User: u.ID}) // an invitation has served its purpose
	u.SSO.Issuer, u.SSO.Subject, u.SSO.Email = p.Issuer, p.Subject, u.Email
	u.SSO.Warning = u.takeProviderGroups(p)

	var d AuditDetails
	d.Add(true, "issuer", p.Issuer)
	d.Add(true, "subject", p.Subject)
	d.Add(len(u.Groups) > 0, "groups", u.Groups)
	caller := Caller{User: u.ID, Email: u.Email}
	return s.saveUser(ctx, u, false, eventType, append(writes, caller.Audit(s.now(), action, u.Email, d.String()))...)
}

// userToBind returns the account that a new subject may have, which has no ID if it has yet to be made.
func (s *Service) userToBind(ctx context.Context, p *Profile) (User, error) {
	email, err := p.verifiedEmail()
	if err != nil {
		return User{}, err
	}
	u, err := s.store.User(ctx, UserRef{Email: email})
	anyoneMayJoin := slices.Contains(s.SSODomains, email[strings.LastIndex(email, "@")+1:])
	noAccount := fault.SSORefused.New("there is no account for %s here; ask an administrator for an invitation", email)
	switch {
	case errors.Is(err, ErrNotFound) && anyoneMayJoin:
		return User{Email: email, CreatedAt: s.now()}, nil
	case errors.Is(err, ErrNotFound):
		return u, noAccount
	case err != nil:
		return u, err
	case u.SSO.Issuer == p.Issuer && u.SSO.Subject == p.Subject: // another tab has just bound it
		return u, unit.ErrConflict
	case u.SSO.Issuer == p.Issuer: // a binding to another issuer gives way, since the operator has changed providers
		return u, fault.SSORefused.New("the account %s is bound to another person at your provider; "+
			"if it is yours, ask an administrator to remove that binding", email)
	case anyoneMayJoin || u.isShutOut():
		return u, u.checkActive()
	}
	if open, err := s.isOpen(ctx, &u); !open {
		return u, cmp.Or[error](err, noAccount)
	}
	return u, nil
}

// refreshBoundUser stores what has changed at the provider since the user's last sign-in, if anything has.
func (s *Service) refreshBoundUser(ctx context.Context, u *User, p *Profile) error {
	if err := u.checkActive(); err != nil {
		return err
	}
	before := *u
	emailWarning, err := s.followEmail(ctx, u, p)
	if err != nil {
		return err
	}
	u.SSO.Warning = strings.TrimSpace(emailWarning + " " + u.takeProviderGroups(p))

	var d AuditDetails
	d.Add(u.SSO.Email != before.SSO.Email, "email", u.Email)
	d.Add(!slices.Equal(u.Groups, before.Groups), "groups", u.Groups)
	d.Add(u.SSO.Warning != before.SSO.Warning, "warning", cmp.Or(u.SSO.Warning, "none"))
	if len(d) == 0 {
		return nil
	}
	caller := Caller{User: u.ID, Email: before.Email}
	return s.saveUser(ctx, u, false, UserUpdated, caller.Audit(s.now(), "user.sync", before.Email, d.String()))
}

// followEmail gives the user the provider's address, if that is new and verified. It returns a warning if another
// account has it.
func (s *Service) followEmail(ctx context.Context, u *User, p *Profile) (warning string, _ error) {
	email, _ := p.verifiedEmail() // the subject is enough to sign in
	if email == "" || email == u.SSO.Email {
		return "", nil
	}
	switch holder, err := s.store.User(ctx, UserRef{Email: email}); {
	case err == nil && holder.ID != u.ID:
		return fmt.Sprintf("The provider's new address %s was not taken, because another account has it.", email), nil
	case err != nil && !errors.Is(err, ErrNotFound):
		return "", err
	}
	u.Email, u.SSO.Email = email, email
	return "", nil
}

// Unbind removes a user's binding, with the groups that the provider gave, and ends their sessions. Whoever next signs
// in with the account's email is bound to it.
func (s *Service) Unbind(ctx context.Context, caller Caller, who string) error {
	if err := caller.Require(Admin); err != nil {
		return err
	}
	_, err := s.changeUser(ctx, caller, who, func(u *User) error {
		if !u.SSO.Bound() {
			return nil
		}
		entry := caller.Audit(s.now(), "user.unbind", u.Email, "subject: "+u.SSO.Subject)
		u.unbind()
		return s.saveUser(ctx, u, true, UserUpdated, entry)
	})
	return err
}

func (u *User) unbind() { u.Groups, u.SSO = u.localGroups(), Binding{} }
