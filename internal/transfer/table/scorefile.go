package table

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"shortlist/client"
	"shortlist/internal/board"
	"shortlist/internal/lib/jsontext"
)

// ScoreFile reads a file of score events, in CSV or JSON Lines.
type ScoreFile struct {
	Encoding Encoding
	Zone     *time.Location // for times without an offset
	// Warn is called about anything that is ignored or looks like a mistake.
	Warn func(string)
}

// LineError says what is wrong with a line of a score file.
type LineError struct {
	Line  int
	Cause string
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Read calls each for every score event in order, and stops at the first invalid one.
func (f ScoreFile) Read(r io.Reader, each func(line int, e client.Event) error) error {
	err := f.read(bufio.NewReaderSize(f.Encoding.decodeStrictly(r), MaxLineBytes), each)
	if invalid, ok := errors.AsType[*encodingError](err); ok {
		return &LineError{invalid.line, fmt.Sprintf(
			"is not %s; name the file's encoding, as in --encoding windows-1252, or save it as UTF-8", invalid.encoding)}
	}
	return err
}

func (f ScoreFile) read(in *bufio.Reader, each func(line int, e client.Event) error) error {
	start, err := in.Peek(MaxLineBytes)
	switch text := bytes.TrimSpace(start); {
	case bytes.IndexByte(text[:min(len(text), 4)], 0) >= 0 || bytes.HasPrefix(text, []byte("PK\x03\x04")):
		return &LineError{1, "is not text; save the file as CSV in UTF-8, or name its encoding with --encoding"}
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case len(text) == 0 && len(start) < MaxLineBytes:
		return nil
	case jsonStart.Match(text):
		return f.readJSONLines(in, each)
	default:
		return f.readCSV(in, start, each)
	}
}

// jsonStart also matches an array, because the JSON reader has the better error for that.
var jsonStart = regexp.MustCompile(`^(\[\s*)?\{\s*["}]`)

func (f ScoreFile) readJSONLines(in io.Reader, each func(int, client.Event) error) error {
	lines, line := scanLines(in), 1
	for ; lines.Scan() && lines.Err() == nil; line++ { // a read error may have cut the line short
		text := bytes.TrimSpace(lines.Bytes())
		if len(text) == 0 {
			continue
		}
		e, problem := f.jsonEvent(text)
		if problem != "" {
			return &LineError{line, problem}
		}
		if err := each(line, e); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return &LineError{line, "is over 1 MiB long; JSON Lines has one event on each line"}
	}
	return lines.Err()
}

func (f ScoreFile) jsonEvent(text []byte) (e client.Event, problem string) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(text, &fields) != nil {
		return e, `is not one JSON object such as {"member": "amy", "value": 10}; JSON Lines has one on each line`
	}
	if fields["rank"] != nil && fields["value"] == nil && fields["at"] == nil { // a line of our own export
		fields = map[string]json.RawMessage{"member": fields["member"], "value": fields["score"], "at": fields["reached_at"]}
	}
	member, value, at := fields["member"], fields["value"], fields["at"]
	delete(fields, "member")
	delete(fields, "value")
	delete(fields, "at")
	if len(fields) > 0 {
		return e, fmt.Sprintf("has the field %.40q; an event has member, value and at",
			slices.Min(slices.Collect(maps.Keys(fields))))
	}
	name, _, ok := jsontext.CutString(member)
	if !ok {
		return e, "member is required, as a string of whole Unicode characters"
	}
	if quoted, _, ok := jsontext.CutString(value); ok {
		value = quoted
	}
	number, err := jsontext.Integer(value)
	if err != nil {
		return e, "value " + err.Error()
	}
	if quoted, _, ok := jsontext.CutString(at); ok || string(at) == "null" {
		at = quoted
	}
	return f.event(string(name), number, string(at))
}

func (f ScoreFile) event(member string, value int64, at string) (e client.Event, problem string) {
	if problem = board.MemberProblem(member); problem != "" {
		return e, "member " + problem
	}
	e = client.Event{Member: member, Value: value}
	if at == "" {
		return e, ""
	}
	var err error
	if e.At, err = ParseTime(at, f.Zone); err != nil {
		return e, "at " + err.Error()
	}
	return e, ""
}

// plainInteger does not match 1.000 or 1,000, which mean one or a thousand depending on where the file was saved, nor
// 1E+15, which a spreadsheet has rounded.
var plainInteger = regexp.MustCompile(`^([-+]?[0-9]+)(?:[.,]00?)?$`)

// ParseValue reads a whole number as a person or a spreadsheet writes it.
func ParseValue(text string) (int64, error) {
	match := plainInteger.FindStringSubmatch(strings.Replace(strings.TrimSpace(text), "−", "-", 1))
	if match == nil {
		return 0, fmt.Errorf("%.40q is not a whole number in plain digits, without a fraction or separators", text)
	}
	value, err := strconv.ParseInt(match[1], 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q %w", text, jsontext.ErrRange)
	}
	return value, nil
}
