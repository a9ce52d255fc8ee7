package dashboard

import (
	"strings"

	"shortlist/internal/link"
)

// obstacleTexts says why a link does not redirect and what would help, of one link and of several.
var obstacleTexts = []struct {
	link.Obstacle

	one, several string
}{
	{
		link.OnBlocklist, "It leads to a blocked domain: change that address, or ask an administrator to unblock it.",
		"leading to a blocked domain",
	},
	{link.AccountDisabled, "Its owner's account is disabled.", "of a disabled account"},
	{link.TurnedOff, "It is turned off.", "turned off"},
	{link.PastExpiry, "It has expired: revive it, or give it a later expiry.", "expired"},
	{link.UsedUp, "Its visits are used up: raise or clear “Most visits”.", "used up"},
	{link.NotStarted, "Its start is still to come.", "yet to start"},
}

const notWorking = "The link does not work yet. "

// describeObstacles says why a link does not redirect, or returns "" if it does.
func describeObstacles(counts map[link.Obstacle]int64) string {
	var sentences []string
	for _, text := range obstacleTexts {
		if counts[text.Obstacle] > 0 {
			sentences = append(sentences, text.one)
		}
	}
	if sentences == nil {
		return ""
	}
	return notWorking + strings.Join(sentences, " ")
}

// countObstacles is describeObstacles for several links.
func countObstacles(counts map[link.Obstacle]int64) string {
	var items []string
	for _, text := range obstacleTexts {
		if n := counts[text.Obstacle]; n > 0 {
			items = append(items, plural("link", n)+" "+text.several)
		}
	}
	if items == nil {
		return ""
	}
	return "Still not working: " + strings.Join(items, ", ") + "."
}

// Obstacles says why a link does not redirect, or returns "" if it does.
func (v *viewContext) Obstacles(l *link.Link) string {
	counts := map[link.Obstacle]int64{}
	for _, obstacle := range v.Links.Obstacles(l) {
		counts[obstacle]++
	}
	return describeObstacles(counts)
}

// reloadWithState ends a form that has changed a link. It says what was done, and warns if the link does not work.
func (v *viewContext) reloadWithState(l *link.Link, done string) error {
	if obstacles := v.Obstacles(l); obstacles != "" {
		return v.reloadWithWarning(done + " " + obstacles)
	}
	return v.reloadAfter(nil, done)
}
