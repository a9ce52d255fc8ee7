package cli

import (
	"context"
	"fmt"

	"shortlist/client"
)

type userUnbind struct{ UserArg }

func (b *userUnbind) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	u, err := server.User(ctx, b.User)
	if err == nil {
		err = server.UnbindUser(ctx, b.User)
	}
	if err != nil {
		return err
	}
	result := map[string]any{"unbound": u.Email, "sso": u.SSO}
	if u.SSO == nil {
		return r.printNoChange(c, result, "Nothing changed: %s was not bound to single sign-on.", u.Email)
	}
	return r.printLine(c, result, "Unbound %s from the subject %s, and signed them out", u.Email, printable(u.SSO.Subject))
}

// printUser prints one user, and below that who has invited an unverified one, and any binding.
func (r *remote) printUser(c console, result any, u client.User) error {
	if err := r.print(c, result, userRows(u)); err != nil || r.JSON {
		return err
	}
	if !u.Verified && u.InvitedBy != "" {
		fmt.Fprintf(c.out, "\nInvited by %s, who may have kept the link. 'user edit --verified' vouches for whoever holds "+
			"the account; a link from 'user reset' evicts them.\n", printable(u.InvitedBy))
	}
	if u.SSO == nil {
		return nil
	}
	fmt.Fprintf(c.out, "\nBound to the subject %s at %s\n", printable(u.SSO.Subject), printable(u.SSO.Issuer))
	if u.SSO.Warning != "" {
		fmt.Fprintln(c.out, printable(u.SSO.Warning))
	}
	return nil
}
