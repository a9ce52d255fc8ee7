package geo

import (
	"net/netip"
	"testing"

	"shortlist/internal/lib/testkit"
)

func TestTheBuiltInTableAgreesWithItsFileWithoutAllocating(t *testing.T) {
	fromFile, err := Open("dbip-country.mmdb")
	testkit.OK(t, err)
	countries := map[Country]bool{}
	for n := uint32(1 << 24); n < 224<<24; n += 1<<15 + 1 { // twice in each /16
		addr := netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)})
		if got, want := BuiltIn(addr), fromFile(addr); got != want && addr.IsGlobalUnicast() && !addr.IsPrivate() {
			t.Fatalf("%v is in %v; want %v", addr, got, want)
		}
		countries[BuiltIn(addr)] = true
	}
	if len(countries) < 150 {
		t.Errorf("only %d countries were found", len(countries))
	}
	for _, text := range []string{"81.2.69.160", "2001:638::1", "192.0.2.1"} {
		addr := netip.MustParseAddr(text)
		testkit.Same(t, "allocations for "+text, testing.AllocsPerRun(10, func() { BuiltIn(addr) }), 0)
	}
}

func BenchmarkBuiltIn(b *testing.B) {
	for n := uint32(1); b.Loop(); n = n*1664525 + 1013904223 {
		BuiltIn(netip.AddrFrom4([4]byte{byte(n>>24)%223 + 1, byte(n >> 16), byte(n >> 8), byte(n)}))
	}
}
