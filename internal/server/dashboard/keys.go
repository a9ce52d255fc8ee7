package dashboard

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"shortlist/internal/account"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
	"shortlist/internal/server/api"
	"shortlist/internal/server/yourls"
)

type shownKey struct {
	account.Key

	OwnerName string
	Usages    []account.Usage
	Expired   bool
}

// keysView is a page about the user's keys, or about those of the page's workspace.
func keysView(forWorkspace bool, template, title string, data any) *view {
	if forWorkspace {
		return teamView(template, title, data)
	}
	return settingsView(template, title, data)
}

func workspaceKeysPage(v *viewContext) (*view, error) {
	if _, err := v.team(account.Owner); err != nil {
		return nil, err
	}
	return keysPage(v)
}

func keysPage(v *viewContext) (*view, error) {
	keys, next, err := v.Accounts.Keys(v.Context(), v.Caller, v.Query("user"), v.Query("cursor"), pageSize)
	list := listPage[shownKey]{v.form("create", formValues("user", v.Query("user"))), make([]shownKey, len(keys)), next}
	for i := 0; i < len(keys) && err == nil; i++ {
		k := &keys[i]
		owner, ownerErr := v.keyOwner(k)
		usages, usageErr := v.Accounts.Usages(v.Context(), k)
		expired := !k.ExpiresAt.IsZero() && !v.Now.Before(k.ExpiresAt)
		list.Items[i], err = shownKey{*k, owner, usages, expired}, cmp.Or(ownerErr, usageErr)
	}
	return keysView(v.Caller.InSharedWorkspace(), "keys", "API keys", list), err
}

func (v *viewContext) keyOwner(k *account.Key) (string, error) {
	if !k.ForWorkspace {
		return v.Accounts.Email(v.Context(), k.Owner)
	}
	w, err := v.Accounts.WorkspaceByID(v.Context(), k.Owner)
	return "the workspace " + w.Slug, err
}

func createKey(v *viewContext) error {
	in := v.input(nil)
	f := account.KeyFields{Name: in.text("name"), Scopes: new(v.PostForm["scopes"]), YOURLS: v.PostForm.Has("yourls")}
	f.ExpiresAt = parseField(in, "expires_at", "a length of time", func(text string) (time.Time, error) {
		life, err := duration.Parse(text)
		return v.Now.Add(life), err
	})
	if creates := in.number("quota.creates"); creates != nil {
		f.Creates, f.Per = &creates, in.text("quota.per")
	}
	if redirects := in.number("quota.redirects"); redirects != nil {
		f.Redirects, f.Per = &redirects, in.text("quota.per")
	}
	if in.err != nil {
		return in.err
	}
	_, key, err := v.Accounts.CreateKey(v.Context(), v.Caller, strings.TrimSpace(v.PostFormValue("user")), f)
	if err == nil {
		example := api.ExampleCommand
		if f.YOURLS {
			example = yourls.ExampleCommand
		}
		v.showSecret("Your new API key", secret{
			Text: "Copy it now: it is shown only once.", Value: key, Example: example(v.Links.Domains.BaseURL(), key),
		})
	}
	return err
}

// postedID reads the ID of the thing that the pressed button is for.
func (v *viewContext) postedID() (int64, error) {
	id, err := parseNumber(v.PostFormValue("id"))
	if err != nil {
		return 0, fault.InvalidValue.Field("id", "must be a number")
	}
	return id, nil
}

func revokeKey(v *viewContext) error {
	id, err := v.postedID()
	if err != nil {
		return err
	}
	k, err := v.Accounts.Key(v.Context(), v.Caller, id)
	if err != nil {
		return err
	}
	descendants, err := v.Accounts.CountDescendants(v.Context(), v.Caller, id)
	if err != nil {
		return err
	}
	teamKeys, err := v.Accounts.WorkspaceKeysRevokedWith(v.Context(), v.Caller, &k)
	if err != nil {
		return err
	}
	q := confirmation{Text: "Programs that use this key stop working at once. Its links go on.", Button: "Revoke the key"}
	if descendants > 0 {
		q.Text += fmt.Sprintf(" The keys that it has made (%d) are revoked too.", descendants)
		q.Option = "Keep the keys that it has made, since it has not leaked"
	}
	for _, key := range teamKeys {
		q.Text += fmt.Sprintf(" That includes “%s” of the workspace %s.", cmp.Or(key.Name, key.Hint+"…"), key.Workspace)
	}
	name := cmp.Or(k.Name, k.Hint+"…")
	if err := v.confirmWith("Revoke "+name+"?", q); err != nil {
		return err
	}
	return v.reloadAfter(v.Accounts.RevokeKey(v.Context(), v.Caller, id, v.PostForm.Has(optionField)), "Revoked "+name+".")
}
