package verifier

import (
	"sync"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const maxCached = 4096

// cache spares a goal from measuring the same tree twice. It does not serve
// other goals: a test can depend on anything that is installed, and an old
// failure on the base would make the next candidate look like a fix.
type cache struct {
	mu       sync.Mutex
	readings map[string]contracts.Reading
}

// cacheKey knows an overlay by the tree that it comes to.
func cacheKey(goal, tree string, m contracts.Measurement) string {
	m.Snapshot, m.Graft = contracts.Snapshot{Tree: tree}, nil
	return goal + " " + m.Key()
}

func (c *cache) get(key string) (contracts.Reading, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	reading, found := c.readings[key]
	return reading, found
}

func (c *cache) put(key string, reading contracts.Reading) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.readings == nil || len(c.readings) >= maxCached {
		c.readings = map[string]contracts.Reading{}
	}
	c.readings[key] = reading
}
