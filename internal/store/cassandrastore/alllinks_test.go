package cassandrastore_test

import (
	"fmt"
	"testing"

	"shortlist/internal/lib/fault"
	"shortlist/internal/lib/testkit"
	"shortlist/internal/link"
)

func TestTheLinksOfRelease1AreAddedToTheListOfAll(t *testing.T) {
	t.Parallel()
	h, ctx := newHealthyNode(t), t.Context()
	var older []link.Link
	for i := range 520 { // more than are read at once
		older = append(older, h.newLink(int64(1+i%3), fmt.Sprint("old", i)))
	}
	testkit.OK(t, h.WriteAsRelease1(ctx, older))
	testkit.OK(t, h.create(h.Store, 7))
	all := link.Filter{AllOwners: true, Limit: link.MaxPage}
	for more := true; more; {
		_, err := h.Links(ctx, all)
		testkit.Same(t, "an incomplete list is refused", fault.Is(err, fault.Unavailable), true)
		more, err = h.ListOlderLinks(ctx)
		testkit.OK(t, err)
	}
	links, err := h.Links(ctx, all)
	testkit.Same(t, "the links listed", []any{len(links), err}, []any{522, nil})
}
