package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/alecthomas/kong"

	"shortlist/internal/app"
	"shortlist/internal/demo"
	"shortlist/internal/lib/workdir"
)

type demoCommand struct {
	Listen string `default:"127.0.0.1:8080" help:"Address to listen on. Whoever reaches it can sign in as its administrator."`
}

// Run ignores the server's environment variables, so that a demo cannot touch a real store.
func (d *demoCommand) Run(ctx context.Context, c console) error {
	config := app.Config{Sample: true}
	if err := kong.ApplyDefaults(&config); err != nil {
		return err
	}
	dir, err := workdir.New(os.TempDir())
	if err != nil {
		return err
	}
	defer dir.Remove()
	config.Listen, config.Data = d.Listen, dir.Path
	log := slog.New(slog.NewTextHandler(c.err, &slog.HandlerOptions{Level: slog.LevelWarn}))
	server, err := app.Open(ctx, config, log)
	if err != nil {
		return err
	}
	defer writeServerFilesOrWarn(server, log)()
	fmt.Fprintf(c.out, "Shortlist is serving sample data, which is thrown away when it stops. Open\n\n"+
		"  %s/-/?workspace=%s\n\nand sign in as %s, with the password %s. Its API key is %s.\n"+
		"The others on its team have the same password: %s is a viewer, for example.\n"+
		"A campaign's report is shared, and needs no account:\n\n  %s\n",
		server.URL, demo.Workspace, demo.Email, demo.Password, server.NewAdminKey, demo.Viewer, server.SampleReportURL)
	return server.Run(ctx)
}
