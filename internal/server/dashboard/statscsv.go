package dashboard

import (
	"io"
	"strings"
	"time"

	"shortlist/internal/server/respond"
	"shortlist/internal/transfer"
)

// csvParam is the query parameter that asks a report's page for a file. Its value is one of report.Tables, or
// wholeReport.
const (
	csvParam    = "csv"
	wholeReport = "report"
)

// download is the link to one table as CSV.
type download struct{ URL, What string }

// Download returns the link to a table of this page's report, given the table's name and what a person calls it.
func (v *viewContext) Download(table, what string) download {
	return download{v.URLWith(csvParam, table, "all", ""), what}
}

// sendTable sends the table that the page's URL names, unless making the report has failed with err.
func (s *statistics) sendTable(v *viewContext, err error) error {
	if v.formError != nil {
		return v.formError
	}
	if err != nil {
		return err
	}
	table, name := v.Query(csvParam), v.Query(csvParam)
	switch table {
	case wholeReport:
		table = ""
	case "groups":
		name = "by-" + string(s.Report.GroupBy)
	}
	data, err := s.Report.CSV(table)
	if err != nil {
		return err
	}
	return v.sendCSV(strings.Join([]string{
		s.Name, name, s.Range.From.Format(time.DateOnly), s.Range.Last().Format(time.DateOnly),
	}, "_"), data)
}

// sendCSV sends a file for a spreadsheet, given its name without the extension.
func (v *viewContext) sendCSV(name string, data []byte) error {
	v.Out.Header().Set("Cache-Control", "no-store")
	return respond.Download(v.Out, transfer.Export{
		Name: name + ".csv", ContentType: "text/csv; charset=utf-8",
		Write: func(open func() io.Writer) error {
			_, err := open().Write(append([]byte("\ufeff"), data...)) // the mark tells Excel that it is UTF-8
			return err
		},
	})
}
