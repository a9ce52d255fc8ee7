package click

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/ledger"
)

const (
	// MaxTrending is the longest trending list that is shown.
	MaxTrending = 100
	// maxStoredTrending is how many links a stored list has, so that deleted links leave no gap in what is shown.
	maxStoredTrending = 2 * MaxTrending
	// AllOwners is the owner under which the roll-up and the trending lists of all links are stored.
	AllOwners int64 = 0
)

// trendUnits are the periods of trending lists, in UTC.
var trendUnits = [...]calendar.Unit{calendar.Day, calendar.Week, calendar.Month}

// samePeriod reports whether two days are in the same day, week or month. Unit is an index into trendUnits.
func samePeriod(unit, a, b uint32) bool {
	first := func(day uint32) time.Time { return trendUnits[unit].FirstDate(time.Unix(int64(day)*24*60*60, 0).UTC()) }
	return a == b || first(a).Equal(first(b))
}

// periodClicks is people's clicks on one link on a day, and in that day's week and month.
type periodClicks struct {
	day    uint32
	clicks [len(trendUnits)]int64
}

// add adds the counters up to lastDay. When a counter is of a later day than r, r moves on to that day.
func (r *periodClicks) add(counters []counter, lastDay uint32) {
	for counters := range byQuarter(counters) {
		day, people := counters[0].quarter().Day(), int64(0)
		if day > lastDay {
			return
		}
		for _, c := range counters {
			if !c.dims().isBot() {
				people += int64(c.count)
			}
		}
		for unit := range uint32(len(trendUnits)) {
			if r.day == 0 || samePeriod(unit, day, r.day) {
				r.clicks[unit] += people
			} else if day > r.day {
				r.clicks[unit] = people
			}
		}
		r.day = max(r.day, day)
	}
}

// countPages reads a link's pages to count their clicks in the latest day, week and month up to lastDay.
func (a *Aggregator) countPages(ctx context.Context, link Subject, lastDay uint32) (totals periodClicks, _ error) {
	const longestPeriod = 31
	first, last := QuarterHour(lastDay-longestPeriod)*quartersPerDay, QuarterHour(lastDay+1)*quartersPerDay-1
	isPage := false
	err := a.Store.Rollup(ctx, link, first, last, func(data []byte) error {
		var r rollup
		err := readRollup(data, &r)
		if isPage && err == nil {
			totals.add(r.counters, lastDay)
		}
		isPage = true // the open roll-up comes first
		return a.ignoreDamage(err, "the roll-up of subject", int64(link))
	})
	return totals, err
}

// currentDays is the earliest and the latest day that today may be. The two differ only after the clock has jumped, and
// for a moment before midnight.
type currentDays struct {
	trusted uint32 // has certainly begun
	latest  uint32 // may have begun on some node
}

func currentDaysOf(c *clock.Clock) currentDays {
	return currentDays{dayOf(c.Trusted()), dayOf(c.Latest().Add(clock.MaxSkew))}
}

// TrendingLink is an entry of a trending list.
type TrendingLink struct {
	Link, Clicks int64
}

func compareTrending(a, b TrendingLink) int {
	return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.Link, b.Link))
}

// trendingLists holds the most clicked links of a day, and of that day's week and month. Within a period counts only
// grow, until a reset takes the link out, and the aggregator knows a link's whole count whenever that changes. So the
// lists are exact, and offering a link twice changes nothing.
type trendingLists struct {
	day   uint32
	lists [len(trendUnits)][]TrendingLink // if full, the first maxStoredTrending are sorted
	full  [len(trendUnits)]bool
}

// offer adds a link to the list of one unit, if its clicks are of that list's period and may be among the most. A later
// day starts new lists for the periods that have ended.
func (l *trendingLists) offer(unit, day uint32, link TrendingLink) {
	if day > l.day {
		for u := range uint32(len(trendUnits)) {
			if !samePeriod(u, day, l.day) {
				l.lists[u], l.full[u] = nil, false
			}
		}
		l.day = day
	}
	if link.Clicks == 0 || l.full[unit] && compareTrending(link, l.lists[unit][maxStoredTrending-1]) > 0 ||
		!samePeriod(unit, day, l.day) {
		return
	}
	if l.lists[unit] = append(l.lists[unit], link); len(l.lists[unit]) == 2*maxStoredTrending {
		l.sortAndTrim(unit)
	}
}

// offerAll offers a link to the list of each unit.
func (l *trendingLists) offerAll(link Subject, counts periodClicks) {
	for unit, clicks := range counts.clicks {
		l.offer(uint32(unit), counts.day, TrendingLink{int64(link), clicks})
	}
}

// sortAndTrim keeps each link's highest count, sorts the list, and cuts it to maxStoredTrending.
func (l *trendingLists) sortAndTrim(unit uint32) {
	list := l.lists[unit]
	slices.SortFunc(list, func(a, b TrendingLink) int {
		return cmp.Or(cmp.Compare(a.Link, b.Link), compareTrending(a, b))
	})
	list = slices.CompactFunc(list, func(a, b TrendingLink) bool { return a.Link == b.Link })
	slices.SortFunc(list, compareTrending)
	l.lists[unit], l.full[unit] = list[:min(len(list), maxStoredTrending)], len(list) >= maxStoredTrending
}

// trendingVersion is the format of stored trending lists:
//
//	uvarint  day
//
// and then for the day, the week and the month:
//
//	uvarint  how many, and then for each, in order: uvarint link, uvarint clicks
//
// If this day may not have begun yet, the lists of the last day that certainly has come next, in the same form.
const trendingVersion = 1

func (l *trendingLists) append(data []byte) []byte {
	data = binary.AppendUvarint(data, uint64(l.day))
	for unit := range uint32(len(trendUnits)) {
		l.sortAndTrim(unit)
		data = binary.AppendUvarint(data, uint64(len(l.lists[unit])))
		for _, link := range l.lists[unit] {
			data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(link.Link)), uint64(link.Clicks))
		}
	}
	return data
}

// readTrendingLists decodes the stored lists that are not after lastDay, the latest first. Nil data has none.
func readTrendingLists(data []byte, lastDay uint32) (stored []trendingLists, _ error) {
	if data == nil {
		return nil, nil
	}
	in, err := ledger.Unseal(data, trendingVersion)
	if err != nil {
		return nil, err
	}
	for in.More() {
		l := trendingLists{day: uint32(in.Uvarint())}
		for unit := range l.lists {
			for range in.Count() {
				l.lists[unit] = append(l.lists[unit], TrendingLink{int64(in.Uvarint()), int64(in.Uvarint())})
			}
		}
		if l.day <= lastDay {
			stored = append(stored, l)
		}
	}
	return stored, in.Close()
}

// mergeTrending adds some lists to an owner's stored ones, without the links that have departed, which are sorted. It
// returns the data to store.
func (a *Aggregator) mergeTrending(
	owner int64, more *trendingLists, old []byte, departed []int64, days currentDays,
) ([]byte, error) {
	stored, err := readTrendingLists(old, days.latest)
	for i := range stored {
		for unit, list := range stored[i].lists {
			stored[i].lists[unit] = slices.DeleteFunc(list, func(l TrendingLink) bool {
				_, found := slices.BinarySearch(departed, l.Link)
				return found
			})
		}
	}
	return more.mergeAndEncode(stored, days), a.ignoreDamage(err, "the trending links of owner", owner)
}

// offerStored adds the latest of the lists from readTrendingLists to l.
func (l *trendingLists) offerStored(stored []trendingLists) {
	if len(stored) > 0 {
		for unit, list := range stored[0].lists {
			for _, link := range list {
				l.offer(uint32(unit), stored[0].day, link)
			}
		}
	}
}

// mergeAndEncode adds the lists from readTrendingLists to l, and returns the data to store.
func (l *trendingLists) mergeAndEncode(stored []trendingLists, days currentDays) []byte {
	l.offerStored(stored)
	data := l.append(nil)
	i := slices.IndexFunc(stored, func(s trendingLists) bool { return s.day <= days.trusted })
	if i >= 0 && l.day > days.trusted {
		data = stored[i].append(data) // to go back to if the clock is corrected
	}
	return ledger.Seal(data, trendingVersion)
}

// Trending returns a workspace's most clicked links of the current day, week or month. An administrator who names none
// gets those of all. Some of the links may have been deleted since.
func (r Reports) Trending(ctx context.Context, caller account.Caller, period calendar.Unit) ([]TrendingLink, error) {
	if err := caller.RequireHere(account.ReadLinks); err != nil {
		return nil, err
	}
	owner := caller.WorkspaceOrAll()
	data, err := r.Store.TrendingLists(ctx, owner)
	if err != nil {
		return nil, err
	}
	stored, err := readTrendingLists(data, dayOf(r.Now().Add(clock.MaxSkew)))
	if err != nil {
		return nil, fmt.Errorf("the trending links of owner %d: %w", owner, err)
	}
	unit := slices.Index(trendUnits[:], period)
	if unit < 0 || len(stored) == 0 || !samePeriod(uint32(unit), stored[0].day, dayOf(r.Now())) {
		return nil, nil
	}
	return stored[0].lists[unit], nil
}
