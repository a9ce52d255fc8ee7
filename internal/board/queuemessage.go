package board

import (
	"encoding/binary"

	"shortlist/internal/lib/ledger"
)

// queueMessage is one post on its way through the queue.
type queueMessage struct {
	board     int64
	name      string
	timestamp int64
	// idempotencyKey and fingerprint are those of the post's idempotency record.
	idempotencyKey string
	fingerprint    []byte
	batches        []PeriodBatch // the earliest period first
}

// queueMessageVersion is the format of a message:
//
//	uvarint  board
//	string   its name
//	varint   the board's next timestamp
//	string   the idempotency key
//	string   its fingerprint
//
// and then, to the end:
//
//	varint   period
//	string   batch
const queueMessageVersion = 1

func (m *queueMessage) seal() []byte {
	data := binary.AppendVarint(ledger.AppendString(binary.AppendUvarint(nil, uint64(m.board)), m.name), m.timestamp)
	data = ledger.AppendString(ledger.AppendString(data, m.idempotencyKey), m.fingerprint)
	for _, batch := range m.batches {
		data = ledger.AppendString(binary.AppendVarint(data, int64(batch.Period)), batch.Data)
	}
	return ledger.Seal(data, queueMessageVersion)
}

// readQueueMessage returns a message that points into sealed.
func readQueueMessage(sealed []byte) (queueMessage, error) {
	in, err := ledger.Unseal(sealed, queueMessageVersion)
	if err != nil {
		return queueMessage{}, err
	}
	m := queueMessage{board: int64(in.Uvarint()), name: string(in.Field()), timestamp: in.Varint()}
	m.idempotencyKey, m.fingerprint = string(in.Field()), in.Field()
	for in.More() {
		m.batches = append(m.batches, PeriodBatch{Period(in.Varint()), in.Field()})
	}
	return m, in.Close()
}
