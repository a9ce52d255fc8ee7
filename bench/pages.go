//go:build linux

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"shortlist/client"
)

const (
	pageLinks = 1_000_000
	pageRows  = 20
	anyRows   = -1
	// oldWord is in the title of the oldest tenth of the links, and of no other.
	oldWord = "archived"
)

// wordOf returns the word that has a rank by frequency.
func wordOf(rank uint64) (word string) {
	random := rand.New(rand.NewPCG(rank, 0))
	for range 2 + random.IntN(3) {
		word += string("bcdfghklmnprstvw"[random.IntN(16)]) + string("aeiou"[random.IntN(5)])
	}
	return word
}

// titled returns link i, with a URL and a title of words from a large vocabulary, so that
// its text is no easier to rule out than people's.
func titled(i int, words *rand.Zipf) client.NewLink {
	word := func() string { return wordOf(words.Uint64()) }
	l := client.NewLink{
		URL:   fmt.Sprintf("https://www.%s.example/%s/%d/%s-%s?utm_source=%s", word(), word(), i, word(), word(), word()),
		Title: strings.Join([]string{word(), word(), word(), word()}, " "), Tags: []string{fmt.Sprint("campaign-", i/5000)},
	}
	if i < pageLinks/10 {
		l.Title += " " + oldWord
	}
	return l
}

// makePagesStore fills a data folder with links and their clicks. Its last step is to write an old link's code to a
// file.
func (l *lab) makePagesStore(data, codeFile string) error {
	s, err := l.shortlist(data)
	if err != nil {
		return err
	}
	words := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 10, 100_000)
	codes, err := l.makeLinksLike(s, pageLinks, func(i int) client.NewLink { return titled(i, words) })
	if err != nil {
		return err
	}
	start := time.Now()
	if err := l.awaitIndex(s); err != nil {
		return err
	}
	report("s from the last create until all are indexed", series{time.Since(start).Seconds()})
	s.stop()
	if err := l.writeHistory(data, pageLinks, rootOwnsAll); err != nil {
		return err
	}
	return os.WriteFile(codeFile, codes.at(7), 0o600)
}

// addSmallOwner gives a new user 5,000 links. Only the first has the word example, which all other links have.
func (l *lab) addSmallOwner(s *server) (email string, _ error) {
	email = fmt.Sprint(time.Now().UnixNano(), "@example.com")
	if _, err := s.CreateUser(l.ctx, client.NewUser{Email: email, Password: adminKey}); err != nil {
		return "", err
	}
	key, err := s.CreateKey(l.ctx, client.NewKey{User: email})
	if err != nil {
		return "", err
	}
	asOwner := &server{Client: client.New("http://"+s.address, key.Secret)}
	_, err = l.makeLinksLike(asOwner, 5000, func(i int) client.NewLink {
		if i == 0 {
			return client.NewLink{URL: destination(i)}
		}
		return client.NewLink{URL: fmt.Sprint("https://shop.test/", i)}
	})
	return email, err
}

func pages(l *lab) error {
	data := cmp.Or(l.store, filepath.Join(l.dir, "data"))
	codeFile := filepath.Join(data, "old-code")
	if _, err := os.Stat(codeFile); err != nil {
		if err := l.makePagesStore(data, codeFile); err != nil {
			return err
		}
	}
	oldCode, codeErr := os.ReadFile(codeFile)
	s, err := l.shortlist(data)
	if err = cmp.Or(codeErr, err); err != nil {
		return err
	}
	browser, signInErr := l.signIn(s)
	smallOwner, err := l.addSmallOwner(s)
	if err = cmp.Or(signInErr, err, l.awaitIndex(s)); err != nil {
		return err
	}
	indexBytes := s.query(`SELECT sum(pgsize) FROM dbstat WHERE name LIKE 'link_search%'`)
	report("bytes of index a link", series{indexBytes / s.query(`SELECT count(*) FROM links`)})
	for _, c := range []struct {
		name, query string
		rows        int
	}{
		{"the list", "", pageRows},
		{"the most clicked", "sort=clicks", pageRows},
		{"a tag", "tag=campaign-3", pageRows},
		{"a tag, by clicks", "sort=clicks&tag=campaign-3", pageRows},
		{"a state that no link has", "state=expired", 0},
		{"another such state, and a word that all match", "state=disabled&q=example", 0},
		{"a search that all match", "q=example", pageRows},
		{"one that only the oldest tenth match", "q=" + oldWord, pageRows},
		{"the same, by clicks", "sort=clicks&q=" + oldWord, pageRows},
		{"one for an old link's code", "q=" + string(oldCode), 1},
		{"one for a number in its URL", "q=/123456/", 1},
		{"one that nothing matches", "q=quarterly", 0},
		{"the same, of one character", "q=" + url.QueryEscape("ø"), 0},
		{"two letters that few have", "q=qz", pageRows},
		{"a small owner, and a word that others match", "q=example&user=" + url.QueryEscape(smallOwner), 1},
		{"two common words", "q=" + wordOf(1) + "+" + wordOf(2), pageRows},
		{"a common word and a rare one", "q=" + wordOf(1) + "+" + wordOf(20_000), anyRows},
		{"two middling words that seldom meet", "q=" + wordOf(200) + "+" + wordOf(201), anyRows},
	} {
		cpu := s.cpu()
		ms, err := l.time(s, func() error { return browser.list(c.query, c.rows) })
		if err != nil {
			return err
		}
		report("ms for "+c.name, ms, under(200))
		report("  of the server's CPU, on average", series{(s.cpu() - cpu) * 1000 / float64(len(ms))})
		if c.rows != pageRows { // a list of one page needs no count
			continue
		}
		if ms, err = l.time(s, func() error { _, err := browser.get("/-/?part=count&" + c.query); return err }); err != nil {
			return err
		}
		report("  ms for the count that follows it", ms)
	}
	return l.sparklines(s, browser)
}

// sparklines times the pictures that follow the list, the first of which is of a link with
// 10 million clicks.
func (l *lab) sparklines(s *server, b *browser) error {
	page, err := b.get("/-/?sort=clicks")
	ms, timeErr := l.time(s, func() (err error) {
		for _, source := range regexp.MustCompile(`<img src="([^"]+)"`).FindAllStringSubmatch(page, -1) {
			_, pictureErr := b.get(source[1])
			err = cmp.Or(err, pictureErr)
		}
		return err
	})
	report("ms for a page's trend lines, one after another", ms)
	return cmp.Or(err, timeErr)
}
