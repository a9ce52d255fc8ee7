package payload

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/webhook"
)

// inChats returns what a message with some data says in Slack and in Discord.
func inChats(t *testing.T, typeName string, data any) (slack, discord string) {
	t.Helper()
	m := webhook.Message{Type: typeName}
	m.Data, _ = json.Marshal(data)
	var both struct{ Text, Content string }
	for _, format := range Formats() {
		body, err := format(m)
		testkit.OK(t, err)
		testkit.OK(t, json.Unmarshal(body, &both))
	}
	return both.Text, both.Content
}

// dataWith returns data for each type, with a text wherever users choose one.
func dataWith(text string) map[string]any {
	address, entry := "https://example.com/"+text, client.Entry{Rank: 1, Member: text, Score: -1 << 63}
	top := client.Top{Items: []client.Entry{entry, entry, entry, entry}}
	data := map[string]any{
		Clicks:            client.ClickBatch{Items: []client.Click{{Code: text, Referrer: text}}},
		ConversionCreated: client.CountedConversion{ID: text, Event: text, ShortURL: address, Currency: "EUR"},
		LeaderChanged:     client.LeaderChange{Board: text, Leader: entry, FormerLeader: &text},
		BoardFinal:        client.FinalRanking{Board: text, Top: top},
		JobFinished:       client.Job{Subject: text, Error: &client.Problem{Detail: text}},
	}
	for name := range linkHeadings {
		data[name] = client.Link{ShortURL: address, URL: address, Title: text, Visibility: "public"}
	}
	return data
}

func TestUsersTextMentionsNobodyAndFitsInAMessage(t *testing.T) {
	mention := regexp.MustCompile(`@(everyone|here|channel|amy|&|\d)|(^|[^\\])<[!@#]|\n#`)
	for _, text := range []string{
		"@everyone @here @channel @amy", "<!channel> <!subteam^S1> <@U1> <@1> <@&2> <#3>", "> <@1> <", `\<@1>`,
		"a\n# Heading", strings.Repeat("@", 5000), strings.Repeat("*", 570), strings.Repeat("😀", 140),
	} {
		data := dataWith(text)
		for _, kind := range new(Sources).Types() {
			testkit.Same(t, "there is data for "+kind.Name, data[kind.Name] != nil, true)
			slack, discord := inChats(t, kind.Name, data[kind.Name])
			if mention.MatchString(slack) || strings.ContainsAny(slack, "<>") {
				t.Errorf("%s in Slack: %s", kind.Name, slack)
			}
			if mention.MatchString(discord) || len(utf16.Encode([]rune(discord))) > 2000 {
				t.Errorf("%s in Discord: %s", kind.Name, discord)
			}
		}
	}
}

func TestWhatChatsAreTold(t *testing.T) {
	l := client.Link{
		ShortURL: "https://sho.rt/a_b", URL: "https://example.com/?a=1&b=2", Title: "[50% *off*](https://b.example)",
		Visibility: "public",
	}
	slack, discord := inChats(t, LinkCreated, l)
	testkit.Same(t, "Slack", slack,
		"New link: https://sho.rt/a_b\nTitle: [50% *off*](https://b.example)\nDestination: https://example.com/?a=1&amp;b=2")
	testkit.Same(t, "Discord", discord, "New link: <https://sho.rt/a_b>\n"+`Title: \[50% \*off\*\](https://b.example)`+
		"\nDestination: <https://example.com/?a=1&b=2>")

	l.Title, l.HasPassword = "", true
	clicks := client.ClickBatch{Items: []client.Click{{Code: "a"}, {Bot: true, Code: "a"}}}
	sale := client.CountedConversion{Event: "sale", Amount: 4990, Currency: "EUR"}
	winners := client.Top{Period: "2030-W01", Items: []client.Entry{{Rank: 1, Member: "amy", Score: 1200}}}
	for _, c := range []struct {
		name string
		data any
		want string
	}{
		{LinkUpdated, l, "Link changed: https://sho.rt/a_b"},
		{LinkDeleted, client.GoneLink{ShortURL: "https://sho.rt/a"}, "Link removed: https://sho.rt/a"},
		{Clicks, clicks, "2 clicks on 1 link, 1 by bots"},
		{ConversionCreated, sale, "Conversion: sale, 49.90 EUR"},
		{BoardFinal, client.FinalRanking{Board: "b", Top: winners}, "Final ranking of b for 2030-W01\n1st: amy with 1,200"},
		{JobFinished, client.Job{ID: 3, Kind: "import", State: "done"}, "Job 3 (import): done"},
	} {
		slack, _ := inChats(t, c.name, c.data)
		testkit.Same(t, c.name, slack, c.want)
	}
}
