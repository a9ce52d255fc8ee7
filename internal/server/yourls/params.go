package yourls

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"shortlist/internal/lib/fault"
	"shortlist/internal/server/limits"
)

// maxParams bounds the parameters of a query or a form. It is PHP's default.
const maxParams = 1000

var errUnreadable = fault.MalformedRequest.New("the parameters cannot be read, or have more than %d KiB",
	limits.MaxFormBytes>>10)

// params are a request's parameters, as PHP reads them: only & separates two, a % that begins no escape stands for
// itself, and of two with one name the later counts. The body comes after the query. Package url refuses or drops much
// of what clients therefore send.
type params map[string]string

// pair is one parameter of a query or a form.
type pair struct {
	name, value string
	unencoded   bool // it is url, and was sent without percent-encoding
}

// readParams returns those that it could read even with an error, so that the error is in the format that they ask for.
func readParams(r *http.Request) (params, error) {
	p := params{}
	queryErr := p.addEncoded(r.URL.RawQuery)
	switch r.Method {
	case http.MethodGet:
		return p, queryErr
	case http.MethodPost:
		return p, cmp.Or(queryErr, p.addBody(r))
	default:
		return p, fault.MalformedRequest.New("this takes GET or POST")
	}
}

func (p params) addBody(r *http.Request) error {
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType {
	case "application/x-www-form-urlencoded":
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return errUnreadable
		}
		return p.addEncoded(string(body))
	case "multipart/form-data": // as clients in PHP send
		if err := p.addParts(r); err != nil {
			return errUnreadable
		}
	}
	return nil
}

func (p params) addParts(r *http.Request) error {
	parts, err := r.MultipartReader()
	if err != nil {
		return err
	}
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		value, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		p[part.FormName()] = string(value)
	}
}

// addEncoded adds the parameters of a query or a form. It refuses a url that an & seems to have cut short.
func (p params) addEncoded(text string) error {
	if strings.Count(text, "&") >= maxParams {
		return fault.MalformedRequest.New("there are more than %d parameters", maxParams)
	}
	var pairs []pair
	for raw := range strings.SplitSeq(text, "&") {
		if raw != "" {
			next := parsePair(raw)
			pairs, p[next.name] = append(pairs, next), next.value
		}
	}
	start := slices.IndexFunc(pairs, func(next pair) bool { return next.unencoded })
	for i := start + 1; start >= 0 && i < len(pairs); i++ {
		next := pairs[i]
		contradicts := func(other pair) bool { return other.name == next.name && other.value != next.value }
		if !p.isForShortening(next) || slices.ContainsFunc(pairs[:i], contradicts) {
			return fault.MalformedRequest.New(
				"the parameter %.40q seems to be part of url; percent-encode url, so that each & in it is %%26", next.name)
		}
	}
	return nil
}

// isForShortening reports whether a client could mean a parameter for the action shorturl.
func (p params) isForShortening(param pair) bool {
	switch param.name {
	case "url", "keyword", "title", "signature", "timestamp", "username", "password":
		return true
	case "action":
		return actions[param.value] != nil
	case "format":
		return contentTypes[param.value] != ""
	case "hash":
		return p["timestamp"] != ""
	case "callback", "jsonp", "_": // jQuery adds the last, against caches
		return strings.HasPrefix(p["format"], "json")
	case "source": // YOURLS's plug-in for WordPress sends it
		return param.value == "plugin"
	default:
		return false
	}
}

func parsePair(raw string) pair {
	name, value, _ := strings.Cut(raw, "=")
	name = unescape(name)
	if name == "url" && isUnencoded(value) {
		return pair{name, unescape(strings.ReplaceAll(value, "+", "%2B")), true} // a URL has no spaces
	}
	return pair{name, unescape(value), false}
}

// isUnencoded reports whether a URL was sent as it is. Some encoders leave slashes alone but escape colons, and
// others do the opposite.
func isUnencoded(address string) bool {
	address = strings.ToUpper(address)
	colon, slash := strings.Contains(address, ":"), strings.Contains(address, "/")
	return strings.ContainsAny(address, "?=") || colon && slash ||
		colon && !strings.Contains(address, "%2F") || slash && !strings.Contains(address, "%3A")
}

var escapes = regexp.MustCompile(`(\+|%[[:xdigit:]]{2})+`)

// unescape decodes the valid escapes in a text, and leaves the rest.
func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return escapes.ReplaceAllStringFunc(text, func(valid string) string {
		plain, _ := url.QueryUnescape(valid)
		return plain
	})
}
