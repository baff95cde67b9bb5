// Package ratelimit gives each client a token bucket.
package ratelimit

import (
	"sync"
	"time"
)

// Limiter is safe for concurrent use.
type Limiter struct {
	interval time.Duration
	burst    int
	now      func() time.Time

	mu      sync.Mutex
	buckets map[string]*bucket
}

// New returns a limiter whose buckets start full. The clock must be monotonic.
func New(interval time.Duration, burst int, now func() time.Time) *Limiter {
	return &Limiter{interval: interval, burst: burst, now: now, buckets: map[string]*bucket{}}
}

// Allow spends one of the client's tokens and returns true and zero, or else
// returns false and how long to wait.
func (l *Limiter) Allow(client string) (bool, time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := l.now()
	b, ok := l.buckets[client]
	if !ok {
		b = &bucket{tokens: l.burst, updated: now}
		l.buckets[client] = b
	}
	b.refill(now, l.interval, l.burst)
	if b.take() {
		return true, 0
	}
	return false, l.interval - now.Sub(b.updated)
}
