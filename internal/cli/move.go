package cli

import (
	"context"
	"errors"
	"fmt"

	"shortlist/client"
	"shortlist/internal/account"
)

// isShared reports whether a link's or a board's workspace is a shared one. A server of release 1 names none.
func isShared(workspace string) bool { return workspace != "" && workspace != account.PersonalSlug }

// moveFlag names the workspace that something moves to.
type moveFlag struct {
	To string `required:"" placeholder:"SLUG" help:"The workspace, or personal. You must be an editor in both."`
}

type linkMove struct {
	Codes  []string `arg:"" name:"code" help:"The links' codes or short URLs."`
	Domain string   `placeholder:"HOST" help:"The links' domain, unless it is the main one."`
	moveFlag
	anyWorkspace
}

func (m *linkMove) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return moveEach(c, r, m.Codes, func(code string) (client.Link, error) {
		return onLink(LinkArg{Code: code, Domain: m.Domain}, func(ref client.LinkRef) (client.Link, error) {
			return server.MoveLink(ctx, ref, m.To)
		})
	})
}

type boardMove struct {
	Names []string `arg:"" name:"board" help:"The boards' names."`
	moveFlag
	anyBoardWorkspace
}

func (m *boardMove) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	return moveEach(c, r, m.Names, func(name string) (client.Board, error) { return server.MoveBoard(ctx, name, m.To) })
}

// moveEach calls move for each name, and prints what has moved. It goes on after an error, and returns all errors at
// the end.
func moveEach[T any](c console, r *remote, names []string, move func(name string) (T, error)) (failures error) {
	moved := []T{}
	for _, name := range names {
		item, err := move(name)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
		} else if moved = append(moved, item); !r.JSON {
			fmt.Fprintln(c.out, "Moved", printable(name))
		}
	}
	if r.JSON {
		return errors.Join(failures, printJSON(c.out, moved))
	}
	return failures
}
