package sqlstore

import (
	"context"
	"fmt"

	"shortlist/internal/account"
	"shortlist/internal/account/twofactor"
	"shortlist/internal/board"
	"shortlist/internal/conversion"
	"shortlist/internal/job"
	"shortlist/internal/lib/certificate"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/idempotency"
	"shortlist/internal/lib/images"
	"shortlist/internal/lib/ledger"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
	"shortlist/internal/link/domain"
	"shortlist/internal/link/moderation"
	"shortlist/internal/link/utm"
	"shortlist/internal/share"
	"shortlist/internal/webhook"
)

// largeChange is how many links make a write large; see queuedWrite.
const largeChange = 500

// step is a write that is ready to run in a transaction. It may run more than once, so it sets its results afresh.
type step func(tx executor) error

// Commit implements unit.Committer. The unit runs as one write of a group commit.
func (s *Store) Commit(_ context.Context, writes ...unit.Write) error {
	m := &queuedWrite{}
	steps := make([]step, len(writes))
	for i, w := range writes {
		steps[i] = m.prepare(w)
	}
	m.do = func(tx executor) error {
		m.events = nil
		for _, step := range steps {
			if err := step(tx); err != nil {
				return err
			}
		}
		return nil
	}
	return s.commits.submit(m)
}

// prepare has a case for every type of write. It runs in the caller's goroutine, so what it works out ahead takes no
// time from the transaction.
func (m *queuedWrite) prepare(w unit.Write) step {
	switch w := w.(type) {
	case nil:
		return doNothing
	case step:
		return w
	case unit.Deferred:
		return func(tx executor) error { return m.prepare(w())(tx) }
	case event.Event:
		return m.publish([]event.Event{w})
	case []event.Event:
		return m.publish(w)
	case *idempotency.Record:
		return bind(executor.saveIdempotencyRecord, w)
	case []idempotency.Record:
		return bind(executor.addIdempotencyRecords, w)

	case *account.AuditEntry:
		return bind(executor.addAuditEntry, w)
	case *account.Charge:
		return bind(executor.charge, w)
	case *account.SaveUser:
		return bind(executor.saveUser, w)
	case account.DeleteUser:
		return bind(executor.deleteUser, w)
	case account.StartSession:
		return bind(executor.startSession, w)
	case account.AddPendingSignIn:
		return bind(executor.addPendingSignIn, w)
	case account.TakePendingSignIn:
		return bind(executor.takePendingSignIn, w)
	case account.EndSession:
		return bind(executor.endSession, w)
	case account.EndSessions:
		return bind(executor.endSessions, w)
	case account.TouchSessions:
		return bind(executor.touchSessions, w)
	case twofactor.AddFactor:
		return bind(executor.addFactor, w)
	case twofactor.UpdateFactor:
		return bind(executor.updateFactor, w)
	case twofactor.RemoveFactor:
		return bind(executor.removeFactor, w)
	case account.OneTimeLink:
		return bind(executor.addOneTimeLink, w)
	case account.UseLink:
		return bind(executor.useOneTimeLink, w)
	case account.DropLinks:
		return bind(executor.dropOneTimeLinks, w)
	case account.EvictHolder:
		return bind(executor.evictHolder, w)
	case *account.SaveKey:
		return bind(executor.saveKey, w)
	case account.RevokeKey:
		return bind(executor.revokeKey, w)
	case *account.SaveWorkspace:
		return bind(executor.saveWorkspace, w)
	case account.DeleteWorkspace:
		return bind(executor.deleteWorkspace, w)
	case account.AddToWorkspace:
		return bind(executor.addToWorkspace, w)
	case account.SetMember:
		return bind(executor.setMember, w)
	case account.SetGroupRole:
		return bind(executor.setGroupRole, w)
	case account.RequireOwner:
		return bind(executor.requireOwner, w)
	case account.ExcludedNetworks:
		return bind(executor.setExcludedNetworks, w)
	case account.TouchKeys:
		return bind(executor.touchKeys, w)

	case link.Changes:
		m.large = m.large || len(w) >= largeChange
		return changeLinks(w)
	case link.Revisions:
		return addRevisions(w)
	case link.DropHistory:
		return bind(executor.dropHistory, w)
	case link.ReuseClaims:
		return bind(executor.saveReuseClaims, w)
	case link.ExpiryWarnings:
		return bind(executor.addExpiryWarnings, w)
	case link.UseVisit:
		return bind(executor.useVisit, w)

	case *conversion.Add:
		return bind(executor.addConversion, w)
	case conversion.Forget:
		return bind(executor.forgetConversions, w)
	case link.RenameTag:
		return bind(executor.renameTag, w)
	case link.UndoRenameTag:
		return bind(executor.undoRenameTag, w)
	case share.Add:
		return bind(executor.addShare, w)
	case share.Revoke:
		return bind(executor.revokeShare, w)
	case utm.SavePreset:
		return bind(executor.savePreset, w)
	case utm.DeletePreset:
		return bind(executor.deletePreset, w)

	case images.Use:
		return bind(executor.useImage, w)
	case images.Release:
		return bind(executor.releaseImages, w)

	case domain.Save:
		return bind(executor.saveDomain, w)
	case domain.SaveAppFile:
		return bind(executor.saveAppFile, w)
	case domain.NoteRequests:
		return bind(executor.noteRequests, w)
	case *moderation.BlockDomains:
		return bind(executor.blockDomains, w)
	case moderation.UnblockDomain:
		return bind(executor.unblockDomain, w)
	case *moderation.AbuseReport:
		return bind(executor.addAbuseReport, w)
	case moderation.CloseReport:
		return bind(executor.closeReport, w)

	case board.CreateBoard:
		return bind(executor.createBoard, w)
	case board.UpdateBoard:
		return bind(executor.updateBoard, w)
	case board.CheckQuotas:
		return bind(executor.checkBoardQuotas, w)
	case board.DeleteBoard:
		return bind(executor.deleteBoard, w)
	case board.SetBan:
		return bind(executor.setBan, w)
	case board.Append:
		return bind(executor.appendScores, w)
	case *board.ImportRecord:
		return bind(executor.saveImportRecord, w)
	case board.PeriodCount:
		return bind(executor.putCount, w)
	case board.SaveLeader:
		return bind(executor.saveLeader, w)

	case ledger.Append:
		return bind(executor.appendBatch, w)
	case ledger.OffsetCommit:
		return bind(executor.commitOffset, w)

	case certificate.Record:
		return bind(executor.saveCertificate, w)

	case webhook.Add:
		return bind(executor.addWebhook, w)
	case webhook.Save:
		return bind(executor.saveWebhook, w)
	case webhook.Delete:
		return bind(executor.deleteWebhook, w)
	case webhook.SetJob:
		return bind(executor.setWebhookJob, w)
	case webhook.AddDeliveries:
		return bind(executor.addDeliveries, w)
	case webhook.SaveDelivery:
		return bind(executor.saveDelivery, w)
	case webhook.RetryNow:
		return bind(executor.retryDeliveriesNow, w)

	case *job.Job:
		return bind(executor.addJob, w)
	case job.Transition:
		return bind(executor.changeJobState, w)
	case job.Progress:
		return bind(executor.saveJobProgress, w)
	case job.InputChunk:
		return bind(executor.addJobInput, w)
	case job.SaveCursor:
		return bind(executor.saveCursor, w)

	default:
		return func(executor) error { return fmt.Errorf("the store has no case for a write of the type %T", w) }
	}
}

// bind returns the step that applies one write.
func bind[W any](apply func(executor, W) error, w W) step {
	return func(tx executor) error { return apply(tx, w) }
}

func doNothing(executor) error { return nil }
