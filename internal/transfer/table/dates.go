package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"shortlist/internal/lib/fault"
)

// DateOrder says whether the day or the month comes first in dates that end in the year. Both bits are set for a column
// that has dates of both kinds.
type DateOrder int

const (
	dayFirst DateOrder = 1 << iota
	monthFirst
)

// ParseDateOrder reads the import option date_order, which may be empty.
func ParseDateOrder(name string) (DateOrder, error) {
	order, known := map[string]DateOrder{"": 0, "dmy": dayFirst, "mdy": monthFirst}[name]
	if !known {
		return 0, fault.InvalidValue.Field("date_order", "must be dmy or mdy")
	}
	return order, nil
}

// dateParts is a date split into its numbers, which have not been validated.
type dateParts struct {
	year, month, day int
	// orderUnknown means that month and day are only the first and the second number, and may need swapping.
	orderUnknown bool
	clock        string // the time of day, in the form that ParseTime accepts after a date
}

var (
	plainNumber = regexp.MustCompile(`^(\d+)([.,]\d+)?$`)
	clockTime   = regexp.MustCompile(`(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)?` +
		`\s*(?:([ap])\.?\s?m\b\.?)?\s*(z|utc|gmt)?\s*(?:([+-])(\d\d?):?(\d\d)?)?(?: utc| \(.*\))?`)
	datePart = regexp.MustCompile(`\d+|[^\d\s,./-]+`)

	months     = strings.Fields("january february march april may june july august september october november december")
	weekdays   = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
	dateFiller = strings.Fields("t at of st nd rd th 年 月 日")
)

// meansNoDate reports whether a cell is a placeholder for no date.
func meansNoDate(text string) bool {
	return strings.HasPrefix(text, "0000-00-00") ||
		slices.Contains([]string{"", "0", "never", "none"}, strings.ToLower(text))
}

// splitDate finds the parts of a date in any of the spellings that people and spreadsheets use.
//
// araddon/dateparse is not used because it refuses 24.03.2025, and reads "21:15 CET" as UTC.
func splitDate(text string, from1904 bool) (d dateParts, ok bool) {
	if match := plainNumber.FindStringSubmatch(text); match != nil {
		text = numberToDate(match[1], match[2], from1904)
	}
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	if match := clockTime.FindStringSubmatch(text); match != nil {
		d.clock, text = formatClock(match), strings.Replace(text, match[0], " ", 1)
	}
	var numbers []string
	for _, part := range datePart.FindAllString(text, 10) {
		begins := func(name string) bool { return len(part) >= 3 && strings.HasPrefix(name, part) }
		switch {
		case part[0] >= '0' && part[0] <= '9':
			numbers = append(numbers, part)
		case part == "年" && len(numbers) == 1 && len(numbers[0]) == 2:
			numbers[0] = "20" + numbers[0]
		case d.month == 0 && slices.ContainsFunc(months, begins):
			d.month = slices.IndexFunc(months, begins) + 1
		case !slices.ContainsFunc(weekdays, begins) && !slices.Contains(dateFiller, part):
			return d, false
		}
	}
	return d, d.setNumbers(numbers)
}

// setNumbers fills in the year, the day and, unless it was given by name, the month.
func (d *dateParts) setNumbers(numbers []string) (ok bool) {
	targets := []*int{&d.month, &d.day}
	if d.month != 0 {
		targets = targets[1:]
	}
	if len(numbers) != len(targets)+1 {
		return false
	}
	year := numbers[0]
	if len(year) == 4 {
		numbers = numbers[1:]
	} else {
		year, d.orderUnknown = numbers[len(targets)], d.month == 0
	}
	for i, target := range targets {
		*target = atoi(numbers[i])
	}
	if d.year = atoi(year); len(year) == 2 {
		d.year += 2000
	}
	return len(year) == 2 || len(year) == 4
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // an empty string is 0, and an overflow is refused later
	return n
}

// numberToDate writes a number as a date. Its length tells its kind: a spreadsheet's day number, YYYYMMDD, Unix seconds
// or Unix milliseconds.
func numberToDate(whole, fraction string, from1904 bool) string {
	part, _ := strconv.ParseFloat("0"+strings.Replace(fraction, ",", ".", 1), 64) // the pattern has checked it
	switch n := int64(atoi(whole)); len(whole) {
	case 5:
		start := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
		if from1904 {
			start = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
		}
		date := start.AddDate(0, 0, int(n)).Add(time.Duration(math.Round(part*86400)) * time.Second)
		return strings.TrimSuffix(date.Format(time.DateTime), " 00:00:00")
	case 8:
		return whole[:4] + "-" + whole[4:6] + "-" + whole[6:] + fraction
	case 9, 10:
		return time.Unix(n, int64(math.Round(part*1e6))*1000).UTC().Format(time.RFC3339Nano)
	case 13:
		return time.UnixMilli(n).UTC().Format(time.RFC3339Nano)
	default:
		return whole
	}
}

// formatClock writes a match of clockTime as the time of day in RFC 3339.
func formatClock(match []string) string {
	hour, half, utc, sign := atoi(match[1]), match[5], match[6], match[7]
	if half != "" && hour <= 12 {
		if hour %= 12; half == "p" {
			hour += 12
		}
	}
	clock := fmt.Sprintf("T%02d:%s:%s%s", hour, match[2], cmp.Or(match[3], "00"), match[4])
	switch {
	case sign != "":
		return fmt.Sprintf("%s%s%02d:%s", clock, sign, atoi(match[8]), cmp.Or(match[9], "00"))
	case utc != "":
		return clock + "Z"
	default:
		return clock
	}
}

// provenOrder returns the order that a date proves by having a number over 12, or 0.
func (d *dateParts) provenOrder() DateOrder {
	switch {
	case !d.orderUnknown || d.month > 12 == (d.day > 12) || max(d.month, d.day) > 31:
		return 0
	case d.month > 12:
		return dayFirst
	default:
		return monthFirst
	}
}

// DateColumn reads the dates of one column.
type DateColumn struct {
	zone           *time.Location
	chosen, proven DateOrder
}

// NewDateColumn returns a reader of dates, for which the user has chosen an order, or 0. Times without an offset are in
// zone.
func NewDateColumn(zone *time.Location, chosen DateOrder) *DateColumn {
	return &DateColumn{zone: zone, chosen: chosen}
}

// Observe notes the order that a date proves. It must see every cell of the column before Read is called.
func (c *DateColumn) Observe(text string) {
	if yearFirst := len(text) > 4 && text[4] == '-' && !strings.ContainsAny(text[:4], "-./"); !yearFirst {
		if d, ok := splitDate(text, false); ok {
			c.proven |= d.provenOrder()
		}
	}
}

// Read parses a cell. The order of day and month is the user's choice, or else what the cell proves, or else what its
// column proves.
func (c *DateColumn) Read(text string, from1904 bool) (time.Time, error) {
	if meansNoDate(text) {
		return time.Time{}, nil
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil { // the usual form, which this reads many times faster
		return t, nil
	}
	d, ok := splitDate(text, from1904)
	if ok && d.orderUnknown && d.month != d.day {
		switch cmp.Or(c.chosen, d.provenOrder(), c.proven) {
		case dayFirst:
			d.month, d.day = d.day, d.month
		case monthFirst:
		default:
			if max(d.month, d.day) <= 12 {
				return time.Time{}, fmt.Errorf("%.40q may have the day or the month first, and its column does not settle "+
					"that; give the option date_order as dmy or mdy", text)
			}
		}
	}
	formatted := fmt.Sprintf("%04d-%02d-%02d%s", d.year, d.month, d.day, d.clock)
	if _, err := ParseTime(formatted, time.UTC); !ok || err != nil {
		return time.Time{}, fmt.Errorf("%.40q is not a date such as 2030-01-31, 31.01.2030 18:00 or Jan 31, 2030", text)
	}
	return ParseTime(formatted, c.zone)
}
