package page

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

// An error names fields as the API does. This file puts it in the words of someone who sees only the page.

// fieldWords has the fields whose name in the API is not what a person calls them. Each can follow "the".
var fieldWords = map[string]string{
	"url": "destination", "fallback_url": "address for visitors without the app",
	"code": "short link's code", "long_code": "choice of a long code",
	"tags": "list of tags", "rules": "list of rules", "max_clicks": "limit on visits",
	"starts_at": "start", "expires_at": "expiry", "expires_in": "length of time", "renews": "renewal",
	"visibility": "choice of who can open it", "allow": "list of users and groups",
	"allow.users": "list of users", "allow.groups": "list of groups",
	"preview.title": "card's title", "preview.description": "card's description", "preview.image": "card's image",
	"preview.image_url": "address of the card's image",
	"utm_source":        "UTM source", "utm_medium": "UTM medium", "utm_campaign": "UTM campaign",
	"utm_term": "UTM term", "utm_content": "UTM content", "utm_preset": "choice of a preset",
	"presets": "choice of channels", "sources": "list of channels",

	"q": "search", "sort": "order", "cursor": "place in the list", "limit": "number of rows", "id": "number",
	"from": "first day", "to": "last day", "tz": "time zone", "zone": "time zone",

	"groups": "list of groups", "admin": "role of administrator", "verified": "confirmation of the email",
	"locked": "lock", "disabled": "ban of the account", "transfer_to": "new owner", "scopes": "list of rights",
	"board_quota": "limit on boards", "member_quota": "limit on members", "domains": "list of domains",
	"otp": "code", "new_otp": "new app's code",
	"quota.creates": "limit on new links", "quota.redirects": "limit on visits", "quota.per": "period of the limits",

	"host": "domain", "also": "list of other names", "workspaces": "list of workspaces", "root_url": "home page",
	"not_found_url": "destination for unknown codes", "color": "colour", "brand.color": "colour",
	"brand.logo": "logo", "apple_app_site_association": "file for iOS", "assetlinks": "file for Android",

	"events": "score", "value": "score", "grace": "time for late scores", "public": "public access",
	"operator": "way of counting", "ties": "way of ranking ties", "map": "choice of columns",
}

// phrases replaces the parts of messages that speak of the API.
var phrases = strings.NewReplacer(
	"is not a next_cursor of this list", "is not valid; go back to the first page",
	"; for a link that never expires, set expires_at to null", "",
	`whose visibility is "private"`, "that is private",
	"cannot be given together with alias", "cannot go with an alias",
	"needs creates or redirects beside it", "needs a limit on new links or on visits",
	"must be before to, which is", "must be before the end, which is",
	"cannot have admin,", "cannot have an administrator's rights,",
)

var (
	// listItem matches a name such as rules[0] or rules[0].url.
	listItem = regexp.MustCompile(`^(\w+)s\[(\d+)\](?:\.(.+))?$`)
	// messagePart matches what is in quotes, which is the user's own text, a time, or a word that may be a field's name.
	messagePart = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)|[\w./@-]*\w`)
)

// FieldName returns what a person calls a field of the API, such as "the expiry" or "rule 2".
func FieldName(name string) string {
	switch item := listItem.FindStringSubmatch(name); {
	case item == nil:
	case item[1] != "rule":
		return FieldName(cmp.Or(item[3], item[1]+"s"))
	default:
		index, _ := strconv.Atoi(item[2]) // it is digits
		if item[3] == "" {
			return fmt.Sprint("rule ", index+1)
		}
		return fmt.Sprint(FieldName(item[3]), " of rule ", index+1)
	}
	for _, s := range link.Settings {
		if s.Name == name {
			return "the setting “" + s.Label + "”"
		}
	}
	return "the " + cmp.Or(fieldWords[name], strings.NewReplacer("_", " ", ".", " ").Replace(name))
}

// reword returns a message without the API's names, and with its times in a zone.
func reword(message string, zone *time.Location) string {
	return messagePart.ReplaceAllStringFunc(phrases.Replace(message), func(part string) string {
		if t, err := time.Parse(time.RFC3339, part); err == nil {
			return t.In(zone).Format("2 Jan 2006, 15:04 MST")
		}
		if fieldWords[part] != "" && strings.ContainsAny(part, "_.") {
			return FieldName(part)
		}
		return part
	})
}

// ContinuesName reports whether a message starts with a verb, whose subject is the field.
func ContinuesName(message string) bool {
	switch first, _, _ := strings.Cut(message, " "); first {
	case "is", "was", "has", "must", "can", "cannot", "needs", "leads", "takes", "makes":
		return true
	default:
		return false
	}
}

// ErrorText returns an error as a sentence that stands alone.
func ErrorText(f *fault.Error, zone *time.Location) string {
	switch message := reword(f.Message, zone); {
	case f.Field == "":
		return Sentence(message)
	case f.Field == "disabled":
		return "An administrator has turned this link off, and only one can turn it on."
	case ContinuesName(message):
		return Sentence(FieldName(f.Field) + " " + message)
	default:
		return Sentence("check " + FieldName(f.Field) + ": " + message)
	}
}

// FieldErrorText returns an error as a sentence that stands below its field.
func FieldErrorText(f *fault.Error, zone *time.Location) string {
	message := reword(f.Message, zone)
	switch first, _, _ := strings.Cut(message, " "); {
	case ContinuesName(message):
		return "This " + message + "."
	case strings.HasSuffix(first, ":"): // the message starts with a URL's scheme, which keeps its case
		return message + "."
	default:
		return Sentence(message)
	}
}
