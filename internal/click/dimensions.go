package click

import (
	"shortlist/internal/lib/geo"
	"shortlist/internal/lib/useragent"
)

// dimensions is what the clicks of one counter have in common. From the top, its bits are: whether they are bots, the
// country, the user agent, and the referrer's number, from 1, in the roll-up's list of hosts. A part that is 0 is not
// set; see coarsen.
//
// Bots are counted only by country. That leaves the bot bit together with a referrer free for another use: such a
// counter counts no clicks, but holds the referrer's credit (see topreferrers.go).
type dimensions uint64

const (
	referrerBits  = 16
	agentShift    = referrerBits
	countryShift  = agentShift + useragent.Bits
	countryBits   = 10
	dimensionBits = countryShift + countryBits + 1

	referrerPart dimensions = 1<<referrerBits - 1
	agentPart    dimensions = (1<<useragent.Bits - 1) << agentShift
	countryPart  dimensions = (1<<countryBits - 1) << countryShift
	botPart      dimensions = 1 << (dimensionBits - 1)

	// maxReferrers is how many referrers one roll-up can list.
	maxReferrers = int(referrerPart)
)

func dimensionsOf(country geo.Country, a useragent.Agent) dimensions {
	if a == useragent.Bot {
		return botPart | dimensions(country)<<countryShift
	}
	return dimensions(country)<<countryShift | dimensions(a)<<agentShift
}

func creditFor(referrer int) dimensions { return botPart | dimensions(referrer) }

func (d dimensions) isCredit() bool         { return d.isBot() && d.referrer() != 0 }
func (d dimensions) isBot() bool            { return d&botPart != 0 }
func (d dimensions) country() geo.Country   { return geo.Country(d & countryPart >> countryShift) }
func (d dimensions) agent() useragent.Agent { return useragent.Agent(d & agentPart >> agentShift) }
func (d dimensions) referrer() int          { return int(d & referrerPart) }

func (d dimensions) withReferrer(number int) dimensions { return d&^referrerPart | dimensions(number) }
