package link

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
)

// maxBinScan bounds the links that listBin reads for one page.
const maxBinScan = 5 * MaxPage

// listBin lists the links in the bin, the latest deleted first. The bin has no index of words or tags, so a page may be
// short and still have a next one.
func (s *Service) listBin(ctx context.Context, caller *account.Caller, wanted Filter) (page Page, _ error) {
	if wanted.ByClicks {
		return page, fault.IncompatibleFields.Field("sort", "cannot be clicks for the bin, which is in order of deletion")
	}
	f := wanted
	f.Words, f.Tags = slices.Concat(f.Words, f.Tags), nil
	var kept []Link
	for read := 0; ; f.Limit = MaxPage {
		links, err := s.store.DeletedLinks(ctx, f)
		if err != nil {
			return page, err
		}
		more := f.Full(links) && !s.isDue(&links[len(links)-1])
		if read += len(links); more {
			f.After = links[len(links)-1].Position()
		}
		kept = append(kept, slices.DeleteFunc(links, func(l Link) bool { return s.isDue(&l) || !wanted.matchesText(&l) })...)
		if wanted.Full(kept) || !more {
			page = wanted.page(kept)
			break
		}
		if read >= maxBinScan {
			page = Page{kept, f.After.cursor()}
			break
		}
	}
	return page, cmp.Or(s.addDetails(ctx, page.Links), s.describeDeletions(ctx, caller, page.Links))
}

// matchesText reports whether a link has a filter's words and tags.
func (f *Filter) matchesText(l *Link) bool {
	if slices.ContainsFunc(f.Tags, func(tag string) bool { return !l.hasTag(tag) }) {
		return false
	}
	if len(f.Words) == 0 {
		return true
	}
	text := l.SearchText() + " " + strings.ToLower(l.URL)
	return !slices.ContainsFunc(f.Words, func(word string) bool { return !strings.Contains(text, word) })
}

// hasTag takes a tag in FoldCase.
func (l *Link) hasTag(tag string) bool {
	return slices.ContainsFunc(l.Tags, func(own string) bool { return FoldCase(own) == tag })
}

// describeDeletions fills in the parts of the links' Deletion that are not stored.
func (s *Service) describeDeletions(ctx context.Context, caller *account.Caller, links []Link) error {
	deleters := make([]account.Maker, len(links))
	for i := range links {
		deleters[i] = links[i].Deletion.By
	}
	names, err := s.Accounts.MakerNames(ctx, caller, deleters)
	for i := range links {
		d := &links[i].Deletion
		d.ByName, d.ErasesAt = names[d.By], links[i].RemovedAt.Add(s.KeepDeleted)
	}
	return err
}
