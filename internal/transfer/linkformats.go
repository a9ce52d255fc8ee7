package transfer

import (
	"shortlist/internal/transfer/source"
	"shortlist/internal/transfer/table"
)

// linkFormats are the formats that only files of links have. The first that detects a file reads it.
var linkFormats = []table.Format{source.YOURLSDump, source.Apache, source.Nginx, source.Netlify, titledList}
