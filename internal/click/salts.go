package click

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"maps"
	"time"

	"shortlist/internal/sketch"
)

// saltRetry is how long the store is left alone after it failed to give a salt.
const saltRetry = time.Minute

// salts tells visitors apart within a UTC day. Once a day's salt is gone, its
// marks cannot be traced to an address even by trying them all.
type salts struct {
	store SaltStore
	now   func() time.Time
	byDay map[uint32]cipher.Block
	ready uint32    // the day that refresh last succeeded on
	retry time.Time // when it may try again
	block [aes.BlockSize]byte
}

func newSalts(store SaltStore, now func() time.Time) *salts {
	return &salts{store: store, now: now, byDay: map[uint32]cipher.Block{}}
}

// refresh fetches today's and tomorrow's salts, so that midnight needs no store.
// Yesterday's stays in memory alone, for the clicks that are not yet packed.
func (s *salts) refresh(ctx context.Context) {
	today := quarterOf(s.now()).day()
	if s.ready == today || time.Now().Before(s.retry) {
		return
	}
	maps.DeleteFunc(s.byDay, func(day uint32, _ cipher.Block) bool { return day+1 < today })
	err := s.store.DropVisitorSalts(ctx, today)
	for day := today; day <= today+1 && err == nil; day++ {
		var salt []byte
		if salt, err = s.store.VisitorSalt(ctx, day); err == nil {
			s.use(day, salt)
		}
	}
	if err != nil {
		s.retry = time.Now().Add(saltRetry)
		return
	}
	s.ready = today
}

func (s *salts) use(day uint32, salt []byte) {
	s.byDay[day], _ = aes.NewCipher(salt) // 32 bytes always make a key
}

// mark is a keyed hash (CBC-MAC) of an address and a user agent's digest. For a
// day whose salt it could not get, it makes one up: that counts some visitors
// twice, where waiting would lose their clicks.
func (s *salts) mark(day uint32, addr *[16]byte, userAgent uint64) sketch.Mark {
	if s.byDay[day] == nil {
		salt := make([]byte, 32)
		rand.Read(salt)
		s.use(day, salt)
	}
	key, block := s.byDay[day], s.block[:]
	key.Encrypt(block, addr[:])
	binary.LittleEndian.PutUint64(block, binary.LittleEndian.Uint64(block)^userAgent)
	key.Encrypt(block, block)
	return sketch.MarkOf(binary.LittleEndian.Uint64(block))
}
