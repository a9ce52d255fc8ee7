package dashboard

import (
	"strings"

	"shortlist/internal/link"
)

const (
	binPath        = "/-/bin"
	erasureWarning = "The destination, the statistics and the history are gone for good. This cannot be undone."
)

// DeletionEffect says what deleting does to a link on this server.
func (v *viewContext) DeletionEffect() string {
	if v.Links.KeepDeleted == 0 {
		return "Visitors will get an error, and the statistics are gone. This cannot be undone; turning a link off can."
	}
	return "Visitors will get an error at once. For " + roughDuration(v.Links.KeepDeleted) +
		" you can restore a link from the bin, with its statistics."
}

// removalWarning returns what to tell a user before they confirm an action, or "" if it removes no link.
func (v *viewContext) removalWarning(action link.Action) string {
	switch action {
	case link.Delete:
		return v.DeletionEffect()
	case link.Erase:
		return erasureWarning
	default:
		return ""
	}
}

func binPage(v *viewContext) (*view, error) {
	q := v.linkQuery()
	list := linkList{Search: v.form("search", v.URL.Query()), Filtered: q.Search+q.Cursor != "" || q.Tags != nil}
	page, err := v.Links.List(v.Context(), v.Caller, q)
	if err == nil {
		list.Matches, err = v.countMatches(q, page)
	}
	list.Page, list.LoadError = page, v.partError(err)
	return &view{Template: "bin", Title: "Bin", Section: "links", Data: list, Parts: []string{"list"}}, nil
}

func restoreLink(v *viewContext) error {
	if v.PostForm.Has("displaced") {
		if err := v.confirm("Restore a link that has been replaced?", "If the newer link is still in use, this one comes "+
			"back under a random code, and keeps that. To give it its own code back, first delete the newer link.",
			"Restore"); err != nil {
			return err
		}
	}
	domain, code, _ := strings.Cut(v.PostFormValue("link"), "/")
	l, err := v.Links.Restore(v.Context(), v.Caller, domain, code)
	if err != nil {
		return err
	}
	text, obstacles := "Restored "+l.Code+".", v.Obstacles(&l)
	if v.PostForm.Has("displaced") && l.Code == code {
		return v.reloadWithWarning("Restored the link as " + code + ", since its former code is in use. " + obstacles)
	}
	if obstacles != "" {
		return v.reloadWithWarning(text + " " + obstacles)
	}
	return v.reloadAfter(nil, text)
}
