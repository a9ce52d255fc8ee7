package yourls

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"io"
	"net/http"
)

var formats = map[string]string{"json": "application/json", "xml": "application/xml; charset=utf-8", "simple": "text/plain; charset=utf-8"}

type answer struct {
	status int
	simple string // all that the format simple has
	fields object
}

// object keeps its fields in order, as a ranking of links needs.
type object []member

type member struct {
	name  string
	value any
}

func success(simple string, fields object) answer {
	return answer{http.StatusOK, simple, append(fields, member{"statusCode", http.StatusOK}, member{"message", "success"})}
}

func (a answer) write(w http.ResponseWriter, format string) {
	w.Header().Set("Content-Type", cmp.Or(formats[format], formats["simple"]))
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(a.status)
	switch format { // a write fails only if the client has left
	case "json":
		_ = json.NewEncoder(w).Encode(a.fields)
	case "xml":
		_, _ = io.WriteString(w, xml.Header)
		_ = xml.NewEncoder(w).EncodeElement(a.fields, element("result"))
	default:
		_, _ = io.WriteString(w, a.simple)
	}
}

// MarshalJSON implements json.Marshaler.
func (o object) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, m := range o {
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		members = append(members, append([]byte(`"`+m.name+`":`), value...))
	}
	return append(append([]byte("{"), bytes.Join(members, []byte(","))...), '}'), nil
}

// MarshalXML implements xml.Marshaler.
func (o object) MarshalXML(out *xml.Encoder, start xml.StartElement) error {
	err := out.EncodeToken(start)
	for i := 0; i < len(o) && err == nil; i++ {
		err = out.EncodeElement(o[i].value, element(o[i].name))
	}
	return cmp.Or(err, out.EncodeToken(start.End()))
}

func element(name string) xml.StartElement { return xml.StartElement{Name: xml.Name{Local: name}} }
