package client

import (
	"context"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strconv"
)

// ScoreImportOptions say how to read a file of scores. None is required.
type ScoreImportOptions struct {
	DryRun      bool   `query:"dry_run" doc:"Report what would happen, and change nothing."`
	Map         string `query:"map" doc:"Fields and their columns, by name or number, as in member:Team,value:3. With no column, a field is left out."`
	Encoding    string `query:"encoding" doc:"Such as windows-1252. Required unless the file is UTF-8 or has a byte-order mark."`
	DateOrder   string `query:"date_order" enum:"dmy,mdy,ymd" doc:"For dates such as 04/03/2025, where their column does not settle it."`
	Zone        string `query:"tz" doc:"The zone of times that name none; the board's by default."`
	DecimalMark string `query:"decimal_mark" enum:"point,comma" doc:"For values such as 1,000, where their column does not settle it."`
	Decimals    string `query:"decimals" doc:"For values with fractions: how many decimals to keep, from 0 to 18. With 2, 192.27 becomes 19227."`
	SkipInvalid bool   `query:"skip_invalid" doc:"Add the valid rows even if others are not. By default such a file adds nothing."`
	ID          string `query:"id" doc:"A board takes the same scores once, or once for each ID. Give a new one to add them again."`
}

// ImportScores adds a file of scores to a board. It may take minutes, and may be repeated. With an error, the report
// has what was done until then. A file with invalid rows is no error: see the report's Failed.
func (c *Client) ImportScores(
	ctx context.Context, name string, file io.Reader, o ScoreImportOptions,
) (ImportReport, error) {
	return sumParts(c.ImportScoresInParts(ctx, name, file, o))
}

// ImportScoresInParts is ImportScores that yields its report piece by piece. An error is the last thing that it yields.
func (c *Client) ImportScoresInParts(
	ctx context.Context, name string, file io.Reader, o ScoreImportOptions,
) iter.Seq2[ImportReport, error] {
	return c.reportParts(ctx, o.request(name, file, "parts"))
}

// StartScoreImport uploads a file of scores, and returns the job that imports it. See WaitForJob and Job.ImportReport.
func (c *Client) StartScoreImport(ctx context.Context, name string, file io.Reader, o ScoreImportOptions) (Job, error) {
	return call[Job](ctx, c, o.request(name, file, "async"))
}

func (o ScoreImportOptions) request(name string, file io.Reader, mode string) request {
	r := BoardRef{Name: name}.request(http.MethodPost, "/imports")
	r.file, r.noTimeout, r.query = file, true, url.Values{
		"dry_run": {strconv.FormatBool(o.DryRun)}, "map": {o.Map}, "encoding": {o.Encoding}, "date_order": {o.DateOrder},
		"tz": {o.Zone}, "decimal_mark": {o.DecimalMark}, "decimals": {o.Decimals},
		"skip_invalid": {strconv.FormatBool(o.SkipInvalid)}, "id": {o.ID}, mode: {"true"},
	}
	return r
}
