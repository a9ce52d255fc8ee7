package board

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"shortlist/internal/account"
	"shortlist/internal/lib/cache"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/event"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
	"shortlist/internal/lib/unit"
)

// Config is what a Service works with.
type Config struct {
	Store     Store
	Histories HistoryStore
	Indexes   Indexes
	Intake    Intake
	Peers     Peers
	Feed      *event.Feed
	// Quotas returns an owner's quotas.
	Quotas func(ctx context.Context, owner int64) (account.BoardQuotas, error)
	// MoveTarget is account.Service.MoveTarget.
	MoveTarget func(
		ctx context.Context, caller *account.Caller, from int64, slug string, madeIt bool,
	) (account.Workspace, error)
	// FinalSubscribers returns the owners who want the event Final.
	FinalSubscribers func(context.Context) (Subscribers, error)
	// KeepPeriods is how long after its end a closed period is dropped; 0 is never.
	KeepPeriods time.Duration
	// PastMembers bounds the total members of the large past periods in memory. A single period may exceed it.
	PastMembers int64
	// MaxBans bounds the bans on one board.
	MaxBans int
	// VerifyEvery is how often the indexes in memory are verified; 0 is never.
	VerifyEvery time.Duration
	// Now is the clock for timestamps and periods. Clock says whether that has jumped.
	Now   func() time.Time
	Clock *clock.Clock
	Log   *slog.Logger
}

// Service manages boards, takes their score events and reads their rankings. Its owner must call Close.
type Service struct {
	Config

	cache        *cache.Cache[string, *cachedBoard] // by the board's name
	caughtUp     instant                            // the cache has every change to a board that was committed before this
	memberQuotas *cache.Cache[int64, *memberQuota]  // by the owner
	views        views
	// scans has a channel for each board whose ledger is being scanned, by ID; see withScanLock.
	scans       sync.Map
	maintenance maintenance

	ctx        context.Context
	stop       context.CancelFunc
	background sync.WaitGroup

	accepted, throttled, applied   atomic.Uint64
	snapshots, mismatches, damaged atomic.Uint64
	overQuota                      atomic.Uint64
}

// NewService returns a service that is ready for calls. Run and MaintainStore do its background work.
func NewService(c Config) *Service {
	s := &Service{
		Config:       c,
		cache:        cache.New[string, *cachedBoard](cache.Options{MaxSize: maxCachedBoards, IdleTime: cacheIdleTime}),
		memberQuotas: cache.New[int64, *memberQuota](cache.Options{MaxSize: maxMemberQuotas, IdleTime: cacheIdleTime}),
		views:        views{byBoard: map[int64][]*view{}},
		maintenance:  maintenance{verified: c.Now(), damagedSince: map[PeriodKey]time.Time{}},
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.followFeed(c.Feed)
	return s
}

// Close stops all work on indexes, and frees them. Nothing is lost, since an event is durable before it is
// acknowledged.
func (s *Service) Close() {
	s.stop()
	s.views.drop(func(*view) bool { return true })
	s.background.Wait()
}

// Create makes a board in the caller's workspace.
func (s *Service) Create(ctx context.Context, caller account.Caller, d Draft) (Board, error) {
	b, err := d.board()
	if err = cmp.Or(caller.RequireHere(account.WriteBoards), err); err != nil {
		return Board{}, err
	}
	quotas, err := s.Quotas(ctx, caller.Workspace())
	if err != nil {
		return Board{}, err
	}
	b.Owner, b.CreatedAt = caller.Workspace(), clock.Storable(s.Now())
	b.Partition = int(xxhash.Sum64String(b.Name) % uint64(s.Intake.partitions()))
	defer s.cache.Invalidate(b.Name) // another node may just have deleted a board of this name

	created := unit.Deferred(func() unit.Write { return s.feedEvent(Created, &b) }) // once b has its ID
	entry := caller.Audit(b.CreatedAt, "board.create", b.Name, d.describe(&b))
	err = s.Store.Commit(ctx, caller.NamedWorkspace().Addition(), CreateBoard{&b, quotas.Boards}, created, entry)
	switch {
	case errors.Is(err, ErrTaken):
		err = fault.BoardNameTaken.Field("name", "%q is taken", b.Name)
	case errors.Is(err, ErrTooManyBoards):
		s.overQuota.Add(1)
		err = tooManyBoards(quotas.Boards)
	}
	return b, err
}

// Get returns a board that the caller may manage.
func (s *Service) Get(ctx context.Context, caller account.Caller, name string) (Board, error) {
	_, b, err := s.findManaged(ctx, caller, account.ReadBoards, name)
	if err != nil {
		return Board{}, err
	}
	return b.Board, nil
}

// IsPublic reports whether a board of this name may be read by anyone.
func (s *Service) IsPublic(ctx context.Context, name string) (bool, error) {
	_, b, err := s.find(ctx, name)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil && b.Public, err
}

// List returns a workspace's boards by name. An administrator who names none gets all.
func (s *Service) List(
	ctx context.Context, caller account.Caller, cursor string, limit int,
) (boards []Board, next string, err error) {
	after, err := paging.ParseText(cursor)
	if err = cmp.Or(caller.RequireHere(account.ReadBoards), err); err != nil {
		return nil, "", err
	}
	boards, err = s.Store.Boards(ctx, caller.WorkspaceOrAll(), after, limit+1)
	boards, next = paging.Cut(boards, limit, func(b *Board) string { return paging.Text(b.Name) })
	return boards, next, err
}

// Edit changes or moves a board. A longer grace reopens no period that has closed.
func (s *Service) Edit(
	ctx context.Context, caller account.Caller, name string, changes Changes,
) (edited Board, err error) {
	m, err := s.prepareMove(ctx, caller, name, changes.Workspace)
	if err != nil {
		return Board{}, err
	}
	err = s.change(ctx, caller, name, func(_ *cachedBoard, b *Board) error {
		if m != nil {
			if err := s.requireFinalsAnnounced(ctx, b); err != nil {
				return err
			}
		}
		if err := changes.apply(b); err != nil {
			return err
		}
		writes := append(m.apply(b), caller.Audit(s.Now(), "board.edit", name, changes.describe(b)))
		edited = *b
		return s.update(ctx, b, writes...)
	})
	return edited, s.finishMove(ctx, m, err)
}

// Delete drops a board with all of its periods, and frees its name.
func (s *Service) Delete(ctx context.Context, caller account.Caller, name string) error {
	var id int64
	err := s.change(ctx, caller, name, func(_ *cachedBoard, b *Board) error {
		id = b.ID
		return s.Store.Commit(ctx, DeleteBoard{b}, s.feedEvent(Deleted, b), caller.Audit(s.Now(), "board.delete", name, ""))
	})
	if err != nil {
		return err
	}
	for _, v := range s.views.of(id) {
		if index := v.state.Load().index; index != nil {
			_ = index.Discard(ctx) // if this fails, the index expires later
		}
		s.views.free(v)
	}
	s.Intake.awaitDeletion(ctx, s.Peers)
	return nil
}

// OwnedBy implements account.OwnedResources.
func (s *Service) OwnedBy(ctx context.Context, user int64) (bool, error) {
	boards, err := s.Store.Boards(ctx, user, "", 1)
	return len(boards) > 0, err
}

// Transfer implements account.OwnedResources. The heir gets every board, even past their quotas.
func (s *Service) Transfer(ctx context.Context, t account.Transfer, check func() error) error {
	defer func() { s.memberQuotaOf(t.To).requestCount().waitBriefly(ctx) }()
	for b, err := range s.allBoards(ctx, t.From) {
		if err == nil {
			err = check()
		}
		if err == nil {
			err = s.change(ctx, account.Caller{User: t.From}, b.Name, func(_ *cachedBoard, b *Board) error {
				b.setOwner(t.To)
				return s.update(ctx, b)
			})
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}

// Stats counts what a service has done.
type Stats struct {
	Accepted   uint64 // events acknowledged
	Throttled  uint64 // events refused because an index was behind
	Applied    uint64 // events and removals that an index has taken from the ledger since it was loaded
	Snapshots  uint64
	Mismatches uint64 // found between an index and the ledger
	Damaged    uint64 // times that the ledger was found damaged
	OverQuota  uint64 // requests refused for a quota
}

// Stats returns the service's counts since the start.
func (s *Service) Stats() Stats {
	return Stats{
		s.accepted.Load(), s.throttled.Load(), s.applied.Load(), s.snapshots.Load(), s.mismatches.Load(), s.damaged.Load(),
		s.overQuota.Load(),
	}
}

// IndexStats describes the indexes in memory.
type IndexStats struct {
	Periods, Members uint64
	Backlog          uint64 // events acknowledged here and yet to be applied
}

// IndexStats returns the indexes' present size.
func (s *Service) IndexStats() (stats IndexStats) {
	for _, v := range s.views.all() {
		members, backlog := v.size()
		stats.Periods++
		stats.Members += uint64(members)
		stats.Backlog += uint64(backlog)
	}
	return stats
}

// reportDamage logs and counts damage in the ledger, and returns the error for callers.
func (s *Service) reportDamage(b *Board, p Period, err error) error {
	s.damaged.Add(1)
	s.Log.Error("a board's ledger is damaged", "board", b.Name, "period", b.name(p), "error", err)
	var named error = fault.BoardDamaged.New(
		"period %s of the board %s cannot be read: %v; restore the store from a backup", b.name(p), b.Name, err,
	).WithCause(err)
	if v := s.views.get(PeriodKey{b.ID, p}); v != nil {
		v.damage.Store(&named)
	}
	return named
}
