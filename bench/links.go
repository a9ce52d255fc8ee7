//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"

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
	return l.makeLinksLike(s, count, func(i int) client.NewLink { return client.NewLink{URL: destination(i)} })
}

func (l *lab) makeLinksLike(s *server, count int, link func(i int) client.NewLink) (codeList, error) {
	codes := make(codeList, 0, count*codeLength)
	for codes.len() < count {
		batch := make([]client.NewLink, min(1000, count-codes.len()))
		for i := range batch {
			batch[i] = link(codes.len() + i)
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
	}
	return codes, nil
}
