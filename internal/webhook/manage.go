package webhook

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
)

const (
	// MaxPerWorkspace bounds a workspace's webhooks.
	MaxPerWorkspace = 20
	// MaxPerCreator bounds those that one user has created in all workspaces, unless that is an administrator. It leaves
	// most of job.MaxUnfinishedInServerQueue to others, however slow that user's receivers are.
	MaxPerCreator = 100
)

// Fields are what can be set on a webhook. A nil field is left alone.
type Fields struct {
	URL     *string
	Events  *[]string
	Format  *string // empty for JSONFormat
	Enabled *bool
}

// Create adds a webhook to the workspace that the request names. It gets the events from now on.
func (s *Service) Create(ctx context.Context, caller account.Caller, f Fields) (Webhook, error) {
	if err := requireHere(&caller); err != nil {
		return Webhook{}, err
	}
	w := Webhook{
		Workspace: caller.Workspace(), Format: JSONFormat, Secret: newSecret(),
		Creator: caller.User, CreatedBy: caller.Email, CreatedAt: s.now(),
	}
	f.URL, f.Events, f.Enabled = cmp.Or(f.URL, new("")), cmp.Or(f.Events, new([]string)), cmp.Or(f.Enabled, new(true))
	details, err := s.apply(ctx, &caller, &w, f)
	if err != nil {
		return Webhook{}, err
	}
	checkRoom := func(inWorkspace, ofCreator int) error {
		switch {
		case inWorkspace >= MaxPerWorkspace:
			return fault.LimitReached.New("the workspace has reached its limit of %d webhooks", MaxPerWorkspace)
		case ofCreator >= MaxPerCreator && !caller.Admin:
			return fault.LimitReached.New("you have reached your limit of %d webhooks in all workspaces", MaxPerCreator)
		default:
			return nil
		}
	}
	err = s.Store.Commit(ctx, Add{&w, checkRoom},
		unit.Deferred(func() unit.Write { return s.audit(&caller, "webhook.create", &w, details) }))
	return w, err
}

// Get returns a webhook that the caller may manage.
func (s *Service) Get(ctx context.Context, caller account.Caller, id int64) (Webhook, error) {
	if err := requireWriteScope(&caller); err != nil {
		return Webhook{}, err
	}
	w, err := s.Store.Webhook(ctx, id)
	if err == nil {
		err = cmp.Or(caller.RequireRole(w.Workspace, account.Owner, ErrNotFound), s.requireReadScopes(&caller, w.Events))
	}
	if err != nil {
		return Webhook{}, err
	}
	return w, nil
}

// List returns the webhooks of the workspace that the request names, oldest first. It leaves out those whose events the
// caller's key may not read.
func (s *Service) List(ctx context.Context, caller account.Caller) ([]Webhook, error) {
	if err := requireHere(&caller); err != nil {
		return nil, err
	}
	webhooks, err := s.Store.Webhooks(ctx, caller.Workspace())
	isHidden := func(w Webhook) bool { return s.requireReadScopes(&caller, w.Events) != nil }
	return slices.DeleteFunc(webhooks, isHidden), err
}

// Edit changes a webhook. Its pending deliveries are then tried at once, since the change may have mended it.
func (s *Service) Edit(ctx context.Context, caller account.Caller, id int64, f Fields) (w Webhook, _ error) {
	err := unit.Retry("webhook", func() (err error) {
		if w, err = s.Get(ctx, caller, id); err != nil {
			return err
		}
		details, err := s.apply(ctx, &caller, &w, f)
		if err != nil {
			return err
		}
		return s.Store.Commit(ctx, Save{&w}, RetryNow{id, s.now()}, s.audit(&caller, "webhook.edit", &w, details))
	})
	return w, err
}

// Delete deletes a webhook with its deliveries.
func (s *Service) Delete(ctx context.Context, caller account.Caller, id int64) error {
	return unit.Retry("webhook", func() error {
		w, err := s.Get(ctx, caller, id)
		if err != nil {
			return err
		}
		return s.Store.Commit(ctx, Delete{id, w.Version}, s.audit(&caller, "webhook.delete", &w, ""))
	})
}

// apply checks some fields and sets them. It returns the details for the audit log.
func (s *Service) apply(ctx context.Context, caller *account.Caller, w *Webhook, f Fields) (_ string, err error) {
	old := *w
	if f.URL != nil && (*f.URL != w.URL || w.URL == "") {
		if w.URL, err = s.sender.guard.parseURL(*f.URL); err != nil {
			return "", err
		}
	}
	if f.Events != nil {
		if w.Events, err = s.parseEvents(*f.Events); err != nil {
			return "", err
		}
	}
	if f.Format != nil {
		if w.Format = cmp.Or(*f.Format, JSONFormat); !slices.Contains(s.FormatNames(), w.Format) {
			return "", notOneOf("format", w.Format, s.FormatNames())
		}
	}
	if f.Enabled != nil {
		w.Enabled, w.DisabledReason = *f.Enabled, ""
	}
	if w.URL != old.URL || w.Enabled && !old.Enabled {
		w.FailingSince = time.Time{}
	}
	if err := s.requireReadScopes(caller, w.Events); err != nil {
		return "", err
	}
	var details account.AuditDetails
	details.Add(w.URL != old.URL, "url at", w.Host())
	details.Add(!slices.Equal(w.Events, old.Events), "events", strings.Join(w.Events, ", "))
	details.Add(w.Format != old.Format, "format", w.Format)
	details.Add(w.Enabled != old.Enabled, "enabled", w.Enabled)
	return details.String(), s.subscribe(ctx, w, old.Enabled)
}

func (s *Service) parseEvents(events []string) ([]string, error) {
	var names []string
	for _, t := range s.Types {
		names = append(names, t.Name)
	}
	if len(events) == 0 {
		return nil, fault.Required.Field("events", "needs at least one of %s", strings.Join(names, ", "))
	}
	for _, name := range events {
		if !slices.Contains(names, name) {
			return nil, notOneOf("events", name, names)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(events))), nil
}

func notOneOf(field, value string, choices []string) error {
	return fault.InvalidValue.Field(field, "%.40q is not one of %s", value, strings.Join(choices, ", "))
}

// subscribe makes a webhook begin at the present in the feed and in each Source, unless it was reading that before.
func (s *Service) subscribe(ctx context.Context, w *Webhook, wasEnabled bool) (err error) {
	old := w.Subscriptions
	if w.Subscriptions = map[string]Subscription{}; !wasEnabled {
		old = nil
		_, w.Position, err = s.Store.EventRange(ctx)
	}
	for _, t := range s.typesNamed(w.Events) {
		subscription, continues := old[t.Name]
		if !continues {
			subscription.Since = s.now()
		}
		if !continues && t.Source != nil && err == nil {
			subscription.Cursor, err = t.Source.Start(ctx, w.Workspace)
		}
		w.Subscriptions[t.Name] = subscription
	}
	return err
}

func (s *Service) audit(caller *account.Caller, action string, w *Webhook, details string) *account.AuditEntry {
	return caller.Audit(s.now(), action, w.label(), details)
}

// requireHere returns an error unless the caller may manage webhooks in the workspace that the request names.
func requireHere(caller *account.Caller) error {
	return cmp.Or(requireWriteScope(caller), caller.RequireOneWorkspace(),
		caller.RequireRole(caller.Workspace(), account.Owner, account.ErrWorkspaceNotFound))
}

// requireWriteScope keeps a key that only reads away from webhooks: their URLs are secrets, and one that it had made
// would outlast it.
func requireWriteScope(caller *account.Caller) error {
	if caller.Require(account.WriteBoards) == nil {
		return nil
	}
	return caller.Require(account.WriteLinks)
}

// requireReadScopes returns an error unless the caller's key may read the data of some types of event.
func (s *Service) requireReadScopes(caller *account.Caller, typeNames []string) error {
	var needed account.Scopes
	for _, t := range s.typesNamed(typeNames) {
		needed |= t.Scopes
	}
	return caller.Require(needed & caller.MissingScopes)
}
