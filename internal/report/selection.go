package report

import (
	"cmp"
	"slices"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

// matcher tells which links a Selection chooses.
type matcher struct {
	// tag is the tag that the store is asked for. If it is empty, the store gives all of the workspace's links.
	tag        string
	conditions []condition
	// unserved is the error for a domain that the server does not have. Such a domain may still have links.
	unserved error
}

// condition passes the links that are in one group of a grouping.
type condition struct {
	by  Grouping
	key string // the group's value, in FoldCase
}

func (s *Service) newMatcher(r *Request) (m matcher, _ error) {
	if err := cmp.Or(
		link.CheckText("tag", r.Tag, link.MaxTagLength),
		link.CheckText(string(BySource), r.Source, link.MaxSearchLength),
		link.CheckText(string(ByMedium), r.Medium, link.MaxSearchLength),
		link.CheckText(string(ByCampaign), r.Campaign, link.MaxSearchLength),
	); err != nil {
		return m, err
	}
	require := func(by Grouping, given, value string) {
		if given != "" {
			m.conditions = append(m.conditions, condition{by, link.FoldCase(cmp.Or(value, None))})
		}
	}
	if m.tag = strings.TrimSpace(r.Tag); m.tag == "" && r.Tag != "" {
		return m, fault.InvalidValue.Field("tag", "has nothing but spaces")
	}
	if strings.EqualFold(m.tag, None) && !r.Public {
		m.tag = ""
		require(ByTag, None, None)
	}
	domain, unserved := s.Links.Domains.Parse(r.Domain)
	if m.unserved = unserved; unserved != nil && domain == "" {
		return m, unserved
	}
	require(ByDomain, r.Domain, s.Links.Domains.Name(domain))
	require(BySource, r.Source, link.TrimUTM(r.Source))
	require(ByMedium, r.Medium, link.TrimUTM(r.Medium))
	require(ByCampaign, r.Campaign, link.TrimUTM(r.Campaign))
	return m, nil
}

// matches reports whether a link that has the matcher's tag passes its conditions.
func (s *Service) matches(m *matcher, l *link.Outline) bool {
	for _, c := range m.conditions {
		if !slices.ContainsFunc(s.groupsOf(l, c.by), func(value string) bool { return link.FoldCase(value) == c.key }) {
			return false
		}
	}
	return true
}

// groupsOf returns the values of the groups that a link counts in.
func (s *Service) groupsOf(l *link.Outline, by Grouping) []string {
	var value string
	switch by {
	case ByTag:
		if len(l.Tags) > 0 {
			return l.Tags
		}
	case ByLink:
		if value = l.Code; l.Domain != "" {
			value = l.Domain + "/" + l.Code
		}
	case ByDomain:
		value = s.Links.Domains.Name(l.Domain)
	case BySource:
		value = l.UTM.Source
	case ByMedium:
		value = l.UTM.Medium
	case ByCampaign:
		value = l.UTM.Campaign
	default:
		return nil
	}
	return []string{cmp.Or(value, None)}
}
