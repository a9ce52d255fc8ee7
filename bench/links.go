//go:build linux

package main

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"

	"shortlist/client"
)

const codeLength = 7

// codeList is codes written end to end.
type codeList []byte

func (c codeList) len() int        { return len(c) / codeLength }
func (c codeList) at(i int) []byte { return c[i*codeLength:][:codeLength] }
func (c codeList) any() []byte     { return c.at(rand.IntN(c.len())) }

// destination is the URL of link i, of about 90 bytes.
func destination(i int) string {
	return fmt.Sprintf("https://www.example.com/articles/%d/a-title-of-ordinary-length?utm_source=newsletter", i)
}

// makeLinks creates count links, in batches of 1,000.
func (l *lab) makeLinks(s *server, count int) (codeList, error) {
	codes := make(codeList, 0, count*codeLength)
	for codes.len() < count {
		batch := make([]client.NewLink, min(1000, count-codes.len()))
		for i := range batch {
			batch[i].URL = destination(codes.len() + i)
		}
		results, err := s.CreateLinks(l.ctx, batch)
		if err != nil {
			return nil, err
		}
		for _, result := range results {
			if result.Error != nil {
				return nil, result.Error
			}
			codes = append(codes, result.Link.Code...)
		}
		if codes.len()%1_000_000 == 0 {
			fmt.Printf("  made %s links\n", figure(float64(codes.len())))
		}
	}
	return codes, nil
}

// storedLinks starts a server on a copy of a store with count links, which is
// made once for each schema and kept.
func (l *lab) storedLinks(count int) (*server, codeList, error) {
	schema, err := os.ReadFile("internal/engine/sqlstore/migrations/0001_links.sql")
	if err != nil {
		return nil, nil, err
	}
	kept := filepath.Join(cacheDir, fmt.Sprintf("links-%d-%.4x", count, sha256.Sum256(schema)))
	codes, err := os.ReadFile(filepath.Join(kept, "codes"))
	if err != nil {
		if codes, err = l.makeStore(kept, count); err != nil {
			return nil, nil, err
		}
	}
	data := filepath.Join(l.dir, "stored")
	if err := os.CopyFS(data, os.DirFS(kept)); err != nil {
		return nil, nil, err
	}
	syscall.Sync() // or the copy is written out during the measurement
	s, err := l.shortlist(serverCore, data)
	return s, codes, err
}

func (l *lab) makeStore(dir string, count int) (codeList, error) {
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	s, err := l.shortlist("0,1", dir, "--default-ttl", "100y")
	if err != nil {
		return nil, err
	}
	codes, err := l.makeLinks(s, count)
	if s.stop(syscall.SIGTERM); err != nil {
		return nil, err
	}
	return codes, os.WriteFile(filepath.Join(dir, "codes"), codes, 0o600)
}
