package client

import (
	"context"
	"net/http"
	"net/url"
	"strings"
)

// UTMValues are the values of a UTM preset. It needs at least one, and each has up to 200 characters.
type UTMValues struct {
	Source   string `json:"utm_source" required:"false" example:"newsletter"`
	Medium   string `json:"utm_medium" required:"false" example:"email"`
	Campaign string `json:"utm_campaign" required:"false"`
	Term     string `json:"utm_term" required:"false"`
	Content  string `json:"utm_content" required:"false"`
}

// UTMPreset is some UTM values that a workspace has saved under a name.
type UTMPreset struct {
	Name string `json:"name"`
	UTMValues
}

// UTMPresetList has all of a workspace's presets.
type UTMPresetList struct {
	Items []UTMPreset `json:"items" nullable:"false"`
}

// ChannelLinks is a request for one link for each of up to 100 channels.
type ChannelLinks struct {
	Link     NewLink  `json:"link" doc:"What the links have in common. An alias or a title gets each channel's name after it."`
	Presets  []string `json:"presets,omitempty" doc:"The names of UTM presets, each of which is a channel."`
	Sources  []string `json:"sources,omitempty" doc:"Further channels, each of which is only a utm_source."`
	Campaign string   `json:"utm_campaign,omitempty" doc:"For every link, in place of its preset's."`
}

// CreatedLinks has a link for each channel: first those of the presets, and then those of the sources.
type CreatedLinks struct {
	Items []Link `json:"items" nullable:"false"`
}

// UTMPresets returns the workspace's presets, in the order of their names.
func (c *Client) UTMPresets(ctx context.Context) ([]UTMPreset, error) {
	list, err := call[UTMPresetList](ctx, c, request{
		method: http.MethodGet, path: "/utm-presets", query: c.withWorkspace(nil),
	})
	return list.Items, err
}

// SaveUTMPreset adds a preset, or replaces the one with that name.
func (c *Client) SaveUTMPreset(ctx context.Context, name string, values UTMValues) (UTMPreset, error) {
	return call[UTMPreset](ctx, c, request{
		method: http.MethodPut, path: "/utm-presets/" + escapeName(name), query: c.withWorkspace(nil), body: values,
	})
}

// DeleteUTMPreset deletes a preset. The links that were made with it stay as they are.
func (c *Client) DeleteUTMPreset(ctx context.Context, name string) error {
	return c.do(ctx, request{
		method: http.MethodDelete, path: "/utm-presets/" + escapeName(name), query: c.withWorkspace(nil),
	})
}

// CreateChannelLinks makes one link for each channel. If any is refused, it makes none.
func (c *Client) CreateChannelLinks(ctx context.Context, links ChannelLinks, options ...Option) ([]Link, error) {
	created, err := call[CreatedLinks](ctx, c, request{
		method: http.MethodPost, path: "/links/channels", query: c.withWorkspace(nil), body: links, options: options,
	})
	return created.Items, err
}

// escapeName escapes a name for a path. It may be any text, even "..".
func escapeName(name string) string { return strings.ReplaceAll(url.PathEscape(name), ".", "%2E") }
