package link

import (
	"testing"
	"time"

	"shortlist/internal/lib/testkit"
)

// A change would make the second run of an earlier import add all of its links again.
func TestRowHashesNeverChange(t *testing.T) {
	l := Link{
		URL: "https://example.com/", Domain: "go.example", Title: "Amy", Status: 301, ForwardQuery: true, Tags: []string{"a"},
		Disabled: true, MaxClicks: 2, StartsAt: time.Unix(1, 0), ExpiresAt: time.Unix(2, 0),
	}
	l.Protection = Protection{Private: true, Groups: []string{"design"}, PasswordHash: "h"}
	l.Rules = []Rule{{URL: "https://example.de/", Countries: []string{"DE"}}}
	testkit.Same(t, "the hash", rowHash(l.content([]string{"amy@example.com"}), 3), 5711755351480264771)
}
