package cli

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"shortlist/internal/app"
)

type migrateCommand struct {
	Data         string `default:"./shortlist-data" env:"SHORTLIST_DATA" help:"Folder of the embedded store, whose server must be stopped. It is only read."`
	Database     string `placeholder:"URL" env:"SHORTLIST_DATABASE" help:"An empty PostgreSQL database, at postgres://user:password@host/name."`
	DatabaseFile string `placeholder:"FILE" env:"SHORTLIST_DATABASE_FILE" help:"Read --database from a file."`
}

func (m *migrateCommand) Run(ctx context.Context, c console) error {
	if err := readSecret(&m.Database, "database", m.DatabaseFile); err != nil {
		return err
	}
	if m.Database == "" {
		return failWith(exitUsage, "name the database to migrate to with --database (see --help)")
	}
	var (
		bar   *progressbar.ProgressBar
		shown string
	)
	rows, err := app.Migrate(ctx, m.Data, m.Database, func(stage string, done, total int64) {
		if stage != shown {
			shown, bar = stage, newProgress(c, stage, total, false)
			fmt.Fprintf(c.err, "Now %s %s rows.\n", stage, humanize.Comma(total))
		}
		_ = bar.Set64(done) // it fails only with the terminal
	})
	if ctx.Err() != nil && err != nil {
		return failWith(exitUnavailable, "the migration was interrupted; the same command goes on with it")
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.out, "PostgreSQL has all %s rows, each the same as in %s. Serve it with --database.\n", humanize.Comma(rows), m.Data)
	return err
}
