package spill

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
)

func TestAMapKeepsWhatItHasMovedToDisk(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		const maxBytes = 5 * entryBytes
		m, model := New(maxBytes), map[string]string{}
		defer m.Close()
		for range 60 {
			key := fmt.Sprint(rapid.IntRange(0, 30).Draw(t, "key"))
			testkit.Same(t, "the value of "+key, m.Get(key), model[key])
			model[key] = rapid.String().Draw(t, "value")
			m.Set(key, model[key])
			testkit.Same(t, "whether its memory is within the bound", len(m.latest)*entryBytes <= maxBytes, true)
		}
		testkit.OK(t, m.Err())
	})
}

func TestAMapReportsThatItsDatabaseHasFailed(t *testing.T) {
	m := New(0)
	m.Set("a", "1")
	m.Close()
	m.Get("a")
	testkit.Same(t, "whether it is unavailable", fault.Is(m.Err(), fault.Unavailable), true)
}
