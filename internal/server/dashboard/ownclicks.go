package dashboard

import (
	"net/netip"
	"net/url"
	"strings"
	"unicode"
)

// This file has the two ways to keep a workspace's own clicks out of its statistics.

func resetStatistics(v *viewContext) error {
	l, err := v.Links.GetForReset(v.Context(), v.Caller, v.Query("domain"), v.PathValue("code"))
	if err == nil {
		err = v.enterWorkspaceOf(l.Owner)
	}
	if err != nil {
		return err
	}
	if err := v.confirm("Reset the statistics of "+l.Code+"?", "Its clicks and conversions are deleted, and leave the "+
		"workspace's totals too. The link goes on working. This cannot be undone.", "Reset the statistics"); err != nil {
		return err
	}
	return v.reloadAfter(v.Statistics.Reset(v.Context(), v.Caller, l.Domain, l.Code),
		"The statistics of "+l.Code+" start afresh.")
}

type excludedNetworks struct {
	Form     *form
	Networks []netip.Prefix
	// Mine is the network of the user's present address, and MineIsExcluded whether that address is left out.
	Mine           netip.Prefix
	MineIsExcluded bool
}

// networkValues returns what the form holds at first. It separates by commas, since mergeEdits ignores line breaks.
func networkValues(networks []netip.Prefix) url.Values {
	texts := make([]string, len(networks))
	for i, network := range networks {
		texts[i] = network.String()
	}
	return formValues("networks", strings.Join(texts, ", "))
}

func excludedNetworksPage(v *viewContext) (*view, error) {
	page := &view{Template: "excluded-networks", Title: "Your own clicks", Section: "stats"}
	if v.Workspace.All() {
		return page, nil
	}
	networks, err := v.Accounts.ExcludedNetworks(v.Context(), v.Caller)
	// A device on IPv6 keeps changing the second half of its address.
	mine, _ := v.From.Prefix(min(v.From.BitLen(), 64))
	page.Data = excludedNetworks{
		v.form("edit", networkValues(networks)), networks, mine, v.Accounts.Excludes(v.Caller.Workspace(), v.From),
	}
	return page, err
}

func editExcludedNetworks(v *viewContext) error {
	typed := func() []string {
		text := strings.Join(v.PostForm["networks"], ",") // the button that adds the user's address has the same name
		return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == ',' })
	}
	v.PostForm.Set("networks", strings.Join(typed(), ", "))
	networks, err := v.Accounts.ExcludedNetworks(v.Context(), v.Caller)
	if err == nil && v.IsOwner() {
		err = v.mergeEdits(networkValues(networks))
	}
	if err == nil {
		_, err = v.Accounts.SetExcludedNetworks(v.Context(), v.Caller, typed())
	}
	return v.reloadAfter(err, "Saved.")
}
