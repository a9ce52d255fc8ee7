package table_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"shortlist/client"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/transfer/table"
)

func read(f table.ScoreFile, text string) (got string) {
	f.Zone, f.Warn = time.FixedZone("", 3600), func(text string) { got += text + " " }
	err := f.Read(strings.NewReader(text), func(_ int, e client.Event) error {
		if got += fmt.Sprint(e.Member, "=", e.Value, " "); !e.At.IsZero() {
			got += e.At.UTC().Format("@01-02T15:04 ")
		}
		return nil
	})
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(got)
}

func TestFilesAsPeopleSaveThemGiveTheSameEvents(t *testing.T) {
	const clean = "member,value,at\nzoë,10,2030-01-31T17:00:00Z\n\"a,b\",-9007199254740993,\n"
	const want = "zoë=10 @01-31T17:00 a,b=-9007199254740993"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, utf16, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"sep=;\nSpring cup;;\n;;\nScore;Player;Time\n+10,0;zoë;2030/01/31 18:00\n;;\n\n−9007199254740993;a,b;;",
		"Member\t Points \tReached at\nzoë\t10.00\t2030-01-31 17:00:00 UTC\na,b\t-9007199254740993\t\n",
		"at, member, value\n2030-01-31 19:00:00+02, zoë, 10\n, \"a,b\", -9007199254740993\n",
		"zoë,10,2030-01-31T18:00:00\n\"a,b\",-9007199254740993\n",
		`{"member": "zo\u00eb", "value": 10.0, "at": "2030-01-31T17:00:00Z"}` + "\r\n\n" +
			`{"value": "-9007199254740993", "member": "a,b", "at": null}`,
	} {
		testkit.Same(t, text, read(table.ScoreFile{}, text), want)
	}
	testkit.Contains(t, read(table.ScoreFile{}, "amy,1\nTotal,1"), `counts as the member "Total"`)
	testkit.Same(t, "an empty file", read(table.ScoreFile{}, "\n"), "")
	testkit.Same(t, "more columns", read(table.ScoreFile{}, "rank,name,member,score\n1,Amy,amy,5"),
		`Ignoring the columns ["rank" "name"]. amy=5`)
	testkit.Same(t, "spaces", read(table.ScoreFile{}, "amy,1\n zed ,2\nbo ,3"),
		`amy=1 On line 2 the member " zed " has spaces around it, which count as part of its name.  zed =2 bo =3`)
	testkit.Same(t, "JSON Lines with CR",
		read(table.ScoreFile{}, `{"member": "a", "value": 1}`+"\r"+`{"member": "b", "value": 2}`), "a=1 b=2")
}

func TestWhatCouldBeMisreadIsRefusedByLine(t *testing.T) {
	const header = "member,value,at\namy,1,\n"
	for text, want := range map[string]string{
		header + "b,1.5,":                             `line 3: value "1.5" is not a whole number`,
		header + "b,1.000,":                           `line 3: value "1.000"`,
		header + "b,9.0072E+15,":                      "line 3: value",
		header + "b,9223372036854775808,":             "64-bit",
		header + "b,1,234,":                           `line 3: at "234" is not a time`,
		header + "b,1,01/02/2030":                     "year first",
		header + "\n\"x\ny\",1,\n,1,":                 "line 6: member is empty",
		header + "\xeb,1,":                            "line 3: is not UTF-8",
		header + "\"b,1,":                             "line 3: is not CSV",
		"member,value\nb,1,234":                       "line 2: has 3 columns, not 2",
		"amy,1\n" + header:                            "line 1: is an event, but comes above the header",
		"member,value\ramy,1\r":                       "carriage return",
		"who,what\namy,1":                             "line 1: is neither a header",
		"player,name,score\na,b,1":                    `line 1: has the columns "player" and "name"`,
		"PK\x03\x04":                                  "is not text",
		`[{"member": "a", "value": 1}]`:               "JSON Lines has one on each line",
		`{"member": "a", "value": 1.5}`:               "line 1: value has a fraction",
		`{"member": "a"}`:                             "value must be a whole number",
		`{"member": 7, "value": 1}`:                   "member is required",
		`{"member": "a", "value": 1, "when": "2030"}`: `has the field "when"`,
	} {
		testkit.Contains(t, read(table.ScoreFile{}, text), want)
	}
}

func TestAScoreFileMustBeValidInItsEncoding(t *testing.T) {
	named := func(name string) table.ScoreFile {
		encoding, err := table.ParseEncoding(name)
		testkit.OK(t, err)
		return table.ScoreFile{Encoding: encoding}
	}
	const lodz = "\xa3\xf3d\x9f"
	testkit.Same(t, "Windows-1250", read(named("windows-1250"), lodz+",1"), "Łódź=1")
	testkit.Contains(t, read(named("utf-8"), lodz+",1"), "line 1: is not UTF-8", "--encoding")
	testkit.Contains(t, read(named("shift_jis"), "amy,1\n\x81 ,1"), "line 2: is not shift_jis")
	testkit.Contains(t, read(named(""), "member,value,team\namy,1,"+lodz), "line 2: is not UTF-8")
	// These lines lie beyond the part of the file in which the header is sought.
	long := strings.Repeat("\n", 2<<20)
	for _, text := range []string{
		"amy,1" + long + `"` + lodz + `",1`,
		`{"member": "amy", "value": 1}` + long + `{"member": "` + lodz + `", "value": 1}`,
	} {
		testkit.Contains(t, read(named(""), text), "line 2097153: is not UTF-8")
	}
}

func TestATimeThatCouldBeWrongNeedsAnOffset(t *testing.T) {
	newYork, err := time.LoadLocation("America/New_York")
	testkit.OK(t, err)
	for zone, want := range map[*time.Location]string{newYork: "the clocks skip", nil: "needs an offset"} {
		_, err := table.ParseTime("2026-03-08 02:30", zone)
		testkit.Contains(t, fmt.Sprint(err), want)
		_, err = table.ParseTime("2026-03-08 02:30-05:00", zone)
		testkit.OK(t, err)
	}
}
