// Package bus delivers messages to subscribers in the same process.
package bus

import (
	"slices"
	"sync"
	"sync/atomic"
)

type subscription struct {
	pattern   string
	handle    func(message string)
	cancelled atomic.Bool
}

// Bus is safe for concurrent use. Its zero value is ready.
type Bus struct {
	mu   sync.Mutex
	subs []*subscription
}

// Subscribe registers a handler. Calling cancel more than once is harmless.
func (b *Bus) Subscribe(pattern string, handle func(message string)) (cancel func()) {
	sub := &subscription{pattern: pattern, handle: handle}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.subs = append(b.subs, sub)
	return func() {
		sub.cancelled.Store(true)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.subs = slices.DeleteFunc(b.subs, func(s *subscription) bool { return s == sub })
	}
}

// Publish calls the matching handlers and returns how many it called.
func (b *Bus) Publish(topic, message string) int {
	b.mu.Lock()
	subs := slices.Clone(b.subs)
	b.mu.Unlock()
	called := 0
	for _, sub := range subs {
		if !sub.cancelled.Load() && matches(sub.pattern, topic) {
			sub.handle(message)
			called++
		}
	}
	return called
}
