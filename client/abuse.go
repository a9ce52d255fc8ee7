package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Block is a blocked domain. No link may lead to it, or to any of its subdomains.
type Block struct {
	Domain    string    `json:"domain"`
	CreatedAt time.Time `json:"created_at"`
}

// BlockPage is one page of the blocklist.
type BlockPage struct {
	Items      []Block `json:"items" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// NewBlocks is a request to add domains to the blocklist, all or none.
type NewBlocks struct {
	Domains []string `json:"domains" maxItems:"10000" nullable:"false"`
}

// Blocked is the response to NewBlocks.
type Blocked struct {
	Added int `json:"added" doc:"How many were not blocked before."`
}

// BlockStatus says whether links may lead to a domain.
type BlockStatus struct {
	BlockedBy *string `json:"blocked_by" doc:"The domain itself, or one above it, that is on the blocklist; null if there is none."`
}

// Report is an abuse report, in which a visitor says what is wrong with a link.
type Report struct {
	ID        int64     `json:"id"`
	ShortURL  string    `json:"short_url"`
	Reason    string    `json:"reason" doc:"As the visitor wrote it."`
	CreatedAt time.Time `json:"created_at"`
	Link      *Link     `json:"link,omitempty" doc:"Left out if it has been deleted."`
	Owner     string    `json:"owner,omitempty" doc:"The email of the link's owner. In a shared workspace, see the link's workspace and made_by."`

	ClosedAt *time.Time `json:"closed_at,omitempty" doc:"Left out while the report is open."`
	ClosedBy string     `json:"closed_by,omitempty" doc:"The email of whoever closed it."`
	Outcome  string     `json:"outcome,omitempty" enum:"link_deleted,link_disabled,domain_blocked,owner_disabled,no_action" doc:"What had become of the link when the report was closed."`
	Note     string     `json:"note,omitempty" doc:"As written by whoever closed it."`
}

// ReportPage is one page of the open reports, or of the closed ones.
type ReportPage struct {
	Items      []Report `json:"items" nullable:"false"`
	NextCursor *string  `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// AuditEntry says who changed what.
type AuditEntry struct {
	ID      int64     `json:"id"`
	At      time.Time `json:"at"`
	UserID  *int64    `json:"user_id" doc:"Null for someone who was signing up."`
	User    string    `json:"user" doc:"Their email at the time."`
	KeyID   *int64    `json:"key_id" doc:"Null for a sign-in, or the server's own command line."`
	Action  string    `json:"action" example:"link.edit"`
	Subject string    `json:"subject"`
	Details string    `json:"details" doc:"For people to read; its form may change."`
}

// AuditQuery picks entries of the audit log. Its empty fields leave nothing out.
type AuditQuery struct {
	User    string `query:"user" doc:"Only what this person did: the email that they have now, or had then."`
	Action  string `query:"action" doc:"Only this action, such as link.edit, or all of one kind, such as link."`
	Subject string `query:"subject" doc:"Only what was done to something with this in its name: a code, an email, a board or a blocked domain."`
	From    string `query:"from" doc:"An RFC 3339 time, or a date in tz."`
	To      string `query:"to" doc:"An RFC 3339 time, which is left out, or a date in tz, which is counted in."`
	Zone    string `query:"tz" doc:"An IANA time zone. By default, UTC."`
}

// AuditPage is one page of the audit log.
type AuditPage struct {
	Items      []AuditEntry `json:"items" nullable:"false"`
	NextCursor *string      `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// Block adds up to 10,000 domains to the blocklist, and returns how many were new. It is for administrators.
func (c *Client) Block(ctx context.Context, domains ...string) (int, error) {
	blocked, err := call[Blocked](ctx, c, request{
		method: http.MethodPost, path: "/blocklist", body: NewBlocks{append([]string{}, domains...)},
	})
	return blocked.Added, err
}

// Unblock takes a domain off the blocklist. It is for administrators.
func (c *Client) Unblock(ctx context.Context, domain string) error {
	return c.do(ctx, request{method: http.MethodDelete, path: "/blocklist/" + url.PathEscape(domain)})
}

// BlockStatus tells whether a domain is blocked, by its own entry or by that of a domain above it. It is for
// administrators.
func (c *Client) BlockStatus(ctx context.Context, domain string) (BlockStatus, error) {
	return call[BlockStatus](ctx, c, request{method: http.MethodGet, path: "/blocklist/" + url.PathEscape(domain)})
}

// AllBlocks yields the blocklist by name, for administrators. An error is the last thing that it yields.
func (c *Client) AllBlocks(ctx context.Context) iter.Seq2[Block, error] {
	return allItems[Block](ctx, c, "/blocklist", nil)
}

// AllReports yields the open reports, oldest first, for administrators. An error is the last thing that it yields.
func (c *Client) AllReports(ctx context.Context) iter.Seq2[Report, error] {
	return allItems[Report](ctx, c, "/reports", nil)
}

// ClosedReports is AllReports for those that have been closed, newest first.
func (c *Client) ClosedReports(ctx context.Context) iter.Seq2[Report, error] {
	return allItems[Report](ctx, c, "/reports", url.Values{"state": {"closed"}})
}

// DismissReport closes an abuse report. It is for administrators.
func (c *Client) DismissReport(ctx context.Context, id int64) error {
	return c.DismissReportWithNote(ctx, id, "")
}

// DismissReportWithNote is DismissReport with a note, which is kept with the report.
func (c *Client) DismissReportWithNote(ctx context.Context, id int64, note string) error {
	return c.do(ctx, request{
		method: http.MethodDelete, path: "/reports/" + strconv.FormatInt(id, 10), query: url.Values{"note": {note}},
	})
}

// Audit yields the audit log, newest first, for administrators. An error is the last thing that it yields.
func (c *Client) Audit(ctx context.Context) iter.Seq2[AuditEntry, error] {
	return c.SearchAudit(ctx, AuditQuery{})
}

// SearchAudit is Audit for the entries that a query picks.
func (c *Client) SearchAudit(ctx context.Context, q AuditQuery) iter.Seq2[AuditEntry, error] {
	return allItems[AuditEntry](ctx, c, "/audit", url.Values{
		"user": {q.User}, "action": {q.Action}, "subject": {q.Subject}, "from": {q.From}, "to": {q.To}, "tz": {q.Zone},
	})
}
