package api

import (
	"context"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/link"
	"shortlist/internal/link/utm"
)

func (s *server) utmRoutes() {
	op := operations("UTM", "links:read", "links:write")
	route(s, s.listPresets, op("list-utm-presets", "GET /utm-presets", "List the UTM presets").inWorkspace())
	route(s, s.savePreset, op("save-utm-preset", "PUT /utm-presets/{name}", "Add or replace a UTM preset").
		withBody(maxLinkBytes).inWorkspace())
	route(s, s.deletePreset, op("delete-utm-preset", "DELETE /utm-presets/{name}", "Delete a UTM preset").inWorkspace())
	route(s, s.createChannelLinks, op("create-channel-links", "POST /links/channels",
		"Make one link for each channel, all or none", conflict).creating(maxLinkBytes).inWorkspace())
}

func presentPreset(p utm.Preset) client.UTMPreset {
	return client.UTMPreset{Name: p.Name, UTMValues: client.UTMValues{
		Source: p.Source, Medium: p.Medium, Campaign: p.Campaign, Term: p.Term, Content: p.Content,
	}}
}

func (s *server) listPresets(
	ctx context.Context, caller account.Caller, _ *struct{},
) (*body[client.UTMPresetList], error) {
	presets, err := s.UTM.Presets(ctx, caller)
	return &body[client.UTMPresetList]{client.UTMPresetList{Items: mapSlice(presets, presentPreset)}}, err
}

// PresetRef names a UTM preset in a request.
type PresetRef struct {
	Name string `path:"name" doc:"Up to 50 characters, percent-encoded. Case is ignored."`
}

type savePresetRequest struct {
	PresetRef

	Body client.UTMValues
}

func (s *server) savePreset(
	ctx context.Context, caller account.Caller, in *savePresetRequest,
) (*body[client.UTMPreset], error) {
	v := &in.Body
	saved, err := s.UTM.Save(ctx, caller, utm.Preset{
		Name: in.Name, Source: v.Source, Medium: v.Medium, Campaign: v.Campaign, Term: v.Term, Content: v.Content,
	})
	return &body[client.UTMPreset]{presentPreset(saved)}, err
}

func (s *server) deletePreset(ctx context.Context, caller account.Caller, in *PresetRef) (*struct{}, error) {
	return nil, s.UTM.Delete(ctx, caller, in.Name)
}

type channelLinksRequest struct {
	Idempotency

	Body client.ChannelLinks
}

func (s *server) createChannelLinks(
	ctx context.Context, caller account.Caller, in *channelLinksRequest,
) (*created[client.CreatedLinks], error) {
	c := &in.Body
	outcome, err := s.UTM.CreateLinks(ctx, caller,
		utm.Campaign{Link: linkDraft(&c.Link), Presets: c.Presets, Sources: c.Sources, Name: c.Campaign}, in.Key)
	if err != nil {
		return nil, err
	}
	return withQuota(&outcome, client.CreatedLinks{
		Items: mapSlice(outcome.Results, func(r link.Result) client.Link { return s.presentLink(r.Link, outcome.At) }),
	}), nil
}
