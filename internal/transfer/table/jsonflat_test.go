package table

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"shortlist/internal/lib/testkit"
)

func FuzzFlatCellsAgreeWithDecoding(f *testing.F) {
	keys := []string{"a", "b"}
	testkit.Same(f, "a flat object", flatCells([]byte(`{ "b" : -1.5e3, "\u0061":"x,\"}" }`), keys),
		[]string{`x,"}`, "-1.5e3"})
	for _, object := range []string{
		`{"a":null,"b":true}`, `{"a":1}`, `{"a":1,"a":2}`, `{"a":1,"b":2,"c":3}`, `{"a":[1],"b":2}`, `{"a":1,"b":2`,
		`{"a":"\ud800","b":2}`, `{"a":1,"b":2,"a":3}`, `{}`, `[]`,
	} {
		f.Add([]byte(object))
	}
	f.Fuzz(func(t *testing.T, object []byte) {
		if cells := flatCells(object, keys); cells != nil {
			var fields map[string]json.RawMessage
			testkit.OK(t, json.Unmarshal(object, &fields))
			testkit.Same(t, "the keys", slices.Sorted(maps.Keys(fields)), keys)
			testkit.Same(t, "the cells", cells, []string{cellOf(fields["a"]), cellOf(fields["b"])})
		}
	})
}
