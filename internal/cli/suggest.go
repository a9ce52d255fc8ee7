package cli

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// neverSuggested are the commands and flags that remove, end or undo something. The parser suggests any name within two
// letters of an unknown one, which makes rm a suggestion for every short word, and people type what is suggested.
var neverSuggested = []string{
	"rm", "revoke", "kick", "cancel", "dismiss", "sign-out", "reset", "block", "unblock", "unban", "migrate",
	"--ban", "--force",
}

// suggestions matches the end of the parser's message for an unknown command or flag.
var suggestions = regexp.MustCompile(`, did you mean (?:one of )?((?:"[^"]+"(?:, )?)+)\?$`)

// withSafeSuggestions returns the parser's error without any suggestion that is in neverSuggested.
func withSafeSuggestions(err error) string {
	match := suggestions.FindStringSubmatch(err.Error())
	if match == nil {
		return err.Error()
	}
	message := strings.TrimSuffix(err.Error(), match[0])
	safe := slices.DeleteFunc(strings.Split(match[1], ", "), func(quoted string) bool {
		name, _ := strconv.Unquote(quoted)
		return slices.Contains(neverSuggested, name)
	})
	if len(safe) == 0 {
		return message
	}
	return message + ", did you mean " + strings.Join(safe, " or ") + "?"
}
