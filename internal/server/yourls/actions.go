package yourls

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"shortlist/internal/lib/fault"
	"shortlist/internal/link"
)

const (
	// version is the version of YOURLS whose API this follows.
	version = "1.10"
	// maxRanked bounds the links that the action stats reads.
	maxRanked = 5000

	// noSimpleFormat is the body of an action that has no result in the format "simple".
	noSimpleFormat = "Need either XML or JSON format for stats"
)

func (c *call) version() (response, error) {
	return response{http.StatusOK, version, object{{"version", version}}}, nil
}

func (c *call) shorten() (response, error) {
	draft := link.Draft{
		Fields: link.Fields{URL: new(c.param("url"))},
		Alias:  c.param("keyword"), Domain: c.Links.Domains.ForHost(c.host), Reuse: true,
	}
	draft.Set(link.Title, c.param("title"))
	outcome, err := c.Links.Create(c.ctx, c.caller, []link.Draft{draft}, "")
	if err != nil {
		return response{}, err
	}
	l := outcome.Results[0].Link
	if l == nil {
		return response{}, outcome.Results[0].Fault
	}
	short, date := c.Links.Domains.ShortURL(l), l.CreatedAt.Format(time.DateTime)
	return response{http.StatusOK, short, object{
		{"url", object{{"keyword", l.Code}, {"url", l.URL}, {"title", l.Title}, {"date", date}, {"ip", ""}}},
		{"status", "success"},
		{"code", ""},
		{"message", l.URL + " added to database"},
		{"title", l.Title},
		{"shorturl", short},
		{"statusCode", http.StatusOK},
	}}, nil
}

// requestedLink returns the link whose code or short URL is in the parameter shorturl. Even with an error, the link has
// its Code set.
func (c *call) requestedLink() (link.Link, error) {
	domain, code := c.Links.Domains.ForHost(c.host), strings.TrimSpace(c.param("shorturl"))
	if !strings.Contains(code, "://") && strings.Contains(strings.Trim(code, "/"), "/") {
		code = "//" + code
	}
	if u, err := url.Parse(code); err == nil && u.Host != "" {
		if domain, err = c.Links.Domains.Parse(u.Host); err != nil {
			if !strings.EqualFold(u.Host, c.host) {
				return link.Link{Code: code}, link.ErrNotFound
			}
			domain = "" // any other host serves the main domain
		}
		code = strings.TrimPrefix(u.Path, c.Links.Domains.Path(domain)+"/")
	}
	l, err := c.Links.Get(c.ctx, c.caller, domain, strings.Trim(code, "/"))
	l.Code = cmp.Or(l.Code, code)
	return l, err
}

func (c *call) expand() (response, error) {
	l, err := c.requestedLink()
	if err != nil {
		return response{fields: object{{"keyword", l.Code}}}, err
	}
	return success(l.URL, object{
		{"keyword", l.Code}, {"shorturl", c.Links.Domains.ShortURL(&l)}, {"longurl", l.URL}, {"title", l.Title},
	}), nil
}

func (c *call) linkStats() (response, error) {
	l, err := c.requestedLink()
	return success(noSimpleFormat, object{{"link", c.linkObject(&l)}}).orError(err)
}

func (r response) orError(err error) (response, error) {
	if err != nil {
		return response{}, err
	}
	return r, nil
}

func clicks(l *link.Link) int64 { return l.Clicks + l.ImportedClicks }

// linkObject gives counts as strings, as YOURLS's documentation does.
func (c *call) linkObject(l *link.Link) object {
	return object{
		{"shorturl", c.Links.Domains.ShortURL(l)},
		{"url", l.URL},
		{"title", l.Title},
		{"timestamp", l.CreatedAt.Format(time.DateTime)},
		{"ip", ""},
		{"clicks", fmt.Sprint(clicks(l))},
	}
}

func totalsObject(t link.Count) object {
	return object{{"total_links", fmt.Sprint(t.Links)}, {"total_clicks", fmt.Sprint(t.Clicks)}}
}

func (c *call) totals() (response, error) {
	count, err := c.Links.Count(c.ctx, c.caller)
	return success(noSimpleFormat, object{{"db-stats", totalsObject(count)}}).orError(err)
}

func (c *call) stats() (response, error) {
	limit, limitErr := strconv.Atoi(cmp.Or(c.param("limit"), "0"))
	start, startErr := strconv.Atoi(cmp.Or(c.param("start"), "0"))
	if limitErr != nil || startErr != nil || min(limit, start) < 0 || limit > link.MaxPage || start > maxRanked-limit {
		return response{},
			fault.OutOfRange.Field("limit", "must be from 0 to %d, and with start at most %d", link.MaxPage, maxRanked)
	}
	count, err := c.Links.Count(c.ctx, c.caller)
	fields := object{}
	if limit > 0 && err == nil {
		var ids []int64
		ids, err = c.rankedIDs(cmp.Or(c.param("filter"), "top"), start+limit, count.Links <= maxRanked)
		fields = object{{"links", c.list(ids[min(len(ids), start):min(len(ids), start+limit)])}}
	}
	return success(noSimpleFormat, append(fields, field{"stats", totalsObject(count)})).orError(err)
}

func (c *call) list(ids []int64) streamedObject {
	return func(yield func(field, error) bool) {
		n := 0
		for l, err := range c.Links.EachByID(c.ctx, c.caller, ids) {
			var f field
			if n++; err == nil {
				f = field{fmt.Sprint("link_", n), c.linkObject(l)}
			}
			if !yield(f, err) {
				return
			}
		}
	}
}

// rankedIDs returns the IDs of at least the first n links, in the order that filter names. If the owner has few links,
// it reads and sorts them all. Otherwise it offers only the orders that the store has.
func (c *call) rankedIDs(filter string, n int, few bool) (ids []int64, _ error) {
	switch {
	case !slices.Contains([]string{"top", "bottom", "rand", "random", "last"}, filter):
		return nil, fault.InvalidValue.Field("filter", "must be top, bottom, rand or last")
	case !few && filter != "top" && filter != "last":
		return nil, fault.NotSupported.New("past %d links, filter can only be top or last", maxRanked)
	case few && filter != "last":
		n = maxRanked
	}
	clicksOf := map[int64]int64{}
	for q := (link.Query{Limit: min(n, link.MaxPage), ByClicks: !few && filter == "top"}); len(ids) < n; {
		page, err := c.Links.List(c.ctx, c.caller, q)
		if err != nil {
			return nil, err
		}
		for i := range page.Links {
			l := &page.Links[i]
			ids, clicksOf[l.ID] = append(ids, l.ID), clicks(l)
		}
		if q.Cursor = page.Next; page.Next == "" {
			break
		}
	}
	if strings.HasPrefix(filter, "rand") {
		rand.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] }) //nolint:gosec // It is no secret.
	} else if sign := map[string]int{"top": -1, "bottom": 1}[filter]; few {
		slices.SortStableFunc(ids, func(a, b int64) int { return sign * cmp.Compare(clicksOf[a], clicksOf[b]) })
	}
	return ids, nil
}
