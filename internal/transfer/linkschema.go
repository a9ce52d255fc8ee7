package transfer

import (
	"slices"

	"shortlist/internal/transfer/table"
)

// linkSchema says how to find the columns of a file of links.
var linkSchema = &table.Schema{
	Names: columnNames, MapNames: map[string]field{"alias": codeField}, Required: []field{urlField},
	Items: "links", Example: `{"url": "https://example.com/"}`,
	IsData: hasURL, Narrow: narrowLinkColumns, Inspect: inspectLinkColumns,
	IsOwnExport: func(c *table.Columns) bool { return c.HasName("importedclicks") && c.HasName("shorturl") },
	Formats:     linkFormats, SingleColumn: true,
	ListNames: []string{"data", "links", "items", "shorturls", "results"},
}

func hasURL(cells []string) bool { return slices.ContainsFunc(cells, table.URLPattern.MatchString) }

// vagueURLNames do not say that a column holds the destination, as opposed to some other URL.
var vagueURLNames = []string{"url", "link", "href", "address", "website", "webaddress", "urls", "links"}

// narrowLinkColumns is the Narrow of linkSchema.
func narrowLinkColumns(c *table.Columns, f field, candidates []int) ([]int, error) {
	switch f {
	case codeField:
		// "address" and "source" mean the code in the files of Kutt and YOURLS, which also have "target".
		return slices.DeleteFunc(candidates, func(i int) bool {
			return (c.Normalized[i] == "address" || c.Normalized[i] == "source") && !c.HasName("target")
		}), nil
	case urlField:
		definite := slices.DeleteFunc(slices.Clone(candidates), func(i int) bool {
			return slices.Contains(vagueURLNames, c.Normalized[i])
		})
		if len(definite) > 1 {
			return nil, c.AskWhichOfTwins(f, definite)
		}
		if len(definite) == 1 {
			return definite, nil
		}
		return candidates, nil
	default:
		return candidates, nil
	}
}

// inspectLinkColumns is the Inspect of linkSchema. If no column is named as the destination and exactly one has URLs,
// it takes that.
func inspectLinkColumns(c *table.Columns, sample []table.Row) error {
	if c.Has(urlField) || c.IsMapped(urlField) {
		return nil
	}
	var withURLs []int
	for i := range c.Names {
		if slices.ContainsFunc(sample, func(r table.Row) bool { return table.URLPattern.MatchString(r.Cell(i)) }) {
			withURLs = append(withURLs, i)
		}
	}
	switch {
	case len(withURLs) == 0:
		return nil
	case !c.HasHeader() && len(c.Names) > 1 && !c.HasMapping():
		return c.AskWhich(urlField, withURLs, "the file has several columns and no header")
	case len(withURLs) > 1 || !c.IsUnused(withURLs[0]):
		return c.AskWhich(urlField, withURLs, "no column of the file is plainly its destinations")
	default:
		c.Assign(urlField, withURLs[0])
		return nil
	}
}
