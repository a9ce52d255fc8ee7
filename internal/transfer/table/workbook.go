package table

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/tempfile"
)

const (
	maxSheets = 50
	// maxPartName limits the length of a worksheet's path in the archive plus that of its ID.
	maxPartName = 1000
	// maxOpenBytes limits the memory for the XML elements that are open at once. Each counts as openElementBytes plus its
	// name and its namespaces.
	maxOpenBytes     = 1 << 20
	openElementBytes = 200
	// maxDirectoryBytes limits the archive's directory of files.
	maxDirectoryBytes = 2 << 20
	// unreadableCell starts a cell whose value is unknown, and the reason follows. XML cannot contain this character.
	unreadableCell = "\x00"
)

var (
	errStopped   = errors.New("the reader wants no more")
	errNestedXML = fault.FileTooLarge.New(
		"the workbook has a chain of nested elements that is longer than the limit; save it as CSV")
)

// workbook streams the cells of an xlsx file in bounded memory.
//
// excelize and xlsxreader are not used because a hostile file of 100 KB makes either take hundreds of megabytes.
type workbook struct {
	archive *zip.Reader
	sheets  []worksheet // the visible ones
	// from1904 means that dates count days from 1904, as on old Macs.
	from1904 bool
	texts    *sharedStrings
}

type worksheet struct{ name, part string }

// relationship is how one part of a workbook refers to another, or to an address outside.
type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

// limitedReaderAt fails once it has read a given number of bytes in all.
type limitedReaderAt struct {
	file io.ReaderAt
	left int64
}

func (r *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, fault.FileTooLarge.New("the archive has too many parts for a workbook")
	}
	return r.file.ReadAt(p, offset)
}

func openWorkbook(file *io.SectionReader, texts tempfile.File) (*workbook, error) {
	opening := &limitedReaderAt{file, maxDirectoryBytes}
	archive, err := zip.NewReader(opening, file.Size())
	if opening.left = math.MaxInt64; err != nil {
		return nil, damagedWorkbook(err)
	}
	var unpacked uint64 // package zip refuses a file that is larger than it states
	for _, part := range archive.File {
		if unpacked += min(part.UncompressedSize64, maxWorkbookBytes+1); unpacked > maxWorkbookBytes {
			return nil, fault.FileTooLarge.New(
				"the workbook unpacks to more than the limit of %d MiB; save it as CSV", maxWorkbookBytes>>20)
		}
	}
	w := &workbook{archive: archive, texts: newSharedStrings(texts)}
	if err := w.readIndex(); err != nil {
		return nil, damagedWorkbook(err)
	}
	return w, nil
}

func damagedWorkbook(err error) error {
	return parseError(err, "the file is an archive, but no xlsx workbook that can be read (%.100v); "+
		"unpack it, or save it as CSV or xlsx", err)
}

// readIndex finds the workbook's visible sheets, and loads its shared strings.
func (w *workbook) readIndex() error {
	var (
		book struct {
			Settings struct {
				From1904 bool `xml:"date1904,attr"`
			} `xml:"workbookPr"`
			Sheets []struct {
				Name  string `xml:"name,attr"`
				State string `xml:"state,attr"`
				ID    string `xml:"id,attr"`
			} `xml:"sheets>sheet"`
		}
		parts, shared = map[string]string{}, ""
	)
	if err := cmp.Or(
		w.eachElement("xl/workbook.xml", "workbook", func(in *xml.Decoder, start xml.StartElement) error {
			return in.DecodeElement(&book, &start)
		}),
		w.eachElement("xl/_rels/workbook.xml.rels", "Relationship", func(in *xml.Decoder, start xml.StartElement) error {
			var relation relationship
			err := in.DecodeElement(&relation, &start)
			part, absolute := strings.CutPrefix(relation.Target, "/")
			if !absolute {
				part = path.Join("xl", part)
			}
			if kind := path.Base(relation.Type); kind == "sharedStrings" {
				shared = part
			} else if kind == "worksheet" && len(parts) < maxSheets && len(part)+len(relation.ID) < maxPartName {
				parts[relation.ID] = part
			}
			return err
		}),
	); err != nil {
		return err
	}
	for _, s := range book.Sheets {
		if parts[s.ID] != "" && cmp.Or(s.State, "visible") == "visible" && len(w.sheets) < maxSheets {
			w.sheets = append(w.sheets, worksheet{s.Name, parts[s.ID]})
		}
	}
	if w.from1904 = book.Settings.From1904; shared == "" {
		return nil
	}
	return w.readSharedStrings(shared)
}

// eachElement calls read for every XML element of the given name in one file of the archive. Read must consume the
// element up to its end.
func (w *workbook) eachElement(part, name string, read func(*xml.Decoder, xml.StartElement) error) error {
	file, err := w.open(part)
	if err != nil {
		return err
	}
	defer file.Close()
	limiter := &entryLimiter{Reader: file}
	open := []int{0} // the memory of the open elements, summed down to each depth
	for in := xml.NewDecoder(limiter); err == nil; limiter.nextEntry() {
		var token xml.Token
		token, err = in.Token()
		switch t := token.(type) {
		case xml.StartElement:
			if t.Name.Local == name {
				err = read(in, t)
			} else if open = append(open, open[len(open)-1]+openElementSize(t)); open[len(open)-1] > maxOpenBytes {
				err = errNestedXML
			}
		case xml.EndElement:
			open = open[:len(open)-1]
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// openElementSize estimates the memory that a decoder keeps for an element while it is open.
func openElementSize(start xml.StartElement) int {
	size := openElementBytes + len(start.Name.Local)
	for _, a := range start.Attr {
		if a.Name.Space == "xmlns" || a.Name.Local == "xmlns" {
			size += openElementBytes + len(a.Name.Local) + len(a.Value)
		}
	}
	return size
}

// open avoids zip.Reader.Open, which builds a list of every folder in every file's path, and so can be made to take
// much memory.
func (w *workbook) open(part string) (io.ReadCloser, error) {
	for _, file := range w.archive.File {
		if path.Clean("/" + strings.ReplaceAll(file.Name, `\`, "/"))[1:] == part {
			return file.Open()
		}
	}
	return nil, fmt.Errorf("its part %.60s: %w", part, fs.ErrNotExist)
}
