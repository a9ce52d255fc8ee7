package dashboard

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"shortlist/internal/job"
	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer"
)

// The server keeps nothing between an import's preview and its start. The browser sends the file each time, so that any
// node can take it, and the form carries the rest.
var (
	// importOptions are the form's fields that change what an import does.
	importOptions = append([]string{"zone", "domain", "user", "skip_invalid", "id"}, fileAnswers...)
	// fileAnswers are the options that say how to read one particular file.
	fileAnswers = []string{"encoding", "map", "date_order", "prefix", "decimal_mark", "decimals"}
	// hiddenImportFields are the answers that have no field of their own, and what the last preview was of.
	hiddenImportFields = []string{
		"map", "prefix", "decimal_mark", "decimals", "file_name", "file_hash", "header_hash", "previewed", "after",
	}
)

// importPreview is what the import form shows of a posted file.
type importPreview struct {
	importReport

	Ready    bool // the file has been read, and can be imported as it is shown
	Fields   []option
	Question *importQuestion
	Failure  string   // why the file is refused, if there is nothing to ask
	Earlier  *job.Job // the user's last import of this file, if that was within a day
	// Outdated says that the user has pressed the button of a preview that was of another file or other choices.
	Outdated bool
}

// UnderWay reports whether the file is being imported at this moment.
func (p *importPreview) UnderWay() bool { return p.Earlier != nil && !p.Earlier.State.Finished() }

// importInto carries out a step of the import form. It starts an import only if the user has seen the preview of
// exactly this file with exactly these options. Otherwise it makes that preview.
func (v *viewContext) importInto(target *importTarget) error {
	file, err := v.openUpload()
	if err != nil {
		return err
	}
	defer file.file.Close()
	v.applyChoices()
	step, workKey := v.PostFormValue("step"), hashOf(target.key, file.hash)
	wantsJob := step == "import" || step == "dry-run"
	if wantsJob && v.PostFormValue("previewed") == v.optionsHash(workKey) {
		return v.startImport(target, file, step == "dry-run", workKey)
	}

	err = v.previewUpload(target, file)
	v.PostForm.Set("file_name", file.name)
	v.PostForm.Set("file_hash", file.hash)
	v.PostForm.Set("header_hash", v.imported.headerHash())
	v.PostForm.Del("previewed")
	v.PostForm.Del("after")
	if err == nil {
		v.imported.Earlier, err = v.Jobs.Latest(v.Context(), v.Caller.User, workKey)
	}
	if err != nil {
		return v.showImportError(err, file)
	}
	v.imported.Ready, v.imported.Outdated = true, wantsJob
	v.PostForm.Set("previewed", v.optionsHash(workKey))
	if earlier := v.imported.Earlier; earlier != nil {
		v.PostForm.Set("after", formatNumber(earlier.ID))
	}
	return nil
}

func hashOf(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

func (v *viewContext) optionsHash(workKey string) string {
	parts := []string{workKey}
	for _, name := range importOptions {
		parts = append(parts, v.option(name))
	}
	return hashOf(parts...)
}

// startImport starts a job, and redirects to its page. If the form has been sent before, that is the first one's job.
func (v *viewContext) startImport(target *importTarget, file *upload, dryRun bool, workKey string) error {
	var once job.Once
	if !dryRun {
		once.Key = workKey
		once.After, _ = parseNumber(v.PostFormValue("after")) // 0 if the preview has shown no earlier import
	}
	j, err := target.start(file, dryRun, once)
	switch repeat, repeated := errors.AsType[*job.RepeatError](err); {
	case repeated:
		v.Redirect(jobPath(repeat.Earlier) + "?repeated=1")
	case err != nil:
		v.imported = &importPreview{}
		return v.showImportError(err, file)
	default:
		v.Redirect(jobPath(j.ID))
	}
	v.responded = true
	return nil
}

// showImportError puts an error into the preview, unless it belongs beside one of the form's fields.
func (v *viewContext) showImportError(err error, file *upload) error {
	f := fault.From(err)
	switch v.imported.Question = newImportQuestion(f, file); {
	case v.imported.Question != nil:
	case f.Field == "tz":
		return fault.RenameField(err, "tz", "zone")
	case f.Field == "user" && v.Caller.Admin:
		return err
	default:
		v.imported.Failure = importSentence(f)
	}
	_ = v.setError(err) // for the status; the page has the message
	return nil
}

// applyChoices turns what the user has just picked or pressed into the form's options.
func (v *viewContext) applyChoices() {
	v.PostForm.Set("map", changeMap(v.option("map"), v.PostForm["column_was"], v.PostForm["column"]))
	if name, value, _ := strings.Cut(v.PostFormValue("answer"), "="); slices.Contains(fileAnswers, name) {
		v.PostForm.Set(name, value)
	}
	if v.PostFormValue("step") == "reset" {
		v.takeAnswers()
	}
}

// changeMap adds to the option map those columns whose field the user has changed. The others stay as they were, so
// that the import still asks about any that it is unsure of.
func changeMap(text string, before, after []string) string {
	pairs := strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
	for i := range min(len(before), len(after), mappedColumns) {
		if before[i] == after[i] {
			continue
		}
		number := strconv.Itoa(i + 1)
		pairs = slices.DeleteFunc(pairs, func(pair string) bool {
			field, column, _ := strings.Cut(pair, ":")
			return column == number || field == after[i]
		})
		pairs = append(pairs, cmp.Or(after[i], "skip")+":"+number)
	}
	return strings.Join(pairs, ",")
}

// takeAnswers removes the fileAnswers from the form, and returns them.
func (v *viewContext) takeAnswers() map[string]string {
	answers := map[string]string{}
	for _, name := range fileAnswers {
		answers[name] = v.option(name)
		v.PostForm.Del(name)
	}
	return answers
}

// previewUpload previews the posted file. If that is not the file of the last preview, the answers about that one could
// misread it, so it is first read without them. It then gets the choice of columns back if it has the same header, and
// any other answer if it has the same name and raises the same question: it is the same file, corrected.
func (v *viewContext) previewUpload(target *importTarget, file *upload) error {
	if last := v.PostFormValue("file_hash"); last == "" || last == file.hash {
		return v.preview(target, file)
	}
	answers, sameName := v.takeAnswers(), v.PostFormValue("file_name") == file.name
	v.PostForm.Del("skip_invalid")
	v.PostForm.Del("id")
	for {
		err := v.preview(target, file)
		sameHeader := v.imported.headerHash() == v.PostFormValue("header_hash")
		name := fault.From(err).Field
		switch {
		case answers["map"] != "" && sameHeader && (sameName || v.imported.hasHeader()):
			name = "map"
		case name == "map" || answers[name] == "" || !sameName:
			return err
		}
		v.PostForm.Set(name, answers[name])
		delete(answers, name)
	}
}

var errPreviewFull = errors.New("the preview has enough rows")

// preview makes a dry run of the file's first rows, with the form's options.
func (v *viewContext) preview(target *importTarget, file *upload) error {
	shown := &importPreview{importReport: importReport{Noun: target.noun, DryRun: true}}
	for _, name := range target.fields {
		shown.Fields = append(shown.Fields, option{name, fieldLabel(name)})
	}
	v.imported = shown
	err := target.dryRun(file.read(), func(part transfer.Progress) error {
		if shown.add(part); shown.RowsDone >= target.previewRows && shown.Partial() {
			return errPreviewFull
		}
		return nil
	})
	if errors.Is(err, errPreviewFull) {
		return nil
	}
	return err
}
