package board

import (
	"context"
	"time"
	"unicode/utf8"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
	"shortlist/internal/lib/unit"
)

// CheckMember returns an error in the named field if a text cannot be a member's name.
func CheckMember(field, member string) error {
	switch cause := MemberProblem(member); {
	case !utf8.ValidString(member):
		return fault.InvalidValue.Field(field, "is not UTF-8")
	case len(member) > MaxMemberBytes:
		return fault.TooLong.Field(field, "%s", cause)
	case cause != "":
		return fault.InvalidValue.Field(field, "%s", cause)
	}
	return nil
}

func removalBatch(member string) []byte {
	var w batchWriter
	w.add(&Op{Member: []byte(member), Remove: true})
	return w.seal()
}

func (s *Service) auditEntry(caller *account.Caller, action, name, member string) *account.AuditEntry {
	var d account.AuditDetails
	d.Add(true, "member", member)
	return caller.Audit(s.Now(), action, name, d.String())
}

// Removal is what Remove or Ban found before it acted.
type Removal struct {
	// HadScore says whether the member had a score in the period, which for Ban is the current one. It is nil if the
	// index could not say, as while it is loading. That does not hold up the removal.
	HadScore  *bool
	WasBanned bool
}

// hasScore reports whether a member has a score after all that is in the ledger now, or nil if the index cannot say.
func (s *Service) hasScore(ctx context.Context, b *settings, p Period, member string) *bool {
	page, err := s.queryAsOf(ctx, b, p, time.Now(), func(state *viewState) (Page, error) {
		return state.index.Lookup(ctx, []string{member})
	})
	if err != nil {
		return nil
	}
	return new(len(page.Entries) > 0)
}

// Remove takes a member out of a period, even a closed one. A later score event adds them again.
func (s *Service) Remove(
	ctx context.Context, caller account.Caller, name, period, member string,
) (found Removal, err error) {
	if err := CheckMember("member", member); err != nil {
		return found, err
	}
	err = unit.Retry("board", func() error {
		cached, b, err := s.findManaged(ctx, caller, account.WriteBoards, name)
		if err != nil {
			return err
		}
		p, err := b.keptPeriod(period, s.Now())
		if err == nil {
			err = s.Intake.drain(ctx, b.Partition, drainTimeout)
		}
		if err != nil {
			return err
		}
		found = Removal{s.hasScore(ctx, b, p, member), cached.isBanned(member)}
		err = s.Store.Commit(ctx, Append{Board: &b.Board, Batches: []PeriodBatch{{p, removalBatch(member)}}},
			s.auditEntry(&caller, "board.remove", name, member+" from "+b.name(p)))
		if err == nil {
			s.awaitIndexes(ctx, b.ID)
		}
		return cached.invalidateOnConflict(err)
	})
	return found, err
}

// findForBan checks the member's name, and returns the board once the events that were acknowledged earlier have
// reached the ledger.
func (s *Service) findForBan(
	ctx context.Context, caller account.Caller, name, member string,
) (*cachedBoard, *settings, error) {
	if err := CheckMember("member", member); err != nil {
		return nil, nil, err
	}
	cached, b, err := s.findManaged(ctx, caller, account.WriteBoards, name)
	if err == nil {
		err = s.Intake.drain(ctx, b.Partition, drainTimeout)
	}
	return cached, b, err
}

// Ban takes a member out of every open period, and drops their later events.
func (s *Service) Ban(ctx context.Context, caller account.Caller, name, member string) (Removal, error) {
	return s.ban(ctx, caller, name, member, nil)
}

// RemoveAndBan is Ban that also takes the member out of one period, which may be closed. It does both or neither.
// HadScore is about that period.
func (s *Service) RemoveAndBan(
	ctx context.Context, caller account.Caller, name, period, member string,
) (Removal, error) {
	return s.ban(ctx, caller, name, member, &period)
}

// ban bans a member, and in the same unit of work removes them from a period, unless that is nil.
func (s *Service) ban(
	ctx context.Context, caller account.Caller, name, member string, period *string,
) (found Removal, err error) {
	_, seen, err := s.findForBan(ctx, caller, name, member)
	if err != nil {
		return found, err
	}
	p := seen.periodOf(s.Now())
	if period != nil {
		if p, err = seen.keptPeriod(*period, s.Now()); err != nil {
			return found, err
		}
	}
	found.HadScore = s.hasScore(ctx, seen, p, member)
	var id int64
	err = s.change(ctx, caller, name, func(cached *cachedBoard, b *Board) error {
		if _, found.WasBanned = cached.bans[member]; !found.WasBanned && len(cached.bans) >= s.MaxBans {
			return fault.LimitReached.Field("ban", "the board has the limit of %d bans; lift one first", s.MaxBans)
		}
		id = b.ID
		writes := []unit.Write{SetBan{b, member, removalBatch(member)}}
		if period != nil && p >= b.KeptFrom { // the period may just have been dropped
			updated := *b // as the Append finds it, after the UpdateBoard
			updated.Version++
			writes = append(writes, Append{Board: &updated, Batches: []PeriodBatch{{p, removalBatch(member)}}},
				s.auditEntry(&caller, "board.remove", name, member+" from "+b.name(p)))
		}
		return s.update(ctx, b, append(writes, s.auditEntry(&caller, "board.ban", name, member))...)
	})
	if err == nil {
		s.awaitIndexes(ctx, id)
	}
	return found, err
}

// Unban lets a member's events count again. It does not bring back what was removed or dropped. If the member was not
// banned, it stores nothing.
func (s *Service) Unban(ctx context.Context, caller account.Caller, name, member string) (wasBanned bool, err error) {
	cached, _, err := s.findForBan(ctx, caller, name, member)
	if err != nil {
		return false, err
	}
	cached.invalidate() // another node may just have banned them, and without a write no conflict would show that
	err = s.change(ctx, caller, name, func(cached *cachedBoard, b *Board) error {
		if _, wasBanned = cached.bans[member]; !wasBanned {
			return nil
		}
		return s.update(ctx, b, SetBan{Board: b, Member: member}, s.auditEntry(&caller, "board.unban", name, member))
	})
	return wasBanned, err
}

// IsBanned reports whether a board drops a member's events.
func (s *Service) IsBanned(ctx context.Context, caller account.Caller, name, member string) (bool, error) {
	cached, _, err := s.findManaged(ctx, caller, account.ReadBoards, name)
	return err == nil && cached.isBanned(member), err
}

func (cached *cachedBoard) isBanned(member string) bool {
	return cached.countBanned([]Op{{Member: []byte(member)}}) > 0
}

// countBanned returns how many of the events are of banned members.
func (cached *cachedBoard) countBanned(events []Op) (n int) {
	cached.mu.RLock()
	defer cached.mu.RUnlock()
	for i := range events {
		if _, banned := cached.bans[string(events[i].Member)]; banned {
			n++
		}
	}
	return n
}

// Bans lists those who are banned from a board, by name.
func (s *Service) Bans(
	ctx context.Context, caller account.Caller, name, cursor string, limit int,
) (members []string, next string, err error) {
	_, b, err := s.findManaged(ctx, caller, account.ReadBoards, name)
	if err != nil {
		return nil, "", err
	}
	after, err := paging.ParseBytes(cursor)
	if err != nil {
		return nil, "", err
	}
	members, err = s.Store.Bans(ctx, b.ID, after, limit+1)
	members, next = paging.Cut(members, limit, func(last *string) string { return paging.Text(*last) })
	return members, next, err
}
