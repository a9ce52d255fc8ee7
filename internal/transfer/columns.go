package transfer

import "shortlist/internal/transfer/table"

// field is a property of a link or of a score that a column can hold.
type field = table.Field

// The fields, which are followed by the rest of link.Settings. Where a column could be either of two, the earlier one
// gets it.
const (
	urlField field = iota
	codeField
	shortField
	customField
	domainField
	titleField
	tagsField
	createdField
	startsField
	expiresField
	clicksField
	earlierClicksField
	disabledField
	enabledField
	passwordField
	hashField
	visibilityField
	usersField
	groupsField
	maxClicksField
	clicksLeftField
	rulesField
	caseField
	renewsField
)

// columnNames has each field's own name, and then the other names that its column may have, the likeliest first.
var columnNames = withSettingNames([][]string{
	urlField: {
		"url", "destination url", "long url", "original url", "target url", "destination", "target", "long link",
		"original link", "destination link", "full url", "redirect to", "redirect url", "link", "href", "address",
		"website", "web address", "urls", "links",
	},
	codeField: {
		"code", "short code", "alias", "custom alias", "slug", "custom slug", "keyword", "back half", "key", "address",
		"source",
	},
	shortField:  {"short_url", "short link", "shortened url", "shortened link", "bitlink", "link", "url"},
	customField: {"custom_link", "custom links", "custom bitlinks", "custom bitlink"},
	domainField: {"domain", "short domain"},
	titleField:  {"title", "name", "description"},
	tagsField:   {"tags", "tag", "labels"},
	createdField: {
		"created_at", "created", "date created", "created date", "creation date", "created on", "timestamp", "date",
	},
	startsField: {"starts_at", "starts", "valid since", "valid from", "start date", "meta.validSince"},
	expiresField: {
		"expires_at", "expires", "expiry", "expiration", "expiry date", "expiration date", "expires on", "expire in",
		"valid until", "meta.validUntil",
	},
	clicksField: {
		"clicks", "total clicks", "click count", "visits", "visit count", "visits count", "hits", "engagements",
		"visitsSummary.total",
	},
	earlierClicksField: {"imported_clicks"},
	disabledField:      {"disabled", "banned"},
	enabledField:       {"enabled", "active", "is active"},
	passwordField:      {"has_password", "password", "password protected", "protected"},
	hashField:          {"password_hash"},
	visibilityField:    {"visibility", "private"},
	usersField:         {"allow_users"},
	groupsField:        {"allow_groups"},
	maxClicksField:     {"max_clicks", "max visits", "click limit", "meta.maxVisits"},
	clicksLeftField:    {"clicks_left"},
	rulesField:         {"rules"},
	caseField:          {"case_sensitive"},
	renewsField:        {"renews"},
})

// Fields returns the names of the fields of a link that the import option "map" accepts.
func Fields() []string { return (&table.Schema{Names: columnNames}).FieldNames() }

func fieldName(f field) string { return columnNames[f][0] }
