package link

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"time"

	"shortlist/internal/fault"
)

const (
	// ReceiptLife is how long an idempotency key is remembered, at the least.
	ReceiptLife = 24 * time.Hour

	maxKeyLength = 255
	keyField     = "Idempotency-Key"
)

// newReceipt returns a receipt that lacks only its answer, or nil without a key.
func newReceipt(owner int64, key string, drafts []Draft, now time.Time) (*Receipt, error) {
	if key == "" {
		return nil, nil
	}
	if err := checkText(keyField, key, maxKeyLength); err != nil {
		return nil, err
	}
	request := sha256.New()
	if err := json.NewEncoder(request).Encode(drafts); err != nil {
		return nil, fault.New(fault.Invalid, "a time in the request has a year or an offset that is out of range")
	}
	return &Receipt{Owner: owner, Key: key, Fingerprint: request.Sum(nil), CreatedAt: now}, nil
}

func (r *Receipt) record(outcome Outcome) (err error) {
	if r != nil {
		r.Answer, err = json.Marshal(outcome)
	}
	return err
}

// replay returns the outcome of an earlier request with the receipt's key.
func (s *Service) replay(ctx context.Context, r *Receipt) (outcome Outcome, found bool, err error) {
	if r == nil {
		return outcome, false, nil
	}
	earlier, err := s.store.Receipt(ctx, r.Owner, r.Key)
	if earlier == nil || err != nil {
		return outcome, false, err
	}
	if !bytes.Equal(earlier.Fingerprint, r.Fingerprint) {
		return outcome, false, fault.Field(keyField, "was used before with a different request")
	}
	err = json.Unmarshal(earlier.Answer, &outcome)
	return outcome, true, err
}
