//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"shortlist/client"
	"shortlist/internal/lib/duration"
)

// The campaign has a link for every 100 of -rows, and as many links again without its tag.
const (
	campaignTag          = "spring"
	campaignClicksOfLink = 300 // on average
)

// tagReports measures reports on a tag, on SQLite or after a migration to some engines.
func tagReports(engines ...string) func(*lab) error {
	return func(l *lab) error {
		links := l.rows / 100
		data, err := l.campaignStore(links)
		var flags []string
		if err == nil && len(engines) > 0 {
			if err = l.up(bothCores, engines...); err == nil {
				flags, err = l.migrate(data, "campaign")
			}
		}
		if err != nil {
			return err
		}
		s, err := l.shortlist(data, flags...)
		if err != nil {
			return err
		}
		fmt.Printf("  %s links with %s clicks\n", figure(float64(links)), figure(float64(links*campaignClicksOfLink)))
		ago := func(d time.Duration) string { return time.Now().Add(-d).Format(time.DateOnly) }
		from, half := ago(historyLength+duration.Day), ago(historyLength/2)
		for _, c := range []struct {
			name  string
			query client.StatsQuery
		}{
			{"the tag over 90 days", client.StatsQuery{Tag: campaignTag, From: from, Zone: "Asia/Kathmandu"}},
			{"the same by link", client.StatsQuery{Tag: campaignTag, From: from, GroupBy: "link"}},
			{"the same with two filters", client.StatsQuery{Tag: campaignTag, From: from, Country: "US", Device: "mobile"}},
			{"45 days by source, and the 45 before", client.StatsQuery{
				Tag: campaignTag, From: half, To: ago(0), GroupBy: "utm_source", Compare: true,
			}},
			{"its links by utm_campaign, among twice as many", client.StatsQuery{UTMCampaign: campaignTag, From: from}},
		} {
			ms, err := l.time(s, func() error {
				stats, err := s.Stats(l.ctx, nil, c.query)
				visits := stats.Clicks + stats.Bots
				if stats.Previous != nil {
					visits += stats.Previous.Clicks + stats.Previous.Bots
				}
				if err == nil && c.query.Country == "" && visits != int64(links*campaignClicksOfLink) {
					err = fmt.Errorf("%d visits are counted", visits)
				}
				return err
			})
			if err != nil {
				return err
			}
			report("ms for "+c.name, ms, under(1000))
		}
		report("MB resident afterwards", series{s.residentMB()})
		return nil
	}
}

// campaignStore returns the folder of a store with the campaign's links and their history. That is made once a day.
func (l *lab) campaignStore(links int) (string, error) {
	data := filepath.Join(cacheDir, fmt.Sprint("campaign-", links))
	made, today := filepath.Join(data, "made"), time.Now().Format(time.DateOnly)
	if day, _ := os.ReadFile(made); string(day) == today {
		return data, nil
	}
	if err := os.RemoveAll(data); err != nil {
		return "", err
	}
	s, err := l.shortlist(data)
	if err != nil {
		return "", err
	}
	_, err = l.makeLinksLike(s, 2*links, func(i int) client.NewLink {
		if i%2 == 1 {
			return client.NewLink{URL: destination(i)}
		}
		return client.NewLink{
			URL:  fmt.Sprintf("https://shop.example/items/%d?utm_source=partner-%d&utm_campaign=%s", i, i%50, campaignTag),
			Tags: []string{campaignTag, fmt.Sprint("region-", i%14)},
		}
	})
	if s.stop(); err != nil {
		return "", err
	}
	// Half of the clicks are spread evenly, which gives a link some on most days. The others follow Zipf's law.
	people, clicks := newAudience(), links*campaignClicksOfLink
	if err := l.writeClicks(data, time.Hour, rootOwnsAll, func(q, quarters int, record func(link int)) {
		for i := q * clicks / quarters; i < (q+1)*clicks/quarters; i++ {
			link := rand.IntN(links)
			if i%2 == 1 {
				link = people.zipf(links)
			}
			record(2*link + 1)
		}
	}); err != nil {
		return "", err
	}
	return data, os.WriteFile(made, []byte(today), 0o600)
}
