package transfer

import (
	"iter"
	"strconv"

	"shortlist/client"
	"shortlist/internal/click"
	"shortlist/internal/transfer/table"
)

// PresentClick returns a click as the API shows it.
func PresentClick(c click.RawClick) client.Click {
	return client.Click{
		ID: c.ID.String(), At: c.At, Code: c.Code, Domain: c.Domain, Country: c.Country, Referrer: c.Referrer,
		Browser: c.Browser, System: c.System, Device: c.Device, Bot: c.Bot,
	}
}

var clickColumns = []exportColumn[client.Click]{
	{"id", func(c *client.Click) string { return c.ID }},
	{"at", func(c *client.Click) string { return c.At.Format("2006-01-02T15:04:05.000Z07:00") }},
	{"code", func(c *client.Click) string { return table.EscapeFormula(c.Code) }},
	{"domain", func(c *client.Click) string { return c.Domain }},
	{"country", func(c *client.Click) string { return c.Country }},
	{"referrer", func(c *client.Click) string { return table.EscapeFormula(c.Referrer) }},
	{"browser", func(c *client.Click) string { return c.Browser }},
	{"system", func(c *client.Click) string { return c.System }},
	{"device", func(c *client.Click) string { return c.Device }},
	{"bot", func(c *client.Click) string { return strconv.FormatBool(c.Bot) }},
}

// ExportClicks returns an export, as csv or jsonl, of the chunks from click.RawClicks.Stream. Its CSV is for loading
// into a database, so it has no byte order mark.
func ExportClicks(chunks iter.Seq2[[]click.RawClick, error], format string) Export {
	return newExport("clicks", format, "", clickColumns, func(yield func([]client.Click, error) bool) {
		var page []client.Click
		for chunk, err := range chunks {
			page = page[:0]
			for _, c := range chunk {
				page = append(page, PresentClick(c))
			}
			if !yield(page, err) {
				return
			}
		}
	})
}
