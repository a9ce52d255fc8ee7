package dashboard

import (
	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

var errNoPublicForm = fault.RouteNotFound.New("this server shortens links only for those who are signed in")

type publicForm struct {
	Form    *form
	Created *sealedSecret
}

func publicPage(v *viewContext) (*view, error) {
	if v.Links.AnonymousLimit == 0 {
		return nil, errNoPublicForm
	}
	data := publicForm{v.form("shorten", nil), v.takeSecret()}
	return &view{Template: "public", Title: "Shorten a link", Data: data}, nil
}

// shortenAnonymously passes the new link on as a secret, since an anonymous user could not look it up again.
func shortenAnonymously(v *viewContext) error {
	if v.Links.AnonymousLimit == 0 {
		return errNoPublicForm
	}
	made, err := v.shorten(link.Draft{Fields: link.Fields{URL: new(v.PostFormValue("url"))}})
	if err == nil {
		v.showSecret("Your link is ready", secret{
			Text: "Keep it, since it is shown only now. " + v.Lifetime(made), Value: v.Links.Domains.ShortURL(made),
		})
	}
	return err
}
