package api

import (
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"shortlist/internal/webhook"
)

// describeWebhooks adds the body of each type of event to the OpenAPI description.
func describeWebhooks(description *huma.OpenAPI, types []webhook.Type) {
	description.Webhooks = map[string]*huma.PathItem{}
	for _, t := range types {
		data := &huma.Schema{}
		for _, shape := range t.Shapes {
			data.AnyOf = append(data.AnyOf, description.Components.Schemas.Schema(reflect.TypeOf(shape), true, ""))
		}
		if len(data.AnyOf) == 1 {
			data = data.AnyOf[0]
		}
		message := &huma.Schema{
			Type: huma.TypeObject, Required: []string{"type", "timestamp", "data"}, Properties: map[string]*huma.Schema{
				"type":      {Type: huma.TypeString, Enum: []any{t.Name}},
				"timestamp": {Type: huma.TypeString, Format: "date-time", Description: "When the event happened."},
				"data":      data,
			},
		}
		description.Webhooks[t.Name] = &huma.PathItem{Post: &huma.Operation{
			Summary: t.Description, Tags: []string{"Webhooks"}, Security: []map[string][]string{{}},
			RequestBody: &huma.RequestBody{
				Required: true, Content: map[string]*huma.MediaType{"application/json": {Schema: message}},
			},
			Responses: map[string]*huma.Response{"2XX": {Description: "The receiver has taken the message."}},
		}}
	}
}
