package transfer

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"shortlist/internal/transfer/table"
)

// totalLabels are what a table calls the row with its sum, normalized.
var totalLabels = strings.Fields(`total totals grandtotal sum gesamt summe gesamtergebnis somme totale totaal suma summa
	soma razem celkem yhteensä összesen toplam итого всего разом 合計 合计 总计 總計 합계`)

// labelOf returns a row's member. If it has none, it returns the first cell, where a table may have the word "Total".
func labelOf(r *table.Row, member string) string {
	if member == "" {
		return table.Trim(r.Cell(0))
	}
	return member
}

// dropTotal takes the last of a file's rows out of it, if that is called a total and has the sum of the others. It
// returns how many rows are left.
func (run *scoreImport) dropTotal(ctx context.Context, file *table.Table, rows int) (left int, _ error) {
	if !slices.Contains(totalLabels, table.NormalizeName(run.lastLabel)) {
		return rows, nil
	}
	isTotal, err := run.endsInSum(ctx, file, rows)
	if !isTotal {
		run.totalNote = fmt.Sprintf("The last row, %.60q, was not taken for the table's total. If it is, remove it from "+
			"the file, or that member from the board.", run.lastLabel)
		return rows, err
	}
	run.totalNote = fmt.Sprintf("The last row, %.60q, has the sum of the others, and is left out.", run.lastLabel)
	all := file.Rows
	file.Rows = func(yield func(table.Row, error) bool) {
		count := 0
		for r, err := range all {
			if count++; count == rows && err == nil || !yield(r, err) {
				return
			}
		}
	}
	return rows - 1, nil
}

// endsInSum reports whether the last row's score is the sum of the other rows', as nearly as rounding allows.
func (run *scoreImport) endsInSum(ctx context.Context, file *table.Table, rows int) (found bool, _ error) {
	if hasOwnNames(run.first) {
		return false, nil
	}
	var (
		sum, value    big.Int
		count, summed int
	)
	err := run.eachRow(ctx, file, run.keepAlive, func(r *table.Row) error {
		count++
		if r.Check() != nil {
			return nil //nolint:nilerr // checkRows will report it.
		}
		switch n, invalid := run.values.Read(r.Value(valueField), r.Exact); {
		case invalid != nil: // a spreadsheet's sum passes over it too
		case count < rows:
			sum.Add(&sum, value.SetInt64(n))
			summed++
		case summed > 0:
			var tolerance big.Int
			if run.values.Rounds() {
				tolerance.SetInt64(int64(summed+1) / 2)
			}
			found = sum.Sub(&sum, value.SetInt64(n)).CmpAbs(&tolerance) <= 0
		}
		return nil //nolint:nilerr // checkRows will report an invalid score.
	})
	return found, err
}
