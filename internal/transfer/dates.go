package transfer

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// dateOrder says which of day and month comes first where the year is last. It may be both, in
// a column that contradicts itself.
type dateOrder int

const (
	dayFirst dateOrder = 1 << iota
	monthFirst
)

var dateOrders = map[string]dateOrder{"": 0, "dmy": dayFirst, "mdy": monthFirst}

// writtenDate is a date as it stands in a cell.
type writtenDate struct {
	year, month, day int
	// open says that month and day are only the first and the second number.
	open  bool
	clock string // as ParseTime takes it after a date
}

var (
	plainNumber = regexp.MustCompile(`^(\d+)([.,]\d+)?$`)
	clockTime   = regexp.MustCompile(`(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)?\s*(?:([ap])\.?\s?m\b\.?)?\s*(z|utc|gmt)?\s*(?:([+-])(\d\d?):?(\d\d)?)?(?: utc| \(.*\))?`)
	datePart    = regexp.MustCompile(`\d+|[^\d\s,./-]+`)

	months     = strings.Fields("january february march april may june july august september october november december")
	weekdays   = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
	dateFiller = strings.Fields("t at of st nd rd th 年 月 日")
)

// noDate reports whether a cell stands for none.
func noDate(text string) bool {
	return strings.HasPrefix(text, "0000-00-00") || slices.Contains([]string{"", "0", "never", "none"}, strings.ToLower(text))
}

func readDate(text string, from1904 bool) (d writtenDate, ok bool) {
	if match := plainNumber.FindStringSubmatch(text); match != nil {
		text = spellNumber(match[1], match[2], from1904)
	}
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	if match := clockTime.FindStringSubmatch(text); match != nil {
		d.clock, text = spellClock(match), strings.Replace(text, match[0], " ", 1)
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
	return d, d.take(numbers)
}

// take fills in the numbers of a date, whose month may have had a name.
func (d *writtenDate) take(numbers []string) (ok bool) {
	places := []*int{&d.month, &d.day}
	if d.month != 0 {
		places = places[1:]
	}
	if len(numbers) != len(places)+1 {
		return false
	}
	year := numbers[0]
	if len(year) == 4 {
		numbers = numbers[1:]
	} else {
		year, d.open = numbers[len(places)], d.month == 0
	}
	for i, place := range places {
		*place = atoi(numbers[i])
	}
	if d.year = atoi(year); len(year) == 2 {
		d.year += 2000
	}
	return len(year) == 2 || len(year) == 4
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // nothing is 0, and too much is no date either
	return n
}

// spellNumber tells the kinds of number apart by their length.
func spellNumber(whole, fraction string, from1904 bool) string {
	part, _ := strconv.ParseFloat("0"+strings.Replace(fraction, ",", ".", 1), 64) // it has matched
	switch n := int64(atoi(whole)); len(whole) {
	case 5: // a spreadsheet's days
		start := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
		if from1904 {
			start = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
		}
		return strings.TrimSuffix(start.AddDate(0, 0, int(n)).Add(time.Duration(math.Round(part*86400))*time.Second).Format(time.DateTime), " 00:00:00")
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

func spellClock(match []string) string {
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

// shows returns the order that a date proves, if any.
func (d *writtenDate) shows() dateOrder {
	switch {
	case !d.open || d.month > 12 == (d.day > 12) || max(d.month, d.day) > 31:
		return 0
	case d.month > 12:
		return dayFirst
	default:
		return monthFirst
	}
}

// dateColumn reads the dates of one column.
type dateColumn struct {
	zone          *time.Location
	chosen, shown dateOrder
}

// learn is told of every cell before any is read.
func (c *dateColumn) learn(text string) {
	if yearFirst := len(text) > 4 && text[4] == '-' && !strings.ContainsAny(text[:4], "-./"); !yearFirst {
		if d, ok := readDate(text, false); ok {
			c.shown |= d.shows()
		}
	}
}

func (c *dateColumn) read(text string, from1904 bool) (time.Time, error) {
	if noDate(text) {
		return time.Time{}, nil
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil { // the usual one, many times as fast
		return t, nil
	}
	d, ok := readDate(text, from1904)
	if ok && d.open && d.month != d.day {
		switch cmp.Or(c.chosen, d.shows(), c.shown) {
		case dayFirst:
			d.month, d.day = d.day, d.month
		case monthFirst:
		default:
			if max(d.month, d.day) <= 12 {
				return time.Time{}, fmt.Errorf("%.40q may have the day or the month first, and its column does not settle that; give the option date_order as dmy or mdy", text)
			}
		}
	}
	spelled := fmt.Sprintf("%04d-%02d-%02d%s", d.year, d.month, d.day, d.clock)
	if _, err := ParseTime(spelled, time.UTC); !ok || err != nil {
		return time.Time{}, fmt.Errorf("%.40q is not a date such as 2030-01-31, 31.01.2030 18:00 or Jan 31, 2030", text)
	}
	return ParseTime(spelled, c.zone)
}
