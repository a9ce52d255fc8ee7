package table

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/fault"
)

// DateOrder is a set of the orders in which a date's three numbers may be written.
type DateOrder int

const (
	dayFirst DateOrder = 1 << iota
	monthFirst
	yearFirst
	anyOrder = dayFirst | monthFirst | yearFirst
)

var dateOrders = []struct {
	name  string
	order DateOrder
}{{"dmy", dayFirst}, {"mdy", monthFirst}, {"ymd", yearFirst}}

// in returns the date that d is in one order.
func (d dateParts) in(order DateOrder) dateParts {
	switch {
	case d.orders == 0, order == monthFirst:
	case order == dayFirst:
		d.month, d.day = d.day, d.month
	default:
		d.year, d.month, d.day = 2000+d.month, d.day, d.year-2000
	}
	d.orders = 0
	return d
}

func (d dateParts) midnight() time.Time {
	return time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
}

// validOrders returns those of d's orders in which it is a day of the calendar.
func (d dateParts) validOrders() (valid DateOrder) {
	for _, o := range dateOrders {
		if date := d.in(o.order); d.orders&o.order != 0 && date.month >= 1 && date.month <= 12 &&
			date.midnight().Day() == date.day {
			valid |= o.order
		}
	}
	return valid
}

// settle returns the date that d is in all of some orders. It fails if they give different dates, or if there are none.
func (d dateParts) settle(orders DateOrder) (date dateParts, ok bool) {
	for _, o := range dateOrders {
		if orders&o.order != 0 {
			if ok && d.in(o.order) != date {
				return date, false
			}
			date, ok = d.in(o.order), true
		}
	}
	return date, ok
}

// DateColumn reads the dates of one column. Their order is the user's choice, or else the one in which all of them are
// valid.
type DateColumn struct {
	zone     *time.Location
	chosen   DateOrder
	ruledOut DateOrder
	// unsettled has, for each set of orders, the first cell that would be unclear if its column allowed just those.
	unsettled [anyOrder + 1]struct {
		line int
		text string
	}
}

// NewDateColumn reads the import options date_order and tz, which may be empty. Times without an offset are in that
// zone, or else in defaultZone.
func NewDateColumn(order, zone string, defaultZone *time.Location) (_ *DateColumn, err error) {
	c := &DateColumn{zone: defaultZone}
	for _, o := range dateOrders {
		if o.name == order {
			c.chosen = o.order
		}
	}
	if order != "" && c.chosen == 0 {
		return nil, fault.InvalidValue.Field("date_order", "must be dmy, mdy or ymd")
	}
	if zone != "" {
		if c.zone, err = calendar.Zone(zone); err != nil {
			return nil, fault.InvalidValue.Field("tz", "%.40q is not a time zone such as Europe/Berlin", zone)
		}
	}
	return c, nil
}

func startsWithYear(text string) bool {
	return len(text) > 4 && (text[4] == '-' || text[4] == '/') && !strings.ContainsAny(text[:4], "-./")
}

// Observe notes the orders that a cell rules out. It must see every cell of the column before Question or Read is
// called.
func (c *DateColumn) Observe(line int, text string) {
	if c.chosen != 0 || text == "" || startsWithYear(text) || !strings.ContainsAny(text, "-./ ") {
		return
	}
	d, ok := splitDate(text, false)
	valid := d.validOrders()
	if !ok || valid == 0 {
		return
	}
	c.ruledOut |= anyOrder &^ valid
	for orders := range anyOrder + 1 {
		if first := &c.unsettled[orders]; first.line == 0 && valid&orders != 0 {
			if _, settled := d.settle(valid & orders); !settled {
				first.line, first.text = line, strings.Clone(text)
			}
		}
	}
}

// possible returns the orders that the column allows. If it mixes orders, it says nothing about any one cell.
func (c *DateColumn) possible() DateOrder { return cmp.Or(anyOrder&^c.ruledOut, anyOrder) }

// Question asks for the order if any cell could be two different days, and otherwise returns nil.
func (c *DateColumn) Question() error {
	first := c.unsettled[c.possible()]
	if first.line == 0 {
		return nil
	}
	d, _ := splitDate(first.text, false)
	var choices []fault.Choice
	for _, o := range dateOrders {
		if d.validOrders()&c.possible()&o.order != 0 {
			choices = append(choices,
				fault.Choice{Value: o.name, Label: "it is " + d.in(o.order).midnight().Format("2 January 2006")})
		}
	}
	return fault.ChoiceRequired.Field("date_order", "is needed, since %.40q on line %d could be more than one day, "+
		"and the rest of its column does not say which", first.text, first.line).WithChoices(choices...)
}

// Read parses a cell. It returns the zero time for one that stands for no date.
func (c *DateColumn) Read(text string, from1904 bool) (time.Time, error) {
	if meansNoDate(text) {
		return time.Time{}, nil
	}
	if startsWithYear(text) { // the usual forms, which these read many times faster
		if t, err := time.Parse(time.RFC3339, text); err == nil {
			return withinLastYear(t), nil
		}
		if t, err := ParseTime(text, c.zone); err == nil {
			return withinLastYear(t), nil
		}
	}
	d, ok := splitDate(text, from1904)
	if valid := d.validOrders(); ok && valid != 0 {
		if d, ok = d.settle(valid & cmp.Or(c.chosen, c.possible())); !ok {
			return time.Time{}, fmt.Errorf("%.40q is not a date in the order that was chosen", text)
		}
	}
	if !ok || !d.isValid() {
		return time.Time{}, fmt.Errorf("%.40q is not a date such as 2030-01-31, 31.01.2030 18:00 or Jan 31, 2030", text)
	}
	t, err := ParseTime(d.String(), c.zone)
	return withinLastYear(t), err
}

// lastTime is the latest that RFC 3339 can write in UTC.
var lastTime = time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)

// withinLastYear keeps the end of 9999, which databases use for "never", from being the year 10000 in UTC.
func withinLastYear(t time.Time) time.Time {
	if t.After(lastTime) {
		return lastTime.In(t.Location())
	}
	return t
}

// IsDate reports whether a cell is a date in some order. A number may be one: see numberToDate.
func IsDate(text string) bool {
	d, ok := splitDate(text, false)
	return ok && (d.validOrders() != 0 || d.isValid())
}

func (d dateParts) String() string {
	return fmt.Sprintf("%04d-%02d-%02d%s", d.year, d.month, d.day, d.clock)
}

func (d dateParts) isValid() bool {
	_, err := ParseTime(d.String(), time.UTC)
	return err == nil
}
