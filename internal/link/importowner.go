package link

import (
	"context"
	"strconv"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// isForAnother reports whether an administrator is importing for another user.
func (im *Import) isForAnother() bool { return im.owner.ID != im.caller.Load().Workspace() }

// checkOwner refuses to import for a user who is being deleted, since no heir would get the links.
func (im *Import) checkOwner(ctx context.Context) error {
	if !im.isForAnother() {
		return nil
	}
	owner, err := im.service.Accounts.User(ctx, *im.caller.Load(), strconv.FormatInt(im.owner.ID, 10))
	if fault.Is(err, fault.NotFound) || err == nil && owner.Deleting {
		return fault.UnknownUser.Field("user", "the account of %q is being deleted", im.owner.Email)
	}
	return err
}

// auditEntry returns the entry to commit with the first links that are made for another user, and otherwise nil.
func (im *Import) auditEntry(p *plan) unit.Write {
	if !im.isForAnother() || im.audited || p.created == 0 {
		return nil
	}
	return im.caller.Load().Audit(p.now, "link.import", im.owner.Email, "")
}
