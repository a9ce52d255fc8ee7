package click

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"sync/atomic"
	"time"

	"shortlist/internal/lib/clock"
	"shortlist/internal/lib/hll"
)

// saltRetry is how long to wait before asking the store again after it has failed to return a salt.
const saltRetry = 10 * time.Second

// salts hashes visitors with a secret that changes every UTC day. Once a day's salt is deleted, its hashes cannot be
// traced to an address, even by trying every address.
type salts struct {
	store SaltStore
	clock *clock.Clock

	shared atomic.Pointer[map[uint32]cipher.Block] // by day; replaced, never changed

	// Only refresh uses these.
	refreshedOn [2]uint32 // the days by Clock.Now and Clock.Trusted at its last success
	retryAt     time.Time // when it may try again

	// Only hashVisitor uses these.
	localSalt cipher.Block
	block     [aes.BlockSize]byte
}

func newSalts(store SaltStore, clock *clock.Clock) *salts {
	s := &salts{store: store, clock: clock}
	s.shared.Store(&map[uint32]cipher.Block{})
	salt := make([]byte, 32)
	rand.Read(salt)
	s.localSalt, _ = aes.NewCipher(salt) // 32 bytes always make a key
	return s
}

// refresh fetches today's and tomorrow's salts, so that the store is not needed at midnight. It deletes older ones from
// the store, and keeps yesterday's in memory for the clicks that are not yet in a batch.
func (s *salts) refresh(ctx context.Context) {
	today, trusted := dayOf(s.clock.Now()), dayOf(s.clock.Trusted())
	if s.refreshedOn == [2]uint32{today, trusted} || time.Now().Before(s.retryAt) {
		return
	}
	byDay := map[uint32]cipher.Block{today - 1: (*s.shared.Load())[today-1]}
	err := s.store.DropVisitorSalts(ctx, trusted)
	for day := today; day <= today+1 && err == nil; day++ {
		var salt []byte
		if salt, err = s.store.VisitorSalt(ctx, day); err == nil {
			byDay[day], err = aes.NewCipher(salt)
		}
	}
	if err != nil {
		s.retryAt = time.Now().Add(saltRetry)
		return
	}
	s.shared.Store(&byDay)
	s.refreshedOn = [2]uint32{today, trusted}
}

// hashVisitor returns a keyed hash (CBC-MAC) of an address and a user agent's digest. If it lacks the day's shared
// salt, it uses one that only this process knows. That counts some visitors twice, whereas waiting for the store would
// lose their clicks.
func (s *salts) hashVisitor(day uint32, addr *[16]byte, userAgent uint64) hll.EncodedHash {
	salted, block := (*s.shared.Load())[day], s.block[:]
	if salted == nil {
		salted, userAgent = s.localSalt, userAgent+uint64(day)
	}
	salted.Encrypt(block, addr[:])
	binary.LittleEndian.PutUint64(block, binary.LittleEndian.Uint64(block)^userAgent)
	salted.Encrypt(block, block)
	return hll.EncodeHash(binary.LittleEndian.Uint64(block))
}
