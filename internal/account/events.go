package account

import "shortlist/internal/lib/event"

// The events that accounts add to the feed. Their subject is the user, the key or the workspace.
var (
	UserCreated  = event.Define[event.NoData]("user.created")
	UserUpdated  = event.Define[event.NoData]("user.updated")
	UserDisabled = event.Define[event.NoData]("user.disabled") // in place of user.updated
	UserDeleted  = event.Define[event.NoData]("user.deleted")
	KeyCreated   = event.Define[event.NoData]("key.created")
	KeyUpdated   = event.Define[event.NoData]("key.updated")
	// KeyRevoked is published for the key that was named, and not for those that are revoked with it.
	KeyRevoked = event.Define[event.NoData]("key.revoked")

	WorkspaceCreated = event.Define[event.NoData]("workspace.created")
	WorkspaceUpdated = event.Define[event.NoData]("workspace.updated") // or its members or groups
	WorkspaceDeleted = event.Define[event.NoData]("workspace.deleted")
)

type feedEventType = event.Type[event.NoData]

// newFeedEvent returns an event of the present time.
func (s *Service) newFeedEvent(t feedEventType, user, subject int64) event.Event {
	return t.New(s.now(), user, subject, event.NoData{})
}
