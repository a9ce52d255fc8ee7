package mail

import (
	"context"
	"slices"

	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/smtp"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
)

const (
	// A digest names up to maxDigestLinks links in each of maxDigestWorkspaces, and counts the rest up to maxCounted.
	maxDigestLinks      = 20
	maxDigestWorkspaces = 10
	maxCounted          = 1000
	// userBatch is how many users one step looks at.
	userBatch = 50

	digestCursor = "expiry digests"
)

// rounds are those of the link.ExpiryFinder that a digest covers.
type rounds struct {
	After   int64 `json:"after"`
	Through int64 `json:"through"`
}

// digestPass is the cursor of a pass over all users. Between passes, its rounds are none.
type digestPass struct {
	rounds

	AfterUser int64 `json:"after_user"`
}

type digestArgs struct {
	rounds

	User int64 `json:"user"`
}

// QueueDigests does the next step of a pass that gives a job to each user with new warnings. A pass begins when the
// finder has finished a round. The jobs are committed with the cursor, so nobody gets two, whichever nodes run this.
func (s *Service) QueueDigests(ctx context.Context) (more bool, _ error) {
	cursor, err := job.LoadCursor[digestPass](ctx, s.Store, digestCursor)
	pass := &cursor.At
	if err == nil && pass.Through == pass.After {
		pass.Through, err = s.Expiries.FinishedRounds(ctx)
	}
	if err != nil || pass.Through <= pass.After {
		return false, err
	}
	recipients, next, err := s.Accounts.DigestRecipients(ctx, pass.AfterUser, userBatch)
	if err != nil {
		return false, err
	}
	var jobs []unit.Write
	for _, r := range recipients {
		if warned, err := s.hasWarnings(ctx, r.Workspaces, pass.rounds); err != nil {
			return false, err
		} else if warned {
			jobs = append(jobs, s.digests.NewOfServer(digestQueue, r.Email, digestArgs{pass.rounds, r.User}))
		}
	}
	if pass.AfterUser = next; next == 0 {
		pass.After = pass.Through
	}
	err = s.Store.Commit(ctx, append([]unit.Write{cursor.Save()}, jobs...)...)
	if unit.IsConflict(err) || err != nil && fault.From(err).Code() == fault.Overloaded {
		return false, nil // another node was quicker, or the queue has to drain first
	}
	return next != 0, err
}

func (s *Service) hasWarnings(ctx context.Context, workspaces []int64, r rounds) (bool, error) {
	for _, id := range workspaces {
		if some, err := s.Expiries.Warnings.WarnedExpiries(ctx, id, r.After, r.Through, 1); err != nil || len(some) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// digest is what the template shows.
type digest struct {
	Sections       []digestSection
	MoreWorkspaces int
}

// digestSection is the part of a digest for one workspace.
type digestSection struct {
	Workspace account.Workspace
	Links     []link.Link
	More      int  // how many further links have been warned of
	Uncounted bool // there are more than that
}

// sendDigest reads the user's roles and the links afresh, since the mail may have waited for hours.
func (s *Service) sendDigest(ctx context.Context, _ *job.Attempt, args digestArgs) (Result, error) {
	r, err := s.Accounts.DigestRecipient(ctx, args.User)
	if err != nil {
		return Result{}, err
	}
	var d digest
	for _, id := range r.Workspaces {
		switch section, err := s.digestSection(ctx, id, args.rounds); {
		case err != nil:
			return Result{}, err
		case len(section.Links) == 0:
		case len(d.Sections) == maxDigestWorkspaces:
			d.MoreWorkspaces++
		default:
			d.Sections = append(d.Sections, section)
		}
	}
	if len(d.Sections) == 0 {
		return Result{}, nil
	}
	err = s.send(ctx, smtp.Message{To: r.Email, Unsubscribe: s.view(nil).URL("account")}, "digest", d)
	return Result{Sent: err == nil}, err
}

func (s *Service) digestSection(ctx context.Context, workspace int64, r rounds) (section digestSection, _ error) {
	rest, err := s.Expiries.Warnings.WarnedExpiries(ctx, workspace, r.After, r.Through, maxCounted+maxDigestLinks+1)
	if err != nil || len(rest) == 0 {
		return section, err
	}
	section.Uncounted = len(rest) > maxCounted+maxDigestLinks
	for len(rest) > 0 && len(section.Links) < maxDigestLinks {
		n := min(len(rest), maxDigestLinks-len(section.Links))
		links, err := s.Expiries.Load(ctx, rest[:n])
		if err != nil {
			return section, err
		}
		links = slices.DeleteFunc(links, func(l link.Link) bool { return l.Owner != workspace }) // it has been moved
		section.Links, rest = append(section.Links, links...), rest[n:]
	}
	section.More = min(len(rest), maxCounted)
	section.Workspace, err = s.Accounts.WorkspaceByID(ctx, workspace)
	return section, err
}
