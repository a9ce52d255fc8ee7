package account

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
)

const (
	// maxListedEmails bounds the users that a Group names.
	maxListedEmails = 12
	// userPage is how many users are read at a time.
	userPage = 1000
)

// Group summarizes the users who are in one group.
type Group struct {
	Name   string
	Size   int
	Emails []string // of the first few users
}

// Groups lists the groups that have users, by name. It reads every user.
func (s *Service) Groups(
	ctx context.Context, caller Caller, cursor string, limit int,
) (groups []Group, next string, err error) {
	after, err := paging.ParseText(cursor)
	if err != nil {
		return nil, "", err
	}
	byName := map[string]Group{}
	err = s.eachUser(ctx, caller, "", func(u *User) bool {
		for _, name := range u.Groups {
			if g := byName[name]; name > after {
				if g.Name, g.Size = name, g.Size+1; g.Size <= maxListedEmails {
					g.Emails = append(g.Emails, u.Email)
				}
				byName[name] = g
			}
		}
		return true
	})
	groups = slices.SortedFunc(maps.Values(byName), func(a, b Group) int { return cmp.Compare(a.Name, b.Name) })
	groups, next = paging.Cut(groups, limit, func(g *Group) string { return paging.Text(g.Name) })
	return groups, next, err
}

// UsersInGroup lists the users in one group, by email.
func (s *Service) UsersInGroup(
	ctx context.Context, caller Caller, group, cursor string, limit int,
) (users []User, next string, err error) {
	err = s.eachUser(ctx, caller, cursor, func(u *User) bool {
		if slices.Contains(u.Groups, normalizeName(group)) {
			users = append(users, *u)
		}
		return len(users) <= limit
	})
	users, next = paging.Cut(users, limit, userCursor)
	return users, next, err
}

// eachUser calls each for the users after a cursor, until it returns false.
func (s *Service) eachUser(ctx context.Context, caller Caller, cursor string, each func(*User) bool) error {
	for {
		users, next, err := s.Users(ctx, caller, cursor, userPage)
		for i := range users {
			if !each(&users[i]) {
				return nil
			}
		}
		if cursor = next; next == "" {
			return err
		}
	}
}

// SetMembership puts the user with an email in a group, or takes them out of it. It returns the user, and whether that
// has changed anything.
func (s *Service) SetMembership(
	ctx context.Context, caller Caller, email, group string, belongs bool,
) (u User, changed bool, _ error) {
	if err := caller.Require(Admin); err != nil {
		return u, false, err
	}
	names, err := ParseGroups("group", []string{group})
	if err == nil {
		_, err = s.UserByEmail(ctx, "email", email)
	}
	if err != nil {
		return u, false, err
	}
	u, err = s.changeUser(ctx, caller, email, func(u *User) error {
		if changed = slices.Contains(u.Groups, names[0]) != belongs; !changed {
			return nil
		}
		groups := without(u.Groups, names)
		if belongs {
			groups = append(groups, names[0])
		}
		if belongs && len(u.localGroups()) >= MaxGroups {
			return fault.LimitReached.Field("email", "is in the limit of %d groups already", MaxGroups)
		}
		return s.editUser(ctx, caller, u, UserFields{Groups: &groups})
	})
	return u, changed, err
}
