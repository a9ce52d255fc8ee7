package table

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/jsontext"
)

// decimalMark is a set of the characters that may come before a number's fraction. The other one separates thousands.
type decimalMark int

const (
	point decimalMark = 1 << iota
	comma
	eitherMark = point | comma
)

const (
	// maxDecimals is how many digits a 64-bit integer always holds.
	maxDecimals = 18
	// maxOfferedDecimals is the most that a question offers. Longer fractions are the noise of floating point.
	maxOfferedDecimals = 9
	// maxNumberBytes is far longer than any number that a program writes.
	maxNumberBytes = 100
)

var numberPatterns = map[decimalMark]*regexp.Regexp{point: numberPattern(`\.`, ","), comma: numberPattern(",", `\.`)}

// numberPattern matches the sign, the whole part, the fraction and the exponent. India groups digits in twos.
func numberPattern(mark, thousands string) *regexp.Regexp {
	return regexp.MustCompile(`^([-+−]?)(\d*|[1-9]\d{0,2}(?:(?:` + thousands + `\d{3})+|(?:,\d\d)+,\d{3}|` +
		`(?:['’\pZ]\d{3})+))(?:` + mark + `(\d*))?(?:[eE]([-+]?\d\d?))?$`)
}

// decimal is a number, of whose digits the last places are its fraction. That does not end in a zero.
type decimal struct {
	negative bool
	digits   string
	places   int
	// padded means that an exponent stands for digits that the text lacks, which a spreadsheet may have rounded away.
	padded bool
}

func parseDecimal(text string, mark decimalMark) (d decimal, ok bool) {
	match := numberPatterns[mark].FindStringSubmatch(width.Narrow.String(text))
	if match == nil || match[2] == "" && (match[3] == "" || mark == comma) || len(text) > maxNumberBytes {
		return d, false
	}
	d.negative, d.places = match[1] == "-" || match[1] == "−", len(match[3])-atoi(match[4])
	d.digits = strings.Join(strings.FieldsFunc(match[2], func(r rune) bool { return r < '0' || r > '9' }), "") + match[3]
	if d.padded = d.places < 0; d.padded {
		d.digits, d.places = d.digits+strings.Repeat("0", -d.places), 0
	}
	d.digits = strings.Repeat("0", max(d.places+1-len(d.digits), 0)) + d.digits
	for d.places > 0 && strings.HasSuffix(d.digits, "0") {
		d.digits, d.places = d.digits[:len(d.digits)-1], d.places-1
	}
	return d, true
}

// scaled returns d with its decimal mark moved to the right, and rounded half away from zero.
func (d decimal) scaled(decimals int) (n int64, ok bool) {
	digits := d.digits + strings.Repeat("0", max(decimals-d.places, 0))
	end, sign, step := len(digits)-max(d.places-decimals, 0), "+", int64(1)
	if d.negative {
		sign, step = "-", -1
	}
	n, err := strconv.ParseInt(sign+digits[:end], 10, 64)
	if end < len(digits) && digits[end] >= '5' {
		n += step
	}
	return n, err == nil && (n == 0 || n < 0 == d.negative)
}

func (d decimal) String() string {
	whole := len(d.digits) - d.places
	text := strings.TrimSuffix(d.digits[:whole]+"."+d.digits[whole:], ".")
	if d.negative {
		return "-" + text
	}
	return text
}

// marksOf returns the marks with which a text is a number. In an exact format, such as JSON, 1.000 is always one.
func marksOf(text string, exact bool) (marks decimalMark) {
	for _, mark := range []decimalMark{point, comma} {
		if _, ok := parseDecimal(text, mark); ok {
			marks |= mark
		}
	}
	if exact && marks == eitherMark && strings.Contains(text, ".") {
		return point
	}
	return marks
}

// IsNumber reports whether a cell is a number, as it is written in any country.
func IsNumber(cell string) bool { return marksOf(Trim(cell), false) != 0 }

// numberCell is a cell that a question quotes.
type numberCell struct {
	line int
	text string
}

// NumberColumn reads the numbers of one column as integers. The decimal mark is the user's choice, or else the one that
// the column proves. Fractions need the user to say how many decimals to keep.
type NumberColumn struct {
	chosen, proven decimalMark
	decimals       int // -1 if the user has not said

	unclear numberCell // the first that is a different number with each mark
	// fractions has, for each mark that unclear cells may turn out to have, the first cell with the longest fraction.
	fractions [eitherMark]struct {
		numberCell

		value decimal
	}
}

// NewNumberColumn reads the import options decimal_mark and decimals, which may be empty.
func NewNumberColumn(mark, decimals string) (*NumberColumn, error) {
	chosen, known := map[string]decimalMark{"": 0, "point": point, "comma": comma}[mark]
	if !known {
		return nil, fault.InvalidValue.Field("decimal_mark", "must be point or comma")
	}
	n, err := strconv.Atoi(cmp.Or(decimals, "-1"))
	if err != nil || n > maxDecimals || n < 0 && decimals != "" {
		return nil, fault.InvalidValue.Field("decimals", "must be a number from 0 to %d", maxDecimals)
	}
	return &NumberColumn{chosen: chosen, decimals: n}, nil
}

// Observe notes what a cell proves. It must see every cell of the column before Question or Read is called.
func (c *NumberColumn) Observe(line int, text string, exact bool) {
	if !strings.ContainsAny(text, ".,eE．，") {
		return
	}
	marks, cell := marksOf(text, exact)&cmp.Or(c.chosen, eitherMark), numberCell{line, text}
	if marks != eitherMark {
		c.proven |= marks
	} else if c.unclear.line == 0 && strings.ContainsAny(text, ".,．，") {
		c.unclear = cell
	}
	for _, columnMark := range []decimalMark{point, comma} {
		if mark := cmp.Or(marks&columnMark, marks); mark != 0 {
			longest := &c.fractions[columnMark]
			if d, _ := parseDecimal(text, mark); d.places > longest.value.places {
				longest.numberCell, longest.value = cell, d
			}
		}
	}
}

// mark returns the mark of those cells that could have either.
func (c *NumberColumn) mark() decimalMark {
	if cmp.Or(c.chosen, c.proven) == comma {
		return comma
	}
	return point
}

// Question asks for what the column leaves open, and otherwise returns nil.
func (c *NumberColumn) Question() error {
	if c.unclear.line != 0 && (c.proven == 0 || c.proven == eitherMark) {
		withPoint, _ := parseDecimal(c.unclear.text, point)
		withComma, _ := parseDecimal(c.unclear.text, comma)
		return fault.ChoiceRequired.Field("decimal_mark", "is needed, since %q on line %d is one number in some countries "+
			"and another in others", c.unclear.text, c.unclear.line).WithChoices(
			fault.Choice{Value: "point", Label: "it is " + withPoint.String()},
			fault.Choice{Value: "comma", Label: "it is " + withComma.String()})
	}
	longest := c.fractions[c.mark()]
	if longest.line == 0 || c.decimals >= 0 {
		return nil
	}
	offered := []int{min(longest.value.places, maxOfferedDecimals), 0}
	if longest.value.places > 2 {
		offered = []int{offered[0], 2, 0}
	}
	var choices []fault.Choice
	for _, decimals := range offered {
		if n, ok := longest.value.scaled(decimals); ok {
			choices = append(choices, fault.Choice{
				Value: strconv.Itoa(decimals), Label: fmt.Sprintf("every value is %s, so it becomes %d", c.change(decimals), n),
			})
		}
	}
	return fault.ChoiceRequired.Field("decimals",
		"is needed, since %q on line %d is not a whole number, as scores must be",
		longest.text, longest.line).WithChoices(choices...)
}

// change says what keeping so many decimals does to the column's values, or returns "" if it does nothing.
func (c *NumberColumn) change(decimals int) string {
	var steps []string
	if decimals > 0 {
		steps = append(steps, "multiplied by 1"+strings.Repeat("0", decimals))
	}
	if c.fractions[c.mark()].value.places > decimals {
		steps = append(steps, "rounded")
	}
	return strings.Join(steps, " and ")
}

// Change says what Read does to the values, as in "multiplied by 100", or returns "" if it does nothing.
func (c *NumberColumn) Change() string { return c.change(max(c.decimals, 0)) }

// Rounds reports whether Read rounds any of the values.
func (c *NumberColumn) Rounds() bool { return c.fractions[c.mark()].value.places > max(c.decimals, 0) }

// Read parses a cell.
func (c *NumberColumn) Read(text string, exact bool) (int64, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && c.decimals <= 0 {
		return n, nil
	}
	marks := marksOf(text, exact)
	if marks&cmp.Or(c.chosen, eitherMark) == 0 {
		if marks != 0 {
			return 0, fmt.Errorf("%.40q does not have the decimal mark that was chosen", text)
		}
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	d, _ := parseDecimal(text, cmp.Or(marks&c.mark(), marks))
	if d.padded && !exact {
		return 0, fmt.Errorf("%.40q may have been rounded by a spreadsheet; save it with all of its digits", text)
	}
	n, ok := d.scaled(max(c.decimals, 0))
	if !ok {
		return 0, fmt.Errorf("%.40q %w", text, jsontext.ErrRange)
	}
	return n, nil
}
