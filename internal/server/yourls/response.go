package yourls

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"io"
	"iter"
	"net/http"
)

var contentTypes = map[string]string{
	"json": "application/json", "xml": "application/xml; charset=utf-8", "simple": "text/plain; charset=utf-8",
}

type response struct {
	status int
	simple string // the whole body in the format "simple"
	fields object
}

// object is a JSON or XML object that keeps its fields in order, as a ranking of links needs.
type object []field

type field struct {
	name  string
	value any
}

func success(simple string, fields object) response {
	return response{
		http.StatusOK, simple, append(fields, field{"statusCode", http.StatusOK}, field{"message", "success"}),
	}
}

func (r response) write(w http.ResponseWriter, format string) {
	w.Header().Set("Content-Type", cmp.Or(contentTypes[format], contentTypes["simple"]))
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(r.status)
	var err error
	switch format {
	case "json":
		err = writeJSON(w, r.fields)
		_, _ = io.WriteString(w, "\n") // a write fails only if the client has left
	case "xml":
		_, _ = io.WriteString(w, xml.Header)
		err = xml.NewEncoder(w).EncodeElement(r.fields, element("result"))
	default:
		_, _ = io.WriteString(w, r.simple)
	}
	if err != nil {
		panic(http.ErrAbortHandler) // so that the response does not look complete
	}
}

// streamedObject is an object whose fields are loaded as they are written, since together they may not fit in memory.
type streamedObject iter.Seq2[field, error]

func (o object) fields(yield func(field, error) bool) {
	for _, f := range o {
		if !yield(f, nil) {
			return
		}
	}
}

// writeJSON holds no more than one field's value at a time.
func writeJSON(w io.Writer, value any) error {
	if o, ok := value.(object); ok {
		value = streamedObject(o.fields)
	}
	o, ok := value.(streamedObject)
	if !ok {
		text, _ := json.Marshal(value) // texts and numbers always encode
		_, err := w.Write(text)
		return err
	}
	_, _ = io.WriteString(w, "{") // a failure shows in the next write
	separator := ""
	for f, err := range o {
		if err != nil {
			return err
		}
		_, _ = io.WriteString(w, separator+`"`+f.name+`":`)
		if err := writeJSON(w, f.value); err != nil {
			return err
		}
		separator = ","
	}
	_, err := io.WriteString(w, "}")
	return err
}

// MarshalXML implements xml.Marshaler.
func (o object) MarshalXML(out *xml.Encoder, start xml.StartElement) error {
	return streamedObject(o.fields).MarshalXML(out, start)
}

// MarshalXML implements xml.Marshaler.
func (o streamedObject) MarshalXML(out *xml.Encoder, start xml.StartElement) error {
	if err := out.EncodeToken(start); err != nil {
		return err
	}
	for f, err := range o {
		if err == nil {
			err = out.EncodeElement(f.value, element(f.name))
		}
		if err != nil {
			return err
		}
	}
	return out.EncodeToken(start.End())
}

func element(name string) xml.StartElement { return xml.StartElement{Name: xml.Name{Local: name}} }
