package sqlstore

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"strings"

	"shortlist/internal/link"
)

const (
	// linkColumns are the columns that make a link.Link.
	linkColumns = `id, version, domain, code, kind, owner, api_key, status, forward_query, disabled,
		created_at, starts_at, expires_at, removed_at, url, location, title, tags`
	// writtenLinkColumns add those that exist only to find a link by.
	writtenLinkColumns = linkColumns + `, key, url_hash, search`
)

var linkParameters = "?" + strings.Repeat(", ?", strings.Count(writtenLinkColumns, ","))

// linkRow receives linkColumns.
type linkRow struct {
	link link.Link
	tags string
}

func (r *linkRow) fields() []any {
	l := &r.link
	return []any{
		&l.ID, &l.Version, &l.Domain, &l.Code, &l.Kind, &l.Owner, &l.APIKey, &l.Status, &l.ForwardQuery, &l.Disabled,
		(*storedTime)(&l.CreatedAt), (*storedTime)(&l.StartsAt), (*storedTime)(&l.ExpiresAt), (*storedTime)(&l.RemovedAt),
		&l.URL, &l.Location, &l.Title, &r.tags,
	}
}

func (r *linkRow) decode() (link.Link, error) {
	r.link.Location = cmp.Or(r.link.Location, r.link.URL)
	if r.tags == "" {
		return r.link, nil
	}
	err := json.Unmarshal([]byte(r.tags), &r.link.Tags)
	return r.link, err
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
