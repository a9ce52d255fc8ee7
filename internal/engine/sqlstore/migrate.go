package sqlstore

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// migrator brings one engine's schema up to date.
type migrator struct {
	dialect   goose.Dialect
	translate func(string) string
	locker    lock.SessionLocker // nil where the data folder's lock serves
}

// migrate applies what is pending, each file in one transaction. It refuses a
// store that a later release has migrated.
func (m migrator) migrate(ctx context.Context, s *Store) error {
	migrations, err := m.migrations()
	if err != nil {
		return err
	}
	options := []goose.ProviderOption{
		goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true), goose.WithTableName("schema_versions"),
	}
	if m.locker != nil {
		options = append(options, goose.WithSessionLocker(m.locker))
	}
	provider, err := goose.NewProvider(m.dialect, s.writes, nil, options...)
	if err != nil {
		return err
	}
	stored, err := provider.GetDBVersion(ctx)
	if err != nil {
		return fmt.Errorf("read the store's format: %w", err)
	}
	if known := migrations[len(migrations)-1].Version; stored > known {
		return fmt.Errorf("the store has format %d and is newer than this program, which knows up to %d; upgrade Shortlist", stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate the store: %w", err)
	}
	return nil
}

func (m migrator) migrations() ([]*goose.Migration, error) {
	names, err := fs.Glob(migrationFiles, "migrations/*.sql")
	if err != nil {
		return nil, err
	}
	var migrations []*goose.Migration
	for _, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return nil, err
		}
		script, err := migrationFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, m.translate(string(script)))
			return err
		}}
		migrations = append(migrations, goose.NewGoMigration(version, up, nil))
	}
	return migrations, nil
}
