package webhook

import (
	"context"
	"log/slog"
	"maps"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/job"
	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/throttle"
)

// Config is a Service's dependencies and settings.
type Config struct {
	Store    Store
	Accounts *account.Service
	Jobs     *job.Runner
	// Types are those that a webhook can ask for, in the order in which people see them.
	Types []Type
	// Formats are those beside JSONFormat, by name.
	Formats map[string]Format
	// Networks may be called although they are not public.
	Networks []netip.Prefix
	Now      func() time.Time
	Log      *slog.Logger
}

// Service manages webhooks, and sends their deliveries.
type Service struct {
	Config

	sender *sender
	sends  *job.Kind[sendArgs, sendResult]
	tests  *throttle.Limiter

	// These count what this node has done, for metrics.
	Delivered, Failures, TurnedOff atomic.Uint64
}

// NewService returns a service, and registers its job.
func NewService(c Config) *Service {
	s := &Service{Config: c, sender: newSender(c.Networks, Timeout), tests: throttle.New(maxTestsAMinute, time.Minute)}
	spec := job.Spec{Name: SendJob, Scope: account.Admin, AllAtOnce: true, Routine: true}
	s.sends = job.Register(c.Jobs, spec, s.sendDue)
	return s
}

// Close ends the idle connections to receivers.
func (s *Service) Close() { s.sender.client.CloseIdleConnections() }

// FormatNames returns the formats that a webhook can have, the default first.
func (s *Service) FormatNames() []string {
	return append([]string{JSONFormat}, slices.Sorted(maps.Keys(s.Formats))...)
}

// Subscribers returns the workspaces that have an enabled webhook for a type of event, and since when each has. It
// reads the store, and is for background work that is needed only if someone listens.
func (s *Service) Subscribers(ctx context.Context, typeName string) (map[int64]time.Time, error) {
	webhooks, err := s.Store.WebhooksOfType(ctx, typeName)
	subscribers := map[int64]time.Time{}
	for i := range webhooks {
		workspace, since := webhooks[i].Workspace, webhooks[i].Subscriptions[typeName].Since
		if earliest, seen := subscribers[workspace]; !seen || since.Before(earliest) {
			subscribers[workspace] = since
		}
	}
	return subscribers, err
}

func (s *Service) typesNamed(names []string) []Type {
	return slices.DeleteFunc(slices.Clone(s.Types), func(t Type) bool { return !slices.Contains(names, t.Name) })
}

// now is rounded down to what a store keeps.
func (s *Service) now() time.Time { return clock.Storable(s.Now()) }
