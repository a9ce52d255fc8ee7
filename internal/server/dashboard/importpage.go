package dashboard

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"math"
	"net/url"
	"slices"
	"strings"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/board"
	"shortlist/internal/job"
	"shortlist/internal/transfer"
)

// maxOwnerChoices is the most users that the import form lists. With more, an administrator types the email.
const maxOwnerChoices = 200

// importTarget is what an import page fills: a user's links, or a board.
type importTarget struct {
	noun   string   // what a row becomes
	key    string   // tells this target from the others that the user can import into
	fields []string // those that a column can have
	// previewRows bounds the rows that a preview checks, since the page waits for it.
	previewRows int

	dryRun func(file io.Reader, report func(transfer.Progress) error) error
	start  func(file *upload, dryRun bool, once job.Once) (*job.Job, error)
}

// option returns one of the import's options from the posted form.
func (v *viewContext) option(name string) string { return strings.TrimSpace(v.PostFormValue(name)) }

func importLinks(v *viewContext) error {
	options := func(dryRun bool) client.ImportOptions {
		return client.ImportOptions{
			DryRun: dryRun, Map: v.option("map"), DateOrder: v.option("date_order"), Zone: v.option("zone"),
			Encoding: v.option("encoding"), Domain: v.option("domain"), Prefix: v.option("prefix"), User: v.option("user"),
		}
	}
	return v.importInto(&importTarget{
		noun: "link", key: fmt.Sprint("links of ", strings.ToLower(v.option("user")), " in ", v.Caller.Workspace()),
		fields: transfer.Fields(), previewRows: 20_000,
		dryRun: func(file io.Reader, report func(transfer.Progress) error) error {
			return v.Imports.Run(v.Context(), v.Caller, options(true), file, report)
		},
		start: func(file *upload, dryRun bool, once job.Once) (*job.Job, error) {
			return v.Imports.Start(v.Context(), v.Caller, options(dryRun), file.name, file.read(), once)
		},
	})
}

func importScores(v *viewContext) error {
	b, err := v.board()
	if err != nil {
		return err
	}
	options := func(dryRun bool) client.ScoreImportOptions {
		return client.ScoreImportOptions{
			DryRun: dryRun, Map: v.option("map"), DateOrder: v.option("date_order"), Zone: v.option("zone"),
			Encoding: v.option("encoding"), DecimalMark: v.option("decimal_mark"), Decimals: v.option("decimals"),
			SkipInvalid: v.option("skip_invalid") != "", ID: v.option("id"),
		}
	}
	return v.importInto(&importTarget{
		noun: "score", key: fmt.Sprint("board ", b.ID), fields: transfer.ScoreFields(),
		previewRows: math.MaxInt, // every row is checked before the first is counted, so a bound would save little
		dryRun: func(file io.Reader, report func(transfer.Progress) error) error {
			return v.Imports.RunScores(v.Context(), v.Caller, b.Name, options(true), file, report)
		},
		start: func(file *upload, dryRun bool, once job.Once) (*job.Job, error) {
			return v.Imports.StartScores(v.Context(), v.Caller, b.Name, options(dryRun), file.name, file.read(), once)
		},
	})
}

// importData is the data of both import pages.
type importData struct {
	Form    *form
	Preview *importPreview // nil until a file has been posted
	Board   *board.Board   // nil on the page for links
	// Owners are the other users for whom an administrator can import, unless there are too many to list.
	Owners     []string
	ManyOwners bool
}

// MaxBytes returns the size of the largest file, so that the script need not send a larger one to learn that.
func (*importData) MaxBytes() int { return maxUploadBytes }

// TooLarge says that a file is larger than MaxBytes.
func (*importData) TooLarge() string { return errorSentence(errUploadTooLarge) }

// EncodingField returns the form's list of encodings.
func (d *importData) EncodingField() *field {
	f := d.Form.Field("encoding", "Encoding")
	f.Type, f.Options = "select", append([]option{{"", "Unicode (UTF-8)"}}, encodings...)
	return f
}

// Answered reports whether the user has said anything about how to read the file.
func (d *importData) Answered() bool {
	return slices.ContainsFunc(fileAnswers, func(name string) bool { return d.Form.Value(name) != "" })
}

// NewID returns an ID under which a file's scores count again.
func (*importData) NewID() string { return rand.Text() }

// Hidden returns the fields of the form that carry its state from one preview to the next.
func (d *importData) Hidden() url.Values {
	values := url.Values{}
	for _, name := range hiddenImportFields {
		if value := d.Form.Value(name); value != "" {
			values.Set(name, value)
		}
	}
	return values
}

func (v *viewContext) importData(zone string) *importData {
	return &importData{Form: v.form(uploadForm, formValues("zone", zone)), Preview: v.imported}
}

func linkImportPage(v *viewContext) (*view, error) {
	data := v.importData(v.Now.Location().String())
	if v.Caller.Admin && v.Workspace.Slug == account.PersonalSlug {
		users, next, err := v.Accounts.Users(v.Context(), v.Caller, "", maxOwnerChoices)
		if err != nil {
			return nil, err
		}
		data.ManyOwners = next != ""
		for _, u := range users {
			if u.ID != v.Caller.User && !data.ManyOwners {
				data.Owners = append(data.Owners, u.Email)
			}
		}
	}
	title := "Import and export"
	if !v.MayCreate() {
		title = "Export"
	}
	return &view{Template: "import", Title: title, Section: "links", Data: data}, nil
}

func scoreImportPage(v *viewContext) (*view, error) {
	b, err := v.board()
	if err = cmp.Or(err, v.Caller.RequireRole(b.Owner, account.Editor, nil)); err != nil {
		return nil, err
	}
	data := v.importData(b.Zone.String())
	data.Board = &b
	return &view{Template: "import", Title: "Import scores into " + b.Name, Section: "boards", Data: data}, nil
}
