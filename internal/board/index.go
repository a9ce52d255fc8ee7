package board

import (
	"context"
	"errors"
)

var (
	// ErrIndexClosed is an index's answer after Close.
	ErrIndexClosed = errors.New("the index is closed")
	// ErrIndexDamaged means that an index has found itself at odds with itself.
	ErrIndexDamaged = errors.New("the index is damaged")
)

// Index is one period's members in order: by score, then by when they reached
// it, then by name. It can always be made again from the ledger.
//
// One goroutine at a time may call Apply or Close, while any number read. A read
// during Apply sees each member as either before or after it.
type Index interface {
	// Apply applies whole batches of ops, which bring the index to a position.
	Apply(ctx context.Context, ops []Op, position int64) error
	// Page returns up to limit entries from the top, or from after an entry,
	// which need not be there any more.
	Page(ctx context.Context, after *Entry, limit int) (Page, error)
	// Around returns 2n+1 entries with the member's in the middle, shifted at the
	// ends, or none if the member has no score.
	Around(ctx context.Context, member string, n int) (Page, error)
	// Lookup returns the entries of those members who have one, in order, once each.
	Lookup(ctx context.Context, members []string) (Page, error)
	// Verify compares the index, as of the position that it has now, with the
	// truth at that position. Apply may go on meanwhile, but no other Verify.
	Verify(ctx context.Context, truth func(position int64) Members) (Verdict, error)
	Close()
}

// Members calls each once for everyone who has a score, in no useful order. The
// name is valid only during the call.
type Members func(each func(member []byte, s Standing) error) error

// BuildIndex makes an index of the members that a period has at a position.
type BuildIndex func(ctx context.Context, scoring Scoring, position int64, members Members) (Index, error)

// Entry is a member's place.
type Entry struct {
	Rank   int64
	Member string
	Standing
}

// Page is some of a period's entries, in order.
type Page struct {
	Entries []Entry
	Total   int64 // members in the period
	More    bool  // whether any come after these
}

// Verdict is the result of comparing an index with the ledger.
type Verdict struct {
	Checked    int64 // members that the ledger has
	Mismatches int64 // those whom the index has wrong, lacks, or should not have
}
