package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"shortlist/client"
)

type userSessions struct {
	User string `arg:"" optional:"" name:"email" help:"The user's email or ID. Without one, yourself."`
}

func (s *userSessions) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	user, err := userOrCaller(ctx, server, s.User)
	if err != nil {
		return err
	}
	sessions, err := server.Sessions(ctx, user)
	if err != nil {
		return err
	}
	rows := [][]string{{"ID", "SIGNED IN", "BY", "BROWSER", "SYSTEM", "ADDRESS", "LAST USED"}}
	for _, session := range sessions {
		rows = append(rows, []string{
			session.ID, formatTime(&session.CreatedAt, ""), session.Method, cmp.Or(session.Browser, "unknown"),
			cmp.Or(session.System, "unknown"), cmp.Or(session.Address, "unknown"), formatTime(session.LastUsedAt, "unknown"),
		})
	}
	return r.print(c, sessions, rows)
}

// userOrCaller returns user, or if that is empty the caller's own ID.
func userOrCaller(ctx context.Context, server *client.Client, user string) (string, error) {
	if user != "" {
		return user, nil
	}
	me, err := server.Me(ctx)
	return strconv.FormatInt(me.ID, 10), err
}

// endOne is user sign-out with --session.
func (u *userSignOut) endOne(ctx context.Context, c console, r *remote, server *client.Client) error {
	if err := server.EndSession(ctx, u.User, *u.Session); err != nil {
		return err
	}
	return r.printLine(c, map[string]any{"signed_out": u.User, "sessions": 1}, "Signed %s out of 1 session", u.User)
}

type userResetTwoFactor struct{ UserArg }

func (u *userResetTwoFactor) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if err := server.ResetTwoFactor(ctx, u.User); err != nil {
		return err
	}
	return r.printLine(c, map[string]any{"reset": u.User}, "Removed the second factor of %s, and signed them out", u.User)
}

type userSignInLink struct {
	User string `arg:"" optional:"" name:"email" help:"An administrator's email or ID. Without one, the first account."`
}

// Run prints only the link on standard output, so that it can be piped.
func (s *userSignInLink) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	user, err := userOrCaller(ctx, server, s.User)
	if err != nil {
		return err
	}
	link, err := server.NewSignInLink(ctx, user)
	if err != nil {
		return err
	}
	if !r.JSON {
		defer fmt.Fprintf(c.err, "Open this in a browser. It signs in once, until %s.\n", formatTime(&link.ExpiresAt, ""))
	}
	return r.printLine(c, link, "%s", link.URL)
}
