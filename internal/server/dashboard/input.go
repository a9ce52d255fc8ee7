package dashboard

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"shortlist/internal/lib/fault"
)

// inputTimeLayout is the format of a datetime-local input's value.
const inputTimeLayout = "2006-01-02T15:04"

// input converts a posted form to the fields that the services take. It gives nil for a field that the user has not
// changed. So saving does not lose what the form cannot show exactly, such as the seconds of an expiry.
type input struct {
	posted, initial url.Values
	zone            *time.Location
	changed         bool  // whether any field that has been read was changed
	err             error // the first value that could not be read
}

func (v *viewContext) input(initial url.Values) *input {
	return &input{posted: v.PostForm, initial: initial, zone: v.Now.Location()}
}

func (in *input) reject(name, format string, args ...any) {
	if in.err == nil {
		in.err = fault.InvalidValue.Field(name, format, args...)
	}
}

// oneLine removes line breaks, as a browser does from an input's value.
var oneLine = strings.NewReplacer("\r", "", "\n", "")

func (in *input) text(name string) *string {
	if in.posted.Get(name) == oneLine.Replace(in.initial.Get(name)) {
		return nil
	}
	in.changed = true
	return new(in.posted.Get(name))
}

// parseField trims and parses a field. It returns nil if the field is unchanged, and T's zero value if it is empty.
func parseField[T any](in *input, name, expected string, parse func(string) (T, error)) *T {
	text := in.text(name)
	if text == nil {
		return nil
	}
	if *text = strings.TrimSpace(*text); *text == "" {
		return new(T)
	}
	value, err := parse(*text)
	if err != nil {
		in.reject(name, "%.40q is not %s", *text, expected)
	}
	return &value
}

func (in *input) flag(name string) *bool {
	return parseField(in, name, "", func(string) (bool, error) { return true, nil })
}

func (in *input) number(name string) *int64 {
	return parseField(in, name, "a whole number", parseNumber)
}

// limit reads a quota, for which an empty field is not the same as 0.
func (in *input) limit(name string) **int64 {
	return parseField(in, name, "a whole number", func(text string) (*int64, error) {
		n, err := parseNumber(text)
		return &n, err
	})
}

func formatNumber(n int64) string { return strconv.FormatInt(n, 10) }

func parseNumber(text string) (int64, error) { return strconv.ParseInt(text, 10, 64) }

func (in *input) time(name string) *time.Time {
	return parseField(in, name, "a time such as 2030-01-31T18:00", func(text string) (time.Time, error) {
		t, err := time.ParseInLocation(inputTimeLayout, text, in.zone)
		if t.IsZero() { // the zero time would mean that the field is cleared
			t = t.Add(time.Second)
		}
		return t, err
	})
}

// list reads a list. An item that the user has left alone keeps its line breaks, which the input could not show.
func (in *input) list(name string) *[]string {
	items := parseField(in, name, "a list with commas between, in which each quote is closed", splitList)
	if items == nil {
		return nil
	}
	before, _ := splitList(in.initial.Get(name)) // joinList has written it
	for _, old := range before {
		if i := slices.Index(*items, oneLine.Replace(old)); i >= 0 && !slices.Contains(*items, old) {
			(*items)[i] = old
		}
	}
	return items
}

// maxCommas is more than any valid list has, even counting those within its items. Splitting a text with many more
// would take much memory.
const maxCommas = 10_000

// listItem matches an item with the comma after it: in straight quotes, in the curly ones that a phone types, or bare.
var listItem = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")*)"|[“„]([^“”]*)[“”]|([^\s,"“„][^,]*)?)\s*(?:,|$)`)

// splitList parses a comma-separated list. An item that has a comma itself is in quotes.
func splitList(text string) (items []string, _ error) {
	if strings.Count(text, ",") > maxCommas {
		return nil, errors.New("too many commas")
	}
	for text != "" {
		match := listItem.FindStringSubmatch(text)
		if match == nil {
			return nil, errors.New("a quote is not closed, or more follows it")
		}
		if item := strings.TrimSpace(strings.ReplaceAll(match[1], `""`, `"`) + match[2] + match[3]); item != "" {
			items = append(items, item)
		}
		text = text[len(match[0]):]
	}
	return items, nil
}

// joinList writes what splitList reads.
func joinList(items []string) string {
	items = slices.Clone(items)
	for i, item := range items {
		if strings.ContainsAny(item, `,"“„`) {
			items[i] = `"` + strings.ReplaceAll(item, `"`, `""`) + `"`
		}
	}
	return strings.Join(items, ", ")
}

// emptyIfZero formats a number for a field, which shows 0 as empty.
func emptyIfZero[T int64 | float64](n T) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(n), 'f', -1, 64)
}
