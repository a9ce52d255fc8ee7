package client

import (
	"context"
	"net/http"
	"net/url"
)

// NewConversion is something that a visitor has done after a click, such as a purchase.
type NewConversion struct {
	ClickID  string `json:"click_id" doc:"The sl_id that the visitor arrived with. It is good for 90 days."`
	ID       string `json:"id" doc:"Your own name for this conversion, such as the order's number. One id counts once in a workspace, whatever its event. Up to 200 characters."`
	Event    string `json:"event" doc:"What the visitor has done, such as signup or purchase. Up to 64 characters."`
	Amount   int64  `json:"amount,omitempty" doc:"In the currency's smallest unit: 4990 for 49.90 euros. From 0 to 1,000,000,000,000."`
	Currency string `json:"currency,omitempty" doc:"A three-letter code such as EUR, in either case. An amount needs one."`
}

// ConversionResult says what has become of a conversion that was accepted.
type ConversionResult struct {
	Status string `json:"status" enum:"counted,duplicate,excluded" doc:"It is not counted if it is a duplicate, whose id has been used before, or excluded, because its click came from one of the workspace's own networks."`
}

// PostConversion counts a conversion under its click's link, which must be in the client's workspace. It is safe to
// repeat.
func (c *Client) PostConversion(ctx context.Context, conversion NewConversion) (ConversionResult, error) {
	return call[ConversionResult](ctx, c,
		request{method: http.MethodPost, path: "/conversions", query: c.withWorkspace(url.Values{}), body: conversion})
}
