package dashboard

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"shortlist/internal/lib/fault"
	"shortlist/internal/server/page"
	"shortlist/internal/transfer"
)

// An import names its options and fields as the API does. This file puts its messages in the words of the import form.

// columnWords has the fields of a file whose own name is not what a person calls them. Each can follow "the".
var columnWords = map[string]string{ //nolint:gosec // None is a credential.
	"url": "destination", "short_url": "old short URL", "custom_link": "further short URLs",
	"created_at": "creation date", "starts_at": "start", "expires_at": "expiry",
	"imported_clicks": "clicks from an earlier import", "max_clicks": "limit on visits", "clicks_left": "visits left",
	"disabled": "mark for “turned off”", "enabled": "mark for “turned on”", "has_password": "mark for “has a password”",
	"case_sensitive": "mark for “case-sensitive”", "renews": "mark for “renews”",
	"allow_users": "users who may open it", "allow_groups": "groups who may open it",
	"redirect_status": "kind of redirect", "forward_query": "mark for “pass the query on”",
	"forward_path": "mark for “pass the path on”", "template": "mark for “fill in placeholders”",
	"expired_url": "destination after the end", "track_conversions": "mark for “track conversions”",
	"value": "score", "at": "time", "member_suffix": "second part of the member",
}

// fieldLabel returns what the form calls a field that a column can have.
func fieldLabel(name string) string {
	words := cmp.Or(columnWords[name], strings.ReplaceAll(name, "_", " "))
	return strings.ToUpper(words[:1]) + words[1:]
}

var (
	// optionPhrases replaces the parts of messages that speak of options.
	optionPhrases = strings.NewReplacer(
		"name it with the option map", "choose what it holds under “Columns”",
		"with the option map", "under “Columns”",
		"with the option skip_invalid", "by ticking “Leave out the bad rows”",
		"with the option prefix as keep", "after pressing “Keep the old addresses”",
		"with the option id", "with “Count them again” ticked",
		", or list it in the server's --schemes", "",
		"name its encoding as utf-16le or utf-16be", "choose that under “Dates and encoding”",
	)
	// importPart matches the user's own text in quotes, an example of the option map, or a field's name.
	importPart = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|, as in \w+:\w+|\b(?:the|no) url\b|\bthe (?:value|at)$|` +
		`(?:\bthe )?\b[a-z]+_[a-z]+\b`)
)

// importWords returns a message of an import without the API's names.
func importWords(message string) string {
	if strings.HasPrefix(message, "These columns are not kept") { // which lists the user's own names, without quotes
		return optionPhrases.Replace(message)
	}
	return importPart.ReplaceAllStringFunc(optionPhrases.Replace(message), func(part string) string {
		name := part[strings.LastIndexByte(part, ' ')+1:]
		switch {
		case strings.HasPrefix(part, ", as in"):
			return ""
		case part[0] == '"' || columnWords[name] == "":
			return part
		default:
			return cmp.Or(strings.TrimSuffix(part, name), "the ") + columnWords[name]
		}
	})
}

// problemSentence rewords the problem of a row, which may start with the name of a field.
func problemSentence(message string) string {
	switch name, rest, _ := strings.Cut(message, " "); {
	case !isColumnField(name):
		return page.Sentence(importWords(message))
	case page.ContinuesName(rest) || strings.HasPrefix(rest, `"`):
		return page.Sentence("the " + cmp.Or(columnWords[name], name) + " " + importWords(rest))
	default:
		return fieldLabel(name) + ": " + importWords(rest) + "."
	}
}

func isColumnField(name string) bool {
	return slices.Contains(transfer.Fields(), name) || slices.Contains(transfer.ScoreFields(), name)
}

// importSentence says why an import has refused a whole file.
func importSentence(f *fault.Error) string {
	if reason, asks := strings.CutPrefix(f.Message, "is needed, since "); asks {
		if f.Field == "encoding" { // what follows says how to answer, which the page does in its own way
			reason, _, _ = strings.Cut(reason, ";")
		}
		return page.Sentence(importWords(reason))
	}
	reworded := *f
	reworded.Message = importWords(f.Message)
	return errorSentence(&reworded)
}

// importQuestion is what an import has stopped to ask.
type importQuestion struct {
	Title, Reason string
	Answers       []importAnswer
}

// importAnswer is a button that sets one of the fileAnswers.
type importAnswer struct {
	Value          string // as in date_order=dmy
	Label, Example string
}

var questionTitles = map[string]string{
	"map": "Which column is which?", "encoding": "Which encoding was the file saved in?",
	"date_order": "How are the dates written?", "prefix": "Where do the codes begin?",
	"decimal_mark": "How are the numbers written?", "decimals": "What should become of the fractions?",
}

// newImportQuestion returns the question that an error asks about a file, or nil if it asks none.
func newImportQuestion(f *fault.Error, file *upload) *importQuestion {
	q := &importQuestion{Title: cmp.Or(questionTitles[f.Field], "What does the file mean?"), Reason: importSentence(f)}
	for _, choice := range f.Choices {
		label := strings.TrimSuffix(page.Sentence(importWords(choice.Label)), ".")
		q.Answers = append(q.Answers, importAnswer{Value: f.Field + "=" + choice.Value, Label: label})
	}
	if f.Code() == fault.EncodingRequired {
		q.Reason += " Pick the one in which the letters look right. If several do, go by the file's language."
		q.Answers = encodingAnswers(file)
	}
	if q.Answers == nil {
		return nil
	}
	return q
}

// encodings are those that the form offers, beside UTF-8.
var encodings = []option{
	{"windows-1252", "Western (Windows-1252)"},
	{"macintosh", "Western (Mac)"},
	{"windows-1250", "Central European (Windows-1250)"},
	{"iso-8859-2", "Central European (ISO 8859-2)"},
	{"windows-1257", "Baltic (Windows-1257)"},
	{"windows-1251", "Cyrillic (Windows-1251)"},
	{"windows-1253", "Greek (Windows-1253)"},
	{"windows-1254", "Turkish (Windows-1254)"},
	{"windows-1255", "Hebrew (Windows-1255)"},
	{"windows-1256", "Arabic (Windows-1256)"},
	{"windows-874", "Thai (Windows-874)"},
	{"windows-1258", "Vietnamese (Windows-1258)"},
	{"gb18030", "Chinese, simplified (GB18030)"},
	{"big5", "Chinese, traditional (Big5)"},
	{"shift_jis", "Japanese (Shift JIS)"},
	{"euc-kr", "Korean (EUC-KR)"},
	{"utf-16le", "Unicode (UTF-16LE)"},
	{"utf-16be", "Unicode (UTF-16BE)"},
}

// encodingAnswers offers the encodings, each with a cell of the file as it would read that. It leaves out those in
// which the cell is invalid.
func encodingAnswers(file *upload) (answers []importAnswer) {
	cell := firstCellNotInUTF8(file.read())
	for _, e := range encodings {
		codec, _ := htmlindex.Get(e.Value)         // it knows each of these
		text, _ := codec.NewDecoder().String(cell) // it marks invalid bytes, and does not fail
		// A file in UTF-16 is refused for its zero bytes, before this is asked.
		if !strings.ContainsRune(text, utf8.RuneError) && !strings.HasPrefix(e.Value, "utf-16") {
			answers = append(answers, importAnswer{"encoding=" + e.Value, e.Label, truncate(40, text)})
		}
	}
	return answers
}

// firstCellNotInUTF8 searches a file's first MiB, and returns "" if there is no such cell. The bytes that it takes for
// the ends of a cell are no part of a longer character in any of the encodings.
func firstCellNotInUTF8(file io.Reader) string {
	start, _ := io.ReadAll(io.LimitReader(file, 1<<20)) // the import has just read all of it
	endsCell := func(r rune) bool { return strings.ContainsRune(",;\"\t\r\n/", r) }
	for cell := range strings.FieldsFuncSeq(string(start), endsCell) {
		if !utf8.ValidString(cell) {
			return cell
		}
	}
	return ""
}
