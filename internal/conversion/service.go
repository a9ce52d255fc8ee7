package conversion

import (
	"time"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
)

const (
	// postsADay bounds the conversions that a workspace posts, because its reports read every one in their range.
	postsADay = 100_000
	// MaxKinds bounds the pairs of an event and a currency that a workspace has in use, and so the rows of its reports.
	MaxKinds = 1000
	// KindLife is how long a pair stays in use after its last conversion.
	KindLife = 30 * duration.Day
)

// ErrTooManyKinds refuses a conversion that would exceed MaxKinds.
var ErrTooManyKinds = fault.LimitReached.Field("event",
	"is new, and the workspace has used %d pairs of an event and a currency in the last %d days, which is the limit; "+
		"put what differs for each conversion in id", MaxKinds, KindLife/duration.Day)

// Service counts conversions, and adds them up.
type Service struct {
	Tokens Tokens

	store Store
	posts *throttle.Limiter
	now   func() time.Time
}

// NewService returns a service on store.
func NewService(store Store, tokens Tokens, now func() time.Time) *Service {
	return &Service{Tokens: tokens, store: store, posts: throttle.New(postsADay, duration.Day), now: now}
}
