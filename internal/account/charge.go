package account

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
)

// maxRecordBytes is the daily quota of RecordBytes: enough for some 200,000 reused links, or as many edits.
const maxRecordBytes = 100 << 20

// Charge is an amount to count against quotas. A *Charge is a unit.Write.
type Charge struct {
	// Usages have Used and Started set to the amount and the time. The store adds them as AddUsage does, sets Totals
	// to the result, and refuses the whole unit of work with the error of Check.
	Usages, Totals []Usage
}

// Charge returns what creating some links in their Workspace costs the caller.
func (c *Caller) Charge(links int, now time.Time) *Charge {
	charge := &Charge{}
	if links > 0 {
		for _, m := range c.metersHere() {
			charge.Usages = append(charge.Usages, Usage{m, int64(links), now})
		}
	}
	return charge
}

// ChargeRecord adds RecordBytes to a charge. They count for the first of the caller's quota chain that has a quota on
// creates, so making keys gains none either. A caller who has no quota on creates has none on these bytes.
func (c *Caller) ChargeRecord(charge *Charge, bytes int, now time.Time) {
	if len(c.meters) == 0 || bytes == 0 {
		return
	}
	meter := Meter{c.meters[0].ID, RecordBytes, maxRecordBytes, duration.Day}
	if c.Key == 0 {
		meter.Resource = SignedInRecordBytes
	}
	charge.Usages = append(charge.Usages, Usage{meter, int64(bytes), now})
}

// Check returns a *QuotaError if any total is over its limit. Of several, it names the quota that resets last.
func (c *Charge) Check() error {
	over := slices.DeleteFunc(slices.Clone(c.Totals), func(u Usage) bool { return u.Used <= u.Limit })
	if len(over) == 0 {
		return nil
	}
	now := c.Usages[0].Started
	u := slices.MaxFunc(over, func(a, b Usage) int { return a.ResetsAt().Compare(b.ResetsAt()) })
	needed, per := c.Usages[slices.Index(c.Totals, u)].Used, duration.Format(u.Per)
	u.Used -= needed
	var cause string
	switch {
	case u.Resource != Creates:
		cause = fmt.Sprintf(
			"your entries in the audit log and in links' histories, and the answers kept for your idempotency keys, "+
				"have used their quota of %s per %s",
			humanize.IBytes(uint64(u.Limit)), per)
	case needed > u.Limit:
		cause = fmt.Sprintf("the quota is %d links per %s, which is less than the %d of this request", u.Limit, per, needed)
	default:
		cause = fmt.Sprintf("the quota is %d links per %s, and %d are left of it; the request needs %d", u.Limit, per,
			u.Left(), needed)
	}
	return &QuotaError{u, fault.QuotaExceeded.New("%s", cause).WithRetryAfter(u.ResetsAt().Sub(now))}
}

// QuotaError refuses a request that would exceed a quota.
type QuotaError struct {
	Usage Usage
	Fault *fault.Error
}

func (e *QuotaError) Error() string { return e.Fault.Error() }

func (e *QuotaError) Unwrap() error { return e.Fault }
