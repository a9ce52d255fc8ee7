package conversion

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// decimals returns how many decimal places a currency's smallest unit has in ISO 4217. x/text/currency has another
// figure: the places that prices are shown with, which for the rupiah or the Iraqi dinar are fewer.
func decimals(currency string) int {
	switch currency {
	case "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "UYI", "VND", "VUV",
		"XAF", "XOF", "XPF":
		return 0
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3
	case "CLF", "UYW":
		return 4
	default:
		return 2
	}
}

// FormatAmount writes an amount that is not negative for people: 123450 is "1,234.50 EUR", or "123,450 JPY". Without a
// currency it returns "".
func FormatAmount(amount int64, currency string) string {
	if currency == "" {
		return ""
	}
	places, unit := decimals(currency), int64(1)
	for range places {
		unit *= 10
	}
	if places == 0 {
		return humanize.Comma(amount) + " " + currency
	}
	return fmt.Sprintf("%s.%0*d %s", humanize.Comma(amount/unit), places, amount%unit, currency)
}

// DecimalAmount is FormatAmount for a spreadsheet, without the commas and the currency: "1234.50".
func DecimalAmount(amount int64, currency string) string {
	number, _, _ := strings.Cut(FormatAmount(amount, currency), " ")
	return strings.ReplaceAll(number, ",", "")
}

// FormatRate writes a rate in percent, with a second decimal place for a small one.
func FormatRate(rate float64) string {
	switch {
	case rate == 0:
		return "0%"
	case rate < 0.0001:
		return "<0.01%"
	case rate < 0.01:
		return fmt.Sprintf("%.2f%%", 100*rate)
	default:
		return fmt.Sprintf("%.1f%%", 100*rate)
	}
}
