package cassandrastore

import (
	"context"
	"encoding/base64"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

// Every link is also in the list of account.AllWorkspaces. Release 1 had no such list, so a worker adds its links.

const (
	// metaAllLinks is allLinksListed once that is done, and until then says how far the worker has got.
	metaAllLinks   = "all_links"
	allLinksListed = "listed"
	slotsPerFetch  = 500
)

// checkListOfAll refuses a filter for all workspaces that this store cannot answer, or not yet.
func (s *Store) checkListOfAll(ctx context.Context, f link.Filter) error {
	if len(f.Tags) > 0 {
		return fault.NotSupported.Field("tag", "is not available for all workspaces together on this server")
	}
	state, err := s.readMetadata(ctx, metaAllLinks)
	if err == nil && state != allLinksListed {
		return fault.StoreUnavailable.New(
			"the list of all workspaces' links is being built after an upgrade; try again later, or name one workspace")
	}
	return err
}

// ListOlderLinks adds the next slots' links to the list of all, and reports whether there may be more. A link that
// changes meanwhile needs no care, since each entry is written with the version that was read.
func (s *Store) ListOlderLinks(ctx context.Context) (more bool, _ error) {
	state, err := s.readMetadata(ctx, metaAllLinks)
	if err != nil || state == allLinksListed {
		return false, err
	}
	from, _ := base64.StdEncoding.DecodeString(state) // anything else starts over
	slots := s.session.Query(`SELECT links FROM slots`).PageSize(slotsPerFetch).PageState(from).IterContext(ctx)
	var rows []row
	for links := (map[string]string{}); slots.Scan(&links); {
		for key := range links {
			if l, err := slotLinks(links).link(key, 0); err == nil && !l.Removed() {
				rows = append(rows, listRows(&l, ownersList(account.AllWorkspaces), l.CreatedAt)...)
			}
		}
	}
	if state = base64.StdEncoding.EncodeToString(slots.PageState()); state == "" {
		state = allLinksListed
	}
	if err := slots.Close(); err != nil {
		return false, unavailable(err)
	}
	if err := s.write(ctx, rows); err != nil {
		return false, err
	}
	return state != allLinksListed, s.setMetadata(ctx, metaAllLinks, state)
}
