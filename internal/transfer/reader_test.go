package transfer

import (
	"fmt"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
)

// readLinks is read in one line. For a question it returns the option and the values to choose from.
func readLinks(t *testing.T, file string, o client.ImportOptions) string {
	lines, err := read(t, file, o)
	if err != nil {
		return describeRefusal(err)
	}
	return strings.Join(lines, "; ")
}

func TestTheOrderOfDatesIsProvenOrAskedFor(t *testing.T) {
	for _, c := range []struct{ dates, order, want string }{
		{"04/03/2025 05/05/2025", "", "date_order? dmy mdy"},
		{"04/03/2025 13/01/2025 01/13/2025", "", "date_order? dmy mdy"},
		{"25/03/04", "", "date_order? dmy ymd"},
		{"05/03/04", "", "date_order? dmy mdy ymd"},
		{"05/03/04 25/03/04", "", "date_order? dmy ymd"},
		{"25/03/04", "ymd", "2025-03-04"},
		{"25/03/04", "dmy", "2004-03-25"},
		{"05/05/2025 05/05/05", "", "2025-05-05 2005-05-05"},
		{"25/03/04 28/02/30", "", "2004-03-25 2030-02-28"},
		{"25/03/04 4/3/25", "", "2004-03-25 2025-03-04"},
		{"25/03/04 45/03/04", "", "2025-03-04 2045-03-04"},
		{"04/03/25 12/24/25", "", "2025-04-03 2025-12-24"},
		{"13/01/2025 01/13/2025", "", "2025-01-13 2025-01-13"},
		{"1741046400 1741046400000 1741046400000000 1741046400000000000", "", strings.Repeat(" 2025-03-04", 4)[1:]},
		{"9999-12-31 12/31/9999 2958465 253402300799", "", strings.Repeat(" 9999-12-31", 4)[1:]},
	} {
		file := "expires,url\n" + strings.ReplaceAll(c.dates+" ", " ", ",x.example\n")
		got := strings.NewReplacer("/ x.example until ", "", ";", "").
			Replace(readLinks(t, file, client.ImportOptions{DateOrder: c.order}))
		testkit.Same(t, c.dates, got, c.want)
	}
}

func TestAnInvalidFirstRowIsNotTakenForTheHeader(t *testing.T) {
	for _, file := range []string{"Short name,Landing page\n", "Kurz,Ziel\n", "Our links,\nKurz,Ziel\n"} {
		got := readLinks(t, file+"a,htp://x\nb,https://example.com/b", client.ImportOptions{Map: "code:1"})
		testkit.Same(t, file, got, "/a htp://x; /b https://example.com/b")
	}
}

// linkedWorkbook has rows of two cells. A cell such as "Sale>https://x.example/" shows Sale, and is a hyperlink.
func linkedWorkbook(rows ...[2]string) string {
	var cells, hyperlinks, targets strings.Builder
	for line, row := range rows {
		cells.WriteString("<row>")
		for i, cell := range row {
			ref := fmt.Sprintf("%c%d", 'A'+i, line+1)
			shown, target, linked := strings.Cut(cell, ">")
			if shown == "" {
				fmt.Fprintf(&cells, `<c r=%q t="s"/>`, ref)
			} else {
				fmt.Fprintf(&cells, `<c r=%q t="str"><v>%s</v></c>`, ref, shown)
			}
			if target, fragment, _ := strings.Cut(target, "#"); linked {
				fmt.Fprintf(&hyperlinks, `<hyperlink ref=%q r:id=%[1]q location=%q/>`, ref, fragment)
				fmt.Fprintf(&targets, `<Relationship Id=%q Type="x/hyperlink" Target=%q/>`, ref, target)
			}
		}
		cells.WriteString("</row>")
	}
	return workbookOf("xl/texts.xml", "<sst/>",
		"xl/links.xml", `<w xmlns:r="r">`+cells.String()+"<hyperlinks>"+hyperlinks.String()+"</hyperlinks></w>",
		"xl/_rels/links.xml.rels", "<Relationships>"+targets.String()+"</Relationships>")
}

func TestHyperlinksInAWorkbook(t *testing.T) {
	const sale = "https://x.example/sale#top"
	for _, c := range []struct {
		header, row [2]string
		want        string
	}{
		{[2]string{"code", "url"}, [2]string{"s", "Spring sale>" + sale}, "/s " + sale},
		{[2]string{"code", "Seite"}, [2]string{"s", "Spring sale>" + sale}, "/s " + sale},
		{[2]string{"code", "title"}, [2]string{"s", "Spring sale>" + sale}, "/s " + sale + ` "Spring sale"`},
		{[2]string{"code", "url"}, [2]string{"s>https://old.example/s", "x.example/…>" + sale}, "/s " + sale},
		{[2]string{"title", "url"}, [2]string{"Sale>" + sale, "y.example"}, `/ y.example "Sale"`},
		{[2]string{"code", "url"}, [2]string{"s", "https://y.example/new>" + sale}, "/s https://y.example/new"},
		{[2]string{"title", "url"}, [2]string{"", sale}, "/ " + sale},
	} {
		testkit.Same(t, fmt.Sprint(c), readLinks(t, linkedWorkbook(c.header, c.row), client.ImportOptions{}), c.want)
	}
	everyCell := workbookOf("xl/texts.xml", "<sst/>",
		"xl/links.xml", `<w xmlns:r="r"><hyperlink ref="A1:XFD1048576" r:id="a"/></w>`,
		"xl/_rels/links.xml.rels", `<r><Relationship Id="a" Type="x/hyperlink" Target="`+sale+`"/></r>`)
	testkit.Contains(t, readLinks(t, everyCell, client.ImportOptions{}), "hyperlinks take more than the limit")
}
