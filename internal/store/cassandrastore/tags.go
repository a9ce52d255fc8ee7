package cassandrastore

import (
	"context"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"shortlist/internal/link"
)

// entriesPerCount is how many entries of a list countTags reads at a time.
const entriesPerCount = 5000

// countTags yields the length of every tag's list. The SQL store keeps those counts as links change, and needs them
// from here only once, after an upgrade from release 1. No node may change a link meanwhile.
func (s *Store) countTags(ctx context.Context) iter.Seq2[link.TagCount, error] {
	return func(yield func(link.TagCount, error) bool) {
		s.log.Info("counting the links of each tag, which an upgrade needs only once")
		if err := s.recoverIntents(ctx, time.Now().Add(claimTimeout), anyChange); err != nil {
			yield(link.TagCount{}, err)
			return
		}
		for list, err := range queryRows(ctx, s.session.Query(`SELECT DISTINCT list FROM hours`), oneField[string]) {
			var count link.TagCount
			if owner, tag, isTags := strings.Cut(list, "/"); isTags { // see tagsList
				count.Owner, _ = strconv.ParseInt(owner, 10, 64)
				count.Key = tag
				count.Links, err = s.length(ctx, list)
			}
			if (count.Links > 0 || err != nil) && !yield(count, err) {
				return
			}
		}
	}
}

func (s *Store) length(ctx context.Context, list string) (length int64, _ error) {
	for entries, err := range s.readNewestFirst(ctx, list, listCursor{math.MaxInt64, math.MaxInt64}, entriesPerCount) {
		if err != nil {
			return 0, err
		}
		length += int64(len(entries))
	}
	return length, nil
}
