package sqlstore

import (
	"cmp"
	"slices"
	"strings"

	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
)

// linkChunk is how many new links one statement inserts.
const linkChunk = 32

// linkWrite is a change to a link with its column values, which are computed before the transaction begins.
type linkWrite struct {
	*link.Change

	index        int
	values, tags []any
}

// ImportBatchSize is how many links an import should commit at once. A larger batch writes fewer pages for each link.
const ImportBatchSize = 4 * link.MaxBatch

// changeLinks returns the step for some changes.
func changeLinks(changes link.Changes) step {
	var inserts, updates []linkWrite
	for i := range changes {
		w := linkWrite{&changes[i], i, linkValues(&changes[i].New), tagValues(&changes[i].New)}
		if w.Old == nil {
			inserts = append(inserts, w)
		} else {
			updates = append(updates, w)
		}
	}
	follow := followChanges(changes)
	return func(tx executor) (err error) {
		for i := 0; i < len(updates) && err == nil; i++ { // first, since one may free a key
			err = tx.updateLink(updates[i])
		}
		for i := 0; i < len(inserts) && err == nil; i += linkChunk {
			err = tx.insertLinks(inserts[i:min(i+linkChunk, len(inserts))])
		}
		for i := 0; i < len(changes) && err == nil; i++ {
			if l := &changes[i].New; l.Version == 1 && l.Used > 0 {
				_, err = tx.exec(`UPDATE links SET used = ? WHERE id = ?`, l.Used, l.ID)
			}
		}
		if err != nil {
			return err
		}
		return follow(tx)
	}
}

// followChanges returns the step that updates the tables about links which stay in SQL wherever the links are.
func followChanges(changes link.Changes) step {
	tagCounts := changes.TagCounts()
	removed, added := changes.DirectoryRows()
	return func(tx executor) error {
		if err := tx.addTagCounts(tagCounts); err != nil {
			return err
		}
		if err := tx.changeDirectory(removed, added); err != nil {
			return err
		}
		if err := tx.trackLinks(changes); err != nil {
			return err
		}
		if err := tx.noteErasedLinks(changes); err != nil {
			return err
		}
		return tx.moveStatistics(changes)
	}
}

func (s executor) useVisit(w link.UseVisit) error {
	found, err := s.row(`UPDATE links SET used = used + 1 WHERE id = ? AND version = ? AND used < max_clicks
		RETURNING used`, []any{w.Link.ID, w.Link.Version}, &w.Link.Used)
	return unlessFound(found, err, unit.ErrConflict)
}

func (s executor) insertLinks(writes []linkWrite) error {
	values, tags := slices.Grow(writes[0].values, (len(writes)-1)*len(writes[0].values)), slices.Clip(writes[0].tags)
	for _, w := range writes[1:] {
		values, tags = append(values, w.values...), append(tags, w.tags...)
	}
	n, err := s.insert(`links`, writtenLinkColumns, `ON CONFLICT DO NOTHING`, values)
	for i := 0; n < len(writes) && err == nil; i++ { // find one that was left out
		w := writes[i]
		var stored bool
		stored, err = s.row(`SELECT 1 FROM links WHERE id = ? AND domain = ? AND key = ? AND removed_at IS NULL`,
			[]any{w.New.ID, w.New.Domain, w.New.Ref().Key}, new(int))
		if err == nil && (!stored || i == len(writes)-1) {
			err = &link.ConflictError{Change: w.index}
		}
	}
	if err != nil {
		return err
	}
	return s.finishLinks(writes, tags)
}

// updateLinkStatement may also put a new link in a tombstone's row.
var updateLinkStatement = `UPDATE links SET (` + writtenLinkColumns + `) = ` + tuple(writtenLinkColumns) + `,
	used = CASE WHEN ` + notErased + ` THEN used ELSE 0 END WHERE id = ? AND version = ?`

func (s executor) updateLink(w linkWrite) error {
	if to := w.New.Ref(); to != w.Old.Ref() {
		taken, err := s.row(`SELECT 1 FROM links WHERE domain = ? AND key = ?`, []any{to.Domain, to.Key}, new(int))
		if taken || err != nil {
			return cmp.Or[error](err, &link.ConflictError{Change: w.index})
		}
	}
	n, err := s.exec(updateLinkStatement, slices.Concat(w.values, []any{w.Old.ID, w.Old.Version})...)
	if n == 0 && err == nil {
		err = &link.ConflictError{Change: w.index}
	}
	if err == nil && len(w.Old.Tags) > 0 && !w.Old.Removed() {
		list, tags := inList(foldedTags(w.Old))
		_, err = s.exec(`DELETE FROM link_tags WHERE owner = ? AND created_at = ? AND id = ? AND tag IN `+list,
			append([]any{w.Old.Owner, micros(w.Old.CreatedAt), w.Old.ID}, tags...)...)
	}
	if err != nil {
		return err
	}
	if owner := listedOwner(&w.New); owner != listedOwner(w.Old) && w.New.ID == w.Old.ID {
		if _, err := s.exec(`UPDATE click_heads SET link_owner = ? WHERE subject = ?`, owner, w.New.ID); err != nil {
			return err
		}
	}
	if w.New.Erased() {
		return nil
	}
	return s.finishLinks([]linkWrite{w}, w.tags)
}

// listedOwner returns a link's click_heads.link_owner. That is 0 once it is removed, so that a list of the most
// clicked links need not read through those.
func listedOwner(l *link.Link) int64 {
	if l.Removed() {
		return 0
	}
	return l.Owner
}

// finishLinks checks that the ConflictKey of each written link is free, and inserts the links' tags.
func (s executor) finishLinks(writes []linkWrite, tags []any) error {
	var conflictKeys []any
	for _, w := range writes {
		if w.ConflictKey != "" {
			conflictKeys = append(conflictKeys, w.New.Domain, w.ConflictKey)
		}
	}
	if len(conflictKeys) > 0 {
		const either = ` OR domain = ? AND key = ?`
		var taken link.Ref
		found, err := s.row(`SELECT domain, key FROM links WHERE `+strings.Repeat(either, len(conflictKeys)/2)[len(` OR `):],
			conflictKeys, &taken.Domain, &taken.Key)
		if found {
			i := slices.IndexFunc(writes, func(w linkWrite) bool {
				return w.New.Domain == taken.Domain && w.ConflictKey == taken.Key
			})
			err = &link.ConflictError{Change: writes[i].index}
		}
		if err != nil {
			return err
		}
	}
	_, err := s.insert(`link_tags`, `owner, tag, created_at, id`, ``, tags)
	return err
}

func foldedTags(l *link.Link) (tags []any) {
	for _, tag := range l.Tags {
		tags = append(tags, link.FoldCase(tag))
	}
	return tags
}

// tagValues returns the values of l's rows in link_tags, as one flat list. A link in the bin has none.
func tagValues(l *link.Link) (values []any) {
	if l.Removed() {
		return nil
	}
	for _, tag := range foldedTags(l) {
		values = append(values, l.Owner, tag, micros(l.CreatedAt), l.ID)
	}
	return values
}
