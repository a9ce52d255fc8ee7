package dashboard

import (
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

// tagsPageSize is larger than pageSize, since a tag takes only one short line.
const tagsPageSize = 50

type tagList struct {
	listPage[link.TagCount]

	Search *form
	// Rename is the form that takes the place of the tag that the URL names under "rename".
	Rename    *form
	LoadError string
}

func tagsPage(v *viewContext) (*view, error) {
	list := tagList{Search: v.form("search", v.URL.Query())}
	list.Rename = v.form("rename", formValues("name", v.Query("rename")))
	var err error
	list.Items, list.Next, err = v.Links.Tags(v.Context(), v.Caller,
		link.TagQuery{Search: v.Query("q"), User: v.Query("user"), Cursor: v.Query("cursor"), Limit: tagsPageSize})
	list.LoadError = v.partError(err)
	return &view{Template: "tags", Title: "Tags", Section: "links", Data: list, Parts: []string{"list"}}, nil
}

func renameTag(v *viewContext) error {
	c := link.BulkChange{Action: link.ReplaceTag, Tag: v.PostFormValue("tag"), NewTag: v.PostFormValue("name")}
	if err := c.Check(); err != nil {
		return fault.RenameField(err, "new_tag", "name")
	}
	others, err := v.Links.List(v.Context(), v.Caller,
		link.Query{User: v.Query("user"), Tags: []string{c.NewTag}, Limit: 1})
	if err != nil {
		return err
	}
	if link.FoldCase(c.Tag) == link.FoldCase(c.NewTag) || len(others.Links) == 0 && !v.hasShares(c.NewTag) {
		return v.changeTag(c, "Renamed "+c.Tag+" to "+c.NewTag)
	}
	text := "Some links have the tag " + c.NewTag + " already. Those with " + c.Tag + " will join them."
	if len(others.Links) == 0 {
		text = "The tag " + c.NewTag + " has a shared report. That stops opening, so that it does not show these links."
	} else if v.hasShares(c.Tag, c.NewTag) {
		text += " The shared reports of both tags stop opening, so that neither shows the other’s links."
	}
	if err := v.confirm("Merge "+c.Tag+" into "+c.NewTag+"?", text, "Merge"); err != nil {
		return err
	}
	return v.changeTag(c, "Merged "+c.Tag+" into "+c.NewTag)
}

func removeTag(v *viewContext) error {
	tag := v.PostFormValue("tag")
	if err := v.confirm("Remove the tag "+truncate(link.MaxTagLength, tag)+"?",
		"It is taken off every link that has it. The links stay.", "Remove the tag"); err != nil {
		return err
	}
	return v.changeTag(link.BulkChange{Action: link.RemoveTag, Tag: tag}, "Removed "+tag)
}

// changeTag changes the links of a tag, and says what it did to how many. It leaves many links to a job.
func (v *viewContext) changeTag(c link.BulkChange, did string) error {
	r, j, err := v.BulkChanges.ChangeTag(v.Context(), v.Caller, v.Query("user"), c)
	if err != nil {
		return err
	}
	if j != nil {
		return v.redirectAfter(nil, jobPath(j.ID), "")
	}
	next, text := withQuery(v.URL.Path, v.URL.Query(), "rename", ""), did+" on "+plural("link", r.Changed)+"."
	if r.Changed == 0 {
		text = "Nothing was changed."
	}
	if v.UndoID = r.UndoID; r.Failed > 0 {
		return v.redirectWithWarning(next, text+" "+strings.Join(describeFailures(&r), " "))
	}
	return v.redirectAfter(nil, next, text)
}
