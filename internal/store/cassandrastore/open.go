package cassandrastore

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strconv"
	"strings"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
)

//go:embed schema/*.cql
var schemaFiles embed.FS

// setUpTimeout is for a change of the schema, and for a statement of a migration.
const setUpTimeout = time.Minute

// The names in the table facts, which has the keyspace's metadata.
const (
	metaFormat   = "format" // how many of schemaFiles have been run
	metaSQLStore = "home"   // the Identity of the SQL store
	metaToken    = "token"  // the SQL store has the same token once its links have moved to this keyspace
	metaCopy     = "copy"   // see copyState
)

// Open opens the keyspace that a cassandra:// URL names, and makes it if need be. From then on the SQL store keeps no
// links of its own.
func Open(ctx context.Context, url string, sqlStore SQLStore, log *slog.Logger) (*Store, error) {
	cfg, err := setUp(ctx, url, sqlStore, log, func(s *Store) error {
		if err := s.adoptLinks(ctx); err != nil {
			return err
		}
		return sqlStore.FillTagCounts(ctx, s.countTags(ctx))
	})
	if err != nil {
		return nil, fmt.Errorf("--cassandra: %w", err)
	}
	policy := newHostPolicy()
	session, err := cfg.cluster(cfg.keyspace, statementTimeout, policy).CreateSession()
	if err != nil {
		return nil, fmt.Errorf("--cassandra: %w", err)
	}
	s := newStore(session, sqlStore, log)
	s.stopProbes = policy.startProbes(session)
	return s, nil
}

// setUp brings the keyspace's schema up to date, and then calls then. Two nodes that made one table at the same time
// would give it different IDs, so they take turns.
func setUp(
	ctx context.Context, url string, sqlStore SQLStore, log *slog.Logger, then func(*Store) error,
) (config, error) {
	cfg, err := parseURL(url)
	if err != nil {
		return cfg, err
	}
	return cfg, sqlStore.WithKeyspaceLock(ctx, func() error {
		if err := cfg.makeKeyspace(ctx, log); err != nil {
			return err
		}
		session, err := cfg.cluster(cfg.keyspace, setUpTimeout, newHostPolicy()).CreateSession()
		if err != nil {
			return err
		}
		s := newStore(session, sqlStore, log)
		defer s.Close()
		if err := s.upgrade(ctx); err != nil {
			return err
		}
		if err := s.pair(ctx); err != nil {
			return err
		}
		return then(s)
	})
}

func (cfg *config) makeKeyspace(ctx context.Context, log *slog.Logger) error {
	session, err := cfg.cluster("", setUpTimeout, newHostPolicy()).CreateSession()
	if err != nil {
		return fmt.Errorf("cannot reach it (check its hosts, its user and whether it needs tls=true): %w", err)
	}
	defer session.Close()
	if _, err := session.KeyspaceMetadata(cfg.keyspace); !errors.Is(err, gocql.ErrKeyspaceDoesNotExist) {
		return err
	}
	servers := len(session.GetHosts())
	replicas := cmp.Or(cfg.replicas, min(servers, 3))
	if replicas > servers {
		return fmt.Errorf("replicas is %d, and the cluster's size is only %d", replicas, servers)
	}
	if replicas < 3 {
		log.Warn("the new keyspace has too few replicas to outlast the loss of a server",
			"keyspace", cfg.keyspace, "replicas", replicas)
	}
	return session.Query(fmt.Sprintf(`CREATE KEYSPACE IF NOT EXISTS "%s"
		WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': %d}`,
		cfg.keyspace, replicas)).ExecContext(ctx)
}

// upgrade runs the schema files that have not been run yet. It refuses a keyspace of a later release.
func (s *Store) upgrade(ctx context.Context) error {
	stored, err := s.readMetadata(ctx, metaFormat)
	if e, ok := errors.AsType[gocql.RequestError](err); ok && e.Code() == gocql.ErrCodeInvalid { // no such table
		err = s.session.Query(`CREATE TABLE IF NOT EXISTS facts (name text PRIMARY KEY, value text)`).ExecContext(ctx)
	}
	format, _ := strconv.Atoi(stored) // none is 0
	names, globErr := fs.Glob(schemaFiles, "schema/*.cql")
	if err = cmp.Or(err, globErr); err != nil {
		return err
	}
	if format > len(names) {
		return fmt.Errorf("the keyspace has format %d and is newer than this program, which knows up to %d; "+
			"upgrade Shortlist", format, len(names))
	}
	for _, name := range names[format:] {
		script, err := schemaFiles.ReadFile(name)
		for statement := range strings.SplitSeq(strings.TrimSuffix(string(script), ";\n"), ";\n") {
			if err == nil {
				err = s.session.Query(statement).ExecContext(ctx)
			}
		}
		if format++; err == nil {
			err = s.setMetadata(ctx, metaFormat, strconv.Itoa(format))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// pair ties a keyspace to one SQL store, since its links depend on that store's codes and intents.
func (s *Store) pair(ctx context.Context) error {
	ours, idErr := s.sql.Identity(ctx)
	theirs, factErr := s.readMetadata(ctx, metaSQLStore)
	token, err := s.sql.LinksMovedTo(ctx)
	switch err = cmp.Or(idErr, factErr, err); {
	case err != nil || theirs == ours:
		return err
	case theirs != "":
		return errors.New("the keyspace holds the links of another database; name an empty one")
	case token != 0:
		return errors.New("the database's links are in another keyspace, and this one is empty; check the URL")
	default:
		return s.setMetadata(ctx, metaSQLStore, ours)
	}
}

// adoptLinks makes this keyspace the store of the links, for good. It refuses if the SQL store has links that have not
// been copied.
func (s *Store) adoptLinks(ctx context.Context) error {
	token, tokenErr := s.sql.LinksMovedTo(ctx)
	ours, err := s.readMetadata(ctx, metaToken)
	if err = cmp.Or(tokenErr, err); err != nil || token != 0 && ours == fmt.Sprint(token) {
		return err
	}
	if token != 0 {
		return errors.New("the database's links are in another keyspace, and this one has at most an old copy; check the URL")
	}
	source, rows, err := s.sql.DescribeLinks(ctx)
	copied, copyErr := s.copyState(ctx)
	switch err = cmp.Or(err, copyErr); {
	case err != nil:
		return err
	case rows == 0 && copied.Source == "", copied.Source == source && copied.Compared:
		if rows == 0 {
			if err := s.setMetadata(ctx, metaAllLinks, allLinksListed); err != nil {
				return err
			}
		}
		token = newIntent(time.Now())
		if err := s.setMetadata(ctx, metaToken, fmt.Sprint(token)); err != nil {
			return err
		}
		return s.sql.MarkLinksMoved(ctx, token)
	default:
		return errors.New("the keyspace lacks the database's links as they are now; " +
			"stop all nodes, and run shortlist migrate with --database and --cassandra")
	}
}

func (s *Store) readMetadata(ctx context.Context, name string) (string, error) {
	return queryFirst(ctx, s.session.Query(`SELECT value FROM facts WHERE name = ?`, name), oneField[string])
}

func (s *Store) setMetadata(ctx context.Context, name, value string) error {
	return unavailable(s.session.Query(`INSERT INTO facts (name, value) VALUES (?, ?)`, name, value).ExecContext(ctx))
}
