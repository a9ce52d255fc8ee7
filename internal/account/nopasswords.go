package account

import "shortlist/internal/lib/fault"

// SSOPath is the page at which single sign-on begins.
const SSOPath = "/-/sso"

var errNoPasswords = fault.PasswordsDisabled.New("accounts on this server have no passwords; people use single sign-on")

// checkPasswordsAllowed returns an error if the operator has turned passwords off.
func (s *Service) checkPasswordsAllowed() error {
	if s.NoPasswords {
		return errNoPasswords
	}
	return nil
}

// allowsSession reports whether a session that was started by a method still holds. Turning passwords off also shuts
// out those who have signed in with one.
func (s *Service) allowsSession(method SignInMethod) bool {
	return !s.NoPasswords || method == BySSO || method == ByOperator
}
