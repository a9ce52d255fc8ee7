package transfer

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/tempfile"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
	"shortlist/internal/transfer/table"
)

// read returns a line for each link of a file or each row that stays out, or else why it is refused.
func read(t testkit.Failer, content string, o client.ImportOptions) (lines []string, _ error) {
	domains, err := link.NewDomains("https://sho.rt", []string{"go.example"})
	testkit.OK(t, err)
	run, err := (&Importer{links: &link.Service{Policy: link.Policy{Domains: domains}}}).newImport(account.Root, o)
	if err != nil {
		return nil, err
	}
	run.report = func(Progress) error { return nil }
	stringsFile, err := tempfile.New()
	testkit.OK(t, err)
	defer stringsFile.Close()
	upload := io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
	file, err := table.Open(upload, linkSchema, run.options, stringsFile)
	if err == nil {
		_, err = run.scanRows(file)
	}
	if err != nil {
		return nil, err
	}
	for r, err := range file.Rows {
		testkit.OK(t, err) // scanRows has read the same
		links, _, rowErr := run.parse(r)
		if rowErr != nil {
			lines, links = append(lines, fmt.Sprintf("line %d: %v", r.Line, rowErr)), nil
		}
		for _, a := range links {
			lines = append(lines, describe(&a))
		}
	}
	return lines, nil
}

func describe(a *link.ImportRow) string {
	text := fmt.Sprintf("%s/%s %s", a.Domain, a.Code, *a.URL)
	add := func(has bool, more any) {
		if has {
			text += fmt.Sprint(" ", more)
		}
	}
	title, _ := a.Get(link.Title).(string)
	add(title != "", fmt.Sprintf("%q", title))
	add(len(*a.Tags) > 0, fmt.Sprintf("%q", *a.Tags))
	add(!a.CreatedAt.IsZero(), a.CreatedAt.UTC().Format(time.RFC3339Nano))
	add(!a.ExpiresAt.IsZero(), "until "+a.ExpiresAt.UTC().Format(time.DateOnly))
	add(a.Clicks > 0, a.Clicks)
	add(*a.Disabled, "off")
	return text
}

func encoded(e encoding.Encoding, text string) string {
	text, _ = e.NewEncoder().String(text)
	return text
}

func workbookOf(parts ...string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	parts = append(parts,
		"xl/workbook.xml", `<workbook xmlns:r="r">
			<sheets><sheet name="Notes" r:id="a"/><sheet name="Links" r:id="b"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="a" Type="x/worksheet" Target="notes.xml"/>
			<Relationship Id="b" Type="x/worksheet" Target="/xl/links.xml"/>
			<Relationship Id="c" Type="x/sharedStrings" Target="texts.xml"/></Relationships>`,
		"xl/notes.xml", `<worksheet>
			<sheetData><row><c t="inlineStr"><is><t>Read me</t></is></c></row></sheetData></worksheet>`)
	for i := 0; i < len(parts); i += 2 {
		part, _ := archive.Create(parts[i])
		_, _ = io.WriteString(part, parts[i+1])
	}
	_ = archive.Close()
	return file.String()
}

const clean = "code,url,title,created,clicks\n" +
	"a,\"https://example.com/?x=1,2\",\"Café \"\"Müller\"\"\",2025-03-04,1200\n" +
	"b,https://example.org/,\"Two\nlines\",2025-11-20 08:00:00,7\n"

var cleanWorkbook = workbookOf(
	"xl/texts.xml", `<sst><si><t>Alias</t></si><si><t>Long URL</t></si>
		<si><r><t>Café </t></r><r><t>"Müller"</t></r><rPh><t>no</t></rPh></si><si><t>Two_x000A_lines</t></si></sst>`,
	"xl/links.xml", `<worksheet><sheetData>
		<row r="2"><c r="B2" t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="str"><v>Title</v></c>
			<c t="str"><v>Date</v></c><c r="G2" t="str"><v>Hits</v></c></row>
		<row r="3"><c r="B3" t="str"><v>a</v></c><c t="str"><v>https://example.com/?x=1,2</v></c>
			<c t="s"><v>2</v></c><c><v>45720</v></c><c r="G3"><v>1.2E3</v></c></row>
		<row r="9"><c r="B9" t="str"><v>b</v></c><c t="str"><v>https://example.org/</v></c>
			<c t="s"><v>3</v></c><c><v>45981.333333333336</v></c><c r="G9"><v>7</v></c></row>
		</sheetData></worksheet>`)

var saved = map[string]string{
	"clean":        clean,
	"CRLF":         strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":           strings.ReplaceAll(clean, "\n", "\r"),
	"a mark":       "\ufeff" + strings.TrimSuffix(clean, "\n"),
	"Excel's line": "sep=,\n" + clean,
	"a title":      "Our links,,,,\nExported on 1 May\n\n" + clean + ",,,,\n\n",
	"UTF-16":       encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), clean),
	"semicolons": " TOTAL_CLICKS ;Destination-URL;Short Link;Title;Created At (UTC)\n" +
		"1.200; https://example.com/?x=1,2 ;old.example/a;Café \"Müller\";04.03.2025\n" +
		"7,00;https://example.org/;https://old.example/b/;\"Two\nlines\";20.11.25 8:00\n",
	"tabs": "slug\tlongUrl\tname\tdate\tvisits\n" +
		"a\thttps://example.com/?x=1,2\tCafé \"Müller\"\t3/4/2025\t1,200\n" +
		"b\thttps://example.org/\t\"Two\nlines\"\t11/20/2025 8:00 AM\t7\n",
	"JSON Lines": `{"code":"a","url":"https://example.com/?x=1,2","title":"Café \"Müller\"",` +
		`"created_at":"2025-03-04","clicks":1200}` + "\n\n" +
		`{"code":"b","url":"https://example.org/","title":"Two\nlines","created_at":1763625600,"clicks":7,"tags":null}`,
	"two pages of JSON": `{"total":2,"data":[{"address":"a","target":"https://example.com/?x=1,2",` +
		`"description":"Café \"Müller\"","created_at":"2025-03-04","visit_count":1200}]}` +
		`{"shortUrls":{"data":[{"shortCode":"b","longUrl":"https://example.org/","title":"Two\nlines",` +
		`"dateCreated":"2025-11-20T09:00:00+01:00","visitsSummary":{"total":7}}]}}`,
	"a workbook": cleanWorkbook,
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, file := range saved {
		lines, err := read(t, file, client.ImportOptions{})
		testkit.Same(t, name, []any{lines, err}, []any{[]string{
			`/a https://example.com/?x=1,2 "Café \"Müller\"" 2025-03-04T00:00:00Z 1200`,
			`/b https://example.org/ "Two\nlines" 2025-11-20T08:00:00Z 7`,
		}, nil})
	}
}

func TestRows(t *testing.T) {
	const x, y = "https://x.example/", "https://y.example/"
	for _, c := range []struct {
		file    string
		options client.ImportOptions
		want    []string // of a problem, only the start
	}{
		{file: "My links\n" + x + "?a=1,2\n# old\n\ny.example\n", want: []string{"/ " + x + "?a=1,2", "/ y.example"}},
		{file: x + "?a=1,2", want: []string{"/ " + x + "?a=1,2"}},
		{file: "URL\n" + x + "a,b\n\"" + y + "\"", want: []string{"/ " + x + "a,b", "/ " + y}},
		{file: x + ";;\n" + y + ";;\n", want: []string{"/ " + x, "/ " + y}},
		{file: "Wofür;Ziel\nDas Heft;" + x, want: []string{"/ " + x}},
		{
			file:    "Wofür;Ziel, lang\nHeft;" + x,
			options: client.ImportOptions{Map: "alias:wofür,url:Ziel, lang"},
			want:    []string{"/Heft " + x},
		},
		{
			file:    "a," + x + "\nb," + y,
			options: client.ImportOptions{Map: "url:2,code:1"},
			want:    []string{"/a " + x, "/b " + y},
		},
		{
			file:    "code,url\na," + x,
			options: client.ImportOptions{Map: "code:", Domain: "go.example"},
			want:    []string{"go.example/ " + x},
		},
		{file: "url;tags\n" + x + ";a, b, c", options: client.ImportOptions{Map: "url:1,skip:2"}, want: []string{"/ " + x}},
		{
			file:    x + "?id=1,a\n" + y + ",b",
			options: client.ImportOptions{Map: "url:1,code:2"},
			want:    []string{"/a " + x + "?id=1", "/b " + y},
		},
		{file: x + "\nLinks\n" + y, want: []string{"/ " + x, "/ Links", "/ " + y}},
		{
			file: "code,url,title\na," + x + "?a=1,2,\nb," + y + ",",
			want: []string{"line 2: the row has 4 columns", "/b " + y},
		},
		{file: `{"links":[{"url":"` + x + `"}]}`, want: []string{"/ " + x}},
		{
			file:    `{"code":"a","url":"` + x + `"}` + "\n" + `{"password":true,"url":"` + y + `"}`,
			options: client.ImportOptions{Map: "code:1,url:2"},
			want:    []string{"/a " + x, "/ " + y + " off"},
		},
		{
			file: workbookOf("xl/texts.xml", "<sst/>", "xl/links.xml", `<w>
				<row><c t="str"><v>url</v></c><c t="str"><v>code</v></c></row>
				<row><c t="str"><f>HYPERLINK("`+x+`?all","x.example")</f><v>x.example</v></c></row>
				<row><c t="str"><v>x.example</v></c><c><f>A1</f></c></row><row><c t="e"><v>#N/A</v></c></row></w>`),
			want: []string{"/ " + x + "?all", "line 3: code: has a formula", "line 4: url: has the error #N/A"},
		},
		{file: "url,source\n" + x + ",our newsletter", want: []string{"/ " + x}},
		{
			file: "Link,Custom Link,Destination URL,Clicks\nbit.ly/3aB,go.example/%C3%A9," + x + ",5",
			want: []string{"/3aB " + x + " 5", "go.example/é " + x},
		},
		{
			file: "code,short url,url\n123,sho.rt/0123," + x,
			want: []string{`line 2: code: "123" is not that of the short URL`},
		},
		{
			file: "url,tags\n" + x + ",\"a, b\"\n" + x + ",\"a,b|c\"",
			want: []string{"/ " + x + ` ["a" "b"]`, "/ " + x + ` ["a,b" "c"]`},
		},
		{
			file: "url,password,private,active\n" + x + ",s3cret,,\n" + x + ",no,yes,\n" + x + ",,,no\n" + y + ",,public,yes",
			want: []string{"/ " + x + " off", "/ " + x + " off", "/ " + x + " off", "/ " + y},
		},
		{
			file: "url,title\n" + x + ",\"open\n" + y + ",fine\n" + y + ",a,b\n,none\nurl,title\n" +
				y + ",\"a\"b\"\n" + y + ",\"é\"\n" + y + ",é",
			want: []string{
				"line 2: the row has a stray quote", "/ " + y + ` "fine"`, "line 4: the row has 3 columns",
				"line 5: the row has no destination",
				"line 7: the row has a stray quote", "/ " + y + ` "é"`, "/ " + y + ` "é"`,
			},
		},
		{
			file:    "url,created\n" + x + ",04/03/2025 10:00\n" + x + ",01/13/2025",
			options: client.ImportOptions{DateOrder: "dmy", Zone: "Europe/Berlin"},
			want:    []string{"/ " + x + " 2025-03-04T09:00:00Z", "line 3: created_at"},
		},
		{
			file: "[\n{\"url\": \"" + x + "\"},\n 5,\n{\"a\":\n1},\"" + y + "\"]",
			want: []string{
				"/ " + x, "line 3: the row is not a JSON object", "line 4: the row has no url", "/ " + y,
			},
		},
		{file: "{\"url\": \n{\"url\": \"" + x + "\"}", want: []string{"line 1: the row is not a JSON object", "/ " + x}},
	} {
		lines, err := read(t, c.file, c.options)
		for i := range min(len(lines), len(c.want)) {
			if strings.HasPrefix(lines[i], c.want[i]) && strings.HasPrefix(lines[i], "line") {
				lines[i] = c.want[i]
			}
		}
		testkit.Same(t, c.file, []any{lines, err}, []any{c.want, nil})
	}
}

func TestSpellingsOfDatesAndCounts(t *testing.T) {
	cell := func(column, text string) string {
		lines, err := read(t, fmt.Sprintf("url\t%s\nx.example\t%s", column, text), client.ImportOptions{})
		testkit.OK(t, err)
		return strings.TrimPrefix(lines[0], "/ x.example ")
	}
	for _, text := range []string{
		"2025-03-24T21:15:00Z", "2025-03-24 21:15", "2025/3/24 9:15 pm", "2025-03-24 22:15:00+01",
		"2025-03-24 21:15:00 +0000 UTC", "2025-03-24T21:15:00.000",
		"24.03.2025, 21:15:00", "3/24/25 9:15:00\u202fPM", "24-Mar-25 21:15", "March 24th, 2025 at 9:15 p.m.",
		"Mon, 24 Mar 2025 21:15:00 GMT",
		"Mon Mar 24 2025 16:15:00 GMT-0500 (Central Daylight Time)", "Mon Mar 24 21:15:00 2025", "2025年3月24日 21:15",
		"1742850900", "1742850900000", "45740.885416667",
	} {
		testkit.Same(t, text, cell("created", text), "2025-03-24T21:15:00Z")
	}
	for _, text := range []string{
		"2025", "March 2025", "2025-02-30", "2025-03-24 21:15 CET", "2025-03-24 25:00", "31/31/2025", "yesterday",
		"#####",
	} {
		testkit.Contains(t, cell("created", text), "is not a date")
	}
	for _, text := range []string{
		"1234567", "1,234,567", "1.234.567", "1 234 567", "1\u00a0234\u00a0567", "1'234'567", "12,34,567",
		"1,234,567.00", "1234567.0", "1.2345670E+06",
	} {
		testkit.Same(t, text, cell("clicks", text), "1234567")
	}
	testkit.Same(t, "one digit", cell("clicks", "7E+00"), "7")
	for _, text := range []string{"1.2K", "7E+03", "-5", "1,5", "0.500", "1.23E+06", "1,234.567", "99999999999999999999"} {
		testkit.Contains(t, cell("clicks", text), "is not a whole number")
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/links.xml", Method: zip.Deflate, UncompressedSize64: 4 << 30})
	testkit.OK(t, err)
	testkit.OK(t, archive.Close())
	long := strings.Repeat("a", 2*table.MaxLineBytes)
	for _, c := range [][2]string{
		{bomb.String(), "unpacks to more than"},
		{workbookOf("xl/texts.xml", "<sst><si><t>"+long), "longer than the limit"},
		{workbookOf("xl/texts.xml", strings.Repeat("<a>", table.MaxLineBytes)), "longer than the limit"},
		{cleanWorkbook[:500], "no xlsx workbook"},
		{"url\nx.example\n" + long, "longer than the limit"},
		{`[{"url": "` + long, "longer than the limit"},
		{`[{"url": "x.example"}, {"url"`, "cannot be read as JSON"},
		{`{"error": "no key"}`, "no list of links"},
		{"\x1f\x8b\x08\x00\x00\x00text", "neither text nor"},
		{"name,age\namy,5", "map: is needed"},
		{"a,https://x.example/\nb,https://y.example/", "several columns and no header"},
		{"https://x.example/\tdocs\nhttps://y.example/", "several columns and no header"},
		{`{"work": [{"url": "x.example"}], "home": [{"url": "y.example"}]}`, "no list of links"},
		{"Target,Long URL\nx.example,y.example", "could both be"},
	} {
		_, err := read(t, c[0], client.ImportOptions{})
		testkit.Contains(t, fmt.Sprint(err), c[1])
	}
	_, err = read(t, clean, client.ImportOptions{Map: "url:Ziel"})
	testkit.Contains(t, fmt.Sprint(err), `"Ziel" is not a column`, `"title"`)
}

func FuzzLinkFile(f *testing.F) {
	for _, file := range saved {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		if _, err := read(t, file, client.ImportOptions{}); fault.Is(err, fault.Internal) {
			t.Fatal(err)
		}
	})
}
