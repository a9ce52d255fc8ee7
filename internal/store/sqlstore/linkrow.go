package sqlstore

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"errors"
	"reflect"

	"shortlist/internal/link"
)

const (
	// linkColumns are the columns that make a link.Link.
	linkColumns = `id, version, domain, code, kind, owner, api_key, status, forward_query, disabled,
		created_at, starts_at, expires_at, removed_at, url, location, title, tags, max_clicks, extras, imported,
		imported_clicks, renews`
	// writtenLinkColumns also has the columns that exist only for finding a link.
	writtenLinkColumns = linkColumns + `, key, url_hash, search`
)

// links reads links, given what follows FROM in the query. With totals set, that must join click_heads.
func (s executor) links(totals bool, from string, args ...any) ([]link.Link, error) {
	return s.linksUpTo(0, totals, from, args...)
}

var errEnoughLinks = errors.New("enough links have been read")

// linksUpTo is links with the bound of a link.Filter's MaxBytes.
func (s executor) linksUpTo(maxBytes int, totals bool, from string, args ...any) (links []link.Link, _ error) {
	size := 0
	err := s.eachLink(totals, from, args, func(l *link.Link) error {
		links = append(links, *l)
		if size += l.Size(); maxBytes > 0 && size >= maxBytes {
			return errEnoughLinks
		}
		return nil
	})
	if errors.Is(err, errEnoughLinks) {
		return links, nil
	}
	return links, err
}

// eachLink reads the same as links, but one row at a time, and each into the same Link.
func (s executor) eachLink(totals bool, from string, args []any, each func(*link.Link) error) error {
	var (
		l            link.Link
		tags, extras string
		renews       sql.NullBool
	)
	columns := []any{
		&l.ID, &l.Version, &l.Domain, &l.Code, (*int64)(&l.Kind), &l.Owner, &l.APIKey, &l.Status,
		&l.ForwardQuery, &l.Disabled,
		(*storedTime)(&l.CreatedAt), (*storedTime)(&l.StartsAt), (*storedTime)(&l.ExpiresAt), (*storedTime)(&l.RemovedAt),
		&l.URL, &l.Location, &l.Title, &tags, &l.MaxClicks, &extras, &l.Imported, &l.ImportedClicks, &renews, &l.Used,
	}
	selected := `SELECT ` + linkColumns + `, used FROM `
	if totals {
		selected = `SELECT ` + linkColumns + `, used, coalesce(clicks, 0), coalesce(bots, 0) FROM `
		columns = append(columns, &l.Clicks, &l.Bots)
	}
	return s.rows(selected+from, args, func(rows *sql.Rows) error {
		err := rows.Scan(columns...)
		l.Location, l.Tags, l.Extras = cmp.Or(l.Location, l.URL), nil, link.Extras{}
		l.Renews = renews.Bool || !renews.Valid && l.HasDefaultExpiry(s.store.formerTTL)
		if err == nil && tags != "" {
			err = json.Unmarshal([]byte(tags), &l.Tags)
		}
		if err == nil && extras != "" {
			err = json.Unmarshal([]byte(extras), &l.Extras)
		}
		if err != nil {
			return err
		}
		return each(&l)
	})
}

// linkValues returns l as writtenLinkColumns.
func linkValues(l *link.Link) []any {
	location := l.Location
	if location == l.URL {
		location = ""
	}
	var extras []byte
	if !reflect.ValueOf(&l.Extras).Elem().IsZero() {
		extras, _ = json.Marshal(l.Extras) // these always encode
	}
	return []any{
		l.ID, l.Version, l.Domain, l.Code, int64(l.Kind), l.Owner, l.APIKey, int64(l.Status), l.ForwardQuery, l.Disabled,
		micros(l.CreatedAt), micros(l.StartsAt), micros(l.ExpiresAt), micros(l.RemovedAt),
		l.URL, location, l.Title, jsonList(l.Tags), l.MaxClicks, string(extras), l.Imported, l.ImportedClicks, l.Renews,
		l.Ref().Key, urlHash(l.Owner, l.URL), l.SearchText(),
	}
}

// urlHash is indexed in place of an owner's URL, which may be too long for an index. It has 48 bits, which SQLite packs
// into six bytes.
func urlHash(owner int64, url string) int64 {
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint64(nil, uint64(owner)), url...))
	return int64(binary.BigEndian.Uint64(sum[:])) >> 16
}
