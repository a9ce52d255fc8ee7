package account

import (
	"net/mail"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"shortlist/internal/lib/fault"
)

func normalizeName(text string) string {
	return norm.NFC.String(strings.ToLower(strings.TrimSpace(text)))
}

// ParseEmail returns an email in its stored form.
func ParseEmail(field, text string) (string, error) {
	email := normalizeName(text)
	if len(email) > maxEmailBytes {
		return "", fault.TooLong.Field(field, "is longer than the limit of %d bytes", maxEmailBytes)
	}
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || !isPlainText(email) {
		return "", fault.InvalidValue.Field(field, "%.80q is not an email address such as name@example.com", text)
	}
	return email, nil
}

func isPlainText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

func parseName(field, text string, maxLength int) (string, error) {
	const message = "must be at most %d characters of plain text"
	switch text = strings.TrimSpace(text); {
	case utf8.RuneCountInString(text) > maxLength:
		return "", fault.TooLong.Field(field, message, maxLength)
	case !isPlainText(text):
		return "", fault.InvalidValue.Field(field, message, maxLength)
	}
	return text, nil
}

// ParseGroups returns the names of groups in their stored form. A group is only a name, and needs no creating.
func ParseGroups(field string, names []string) (groups []string, _ error) {
	if len(names) > MaxGroups {
		return nil, fault.TooManyItems.Field(field, "has %d groups; the limit is %d", len(names), MaxGroups)
	}
	for _, name := range names {
		group, err := parseName(field, normalizeName(name), maxGroupLength)
		if err == nil && group == "" {
			err = fault.InvalidValue.Field(field, "has an empty name")
		}
		if err != nil {
			return nil, err
		}
		groups = append(groups, group)
	}
	slices.Sort(groups)
	return slices.Compact(groups), nil
}
