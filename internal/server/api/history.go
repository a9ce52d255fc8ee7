package api

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/link"
)

func (s *server) historyRoutes() {
	const readAndWrite = "links:read and links:write"
	op := operations("Links", "links:read", "links:write")
	route(s, s.linkHistory, op("get-link-history", "GET /links/{code}/history", "List a link's versions", notFound))
	route(s, s.revertLink, op("revert-link", "POST /links/{code}/revert", "Make a link as it was at a version", notFound).
		withBody(maxLinkBytes).needs(readAndWrite))

	undo := op("undo-change", "POST /links/bulk/undo", "Undo a change to many links", notFound)
	undo.DefaultStatus = http.StatusAccepted
	undo.Description = "It answers with a job, whose result also counts the links that were skipped because the same " +
		"fields had been changed since. It is safe to repeat."
	route(s, s.undoChange, undo.withBody(maxLinkBytes).needs(readAndWrite))
}

type historyRequest struct {
	LinkRef
	Paging
}

func (s *server) linkHistory(
	ctx context.Context, caller account.Caller, in *historyRequest,
) (*body[client.HistoryPage], error) {
	entries, next, err := s.Links.History(ctx, caller, in.Domain, in.Code, in.Cursor, in.Limit)
	if err != nil {
		return nil, err
	}
	page := client.HistoryPage{Items: mapSlice(entries, s.presentHistoryEntry), NextCursor: nilIfZero(next)}
	return &body[client.HistoryPage]{page}, nil
}

func (s *server) presentHistoryEntry(e link.HistoryEntry) client.HistoryEntry {
	shown := client.HistoryEntry{
		Version: e.Version, Kind: string(e.Kind), At: nilIfZero(e.At), By: nilIfZero(e.By), Changes: []client.FieldChange{},
	}
	var before client.Link
	after := s.presentLink(e.After, e.At)
	if e.Before != nil {
		before = s.presentLink(e.Before, e.At)
	}
	for _, field := range e.Fields {
		if field == link.WorkspaceField && e.IsHandover() {
			field = "owner_id"
		}
		var from, to any
		switch {
		case field == link.DeletedField:
			from, to = e.Kind != link.EntryDeleted, e.Kind == link.EntryDeleted
		case e.Before == nil:
			to = fieldOfLink(&after, field)
		default:
			from, to = fieldOfLink(&before, field), fieldOfLink(&after, field)
		}
		change := client.FieldChange{Field: field}
		change.From, _ = json.Marshal(from) // a link's fields always encode
		change.To, _ = json.Marshal(to)
		shown.Changes = append(shown.Changes, change)
	}
	return shown
}

var linkFields = reflect.VisibleFields(reflect.TypeFor[client.Link]())

// fieldOfLink returns the field with a name in JSON. It returns nil in place of an empty workspace or disabled_by.
func fieldOfLink(l *client.Link, name string) any {
	i := slices.IndexFunc(linkFields, func(f reflect.StructField) bool {
		return strings.Split(f.Tag.Get("json"), ",")[0] == name
	})
	value := reflect.ValueOf(l).Elem().FieldByIndex(linkFields[i].Index)
	if value.IsZero() && (name == link.WorkspaceField || name == "disabled_by") {
		return nil
	}
	return value.Interface()
}

type revertRequest struct {
	LinkRef

	Body client.Revert
}

func (s *server) revertLink(ctx context.Context, caller account.Caller, in *revertRequest) (*body[client.Link], error) {
	return s.linkResponse(s.Links.Revert(ctx, caller, in.Domain, in.Code, in.Body.Version))
}

func (s *server) undoChange(
	ctx context.Context, caller account.Caller, in *body[client.Undo],
) (*body[client.Job], error) {
	j, err := s.BulkChanges.StartUndo(ctx, caller, in.Body.UndoID)
	if err != nil {
		return nil, err
	}
	return &body[client.Job]{PresentJob(*j)}, nil
}
