package link

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/unit"
)

// MaxBatch bounds the links that one request creates.
const MaxBatch = 1000

// CheckBatch refuses a request for more than MaxBatch links.
func CheckBatch(size int) error {
	if size > MaxBatch {
		return fault.TooManyItems.Field("links", "has more than the limit of %d links", MaxBatch)
	}
	return nil
}

// Draft describes a link to create. Its JSON form must not change, since idempotency records store a hash of it.
type Draft struct {
	Fields

	Alias    string `json:"alias,omitempty"`
	Domain   string `json:"domain,omitempty"`
	Reuse    bool   `json:"reuse,omitempty"`
	LongCode bool   `json:"long_code,omitempty"`

	// Fault, if set, is why the draft could not be read from the request. It becomes the draft's result.
	Fault *fault.Error `json:"fault,omitempty"`
}

// Result is the link that a draft gave, or the reason that it gave none.
type Result struct {
	Link  *Link        `json:"link,omitempty"`
	Fault *fault.Error `json:"fault,omitempty"`
	// Reused says that the link was there already. A request that is repeated under an idempotency key does not get it.
	Reused bool `json:"-"`
}

// Outcome answers a request to create links.
type Outcome struct {
	At      time.Time
	Results []Result // one for each draft, in order
	// Quota is the caller's quota that has the least left, if the request was charged to any.
	Quota *account.Usage
}

// createRequest is one call to Create or Shorten.
type createRequest struct {
	caller account.Caller
	drafts []Draft
	record *idempotency.Record // nil without a key
	// checkLimit, unless it is nil, may refuse the request just before its links are committed.
	checkLimit func() error
	anonymous  bool // the caller only stands in for somebody without an account
	allOrNone  bool // see CreateAll
}

// Create makes a link of each valid draft, all in one unit of work. A request that is repeated under the same
// idempotency key changes nothing, and gets the outcome of the first. The key may be empty.
func (s *Service) Create(ctx context.Context, caller account.Caller, drafts []Draft, key string) (Outcome, error) {
	return s.createUnderKey(ctx, &createRequest{caller: caller, drafts: drafts}, key)
}

// CreateAll is like Create, but makes no link if any result has a Fault. The other results then mean nothing.
func (s *Service) CreateAll(ctx context.Context, caller account.Caller, drafts []Draft, key string) (Outcome, error) {
	return s.createUnderKey(ctx, &createRequest{caller: caller, drafts: drafts, allOrNone: true}, key)
}

func (s *Service) createUnderKey(ctx context.Context, r *createRequest, key string) (_ Outcome, err error) {
	if err := cmp.Or(r.caller.RequireHere(account.WriteLinks), CheckBatch(len(r.drafts))); err != nil {
		return Outcome{}, err
	}
	if r.record, err = s.newIdempotencyRecord(r.caller.Identity(), key, r.drafts); err != nil {
		return Outcome{}, err
	}
	return s.create(ctx, r)
}

func (s *Service) create(ctx context.Context, r *createRequest) (outcome Outcome, _ error) {
	now, setter := clock.Storable(s.Now()), s.newFieldSetter(ctx, &r.caller)
	pending := make([]pendingLink, len(r.drafts))
	for i, d := range r.drafts {
		pending[i].reuse = d.Reuse
		pending[i].link, pending[i].err = setter.build(d, now)
		if r.anonymous {
			pending[i].link.Maker = account.Anonymous.Maker()
		}
	}
	err := unit.RetryUpTo(unit.MaxAttempts+len(pending), "link", func() (err error) {
		outcome, err = s.tryCreate(ctx, r, pending, now)
		return err
	})
	if err != nil {
		return Outcome{}, err
	}
	var links []*Link
	for _, result := range outcome.Results {
		if result.Link != nil {
			links = append(links, result.Link)
		}
	}
	_ = s.addNames(ctx, &r.caller, links) // the links are made, and an error would say that they are not
	return outcome, nil
}

// tryCreate plans and commits once.
//
// A repeat of this request may be running at the same time, and take the alias or the last of the quota. So the
// idempotency record is looked for after planning, and again if a quota refuses the commit.
func (s *Service) tryCreate(
	ctx context.Context, r *createRequest, pending []pendingLink, now time.Time,
) (Outcome, error) {
	fillCache := s.cache.BeginFill()
	outcome := Outcome{At: now, Results: make([]Result, len(pending))}
	caller := &r.caller
	if r.anonymous {
		caller = &account.Anonymous
	}
	p, err := s.newPlan(ctx, caller, pending, nil, now)
	for i := 0; i < len(pending) && err == nil; i++ {
		var row RowResult
		row, err = p.add(ctx, &pending[i])
		outcome.Results[i] = Result{Link: row.Link, Fault: row.Fault, Reused: row.Link != nil && !row.New}
	}
	if err != nil {
		return outcome, err
	}
	if earlier, found, err := s.earlierOutcome(ctx, r); found || err != nil {
		return earlier, err
	}
	if r.allOrNone && slices.ContainsFunc(outcome.Results, func(r Result) bool { return r.Fault != nil }) {
		return outcome, nil
	}
	if err = s.commitCreate(ctx, r, p, &outcome); fault.Is(err, fault.Throttled) {
		if earlier, found, _ := s.earlierOutcome(ctx, r); found {
			return earlier, nil
		}
	}
	for i := 0; i < len(p.changes) && err == nil; i++ {
		if c := p.changes[i]; c.origin != nil {
			fillCache(&c.New)
		}
	}
	return outcome, err
}

// commitCreate stores a plan, and sets the outcome's Quota. A request that gave no link at all leaves no idempotency
// record, so that it can be corrected and sent again under the same key.
func (s *Service) commitCreate(ctx context.Context, r *createRequest, p *plan, outcome *Outcome) error {
	gaveLink := slices.ContainsFunc(outcome.Results, func(r Result) bool { return r.Link != nil })
	if !gaveLink || p.created == 0 && r.record == nil {
		return nil
	}
	if err := p.assignIDs(ctx); err != nil {
		return err
	}
	charge := r.caller.Charge(p.created, p.now)
	if r.record != nil {
		uncharged, err := r.setResponse(p, outcome)
		if err != nil {
			return err
		}
		r.caller.ChargeRecord(charge, uncharged, p.now)
	}
	if r.checkLimit != nil {
		if err := r.checkLimit(); err != nil {
			return err
		}
	}
	err := p.commit(ctx, charge, r.record)
	outcome.Quota = account.Tightest(charge.Totals, account.Creates)
	return err
}

// build checks a draft, and returns its link without an ID or a generated code.
func (s *fieldSetter) build(d Draft, now time.Time) (l Link, err error) {
	if d.Fault != nil {
		return l, d.Fault
	}
	l = Link{Version: 1, Kind: Generated, Owner: s.caller.Workspace(), Status: http.StatusFound, CreatedAt: now}
	if l.Owner == s.caller.User { // a personal key's quota on redirects must not stop a shared workspace's link
		l.APIKey = s.caller.Key
	}
	l.setOwner(l.Owner, s.caller.Maker())
	if d.URL == nil {
		d.URL = new("")
	}
	if d.Renews = nil; !d.choosesExpiry() {
		d.Renews = new(true)
	}
	if err := s.set(&l, d.Fields, now); err != nil {
		return l, err
	}
	if !l.ExpiresAt.IsZero() && !l.ExpiresAt.After(now) {
		return l, fault.OutOfRange.Field("expires_at", "is in the past")
	}
	if l.Domain, err = s.Domains.Parse(d.Domain); err != nil {
		return l, err
	}
	switch {
	case d.Alias != "" && d.LongCode:
		err = fault.IncompatibleFields.Field("long_code", "cannot be given together with alias")
	case d.Alias != "":
		l.Kind = Alias
		l.Code, err = parseAlias(d.Alias, s.MaxAliasLength)
		err = cmp.Or(err, s.Domains.checkFirstPart(l.Code), l.checkPrefixParts())
	case d.LongCode:
		l.Kind = Long
	}
	return l, err
}
