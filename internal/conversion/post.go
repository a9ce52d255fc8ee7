package conversion

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"shortlist/internal/account"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/lib/unit"
)

const (
	// TokenLife is how long after its click a token is accepted.
	TokenLife = 90 * duration.Day
	// MaxAmount is the largest amount of one conversion.
	MaxAmount = 1_000_000_000_000

	maxIDLength    = 200
	maxEventLength = 64
)

// Status says what has become of a conversion that was accepted.
type Status string

// The statuses.
const (
	Counted   Status = "counted"
	Duplicate Status = "duplicate" // see Add
	Excluded  Status = "excluded"  // see Click
)

var (
	errForged  = fault.InvalidClickID.Field("click_id", "is not the whole sl_id of a redirect from this server")
	errForeign = fault.InvalidClickID.Field("click_id",
		"is from a link of another workspace; use a key of that one, or name it with the parameter workspace")
	errExpired = fault.ClickIDExpired.Field("click_id", "is from a click more than %d days ago", TokenLife/duration.Day)

	currencyCode = regexp.MustCompile(`^[A-Za-z]{3}$`)
)

// Post counts a conversion under the click in a token, whose link must be in the caller's workspace. It returns once
// the conversion is durable.
func (s *Service) Post(ctx context.Context, caller account.Caller, token string, c Conversion) (Status, error) {
	if err := cmp.Or(caller.RequireHere(account.WriteConversions), c.check()); err != nil {
		return "", err
	}
	add := &Add{Conversion: c, Workspace: caller.Workspace(), At: s.now()}
	add.Currency = strings.ToUpper(c.Currency)
	var ok bool
	switch add.Click, ok = s.Tokens.read(token); {
	case !ok:
		return "", errForged
	case add.At.Sub(add.Click.At) > TokenLife:
		return "", errExpired
	}
	if err := s.countPost(add.Workspace, add.At); err != nil {
		return "", err
	}
	// The commit checks the owner too. This keeps other workspaces' tokens from costing the store a write.
	if owner, err := s.store.TrackedLinkOwner(ctx, add.Click.Link); err != nil || owner != add.Workspace {
		return "", cmp.Or[error](err, errForeign)
	}
	if add.Click.Excluded {
		return Excluded, nil
	}
	created := Created.New(add.At, add.Workspace, add.Click.Link, add.Conversion)
	switch err := s.store.Commit(ctx, add, unit.Deferred(func() unit.Write {
		if add.Duplicate {
			return nil
		}
		return created
	})); {
	case unit.IsConflict(err):
		return "", errForeign
	case err != nil:
		return "", err
	case add.Duplicate:
		return Duplicate, nil
	default:
		return Counted, nil
	}
}

func (s *Service) countPost(workspace int64, now time.Time) error {
	wait := s.posts.Take(throttle.Key{}.At(strconv.FormatInt(workspace, 10)), now)
	return fault.Throttle(wait, "the workspace has posted too many conversions")
}

func (c *Conversion) check() error {
	switch {
	case c.Amount < 0 || c.Amount > MaxAmount:
		return fault.OutOfRange.Field("amount", "must be from 0 to %s", humanize.Comma(MaxAmount))
	case c.Amount > 0 && c.Currency == "":
		return fault.Required.Field("currency", "is needed with an amount")
	case c.Currency != "" && !currencyCode.MatchString(c.Currency):
		return fault.InvalidValue.Field("currency", "%.40q is not a three-letter code such as EUR", c.Currency)
	default:
		return cmp.Or(checkName("id", c.ID, maxIDLength), checkName("event", c.Event, maxEventLength))
	}
}

func checkName(field, text string, maxLength int) error {
	switch length := utf8.RuneCountInString(text); {
	case strings.TrimSpace(text) == "":
		return fault.Required.Field(field, "must not be empty")
	case length > maxLength:
		return fault.TooLong.Field(field, "has %d characters; the limit is %d", length, maxLength)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return fault.InvalidValue.Field(field, "must be UTF-8 text without control characters")
	default:
		return nil
	}
}
