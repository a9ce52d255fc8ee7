package link

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
	"shortlist/internal/lib/unit"
)

var errNoSuchTag = fault.TagNotFound.New("no link here has that tag")

// TagCount is how many of an owner's links have a tag. Links in the bin do not count.
type TagCount struct {
	Owner int64
	Key   string // the tag in FoldCase
	Name  string // the spelling in which it was last given to a link; a store may not know it
	Links int64
}

// TagStore keeps the counts of tags, which it updates with every Changes that it commits.
type TagStore interface {
	// Tags returns an owner's tags whose keys contain a text and come after another, in the order of their keys. For
	// account.AllWorkspaces it adds up the counts of all owners, and names one of those with each tag.
	Tags(ctx context.Context, owner int64, containing, after string, limit int) ([]TagCount, error)
}

// TagCounts returns what the changes add to the counts of tags, which may be less than nothing. A count has a Name only
// if a link gets that spelling.
func (changes Changes) TagCounts() (counts []TagCount) {
	type ownersTag struct {
		owner int64
		key   string
	}
	places := map[ownersTag]int{}
	count := func(owner int64, tag string) *TagCount {
		id := ownersTag{owner, FoldCase(tag)}
		if _, found := places[id]; !found {
			places[id], counts = len(counts), append(counts, TagCount{Owner: owner, Key: id.key})
		}
		return &counts[places[id]]
	}
	for i := range changes {
		old, l := changes[i].Old, &changes[i].New
		for _, tag := range old.countedTags() {
			count(old.Owner, tag).Links--
		}
		for _, tag := range l.countedTags() {
			c := count(l.Owner, tag)
			if c.Links++; !slices.Contains(old.countedTags(), tag) || old.Owner != l.Owner {
				c.Name = tag
			}
		}
	}
	return slices.DeleteFunc(counts, func(c TagCount) bool { return c.Links == 0 && c.Name == "" })
}

func (l *Link) countedTags() []string {
	if l == nil || l.Removed() {
		return nil
	}
	return l.Tags
}

// TagQuery asks for a page of tags.
type TagQuery struct {
	Search string // a part of the name
	User   string // as in Query
	Cursor string
	Limit  int
}

// Tags returns a page of the tags in the caller's workspace, in the order of their names.
func (s *Service) Tags(ctx context.Context, caller account.Caller, q TagQuery) (_ []TagCount, next string, _ error) {
	after, err := paging.ParseText(q.Cursor)
	if err = cmp.Or(caller.RequireHere(account.ReadLinks), err, CheckText("q", q.Search, MaxTagLength)); err != nil {
		return nil, "", err
	}
	owner, err := s.owner(ctx, caller, q.User)
	if err != nil {
		return nil, "", err
	}
	tags, err := s.store.Tags(ctx, owner.ID, FoldCase(strings.TrimSpace(q.Search)), after, q.Limit+1)
	tags, next = paging.Cut(tags, q.Limit, func(t *TagCount) string { return paging.Text(t.Key) })
	for i := 0; i < len(tags) && err == nil; i++ {
		if tags[i].Name == "" {
			tags[i].Name, err = s.spellingOf(ctx, &tags[i])
		}
	}
	return tags, next, err
}

// spellingOf returns a tag as its newest link has it.
func (s *Service) spellingOf(ctx context.Context, t *TagCount) (string, error) {
	links, err := s.store.Links(ctx, Filter{Owner: t.Owner, Tags: []string{t.Key}, Limit: 1})
	for i := range links {
		for _, tag := range links[i].Tags {
			if FoldCase(tag) == t.Key {
				return tag, err
			}
		}
	}
	return t.Key, err
}

// RenameTag is the write that has a tag's shares follow it to a new name. It goes with the first links that get the
// name. No share may come to show the links of another tag. So it ends the shares of To, and if any link has that tag
// already, those of From too.
type RenameTag struct {
	Owner    int64
	From, To string
	UndoID   UndoID
}

// UndoRenameTag is the write that renames a tag back for the shares that have followed a bulk change, if any have.
type UndoRenameTag struct{ UndoID UndoID }

// renameShares adds a RenameTag to the first batch that changes any links, if the change renames a whole tag.
func (b *batch) renameShares(c *BulkChange) {
	if c.WholeTag && c.Action == ReplaceTag && b.changes != nil && b.result.Changed == int64(len(b.changes)) {
		b.writes = append(b.writes, RenameTag{b.changes[0].New.Owner, c.Tag, c.NewTag, b.by.undoID})
	}
}

// ChangeTag makes a ReplaceTag or RemoveTag to all links with its tag, in the caller's workspace or that of a user. If
// they are few it does so in one unit of work, and returns the result. Otherwise it returns a job.
func (b *BulkChanger) ChangeTag(
	ctx context.Context, caller account.Caller, user string, c BulkChange,
) (r BulkResult, j *job.Job, _ error) {
	if err := cmp.Or(caller.RequireHere(readAndWrite), c.Check()); err != nil {
		return r, nil, err
	}
	c.WholeTag = true
	s, q := b.links, Query{User: user, Tags: []string{c.Tag}, Limit: bulkBatch}
	err := unit.Retry("link", func() error {
		page, err := s.List(ctx, caller, q)
		if err != nil || len(page.Links) == 0 {
			return cmp.Or[error](err, errNoSuchTag)
		}
		if page.Next != "" {
			j, err = b.Start(ctx, caller, q, c, s.Now())
			return err
		}
		batch := s.newBatch(ctx, &author{caller: caller, undoID: newUndoID()}, &BulkResult{})
		apply := func(old Link, now time.Time) (Link, string, error) { return batch.apply(&c, old, now) }
		for i := range page.Links {
			if _, err := batch.add(c.auditAction(), &page.Links[i], apply); err != nil {
				return err
			}
		}
		batch.renameShares(&c)
		r = batch.result
		return batch.commit(nil, nil)
	})
	return r, j, err
}
