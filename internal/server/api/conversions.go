package api

import (
	"context"
	"net/http"

	"shortlist/client"
	"shortlist/internal/account"
	"shortlist/internal/conversion"
)

const maxConversionBytes = 8 << 10

func (s *server) conversionRoutes() {
	op := operations("Statistics", "", "conversions:write")
	post := op("post-conversion", "POST /conversions", "Count a sign-up or a sale under the click that led to it")
	post.DefaultStatus = http.StatusAccepted
	route(s, s.postConversion, post.inWorkspace().withBody(maxConversionBytes))
}

func (s *server) postConversion(
	ctx context.Context, caller account.Caller, in *body[client.NewConversion],
) (*body[client.ConversionResult], error) {
	c := &in.Body
	status, err := s.Conversions.Post(ctx, caller, c.ClickID,
		conversion.Conversion{ID: c.ID, Event: c.Event, Amount: c.Amount, Currency: c.Currency})
	return &body[client.ConversionResult]{client.ConversionResult{Status: string(status)}}, err
}
