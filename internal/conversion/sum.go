package conversion

import (
	"context"
	"math"
	"time"

	"shortlist/internal/click"
	"shortlist/internal/lib/fault"
)

// Selection picks conversions by their link, and by when they were posted.
type Selection struct {
	// Link is the ID of one link. If it is 0, the selection has all links of Owner, even those in the bin or erased.
	Link     int64
	Owner    int64     // a workspace, or click.AllOwners
	From, To time.Time // To is exclusive
}

// Sum adds up the conversions that have a link, a destination, an event and a currency in common.
type Sum struct {
	Link            int64
	Destination     uint16 // its number among the link's destinations, or 0
	Event, Currency string // Currency is empty for conversions that were posted without one
	Count, Amount   int64
}

// Sums calls each for every Sum of the selected conversions whose clicks pass the filters of q, in any order. It does
// not check permissions, and the callback must not use the store.
//
// Adding up any of the amounts of one currency cannot overflow, because Sums returns an error if all of them would.
func (s *Service) Sums(ctx context.Context, selection Selection, q click.Query, each func(Sum)) error {
	filter, err := q.SourceFilter()
	if err != nil {
		return err
	}
	var tooLarge error
	totals := map[string]int64{}
	if err := s.store.SumConversions(ctx, selection, filter, func(sum Sum) {
		if sum.Amount > math.MaxInt64-totals[sum.Currency] {
			tooLarge = fault.OutOfRange.Field("from", "gives more %s than can be added up; choose a shorter range", sum.Currency)
			return
		}
		totals[sum.Currency] += sum.Amount
		each(sum)
	}); err != nil {
		return err
	}
	return tooLarge
}
