package dashboard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"shortlist/internal/lib/fault"
	"shortlist/internal/server/api"
	"shortlist/internal/server/respond"
)

// chapterOrder lists the API's tags in the order in which a reader needs them. Any other tag comes last.
var chapterOrder = []string{
	"Links", "Tags", "Statistics", "Boards", "Transfer", "Jobs", "Workspaces", "Keys", "Users", "Administration",
}

// reference is the API's description, laid out for reading.
type reference struct {
	Server   string
	Chapters []chapter
	Chapter  *chapter // the one that is shown, or nil
	Codes    []errorCode
	Objects  []object
}

type errorCode struct {
	fault.Code

	Status int
}

type chapter struct {
	Name       string
	Operations []operation
}

type operation struct {
	*huma.Operation

	Scope      string
	Parameters []property
	Body       []property
	Responses  []response
	Errors     string
	Example    string
}

type response struct {
	Status string
	Kind   typeName
}

type object struct {
	Name       string
	Properties []property
}

type property struct {
	Name, Place, Description string
	Kind                     typeName
	Required                 bool
}

// typeName is a type in words, such as "list of ", and then the name of an object if it ends in one.
type typeName struct{ Words, Object string }

// referencePage shows what the query's show names: a chapter, or the objects. Without it, it shows the basics, an index
// of the routes and the errors. All of them together would be too large for one page.
func referencePage(v *viewContext) (*view, error) {
	r := reference{Server: v.Links.Domains.BaseURL(), Chapters: v.chapters()}
	title, show := "API reference", v.Query("show")
	switch i := slices.IndexFunc(r.Chapters, func(c chapter) bool { return c.Name == show }); {
	case i >= 0:
		title, r.Chapter = "API reference: "+show, &r.Chapters[i]
	case show == "objects":
		title = "The API's objects"
		schemas := v.API.Components.Schemas.Map()
		for _, name := range slices.Sorted(maps.Keys(schemas)) {
			r.Objects = append(r.Objects, object{name, properties(schemas[name])})
		}
	case show != "":
		return nil, fault.RouteNotFound.New("the API's reference has no such chapter")
	default:
		for status, code := range respond.CodesByStatus() {
			r.Codes = append(r.Codes, errorCode{code, status})
		}
	}
	return &view{Template: "reference", Title: title, Section: "docs", Data: r}, nil
}

// chapters returns the API's operations by their tag.
func (c *Config) chapters() (chapters []chapter) {
	server, byTag := c.Links.Domains.BaseURL(), map[string][]operation{}
	for _, address := range slices.Sorted(maps.Keys(c.API.Paths)) {
		item := c.API.Paths[address]
		for _, op := range []*huma.Operation{item.Post, item.Get, item.Put, item.Patch, item.Delete} {
			if op != nil {
				byTag[op.Tags[0]] = append(byTag[op.Tags[0]], describeOperation(op, server, c.API.Components.Schemas))
			}
		}
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(byTag)), func(tag string) bool {
		return slices.Contains(chapterOrder, tag)
	})
	for _, tag := range slices.Concat(chapterOrder, others) {
		if byTag[tag] != nil {
			chapters = append(chapters, chapter{tag, byTag[tag]})
		}
	}
	return chapters
}

func describeOperation(op *huma.Operation, server string, schemas huma.Registry) operation {
	o := operation{
		Operation: op, Example: fmt.Sprintf(`curl -X %s %s%s -H "Authorization: Bearer $KEY"`, op.Method, server, op.Path),
	}
	o.Scope, _ = op.Extensions[api.ScopeExtension].(string)
	if op.Method == http.MethodGet {
		o.Example = strings.Replace(o.Example, " -X GET", "", 1)
	}
	for _, p := range op.Parameters {
		if p.In != "path" || p.Description != "" {
			o.Parameters = append(o.Parameters, property{
				p.Name, p.In, fullDescription(p.Description, p.Schema), typeOf(p.Schema), p.Required,
			})
		}
	}
	if op.RequestBody != nil && op.RequestBody.Content["application/json"] != nil {
		schema := op.RequestBody.Content["application/json"].Schema
		body, _ := json.Marshal(example(schema, schemas)) // it came from JSON's own types
		o.Body = properties(cmp.Or(schemas.SchemaFromRef(schema.Ref), schema))
		o.Example += fmt.Sprintf(" \\\n  -d '%s'", body)
	}
	var errors []string
	for _, status := range slices.Sorted(maps.Keys(op.Responses)) {
		if status >= "400" {
			errors = append(errors, status)
		} else {
			o.Responses = append(o.Responses, response{status, responseType(op.Responses[status])})
		}
	}
	o.Errors = strings.Join(errors, ", ")
	return o
}

func responseType(r *huma.Response) typeName {
	if media := r.Content["application/json"]; media != nil && media.Schema != nil {
		return typeOf(media.Schema)
	}
	return typeName{Words: strings.Join(slices.Sorted(maps.Keys(r.Content)), " or ")}
}

// properties lists an object's properties, with the required ones first.
func properties(s *huma.Schema) []property {
	var required, optional []property
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		p := property{
			Name: name, Description: fullDescription("", s.Properties[name]),
			Kind: typeOf(s.Properties[name]), Required: slices.Contains(s.Required, name),
		}
		if p.Required {
			required = append(required, p)
		} else {
			optional = append(optional, p)
		}
	}
	return append(required, optional...)
}

func typeOf(s *huma.Schema) typeName {
	var words []string
	switch {
	case s.Ref != "":
		return typeName{Object: path.Base(s.Ref)}
	case s.Items != nil:
		item := typeOf(s.Items)
		return typeName{"list of " + item.Words, item.Object}
	case s.Format == "date-time":
		words = []string{"time"}
	case s.OneOf == nil:
		words = []string{s.Type}
	}
	for _, one := range s.OneOf {
		words = append(words, one.Type)
	}
	if s.Nullable {
		words = append(words, "null")
	}
	return typeName{Words: strings.Join(words, " or ")}
}

// fullDescription returns a description, followed by the schema's allowed values, range and default.
func fullDescription(description string, s *huma.Schema) string {
	all := []string{cmp.Or(description, s.Description)}
	var values []string
	for _, value := range cmp.Or(s.Items, s).Enum {
		if value != nil {
			values = append(values, fmt.Sprint(value))
		}
	}
	if values != nil {
		all = append(all, "One of "+strings.Join(values, ", ")+".")
	}
	if s.Minimum != nil && s.Maximum != nil {
		all = append(all, fmt.Sprintf("From %v to %v.", *s.Minimum, *s.Maximum))
	}
	if s.Default != nil {
		all = append(all, fmt.Sprintf("By default %v.", s.Default))
	}
	return strings.TrimSpace(strings.Join(all, " "))
}

// example returns a value for a schema that has only the required fields.
func example(s *huma.Schema, schemas huma.Registry) any {
	switch {
	case s.Ref != "":
		return example(schemas.SchemaFromRef(s.Ref), schemas)
	case len(s.Examples) > 0:
		return s.Examples[0]
	case s.Items != nil:
		return []any{example(s.Items, schemas)}
	case s.Type == huma.TypeString:
		return "…"
	case s.Type != huma.TypeObject:
		return 1
	}
	fields := map[string]any{}
	for _, name := range s.Required {
		fields[name] = example(s.Properties[name], schemas)
	}
	return fields
}
