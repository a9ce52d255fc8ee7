package geo

import (
	_ "embed"
	"encoding/binary"
	"net/netip"
	"sync"
	"sync/atomic"

	"github.com/oschwald/maxminddb-golang/v2"
)

// BuiltInCredit must be shown beside figures by country, as the table's licence asks.
const BuiltInCredit = "IP Geolocation by DB-IP, https://db-ip.com" //nolint:gosec // A credit, not a credential.

// builtInFile is DB-IP's Country Lite; see NOTICE. It is searched where it lies in the program, so only the parts that
// visitors need are read from disk. scripts/countries updates it.
//
//go:embed dbip-country.mmdb
var builtInFile []byte

var builtInTable = sync.OnceValue(func() *maxminddb.Reader {
	db, err := maxminddb.OpenBytes(builtInFile)
	if err != nil {
		panic("geo: the built-in table: " + err.Error())
	}
	return db
})

// decoded caches the Country of each record that has been read, by the record's offset. The table has one short record
// for each country, and decoding it for each click would allocate.
var decoded [4096]atomic.Uint32

// wholeBlocks caches the Country of each IPv4 /16 that lies in a single one, as most do. A search of the table misses
// the CPU's cache many times.
var wholeBlocks [1 << 16]atomic.Uint32

// BuiltIn is the Locator that uses the table embedded in the program.
func BuiltIn(addr netip.Addr) Country {
	if addr = addr.Unmap(); !addr.IsGlobalUnicast() || addr.IsPrivate() {
		return Unknown
	}
	if !addr.Is4() {
		return builtInCountry(builtInTable().Lookup(addr))
	}
	bytes := addr.As4()
	block := &wholeBlocks[binary.BigEndian.Uint16(bytes[:])]
	if country := block.Load(); country != 0 {
		return Country(country)
	}
	record := builtInTable().Lookup(addr)
	country := builtInCountry(record)
	if record.Prefix().Bits() <= 16 {
		block.Store(uint32(country))
	}
	return country
}

func builtInCountry(record maxminddb.Result) Country {
	if !record.Found() {
		return Unknown
	}
	if record.Offset() >= uintptr(len(decoded)) {
		return countryOf(record)
	}
	country := &decoded[record.Offset()]
	if country.Load() == 0 {
		country.Store(uint32(countryOf(record)))
	}
	return Country(country.Load())
}
