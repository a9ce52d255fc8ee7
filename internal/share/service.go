package share

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
	"shortlist/internal/report"
)

// publishScopes are those for making a share and for seeing its address. With WriteLinks alone, a key would gain the
// statistics by it, and with ReadLinks alone it could publish them.
const publishScopes = account.ReadLinks | account.WriteLinks

// Service makes and revokes shares, and opens them for visitors.
type Service struct {
	// Visitors and Reports bound the work that visitors cause; see Report.
	Visitors, Reports *throttle.Pool

	store      Store
	links      *link.Service
	statistics *report.Service
}

// NewService returns a service whose reports come from statistics.
func NewService(store Store, links *link.Service, statistics *report.Service) *Service {
	return &Service{
		Visitors: throttle.NewPool(visitorLimits), Reports: throttle.NewPool(reportLimits),
		store: store, links: links, statistics: statistics,
	}
}

// URL returns a share's address, or "" if it has no Token.
func (s *Service) URL(share *Share) string {
	if share.Token == "" {
		return ""
	}
	return s.links.Domains.BaseURL() + Path + share.Token
}

// Subject names what a share is about: a tag, or else a link.
type Subject struct{ Tag, Domain, Code string }

// find returns the workspace of a subject with its tag or its link, as a share. A link may be in any workspace.
func (s *Service) find(ctx context.Context, caller account.Caller, subject Subject) (Share, error) {
	tag := strings.TrimSpace(subject.Tag)
	switch {
	case subject.Code != "" && tag != "":
		return Share{}, fault.IncompatibleFields.Field("tag", "cannot go with a link; a share is of one or the other")
	case subject.Code != "":
		l, err := s.links.GetForReport(ctx, caller, subject.Domain, subject.Code)
		return Share{Owner: l.Owner, LinkID: l.ID, Link: &l}, err
	case subject.Domain != "":
		return Share{}, fault.IncompatibleFields.Field("domain", "is only for the share of a link")
	default:
		return Share{Owner: caller.Workspace(), Tag: tag}, link.CheckText("tag", tag, link.MaxTagLength)
	}
}

// Draft describes a share to create.
type Draft struct {
	Subject

	Title     string
	Password  string
	ExpiresAt time.Time
}

// Create makes a share of a tag in the caller's workspace, or of a link. No link needs to have the tag yet.
func (s *Service) Create(ctx context.Context, caller account.Caller, d Draft) (Share, error) {
	if err := caller.Require(publishScopes); err != nil {
		return Share{}, err
	}
	share, err := s.find(ctx, caller, d.Subject)
	if err = cmp.Or(err, caller.RequireOneWorkspace(), caller.RequireIn(share.Owner, publishScopes, link.ErrNotFound),
		s.checkDraft(&d)); err != nil {
		return Share{}, err
	}
	if d.Password != "" {
		if share.PasswordHash, err = s.links.Accounts.Passwords.HashLinkPassword(ctx, caller.User, d.Password); err != nil {
			return Share{}, err
		}
	}
	workspace, err := s.links.Accounts.WorkspaceByID(ctx, share.Owner)
	if err != nil {
		return Share{}, err
	}
	share.Token, share.Title, share.Maker = rand.Text(), strings.TrimSpace(d.Title), caller.Maker()
	share.CreatedAt, share.ExpiresAt = clock.Storable(s.links.Now()), clock.Storable(d.ExpiresAt)
	audit := unit.Deferred(func() unit.Write { return s.audit(&caller, "share.create", &share) })
	if err := s.store.Commit(ctx, workspace.Addition(), Add{&share}, audit); err != nil {
		return Share{}, err
	}
	// The share is made, and an error would say that it is not.
	names, _ := s.links.Accounts.MakerNames(ctx, &caller, []account.Maker{share.Maker})
	share.MakerName = names[share.Maker]
	return share, nil
}

func (s *Service) checkDraft(d *Draft) error {
	switch {
	case d.Code == "" && link.FoldCase(strings.TrimSpace(d.Tag)) == "":
		return fault.Required.Field("tag", "is required, unless the share is of a link")
	case !d.ExpiresAt.IsZero() && !d.ExpiresAt.After(s.links.Now()):
		return fault.OutOfRange.Field("expires_at", "is in the past")
	case d.ExpiresAt.UTC().Year() > 9999: // RFC 3339 could not show it
		return fault.OutOfRange.Field("expires_at", "must be before the year 10000")
	default:
		return cmp.Or(link.CheckText("title", d.Title, MaxTitleLength), account.CheckPassword(d.Password, 0))
	}
}

func (s *Service) audit(caller *account.Caller, action string, share *Share) *account.AuditEntry {
	var d account.AuditDetails
	d.Add(share.Tag != "", "tag", share.Tag)
	if share.Link != nil {
		d.Add(true, "link", s.links.Domains.ShortURL(share.Link))
	}
	d.Add(true, "expires_at", share.ExpiresAt)
	d.Add(true, "has_password", share.PasswordHash != "")
	return caller.Audit(s.links.Now(), action, fmt.Sprint("share ", share.ID), d.String())
}

// List returns a page of the shares in the caller's workspace, or of those of one subject, the newest first.
func (s *Service) List(
	ctx context.Context, caller account.Caller, subject Subject, cursor string, limit int,
) (_ []Share, next string, _ error) {
	before, err := paging.ParseNumber(cursor)
	if err = cmp.Or(caller.RequireHere(account.ReadLinks), err); err != nil {
		return nil, "", err
	}
	like, err := s.find(ctx, caller, subject)
	if err != nil {
		return nil, "", err
	}
	shares, err := s.store.Shares(ctx, Filter{like.Owner, link.FoldCase(like.Tag), like.LinkID, before, limit + 1})
	shares, next = paging.Cut(shares, limit, func(last *Share) string { return paging.Number(last.ID) })
	return shares, next, cmp.Or(err, s.addDetails(ctx, &caller, shares))
}

// Get returns a share that the caller may see.
func (s *Service) Get(ctx context.Context, caller account.Caller, id int64) (Share, error) {
	return s.get(ctx, &caller, account.ReadLinks, id)
}

func (s *Service) get(ctx context.Context, caller *account.Caller, scope account.Scopes, id int64) (Share, error) {
	share, err := s.store.Share(ctx, Ref{ID: id})
	if err = cmp.Or(caller.Require(scope), err, caller.RequireIn(share.Owner, scope, ErrNotFound)); err != nil {
		return Share{}, err
	}
	shares := []Share{share}
	err = s.addDetails(ctx, caller, shares)
	return shares[0], err
}

// Revoke ends a share for good.
func (s *Service) Revoke(ctx context.Context, caller account.Caller, id int64) error {
	share, err := s.get(ctx, &caller, account.WriteLinks, id)
	if err != nil {
		return err
	}
	return s.store.Commit(ctx, Revoke{id}, s.audit(&caller, "share.revoke", &share))
}

// addDetails makes stored shares ready to show to a caller.
func (s *Service) addDetails(ctx context.Context, caller *account.Caller, shares []Share) error {
	makers := make([]account.Maker, len(shares))
	var ofLinks []*Share
	for i := range shares {
		if makers[i] = shares[i].Maker; shares[i].LinkID != 0 {
			ofLinks = append(ofLinks, &shares[i])
		}
	}
	for some := range slices.Chunk(ofLinks, link.ReadChunkSize) {
		if err := s.readLinks(ctx, some...); err != nil {
			return err
		}
		for _, share := range some {
			if l := share.Link; l != nil { // a whole link may be large
				share.Link = &link.Link{ID: l.ID, Domain: l.Domain, Code: l.Code}
			}
		}
	}
	names, err := s.links.Accounts.MakerNames(ctx, caller, makers)
	for i := range shares {
		if shares[i].MakerName = names[shares[i].Maker]; !caller.May(shares[i].Owner, publishScopes) {
			shares[i].Token = ""
		}
	}
	return err
}

// readLinks sets the Link of each share whose link is in use in the share's workspace.
func (s *Service) readLinks(ctx context.Context, shares ...*Share) error {
	ids := make([]int64, len(shares))
	for i, share := range shares {
		ids[i] = share.LinkID
	}
	links, err := s.links.ByID(ctx, account.Server, ids)
	for _, share := range shares {
		if l := links[share.LinkID]; l != nil && l.Owner == share.Owner {
			share.Link = l
		}
	}
	return err
}
