package payload

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"shortlist/client"
	"shortlist/internal/conversion"
	"shortlist/internal/webhook"
)

// maxWinnersNamed is how many of a board's winners a chat message names.
const maxWinnersNamed = 3

// linkHeadings begin the messages about links.
var linkHeadings = map[string]string{
	LinkCreated: "New link", LinkUpdated: "Link changed", LinkDeleted: "Link removed", LinkExpiring: "Link expires soon",
	LinkExhausted: "Link used up", LinkReported: "Link reported as abusive",
}

// describe returns the text of a chat message.
func (c chat) describe(m webhook.Message) (string, error) {
	switch m.Type {
	case webhook.TestType:
		return "This is a test of a webhook from Shortlist.", nil
	case Clicks:
		return withData(m, describeClicks)
	case ConversionCreated:
		return withData(m, c.describeConversion)
	case LeaderChanged:
		return withData(m, c.describeLeader)
	case BoardFinal:
		return withData(m, c.describeFinal)
	case JobFinished:
		return withData(m, c.describeJob)
	default:
		return withData(m, func(l *client.Link) string { return c.describeLink(m.Type, l) })
	}
}

func withData[T any](m webhook.Message, describe func(*T) string) (string, error) {
	var data T
	if err := json.Unmarshal(m.Data, &data); err != nil {
		return "", err
	}
	return describe(&data), nil
}

// describeLink does not show a chat where a protected link leads.
func (c chat) describeLink(typeName string, l *client.Link) string {
	text := linkHeadings[typeName] + ": " + c.url(l.ShortURL)
	if l.Title != "" {
		text += "\nTitle: " + c.text(l.Title)
	}
	if l.Visibility == "public" && !l.HasPassword && l.MaxClicks == nil && typeName != LinkReported {
		text += "\nDestination: " + c.url(l.URL)
	}
	if typeName == LinkExpiring && l.ExpiresAt != nil {
		text += "\nExpires: " + l.ExpiresAt.UTC().Format("2 Jan 2006, 15:04 UTC")
	}
	return text
}

func describeClicks(batch *client.ClickBatch) string {
	bots, links := 0, map[[2]string]bool{}
	for _, c := range batch.Items {
		if links[[2]string{c.Domain, c.Code}] = true; c.Bot {
			bots++
		}
	}
	text := english.Plural(len(batch.Items), "click", "") + " on " + english.Plural(len(links), "link", "")
	if bots > 0 {
		text += fmt.Sprintf(", %d by bots", bots)
	}
	return text
}

func (c chat) describeConversion(counted *client.CountedConversion) string {
	text := "Conversion: " + c.text(counted.Event)
	if counted.Currency != "" {
		text += ", " + conversion.FormatAmount(counted.Amount, counted.Currency)
	}
	if counted.ShortURL != "" {
		text += "\nLink: " + c.url(counted.ShortURL)
	}
	return text
}

func (c chat) describeLeader(change *client.LeaderChange) string {
	text := "New leader on " + c.text(change.Board) + ": " + c.describeEntry(change.Leader)
	if change.FormerLeader != nil {
		text += "\nFormer leader: " + c.text(*change.FormerLeader)
	}
	return text
}

func (c chat) describeFinal(final *client.FinalRanking) string {
	lines := []string{"Final ranking of " + c.text(final.Board) + " for " + final.Period}
	for _, e := range final.Items[:min(len(final.Items), maxWinnersNamed)] {
		lines = append(lines, humanize.Ordinal(int(e.Rank))+": "+c.describeEntry(e))
	}
	return strings.Join(lines, "\n")
}

func (c chat) describeEntry(e client.Entry) string {
	return c.text(e.Member) + " with " + humanize.Comma(e.Score)
}

func (c chat) describeJob(j *client.Job) string {
	text := fmt.Sprintf("Job %d (%s): %s", j.ID, j.Kind, j.State)
	if j.Subject != "" {
		text += "\nSubject: " + c.text(j.Subject)
	}
	if j.Error != nil {
		text += "\nError: " + c.text(j.Error.Detail)
	}
	return text
}
