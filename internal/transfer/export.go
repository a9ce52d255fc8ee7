package transfer

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/optional"
	"shortlist/internal/lib/pace"
	"shortlist/internal/link"
	"shortlist/internal/transfer/table"
)

// Export is a file to download, which is generated as it is written.
type Export struct {
	Name, ContentType string
	// Write calls open only after the first rows have been read, so that an early error can still get an error response. A
	// later error can only cut the file short.
	Write func(open func() io.Writer) error
}

// exportColumn is a column of a CSV export.
type exportColumn[T any] struct {
	name string
	cell func(*T) string
}

var contentTypes = map[string]string{"csv": "text/csv; charset=utf-8", "jsonl": "application/jsonl"}

// byteOrderMark tells Excel that a CSV file is UTF-8.
const byteOrderMark = "\ufeff"

func newExport[T any](name, format, csvStart string, columns []exportColumn[T], pages iter.Seq2[[]T, error]) Export {
	e := Export{Name: name + "." + format, ContentType: contentTypes[format]}
	e.Write = func(open func() io.Writer) error {
		if e.ContentType == "" {
			return fault.InvalidValue.Field("format", "must be csv or jsonl")
		}
		var write func([]T) error
		pacer := pace.Pacer{TimeSlice: pace.LongTimeSlice}
		for page, err := range pages {
			if err != nil {
				return err
			}
			if write == nil && format == "csv" {
				write = csvWriter(open(), csvStart, columns)
			} else if write == nil {
				write = jsonLinesWriter[T](open())
			}
			if err := write(page); err != nil {
				return err
			}
			pacer.Yield()
		}
		return nil
	}
	return e
}

func csvWriter[T any](w io.Writer, start string, columns []exportColumn[T]) func([]T) error {
	_, _ = io.WriteString(w, start) // a failure shows in the next write
	out, cells := csv.NewWriter(w), make([]string, len(columns))
	for i, column := range columns {
		cells[i] = column.name
	}
	_ = out.Write(cells) // out.Error reports a failure
	return func(page []T) error {
		for i := range page {
			for j, column := range columns {
				cells[j] = column.cell(&page[i])
			}
			_ = out.Write(cells)
		}
		out.Flush()
		return out.Error()
	}
}

func jsonLinesWriter[T any](w io.Writer) func([]T) error {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	return func(page []T) (err error) {
		for i := 0; i < len(page) && err == nil; i++ {
			err = out.Encode(&page[i])
		}
		return err
	}
}

// ExportLinks returns an export, as csv or jsonl, of the links that link.Service.Export gives the caller.
func ExportLinks(ctx context.Context, links *link.Service, caller account.Caller, user, format string) Export {
	return newExport("links", format, byteOrderMark, linkColumns, func(yield func([]client.ExportedLink, error) bool) {
		for owned, err := range links.Export(ctx, caller, user) {
			if err == nil {
				err = checkMayGoOn(ctx, &caller, user)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			page, now := make([]client.ExportedLink, len(owned.Links)), links.Now()
			for i := range page {
				l := &owned.Links[i]
				page[i] = client.ExportedLink{
					Link: PresentLink(links.Domains, l, now), Owner: owned.Email,
					CaseSensitive: !l.WorksInAnyCase(),
				}
				if caller.RoleIn(l.Owner) >= account.Editor { // a viewer could otherwise guess the password at leisure
					page[i].PasswordHash = l.PasswordHash
				}
			}
			if format == "csv" && !yield(page, nil) || format != "csv" && !yieldWithImages(ctx, links.Images, page, yield) {
				return
			}
		}
	})
}

// checkMayGoOn brings the caller of an export up to date, and returns an error if they have lost access since it began.
func checkMayGoOn(ctx context.Context, caller *account.Caller, user string) (err error) {
	ofAnother := user != "" && caller.Admin
	if *caller, err = caller.Current(ctx); err == nil && ofAnother {
		err = caller.Require(account.Admin)
	}
	return cmp.Or(err, caller.RequireHere(account.ReadLinks))
}

type exported = client.ExportedLink

var linkColumns = withSettingColumns([]exportColumn[exported]{
	{"short_url", func(l *exported) string { return l.ShortURL }},
	{"url", func(l *exported) string { return table.EscapeFormula(l.URL) }},
	settingColumn(link.Title),
	{"tags", func(l *exported) string { return listCell(l.Tags) }},
	{"clicks", func(l *exported) string { return countCell(&l.Clicks) }},
	{"imported_clicks", func(l *exported) string { return countCell(&l.ImportedClicks) }},
	{"bots", func(l *exported) string { return countCell(&l.Bots) }},
	{"state", func(l *exported) string { return l.State }},
	{"created_at", func(l *exported) string { return timeCell(&l.CreatedAt) }},
	{"starts_at", func(l *exported) string { return timeCell(l.StartsAt) }},
	{"expires_at", func(l *exported) string { return timeCell(l.ExpiresAt) }},
	{"domain", func(l *exported) string { return table.EscapeFormula(l.Domain) }},
	{"code", func(l *exported) string { return table.EscapeFormula(l.Code) }},
	{"case_sensitive", func(l *exported) string { return strconv.FormatBool(l.CaseSensitive) }},
	{"owner", func(l *exported) string { return table.EscapeFormula(l.Owner) }},
	{"disabled", func(l *exported) string { return strconv.FormatBool(l.Disabled) }},
	settingColumn(link.RedirectStatus),
	settingColumn(link.ForwardQuery),
	{"visibility", func(l *exported) string { return l.Visibility }},
	{"allow_users", func(l *exported) string { return listCell(l.Allow.Users) }},
	{"allow_groups", func(l *exported) string { return listCell(l.Allow.Groups) }},
	{"has_password", func(l *exported) string { return strconv.FormatBool(l.HasPassword) }},
	{"max_clicks", func(l *exported) string { return countCell(l.MaxClicks) }},
	{"clicks_left", func(l *exported) string { return countCell(l.ClicksLeft) }},
	{"rules", func(l *exported) string { return jsonCell(l.Rules) }},
	{"renews", func(l *exported) string { return strconv.FormatBool(l.Renews) }},
	{"workspace", func(l *exported) string { return l.Workspace }},
	{"made_by", func(l *exported) string { return table.EscapeFormula(optional.Value(l.MadeBy)) }},
	previewColumn("preview_title", func(p client.Preview) string { return p.Title }),
	previewColumn("preview_description", func(p client.Preview) string { return p.Description }),
	previewColumn("preview_image", func(p client.Preview) string { return p.Image }),
})

func countCell(n *int64) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(*n, 10)
}

func timeCell(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

// listCell joins items with commas, or writes a JSON array if they would not be imported unchanged that way.
func listCell(items []string) string {
	ambiguous := func(item string) bool { return strings.ContainsAny(item, "|,;[") || table.Trim(item) != item }
	if slices.ContainsFunc(items, ambiguous) {
		return jsonCell(items)
	}
	return table.EscapeFormula(strings.Join(items, ","))
}

func jsonCell[T any](items []T) string {
	if len(items) == 0 {
		return ""
	}
	text, _ := json.Marshal(items) // these always encode
	return table.EscapeFormula(string(text))
}
