package share

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/throttle"
	"shortlist/internal/report"
)

// PassLife is how long a visitor who has given a share's password is not asked again.
const PassLife = duration.Day

var (
	// errNotShared is all that a visitor learns of why a share does not open.
	errNotShared = fault.ShareNotFound.New("this report is no longer shared, or its address is incomplete")

	tokenPattern = regexp.MustCompile(`^[A-Z2-7]{26,64}$`) // what rand.Text returns

	visitorLimits = throttle.PoolLimits{
		Name: "share_visitors", What: "requests for shared reports", Size: 256, Share: 2, Wait: 30 * time.Second,
	}
	reportLimits = throttle.PoolLimits{
		Name: "share_reports", What: "shared reports", Size: 2, Share: 1, Wait: 30 * time.Second,
	}

	groupings = []report.Grouping{
		"", report.ByLink, report.BySource, report.ByMedium, report.ByCampaign, report.ByDestination,
	}
)

// Open returns the share that a token leads to, if it is Active, and is not that of a locked or disabled user.
func (s *Service) Open(ctx context.Context, token string) (Share, error) {
	if !tokenPattern.MatchString(token) {
		return Share{}, errNotShared
	}
	share, err := s.store.Share(ctx, Ref{Token: token})
	if err == nil && share.LinkID != 0 {
		err = s.readLinks(ctx, &share)
	}
	if err == nil {
		err = s.checkOwner(ctx, share.Owner)
	}
	if fault.Is(err, fault.NotFound) || fault.Is(err, fault.Unauthenticated) ||
		err == nil && share.State(s.links.Now()) != Active {
		return Share{}, errNotShared
	}
	return share, err
}

// checkOwner returns an Unauthenticated error for the personal workspace of a user who is shut out.
func (s *Service) checkOwner(ctx context.Context, owner int64) error {
	workspace, err := s.links.Accounts.WorkspaceByID(ctx, owner)
	if err == nil && !workspace.Shared() {
		_, err = s.links.Accounts.CallerOf(ctx, account.Identity{User: owner})
	}
	return err
}

// Unlock returns a pass for a share's password, which the visitor keeps and shows in its place. Its errors are those of
// account.Passwords.Check.
func (s *Service) Unlock(ctx context.Context, share *Share, from netip.Addr, password string) (pass string, _ error) {
	err := s.links.Accounts.Passwords.Check(ctx, from, fmt.Sprint("share ", share.ID), share.PasswordHash, password)
	if err != nil {
		return "", err
	}
	return share.passUntil(s.links.Now().Add(PassLife).Unix()), nil
}

// passUntil returns a pass with its expiry. The key that signs it is the password's hash, whose salt is random.
func (s *Share) passUntil(expiry int64) string {
	mac := hmac.New(sha256.New, []byte(s.PasswordHash))
	fmt.Fprint(mac, s.Token, " ", expiry)
	return fmt.Sprintf("%d.%x", expiry, mac.Sum(nil))
}

// Admits reports whether a share has no password, or a pass is its own and has not expired.
func (s *Service) Admits(share *Share, pass string) bool {
	text, _, _ := strings.Cut(pass, ".")
	expiry, _ := strconv.ParseInt(text, 10, 64) // what is no number has expired
	return share.PasswordHash == "" ||
		s.links.Now().Unix() < expiry && hmac.Equal([]byte(pass), []byte(share.passUntil(expiry)))
}

// Report answers a visitor who has passed Open and Admits. Of their request it reads only the range, the filters on
// clicks, the grouping and Compare.
//
// An address has at most two requests in the queue, so nobody waits long behind a flood. A workspace's shares make one
// report at a time, and each is followed by a rest as long as itself, so visitors cannot keep a core busy with them.
func (s *Service) Report(
	ctx context.Context, share *Share, from netip.Addr, asked report.Request,
) (report.Report, error) {
	if !slices.Contains(groupings, asked.GroupBy) {
		return report.Report{}, fault.InvalidValue.Field("group_by", "cannot be %.40q in a shared report", asked.GroupBy)
	}
	leave, err := s.Visitors.Take(throttle.WithCaller(ctx, throttle.AddressKey(from)))
	if err != nil {
		return report.Report{}, err
	}
	defer leave()
	release, err := s.Reports.Take(throttle.WithCaller(ctx, throttle.Key{}.At(fmt.Sprint(share.Owner))))
	if err != nil {
		return report.Report{}, err
	}
	defer func(start time.Time) { time.AfterFunc(time.Since(start), release) }(time.Now())
	r, err := s.statistics.OfWorkspace(ctx, share.Owner, report.Request{
		Query: asked.Query, GroupBy: asked.GroupBy, Compare: asked.Compare,
		Selection: report.Selection{Tag: share.Tag}, Link: share.Link, Public: true,
	})
	// While the request waited, the share may have been revoked, or its tag's name may have passed to other links.
	switch now, ended := s.Open(ctx, share.Token); {
	case ended != nil:
		return report.Report{}, ended
	case now.Tag != share.Tag:
		return report.Report{}, fault.Contended.New("this report has just been changed; try again")
	default:
		return r, err
	}
}
