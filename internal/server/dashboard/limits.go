package dashboard

import (
	"strings"

	"shortlist/internal/lib/throttle"
)

// poolOf returns the pool that showing a page counts against.
func (c *Config) poolOf(r *route) *throttle.Pool {
	if strings.HasSuffix(r.path, "export") {
		return c.Pools.Exports
	}
	return c.Pools.Queries
}

// acquire waits for room in the caller's share of a pool. The request holds that room until releaseAll.
func (v *viewContext) acquire(pool *throttle.Pool) error {
	release, err := pool.Take(v.Caller.Context(v.Context()))
	if err == nil {
		v.releases = append(v.releases, release)
	}
	return err
}

func (v *viewContext) releaseAll() {
	for _, release := range v.releases {
		release()
	}
	v.releases = nil
}
