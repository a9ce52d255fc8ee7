package link

import (
	"cmp"
	"context"

	"shortlist/internal/account"
)

// MadeBy returns who made the link.
func (l *Link) MadeBy() account.Maker {
	if l.Maker == (account.Maker{}) {
		return account.Maker{User: l.Owner}
	}
	return l.Maker
}

// setOwner gives the link its workspace and its maker. It stores no maker for a link in that user's personal workspace,
// which is where most links are.
func (l *Link) setOwner(owner int64, maker account.Maker) {
	if l.Owner, l.Maker = owner, maker; maker == (account.Maker{User: owner}) {
		l.Maker = account.Maker{}
	}
}

// Names are what people call a link's workspace and its maker.
type Names struct {
	Workspace string // a slug, or "personal"
	MakerName string // empty if the maker had no account, or it has been deleted
}

// addNames gives links their Names.
func (s *Service) addNames(ctx context.Context, caller *account.Caller, links []*Link) error {
	makers, owners := make([]account.Maker, len(links)), make([]int64, len(links))
	for i, l := range links {
		makers[i], owners[i] = l.MadeBy(), l.Owner
	}
	names, nameErr := s.Accounts.MakerNames(ctx, caller, makers)
	slugs, slugErr := s.Accounts.Slugs(ctx, owners)
	for i, l := range links {
		l.Names = Names{Workspace: slugs[l.Owner], MakerName: names[makers[i]]}
	}
	return cmp.Or(nameErr, slugErr)
}
