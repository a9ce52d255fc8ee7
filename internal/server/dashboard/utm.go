package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/optional"
	"shortlist/internal/link"
	"shortlist/internal/link/utm"
)

// presetField is the choice of a preset in the form that creates or edits a link.
const presetField = "utm_preset"

// destination puts a link's URL together from the form's fields, or returns nil if none of them has changed. A UTM
// parameter that the user has left alone keeps its spelling and its place, unless the new destination has its own.
func (in *input) destination(before string) (changed *string) {
	if changed = in.text("url"); changed != nil {
		if *changed = strings.TrimSpace(*changed); *changed == "" {
			return changed
		}
		*changed = utm.Carry(before, *changed)
	}
	for _, name := range utm.Names {
		if address, value := *cmp.Or(changed, &before), in.text(name); value != nil && address != "" {
			changed = new(utm.With(address, name, strings.TrimSpace(*value), in.posted.Get(link.Template.Name) != ""))
		}
	}
	return changed
}

// utmPresets returns those of the page's workspace.
func (v *viewContext) utmPresets() ([]utm.Preset, error) {
	if v.Workspace.All() {
		return nil, nil
	}
	return v.UTM.PresetsOf(v.Context(), v.Caller, v.Workspace.ID)
}

// PresetField returns the choice of a preset, or nil if there is none to choose.
func (f *linkForm) PresetField() *field {
	presets, _ := f.presets() // the form is of use without them
	shown := f.Field(presetField, "Preset")
	if len(presets) == 0 && shown.Error == "" {
		return nil
	}
	shown.Type, shown.Options = "select", append([]option{{"", "None"}}, presetOptions(presets)...)
	shown.Hint = "Its values go in the fields that you leave as they are."
	return shown
}

func presetOptions(presets []utm.Preset) (options []option) {
	for _, p := range presets {
		options = append(options, option{p.Name, p.Name})
	}
	return options
}

// applyPreset puts the values of the chosen preset in the posted form, except where the user has typed their own.
func (v *viewContext) applyPreset(initial url.Values) error {
	name := v.PostFormValue(presetField)
	if name == "" {
		return nil
	}
	presets, err := v.utmPresets()
	chosen, missing := utm.Find(presets, presetField, name)
	if err = cmp.Or(err, missing); err != nil {
		return err
	}
	for i, value := range chosen.Values() {
		if field := utm.Names[i]; *value != "" && v.PostForm.Get(field) == initial.Get(field) {
			v.PostForm.Set(field, *value)
		}
	}
	v.PostForm.Del(presetField) // if the form is shown again, the fields have its values
	return nil
}

// channelsData is the page that makes one link for each channel, and manages the presets.
type channelsData struct {
	Form    *linkForm
	Created []*link.Link // by the form, just now
	Presets []utm.Preset
	// Preset is the form that saves one. It begins with the preset that the URL names under "edit", if any.
	Preset *form
}

// PresetsField returns the presets as a choice of channels.
func (d *channelsData) PresetsField() *field {
	shown := d.Form.Field("presets", "Channels")
	shown.Type, shown.Options = "checkboxes", presetOptions(d.Presets)
	return shown
}

func channelsPage(v *viewContext) (*view, error) {
	presets, err := v.utmPresets()
	edited, _ := utm.Find(presets, "edit", v.Query("edit")) // without one, the form is empty
	values := formValues("name", edited.Name)
	for i, value := range edited.Values() {
		values.Set(utm.Names[i], *value)
	}
	data := &channelsData{Form: v.linkForm("channels", nil), Presets: presets, Preset: v.form("save", values)}
	var ids []int64
	for _, text := range strings.SplitN(v.Query("made"), ".", utm.MaxChannels+1) {
		if id, err := parseNumber(text); err == nil && !v.Posted() {
			ids = append(ids, id)
		}
	}
	for some := range slices.Chunk(ids, link.ReadChunkSize) {
		links, readErr := v.Links.ByID(v.Context(), v.Caller, some)
		for _, id := range some {
			if l := links[id]; l != nil { // a whole link may be large
				shown := &link.Link{Domain: l.Domain, Code: l.Code, Title: l.Title, Tags: l.Tags}
				data.Created = append(data.Created, shown)
			}
		}
		err = cmp.Or(err, readErr)
	}
	return &view{Template: "channels", Title: "Channels", Section: "links", Data: data}, err
}

// CreatedAsText returns a line for each link that the form has made, to copy them all at once.
func (v *viewContext) CreatedAsText(links []*link.Link) string {
	var text strings.Builder
	for _, l := range links {
		fmt.Fprintln(&text, v.Links.Domains.ShortURL(l))
	}
	return text.String()
}

func createChannelLinks(v *viewContext) error {
	in := v.input(v.linkValues(nil))
	sources := in.list("sources")
	fields, err := in.linkFields("")
	if err != nil {
		return err
	}
	outcome, err := v.UTM.CreateLinks(v.Context(), v.Caller, utm.Campaign{
		Link: v.linkDraft(fields), Presets: v.PostForm["presets"], Sources: optional.Value(sources),
		Name: v.PostFormValue("utm_campaign"),
	}, "")
	ids := make([]string, len(outcome.Results))
	for i, r := range outcome.Results {
		ids[i] = formatNumber(r.Link.ID)
	}
	return v.redirectAfter(err, v.PagePath("channels", "made", strings.Join(ids, ".")), "")
}

func savePreset(v *viewContext) error {
	p := utm.Preset{Name: v.PostFormValue("name")}
	for i, value := range p.Values() {
		*value = v.PostFormValue(utm.Names[i])
	}
	presets, err := v.UTM.Presets(v.Context(), v.Caller)
	if err != nil {
		return err
	}
	if same, missing := utm.Find(presets, "name", p.Name); missing == nil && same.Name != v.Query("edit") {
		return fault.StateConflict.Field("name", "is that of another preset; edit that one, or choose another name")
	}
	p, err = v.UTM.Save(v.Context(), v.Caller, p)
	return v.redirectAfter(err, v.PagePath("channels"), "Saved the preset "+p.Name+".")
}

func deletePreset(v *viewContext) error {
	name := truncate(utm.MaxNameLength, v.PostFormValue("name"))
	if err := v.confirm("Delete the preset "+name+"?", "The links that were made with it stay as they are.",
		"Delete the preset"); err != nil {
		return err
	}
	return v.redirectAfter(v.UTM.Delete(v.Context(), v.Caller, v.PostFormValue("name")), v.PagePath("channels"),
		"Deleted the preset "+name+".")
}
