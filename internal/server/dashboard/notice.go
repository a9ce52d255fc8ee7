package dashboard

import (
	"encoding/base64"
	"strings"
	"time"
)

// A form that has succeeded ends in a redirect, so that reloading the next page sends nothing again. A cookie takes its
// message there. These are the suffixes of the cookies' names.
const (
	noticeCookie  = "-notice"
	warningCookie = "-warning"
)

// maxNoticeLength is in characters, and keeps the cookie under the 4 KiB that browsers take.
const maxNoticeLength = 600

// redirectAfter ends a form. If err is nil it redirects to a path, whose page shows the notice. Otherwise it returns
// err.
func (v *viewContext) redirectAfter(err error, path, notice string) error {
	if err == nil {
		v.redirectWith(noticeCookie, path, notice)
	}
	return err
}

// reloadAfter is redirectAfter for a form that returns to its own page.
func (v *viewContext) reloadAfter(err error, notice string) error {
	return v.redirectAfter(err, v.URL.RequestURI(), notice)
}

// redirectWithWarning ends a form that has done less than its user may expect. The text says what has happened, and
// what still stands in the way. Unlike a notice, it stays on the page.
func (v *viewContext) redirectWithWarning(path, text string) error {
	v.redirectWith(warningCookie, path, text)
	return nil
}

// reloadWithWarning is redirectWithWarning for a form that returns to its own page.
func (v *viewContext) reloadWithWarning(text string) error {
	return v.redirectWithWarning(v.URL.RequestURI(), text)
}

// saved is reloadAfter for a form that edits something, once all of its fields have been read.
func (v *viewContext) saved(err error, in *input) error {
	if !in.changed {
		return v.reloadAfter(err, "Nothing was changed.")
	}
	return v.reloadAfter(err, "Saved.")
}

func (v *viewContext) redirectWith(cookie, path, text string) {
	kept := base64.RawURLEncoding.EncodeToString([]byte(truncate(maxNoticeLength, text)))
	if v.UndoID != "" {
		kept += "." + v.UndoID
	}
	v.SetSiteCookie(cookie, kept, time.Minute)
	v.Redirect(path)
	v.responded = true
}

// takeNotice reads what the last form has left to say, and clears it.
func (v *viewContext) takeNotice() {
	for cookie, shown := range map[string]*string{noticeCookie: &v.Notice, warningCookie: &v.Warning} {
		if kept := v.SiteCookie(cookie); kept != "" && !v.Posted() {
			kept, v.UndoID, _ = strings.Cut(kept, ".")
			text, _ := base64.RawURLEncoding.DecodeString(kept) // a cookie that cannot be decoded shows nothing
			*shown = string(text)
			v.SetSiteCookie(cookie, "", 0)
		}
	}
}
