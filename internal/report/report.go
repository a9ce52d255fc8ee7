package report

import (
	"shortlist/internal/click"
)

// The values of groups that are not a tag, a link or the like.
const (
	// None is the links that have no tag, or lack the UTM field.
	None = "(none)"
	// Deleted is the links that the workspace's total counts, but that it no longer has.
	Deleted = "(deleted)"
	// Other is the groups past MaxGroups, or a link's clicks from before it had rules.
	Other = click.Other
)

// MaxGroups is how many groups a report lists. The rest are added up under Other.
const MaxGroups = 10_000

// Report is the answer to a Request.
type Report struct {
	Period

	// Links is how many links the report has chosen. It is 0 for one Link, and a whole workspace without groups.
	Links int64
	// Previous is nil unless the request has Compare.
	Previous *Period
	GroupBy  Grouping
	// Groups has the most clicks first, and ends with Other and Deleted, if those have any figures.
	Groups []Group
}

// Period is the statistics of one range of time.
type Period struct {
	click.Report

	Conversions Conversions
}

// Figures returns the period's clicks and conversions.
func (p *Period) Figures() Figures { return Figures{p.Clicks, p.Conversions} }

// Group is the figures of one link, tag, domain, UTM value or destination.
type Group struct {
	// Value is, for a link, its code, after its domain and a slash unless that is the main one.
	Value string
	// Link is set only in a group ByLink, and has only its ID, Domain and Code.
	Link *LinkName
	Figures

	// Previous is zero unless the request has Compare.
	Previous Figures
}

// LinkName identifies a link, and tells nothing else about it.
type LinkName struct {
	ID           int64
	Domain, Code string // as in link.Link
}

// Figures are some clicks, and the conversions of the same links in the same time.
type Figures struct {
	Clicks      int64
	Conversions Conversions
}

// Rate returns the conversions for each click, which may be above 1. It is 0 if there are no clicks.
func (f Figures) Rate() float64 {
	if f.Clicks == 0 {
		return 0
	}
	return float64(f.Conversions.Count()) / float64(f.Clicks)
}
