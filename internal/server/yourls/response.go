package yourls

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"io"
	"iter"
	"net/http"
	"regexp"

	"shortlist/internal/lib/fault"
)

var contentTypes = map[string]string{
	"json": "application/json", "jsonp": "application/javascript", "xml": "application/xml", "simple": "text/plain",
}

// output is how a request wants its response.
type output struct {
	format   string // one of contentTypes
	callback string
}

var functionName = regexp.MustCompile(`^[\w$.]{1,200}$`)

// outputFor reads the format and the callback. As in YOURLS, an unknown format is "simple". With an error, it returns
// an output in which that can be reported.
func outputFor(p params) (output, error) {
	out := output{cmp.Or(p["format"], "xml"), cmp.Or(p["callback"], p["jsonp"])}
	switch {
	case contentTypes[out.format] == "":
		out.format = "simple"
	case out.format != "jsonp":
	case out.callback != "" && !functionName.MatchString(out.callback):
		return output{format: "json"}, fault.InvalidValue.Field("callback", "must be the name of a function")
	}
	return out, nil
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
	return response{http.StatusOK, simple, append(fields, field{"statusCode", "200"}, field{"message", "success"})}
}

func (r response) write(w http.ResponseWriter, out output) {
	if out.callback != "" {
		r.fields = append(r.fields, field{"callback", out.callback})
	}
	w.Header().Set("Content-Type", contentTypes[out.format]+"; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(r.status)
	var err error
	switch out.format {
	case "json":
		err = writeJSON(w, r.fields)
		_, _ = io.WriteString(w, "\n") // a write fails only if the client has left
	case "jsonp":
		_, _ = io.WriteString(w, out.callback+"(")
		err = writeJSON(w, r.fields)
		_, _ = io.WriteString(w, ")")
	case "xml":
		_, _ = io.WriteString(w, xml.Header)
		err = xml.NewEncoder(w).EncodeElement(r.fields, element("root"))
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
