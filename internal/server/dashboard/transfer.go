package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"

	"shortlist/client"
	"shortlist/internal/job"
	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
	"shortlist/internal/server/limits"
	"shortlist/internal/server/respond"
	"shortlist/internal/transfer"
)

const (
	// maxUploadBytes is the limit of a job's input. The command shortlist link import takes larger files.
	maxUploadBytes = job.MaxInputBytes
	// previewRows bounds the rows that a preview checks, since the page waits for it.
	previewRows = 20_000
	// The most sample links, lines of each list, and columns of the file that a page shows of an import.
	shownLinks    = 10
	shownLines    = 100
	mappedColumns = 40
)

// importResult is what a page shows of an import or of its preview.
type importResult struct {
	client.ImportReport

	DryRun bool
	Job    int64 // 0 for a preview
	File   string
	Sample []link.Link
	// MoreProblems and MoreLinks count what the lists leave out.
	MoreProblems, MoreLinks int
}

type transferData struct {
	Form     *form
	Imported *importResult
	Fields   []string
}

func transferPage(v *viewContext) (*view, error) {
	data := transferData{v.form(uploadForm, formValues("zone", v.Now.Location().String())), v.imported, transfer.Fields()}
	return &view{Template: "transfer", Title: "Import and export", Section: "links", Data: data}, nil
}

func isUpload(r *http.Request) bool {
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // a type that cannot be parsed is not an upload
	return r.Method == http.MethodPost && kind == "multipart/form-data"
}

// readUpload parses a multipart form, which is one with a file.
func (v *viewContext) readUpload() error {
	err := v.ParseMultipartForm(limits.MaxFormBytes)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fault.FileTooLarge.New("this page takes files of up to %d MiB; "+
			"import a larger one with the command shortlist link import", maxUploadBytes>>20)
	}
	// Package multipart lets the other fields have 10 MiB more than the limit that it is given. The page would show them
	// all again, so they are checked here.
	if errors.Is(err, multipart.ErrMessageTooLarge) || err == nil && textBytes(v.MultipartForm) > limits.MaxFormBytes {
		return fault.MalformedRequest.New("beside its file, the form has more than the limit of %d KiB",
			limits.MaxFormBytes>>10)
	}
	if err != nil {
		return fault.IncompleteBody.New("the upload was cut short; try again")
	}
	return nil
}

// textBytes returns the size of a form's values and of its files' names.
func textBytes(form *multipart.Form) (size int) {
	for _, values := range form.Value {
		for _, value := range values {
			size += len(value)
		}
	}
	for _, files := range form.File {
		for _, file := range files {
			size += len(file.Filename)
		}
	}
	return size
}

// importLinks previews or starts an import. It keeps nothing between the two: the browser sends the file again, so that
// any node can take it.
func importLinks(v *viewContext) error {
	file, header, err := v.FormFile("file")
	if err != nil {
		return fault.Required.Field("file", "is required")
	}
	defer file.Close()
	options := client.ImportOptions{
		DryRun: v.PostFormValue("step") != "import", Map: v.columnMap(header.Filename), Domain: v.PostFormValue("domain"),
		DateOrder: v.PostFormValue("date_order"),
		Zone:      strings.TrimSpace(v.PostFormValue("zone")), Encoding: v.PostFormValue("encoding"),
	}
	if options.DryRun {
		err = v.previewImport(options, header.Filename, file)
	} else {
		err = v.startImport(options, header.Filename, file)
	}
	if f := fault.From(err); f.Field == "map" {
		return f.Code().New("choose which of the file's columns has the url, and give no field to two of them")
	}
	return renameField(err, "tz", "zone")
}

var errPreviewFull = errors.New("the preview has enough rows")

func (v *viewContext) previewImport(options client.ImportOptions, name string, file io.Reader) error {
	shown := &importResult{DryRun: true, File: name}
	v.imported = shown
	err := v.Imports.Run(v.Context(), v.Caller, options, file, func(part transfer.Progress) error {
		if shown.add(part); shown.RowsDone >= previewRows && shown.RowsDone < shown.Rows {
			return errPreviewFull
		}
		return nil
	})
	if errors.Is(err, errPreviewFull) {
		return nil
	}
	return err
}

// startImport starts a job, and redirects to its page.
func (v *viewContext) startImport(options client.ImportOptions, name string, file io.Reader) error {
	j, err := v.Imports.Start(v.Context(), v.Caller, options, name, file)
	if err != nil {
		return err
	}
	v.Redirect(jobPath(j.ID))
	v.responded = true
	return nil
}

// optionsToFields rewrites the advice in an import's messages, so that it names this page's fields and not the API's
// options.
var optionsToFields = strings.NewReplacer(
	"name it with the option map", "choose its field in the import form",
	"with the option map", "in the import form",
)

// columnMap returns the fields chosen for the columns, as the option map. It returns "" if they were chosen for another
// file.
func (v *viewContext) columnMap(file string) string {
	chosen := v.PostForm["column"]
	if v.PostFormValue("mapped") != file || strings.Join(chosen, "") == "" {
		return ""
	}
	pairs := make([]string, len(chosen))
	for i, field := range chosen {
		pairs[i] = fmt.Sprint(cmp.Or(field, "skip"), ":", i+1)
	}
	return strings.Join(pairs, ",")
}

func (i *importResult) add(part transfer.Progress) {
	part.Columns = part.Columns[:min(len(part.Columns), mappedColumns)]
	for _, l := range part.RowLinks[:min(len(part.RowLinks), shownLinks-len(i.Sample))] {
		i.Sample = append(i.Sample, *l)
	}
	for n := range part.Notes {
		part.Notes[n] = optionsToFields.Replace(part.Notes[n])
	}
	for n := range part.Problems {
		part.Problems[n].Message = optionsToFields.Replace(part.Problems[n].Message)
	}
	i.Add(part.ImportReport)
	if extra := len(i.Problems) - shownLines; extra > 0 {
		i.MoreProblems, i.Problems = i.MoreProblems+extra, i.Problems[:shownLines]
	}
	if extra := len(i.Links) - shownLines; extra > 0 {
		i.MoreLinks, i.Links = i.MoreLinks+extra, i.Links[:shownLines]
	}
}

func exportLinks(v *viewContext) (*view, error) {
	return nil, respond.Download(v.Out,
		transfer.ExportLinks(v.Context(), v.Links, v.Caller, v.Query("user"), cmp.Or(v.Query("format"), "csv")))
}

func exportBoard(v *viewContext) (*view, error) {
	return nil, respond.SlowDownload(v.Serving, v.Out, func(ctx context.Context) transfer.Export {
		format := cmp.Or(v.Query("format"), "csv")
		return transfer.ExportBoard(ctx, v.Boards, v.Caller, v.PathValue("name"), v.Query("period"), format)
	})
}
