package client

import "time"

// Click is one visit to a link. It has nothing that identifies the visitor.
type Click struct {
	ID       string    `json:"id" doc:"Unique, and never changes. It is also the cursor for the clicks after this one."`
	At       time.Time `json:"at"`
	Code     string    `json:"code" doc:"Empty once the link has been erased."`
	Domain   string    `json:"domain" doc:"Empty once the link has been erased."`
	Country  string    `json:"country" doc:"Such as DE, or (unknown)."`
	Referrer string    `json:"referrer" doc:"A host, (direct), or (other) for anything else. Empty for a bot."`
	Browser  string    `json:"browser" doc:"Empty for a bot."`
	System   string    `json:"system" doc:"Empty for a bot."`
	Device   string    `json:"device" doc:"Empty for a bot."`
	Bot      bool      `json:"bot"`
}

// ClickPage is some clicks, oldest first.
type ClickPage struct {
	Items      []Click `json:"items" nullable:"false"`
	NextCursor string  `json:"next_cursor" doc:"Never null. Ask with it for the next page, or later for what is new."`
	HasMore    bool    `json:"has_more" doc:"Whether there are clicks after next_cursor already."`
}
