package link

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
)

// Action is something that can be done to many links at once.
type Action string

// The actions. Their values are the API's, and are stored with jobs.
const (
	AddTag      Action = "add_tag"
	RemoveTag   Action = "remove_tag"
	ReplaceTag  Action = "replace_tag"
	NeverExpire Action = "never_expire"
	Disable     Action = "disable"
	Enable      Action = "enable"
	Move        Action = "move"
	Delete      Action = "delete"
	Restore     Action = "restore"
	Erase       Action = "erase"
)

// maxBulkProblems bounds the failures that a BulkResult describes.
const maxBulkProblems = 20

// BulkChange is an action, with what that needs.
type BulkChange struct {
	Action Action
	Tag    string // for AddTag, RemoveTag and ReplaceTag
	NewTag string `json:",omitempty"` // for ReplaceTag
	To     string `json:",omitempty"` // for Move: a workspace's slug
	// WholeTag says that the change is to all links with the Tag. ChangeTag sets it.
	WholeTag bool `json:",omitempty"`
}

// BulkResult says what a BulkChange has done. Its JSON form is client.BulkResult.
type BulkResult struct {
	Changed   int64 `json:"changed"`
	Unchanged int64 `json:"unchanged"`
	Failed    int64 `json:"failed"`
	// Obstacles counts the links that still do not redirect after Enable, NeverExpire or Restore, by each reason.
	Obstacles map[Obstacle]int64 `json:"obstacles,omitempty"`
	Problems  []BulkProblem      `json:"problems,omitempty"`
	// More says that a job has stopped at MaxBulkChanges.
	More bool `json:"more,omitempty"`
	// UndoID is for BulkChanger.Undo. It is empty if there is nothing to undo.
	UndoID string `json:"undo_id,omitempty"`
	// Skipped counts the links that an undo has left alone, because they had been changed since.
	Skipped      int64    `json:"skipped,omitempty"`
	SkippedCodes []string `json:"skipped_codes,omitempty"` // of the first few
}

func (r *BulkResult) seen() int64 { return r.Changed + r.Unchanged + r.Skipped + r.Failed }

// countChange counts a link whose revision has an UndoID, which is 0 if it cannot be undone.
func (r *BulkResult) countChange(id UndoID) {
	if r.Changed++; id != 0 {
		r.UndoID = id.String()
	}
}

func (r *BulkResult) countFailure(code string, failure error) {
	if r.Failed++; len(r.Problems) < maxBulkProblems {
		f := fault.From(failure)
		r.Problems = append(r.Problems, BulkProblem{code, f.Field, f.Message})
	}
}

// BulkProblem says why a link could not be changed.
type BulkProblem struct {
	Code    string `json:"code"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
}

// Check trims the tag, and refuses a change that could be made to no link.
func (c *BulkChange) Check() error {
	c.Tag, c.NewTag = strings.TrimSpace(c.Tag), strings.TrimSpace(c.NewTag)
	if c.NewTag != "" && c.Action != ReplaceTag {
		return fault.IncompatibleFields.Field("new_tag", "is only for replacing a tag")
	}
	if c.To = strings.TrimSpace(c.To); c.To == "" && c.Action == Move {
		return fault.Required.Field("to", "is required: the slug of a workspace, or personal")
	} else if c.To != "" && c.Action != Move {
		return fault.IncompatibleFields.Field("to", "is only for moving")
	}
	switch c.Action {
	case AddTag, RemoveTag:
		return checkTag("tag", c.Tag)
	case ReplaceTag:
		return cmp.Or(checkTag("tag", c.Tag), checkTag("new_tag", c.NewTag))
	case NeverExpire, Disable, Enable, Move, Delete, Restore, Erase:
		if c.Tag != "" {
			return fault.IncompatibleFields.Field("tag", "is only for adding or removing one; to select by tags, give tags")
		}
		return nil
	default:
		return fault.InvalidValue.Field("action", "%.40q is not known", c.Action)
	}
}

func (a Action) appliesToBin() bool { return a == Restore || a == Erase }

// checkState refuses a bulk change that cannot apply to the links in a state.
func (c *BulkChange) checkState(state State) error {
	switch {
	case c.Action.appliesToBin() && state != InBin:
		return fault.IncompatibleFields.Field("state", "must be deleted: only links in the bin can be restored or erased")
	case !c.Action.appliesToBin() && state == InBin:
		return fault.IncompatibleFields.Field("action", "must be restore or erase for links in the bin")
	default:
		return nil
	}
}

// undoIDFor returns the UndoID of a new bulk change, which is 0 if that erases links.
func (s *Service) undoIDFor(action Action) UndoID {
	if action == Erase || action == Delete && s.KeepDeleted == 0 {
		return 0
	}
	return newUndoID()
}

func checkTag(field, tag string) error {
	if FoldCase(tag) == "" {
		return fault.Required.Field(field, "is required")
	}
	return CheckText(field, tag, MaxTagLength)
}

// subject describes the change in the list of jobs.
func (c *BulkChange) subject() string {
	if c.Action == Move {
		return "move to " + c.To
	}
	return strings.TrimSpace(strings.ReplaceAll(string(c.Action), "_", " ") + " " + c.Tag)
}

func (c *BulkChange) auditAction() string {
	switch c.Action {
	case Delete:
		return "link.delete"
	case Restore:
		return auditRestore
	case Erase:
		return auditErase
	default:
		return "link.edit"
	}
}

// fields returns the edit that the change makes to a link.
func (c *BulkChange) fields(l *Link) Fields {
	isTag := func(own string) bool { return FoldCase(own) == FoldCase(c.Tag) }
	switch {
	case c.Action == AddTag && !slices.ContainsFunc(l.Tags, isTag):
		return Fields{Tags: new(append(slices.Clone(l.Tags), c.Tag))}
	case c.Action == RemoveTag && slices.ContainsFunc(l.Tags, isTag):
		return Fields{Tags: new(slices.DeleteFunc(slices.Clone(l.Tags), isTag))}
	case c.Action == ReplaceTag && slices.ContainsFunc(l.Tags, isTag):
		tags := slices.Clone(l.Tags)
		if tags[slices.IndexFunc(tags, isTag)] = c.NewTag; slices.Equal(tags, l.Tags) {
			return Fields{}
		}
		return Fields{Tags: &tags} // of two that are now the same, setTags keeps the first
	case c.Action == Move:
		return Fields{Workspace: &c.To}
	case c.Action == NeverExpire && !l.ExpiresAt.IsZero():
		return Fields{ExpiresAt: &time.Time{}}
	case c.Action == Disable, c.Action == Enable && l.Disabled:
		return Fields{Disabled: new(c.Action == Disable)}
	default:
		return Fields{}
	}
}

// apply is the updateFunc of a change. Its details are empty if the link is as the change would leave it.
func (s *fieldSetter) apply(c *BulkChange, old Link, now time.Time) (next Link, details string, err error) {
	switch c.Action {
	case Delete:
		return s.remove(old, now)
	case Restore:
		return s.restore(old, now)
	case Erase:
		if !old.InBin() { // it may have been restored or replaced since somebody saw it there
			return old, "", fault.LinkNotDeleted.New("the link is not in the bin")
		}
		return s.erase(old, now)
	default:
	}
	f := c.fields(&old)
	if next, err = s.edit(old, f, now); err != nil {
		return old, "", err
	}
	if c.Action == Disable && old.Disabled && next.DisabledByAdmin == old.DisabledByAdmin {
		return old, "", nil
	}
	return next, f.describe(&old, &next), nil
}

// countObstacles adds to a result what keeps a link from redirecting, after a change that should have let it.
func (s *Service) countObstacles(r *BulkResult, c *BulkChange, l *Link) {
	if c.Action != Enable && c.Action != NeverExpire && c.Action != Restore {
		return
	}
	for _, obstacle := range s.Obstacles(l) {
		if r.Obstacles == nil {
			r.Obstacles = map[Obstacle]int64{}
		}
		r.Obstacles[obstacle]++
	}
}

// ChangeEach makes a change to some links, each named by its domain and code. If it fails for one, it still tries the
// others. It returns an error only if it has failed for all.
func (s *Service) ChangeEach(
	ctx context.Context, caller account.Caller, links []Ref, c BulkChange,
) (r BulkResult, err error) {
	if err := s.checkChange(ctx, &caller, &c); err != nil {
		return r, err
	}
	setter, by := s.newFieldSetter(ctx, &caller), &author{caller: caller, undoID: s.undoIDFor(c.Action)}
	for _, ref := range links {
		changed := false
		l, failure := s.updateBy(ctx, by, c.auditAction(), ref.Domain, ref.Key,
			func(old Link, now time.Time) (Link, string, error) {
				next, details, err := setter.apply(&c, old, now)
				changed = details != ""
				return next, details, err
			})
		switch {
		case failure != nil:
			r.countFailure(ref.Key, failure)
			err = cmp.Or(err, failure)
			continue
		case changed:
			r.countChange(by.undoID)
		default:
			r.Unchanged++
		}
		s.countObstacles(&r, &c, &l)
	}
	if r.Changed+r.Unchanged > 0 {
		return r, nil
	}
	return r, err
}
