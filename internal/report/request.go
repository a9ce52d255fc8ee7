// Package report answers "did it work?". It chooses links by tag, domain or UTM field, adds up their clicks and their
// conversions, divides those into groups, and sets them beside the previous period.
//
// Nothing is stored for a tag or a campaign. A report reads the roll-ups of the links that match when it is asked for,
// so a link that is tagged today brings its earlier clicks along.
package report

import (
	"shortlist/internal/click"
	"shortlist/internal/link"
)

// Request asks for a report. Every field may be empty.
type Request struct {
	click.Query
	Selection

	// Link is the only link to report on. If it is nil, the report is on the workspace's links that match the Selection.
	Link *link.Link
	// HideDestinations names each of the Link's destinations by its number, as in "#2", in place of its URL.
	HideDestinations bool
	// Public is for a report that strangers see. It tells nothing of a protected link's destinations, not even their UTM
	// values, nor a code that is secret. Its Tag is a tag even if that is spelled like None.
	Public bool

	GroupBy Grouping
	// Compare adds the figures of the previous period.
	Compare bool
}

// Selection chooses links as they are now. A link must match every field that is set, in any letter case. None chooses
// the links that have no tag, or lack that UTM field.
type Selection struct {
	Tag, Domain              string
	Source, Medium, Campaign string // the UTM fields of the link's destination
}

// Grouping says what a report's groups are.
type Grouping string

// The groupings. ByDestination is for a report on one link, and the others for one on many.
const (
	ByLink        Grouping = "link"
	ByTag         Grouping = "tag"
	ByDomain      Grouping = "domain"
	BySource      Grouping = "utm_source"
	ByMedium      Grouping = "utm_medium"
	ByCampaign    Grouping = "utm_campaign"
	ByDestination Grouping = "destination"
)

// Groupings lists those for a report on many links.
var Groupings = []Grouping{ByLink, ByTag, ByDomain, BySource, ByMedium, ByCampaign}
