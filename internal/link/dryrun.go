package link

import (
	"fmt"
	"strconv"
	"strings"

	"shortlist/internal/lib/spill"
)

// dryRun remembers the links with chosen codes that the earlier batches of a dry run would have made, so that later
// rows meet them as they would in the store. A nil *dryRun has no links.
type dryRun struct{ memory *spill.Map }

func dryRunKey(ref Ref) string { return "link " + ref.Domain + "/" + ref.Key }

func (d *dryRun) add(l *Link) {
	if l.hasChosenCode() { // neither a code nor a URL has a line break
		d.memory.Set(dryRunKey(l.Ref()), fmt.Sprintf("%d\n%d\n%d\n%s\n%s", l.Kind, l.Owner, l.Imported, l.Code, l.URL))
	}
}

// linkAt returns the summary of the link at a key, or nil.
func (d *dryRun) linkAt(ref Ref) *Link {
	if d == nil {
		return nil
	}
	value := d.memory.Get(dryRunKey(ref))
	if value == "" {
		return nil
	}
	fields := strings.Split(value, "\n")
	number := func(i int) int64 {
		n, _ := strconv.ParseInt(fields[i], 10, 64) // add has written it
		return n
	}
	return &Link{
		Domain: ref.Domain, Kind: Kind(number(0)), Owner: number(1), Imported: number(2), Code: fields[3], URL: fields[4],
	}
}
