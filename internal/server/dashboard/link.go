package dashboard

import (
	"cmp"
	"mime"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/qr"
	"shortlist/internal/link"
)

// qrSize is in pixels: about 9 cm at the usual resolution of print.
const qrSize = 1024

// link returns the link that the page is about.
func (v *viewContext) link() (*link.Link, error) {
	l, err := v.Links.Get(v.Context(), v.Caller, v.Query("domain"), v.PathValue("code"))
	return &l, err
}

func linkView(template, what string, l *link.Link, data any) *view {
	return &view{Template: template, Title: what + l.Code, Section: "links", Data: data}
}

func editPage(v *viewContext) (*view, error) {
	l, err := v.link()
	return linkView("edit", "Edit ", l, v.linkForm("edit", l)), err
}

func editLink(v *viewContext) error {
	l, err := v.link()
	if err == nil {
		err = v.mergeEdits(v.linkValues(l))
	}
	if err != nil || v.editRules() {
		return err
	}
	in := v.input(v.linkValues(l))
	in.zone = v.formZone(l)
	fields, err := in.linkFields(l.URL)
	if err == nil {
		_, err = v.Links.Edit(v.Context(), v.Caller, l.Domain, l.Code, fields)
	}
	return v.saved(err, in)
}

// reviveLink gives an expired link the lifetime of a new one.
func reviveLink(v *viewContext) error {
	l, err := v.linkAt(v.PostFormValue("link"))
	if err != nil {
		return err
	}
	life := "never expires"
	if ttl := v.Links.DefaultTTL; ttl > 0 {
		life = "expires in " + roughDuration(ttl) + " unless it is clicked"
	}
	_, err = v.Links.Edit(v.Context(), v.Caller, l.Domain, l.Code, link.Fields{Renews: new(true)})
	return v.reloadAfter(err, l.Code+" is revived, and "+life+".")
}

func qrPage(v *viewContext) (*view, error) {
	l, err := v.link()
	return linkView("qr", "QR code of ", l, l), err
}

func qrPicture(v *viewContext) (*view, error) {
	l, err := v.link()
	format := v.PathValue("format")
	if err != nil || format != "png" && format != "svg" {
		return nil, cmp.Or[error](err, fault.RouteNotFound.New("a QR code comes as png or svg"))
	}
	picture, contentType, err := qr.Draw(v.Links.Domains.ShortURL(l), format, qrSize)
	if err == nil {
		v.Out.Header().Set("Content-Disposition",
			mime.FormatMediaType("attachment", map[string]string{"filename": l.Code + "." + format}))
		sendFile(v.Out, contentType, picture)
	}
	return nil, err
}
