package client

import "time"

// Link is a short link.
type Link struct {
	Code     string `json:"code"`
	Domain   string `json:"domain"`
	ShortURL string `json:"short_url"`
	URL      string `json:"url" doc:"The destination."`

	// Written by: go test ./internal/link -update
	Title            string `json:"title" doc:"For you to find it by. Visitors see it only if the link is in the directory. Up to 1,000 characters."`
	RedirectStatus   int    `json:"redirect_status" enum:"302,301,307,308" doc:"The HTTP status: 301 and 308 are permanent, and 307 and 308 keep the method. It is 301, 302, 307 or 308; 302 by default."`
	ForwardQuery     bool   `json:"forward_query" doc:"What follows ? in a visit is added to the destination."`
	QueryPrecedence  string `json:"query_precedence" enum:"both,link,visitor" doc:"When a visit's query is passed on, whose value to keep for a name that the destination has too. It is both, link or visitor; both by default."`
	ForwardPath      bool   `json:"forward_path" doc:"What follows the short link in a visit, such as /a/b, is added to the destination's path."`
	Template         bool   `json:"template" doc:"In the destination, {1} and {2} stand for the first and second part of the path after the short link, and {*} for all of it."`
	ExpiredURL       string `json:"expired_url" doc:"Where visitors go once the link has expired or is used up, after any sign-in or password. If empty, the domain's destination for ended links applies."`
	TrackConversions bool   `json:"track_conversions" doc:"Adds sl_id=TOKEN to the destination's query. Your site sends that back with a sign-up or a sale, which then shows in the link's statistics."`

	Tags           []string   `json:"tags" nullable:"false"`
	State          string     `json:"state" enum:"active,scheduled,expired,exhausted,disabled,deleted"`
	CreatedAt      time.Time  `json:"created_at"`
	StartsAt       *time.Time `json:"starts_at" doc:"Null if it worked from its creation."`
	ExpiresAt      *time.Time `json:"expires_at" doc:"Null if it never expires."`
	Renews         bool       `json:"renews" doc:"True if nobody chose its expiry. People's clicks then keep that ahead."`
	Disabled       bool       `json:"disabled"`
	DisabledBy     string     `json:"disabled_by,omitempty" enum:"owner,administrator,blocklist,account" doc:"Why its state is disabled; account if its owner is."`
	Workspace      string     `json:"workspace" doc:"The slug of its workspace, or personal."`
	OwnerID        int64      `json:"owner_id" doc:"The id of its workspace, which for a personal one is the id of its user."`
	MadeBy         *string    `json:"made_by" doc:"The email of the user who made it, or for a workspace's key the word key and its name. Null if its maker has no account."`
	KeyID          *int64     `json:"key_id" doc:"The id of the key that made it, if one did and the link has not moved since."`
	Visibility     string     `json:"visibility" enum:"public,private,signed_in" doc:"Take any value but public to mean that visitors must sign in."`
	Allow          Allow      `json:"allow"`
	HasPassword    bool       `json:"has_password"`
	MaxClicks      *int64     `json:"max_clicks"`
	ClicksLeft     *int64     `json:"clicks_left" doc:"Of max_clicks; null without that."`
	Rules          []Rule     `json:"rules" nullable:"false"`
	Preview        *Preview   `json:"preview" doc:"The card that chats show for it; null if it has none."`
	Clicks         int64      `json:"clicks" doc:"By people, of all time or since the statistics were reset."`
	Bots           int64      `json:"bots" doc:"Visits by programs, in the same time."`
	ImportedClicks int64      `json:"imported_clicks" doc:"From before it was imported. They are in no statistics."`

	DomainDeleted bool `json:"domain_deleted,omitempty" doc:"True if its domain is deleted. Visits then get 404, whatever its state."`

	Deletion *Deletion `json:"deletion,omitempty" doc:"Only for a link in the bin."`
}

// Deletion says how a link came to be in the bin.
type Deletion struct {
	At              time.Time `json:"at"`
	By              *string   `json:"by" doc:"A user's email, or a workspace key's name. Null if that account is gone."`
	ByAdministrator bool      `json:"by_administrator" doc:"If true, only an administrator can restore it."`
	ErasesAt        time.Time `json:"erases_at" doc:"Until when it can be restored."`
	FormerCode      string    `json:"former_code,omitempty" doc:"The code that it had, if a newer link has taken that."`
}

// Allow is who may open a private link, besides its owner.
type Allow struct {
	Users  []string `json:"users" required:"false" doc:"The emails of up to 200 users of this server."`
	Groups []string `json:"groups" required:"false" doc:"Up to 100. Naming a group creates it."`
}

// AllowPatch changes an Allow. A list that is left out is unchanged.
type AllowPatch struct {
	_ struct{} `nullable:"true"`

	Users  Optional[[]string] `json:"users,omitzero"`
	Groups Optional[[]string] `json:"groups,omitzero"`
}

// Rule sends some visitors to another URL. A visitor must match all of the conditions that it has.
type Rule struct {
	URL       string   `json:"url"`
	Countries []string `json:"countries,omitempty" doc:"ISO codes such as DE."`
	Systems   []string `json:"systems,omitempty" doc:"Windows, macOS, Linux, iOS, Android, ChromeOS, HarmonyOS or Other, in any case."`
	Devices   []string `json:"devices,omitempty" doc:"desktop, mobile, tablet or other."`
	Languages []string `json:"languages,omitempty" doc:"Compared with the visitor's first choice of language; es matches es-ES."`
	Percent   float64  `json:"percent,omitempty" minimum:"0.01" maximum:"100" doc:"A share of the visitors who otherwise fit, beside the shares of the rules before it."`

	FallbackURL string `json:"fallback_url,omitempty" doc:"If url has an app's scheme: the web address for a visitor without the app."`
}

// NewLink is a request for a link. Only URL is required.
type NewLink struct {
	URL    string `json:"url" example:"https://example.com/a/long/address" doc:"The destination, up to 32 KiB. Without a scheme it gets https://."`
	Alias  string `json:"alias,omitempty" doc:"A code of your choice: letters, digits, emoji and any of _-+&~@=, with . or / inside."`
	Domain string `json:"domain,omitempty" doc:"One of the server's domains; the main one by default."`

	// Written by: go test ./internal/link -update
	Title            string `json:"title,omitempty" doc:"For you to find it by. Visitors see it only if the link is in the directory. Up to 1,000 characters."`
	RedirectStatus   int    `json:"redirect_status,omitempty" enum:"302,301,307,308" doc:"The HTTP status: 301 and 308 are permanent, and 307 and 308 keep the method. It is 301, 302, 307 or 308; 302 by default."`
	ForwardQuery     bool   `json:"forward_query,omitempty" doc:"What follows ? in a visit is added to the destination."`
	QueryPrecedence  string `json:"query_precedence,omitempty" enum:"both,link,visitor" doc:"When a visit's query is passed on, whose value to keep for a name that the destination has too. It is both, link or visitor; both by default."`
	ForwardPath      bool   `json:"forward_path,omitempty" doc:"What follows the short link in a visit, such as /a/b, is added to the destination's path."`
	Template         bool   `json:"template,omitempty" doc:"In the destination, {1} and {2} stand for the first and second part of the path after the short link, and {*} for all of it."`
	ExpiredURL       string `json:"expired_url,omitempty" doc:"Where visitors go once the link has expired or is used up, after any sign-in or password. If empty, the domain's destination for ended links applies."`
	TrackConversions bool   `json:"track_conversions,omitempty" doc:"Adds sl_id=TOKEN to the destination's query. Your site sends that back with a sign-up or a sale, which then shows in the link's statistics."`

	Tags       []string            `json:"tags,omitempty" doc:"Up to 50, of up to 100 characters each."`
	StartsAt   time.Time           `json:"starts_at,omitzero" nullable:"true" doc:"Until then, visits get 404."`
	ExpiresAt  Optional[time.Time] `json:"expires_at,omitzero" nullable:"true" doc:"Null is never. Without this or expires_in, the link gets the server's default life, and renews."`
	ExpiresIn  string              `json:"expires_in,omitempty" doc:"A time from now, such as 90s, 12h, 7d or 2y."`
	Disabled   bool                `json:"disabled,omitempty" doc:"While true, visits get 410."`
	Reuse      bool                `json:"reuse,omitempty" doc:"Return your live link to exactly this URL on this domain, unchanged, if there is one."`
	LongCode   bool                `json:"long_code,omitempty" doc:"Use 22 random characters, which cannot be found by guessing."`
	Visibility string              `json:"visibility,omitempty" enum:"public,private,signed_in" doc:"public by default, and private if allow names anyone. signed_in opens for anyone with an account here, and lists the link in the directory."`
	Allow      Allow               `json:"allow,omitzero"`
	Password   string              `json:"password,omitempty" minLength:"1" doc:"What a visitor must give, up to 1,024 bytes."`
	MaxClicks  Optional[int64]     `json:"max_clicks,omitzero" nullable:"true" minimum:"1" doc:"How often it can be opened."`
	Rules      []Rule              `json:"rules,omitempty" doc:"Up to 50. The first that fits a visitor wins, and url is for the rest."`
	Preview    Preview             `json:"preview,omitzero"`
}

// LinkPatch changes a link. A field that is left out is unchanged, and one that is null is cleared.
type LinkPatch struct {
	URL Optional[string] `json:"url,omitzero"`

	// Written by: go test ./internal/link -update
	Title            Optional[string] `json:"title,omitzero" nullable:"true" doc:"For you to find it by. Visitors see it only if the link is in the directory. Up to 1,000 characters."`
	RedirectStatus   Optional[int]    `json:"redirect_status,omitzero" nullable:"true" enum:"302,301,307,308" doc:"The HTTP status: 301 and 308 are permanent, and 307 and 308 keep the method. It is 301, 302, 307 or 308; 302 by default."`
	ForwardQuery     Optional[bool]   `json:"forward_query,omitzero" nullable:"true" doc:"What follows ? in a visit is added to the destination."`
	QueryPrecedence  Optional[string] `json:"query_precedence,omitzero" nullable:"true" enum:"both,link,visitor" doc:"When a visit's query is passed on, whose value to keep for a name that the destination has too. It is both, link or visitor; both by default."`
	ForwardPath      Optional[bool]   `json:"forward_path,omitzero" nullable:"true" doc:"What follows the short link in a visit, such as /a/b, is added to the destination's path."`
	Template         Optional[bool]   `json:"template,omitzero" nullable:"true" doc:"In the destination, {1} and {2} stand for the first and second part of the path after the short link, and {*} for all of it."`
	ExpiredURL       Optional[string] `json:"expired_url,omitzero" nullable:"true" doc:"Where visitors go once the link has expired or is used up, after any sign-in or password. If empty, the domain's destination for ended links applies."`
	TrackConversions Optional[bool]   `json:"track_conversions,omitzero" nullable:"true" doc:"Adds sl_id=TOKEN to the destination's query. Your site sends that back with a sign-up or a sale, which then shows in the link's statistics."`

	Tags       Optional[[]string]     `json:"tags,omitzero" doc:"Replaces all tags."`
	StartsAt   Optional[time.Time]    `json:"starts_at,omitzero" nullable:"true"`
	ExpiresAt  Optional[time.Time]    `json:"expires_at,omitzero" nullable:"true" doc:"Null is never. A later time, or null, revives an expired link."`
	ExpiresIn  Optional[string]       `json:"expires_in,omitzero" doc:"A time from now, such as 90s, 12h, 7d or 2y."`
	Renews     Optional[bool]         `json:"renews,omitzero" doc:"True gives it the server's default life anew, which clicks then renew. Choosing an expiry makes it false."`
	Disabled   Optional[bool]         `json:"disabled,omitzero" nullable:"true" doc:"What an administrator disables of someone else's, only an administrator can enable."`
	Visibility Optional[string]       `json:"visibility,omitzero" enum:"public,private,signed_in"`
	Allow      Optional[AllowPatch]   `json:"allow,omitzero"`
	Password   Optional[string]       `json:"password,omitzero" nullable:"true" minLength:"1"`
	MaxClicks  Optional[int64]        `json:"max_clicks,omitzero" nullable:"true" minimum:"1" doc:"Counts the visits used so far too, so a higher number revives an exhausted link."`
	Rules      Optional[[]Rule]       `json:"rules,omitzero" doc:"Replaces all rules."`
	Preview    Optional[PreviewPatch] `json:"preview,omitzero"`
	Workspace  Optional[string]       `json:"workspace,omitzero" doc:"A slug, or personal. Moves the link there with its statistics, if you are an editor in both."`
}

// LinkPage is one page of a list of links.
type LinkPage struct {
	Items      []Link  `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// LinkResult is what became of one link of a batch.
type LinkResult struct {
	Link  *Link    `json:"link,omitempty"`
	Error *Problem `json:"error,omitempty"`
}

// LinkResults is the response to a batch of links.
type LinkResults struct {
	Results []LinkResult `json:"results" nullable:"false" doc:"A link or an error for each link asked for, in order."`
}
