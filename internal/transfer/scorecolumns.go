package transfer

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer/table"
)

// cellKind is what most of the first cells of a column hold.
type cellKind int

const (
	emptyCells cellKind = iota
	textCells
	numberCells
	dateCells
	rankCells
)

// isUnixTime reports whether a number is too large to be a duration: in seconds or a fraction of one, it lies between
// the years 2001 and 2065.
func isUnixTime(number string) bool {
	whole, _, _ := strings.Cut(number, ".")
	_, err := strconv.ParseUint(whole, 10, 64)
	return err == nil && len(whole) >= 10 && len(whole)%3 == 1 && (whole[0] == '1' || whole[0] == '2')
}

func kindOfColumn(c *table.Columns, sample []table.Row, i int) cellKind {
	var counts [rankCells]int
	for _, r := range sample {
		switch cell := table.Value(r.Cell(i)); {
		case cell == "", noScore.MatchString(cell):
		case table.IsNumber(cell):
			counts[numberCells]++
		case table.IsDate(cell):
			counts[dateCells]++
		default:
			counts[textCells]++
		}
	}
	kind := cellKind(slices.Index(counts[:], slices.Max(counts[:])))
	named := slices.Contains(rankNames, c.Normalized[i]) || table.Trim(c.Names[i]) == "#"
	if named || i == 0 && len(c.Names) > 2 && kind == numberCells && countsUp(sample) {
		return rankCells
	}
	return kind
}

// countsUp reports whether the first column numbers the rows, from 0 or 1. Rows that tie may share a number.
func countsUp(sample []table.Row) bool {
	previous := 0
	for i, r := range sample {
		n, err := strconv.Atoi(strings.TrimSuffix(table.Trim(r.Cell(0)), "."))
		if err != nil || n < previous || n > i+1 {
			return false
		}
		previous = n
	}
	return true
}

// scoreColumns are the columns of a file of scores, while they are being recognised.
type scoreColumns struct {
	*table.Columns

	sample []table.Row
	kinds  []cellKind
}

// unusedOf returns the unused columns of some kinds.
func (c scoreColumns) unusedOf(kinds ...cellKind) []int {
	return slices.DeleteFunc(c.Unused(), func(i int) bool { return !slices.Contains(kinds, c.kinds[i]) })
}

func (c scoreColumns) lacks(f field) bool { return !c.Has(f) && !c.IsMapped(f) }

// inspectScoreColumns is the Inspect of scoreSchema. It takes a column without a known name only if no other could be
// meant, and otherwise asks.
func inspectScoreColumns(columns *table.Columns, sample []table.Row) error {
	if len(columns.Names) == 1 && !columns.Exact {
		return fault.InvalidFile.New("the file has only one column; it needs members and their scores, " +
			"with a comma, a semicolon, a tab or a bar between them")
	}
	c := scoreColumns{Columns: columns, sample: sample}
	for i := range c.Names {
		c.kinds = append(c.kinds, kindOfColumn(columns, sample, i))
	}
	if !c.HasHeader() && c.usePlainOrder() {
		return nil
	}
	if err := c.chooseTimeColumn(); err != nil {
		return err
	}
	if err := c.chooseMemberColumn(); err != nil {
		return err
	}
	return c.chooseValueColumn()
}

// usePlainOrder takes the columns of a file without a header as member, value and at, if their cells allow that.
func (c scoreColumns) usePlainOrder() bool {
	if c.HasMapping() || len(c.Names) < 2 || len(c.Names) > 3 || c.kinds[1] != numberCells ||
		len(c.Names) == 3 && !c.hasTimes(2, false) {
		return false
	}
	if len(c.Names) == 2 && len(c.sample) >= table.MinSample {
		c.AddColumn() // later rows may have a time
	}
	for i := range c.Names {
		c.Assign(field(i), i)
	}
	return true
}

// hasTimes reports whether any of a column's first cells is a time. A number that could be a duration or a count is one
// only if anyNumber is set.
func (c scoreColumns) hasTimes(i int, anyNumber bool) bool {
	return slices.ContainsFunc(c.sample, func(r table.Row) bool {
		cell := table.Value(r.Cell(i))
		return table.IsDate(cell) && (anyNumber || !table.IsNumber(cell) || isUnixTime(cell))
	})
}

// chooseTimeColumn takes the column that has both the name and the cells of a time. "time" is often how long a game
// took, and "data" is a date in some languages only. A column that can only mean a date, and has none, needs a
// question.
func (c scoreColumns) chooseTimeColumn() error {
	if c.IsMapped(atField) || c.Has(atField) && c.Normalized[c.Index(atField)] == "at" {
		return nil
	}
	c.Assign(atField, -1)
	var found, empty, wrong []int
	for _, i := range c.Unused() {
		tier := scoreTiers[atField][c.Normalized[i]]
		switch definite := tier == 2 && c.Normalized[i] != "time"; {
		case tier == 0 && c.HasHeader(), !c.HasHeader() && c.kinds[i] != dateCells:
		case c.hasTimes(i, definite || c.Format == "xlsx" && tier > 2):
			found = append(found, i)
		case c.kinds[i] == emptyCells && tier == 2:
			empty = append(empty, i)
		case definite:
			wrong = append(wrong, i)
		}
	}
	usual := slices.DeleteFunc(slices.Clone(found), func(i int) bool { return scoreTiers[atField][c.Normalized[i]] != 2 })
	switch {
	case len(usual) == 1:
		c.Assign(atField, usual[0])
	case len(found) == 1:
		c.Assign(atField, found[0])
	case len(found) > 1:
		return c.AskWhich(atField, found, "more than one column has times")
	case len(wrong) > 0:
		return table.AskMap(fmt.Sprintf("%s has no dates that can be read, such as 2030-01-31 18:00", c.Describe(wrong[0])),
			c.SkipChoice(wrong[0]))
	case len(empty) > 0:
		c.Assign(atField, empty[0])
	}
	return nil
}

// chooseMemberColumn takes the only column of text, unless a column of IDs could be meant as well.
func (c scoreColumns) chooseMemberColumn() error {
	texts := c.unusedOf(textCells)
	if i := c.Index(memberField); i >= 0 && !c.IsMapped(memberField) && c.Normalized[i] == "teamname" &&
		len(texts) > 0 && texts[0] < i {
		return c.AskWhich(memberField, append(texts, i), "the members could be the teams, or those who are in them")
	}
	if !c.lacks(memberField) {
		return nil
	}
	candidates := slices.Concat(texts, slices.DeleteFunc(c.unusedOf(numberCells), func(i int) bool {
		return len(texts) > 0 && !isID(c.Columns, i)
	}))
	if len(candidates) == 0 {
		candidates = c.unusedOf(emptyCells)
	}
	if len(candidates) == 1 && (len(texts) == 1 || c.Has(valueField)) {
		c.Assign(memberField, candidates[0])
	} else if len(candidates) > 0 {
		return c.askForMember(candidates, texts)
	}
	return nil
}

// askForMember offers each candidate, and also to join two columns of text if those could be the parts of a name.
func (c scoreColumns) askForMember(candidates, texts []int) error {
	var choices []fault.Choice
	parts := slices.DeleteFunc(slices.Clone(texts), func(i int) bool { return !isNamePart(c.Columns, i) })
	if len(parts) >= 2 {
		choices = append(choices, joinChoice(c.Columns, parts[0], parts[len(parts)-1]))
	}
	for _, i := range candidates {
		choices = append(choices, c.UseChoice(memberField, i))
	}
	if len(parts) < 2 && len(texts) == 2 {
		choices = append(choices, joinChoice(c.Columns, texts[0], texts[1]))
	}
	return table.AskMap("no column of the file is plainly the member", choices...)
}

// startsLikeNumber matches a cell with a digit before any letter, such as 1:23.45, $120 or 12 pts.
var startsLikeNumber = regexp.MustCompile(`^\PL*\d`)

// mayHoldScores reports whether a column of text could have the scores, in a form that is no number.
func (c scoreColumns) mayHoldScores(i int) bool {
	return slices.ContainsFunc(c.sample, func(r table.Row) bool { return startsLikeNumber.MatchString(r.Cell(i)) })
}

// chooseValueColumn takes the only column of numbers, unless it has IDs or another column may hold the scores.
func (c scoreColumns) chooseValueColumn() error {
	if !c.lacks(valueField) {
		return nil
	}
	numbers := c.unusedOf(numberCells)
	if len(numbers) == 1 && !isID(c.Columns, numbers[0]) && !slices.ContainsFunc(c.unusedOf(textCells), c.mayHoldScores) {
		c.Assign(valueField, numbers[0])
	} else if len(numbers) > 0 {
		return c.AskWhich(valueField, numbers, "no column of the file is plainly the score")
	}
	return nil
}
