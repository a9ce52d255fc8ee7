package sqlstore

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/json"

	"shortlist/internal/link"
)

const (
	// linkColumns are the columns that make a link.Link.
	linkColumns = `id, version, domain, code, kind, owner, api_key, status, forward_query, disabled,
		created_at, starts_at, expires_at, removed_at, url, location, title, tags`
	// writtenLinkColumns add those that exist only to find a link by.
	writtenLinkColumns = linkColumns + `, key, url_hash, search`
)

// links reads links, given what follows FROM in the query. With totals set, that
// must join click_heads.
func (s session) links(totals bool, from string, args ...any) ([]link.Link, error) {
	var (
		links []link.Link
		l     link.Link
		tags  string
	)
	columns := []any{
		&l.ID, &l.Version, &l.Domain, &l.Code, (*int64)(&l.Kind), &l.Owner, &l.APIKey, &l.Status, &l.ForwardQuery, &l.Disabled,
		(*storedTime)(&l.CreatedAt), (*storedTime)(&l.StartsAt), (*storedTime)(&l.ExpiresAt), (*storedTime)(&l.RemovedAt),
		&l.URL, &l.Location, &l.Title, &tags,
	}
	selected := `SELECT ` + linkColumns + ` FROM `
	if totals {
		selected, columns = `SELECT `+linkColumns+`, coalesce(clicks, 0), coalesce(bots, 0) FROM `, append(columns, &l.Clicks, &l.Bots)
	}
	err := s.rows(selected+from, args, func(rows *sql.Rows) error {
		err := rows.Scan(columns...)
		l.Location, l.Tags = cmp.Or(l.Location, l.URL), nil
		if err == nil && tags != "" {
			err = json.Unmarshal([]byte(tags), &l.Tags)
		}
		links = append(links, l)
		return err
	})
	return links, err
}

// linkValues returns l as writtenLinkColumns.
func linkValues(l *link.Link) []any {
	location := l.Location
	if location == l.URL {
		location = ""
	}
	var tags []byte
	if len(l.Tags) > 0 {
		tags, _ = json.Marshal(l.Tags) // strings always encode
	}
	return []any{
		l.ID, l.Version, l.Domain, l.Code, int64(l.Kind), l.Owner, l.APIKey, int64(l.Status), l.ForwardQuery, l.Disabled,
		micros(l.CreatedAt), micros(l.StartsAt), micros(l.ExpiresAt), micros(l.RemovedAt),
		l.URL, location, l.Title, string(tags),
		l.Ref().Key, urlHash(l.Owner, l.URL), l.SearchText(),
	}
}

// urlHash stands for an owner's URL in an index, which a long one would not
// fit. It has the 48 bits that SQLite packs into six bytes.
func urlHash(owner int64, url string) int64 {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, uint64(owner)), url...))
	return int64(binary.BigEndian.Uint64(sum[:])) >> 16
}
