package account

import (
	"cmp"
	"context"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
)

const signUpsAnHour = 10 // from one address

var errNoSignUp = fault.SignUpClosed.New("this server takes no sign-ups; ask an administrator for an invitation")

// MaySignUp returns an error unless the operator lets anyone make an account.
func (s *Service) MaySignUp() error {
	if !s.SignUp {
		return errNoSignUp
	}
	return nil
}

// Register creates an ordinary user, if the operator allows sign-ups, and signs it in.
func (s *Service) Register(ctx context.Context, from Browser, email, name, password string) (SignIn, error) {
	_, emailErr := parseEmail("email", email)
	if err := cmp.Or(s.MaySignUp(), emailErr, CheckPassword(password, MinPasswordLength)); err != nil {
		return SignIn{}, err
	}
	if wait := s.signUps.Take(throttle.AddressKey(from.Address), s.Now()); wait > 0 {
		return SignIn{}, fault.Throttle(wait, "too many sign-ups have come from this address")
	}
	u, _, err := s.createUser(ctx, Anonymous,
		UserFields{Email: &email, Name: &name, Password: &password, Verified: new(false)})
	if err != nil {
		return SignIn{}, err
	}
	return s.BeginSignIn(ctx, &u, ByPassword, from)
}
