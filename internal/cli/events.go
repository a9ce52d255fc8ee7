package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/calendar"
	"shortlist/internal/lib/jsontext"
	"shortlist/internal/transfer/table"
)

type boardAdd struct {
	BoardArg

	Member string `arg:"" optional:"" help:"Who has scored."`
	Value  string `arg:"" optional:"" help:"A whole number."`
	At     string `placeholder:"WHEN" help:"When, such as \"2030-01-31 18:00\" in the board's zone. By default, now."`

	File   string `group:"From a file" short:"f" placeholder:"FILE" help:"A file as for board import, but added each time that it is given; - is standard input."`
	Resume string `group:"From a file" placeholder:"ID" help:"Finish a load that was cut short within the last day, by the ID that it printed."`

	ScoreFlags `group:"From a file"`
}

var negativeNumber = regexp.MustCompile(`^-[0-9]`)

// allowNegative keeps the value in "board add NAME MEMBER -5" from being read as a flag.
func allowNegative(args []string) []string {
	i := slices.IndexFunc(args, negativeNumber.MatchString)
	if i < 0 || args[0] != "board" || !slices.Contains(args[:i], "add") || slices.Contains(args, "--") {
		return args
	}
	end := i + 1 // the end of the positional arguments
	for end < len(args) && (negativeNumber.MatchString(args[end]) || args[end] == "" || args[end][0] != '-') {
		end++
	}
	return slices.Concat(args[:i], args[end:], []string{"--"}, args[i:end])
}

func (a *boardAdd) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if (a.File == "") == (a.Value == "") || a.File != "" && a.Member+a.At != "" {
		return failWith(exitUsage, "give a member and a value, or else --file (see --help)")
	}
	if a.File == "" && a.ScoreFlags != (ScoreFlags{}) {
		return failWith(exitUsage, "those flags are for a file, and need --file (see --help)")
	}
	if a.File != "" {
		return a.load(ctx, c, r, server)
	}
	event := client.Event{Member: a.Member}
	var err error
	if event.Value, err = parseValue(a.Value); err != nil {
		return failWith(exitUsage, "the value %w", err)
	}
	if a.At != "" {
		zone, err := a.zone(ctx, server)
		if err != nil {
			return err
		}
		if event.At, err = table.ParseTime(a.At, zone); err != nil {
			return failWith(exitUsage, "--at %w", err)
		}
	}
	posted, err := server.PostEvents(ctx, a.Name, []client.Event{event}, client.Wait())
	if err != nil {
		return err
	}
	return r.printPosted(c, a.Member, posted)
}

func (a *boardAdd) zone(ctx context.Context, server *client.Client) (*time.Location, error) {
	b, err := server.Board(ctx, a.Name)
	if problem, ok := errors.AsType[*client.Problem](err); ok && problem.Status == http.StatusForbidden {
		return nil, nil // a key that may only post cannot read the zone, but can give times with offsets
	}
	if err != nil {
		return nil, err
	}
	return calendar.Zone(b.Zone)
}

// plainInteger does not match 1.000 or 1,000, which mean one or a thousand depending on the country.
var plainInteger = regexp.MustCompile(`^([-+]?[0-9]+)(?:[.,]00?)?$`)

// parseValue reads a whole number as a person types it.
func parseValue(text string) (int64, error) {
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
