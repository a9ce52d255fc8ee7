package client

import "time"

// Board is a leaderboard's settings.
type Board struct {
	Name      string    `json:"name"`
	Operator  string    `json:"operator" enum:"sum,best,set"`
	Order     string    `json:"order" enum:"desc,asc"`
	Ties      string    `json:"ties" enum:"first,shared"`
	Period    string    `json:"period" enum:"all,day,week,month"`
	Zone      string    `json:"tz"`
	Grace     *string   `json:"grace" doc:"Null if its periods stay open."`
	Public    bool      `json:"public"`
	CreatedAt time.Time `json:"created_at"`
	Workspace string    `json:"workspace" doc:"The slug of its workspace, or personal."`
}

// NewBoard is a request for a board. Only Name is required.
type NewBoard struct {
	Name     string           `json:"name" example:"arcade" doc:"Up to 64 letters from A to Z in either case, digits, - and _. Names are server-wide."`
	Operator string           `json:"operator,omitempty" enum:"sum,best,set" doc:"What an event does: add to the score (the default), replace it if it is better, or replace it."`
	Order    string           `json:"order,omitempty" enum:"desc,asc" doc:"Whether the highest score leads (the default) or the lowest."`
	Ties     string           `json:"ties,omitempty" enum:"first,shared" doc:"Equal scores rank 1, 2, 3, 4 by who came first (the default), or 1, 2, 2, 4."`
	Period   string           `json:"period,omitempty" enum:"all,day,week,month" doc:"How often the board starts afresh; never by default. A week begins on Monday."`
	Zone     string           `json:"tz,omitempty" example:"Europe/Berlin" doc:"The IANA time zone of its periods; UTC by default."`
	Grace    Optional[string] `json:"grace,omitzero" nullable:"true" doc:"How long a period takes late events before it closes for good, such as 90s, 12h or 7d; 1h by default. Null keeps periods open, for a backfill."`
	Public   bool             `json:"public,omitempty" doc:"Let anyone read it, without a key and from any origin."`
}

// BoardPatch changes a board. A field that is left out is unchanged.
type BoardPatch struct {
	Grace     Optional[string] `json:"grace,omitzero" nullable:"true" doc:"Null keeps the open periods open. Nothing reopens a closed one."`
	Public    Optional[bool]   `json:"public,omitzero" nullable:"true"`
	Workspace Optional[string] `json:"workspace,omitzero" doc:"A slug, or personal. Moves the board there, if you are an editor in both and it fits the quotas there."`
}

// BoardPage is one page of a list of boards.
type BoardPage struct {
	Items      []Board `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// BoardUsage is how many boards and members an owner has, with their quotas.
type BoardUsage struct {
	Boards      int64 `json:"boards"`
	BoardQuota  int64 `json:"board_quota" doc:"0 is no limit."`
	Members     int64 `json:"members" doc:"Of all of those boards, over all kept periods."`
	MemberQuota int64 `json:"member_quota" doc:"0 is no limit."`
}

// Event is a score event: a value that a member has scored.
type Event struct {
	Member string    `json:"member" minLength:"1" example:"amy" doc:"Any text up to 128 bytes but . and .., compared byte for byte."`
	Value  int64     `json:"value" doc:"A 64-bit integer, or a string of one."`
	At     time.Time `json:"at,omitzero" nullable:"true" doc:"Picks the period, and decides ties. At most five minutes ahead; now by default."`
}

// Events is a request to add events, all or none.
type Events struct {
	Events []Event `json:"events" maxItems:"10000" nullable:"false"`
}

// Posted is the response to a request to add events. They are durable by then.
type Posted struct {
	Accepted int `json:"accepted" doc:"How many events the request had."`
	Banned   int `json:"banned,omitempty" doc:"In a 200 answer, how many of them are of banned members, and so were dropped."`
	// Readable is set if the server was asked to wait, and reads now show them.
	Readable bool `json:"-"`
}

// Entry is a member's place on a board.
type Entry struct {
	Rank      int64     `json:"rank"`
	Member    string    `json:"member"`
	Score     int64     `json:"score" doc:"A 64-bit integer; a string of one with scores=string."`
	ReachedAt time.Time `json:"reached_at" doc:"The time of the event that last changed the score."`
}

// Top is one page of a period's ranking.
type Top struct {
	Period     string     `json:"period" doc:"all, or a name such as 2026-12-24, 2026-W52 or 2026-12."`
	StartsAt   *time.Time `json:"starts_at" doc:"Null on a board without periods."`
	EndsAt     *time.Time `json:"ends_at" doc:"When the next period starts."`
	Final      bool       `json:"final" doc:"The period is closed, and all of its events are counted."`
	Total      int64      `json:"total" doc:"The members who have a score."`
	Items      []Entry    `json:"items" nullable:"false"`
	NextCursor *string    `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// Standing is one member's place on a board, with the board's size and the entries around them.
type Standing struct {
	Entry

	Total      int64   `json:"total" doc:"The members who have a score."`
	Percentile float64 `json:"percentile" doc:"The percentage of them who are ranked at or below this one."`
	Around     []Entry `json:"around,omitempty" nullable:"false" doc:"With around=N: 2N+1 entries, this one in the middle except at the ends."`
}

// Lookup asks for the places of some members, such as someone's friends.
type Lookup struct {
	Members []string `json:"members" maxItems:"1000" nullable:"false"`
}

// Entries is the response to a Lookup.
type Entries struct {
	Items []Entry `json:"items" nullable:"false" doc:"In rank order, without those who have no score."`
}

// Ban is a member whose events a board drops.
type Ban struct {
	Member string `json:"member"`
}

// Removal is what the server found when it removed or banned a member.
type Removal struct {
	// HadScore says whether the member had a score in the period. It is nil if the server could not say, as while the
	// board is loading. The member is removed all the same.
	HadScore *bool
	// WasBanned says whether they were banned before this request. It is nil if the server does not say, as release 1
	// does not.
	WasBanned *bool
}

// BanPage is one page of a board's bans.
type BanPage struct {
	Items      []Ban   `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// Verdict is the result of comparing a board's index with its ledger.
type Verdict struct {
	Checked    int64 `json:"checked" doc:"The members that the ledger has, over all periods."`
	Mismatches int64 `json:"mismatches" doc:"What the index had wrong. If there were any, it has been made again."`
}

// Rebuilt is the result of making a board's index again.
type Rebuilt struct {
	Members int64 `json:"members" doc:"In the periods that were in memory, and the current one."`
}
