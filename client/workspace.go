package client

import "time"

// Workspace is a shared workspace: links, boards and keys that belong to a team.
type Workspace struct {
	Slug        string          `json:"slug"`
	Name        string          `json:"name"`
	Role        string          `json:"role" enum:"viewer,editor,owner" doc:"The caller's. An administrator owns every workspace."`
	Quota       *WorkspaceQuota `json:"quota" doc:"Null unless an administrator has set one."`
	BoardQuota  *int64          `json:"board_quota" doc:"The boards that it may have; 0 is no limit, and null the server's quota."`
	MemberQuota *int64          `json:"member_quota" doc:"The same for the players on those boards, over all kept periods."`
	CreatedAt   time.Time       `json:"created_at"`
}

// WorkspaceQuota limits the links that are created in a workspace. In a request, a field that is left out is unchanged.
type WorkspaceQuota struct {
	_ struct{} `nullable:"true"`

	Creates Optional[int64]  `json:"creates,omitzero" nullable:"true" minimum:"0" doc:"Links that its members and keys together may create in a period."`
	Per     Optional[string] `json:"per,omitzero" nullable:"true" doc:"A duration such as 1h or 30d; 1d by default."`
}

// NewWorkspace is a request for a workspace. Only Slug is required.
type NewWorkspace struct {
	Slug        string                   `json:"slug" example:"marketing" doc:"1 to 64 letters from a to z, digits, - or _. Not all or personal."`
	Name        string                   `json:"name,omitempty" doc:"The slug by default."`
	Quota       Optional[WorkspaceQuota] `json:"quota,omitzero"`
	BoardQuota  Optional[int64]          `json:"board_quota,omitzero" nullable:"true" minimum:"0" doc:"0 is no limit, and null the server's quota."`
	MemberQuota Optional[int64]          `json:"member_quota,omitzero" nullable:"true" minimum:"0" doc:"0 is no limit, and null the server's quota."`
}

// WorkspacePatch changes a workspace. A field that is left out is unchanged. Only an administrator may set the quotas.
type WorkspacePatch struct {
	Slug        Optional[string]         `json:"slug,omitzero" doc:"The old one stops working at once."`
	Name        Optional[string]         `json:"name,omitzero" nullable:"true"`
	Quota       Optional[WorkspaceQuota] `json:"quota,omitzero"`
	BoardQuota  Optional[int64]          `json:"board_quota,omitzero" nullable:"true" minimum:"0" doc:"0 is no limit, and null the server's quota."`
	MemberQuota Optional[int64]          `json:"member_quota,omitzero" nullable:"true" minimum:"0" doc:"0 is no limit, and null the server's quota."`
}

// WorkspacePage is one page of a list of workspaces.
type WorkspacePage struct {
	Items      []Workspace `json:"items" nullable:"false"`
	NextCursor *string     `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// RoleChange gives a user or a group a role in a workspace.
type RoleChange struct {
	Role string `json:"role" enum:"viewer,editor,owner" doc:"A viewer reads. An editor also writes. An owner also manages members, keys and settings."`
}

// WorkspaceMember is a user who has been given a role in a workspace by email.
type WorkspaceMember struct {
	Email  string `json:"email"`
	Name   string `json:"name"`
	Role   string `json:"role" enum:"viewer,editor,owner"`
	Status string `json:"status" enum:"active,invited,unverified,locked" doc:"invited: has yet to sign in. unverified: gets the role once their email is verified."`
}

// AddedMember is a member who has just been given a role.
type AddedMember struct {
	WorkspaceMember

	Invitation *PasswordLink `json:"invitation,omitempty" doc:"For someone who had no account: pass it on to them. If the server sends mail, only an administrator gets it."`
	Mailed     bool          `json:"mailed,omitempty" doc:"Whether an invitation is being mailed to them."`
}

// WorkspaceMemberPage is one page of a list of a workspace's members.
type WorkspaceMemberPage struct {
	Items      []WorkspaceMember `json:"items" nullable:"false"`
	NextCursor *string           `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// WorkspaceGroup is a group whose users all have a role in a workspace.
type WorkspaceGroup struct {
	Name string `json:"name"`
	Role string `json:"role" enum:"viewer,editor,owner"`
}

// WorkspaceGroups is all groups of a workspace.
type WorkspaceGroups struct {
	Items []WorkspaceGroup `json:"items" nullable:"false"`
}

// Overview is the totals of a whole server, with one page of its shared workspaces.
type Overview struct {
	Users      int64              `json:"users"`
	Workspaces int64              `json:"workspaces" doc:"The shared ones."`
	Boards     int64              `json:"boards" doc:"In all workspaces, personal ones included."`
	Items      []WorkspaceSummary `json:"items" nullable:"false"`
	NextCursor *string            `json:"next_cursor" doc:"The cursor of the next page; null on the last."`
}

// WorkspaceSummary is a workspace with counts of what it has.
type WorkspaceSummary struct {
	Workspace

	Members  int64     `json:"members" doc:"Not counting those who are members through a group."`
	Groups   int64     `json:"groups"`
	Keys     int64     `json:"keys"`
	Boards   int64     `json:"boards"`
	Links    LinkCount `json:"links"`
	HasOwner bool      `json:"has_owner" doc:"False if only administrators can manage it."`
}
