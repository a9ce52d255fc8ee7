package utm

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/optional"
	"shortlist/internal/link"
)

// MaxChannels bounds the links of one Campaign.
const MaxChannels = 100

// Campaign asks for one link for each of some channels.
type Campaign struct {
	// Link is what the links have in common. Its alias and its title get each channel's name after them.
	Link link.Draft
	// The channels are the workspace's Presets with these names, and then Sources, each of which is only a utm_source.
	Presets, Sources []string
	// Name, unless it is empty, is the utm_campaign of every link, whatever its preset says.
	Name string
}

// CreateLinks makes a campaign's links, all or none, with a result for each channel in order. The key is as in
// link.Service.Create.
func (s *Service) CreateLinks(
	ctx context.Context, caller account.Caller, c Campaign, key string,
) (link.Outcome, error) {
	if err := cmp.Or(caller.RequireHere(account.WriteLinks),
		trimText("utm_campaign", &c.Name, MaxValueLength)); err != nil {
		return link.Outcome{}, err
	}
	channels, err := s.channels(ctx, caller.Workspace(), &c)
	if err != nil {
		return link.Outcome{}, err
	}
	drafts, cost := make([]link.Draft, len(channels)), 0
	for i, channel := range channels {
		channel.Campaign = cmp.Or(c.Name, channel.Campaign)
		drafts[i] = channel.draft(c.Link)
		if cost += drafts[i].Cost(); cost > link.MaxBatchCost {
			return link.Outcome{}, fault.BatchTooLarge.New(
				"the links would take more than the limit of %d MiB; name fewer channels at once", link.MaxBatchCost>>20)
		}
	}
	outcome, err := s.Links.CreateAll(ctx, caller, drafts, key)
	for i, result := range outcome.Results {
		if f := result.Fault; f != nil && f.Field == "alias" {
			return link.Outcome{}, f.Code().Field("alias", "%s (for the channel %.60q)", f.Message, channels[i].Name)
		} else if f != nil {
			return link.Outcome{}, f
		}
	}
	return outcome, err
}

// channels returns a preset for each of a campaign's channels.
func (s *Service) channels(ctx context.Context, owner int64, c *Campaign) (channels []Preset, _ error) {
	switch n := len(c.Presets) + len(c.Sources); {
	case n == 0:
		return nil, fault.Required.Field("sources", "is required, unless a preset is chosen")
	case n > MaxChannels:
		return nil, fault.TooManyItems.Field("sources", "makes %d channels with the presets; the limit is %d", n, MaxChannels)
	}
	saved, err := s.Store.UTMPresets(ctx, owner)
	add := func(field string, p Preset) {
		if _, missing := Find(channels, field, p.Name); err == nil && missing == nil {
			err = fault.InvalidValue.Field(field, "has the channel %.60q a second time", p.Name)
		}
		channels = append(channels, p)
	}
	for _, name := range c.Presets {
		p, missing := Find(saved, "presets", name)
		err = cmp.Or(err, missing)
		add("presets", p)
	}
	for _, source := range c.Sources {
		if err = cmp.Or(err, trimText("sources", &source, MaxValueLength)); err == nil && source == "" {
			err = fault.InvalidValue.Field("sources", "has an empty source")
		}
		add("sources", Preset{Name: source, Source: source})
	}
	return channels, err
}

// draft returns the channel's own version of a link.
func (p *Preset) draft(d link.Draft) link.Draft {
	template := d.Get(link.Template) == true
	d.URL = new(p.addTo(optional.Value(d.URL), template))
	if d.Rules != nil {
		rules := slices.Clone(*d.Rules)
		for i, r := range rules {
			rules[i].URL, rules[i].FallbackURL = p.addTo(r.URL, template), p.addTo(r.FallbackURL, template)
		}
		d.Rules = &rules
	}
	if d.Alias != "" {
		words := strings.FieldsFunc(strings.ToLower(p.Name), func(r rune) bool {
			return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)
		})
		d.Alias += "-" + cmp.Or(strings.Join(words, "-"), p.Name)
	}
	title := p.Name
	if common, _ := d.Get(link.Title).(string); common != "" {
		title = common + " (" + p.Name + ")"
	}
	d.Fields = d.With(link.Title, title)
	return d
}

// addTo sets the preset's values in a URL, unless that is empty.
func (p *Preset) addTo(url string, template bool) string {
	url = strings.TrimSpace(url)
	for i, value := range p.Values() {
		if url != "" && *value != "" {
			url = With(url, Names[i], *value, template)
		}
	}
	return url
}
