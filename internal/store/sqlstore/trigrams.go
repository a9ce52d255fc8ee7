package sqlstore

import (
	"context"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"shortlist/internal/account"
)

// This file has what differs between the two trigram indexes: SQLite's FTS5 and PostgreSQL's pg_trgm.

const (
	trigramLength = 3
	// maxWordTrigrams is about how many trigrams of a long word are looked up. More would rule out little else.
	maxWordTrigrams = 8
	// maxShortWordTrigrams bounds the trigrams that a word of one or two characters is looked up by. A word that starts
	// more of them than this is frequent, and does not use the index.
	maxShortWordTrigrams = 256
	// mergePages is how much of the index one batch rewrites, which is more than it adds to all levels together.
	mergePages = 32
)

// encodeDocument replaces each character but spaces and ASCII letters and digits with three of those, by a hash.
// Otherwise pg_trgm would skip punctuation and emoji, and in some locales all that is not ASCII.
func (postgresDialect) encodeDocument(document string) string {
	const base, lowest, count, prime = 36, 36 * 36, 35 * 36 * 36, 7919
	var encoded strings.Builder
	for _, r := range document {
		if r < utf8.RuneSelf && (r == ' ' || unicode.IsLetter(r) || unicode.IsDigit(r)) {
			encoded.WriteRune(r)
		} else {
			encoded.WriteString(strings.ToUpper(strconv.FormatInt(lowest+int64(r)*prime%count, base)))
		}
	}
	return encoded.String()
}

func (d postgresDialect) matchDocuments(_ context.Context, _ *Store, owner int64, words []string) (candidates, error) {
	var where conditions
	for _, word := range words {
		if word = d.encodeDocument(word); len(word) >= trigramLength {
			where.add(`document LIKE ?`, containing(word))
		}
	}
	if len(where.clauses) == 0 {
		return candidates{}, nil
	}
	if owner != account.AllWorkspaces {
		where.add(`document LIKE ?`, containing(ownerMarker(owner)))
	}
	// The best plan depends on the words, so the query is not prepared for reuse. OFFSET 0 has it planned apart from
	// the outer query, whose LIMIT would otherwise make a scan of the whole table look cheap.
	return candidates{
		query: `SELECT rowid AS candidate FROM link_search WHERE ` + where.String() + ` OFFSET 0`,
		args:  append([]any{pgx.QueryExecModeCacheDescribe}, where.args...),
	}, nil
}

func (postgresDialect) mergeIndex(executor) error { return nil }

// encodeDocument adds two spaces, so that every character starts a trigram; see trigramsStartingWith.
func (sqliteDialect) encodeDocument(document string) string { return document + "  " }

func (sqliteDialect) matchDocuments(ctx context.Context, s *Store, owner int64, words []string) (candidates, error) {
	var terms []string
	for _, word := range words {
		if utf8.RuneCountInString(word) >= trigramLength {
			terms = append(terms, joinTrigrams(trigramsOf(word), " AND "))
			continue
		}
		trigrams, err := s.trigramsStartingWith(ctx, word)
		switch {
		case err != nil:
			return candidates{}, err
		case len(trigrams) == 0:
			return candidates{query: `SELECT 0 AS candidate WHERE FALSE`}, nil
		case len(trigrams) <= maxShortWordTrigrams:
			terms = append(terms, joinTrigrams(trigrams, " OR "))
		}
	}
	if len(terms) == 0 {
		return candidates{}, nil
	}
	if owner != account.AllWorkspaces {
		terms = append(terms, joinTrigrams(trigramsOf(ownerMarker(owner)), " AND "))
	}
	return candidates{
		query: `SELECT rowid AS candidate FROM link_search WHERE link_search MATCH ?`,
		args:  []any{strings.Join(terms, " AND ")},
		// The highest IDs are mostly the newest links, but reading all of them backwards would take twice as long.
		// Without a LIMIT, SQLite would drop a subquery's order.
		likeliestFirst: ` ORDER BY rowid DESC LIMIT -1`,
	}, nil
}

func (sqliteDialect) mergeIndex(tx executor) error {
	_, err := tx.exec(`INSERT INTO link_search (link_search, rank) VALUES ('merge', ?)`, mergePages)
	return err
}

// trigramsOf returns trigrams that are spread over a word of three characters or more, from its start to its end.
func trigramsOf(word string) (trigrams []string) {
	runes := []rune(word)
	last := len(runes) - trigramLength
	for i := 0; i < last; i += max(trigramLength, len(runes)/maxWordTrigrams) {
		trigrams = append(trigrams, string(runes[i:i+trigramLength]))
	}
	return append(trigrams, string(runes[last:]))
}

// trigramsStartingWith returns the trigrams in FTS5's index that start with a word of one or two characters, which
// FTS5 cannot look up itself. It seeks from each to the next, and stops at one more than maxShortWordTrigrams.
func (s *Store) trigramsStartingWith(ctx context.Context, word string) ([]string, error) {
	end := word + strings.Repeat(string(utf8.MaxRune), trigramLength)
	return list(ctx, s, oneField[string], `WITH RECURSIVE found (trigram) AS (
			SELECT (SELECT term FROM link_search_trigrams WHERE term >= ? AND term <= ?)
			UNION ALL
			SELECT (SELECT term FROM link_search_trigrams WHERE term >= trigram || char(1) AND term <= ?)
			FROM found WHERE trigram IS NOT NULL
		) SELECT trigram FROM found WHERE trigram IS NOT NULL LIMIT ?`, word, end, end, maxShortWordTrigrams+1)
}

// joinTrigrams writes an FTS5 query, in which the trigrams are quoted so that users' text cannot act as syntax.
func joinTrigrams(trigrams []string, operator string) string {
	quoted := make([]string, len(trigrams))
	for i, trigram := range trigrams {
		quoted[i] = `"` + strings.ReplaceAll(trigram, `"`, `""`) + `"`
	}
	return "(" + strings.Join(quoted, operator) + ")"
}
