package account

import (
	"cmp"
	"context"
	"net/netip"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
)

// ForgotPath is the page on which anyone can ask for a link to set their password.
const ForgotPath = "/-/forgot"

const resetRequestsAnHour = 20 // from one network address

// MayRequestReset returns an error unless RequestReset can work on this server.
func (s *Service) MayRequestReset() error {
	switch {
	case s.NoPasswords:
		return fault.RouteNotFound.New("this server has no passwords; sign in through your provider")
	case !s.SendsMail():
		return fault.RouteNotFound.New("this server sends no mail; ask an administrator for a link to set a new password")
	default:
		return nil
	}
}

// RequestReset has a link that sets a password mailed to an address, if that has an account. It does not look the
// address up, so neither its answer nor its time can tell.
func (s *Service) RequestReset(ctx context.Context, from netip.Addr, address string) error {
	email, err := ParseEmail("email", address)
	if err = cmp.Or(s.MayRequestReset(), err); err != nil {
		return err
	}
	if wait := s.mailLimits.resetRequests.Take(throttle.AddressKey(from), s.Now()); wait > 0 {
		return fault.Throttle(wait, "too many links have been asked for from your network")
	}
	m := Mail{Kind: ForgotMail, To: email}
	if err := s.countMail(m); err != nil {
		return err
	}
	return s.store.Commit(ctx, s.Outbox(m))
}
