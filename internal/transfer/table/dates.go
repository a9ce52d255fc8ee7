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
)

// dateParts is a date split into its numbers, which have not been validated.
type dateParts struct {
	year, month, day int
	// orders, unless it is 0, are those that the spelling allows. Then month, day and year are merely the first, second
	// and third number.
	orders DateOrder
	clock  string // the time of day, in the form that ParseTime accepts after a date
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
		if year = numbers[len(targets)]; d.month == 0 {
			d.orders = dayFirst | monthFirst
		}
		if d.month == 0 && len(numbers[0]) == 2 && len(year) == 2 {
			d.orders |= yearFirst
		}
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

// lastDays are 31 December 9999, which databases use for "never": as a spreadsheet's day number, from 1900 and from
// 1904, and in Unix seconds. Other numbers of those lengths are not dates.
var lastDays = []string{"2958465", "2957003", "253402214400", "253402300799"}

// numberToDate writes a number as a date. Its length tells its kind: a spreadsheet's day number, YYYYMMDD, or Unix time
// in seconds, milliseconds, microseconds or nanoseconds.
func numberToDate(whole, fraction string, from1904 bool) string {
	part, _ := strconv.ParseFloat("0"+strings.Replace(fraction, ",", ".", 1), 64) // the pattern has checked it
	if slices.Contains(lastDays, whole) {
		return "9999-12-31"
	}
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
	case 16:
		return time.UnixMicro(n).UTC().Format(time.RFC3339Nano)
	case 19:
		return time.Unix(0, n).UTC().Format(time.RFC3339Nano)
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
