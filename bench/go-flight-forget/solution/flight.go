// Package flight lets concurrent callers share one fetch of a key.
package flight

import "sync"

// Call is a fetch that is running or has finished.
type Call struct {
	done  chan struct{}
	value string
	err   error
}

// Wait blocks until the fetch ends and returns its result.
func (c *Call) Wait() (string, error) {
	<-c.done
	return c.value, c.err
}

// Group tracks running calls. Its zero value is ready to use.
type Group struct {
	mu    sync.Mutex
	calls map[string]*Call
}

// Start returns the running call for key, or runs fetch in a new one.
func (g *Group) Start(key string, fetch func() (string, error)) *Call {
	g.mu.Lock()
	defer g.mu.Unlock()
	if c, ok := g.calls[key]; ok {
		return c
	}
	if g.calls == nil {
		g.calls = map[string]*Call{}
	}
	c := &Call{done: make(chan struct{})}
	g.calls[key] = c
	go g.run(key, c, fetch)
	return c
}

// Forget makes the next Start of key fetch afresh.
func (g *Group) Forget(key string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.calls, key)
}

func (g *Group) run(key string, c *Call, fetch func() (string, error)) {
	defer close(c.done)
	c.value, c.err = fetch()
	g.mu.Lock()
	defer g.mu.Unlock()
	// After Forget, the key may belong to a newer call.
	if g.calls[key] == c {
		delete(g.calls, key)
	}
}
