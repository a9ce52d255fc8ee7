package cli

import (
	"time"

	"shortlist/client"
	"shortlist/internal/lib/duration"
	"shortlist/internal/transfer/table"
)

// timeFlag is the value of a flag that takes a time, a duration from now, or a word for no time, such as "never".
type timeFlag struct {
	at client.Optional[time.Time]
	in string // the duration, if it was given as one
}

// parseTimeFlag parses such a flag. A time without a zone is in the machine's zone.
func parseTimeFlag(flag, text, none string) (timeFlag, error) {
	switch text {
	case "":
		return timeFlag{}, nil
	case none:
		return timeFlag{at: client.Null[time.Time]()}, nil
	}
	if d, err := duration.Parse(text); err == nil && d > 0 {
		return timeFlag{at: client.Set(time.Now().Add(d)), in: text}, nil
	}
	if t, err := table.ParseTime(text, time.Local); err == nil {
		return timeFlag{at: client.Set(t)}, nil
	}
	return timeFlag{}, failWith(exitUsage,
		"--%s %q is not a duration such as 7d, a time such as 2030-01-31 or \"2030-01-31 18:00\", or %q", flag, text, none)
}

// lifetimeFlags say when a link starts and stops working.
type lifetimeFlags struct {
	Starts  string `placeholder:"WHEN" help:"When the link starts to work: 12h, 2030-01-31, \"2030-01-31 18:00\" or now."`
	Expires string `placeholder:"WHEN" help:"When it expires: 7d, 2030-01-31, \"2030-01-31 18:00\" or never."`
}

// patch returns the flags as a patch. An expiry given as a duration is left for the server to count, by its own clock.
func (l lifetimeFlags) patch() (p client.LinkPatch, err error) {
	starts, err := parseTimeFlag("starts", l.Starts, "now")
	if err != nil {
		return p, err
	}
	expires, err := parseTimeFlag("expires", l.Expires, "never")
	if p.StartsAt = starts.at; expires.in != "" {
		p.ExpiresIn = client.Set(expires.in)
	} else {
		p.ExpiresAt = expires.at
	}
	return p, err
}
