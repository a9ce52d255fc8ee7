package hll

import (
	"math/rand/v2"
	"testing"

	"shortlist/internal/lib/testkit"
)

func TestAUnionEqualsMergingOneByOne(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for _, distinct := range []int{1, 300, maxSparseHashes, 3 * maxSparseHashes} {
		items := make([]EncodedHash, distinct)
		for i := range items {
			items[i] = EncodeHash(random.Uint64())
		}
		var union Union
		var want Sketch
		for i := range 500 {
			var part Sketch
			for range i % 80 {
				part.Add([]EncodedHash{items[random.IntN(distinct)]})
			}
			want.Merge(part)
			testkit.Same(t, "valid", union.MergeStored(part.Append(nil)), true)
		}
		testkit.Same(t, "the sketch", union.Sketch().Append(nil), want.Append(nil))
	}
	testkit.Same(t, "half a hash is valid", new(Union).MergeStored([]byte{1, 2}), false)
}
