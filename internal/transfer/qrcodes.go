package transfer

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/flate"
	"context"
	"fmt"
	"image"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/qr"
	"shortlist/internal/link"
	"shortlist/internal/transfer/table"
)

const (
	// maxZippedLinks bounds a zip of QR codes.
	maxZippedLinks = 10_000
	// maxReadForZip bounds the links that are read to find those, since a store cannot list by domain.
	maxReadForZip = 100_000
)

var errNoLogo = fault.InvalidValue.Field("logo", "needs a domain with a logo; an administrator can upload one")

// checkDomain refuses a link whose QR code would lead nowhere.
func checkDomain(domains *link.Domains, l *link.Link) error {
	if domains.IsDeleted(l.Domain) {
		return fault.StateConflict.New("a QR code of %.200s would lead nowhere, because its domain is deleted",
			domains.ShortURL(l))
	}
	return nil
}

// QRCode returns the picture of a link's QR code, in the brand of its domain.
func QRCode(ctx context.Context, links *link.Service, l *link.Link, o qr.Options) ([]byte, error) {
	if err := checkDomain(links.Domains, l); err != nil {
		return nil, err
	}
	if o.Logo && links.Domains.Get(l.Domain).Brand.Logo == "" {
		return nil, errNoLogo
	}
	style, err := qrStyle(ctx, links, l.Domain, o)
	if err != nil {
		return nil, err
	}
	return style.Draw(links.Domains.ShortURL(l))
}

func qrStyle(ctx context.Context, links *link.Service, domain string, o qr.Options) (*qr.Style, error) {
	stored := links.Domains.Get(domain).Brand
	brand := qr.Brand{Color: stored.Color}
	if o.Logo && stored.Logo != "" {
		logo, err := links.Images.Get(ctx, stored.Logo)
		if err != nil {
			return nil, err
		}
		if brand.Logo, _, err = image.Decode(bytes.NewReader(logo.Data)); err != nil {
			return nil, fmt.Errorf("reading the logo %s: %w", stored.Logo, err)
		}
	}
	return qr.NewStyle(o, brand)
}

// QRLink is as much of a link as a zip of QR codes needs.
type QRLink struct {
	Domain, Code, ShortURL, Title string
	Expires                       bool

	file string
}

// QRSelection is the links whose QR codes are wanted.
type QRSelection []QRLink

// SelectForQR returns the links that refs name, or without refs those that match a query and are on a host. An empty
// host stands for all that are served.
func SelectForQR(
	ctx context.Context, links *link.Service, caller account.Caller, refs []link.Ref, host string, q link.Query,
) (selection QRSelection, _ error) {
	seen := map[int64]bool{}
	add := func(l *link.Link) {
		if !seen[l.ID] {
			seen[l.ID], selection = true, append(selection, QRLink{
				Domain: l.Domain, Code: l.Code, ShortURL: links.Domains.ShortURL(l), Title: l.Title,
				Expires: !l.ExpiresAt.IsZero(),
			})
		}
	}
	if len(refs) > link.MaxBatch {
		return nil, fault.TooManyItems.Field("code", "is given %d times; the limit is %d", len(refs), link.MaxBatch)
	}
	if q.State == link.InBin {
		return nil, fault.InvalidValue.Field("state", "cannot be deleted, since a link in the bin leads nowhere")
	}
	for _, ref := range refs {
		l, err := links.Get(ctx, caller, ref.Domain, ref.Key)
		if fault.Is(err, fault.NotFound) {
			err = fault.InvalidValue.Field("code", "%.80q is not a link", ref.Key)
		}
		if err == nil {
			err = checkDomain(links.Domains, &l)
		}
		if err != nil {
			return nil, err
		}
		add(&l)
	}
	if len(refs) > 0 {
		return selection, nil
	}
	domain, err := links.Domains.Parse(host)
	if err != nil {
		return nil, err
	}
	q.Cursor, q.Limit = "", link.MaxPage
	for read := 0; read < maxReadForZip; read += q.Limit {
		page, err := links.List(ctx, caller, q)
		if err != nil {
			return nil, err
		}
		for i := range page.Links {
			if l := &page.Links[i]; !links.Domains.IsDeleted(l.Domain) && (host == "" || l.Domain == domain) {
				add(l)
			}
		}
		if q.Cursor = page.Next; len(selection) > maxZippedLinks {
			return nil, fault.TooManyItems.New(
				"more than %d links match, which is the limit for one zip; pick fewer, such as by a tag", maxZippedLinks)
		}
		if q.Cursor == "" {
			return selection, nil
		}
	}
	return nil, fault.TooManyItems.New("there are too many links to look through; pick fewer, such as by a tag")
}

// FirstWithLogo returns the index of the first link whose domain has a logo, or -1.
func (s QRSelection) FirstWithLogo(domains *link.Domains) int {
	return slices.IndexFunc(s, func(l QRLink) bool { return domains.Get(l.Domain).Brand.Logo != "" })
}

var qrIndexColumns = []exportColumn[QRLink]{
	{"file", func(l *QRLink) string { return l.file }},
	{"short_url", func(l *QRLink) string { return l.ShortURL }},
	{"title", func(l *QRLink) string { return table.EscapeFormula(l.Title) }},
}

// Zip returns a zip with a picture for each link, and a table that says which is which. With Options.Logo, a link gets
// a logo if its domain has one.
func (s QRSelection) Zip(ctx context.Context, links *link.Service, o qr.Options) Export {
	return Export{Name: "qr-codes.zip", ContentType: "application/zip", Write: func(open func() io.Writer) error {
		if err := s.check(ctx, links, o); err != nil {
			return err
		}
		slices.SortFunc(s, func(a, b QRLink) int {
			return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Code, b.Code))
		})
		names := fileNames{}
		for i := range s {
			s[i].file = names.next(s[i].Domain, s[i].Code) + "." + o.Format
		}
		archive := newArchive(open(), o)
		create := func(name string) (io.Writer, error) {
			return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: links.Now()})
		}
		index, err := create("links.csv")
		if err != nil {
			return err
		}
		if err := csvWriter(index, byteOrderMark, qrIndexColumns)(s); err != nil {
			return err
		}
		if err := s.drawAll(ctx, links, o, create); err != nil {
			return err
		}
		return archive.Close()
	}}
}

// newArchive returns a zip that packs its files only if they are SVGs without a logo. The others are packed already,
// and packing one again can take longer than drawing it. They still count as deflated, since a reader that streams a
// zip cannot find the end of a stored file.
func newArchive(w io.Writer, o qr.Options) *zip.Writer {
	archive := zip.NewWriter(w)
	if o.Format != "svg" || o.Logo {
		packer, _ := flate.NewWriter(nil, flate.NoCompression) // which is a valid level
		archive.RegisterCompressor(zip.Deflate, func(file io.Writer) (io.WriteCloser, error) {
			packer.Reset(file)
			return packer, nil
		})
	}
	return archive
}

// drawing is held while a picture is drawn for a zip. So zips take turns, and all of them together take one core.
var drawing sync.Mutex

// drawAll writes each link's picture to the file that create makes.
func (s QRSelection) drawAll(
	ctx context.Context, links *link.Service, o qr.Options, create func(name string) (io.Writer, error),
) (err error) {
	// In this order only one logo is in memory at a time, and it is scaled once for each size of code.
	slices.SortStableFunc(s, func(a, b QRLink) int {
		return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(len(a.ShortURL), len(b.ShortURL)))
	})
	pacer := pace.Pacer{TimeSlice: pace.LongTimeSlice}
	var style *qr.Style
	draw := func(text string) ([]byte, error) {
		drawing.Lock()
		defer drawing.Unlock()
		pacer.Yield()
		return style.Draw(text)
	}
	for i, l := range s {
		if i == 0 || l.Domain != s[i-1].Domain {
			if style, err = qrStyle(ctx, links, l.Domain, o); err != nil {
				return err
			}
		}
		picture, drawErr := draw(l.ShortURL)
		file, createErr := create(l.file)
		if err := cmp.Or(drawErr, createErr, ctx.Err()); err != nil {
			return err
		}
		if _, err := file.Write(picture); err != nil {
			return err
		}
	}
	return nil
}

// check finds any fault of the options while it can still be reported. Options that suit the longest short URL with a
// logo, and the longest without, suit all.
func (s QRSelection) check(ctx context.Context, links *link.Service, o qr.Options) error {
	if len(s) == 0 {
		return fault.InvalidValue.New("no links match, so there are no QR codes")
	}
	if o.Logo && s.FirstWithLogo(links.Domains) < 0 {
		return errNoLogo
	}
	longest := map[bool]QRLink{}
	for _, l := range s {
		if logo := o.Logo && links.Domains.Get(l.Domain).Brand.Logo != ""; len(l.ShortURL) > len(longest[logo].ShortURL) {
			longest[logo] = l
		}
	}
	for _, l := range longest {
		style, err := qrStyle(ctx, links, l.Domain, o)
		if err != nil {
			return err
		}
		if _, err := style.Draw(l.ShortURL); err != nil {
			f := *fault.From(err)
			f.Message += fmt.Sprintf(" (%.80s)", l.Code)
			return &f
		}
	}
	return nil
}

var (
	unsafeInFileName = regexp.MustCompile(`[^\pL\pM\pN\p{So}_.-]|^[.-]`)
	// windowsDevice matches the names that Windows keeps for devices, whatever follows a dot.
	windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|(com|lpt)\pN)(\.|$)`)
)

// maxFileNameBytes leaves room for a number and an extension within the 255 that file systems take.
const maxFileNameBytes = 120

// QRFileName returns a name for the file of a link's QR code, without an extension. It is safe on any system.
func QRFileName(domain, code string) string {
	name := unsafeInFileName.ReplaceAllString(strings.TrimPrefix(domain+"/"+code, "/"), "_")
	if windowsDevice.MatchString(name) {
		name = "_" + name
	}
	return strings.ToValidUTF8(name[:min(len(name), maxFileNameBytes)], "")
}

// fileNames counts the uses of each name in a folder. It ignores case, as the file systems of Windows and macOS do.
type fileNames map[string]int

func (used fileNames) next(domain, code string) string {
	name := QRFileName(domain, code)
	folded := link.FoldCase(name)
	if used[folded]++; used[folded] > 1 {
		return fmt.Sprintf("%s (%d)", name, used[folded]) // no other name has brackets
	}
	return name
}
