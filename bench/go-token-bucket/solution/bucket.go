package ratelimit

import "time"

type bucket struct {
	tokens  int
	updated time.Time
}

func (b *bucket) refill(now time.Time, interval time.Duration, burst int) {
	earned := int(now.Sub(b.updated) / interval)
	b.tokens = min(burst, b.tokens+earned)
	if b.tokens == burst {
		b.updated = now
		return
	}
	b.updated = b.updated.Add(time.Duration(earned) * interval)
}

func (b *bucket) take() bool {
	if b.tokens == 0 {
		return false
	}
	b.tokens--
	return true
}
