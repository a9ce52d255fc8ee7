package report

import (
	"cmp"
	"slices"
)

// Conversions has one sum for each event and currency, sorted by those.
type Conversions []ConversionSum

// ConversionSum adds up the conversions with one event and one currency.
type ConversionSum struct {
	Event    string
	Count    int64
	Amount   int64  // in the currency's smallest unit
	Currency string // empty for conversions without an amount
}

// Count returns how many conversions there are, of all events.
func (c Conversions) Count() (n int64) {
	for _, sum := range c {
		n += sum.Count
	}
	return n
}

// Revenue returns one sum for each currency, over all events. Their Event is empty.
func (c Conversions) Revenue() (revenue Conversions) {
	for _, sum := range c {
		if sum.Event = ""; sum.Currency != "" {
			revenue.add(sum)
		}
	}
	return revenue
}

// HasSeveralEvents reports whether Count adds different events together.
func (c Conversions) HasSeveralEvents() bool { return len(c) > 0 && c[0].Event != c[len(c)-1].Event }

// byEvent returns one sum for each event, without amounts.
func (c Conversions) byEvent() (counts Conversions) {
	for _, sum := range c {
		counts.add(ConversionSum{Event: sum.Event, Count: sum.Count})
	}
	return counts
}

func compareSums(a, b ConversionSum) int {
	return cmp.Or(cmp.Compare(a.Event, b.Event), cmp.Compare(a.Currency, b.Currency))
}

// like returns the sum with the same event and currency as another, or zero.
func (c Conversions) like(other ConversionSum) ConversionSum {
	if i, found := slices.BinarySearchFunc(c, other, compareSums); found {
		return c[i]
	}
	return ConversionSum{}
}

func (c *Conversions) add(more ...ConversionSum) {
	for _, sum := range more {
		i, found := slices.BinarySearchFunc(*c, sum, compareSums)
		if !found {
			*c = slices.Insert(*c, i, ConversionSum{Event: sum.Event, Currency: sum.Currency})
		}
		(*c)[i].Count += sum.Count
		(*c)[i].Amount += sum.Amount
	}
}
