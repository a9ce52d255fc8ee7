package transfer

import (
	"fmt"
	"strings"
	"testing"

	"shortlist/client"
	"shortlist/internal/board"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/transfer/table"
)

// Each file's question is answered with each of its choices, in order.
func TestPeopleWithOneNameAreNotMergedUnasked(t *testing.T) {
	for file, want := range map[string][]string{
		"Nom,Prénom,Score\nMartin,Anna,5\nMartin,Jan,7":  {"Martin Anna=5 Martin Jan=7", "Martin=5 Martin=7"},
		"Name;Vorname;Punkte\nRoth;Anna;5\nRoth;Jan;7":   {"Roth Anna=5 Roth Jan=7", "Roth=5 Roth=7"},
		"Name,Surname,Score\nAmy,Lee,5\nBo,,1\nAmy,Wu,7": {"Amy Lee=5 Bo=1 Amy Wu=7", "Amy=5 Bo=1 Amy=7"},
		"teamId,teamName,score\n1,Foo,5\n2,Foo,7":        {"Foo 1=5 Foo 2=7", "1=5 2=7", "Foo=5 Foo=7"},
		"name,email,score\nAmy,a@x,5\nAmy,b@x,7":         {"Amy a@x=5 Amy b@x=7", "a@x=5 b@x=7", "Amy=5 Amy=7"},
		"First Name,Last Name,Club,Score\nAmy,Lee,red,5": {"Amy Lee=5", "Amy=5", "Lee=5", "red=5"},
		"Amy,Lee,5": {"Amy=5", "Lee=5", "Amy Lee=5"},
		`[{"user": {"id": 1, "name": "Amy"}, "score": 5}, {"user": {"id": 2, "name": "Amy"}, "score": 7, "a": 1}]`: {
			"Amy 1=5 Amy 2=7", "1=5 2=7", "Amy=5 Amy=7",
		},
	} {
		question, _ := readScores(t, file, client.ScoreImportOptions{})
		choices, asked := strings.CutPrefix(question, "map? ")
		if !asked {
			t.Errorf("%q was read as %s", file, question)
			continue
		}
		var got []string
		for choice := range strings.FieldsSeq(choices) {
			events, _ := readScores(t, file, client.ScoreImportOptions{Map: choice})
			got = append(got, events)
		}
		testkit.Same(t, file, got, want)
	}
}

func TestRepeatsOfOneMemberGetANote(t *testing.T) {
	for _, file := range []string{
		"amy,5\nbo,1\namy,7",
		"Name,Surname,Score\namy,Lee,5\nbo,Wu,1\namy,Lee ,7",
		"game_id,player,level,score\n11,amy,easy,5\n12,bo,easy,1\n13,amy,hard,7",
		"id,member,name,value\n11,amy,A,5\n12,bo,B,1\n13,amy,C,7",
		`[{"id": 1, "name": "amy", "score": 5}, {"name": "bo", "score": 1}, {"a": 0, "id": 1, "name": "amy", "score": 7}]`,
	} {
		events, notes := readScores(t, file, client.ScoreImportOptions{})
		testkit.Same(t, file, events, "amy=5 bo=1 amy=7")
		testkit.Contains(t, notes, `1 row repeats the member of an earlier row, as with "amy" on line`, "adds up")
	}
	_, notes := readScores(t, "amy,5\nbo,1", client.ScoreImportOptions{})
	testkit.Same(t, "the notes without a repeat", notes, "")
}

func TestTheSearchForRepeatsIsBounded(t *testing.T) {
	m := newMemberRepeats(nil)
	for range 2 {
		for i := range maxWatchedMembers + 10 {
			m.observe(&table.Row{}, fmt.Sprint(i))
		}
	}
	testkit.Same(t, "the members that are kept", len(m.seen), maxWatchedMembers)
	testkit.Contains(t, fmt.Sprint(m.notes(board.Best)), "At least 100000 rows repeat", "best score")
}

func TestARowOfTotals(t *testing.T) {
	const dropped, kept = "has the sum of the others, and is left out", "was not taken for the table's total"
	for _, c := range []struct{ file, decimals, want, note string }{
		{"Name,Score\namy,5\nbo,7\nTotal,12\n\n", "", "amy=5 bo=7", dropped},
		{"amy;1.200,0\nbo;-7\nSumme:;1.193", "", "amy=1200 bo=-7", dropped},
		{"Rank,Name,Score\n1,amy,7\n2,bo,5\nTOTAL,,12", "", "amy=7 bo=5", dropped},
		{"amy,1.4\nbo,1.4\nTotal,2.8", "0", "amy=1 bo=1", dropped},
		{`[{"name": "amy", "score": 5}, {"name": "Grand total", "score": 5}]`, "", "amy=5", dropped},
		{"Name,Score\namy,5\nbo,DNF\nTotal,5", "", `amy=5 line 3: value: "DNF" is not a number`, dropped},
		{"amy,5\nbo,7\nTotal,13", "", "amy=5 bo=7 Total=13", kept},
		{"Total,0", "", "Total=0", kept},
		{"member,value\namy,5\nbo,7\nTotal,12", "", "amy=5 bo=7 Total=12", kept},
		{"amy,5\nbo,7\ncy,12", "", "amy=5 bo=7 cy=12", ""},
	} {
		events, notes := readScores(t, c.file, client.ScoreImportOptions{Decimals: c.decimals})
		testkit.Same(t, c.file, events, c.want)
		testkit.Contains(t, notes, c.note)
	}
}
