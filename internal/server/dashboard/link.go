package dashboard

import (
	"slices"

	"shortlist/internal/link"
)

// link returns the link that the page is about, and puts the page in its workspace.
func (v *viewContext) link() (*link.Link, error) {
	l, err := v.Links.Get(v.Context(), v.Caller, v.Query("domain"), v.PathValue("code"))
	if err == nil {
		err = v.enterWorkspaceOf(l.Owner)
	}
	return &l, err
}

func linkView(template, what string, l *link.Link, data any) *view {
	return &view{Template: template, Title: what + l.Code, Section: "links", Data: data}
}

func editPage(v *viewContext) (*view, error) {
	l, err := v.link()
	what := "Edit "
	if !v.MayEdit() {
		what = "Details of "
	}
	return linkView("edit", what, l, v.linkForm("edit", l)), err
}

func editLink(v *viewContext) error {
	l, err := v.link()
	if err == nil {
		err = v.mergeEdits(v.linkValues(l))
	}
	if err != nil || v.editRules() {
		return err
	}
	if err := v.applyPreset(v.linkValues(l)); err != nil {
		return err
	}
	in := v.input(v.linkValues(l))
	in.zone = v.formZone(l)
	fields, err := in.linkFields(l.URL)
	if err != nil || !in.changed {
		return v.saved(err, in)
	}
	edited, err := v.Links.Edit(v.Context(), v.Caller, l.Domain, l.Code, fields)
	if err != nil {
		return err
	}
	if edited.Visibility() != l.Visibility() && fields.Private == nil {
		return v.reloadWithState(&edited, "Saved. The link is now private, since you have named who can open it.")
	}
	return v.reloadWithState(&edited, "Saved.")
}

// reviveLink gives an expired link the lifetime of a new one.
func reviveLink(v *viewContext) error {
	l, err := v.linkAt(v.PostFormValue("link"))
	if err != nil {
		return err
	}
	if !slices.Contains(v.Links.Obstacles(&l), link.PastExpiry) { // it has got a new expiry since the page was opened
		return v.reloadWithWarning("Nothing was changed, since " + l.Code + " has not expired. " + v.Lifetime(&l))
	}
	if l, err = v.Links.Edit(v.Context(), v.Caller, l.Domain, l.Code, link.Fields{Renews: new(true)}); err != nil {
		return err
	}
	if obstacles := v.Obstacles(&l); obstacles != "" {
		return v.reloadWithWarning(l.Code + " is no longer expired. " + obstacles)
	}
	return v.reloadAfter(nil, l.Code+" is revived. "+v.Lifetime(&l))
}
