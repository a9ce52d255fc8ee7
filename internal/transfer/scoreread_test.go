package transfer

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"shortlist/client"
	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/tempfile"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/transfer/table"
)

// readScores returns a file's events and invalid rows in one line, and its notes. For a question it returns the option
// and the values to choose from.
func readScores(t *testing.T, content string, o client.ScoreImportOptions) (events, notes string) {
	run := &scoreImport{report: func(Progress) error { return nil }}
	testkit.OK(t, run.setOptions(o, time.FixedZone("", 3600)))
	scratch, err := tempfile.New()
	testkit.OK(t, err)
	defer scratch.Close()
	upload := io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
	file, err := table.Open(upload, scoreSchema, run.options, scratch)
	if err == nil {
		_, err = run.scanRows(t.Context(), file)
	}
	if err != nil {
		return describeRefusal(err), ""
	}
	var all []string
	for r, err := range file.Rows {
		testkit.OK(t, err)
		switch e, err := run.parse(&r); {
		case err != nil:
			all = append(all, fmt.Sprintf("line %d: %v", r.Line, err))
		case e.At == board.NoTimestamp:
			all = append(all, fmt.Sprintf("%s=%d", e.Member, e.Value))
		default:
			all = append(all, fmt.Sprintf("%s=%d@%s", e.Member, e.Value, time.Unix(0, e.At).UTC().Format("2006-01-02T15:04")))
		}
	}
	return strings.Join(all, " "), strings.Join(append(file.Notes, run.notes(board.Sum)...), " ")
}

func describeRefusal(err error) string {
	f := fault.From(err)
	if len(f.Choices) == 0 {
		return f.Code().String() + ": " + f.Detail()
	}
	text := f.Field + "?"
	for _, c := range f.Choices {
		text += " " + c.Value
	}
	return text
}

func TestScoresAsPeopleSaveThem(t *testing.T) {
	const clean = "member,value,at\nzoë,10,2030-01-31T17:00:00Z\n\"a,b\",-9007199254740993,\n"
	for _, file := range []string{
		clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), clean),
		"sep=;\nSpring cup;;\n;;\nScore;Player;Time\n+10,0;zoë;2030/01/31 18:00\n;;\n\n−9007199254740993;a,b;",
		"Member\t Points \tReached at\nzoë\t10.00\t2030-01-31 17:00:00 UTC\na,b\t-9,007,199,254,740,993\t\n",
		"at, member, value\n2030-01-31 19:00:00+02, zoë, 10\n, \"a,b\", -9007199254740993\n",
		"zoë,10,2030-01-31T18:00:00\n\"a,b\",-9007199254740993\n",
		"Platz;Spieler;Punkte;Datum\n1.;zoë;10;31.01.2030 18:00\n2.;a,b;-9.007.199.254.740.993;\n",
		"| Name | Score | Date |\n|:--|--:|---|\n| zoë | 10 | Jan 31, 2030 6:00 PM |\n| a,b | -9007199254740993 | - |\n",
		"name,score,timestamp\nzoë,10,1896109200\n\"a,b\",-9007199254740993,\n",
		`{"member": "zo\u00eb", "value": 10.0, "at": "2030-01-31T17:00:00Z"}` + "\r\n\n" +
			`{"value": "-9007199254740993", "member": "a,b", "at": null}`,
		`{"leaderboard": [{"user": {"name": "zoë"}, "score": 1e1, "time": 1896109200000},
			{"user": {"name": "a,b"}, "score": -9007199254740993}]}`,
		workbookOf("xl/texts.xml", "<sst/>", "xl/links.xml", `<w>
			<row><c t="str"><v>Player</v></c><c t="str"><v>Score</v></c><c t="str"><v>Date</v></c></row>
			<row><c t="str"><f>HYPERLINK("https://x.example/","zoë")</f><v>zoë</v></c>
				<c><v>10</v></c><c><v>47514.75</v></c></row>
			<row><c t="str"><v>a,b</v></c><c t="str"><v>-9007199254740993</v></c><c t="s"/></row></w>`),
	} {
		events, _ := readScores(t, file, client.ScoreImportOptions{})
		testkit.Same(t, file, events, "zoë=10@2030-01-31T17:00 a,b=-9007199254740993")
	}
}

func TestColumnsOfScoreTables(t *testing.T) {
	const both = "amy=120 bo=95"
	for file, want := range map[string]string{
		"Rank,Team Name,Score\n1,amy,120\n2,bo,95":                                               both,
		"rank,hacker,score,time_taken,country\n1,amy,120.0,23328.0,Peru\n2,bo,95.0,20079.0,Fiji": both,
		"Nom,Score,Date\namy,120,2024-11-13 17:00:00":                                            "amy=120@2024-11-13T16:00",
		"Παίκτης,Βαθμοί\namy,120\nbo,95":                                                         both,
		"Βαθμοί;Παίκτης\n120;amy\n95;bo":                                                         both,
		"Sija,Pelaaja,Tulos\n1,amy,120\n2,bo,95":                                                 both,
		",Team,Score\n0,amy,120\n1,bo,95":                                                        both,
		"#,Skater,Pts\nT1,amy,120\nT1,bo,95":                                                     both,
		"Player\tHighScore\namy\t120\nbo\t95":                                                    both,
		"name,1,2,total\namy,100,20,120\nbo,90,5,95":                                             both,
		"name,score (old),score\namy,1,120\nbo,2,95":                                             both,
		"rank,name,member,score\n1,Amy,amy,120\n2,Bo,bo,95":                                      both,
		"name,score,time\namy,120,95\nbo,95,23328":                                               both,
		"name,score,time\namy,120,1:35\nbo,95,12:07":                                             both,
		"name,score\n\" amy \",120\nbo\u00a0,95":                                                 both,
		"1,amy,120\n2,bo,95":                                                                     both,
		"120;amy\n95;bo":                                                                         both,
		"7,120\n8,95":                                                                            "7=120 8=95",
		"x;y,120\nbo,95":                                                                         "x;y=120 bo=95",
		"Player,120\nNULL,95":                                                                    "Player=120 NULL=95",
		"user_id,score\n1001,120":                                                                "1001=120",
		"name,score,date,time\namy,120,2024-11-13,95":                                            "amy=120@2024-11-12T23:00",
		"Rank,TeamId,TeamName,LastSubmissionDate,Score,SubmissionCount,TeamMemberUserNames\n" +
			"1,77,amy,2024-11-13 17:00:00,120,3,\"a,b\"": "amy=120@2024-11-13T16:00",
		strings.Repeat("a,1\n", 40) + "b,2,2024-11-13T16:00Z": strings.Repeat("a=1 ", 40) +
			"b=2@2024-11-13T16:00",
		`{"member":"a","value":1}` + "\n" + `{"member":7,"value":2,"at":"2024-11-13T16:00Z"}`: "a=1 7=2@2024-11-13T16:00",
		"amy,NaN\nbo,95":         `line 1: value: "NaN" is not a number bo=95`,
		"amy,１２０\nbo,95":         both,
		"a&amp;,120\nbo,95":      "a&amp;=120 bo=95",
		`{"amy": 120, "bo": 95}`: both,
		`{"scores": {"amy": {"score": 120, "level": 2}, "bo": {"score": 95, "level": 1}}}`: both,
		`{"name": "amy", "score": 120, "level": 3, "kills": 5}`:                            "amy=120",
		`{"member": 7, "value": 120}`:                                                      "7=120",
		`{"count": 1, "page": 1, "results": [{"name": "amy", "score": 120}]}`:              "amy=120",

		"Team,Score\namy,DNF\nbo,95": `line 2: value: "DNF" is not a number bo=95`,

		"player,name,score\na,b,1":              "map? member:1 member:2",
		"name,score,points\na,1,2":              "map? value:2 value:3",
		"Skater,Team,Score\namy,red,1":          "map? member:1 member:2 member:1,member_suffix:2",
		"Skater,Team Name,Score\namy,red,1":     "map? member:1 member:2",
		"id,level,score\n1001,easy,5":           "map? member:2 member:1",
		"name,kills,deaths\namy,5,2":            "map? value:2 value:3",
		"name,year,lap\namy,2024,1:23.45":       "map? value:2",
		"rank,name\n1,amy":                      "map? value:1",
		"Name,Score,Total\namy,5,100":           "map? value:2 value:3",
		"Player,Value,Pts\namy,5,100":           "map? value:2 value:3",
		"member,score,value,total\namy,1,2,3":   "amy=2",
		"amy,120,95":                            "map? value:2 value:3",
		"name,score,date\namy,1,Monday":         "map? skip:3",
		"name,score,date\namy,1,04/03/2025":     "date_order? dmy mdy",
		"name,score,date\namy,1,25/03/04":       "date_order? dmy ymd",
		"name,score\namy,\"1,200\"\nbo,950":     "decimal_mark? point comma",
		"name,score\namy,1.000":                 "decimal_mark? point comma",
		"name,score\namy,1.200\nbo,3.5":         "decimals? 1 0",
		"Team Name,Score\namy,0.98123\nbo,1e-2": "decimals? 5 2 0",
		`{"member": "a", "value": 1.5}`:         "decimals? 1 0",
	} {
		events, _ := readScores(t, file, client.ScoreImportOptions{})
		testkit.Same(t, file, events, want)
	}
}

func TestAnswersToQuestionsOnScores(t *testing.T) {
	type options = client.ScoreImportOptions
	for _, c := range []struct {
		file    string
		options options
		want    string
	}{
		{"Sandis,Easy,15", options{Map: "member:1"}, "Sandis=15"},
		{"Sandis,Level 2,15", options{Map: "member:1"}, "Sandis=15"},
		{"Sandis,$120,15", options{Map: "member:1"}, "map? member:1,value:3"},
		{"Name,Score,Total\namy,5,100", options{Map: "value:Total"}, "amy=100"},
		{"amy,120,95", options{Map: "value:3"}, "amy=95"},
		{"Skater,Team,Score\namy,red,1", options{Map: "member:Team"}, "red=1"},
		{"Skater,Team,a,b\namy,red,1,2", options{Map: "member:1"}, "map? member:1,value:3 member:1,value:4"},
		{"name,score,date\namy,1,2024-11-13", options{Map: "at:"}, "amy=1"},
		{"name,score,date\namy,1,25/03/04", options{DateOrder: "ymd", Zone: "UTC"}, "amy=1@2025-03-04T00:00"},
		{"a;1,200\nb;950", options{DecimalMark: "point"}, "a=1200 b=950"},
		{"a;1,200\nb;950", options{DecimalMark: "comma"}, "decimals? 1 0"},
		{"a;1,200\nb;12,345,678\nc;1 200\nd;12,34,567", options{}, "a=1200 b=12345678 c=1200 d=1234567"},
		{"a;1.200\nb;5,00", options{}, "a=1200 b=5"},
		{"a,192.27\nb,5\nc,-0.005\nd,.004\ne,1e-2", options{Decimals: "2"}, "a=19227 b=500 c=-1 d=0 e=1"},
		{"a,-9223372036854775808.0\nb,2.5", options{Decimals: "0"}, "a=-9223372036854775808 b=3"},
		{encoded(charmap.Windows1250, "Łódź,1"), options{Encoding: "windows-1250"}, "Łódź=1"},
	} {
		events, _ := readScores(t, c.file, c.options)
		testkit.Same(t, c.file, events, c.want)
	}
}

func TestScoresThatCouldBeMisreadAreRefused(t *testing.T) {
	const header = "member,value,at\namy,1,\n"
	for file, want := range map[string]string{
		header + "b,9.0072E+15,":          "line 3: value: \"9.0072E+15\" may have been rounded",
		header + "b,9223372036854775808,": "64-bit",
		header + "b,1,234":                `line 3: at: "234" is not a date`,
		header + "b,,":                    "line 3: the row has no score",
		header + "b,12 pts,":              "is not a number",
		header + "\xeb,1,":                "line 3 is not UTF-8",
		header + "\"b,1,":                 "line 3: the row has a quote that is never closed",
		"member,value\nb,1,234":           "line 2: the row has 3 columns, not 2",
		`[["amy", 120]]`:                  "is not a JSON object",
		`{"meta": {"count": 1}, "a": [{"score": 1}], "b": [{"score": 2}]}`: "no list of scores",
		"amy 120\nbo 95":                                         "only one column",
		`{"member": "a\ud800", "value": 1}`:                      "half of a Unicode character",
		`{"member": "a", "value": 1}` + "\n" + `{"member": "a"}`: "line 2: the row has no value",
	} {
		events, _ := readScores(t, file, client.ScoreImportOptions{})
		testkit.Contains(t, events, want)
	}
}

func TestNotesOnScores(t *testing.T) {
	for file, want := range map[string]string{
		"name,score,time\namy,120,95":     "not kept: time",
		"Wer,Wieviel\namy,1":              `Line 1 was taken for the header. The members were read from the column "Wer".`,
		`{"member": " zed ", "value": 1}`: `" zed " has spaces around it`,
		`{"member": "a", "value": 1}` + "\n" + `{"member": "a", "value": 1, "att": "2030-01-31"}`: "not kept: att",
	} {
		_, notes := readScores(t, file, client.ScoreImportOptions{})
		testkit.Contains(t, notes, want)
	}
}

func FuzzScoreFile(f *testing.F) {
	f.Add("Rank;Team Name;Score;Date\n1;amy;1.200,5;25/03/04\n")
	f.Add(`[{"name": "amy", "score": 1e2}]`)
	f.Fuzz(func(t *testing.T, file string) {
		if events, _ := readScores(t, file, client.ScoreImportOptions{}); strings.HasPrefix(events, "internal_error: ") {
			t.Fatal(events)
		}
	})
}
