package account

import (
	"cmp"
	"context"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
)

// SignUpPath is the page on which anyone can make an account. It also takes the token of a SignUpMail.
const SignUpPath = "/-/sign-up"

const (
	signUpsAnHour = 10 // from one network address
	// signUpMailsAnHour bounds what strangers, all together, can have sent to addresses of their choice.
	signUpMailsAnHour = 1000
)

var (
	errNoSignUp      = fault.SignUpClosed.New("this server takes no sign-ups; ask an administrator for an invitation")
	errBadSignUpLink = fault.TokenNotFound.New("this link has been used or has expired; sign in, or sign up again")
)

// MaySignUp returns an error unless the operator lets anyone make an account.
func (s *Service) MaySignUp() error {
	if !s.SignUp {
		return errNoSignUp
	}
	return nil
}

// Register is the sign-up of a server without mail. It creates an ordinary user, who is unverified, and signs them in.
func (s *Service) Register(ctx context.Context, from Browser, email, name, password string) (SignIn, error) {
	_, emailErr := ParseEmail("email", email)
	if err := cmp.Or(s.MaySignUp(), emailErr, CheckPassword(password, MinPasswordLength)); err != nil {
		return SignIn{}, err
	}
	if err := s.countSignUp(from); err != nil {
		return SignIn{}, err
	}
	u, _, err := s.createUser(ctx, Anonymous,
		UserFields{Email: &email, Name: &name, Password: &password, Verified: new(false)})
	if err != nil {
		return SignIn{}, err
	}
	return s.BeginSignIn(ctx, &u, ByPassword, from)
}

func (s *Service) countSignUp(from Browser) error {
	wait := s.signUps.Take(throttle.AddressKey(from.Address), s.Now())
	return fault.Throttle(wait, "too many sign-ups have come from this address")
}

// RequestSignUp begins the sign-up of a server with mail. It makes no account yet, so nobody can take an address that
// is not theirs. It does not look the address up, so neither its answer nor its time shows whether it has an account.
func (s *Service) RequestSignUp(ctx context.Context, from Browser, address string) error {
	email, err := ParseEmail("email", address)
	if err = cmp.Or(s.MaySignUp(), err); err != nil {
		return err
	}
	m := Mail{Kind: SignUpMail, To: email}
	if err := s.countSignUp(from); err != nil {
		return err
	}
	if err := s.countMail(m); err != nil {
		return err
	}
	if wait := s.mailLimits.signUps.Take(throttle.Key{}, s.Now()); wait > 0 {
		return fault.Throttle(wait, "too many people are signing up")
	}
	return s.store.Commit(ctx, s.Outbox(m))
}

// EmailOfSignUpLink returns the address for which a token can make an account.
func (s *Service) EmailOfSignUpLink(ctx context.Context, token string) (string, error) {
	_, u, err := s.findLink(ctx, token, ToSignUp, errBadSignUpLink)
	return u.Email, cmp.Or(s.MaySignUp(), err)
}

// FinishSignUp creates an ordinary, verified user for the address that a token was mailed to, and signs them in.
func (s *Service) FinishSignUp(ctx context.Context, from Browser, token, name, password string) (SignIn, error) {
	email, err := s.EmailOfSignUpLink(ctx, token)
	if err != nil {
		return SignIn{}, err
	}
	u, _, err := s.createUser(ctx, Anonymous, UserFields{Email: &email, Name: &name, Password: &password},
		UseLink{hash(token)})
	switch {
	case err == nil:
		return s.BeginSignIn(ctx, &u, ByPassword, from)
	case fault.From(err).Code() == fault.EmailTaken: // by the same link, in another tab
		return SignIn{}, errBadSignUpLink
	default:
		return SignIn{}, err
	}
}
