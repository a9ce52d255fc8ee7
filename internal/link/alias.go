package link

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"shortlist/internal/lib/fault"
)

// AliasLengthLimit is the highest Policy.MaxAliasLength that an operator may set.
const AliasLengthLimit = 200

// maxImportedCodeLength is in characters. Policy.MaxAliasLength does not apply to a code that is already in print.
const maxImportedCodeLength = 255

const (
	nonJoiner  = '\u200c' // part of Persian and Indic spelling
	joiner     = '\u200d' // part of those too, and of emoji sequences
	textStyle  = '\ufe0e'
	emojiStyle = '\ufe0f'
)

// aliasPunctuation is what an alias may have besides _ and a dot inside it.
const aliasPunctuation = "/-+&~@=,"

var reserved = map[string]bool{"robots.txt": true, "favicon.ico": true, "yourls-api.php": true}

// reservedPrefixes are kept for the server's own paths.
var reservedPrefixes = []string{"-/", "api/", ".well-known/"}

// emoji covers Unicode's Extended_Pictographic property, flags and skin tones. A block that has little else is included
// whole.
var emoji = &unicode.RangeTable{
	R16: []unicode.Range16{
		{0x00a9, 0x00ae, 5},
		{0x203c, 0x2049, 13},
		{0x2122, 0x2139, 23},
		{0x2194, 0x2199, 1},
		{0x21a9, 0x21aa, 1},
		{0x231a, 0x231b, 1},
		{0x2328, 0x23cf, 167},
		{0x23e9, 0x23fa, 1},
		{0x24c2, 0x24c2, 1},
		{0x25aa, 0x25ab, 1},
		{0x25b6, 0x25c0, 10},
		{0x25fb, 0x25fe, 1},
		{0x2600, 0x27bf, 1},
		{0x2934, 0x2935, 1},
		{0x2b05, 0x2b07, 1},
		{0x2b1b, 0x2b1c, 1},
		{0x2b50, 0x2b55, 5},
		{0x3030, 0x303d, 13},
		{0x3297, 0x3299, 2},
	},
	R32:         []unicode.Range32{{0x1f000, 0x1faff, 1}},
	LatinOffset: 1,
}

// FoldCase returns the form in which aliases, tags and searches are compared: NFC, without case, and without the marks
// that choose how an emoji is drawn.
func FoldCase(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	text = strings.Map(func(r rune) rune {
		switch {
		case r == textStyle || r == emojiStyle:
			return -1
		case unicode.Is(unicode.Cherokee, r):
			return unicode.ToLower(r) // cases.Fold swaps this script's cases
		}
		return r
	}, text)
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(text)))
}

// parseAlias returns the alias in NFC, or why it cannot be one.
func parseAlias(alias string, maxLength int) (string, error) {
	alias, err := parseCode(alias, maxLength)
	if err != nil {
		return "", err
	}
	i := firstInvalidRune(alias)
	if i < 0 {
		return alias, nil
	}
	r, _ := utf8.DecodeRuneInString(alias[i:])
	if r == '.' {
		return "", fault.InvalidAlias.Field("alias", "cannot start or end with %q", r)
	}
	return "", fault.InvalidAlias.Field("alias",
		"cannot have %q there; use letters, digits, emoji and any of _-+&~@=, with . or / inside", r)
}

// parseCode is parseAlias for an imported code, which only has to fit in a path.
func parseCode(code string, maxLength int) (string, error) {
	code = norm.NFC.String(code)
	if n := utf8.RuneCountInString(code); n > maxLength {
		return "", fault.TooLong.Field("alias", "has %d characters; the limit is %d", n, maxLength)
	}
	folded := FoldCase(code)
	if problem := cmp.Or(pathProblem(code), pathProblem(folded)); problem != "" {
		return "", fault.InvalidAlias.Field("alias", "%s", problem)
	}
	if reserved[folded] {
		return "", fault.AliasReserved.Field("alias", "%q is reserved", code)
	}
	for _, prefix := range reservedPrefixes {
		if strings.HasPrefix(folded, prefix) {
			return "", fault.AliasReserved.Field("alias", "cannot start with %q, which is reserved", prefix)
		}
	}
	return code, nil
}

// CouldBeCode reports whether a link might have this code, in some spelling. If not, the store need not be asked.
func CouldBeCode(code string) bool {
	const maxBytes = 4 * utf8.UTFMax * maxImportedCodeLength // a character may be decomposed into four
	return len(code) <= maxBytes && pathProblem(code) == ""
}

// pathProblem says why a code could not be visited or safely shown, or returns "".
func pathProblem(code string) string {
	if !utf8.ValidString(code) {
		return "cannot have bytes that are not UTF-8"
	}
	if strings.ContainsFunc(code, isControlRune) {
		return "cannot have a control character, such as a line break"
	}
	if strings.TrimSpace(code) != code {
		return "cannot start or end with a space"
	}
	if code == "-" {
		return `cannot be "-", which is the path of the dashboard`
	}
	for part := range strings.SplitSeq(code, "/") {
		switch part {
		case "":
			return "cannot have an empty part; a / must stand between other characters"
		case ".", "..":
			return `cannot have "." or ".." as a part, since browsers remove those`
		}
	}
	return ""
}

// isControlRune includes the characters that change the direction of the text around them.
func isControlRune(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// firstInvalidRune returns the offset of the first character that may not stand where it does in an alias, or -1.
func firstInvalidRune(code string) int {
	var prev rune
	for i, r := range code {
		var fits bool
		switch {
		case r == '.':
			fits = i > 0 && i < len(code)-1
		case strings.ContainsRune(aliasPunctuation, r):
			fits = true
		case r == '#' || r == '*':
			fits = strings.HasPrefix(strings.TrimPrefix(code[i+1:], string(emojiStyle)), "\u20e3") // a keycap
		case unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r):
			fits = false // letters that show nothing
		case r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Nl, emoji):
			fits = true
		case r == joiner || r == nonJoiner:
			fits = prev >= utf8.RuneSelf && prev != joiner && prev != nonJoiner
		case r >= 0xe0020 && r <= 0xe007f: // tags spell out the flags of regions
			fits = prev == '🏴' || prev >= 0xe0020 && prev < 0xe007f
		case unicode.IsMark(r):
			fits = i > 0 && prev != '.' && !strings.ContainsRune(aliasPunctuation, prev)
		}
		if !fits {
			return i
		}
		prev = r
	}
	return -1
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
