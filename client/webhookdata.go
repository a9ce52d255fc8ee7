package client

import "time"

// These are the data of webhooks' messages, beside Link and Job.

// GoneLink takes the place of a Link that has been erased, or has moved to another workspace, by the time that its
// event is queued. Its fields are some of a Link's.
type GoneLink struct {
	Code     string `json:"code"`
	Domain   string `json:"domain"`
	ShortURL string `json:"short_url"`
	State    string `json:"state" enum:"deleted"`
}

// ClickBatch is the data of clicks.
type ClickBatch struct {
	Items []Click `json:"items" nullable:"false" doc:"From 1 to 1,000, oldest first."`
}

// CountedConversion is the data of conversion.created.
type CountedConversion struct {
	ID       string `json:"id"`
	Event    string `json:"event"`
	Amount   int64  `json:"amount" doc:"In the currency's smallest unit."`
	Currency string `json:"currency" doc:"Empty if it has none."`

	Code     string      `json:"code" doc:"Of the link that was clicked. Empty once that has been erased."`
	Domain   string      `json:"domain" doc:"Empty once the link has been erased."`
	ShortURL string      `json:"short_url" doc:"Empty once the link has been erased."`
	Click    ClickSource `json:"click"`
}

// ClickSource is when a conversion's click happened, and where it came from. The values are those of a Click.
type ClickSource struct {
	At       time.Time `json:"at" doc:"To the second."`
	Country  string    `json:"country"`
	Referrer string    `json:"referrer"`
	Browser  string    `json:"browser"`
	System   string    `json:"system"`
	Device   string    `json:"device"`
}

// LeaderChange is the data of board.leader_changed.
type LeaderChange struct {
	Board        string  `json:"board"`
	Period       string  `json:"period"`
	Leader       Entry   `json:"leader"`
	FormerLeader *string `json:"former_leader" doc:"The member who led before. Null if there was none."`
	Total        int64   `json:"total" doc:"The members who have a score."`
}

// FinalRanking is the data of board.final. It has up to 100 items, and its cursor works in the board's top.
type FinalRanking struct {
	Board string `json:"board"`
	Top
}
