package transfer

import (
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer/table"
)

const (
	// maxWatchedMembers is how many of a file's first members are watched for repeats, in all of its rows.
	maxWatchedMembers = 100_000
	// maxIdentityColumns is how many columns are compared between the rows of a member.
	maxIdentityColumns = 4
)

// namePartNames are those of a column with a part of a person's name, normalized.
var namePartNames = strings.Fields(`first firstname givenname forename fname middlename last lastname surname familyname
	lname vorname nachname familienname prénom prenom nomdefamille apellido apellidos cognome sobrenome apelido voornaam
	achternaam förnamn efternamn fornavn etternavn efternavn etunimi sukunimi nazwisko příjmení vezetéknév keresztnév
	soyad soyadı vārds uzvārds фамилия отчество прізвище 姓 名 성`)

// eventID matches the normalized name of a column whose IDs are those of what was played, and not of who played.
var eventID = regexp.MustCompile(
	`^(game|match|event|round|level|map|race|run|session|attempt|submission|score|result|entry|row|record)id$`)

func isID(c *table.Columns, i int) bool {
	name := table.Trim(c.Names[i])
	return c.Normalized[i] == "id" || slices.ContainsFunc([]string{"Id", "ID", "_id", " id", ".id"},
		func(end string) bool { return strings.HasSuffix(name, end) })
}

func isNamePart(c *table.Columns, i int) bool { return slices.Contains(namePartNames, c.Normalized[i]) }

// isIdentity reports whether a column has names or IDs that could tell two members apart.
func isIdentity(c *table.Columns, i int) bool {
	name := c.Normalized[i]
	return scoreTiers[memberField][name] > 0 || isNamePart(c, i) || name == "email" || name == "emailaddress" ||
		isID(c, i) && !eventID.MatchString(name)
}

// joinChoice returns the answer that two columns together are the member. They keep their order, but an ID comes last.
func joinChoice(c *table.Columns, i, j int) fault.Choice {
	if i, j = min(i, j), max(i, j); isID(c, i) {
		i, j = j, i
	}
	return c.Choice(fmt.Sprintf("%s and %s together are the member", c.Describe(i), c.Describe(j)),
		table.Mapping{memberField: table.Column(i), suffixField: table.Column(j)})
}

// memberOf returns the member of a row.
func memberOf(r *table.Row) string {
	member, suffix := r.Name(memberField), r.Text(suffixField)
	if member == "" || suffix == "" {
		return member + suffix
	}
	return member + " " + suffix
}

// firstRow is what is kept of the first row of a member.
type firstRow struct {
	line       int
	identities [maxIdentityColumns]uint32 // the hashes of its cells in those columns
}

// memberRepeats finds the rows whose member an earlier row has. It keeps hashes only, since a cell may be large.
type memberRepeats struct {
	columns    *table.Columns // of the file
	identities []int          // the indexes of the columns to compare
	seed       maphash.Seed
	seen       map[uint64]firstRow

	count      int
	example    string // the first member that repeats
	incomplete bool   // the file has more than maxWatchedMembers
	// question is set once two rows of a member look like those of two people.
	question error
}

// newMemberRepeats is given the columns of a file, which are nil if it has no row that can be read.
func newMemberRepeats(c *table.Columns) *memberRepeats {
	m := &memberRepeats{columns: c, seed: maphash.MakeSeed(), seen: map[uint64]firstRow{}}
	if c != nil && !c.IsMapped(memberField) && !hasOwnNames(c) {
		m.identities = slices.DeleteFunc(c.Unused(), func(i int) bool { return !isIdentity(c, i) })
		m.identities = m.identities[:min(len(m.identities), maxIdentityColumns)]
	}
	return m
}

func (m *memberRepeats) observe(r *table.Row, member string) {
	if member == "" || m.question != nil {
		return
	}
	row := firstRow{line: r.Line}
	for n, i := range m.identities {
		if r.Columns != m.columns { // each JSON object has its own keys
			i = slices.Index(r.Names, m.columns.Names[i])
		}
		row.identities[n] = uint32(maphash.String(m.seed, table.Value(r.Cell(i))))
	}
	key := maphash.String(m.seed, member)
	switch first, repeated := m.seen[key]; {
	case !repeated && len(m.seen) < maxWatchedMembers:
		m.seen[key] = row
	case !repeated:
		m.incomplete = true
	case first.identities != row.identities:
		m.question = m.ask(member, first, row)
	default:
		if m.count++; m.count == 1 {
			m.example = fmt.Sprintf("%.60q on line %d", member, r.Line)
		}
	}
}

// ask returns the question whether two rows with the same member are those of two people.
func (m *memberRepeats) ask(member string, first, second firstRow) error {
	c, current := m.columns, m.columns.Index(memberField)
	var (
		differing []string
		choices   []fault.Choice
	)
	for n, i := range m.identities {
		if first.identities[n] == second.identities[n] {
			continue
		}
		differing, choices = append(differing, c.Describe(i)), append(choices, joinChoice(c, current, i))
		if !isNamePart(c, i) {
			choices = append(choices, c.UseChoice(memberField, i))
		}
	}
	merge := c.Choice(c.Describe(current)+" alone is the member, so these rows count as one member's",
		table.Mapping{memberField: table.Column(current)})
	return table.AskMap(fmt.Sprintf("%.60q on line %d differs from the one on line %d in %s, and may be someone else",
		member, second.line, first.line, strings.Join(differing, " and ")), append(choices, merge)...)
}

var operatorEffects = map[board.Operator]string{
	board.Sum:  "adds up a member's scores",
	board.Best: "keeps only a member's best score",
	board.Set:  "keeps only a member's last score",
}

// notes says what a board does with the repeats, if there are any.
func (m *memberRepeats) notes(operator board.Operator) []string {
	if m.count == 0 {
		return nil
	}
	rows := fmt.Sprintf("%d rows repeat", m.count)
	if m.count == 1 {
		rows = "1 row repeats"
	}
	if m.incomplete {
		rows = "At least " + rows
	}
	return []string{fmt.Sprintf("%s the member of an earlier row, as with %s. This board %s, since its operator is %s.",
		rows, m.example, operatorEffects[operator], operator)}
}
