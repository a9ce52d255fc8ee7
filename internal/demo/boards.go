package demo

import (
	"cmp"
	"context"
	"fmt"

	"shortlist/internal/board"
)

// The names of the boards. The first keeps changing, and the second has lap times.
const (
	arcade    = "arcade"
	timeTrial = "time-trial"
)

const (
	scoredDays = 7
	players    = 400
	// Most live scores go to one of the liveTopSize best members, so that the top of the board keeps changing.
	liveTopSize = 14
)

var (
	adjectives = []string{"swift", "quiet", "lucky", "brave", "sly", "bright", "wild", "calm", "bold", "tiny", "grand"}
	animals    = []string{
		"otter", "heron", "lynx", "gecko", "badger", "finch", "orca", "yak", "moth", "ibex", "newt", "puma", "wren",
	}
)

func (d *Data) player() []byte {
	n := d.random.IntN(players)
	return fmt.Appendf(nil, "%s-%s-%d", adjectives[n%len(adjectives)], animals[n%len(animals)], n%89+10)
}

func (d *Data) createBoards(ctx context.Context) error {
	caller, err := d.caller(ctx, lead, Workspace)
	_, arcadeErr := d.Boards.Create(ctx, caller, board.Draft{
		Name: arcade, Period: "day", Changes: board.Changes{Public: new(true)},
	})
	_, trialErr := d.Boards.Create(ctx, caller, board.Draft{
		Name: timeTrial, Scoring: board.Scoring{Operator: board.Best, Order: board.Ascending},
	})
	return cmp.Or(err, arcadeErr, trialErr)
}

func (d *Data) postScores(ctx context.Context, name string, count int, event func() (member []byte, value int)) error {
	events := make([]board.Op, count)
	for i := range events {
		member, value := event()
		events[i] = board.Op{Member: member, Value: int64(value), At: board.NoTimestamp}
	}
	_, err := d.Boards.Post(ctx, d.owner, name, board.PostRequest{Events: events})
	return err
}

func (d *Data) postDayOfScores(ctx context.Context, age int) error {
	if age >= scoredDays {
		return nil
	}
	return cmp.Or(
		d.postScores(ctx, arcade, 5*players, func() ([]byte, int) { return d.player(), 10 * d.random.IntN(100) }),
		d.postScores(ctx, timeTrial, players/4, func() ([]byte, int) { return d.player(), 61_000 + d.random.IntN(30_000) }),
	)
}

func (d *Data) postLiveScores(ctx context.Context) error {
	top, err := d.Boards.Top(ctx, d.owner, arcade, "", "", liveTopSize)
	if err != nil {
		return err
	}
	return d.postScores(ctx, arcade, 2, func() ([]byte, int) {
		member := d.player()
		if i := d.random.IntN(liveTopSize + 2); i < len(top.Entries) {
			member = []byte(top.Entries[i].Member)
		}
		return member, 10 + 10*d.random.IntN(30)
	})
}
