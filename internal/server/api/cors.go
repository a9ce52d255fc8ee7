package api

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/rs/cors"
)

// Origin is a site whose pages may call the API, as browsers write it in the header of that name.
type Origin string

var (
	originPattern = regexp.MustCompile(`^[a-z][a-z0-9+.-]*://((\*\.)?[a-z0-9._-]+|\[[0-9a-f:.]+\])(:[0-9]+)?$`)
	defaultPorts  = map[string]string{"http": ":80", "https": ":443"}
)

// UnmarshalText reads an origin such as https://app.example.com or https://*.example.com, or * for all.
func (o *Origin) UnmarshalText(text []byte) error {
	origin := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(string(text))), "/")
	if origin != "*" && !originPattern.MatchString(origin) {
		return fmt.Errorf("%q is not an origin such as https://app.example.com: "+
			"a scheme, a host in ASCII and perhaps a port, with no path", text)
	}
	scheme, _, _ := strings.Cut(origin, ":")
	*o = Origin(strings.TrimSuffix(origin, defaultPorts[scheme]))
	return nil
}

// AllowOrigins lets pages of the origins call a handler and read its answers. Browsers send no cookie with such a call.
func AllowOrigins(origins []Origin, handler http.Handler) http.Handler {
	if len(origins) == 0 {
		return handler
	}
	policy := cors.New(cors.Options{
		AllowedOrigins: mapSlice(origins, func(o Origin) string { return string(o) }),
		AllowedMethods: append([]string{http.MethodHead}, methods...),
		AllowedHeaders: []string{"*"}, ExposedHeaders: []string{"*"}, MaxAge: int(time.Hour.Seconds()),
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if policy.OriginAllowed(r) {
			policy.ServeHTTP(w, r, handler.ServeHTTP)
		} else {
			handler.ServeHTTP(w, r) // a public board allows any origin by itself
		}
	})
}
