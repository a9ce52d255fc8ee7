package account

import (
	"cmp"
	"context"
	"errors"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

// Heir names the user who gets the links and boards of a user who is deleted.
type Heir struct {
	Email string // may be empty if there are no links or boards
	// KeepDisabled disables each link of a disabled user as it is handed over. Otherwise each keeps its own state.
	KeepDisabled bool
}

// Deletion is what is left to do for a user who has been locked out to be deleted. It is stored with its job; see
// package handover.
type Deletion struct {
	Transfer Transfer
	Heir     int64 // 0 if none was needed
	Audit    AuditEntry
	// ID tells this deletion from a later one of the same user, which may name another heir, and replaces it.
	ID int64
}

// BeginDeletion locks a user out, in one commit with the write that newJob returns. Calling it again is no error.
func (s *Service) BeginDeletion(
	ctx context.Context, caller Caller, who string, heir Heir, newJob func(Deletion) unit.Write,
) error {
	if err := caller.Require(Admin); err != nil {
		return err
	}
	_, err := s.changeUser(ctx, caller, who, func(u *User) error {
		to, err := s.heirOf(ctx, u, heir.Email)
		if err != nil {
			return err
		}
		transfer := Transfer{From: u.ID, To: cmp.Or(to.ID, Root.User), Disable: u.Disabled && heir.KeepDisabled}
		transfer.EraseBin = to.ID == 0
		var d AuditDetails
		d.Add(heir.Email != "", "transfer_to", to.Email)
		d.Add(transfer.Disable, "keep_disabled", true)
		entry := caller.Audit(s.now(), "user.delete", u.Email, d.String())
		u.Deleting, u.DeletionID = true, u.DeletionID+1
		return s.saveUser(ctx, u, true, UserUpdated, newJob(Deletion{transfer, to.ID, *entry, u.DeletionID}))
	})
	return err
}

var errDeletionCalledOff = fault.JobCancelled.New(
	"the user has been unlocked or deleted again since they were to be deleted, which has called that deletion off")

// userToDelete returns the user of a deletion, nil if they are gone, or an error if the deletion has been called off.
func (s *Service) userToDelete(ctx context.Context, d Deletion) (*User, error) {
	switch u, err := s.store.User(ctx, UserRef{ID: d.Transfer.From}); {
	case errors.Is(err, ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case !u.Deleting || u.DeletionID != d.ID:
		return nil, errDeletionCalledOff
	default:
		return &u, nil
	}
}

// FinishDeletion deletes the user with their keys, in one commit with another write. It does nothing if they are gone.
func (s *Service) FinishDeletion(ctx context.Context, d Deletion, with unit.Write) error {
	return unit.Retry("account", func() error {
		u, err := s.userToDelete(ctx, d)
		if u == nil {
			return err
		}
		d.Audit.At, d.Audit.Subject = s.now(), u.Email
		deletion := DeleteUser{ID: u.ID, Version: u.Version, Heir: d.Heir}
		return s.commit(ctx, with, deletion, s.newFeedEvent(UserDeleted, u.ID, u.ID), &d.Audit)
	})
}

// HandOver gives all of a user's links and boards to their heir. After an error, call it again. If the deletion is
// called off, it stops before its next batch, and what it has moved stays with the heir.
func (s *Service) HandOver(ctx context.Context, d Deletion) error {
	check := func() error {
		_, err := s.userToDelete(ctx, d)
		return err
	}
	d.Transfer.By = Caller{User: d.Audit.User, Email: d.Audit.Email, Key: d.Audit.Key}
	for _, resources := range s.OwnedResources {
		if err := resources.Transfer(ctx, d.Transfer, check); err != nil {
			return err
		}
	}
	return nil
}

// heirOf returns the user with the heir's email, or the zero User if none is given and none is needed.
func (s *Service) heirOf(ctx context.Context, u *User, email string) (User, error) {
	if u.ID == Root.User {
		return User{}, errRootProtected
	}
	if email == "" {
		if owns, err := s.ownsAnything(ctx, u.ID); err != nil || owns {
			return User{},
				cmp.Or[error](err, fault.Required.Field("transfer_to", "is required, since the user owns links or boards"))
		}
		return User{}, nil
	}
	heir, err := s.UserByEmail(ctx, "transfer_to", email)
	switch {
	case err != nil:
	case heir.ID == u.ID || heir.Deleting:
		err = fault.InvalidRecipient.Field("transfer_to", "must be a user who is staying")
	case heir.Disabled:
		err = fault.InvalidRecipient.Field("transfer_to", "is a disabled user, under whom the links would stop working")
	case heir.Unverified:
		err = fault.InvalidRecipient.Field("transfer_to", "is a user whose email has not been verified; verify it first")
	}
	return heir, err
}
