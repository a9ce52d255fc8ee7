package board

import (
	"errors"

	"shortlist/internal/lib/event"
)

// The feed events of boards. Their subject is the board's ID. Updated is published for every new version, and so also
// for a ban and for the closing of a period. Score events are in the ledger, and not in the event feed.
var (
	Created = event.Define[EventData]("board.created")
	Updated = event.Define[EventData]("board.updated")
	Deleted = event.Define[EventData]("board.deleted")
)

// EventData is the data of a board's feed events.
type EventData struct {
	Name string `json:"name"`
}

func (s *Service) feedEvent(kind event.Type[EventData], b *Board) event.Event {
	return kind.New(s.Now(), b.Owner, b.ID, EventData{b.Name})
}

// The errors of CreateBoard.
var (
	ErrTaken         = errors.New("the name is taken")
	ErrTooManyBoards = errors.New("the owner has too many boards")
)

// CreateBoard is the unit.Write that stores a new board and sets its ID. It fails with ErrTaken if another board has
// the name, and with ErrTooManyBoards if the owner has Quota boards already. A Quota of 0 is no limit.
type CreateBoard struct {
	Board *Board
	Quota int64
}

// UpdateBoard is the unit.Write that stores a board under its next version, and drops its periods before KeptFrom.
// It is a conflict unless the stored board still has Board.Version.
type UpdateBoard struct{ Board *Board }

// DeleteBoard is the unit.Write that deletes a board with all of its periods, on the same condition as UpdateBoard.
type DeleteBoard struct{ Board *Board }

// SetBan is the unit.Write that bans a member, or lifts the ban. It must follow an UpdateBoard of the same Board,
// whose new version tells other nodes of it.
type SetBan struct {
	Board  *Board
	Member string
	// Removal is the batch to append to each open period that has a stream. If it is nil, the ban is lifted.
	Removal []byte
}

// Append is the unit.Write that adds one batch to each of some periods' streams. It is a conflict unless the stored
// board still has Board.Version, so the bans and closed periods that the events were checked against still hold.
type Append struct {
	Board   *Board
	Batches []PeriodBatch
	// NextTimestamp, unless it is 0, replaces the board's if that is earlier. It also replaces one that is more than
	// MaxAhead later, which was set under a wrong clock.
	NextTimestamp int64
}

// PeriodBatch is a sealed batch for one period.
type PeriodBatch struct {
	Period Period
	Data   []byte
}

// PeriodCount is the unit.Write that stores how many members a period has at a position. It does nothing if the period
// is gone, or has a later count.
type PeriodCount struct {
	PeriodKey

	Position, Members int64
}
