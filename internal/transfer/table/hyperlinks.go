package table

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"shortlist/internal/lib/fault"
)

const (
	// maxHyperlinkBytes bounds the memory for a worksheet's hyperlinks, each of which counts as hyperlinkBytes plus its
	// address. Excel allows 65,530 on a sheet, which fit with 900 bytes each.
	maxHyperlinkBytes = 64 << 20
	hyperlinkBytes    = 100
)

var errManyHyperlinks = fault.FileTooLarge.New(
	"the workbook's hyperlinks take more than the limit of %d MiB; import it in parts", maxHyperlinkBytes>>20)

// Hyperlinks says how a schema reads the hyperlinks of a workbook.
type Hyperlinks struct {
	// Target is the field that is read as the address that a cell leads to. Other fields are read as the cell shows.
	Target Field
	// Label is the field whose column gives the Target too, if it has hyperlinks and no other column has addresses.
	Label Field
}

// cellPlace is the line and the column of a cell, both from 1.
type cellPlace struct{ line, column int }

func placeOf(ref string) cellPlace {
	return cellPlace{atoi(strings.TrimLeft(ref, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")), columnOf(ref)}
}

// readHyperlinks returns the web addresses that a worksheet's cells lead to. The worksheet lists them after its rows,
// each by the ID of a relationship in a file of its own.
func (w *workbook) readHyperlinks(s worksheet) (map[cellPlace]string, error) {
	targets, left, err := w.hyperlinkTargets(s)
	links := map[cellPlace]string{}
	if err != nil || len(targets) == 0 {
		return links, err
	}
	return links, w.eachElement(s.part, "hyperlink", func(in *xml.Decoder, start xml.StartElement) error {
		var h struct {
			Ref      string `xml:"ref,attr"`
			ID       string `xml:"id,attr"`
			Fragment string `xml:"location,attr"`
		}
		if err := in.DecodeElement(&h, &start); err != nil || targets[h.ID] == "" {
			return err
		}
		target := targets[h.ID]
		if h.Fragment != "" && !strings.Contains(target, "#") {
			target += "#" + h.Fragment
			left -= len(target)
		}
		corners := strings.SplitN(h.Ref, ":", 2)
		first, last := placeOf(corners[0]), placeOf(corners[len(corners)-1])
		for line := first.line; line <= last.line && first.column <= last.column; line++ {
			for column := first.column; column <= last.column; column++ {
				if left -= hyperlinkBytes; left < 0 {
					return errManyHyperlinks
				}
				links[cellPlace{line, column}] = target
			}
		}
		return nil
	})
}

// hyperlinkTargets returns a worksheet's web addresses by their IDs, and what they leave of maxHyperlinkBytes.
func (w *workbook) hyperlinkTargets(s worksheet) (targets map[string]string, left int, _ error) {
	dir, name := path.Split(s.part)
	targets, left = map[string]string{}, maxHyperlinkBytes
	err := w.eachElement(dir+"_rels/"+name+".rels", "Relationship", func(in *xml.Decoder, start xml.StartElement) error {
		var r relationship
		if err := in.DecodeElement(&r, &start); err != nil || path.Base(r.Type) != "hyperlink" || !isHTTP(r.Target) {
			return err
		}
		if left -= len(r.ID) + len(r.Target) + hyperlinkBytes/2; left < 0 {
			return errManyHyperlinks
		}
		targets[r.ID] = r.Target
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return targets, left, err
}

func isHTTP(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// putTarget replaces the text of a cell with the address that it leads to, and keeps that text in r.shown.
func (r *Row) putTarget(i int, target string) {
	if r.shown == nil {
		r.shown = map[int]string{}
	}
	r.shown[i], r.Cells[i] = r.Cells[i], target
}

// withShownTexts returns r with the cells of its fields as they show, except for the schema's Target. That too is read
// as it shows if it shows another whole address, since a spreadsheet keeps a cell's hyperlink when its text is edited.
func (r Row) withShownTexts() Row {
	if r.shown == nil {
		return r
	}
	r.Cells = slices.Clone(r.Cells)
	for i, shown := range r.shown {
		switch text := Trim(shown); {
		case i != r.Index(r.schema.Hyperlinks.Target):
			if r.FieldAt(i) >= 0 {
				r.Cells[i] = shown
			}
		case isHTTP(text) && !strings.HasSuffix(text, "…") && !strings.HasSuffix(text, "..."):
			if plainAddress(text) != plainAddress(r.Cells[i]) {
				r.Warning = fmt.Sprintf("leads to the address that its cell shows, and not to the cell's hyperlink %.200s",
					r.Cells[i])
			}
			r.Cells[i] = shown
		}
	}
	return r
}

// plainAddress undoes what a spreadsheet does to an address when it makes a hyperlink of it.
func plainAddress(address string) string {
	if plain, err := url.PathUnescape(address); err == nil {
		address = plain
	}
	return strings.ToLower(strings.TrimSuffix(address, "/"))
}

// useLabelsHyperlinks gives the Target the column of the Label, if that alone has addresses.
func (c *Columns) useLabelsHyperlinks(sample []Row) {
	h := c.schema.Hyperlinks
	if h == nil || c.Has(h.Target) || c.IsMapped(h.Target) {
		return
	}
	label, linked := c.Index(h.Label), false
	for _, r := range sample {
		for i, cell := range r.Cells {
			if i != label && URLPattern.MatchString(cell) {
				return
			}
		}
		_, found := r.shown[label]
		linked = linked || found
	}
	if linked {
		c.Assign(h.Target, label)
	}
}
