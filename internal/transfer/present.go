package transfer

import (
	"reflect"
	"time"

	"shortlist/client"
	"shortlist/internal/board"
	"shortlist/internal/link"
)

// PresentLink returns a link as the API and the exports show it.
func PresentLink(domains *link.Domains, l *link.Link, now time.Time) client.Link {
	shown := client.Link{
		Code: l.Code, Domain: domains.Name(l.Domain), ShortURL: domains.ShortURL(l),
		URL: l.URL, Tags: append([]string{}, l.Tags...), State: string(l.State(now)),
		CreatedAt: l.CreatedAt, StartsAt: unlessZero(l.StartsAt), ExpiresAt: unlessZero(l.ExpiresAt), Renews: l.Renews,
		Disabled: l.Disabled, Clicks: l.Clicks, Bots: l.Bots, ImportedClicks: l.ImportedClicks,
		Workspace: l.Workspace, OwnerID: l.Owner, MadeBy: unlessZero(l.MakerName), KeyID: unlessZero(l.APIKey),
		Visibility: l.Visibility(), Allow: client.Allow{Users: l.Emails(), Groups: append([]string{}, l.Groups...)},
		HasPassword: l.PasswordHash != "", MaxClicks: unlessZero(l.MaxClicks), DisabledBy: l.DisabledBy(),
		Rules: make([]client.Rule, len(l.Rules)),
	}
	for _, s := range link.Settings {
		shownSetting(&shown, s).Set(reflect.ValueOf(s.Of(l)))
	}
	for i, r := range l.Rules {
		shown.Rules[i] = client.Rule{
			URL: r.URL, Countries: r.Countries, Systems: r.Systems, Devices: r.Devices,
			Languages: r.Languages, Percent: r.Percent, FallbackURL: r.FallbackURL,
		}
	}
	if p := l.Preview; p != (link.Preview{}) {
		shown.Preview = &client.Preview{
			Title: p.Title, Description: p.Description, Image: domains.ImageURL(l.Domain, p.Image),
		}
	}
	if l.MaxClicks > 0 {
		shown.ClicksLeft = new(max(l.MaxClicks-l.Used, 0))
	}
	if d := &l.Deletion; l.InBin() {
		shown.Deletion = &client.Deletion{
			At: l.RemovedAt, By: unlessZero(d.ByName), ByAdministrator: d.ByAdmin, ErasesAt: d.ErasesAt,
			FormerCode: d.FormerCode,
		}
	}
	return shown
}

// PresentEntry returns an entry of a board as the API and the exports show it.
func PresentEntry(e board.Entry) client.Entry {
	return client.Entry{Rank: e.Rank, Member: e.Member, Score: e.Score, ReachedAt: time.Unix(0, e.ReachedAt).UTC()}
}

// PresentTop returns a page of a ranking as the API shows it.
func PresentTop(r *board.Ranking) client.Top {
	top := client.Top{
		Period: r.Period, StartsAt: unlessZero(r.StartsAt.UTC()), EndsAt: unlessZero(r.EndsAt.UTC()), Final: r.Final,
		Total: r.Total, Items: make([]client.Entry, len(r.Entries)), NextCursor: unlessZero(r.Next),
	}
	for i, e := range r.Entries {
		top.Items[i] = PresentEntry(e)
	}
	return top
}

func unlessZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
