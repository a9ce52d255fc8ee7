package account

import (
	"strings"
	"time"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
)

// How many mails of one kind others can have sent in a day: to an address, and to all the addresses of one inbox.
const (
	mailsToAddressADay = 5
	mailsToInboxADay   = 20
)

// mailLimits keep anyone from flooding an inbox, or sending spam. None depends on whether an address has an account.
type mailLimits struct {
	toAddress, toInbox, pastInbox, resetRequests, signUps *throttle.Limiter
}

func newMailLimits(shared throttle.Shared) mailLimits {
	return mailLimits{
		toAddress:     throttle.New(mailsToAddressADay, duration.Day).Sharing(shared, "mails to address"),
		toInbox:       throttle.New(mailsToInboxADay, duration.Day).Sharing(shared, "mails to inbox"),
		pastInbox:     throttle.New(1, duration.Day).Sharing(shared, "mails past inbox"),
		resetRequests: throttle.New(resetRequestsAnHour, time.Hour).Sharing(shared, "reset requests"),
		signUps:       throttle.New(signUpMailsAnHour, time.Hour).Sharing(shared, "sign-up mails"),
	}
}

// countMail counts a mail against its recipient's limits. Each kind and each sender has an allowance of its own, so
// that nobody can use up what the recipient needs for something else.
func (s *Service) countMail(m Mail) error {
	limits, now := &s.mailLimits, s.Now()
	key := func(to string) throttle.Key { return throttle.Key{}.At(string(m.Kind) + " " + m.By + " " + to) }
	wait := limits.toAddress.Take(key(m.To), now)
	// An address without an account gets no ForgotMail, so asking for those must cost its inbox nothing.
	if wait == 0 && m.Kind != ForgotMail {
		wait = limits.toInbox.Take(key(inboxOf(m.To)), now)
		// Strangers are all one sender. One who uses up an inbox with variants must not keep its owner from signing up.
		if wait > 0 && isPlainAddress(m.To) {
			wait = limits.pastInbox.Take(key(m.To), now)
		}
	}
	return fault.Throttle(wait, "too many mails have been asked for this address; look for one in its spam folder")
}

// inboxOf returns what the addresses have in common that many providers deliver to one inbox.
func inboxOf(email string) string {
	at := strings.LastIndex(email, "@")
	name, _, _ := strings.Cut(email[:at], "+")
	return strings.ReplaceAll(name, ".", "") + email[at:]
}

// isPlainAddress reports whether an email has no +tag, and at most one dot before its @. An inbox has only a few such.
func isPlainAddress(email string) bool {
	name := email[:strings.LastIndex(email, "@")]
	return !strings.Contains(name, "+") && strings.Count(name, ".") <= 1
}
