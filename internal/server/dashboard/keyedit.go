package dashboard

import (
	"cmp"
	"net/url"
	"slices"

	"shortlist/internal/account"
	"shortlist/internal/lib/duration"
	"shortlist/internal/lib/fault"
)

func (v *viewContext) key() (account.Key, error) {
	id, err := parseNumber(v.PathValue("id"))
	if err != nil {
		return account.Key{}, fault.KeyNotFound.New("there is no such key")
	}
	k, err := v.Accounts.Key(v.Context(), v.Caller, id)
	if err == nil && k.ForWorkspace {
		err = v.enterWorkspaceOf(k.Owner)
	}
	return k, err
}

// keysPath returns the path of the list that has a key.
func (v *viewContext) keysPath(k *account.Key) string {
	if k.ForWorkspace {
		return teamPath(v.Workspace.Slug) + "/keys"
	}
	return v.PagePath("keys")
}

func (v *viewContext) keyValues(k *account.Key) url.Values {
	values := formValues("name", k.Name,
		"quota.creates", formatLimit(k.Quota.Creates), "quota.redirects", formatLimit(k.Quota.Redirects))
	if values["scopes"] = k.Scopes.Names(); !k.ExpiresAt.IsZero() {
		values.Set("expires_at", k.ExpiresAt.In(v.Now.Location()).Format(inputTimeLayout))
	}
	if k.Quota.Per != 0 {
		values.Set("quota.per", duration.Format(k.Quota.Per))
	}
	return values
}

func keyPage(v *viewContext) (*view, error) {
	k, err := v.key()
	return keysView(k.ForWorkspace, "key", cmp.Or(k.Name, "Unnamed key"), struct {
		Key  account.Key
		Form *form
		List string
	}{k, v.form("edit", v.keyValues(&k)), v.Site.Path + v.keysPath(&k)}), err
}

func editKey(v *viewContext) error {
	k, err := v.key()
	if err == nil {
		err = v.mergeEdits(v.keyValues(&k))
	}
	if err != nil {
		return err
	}
	in, list := v.input(v.keyValues(&k)), v.keysPath(&k)
	f := account.KeyFields{
		Name: in.text("name"), ExpiresAt: in.time("expires_at"),
		Creates: in.limit("quota.creates"), Redirects: in.limit("quota.redirects"), Per: in.text("quota.per"),
	}
	if scopes := v.PostForm["scopes"]; !slices.Equal(scopes, k.Scopes.Names()) {
		f.Scopes = &scopes
	}
	if in.err != nil || f == (account.KeyFields{}) {
		return v.redirectAfter(in.err, list, "Nothing was changed.")
	}
	k, err = v.Accounts.EditKey(v.Context(), v.Caller, k.ID, f)
	notice := "Saved."
	if f.Scopes != nil && k.Scopes == 0 && k.ForWorkspace {
		notice += " The key can now do all that an editor can."
	} else if f.Scopes != nil && k.Scopes == 0 {
		notice += " The key can now do all that its user can."
	}
	return v.redirectAfter(err, list, notice)
}
