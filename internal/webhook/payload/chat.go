package payload

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"shortlist/internal/webhook"
)

// These bound one piece of users' text, and one URL. With them no message reaches Discord's limit of 2,000 characters.
const (
	maxTextLength = 120
	maxURLBytes   = 600
)

// Formats returns the formats for chats, by name. Neither lets the chat open a link to preview it.
func Formats() map[string]webhook.Format {
	return map[string]webhook.Format{"slack": slackMessage, "discord": discordMessage}
}

// Slack reads every mention from between < and >, unless link_names asks it to find those that start with @.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func slackMessage(m webhook.Message) ([]byte, error) {
	text, err := chat{slackEscaper.Replace, slackEscaper.Replace}.describe(m)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false})
}

// Discord cannot turn Markdown off.
var markdownSyntax = regexp.MustCompile("[\\\\*_~`|<>[\\]]")

func discordMessage(m webhook.Message) ([]byte, error) {
	const suppressEmbeds = 1 << 2
	text, err := chat{
		escapeText: func(text string) string { return markdownSyntax.ReplaceAllString(text, `\$0`) },
		escapeURL:  func(address string) string { return "<" + address + ">" },
	}.describe(m)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{
		"content": text, "allowed_mentions": map[string][]string{"parse": {}}, "flags": suppressEmbeds,
	})
}

// chat writes users' text so that one kind of chat shows it as it is.
type chat struct{ escapeText, escapeURL func(string) string }

// text makes a user's text one short line. An invisible word joiner after each @ also keeps it from being a mention in
// other chats that accept these formats.
func (c chat) text(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if short := fmt.Sprintf("%.*s", maxTextLength, text); short != text {
		text = short + "…"
	}
	return c.escapeText(strings.ReplaceAll(text, "@", "@\u2060"))
}

var (
	webAddress = regexp.MustCompile(`(?i)^https?://`)
	// unsafeInURL matches what could end a URL in a message, or start a mention.
	unsafeInURL = regexp.MustCompile("[\\pZ\\pC<>@|`\\\\]")
)

// url writes a URL that can be clicked, unless it is too long or is not for the web.
func (c chat) url(address string) string {
	encoded := unsafeInURL.ReplaceAllStringFunc(address, func(character string) string {
		return strings.ReplaceAll(url.QueryEscape(character), "+", "%20")
	})
	if encoded = c.escapeURL(encoded); len(encoded) > maxURLBytes || !webAddress.MatchString(address) {
		return c.text(address)
	}
	return encoded
}
