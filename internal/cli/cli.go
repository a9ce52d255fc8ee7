// Package cli is the command line: the server's flags, and the commands that call a server through its API.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"shortlist/client"
	"shortlist/internal/app"
)

// The exit codes. Scripts rely on them.
const (
	exitOK          = 0
	exitFailed      = 1
	exitUsage       = 2 // the command line is wrong, or the server has refused a value
	exitNotFound    = 3
	exitConflict    = 4
	exitDenied      = 5
	exitUnavailable = 6 // worth trying again
)

var exitOfStatus = map[int]int{
	http.StatusBadRequest:            exitUsage,
	http.StatusRequestEntityTooLarge: exitUsage,
	http.StatusUnprocessableEntity:   exitUsage,
	http.StatusNotImplemented:        exitUsage,
	http.StatusNotFound:              exitNotFound,
	http.StatusGone:                  exitNotFound,
	http.StatusConflict:              exitConflict,
	http.StatusUnauthorized:          exitDenied,
	http.StatusForbidden:             exitDenied,
	http.StatusTooManyRequests:       exitUnavailable,
	http.StatusBadGateway:            exitUnavailable,
	http.StatusServiceUnavailable:    exitUnavailable,
	http.StatusGatewayTimeout:        exitUnavailable,
}

type commands struct {
	Serve      serveCommand      `cmd:"" help:"Run the server."`
	Demo       demoCommand       `cmd:"" help:"Run a throw-away server with sample data."`
	Migrate    migrateCommand    `cmd:"" help:"Move a stopped server's data from SQLite to PostgreSQL, or its links from there to Cassandra."`
	Backup     backupCommand     `cmd:"" help:"Write the embedded store to one file, while its server runs."`
	Restore    restoreCommand    `cmd:"" help:"Check a backup, and make a new data folder of it."`
	Compact    compactCommand    `cmd:"" help:"Shrink a stopped server's embedded store after a large deletion."`
	Link       linkCommand       `cmd:"" help:"Make and manage short links."`
	Clicks     clicksCommand     `cmd:"" help:"Print single clicks, for a warehouse, or follow them as they come."`
	Tag        tagCommand        `cmd:"" help:"List, rename, merge and remove the tags of links."`
	Conversion conversionCommand `cmd:"" help:"Count what visitors do after a click."`
	UTM        utmCommand        `cmd:"" name:"utm" help:"Save UTM presets, and make one link for each channel."`
	Share      shareCommand      `cmd:"" help:"Show a report to people without an account."`
	Domain     domainCommand     `cmd:"" help:"Add, brand and remove short domains."`
	Board      boardCommand      `cmd:"" help:"Make and read leaderboards."`
	User       userCommand       `cmd:"" help:"Manage accounts."`
	Workspace  workspaceCommand  `cmd:"" help:"Manage shared workspaces, and who is in them."`
	Key        keyCommand        `cmd:"" help:"Manage API keys."`
	Webhook    webhookCommand    `cmd:"" help:"Post events to other servers and to chats."`
	Job        jobCommand        `cmd:"" help:"Follow and cancel long work, such as imports."`
	Admin      adminCommand      `cmd:"" help:"Deal with abuse, and read the audit log."`

	Version    versionCommand    `cmd:"" help:"Print the version."`
	Completion completionCommand `cmd:"" help:"Print the script that completes commands and flags in a shell."`
	Complete   completeCommand   `cmd:"" hidden:""`
}

// console is where a command writes. Results go to out, and messages for the user to err.
type console struct {
	out, err io.Writer
}

// exitError is an error with an exit code of its own.
type exitError struct {
	error

	code int
}

func (e exitError) Unwrap() error { return e.error }

func failWith(code int, format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), code}
}

// rewordedError has a message of its own, and the exit code and error code of its cause.
type rewordedError struct {
	message string
	cause   error
}

func (e rewordedError) Error() string { return e.message }
func (e rewordedError) Unwrap() error { return e.cause }

func reword(cause error, format string, args ...any) error {
	return rewordedError{fmt.Sprintf(format, args...), cause}
}

// Main runs the command in args, and returns its exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	dropEmptyVariables()
	err := run(ctx, normalizeArgs(args), console{stdout, stderr})
	if err == nil {
		return exitOK
	}
	fmt.Fprintln(stderr, "shortlist:", printable(err.Error()))
	return exitCode(err)
}

// normalizeArgs translates the other usual ways to ask for help or for the version.
func normalizeArgs(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help":
		return slices.Concat(args[1:], []string{"--help"})
	case args[0] == "--version":
		return []string{"version"}
	default:
		return args
	}
}

func run(ctx context.Context, args []string, c console) error {
	parsed, err := newParser(&commands{}, c).Parse(allowNegative(args))
	if err != nil {
		return failWith(exitUsage, "%s (see --help)", withSafeSuggestions(err))
	}
	parsed.BindTo(ctx, (*context.Context)(nil))
	if !slices.ContainsFunc(parsed.Flags(), func(f *kong.Flag) bool { return f.Name == "json" && f.Target.Bool() }) {
		return parsed.Run(c)
	}
	// With --json, a command that the server has refused prints the problem, unless it has printed a result already.
	out := &trackedWriter{Writer: c.out}
	err = parsed.Run(console{out, c.err})
	if problem, ok := errors.AsType[*client.Problem](err); ok && !out.used {
		_ = printJSON(out, map[string]any{"error": problem}) // err is reported either way
	}
	return err
}

func newParser(into *commands, c console) *kong.Kong {
	into.Link.Add.settingFlags, into.Link.Edit.settingFlags = newSettingFlags(), newSettingFlags()
	into.UTM.Links.settingFlags = newSettingFlags()
	return kong.Must(into,
		kong.Name("shortlist"),
		kong.Description("Short links and leaderboards that you own."),
		kong.Writers(c.out, c.err),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.PostBuild(addEnvVars),
	)
}

func exitCode(err error) int {
	if e, ok := errors.AsType[exitError](err); ok {
		return e.code
	}
	if _, ok := errors.AsType[app.ConfigError](err); ok {
		return exitUsage
	}
	if problem, ok := errors.AsType[*client.Problem](err); ok && exitOfStatus[problem.Status] != 0 {
		return exitOfStatus[problem.Status]
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return exitUnavailable
	}
	return exitFailed
}
