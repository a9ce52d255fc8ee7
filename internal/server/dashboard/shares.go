package dashboard

import (
	"cmp"
	"fmt"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/optional"
	"shortlist/internal/link"
	"shortlist/internal/share"
)

// shownShare is a share with what the list says about it.
type shownShare struct {
	share.Share

	URL, Name string
	State     share.State
}

type shareList struct {
	listPage[shownShare]

	Created *shownShare // by the form, just now
}

func (v *viewContext) shownShare(s *share.Share) shownShare {
	name := cmp.Or(s.Tag, "A link")
	if s.Link != nil {
		name = withoutScheme(v.Links.Domains.ShortURL(s.Link))
	}
	return shownShare{*s, v.Shares.URL(s), name, s.State(v.Now)}
}

// ShareURL leads to the form that shares the report on a link, or if that is nil, on the tag in the page's URL.
func (v *viewContext) ShareURL(l *link.Link) string {
	if l != nil {
		return v.PageURL("shares", "code", v.Links.Domains.ShortURL(l))
	}
	return v.PageURL("shares", "tag", v.Query("tag"))
}

func sharesPage(v *viewContext) (*view, error) {
	shares, next, err := v.Shares.List(v.Context(), v.Caller, share.Subject{}, v.Query("cursor"), pageSize)
	var list shareList
	list.Form, list.Next = v.form("create", formValues("tag", v.Query("tag"), "code", v.Query("code"))), next
	for i := range shares {
		shown := v.shownShare(&shares[i])
		if list.Items = append(list.Items, shown); formatNumber(shown.ID) == v.Query("made") && !v.Posted() {
			list.Created = &shown
		}
	}
	return &view{Template: "shares", Title: "Shared reports", Section: "stats", Data: list}, err
}

func createShare(v *viewContext) error {
	in := v.input(nil)
	ref := v.Links.Domains.RefTo("", strings.TrimSpace(v.PostFormValue("code")))
	d := share.Draft{
		Subject: share.Subject{Tag: v.PostFormValue("tag"), Domain: ref.Domain, Code: ref.Key},
		Title:   v.PostFormValue("title"), Password: v.PostFormValue("password"),
		ExpiresAt: optional.Value(in.time("expires_at")),
	}
	if in.err != nil {
		return in.err
	}
	made, err := v.Shares.Create(v.Context(), v.Caller, d)
	if d.Code != "" && (fault.Is(err, fault.NotFound) || err != nil && fault.From(err).Field == "domain") {
		return fault.LinkNotFound.Field("code", "is no link of yours")
	} else if err != nil {
		return err
	}
	_ = v.enterWorkspaceOf(made.Owner) // a link may be in another one; the share is made either way
	next := v.PagePath("shares", "made", formatNumber(made.ID))
	if made.Tag != "" {
		tagged, err := v.Links.List(v.Context(), v.Caller, link.Query{Tags: []string{made.Tag}, Limit: 1})
		if err == nil && len(tagged.Links) == 0 {
			return v.redirectWithWarning(next, "No link here has the tag "+made.Tag+" yet, so the report is empty for now.")
		}
	}
	return v.redirectAfter(nil, next, "")
}

func revokeShare(v *viewContext) error {
	id, err := v.postedID()
	if err != nil {
		return err
	}
	s, err := v.Shares.Get(v.Context(), v.Caller, id)
	if err != nil {
		return err
	}
	name := truncate(60, cmp.Or(s.Title, v.shownShare(&s).Name))
	if err := v.confirm(fmt.Sprintf("Revoke the share of %s?", name),
		"Its address stops working at once, and for good.", "Revoke the share"); err != nil {
		return err
	}
	return v.redirectAfter(v.Shares.Revoke(v.Context(), v.Caller, id), v.PagePath("shares"), "Revoked.")
}

// hasShares reports whether any of some tags has a share that opens.
func (v *viewContext) hasShares(tags ...string) bool {
	for _, tag := range tags {
		shares, _, _ := v.Shares.List(v.Context(), v.Caller, share.Subject{Tag: tag}, "", link.MaxPage) // for a warning
		for i := range shares {
			if shares[i].State(v.Now) == share.Active {
				return true
			}
		}
	}
	return false
}
