package transfer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"shortlist/internal/board"
	"shortlist/internal/lib/fault"
	"shortlist/internal/transfer/table"
)

// maxLateKeys is how many unused keys a report names that the first object of a JSON file lacks.
const maxLateKeys = 20

// scoreParser turns the rows of a file into score events.
type scoreParser struct {
	values  *table.NumberColumn
	times   *table.DateColumn
	repeats *memberRepeats

	// What observe has seen, for the notes.
	first, latest *table.Columns
	lateKeys      map[string]bool
	lastLabel     string // see labelOf
	totalNote     string
	padded        string // the note on the first member with spaces around it
}

// observe must be given every row before question or parse is called.
func (p *scoreParser) observe(r *table.Row) {
	if r.Problem != "" {
		return
	}
	p.values.Observe(r.Line, r.Value(valueField), r.Exact)
	p.times.Observe(r.Line, r.Value(atField))
	member := memberOf(r)
	p.repeats.observe(r, member)
	p.lastLabel = labelOf(r, member)
	if p.padded == "" && !r.OwnExport && table.Trim(member) != member {
		p.padded = fmt.Sprintf("On line %d the member %.140q has spaces around it, which count as part of its name.",
			r.Line, member)
	}
	if r.Columns != p.latest {
		p.first, p.latest = cmp.Or(p.first, r.Columns), r.Columns
		for _, i := range r.Unused() {
			if len(p.lateKeys) < maxLateKeys && !p.first.HasName(r.Normalized[i]) {
				p.lateKeys[fmt.Sprintf("%.40s", r.Names[i])] = true
			}
		}
	}
}

// question asks for what the file leaves open, and otherwise returns nil.
func (p *scoreParser) question() error {
	return cmp.Or(p.repeats.question, p.values.Question(), p.times.Question())
}

// parse returns the event of a row.
func (p *scoreParser) parse(r *table.Row) (e board.Op, err error) {
	if err := r.Check(); err != nil {
		return e, err
	}
	value := r.Value(valueField)
	if value == "" {
		return e, fault.InvalidRow.New("the row has no score")
	}
	if e.Value, err = p.values.Read(value, r.Exact); err != nil {
		return e, fault.InvalidValue.Field("value", "%v", err)
	}
	at, err := p.times.Read(r.Value(atField), r.From1904)
	if err != nil {
		return e, fault.InvalidValue.Field("at", "%v", err)
	}
	if e.Member, e.At = []byte(memberOf(r)), board.NoTimestamp; !at.IsZero() {
		e.At = board.EventTime(at)
	}
	return e, nil
}

// notes returns what the report says about the file as a whole, for a board with the given operator.
func (p *scoreParser) notes(operator board.Operator) (notes []string) {
	if c := p.first; c != nil && (c.HasHeader() || c.Index(memberField) != 0 || c.Index(valueField) != 1) {
		for f, what := range []string{"members", "scores"} {
			if i := c.Index(field(f)); !c.IsMapped(field(f)) && scoreTiers[f][c.Normalized[i]] == 0 {
				notes = append(notes, fmt.Sprintf("The %s were read from %s.", what, c.Describe(i)))
			}
		}
	}
	if len(p.lateKeys) > 0 {
		notes = append(notes, fmt.Sprintf("These keys are not kept: %s. To use one, name it with the option map.",
			strings.Join(slices.Sorted(maps.Keys(p.lateKeys)), ", ")))
	}
	if change := p.values.Change(); change != "" {
		notes = append(notes, "Every value is "+change+".")
	}
	if p.padded != "" {
		notes = append(notes, p.padded)
	}
	if p.totalNote != "" {
		notes = append(notes, p.totalNote)
	}
	return append(notes, p.repeats.notes(operator)...)
}

// previewOfScore shows an event, with its time in zone.
func previewOfScore(e *board.Op, zone *time.Location) map[string]string {
	values := map[string]string{"member": string(e.Member), "value": fmt.Sprint(e.Value)}
	if e.At != board.NoTimestamp {
		values["at"] = time.Unix(0, e.At).In(zone).Format(time.RFC3339Nano)
	}
	return values
}
