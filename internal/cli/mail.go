package cli

import (
	"context"

	"shortlist/client"
)

type adminTestMail struct {
	To string `arg:"" name:"email" help:"Where to send it."`
}

func (t *adminTestMail) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if err := server.SendTestMail(ctx, t.To); err != nil {
		return err
	}
	return r.printLine(c, map[string]string{"sent": t.To}, "The mail server has accepted a mail to %s", t.To)
}

type userConfirm struct{ UserArg }

func (u *userConfirm) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	if err := server.SendConfirmation(ctx, u.User); err != nil {
		return err
	}
	return r.printLine(c, map[string]string{"mailed": u.User}, "A link is on its way to %s", u.User)
}
