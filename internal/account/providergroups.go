package account

import (
	"fmt"
	"slices"
	"strings"
)

// MaxProviderGroups bounds the groups that single sign-on gives a user, in addition to MaxGroups from administrators.
const MaxProviderGroups = 500

// localGroups returns the user's groups that an administrator has given.
func (u *User) localGroups() []string { return without(u.Groups, u.SSO.Groups) }

// setGroups replaces all of the user's groups, for an administrator. One that came from the provider and stays is still
// the provider's to take away, so that saving a user as they were read changes nothing.
func (u *User) setGroups(names []string) error {
	var local, provided []string
	for _, name := range names {
		if group := normalizeName(name); slices.Contains(u.SSO.Groups, group) {
			provided = append(provided, group)
		} else {
			local = append(local, name)
		}
	}
	local, err := ParseGroups("groups", local)
	if err == nil {
		u.Groups, u.SSO.Groups = union(local, provided), union(provided)
	}
	return err
}

// takeProviderGroups replaces the groups that the provider gave last time. A group only ever gives access, so it is
// safe to leave out those that cannot be stored. The warning says so.
func (u *User) takeProviderGroups(p *Profile) (warning string) {
	var provided, unusable []string
	for _, name := range p.Groups {
		if parsed, err := ParseGroups("", []string{name}); err == nil {
			provided = append(provided, parsed[0])
		} else {
			unusable = append(unusable, name)
		}
	}
	warning = p.GroupsProblem
	if len(unusable) > 0 {
		warning += fmt.Sprintf(" Groups whose names are not 1 to %d characters of plain text were left out: "+
			"%d, such as %.80q.", maxGroupLength, len(unusable), slices.Min(unusable))
	}
	local := u.localGroups()
	if provided = without(union(provided), local); len(provided) > MaxProviderGroups {
		warning += fmt.Sprintf(" The provider sent %d groups, and only the first %d by name were taken.",
			len(provided), MaxProviderGroups)
		provided = provided[:MaxProviderGroups]
	}
	u.Groups, u.SSO.Groups = union(local, provided), provided
	return strings.TrimSpace(warning)
}

// union returns the names that are in any of the lists, sorted.
func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// without returns a copy of names that has none of the others.
func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}
