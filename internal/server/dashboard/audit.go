package dashboard

import "shortlist/internal/account"

type auditData struct {
	listPage[account.AuditEntry]

	Filtered  bool
	LoadError string
}

func auditPage(v *viewContext) (_ *view, err error) {
	q := account.AuditQuery{
		User: v.Query("user"), Action: v.Query("action"), Subject: v.Query("subject"),
		From: v.Query("from"), To: v.Query("to"),
	}
	data := &auditData{Filtered: q != account.AuditQuery{}}
	data.Form, q.Zone = v.form("filter", v.URL.Query()), v.Now.Location().String()
	data.Items, data.Next, err = v.Accounts.AuditLog(v.Context(), v.Caller, q, v.Query("cursor"), pageSize)
	data.LoadError = v.partError(err) // so that the filters can be corrected
	return settingsView("audit", "Audit log", data), nil
}
