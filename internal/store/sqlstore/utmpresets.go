package sqlstore

import (
	"context"

	"shortlist/internal/link"
	"shortlist/internal/link/utm"
)

const presetColumns = `name, utm_source, utm_medium, utm_campaign, utm_term, utm_content`

// UTMPresets implements utm.Store.
func (s *Store) UTMPresets(ctx context.Context, owner int64) ([]utm.Preset, error) {
	fields := func(p *utm.Preset) []any {
		return []any{&p.Name, &p.Source, &p.Medium, &p.Campaign, &p.Term, &p.Content}
	}
	return quickList(ctx, s, fields, `SELECT `+presetColumns+` FROM utm_presets WHERE owner = ? ORDER BY name_key`, owner)
}

func (s executor) savePreset(w utm.SavePreset) error {
	if err := s.lockCounter("utm_presets"); err != nil {
		return err
	}
	p := &w.Preset
	if _, err := s.insert(`utm_presets`, `owner, name_key, `+presetColumns, `ON CONFLICT (owner, name_key) DO UPDATE SET
		name = excluded.name, utm_source = excluded.utm_source, utm_medium = excluded.utm_medium,
		utm_campaign = excluded.utm_campaign, utm_term = excluded.utm_term, utm_content = excluded.utm_content`,
		[]any{w.Owner, link.FoldCase(p.Name), p.Name, p.Source, p.Medium, p.Campaign, p.Term, p.Content}); err != nil {
		return err
	}
	return s.checkRows(utm.MaxPresets, utm.ErrTooManyPresets, `utm_presets WHERE owner = ?`, w.Owner)
}

func (s executor) deletePreset(w utm.DeletePreset) error {
	n, err := s.exec(`DELETE FROM utm_presets WHERE owner = ? AND name_key = ?`, w.Owner, link.FoldCase(w.Name))
	return unlessChanged(n, err, utm.ErrPresetNotFound)
}
