package dashboard

import (
	"strings"
	"unicode"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/paging"
	"shortlist/internal/link/moderation"
)

// reportRows is how many abuse reports a page shows. It is small, since each can be long.
const reportRows = 10

func blocklistPage(v *viewContext) (_ *view, err error) {
	cursor := v.Query("cursor")
	if from := strings.ToLower(strings.TrimSpace(v.Query("from"))); from != "" && cursor == "" {
		cursor = paging.From(from)
	}
	list := &listPage[moderation.Block]{Form: v.form("block", formValues("domains", v.Query("add")))}
	list.Items, list.Next, err = v.Blocklist.List(v.Context(), v.Caller, cursor, pageSize)
	return settingsView("blocklist", "Blocklist", list), err
}

func block(v *viewContext) error {
	domains := strings.FieldsFunc(v.PostFormValue("domains"), func(r rune) bool { return unicode.IsSpace(r) || r == ',' })
	if len(domains) == 0 {
		return fault.Required.Field("domains", "is required")
	}
	added, err := v.Blocklist.Add(v.Context(), v.Caller, domains)
	return v.redirectAfter(err, "/-/blocklist", "Blocked "+plural("new domain", int64(added))+".")
}

func unblock(v *viewContext) error {
	domain := v.PostFormValue("domain")
	if err := v.Blocklist.Remove(v.Context(), v.Caller, domain); err != nil {
		return err
	}
	notice := "Took " + domain + " off the blocklist."
	above, err := v.Blocklist.BlockedBy(v.Context(), v.Caller, domain)
	if above != "" {
		return v.reloadWithWarning(notice + " Links to it are still blocked, because " + above + " is.")
	}
	return v.reloadAfter(err, notice)
}

// outcomeWords finish the sentence "When the report was closed, …".
var outcomeWords = map[moderation.Outcome]string{
	moderation.LinkDeleted:   "the link had been deleted",
	moderation.LinkDisabled:  "the link had been turned off",
	moderation.DomainBlocked: "its domain had been blocked",
	moderation.OwnerDisabled: "its owner had been disabled",
	moderation.NoAction:      "nothing had been done to the link",
}

// OutcomeWords returns an outcome as part of a sentence.
func (*viewContext) OutcomeWords(o moderation.Outcome) string { return outcomeWords[o] }

func reportsPage(v *viewContext) (_ *view, err error) {
	list, closed := &listPage[moderation.AbuseReport]{}, v.Query("state") == "closed"
	list.Items, list.Next, err = v.AbuseReports.List(v.Context(), v.Caller, closed, v.Query("cursor"), reportRows)
	return settingsView("reports", "Reports", list), err
}

func closeReport(v *viewContext) error {
	id, err := v.postedID()
	if err != nil {
		return err
	}
	outcome, err := v.AbuseReports.Close(v.Context(), v.Caller, id, v.PostFormValue("note"))
	return v.reloadAfter(err, "The report is closed, and notes that "+outcomeWords[outcome]+".")
}
