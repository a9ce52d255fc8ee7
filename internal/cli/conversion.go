package cli

import (
	"context"

	"shortlist/client"
)

type conversionCommand struct {
	remote

	Add conversionAdd `cmd:"" help:"Count a sign-up or a sale under the click that led to it."`
}

type conversionAdd struct {
	ClickID  string `arg:"" name:"click-id" help:"The sl_id that the visitor arrived with."`
	ID       string `required:"" placeholder:"ID" help:"Your own name for this conversion, such as the order's number. One id counts once."`
	Event    string `required:"" placeholder:"NAME" help:"What the visitor has done, such as signup or purchase."`
	Amount   int64  `placeholder:"N" help:"In the currency's smallest unit: 4990 for 49.90 euros."`
	Currency string `placeholder:"CODE" help:"A three-letter code such as EUR."`
	InWorkspace
}

var conversionOutcomes = map[string]string{
	"counted":   "Counted.",
	"duplicate": "Not counted again: that id has been used before.",
	"excluded":  "Not counted: the click came from one of the workspace's own networks.",
}

func (a *conversionAdd) Run(ctx context.Context, c console, r *remote, server *client.Client) error {
	result, err := server.PostConversion(ctx, client.NewConversion{
		ClickID: a.ClickID, ID: a.ID, Event: a.Event, Amount: a.Amount, Currency: a.Currency,
	})
	if err != nil {
		return err
	}
	return r.printLine(c, result, "%s", conversionOutcomes[result.Status])
}
