package utm

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/unit"
	"shortlist/internal/link"
)

// Bounds on a workspace's presets. Lengths are in characters.
const (
	MaxPresets     = 200
	MaxNameLength  = 50
	MaxValueLength = 200
)

var (
	// ErrPresetNotFound refuses a name that none of the workspace's presets has.
	ErrPresetNotFound = fault.PresetNotFound.New("there is no such UTM preset in this workspace")
	// ErrTooManyPresets refuses a preset past MaxPresets.
	ErrTooManyPresets = fault.LimitReached.New("a workspace can have %d UTM presets; delete some first", MaxPresets)
)

// Preset is some UTM values under a name, usually that of a channel. A link keeps no tie to the preset that made it.
type Preset struct {
	Name                                    string // compared in link.FoldCase
	Source, Medium, Campaign, Term, Content string
}

// Values returns the preset's values, in the order of Names.
func (p *Preset) Values() [len(Names)]*string {
	return [...]*string{&p.Source, &p.Medium, &p.Campaign, &p.Term, &p.Content}
}

// String lists the values that the preset has.
func (p *Preset) String() string {
	var list []string
	for i, value := range p.Values() {
		if *value != "" {
			list = append(list, strings.TrimPrefix(Names[i], "utm_")+": "+*value)
		}
	}
	return strings.Join(list, "; ")
}

// Store keeps presets.
type Store interface {
	unit.Committer
	// UTMPresets returns all of a workspace's presets, in the order of their names.
	UTMPresets(ctx context.Context, owner int64) ([]Preset, error)
}

// SavePreset is the write that adds a preset, or replaces the one with its name. It is refused with ErrTooManyPresets.
type SavePreset struct {
	Owner  int64
	Preset Preset
}

// DeletePreset is the write that deletes a preset. It is refused with ErrPresetNotFound.
type DeletePreset struct {
	Owner int64
	Name  string
}

// Service manages presets, and makes links with them.
type Service struct {
	Store Store
	Links *link.Service
}

// Presets returns those of the caller's workspace, in the order of their names.
func (s *Service) Presets(ctx context.Context, caller account.Caller) ([]Preset, error) {
	if err := caller.RequireOneWorkspace(); err != nil {
		return nil, err
	}
	return s.PresetsOf(ctx, caller, caller.Workspace())
}

// PresetsOf is Presets for the workspace that owns a link.
func (s *Service) PresetsOf(ctx context.Context, caller account.Caller, workspace int64) ([]Preset, error) {
	if err := caller.RequireIn(workspace, account.ReadLinks, account.ErrWorkspaceNotFound); err != nil {
		return nil, err
	}
	return s.Store.UTMPresets(ctx, workspace)
}

// Find returns the preset with a name. Its error is about the field that gave the name.
func Find(presets []Preset, field, name string) (Preset, error) {
	key := link.FoldCase(strings.TrimSpace(name))
	if i := slices.IndexFunc(presets, func(p Preset) bool { return link.FoldCase(p.Name) == key }); i >= 0 {
		return presets[i], nil
	}
	return Preset{}, fault.InvalidValue.Field(field, "has %.60q, which is no UTM preset of this workspace", name)
}

// Save adds a preset to the caller's workspace, or replaces the one with its name. It returns the preset as stored.
func (s *Service) Save(ctx context.Context, caller account.Caller, p Preset) (Preset, error) {
	err := cmp.Or(caller.RequireHere(account.WriteLinks), trimName(&p.Name))
	for i, value := range p.Values() {
		err = cmp.Or(err, trimText(Names[i], value, MaxValueLength))
	}
	if err == nil && p.String() == "" {
		err = fault.Required.Field("utm_source", "is required, unless the preset has another value")
	}
	if err != nil {
		return p, err
	}
	return p, s.Store.Commit(ctx, caller.NamedWorkspace().Addition(), SavePreset{caller.Workspace(), p},
		caller.Audit(s.Links.Now(), "utm_preset.save", p.Name, p.String()))
}

// Delete deletes a preset of the caller's workspace. The links that were made with it stay as they are.
func (s *Service) Delete(ctx context.Context, caller account.Caller, name string) error {
	if err := cmp.Or(caller.RequireHere(account.WriteLinks), trimName(&name)); err != nil {
		return err
	}
	return s.Store.Commit(ctx, DeletePreset{caller.Workspace(), name},
		caller.Audit(s.Links.Now(), "utm_preset.delete", name, ""))
}

func trimName(name *string) error {
	if err := trimText("name", name, MaxNameLength); err != nil || link.FoldCase(*name) != "" {
		return err
	}
	return fault.Required.Field("name", "is required")
}

// trimText trims a text, and refuses one that is not a short line.
func trimText(field string, text *string, maxLength int) error {
	if *text = strings.TrimSpace(*text); strings.ContainsFunc(*text, unicode.IsControl) {
		return fault.InvalidValue.Field(field, "cannot have a line break or another control character")
	}
	return link.CheckText(field, *text, maxLength)
}
