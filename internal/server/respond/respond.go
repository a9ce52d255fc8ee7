// Package respond has what the API, the pages and redirects share in their responses: the status and headers for an
// error or a quota, and the sending of a file.
package respond

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
)

var statusOfKind = map[fault.Kind]int{
	fault.Internal:        http.StatusInternalServerError,
	fault.Unreadable:      http.StatusBadRequest,
	fault.Invalid:         http.StatusUnprocessableEntity,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.Gone:            http.StatusGone,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.Throttled:       http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
	fault.Unsupported:     http.StatusNotImplemented,
	fault.WrongMethod:     http.StatusMethodNotAllowed,
	fault.TooSlow:         http.StatusRequestTimeout,
	fault.Misdirected:     http.StatusMisdirectedRequest,
	fault.OversizeHeader:  http.StatusRequestHeaderFieldsTooLarge,
}

// Status returns the HTTP status for an error.
func Status(f *fault.Error) int { return statusOfKind[f.Kind()] }

// CodesByStatus yields every error code with its HTTP status, in the order of the statuses.
func CodesByStatus() iter.Seq2[int, fault.Code] {
	codes := fault.Codes()
	slices.SortStableFunc(codes, func(a, b fault.Code) int { return statusOfKind[a.Kind()] - statusOfKind[b.Kind()] })
	return func(yield func(int, fault.Code) bool) {
		for _, code := range codes {
			if !yield(statusOfKind[code.Kind()], code) {
				return
			}
		}
	}
}

func seconds(d time.Duration) int64 { return int64(max(d+time.Second-1, 0) / time.Second) }

// QuotaHeaders returns the headers that say what is left of a quota. Clients know two forms, so it has both: that of
// the current IETF draft on RateLimit headers, and that of its early versions.
func QuotaHeaders(u *account.Usage, now time.Time) http.Header {
	reset := seconds(u.ResetsAt().Sub(now))
	return http.Header{
		"Ratelimit-Policy":    {fmt.Sprintf("%q;q=%d;w=%d", u.Resource, u.Limit, seconds(u.Per))},
		"Ratelimit":           {fmt.Sprintf("%q;r=%d;t=%d", u.Resource, u.Left(), reset)},
		"Ratelimit-Limit":     {strconv.FormatInt(u.Limit, 10)},
		"Ratelimit-Remaining": {strconv.FormatInt(u.Left(), 10)},
		"Ratelimit-Reset":     {strconv.FormatInt(reset, 10)},
	}
}

// RetryHeaders returns the headers that say when to try again after an error. They are empty if waiting will not help.
func RetryHeaders(err error, now time.Time) http.Header {
	headers := http.Header{}
	if over, ok := errors.AsType[*account.QuotaError](err); ok {
		headers = QuotaHeaders(&over.Usage, now)
	}
	if f := fault.From(err); f.Kind() == fault.Throttled {
		headers.Set("Retry-After", strconv.FormatInt(max(seconds(f.RetryAfter), 1), 10))
	} else if f.Kind() == fault.Unavailable {
		headers.Set("Retry-After", "5")
	}
	return headers
}

// TextError answers with an error in plain text. It is for when the format that the client wants is not known.
func TextError(w http.ResponseWriter, err error) {
	f := fault.From(err)
	maps.Copy(w.Header(), RetryHeaders(err, time.Now()))
	http.Error(w, f.Message, Status(f))
}

// BodyError explains to the caller why their request's body could not be read.
func BodyError(err error) *fault.Error {
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fault.BodyTooLarge.New("the body is too large; the limit is %d bytes", tooLarge.Limit)
	}
	return fault.IncompleteBody.New("the body is cut short or wrongly chunked").WithCause(err)
}
