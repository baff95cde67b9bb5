// Package awake measures time without the stretches in which this process did not run,
// as when a laptop sleeps, a container is paused or a user presses Ctrl-Z. No time limit counts those.
//
// The process takes a reading several times a second. When two readings are far apart, it was asleep between them.
package awake

import (
	"context"
	"sync"
	"time"
)

const (
	readEvery = 200 * time.Millisecond
	// Readings that are further apart than this have a sleep between them.
	longestGap = time.Second
)

// Reading is a moment, and how the time before it was spent since the process first took one.
type Reading struct {
	Time          time.Time
	Awake, Asleep time.Duration
}

// next returns the reading that follows r at a later time.
func (r Reading) next(now time.Time) Reading {
	// Linux's monotonic clock stands still while the machine sleeps, so the wall clock is asked too.
	gap := max(now.Sub(r.Time), now.Round(0).Sub(r.Time.Round(0)))
	if gap > longestGap {
		return Reading{Time: now, Awake: r.Awake + readEvery, Asleep: r.Asleep + gap - readEvery}
	}
	return Reading{Time: now, Awake: r.Awake + now.Sub(r.Time), Asleep: r.Asleep}
}

var latest struct {
	sync.Mutex
	Reading
}

// Now takes a reading.
func Now() Reading {
	latest.Lock()
	defer latest.Unlock()
	if latest.Time.IsZero() {
		latest.Time = time.Now()
		go keepReading()
	}
	latest.Reading = latest.next(time.Now())
	return latest.Reading
}

func keepReading() {
	for range time.Tick(readEvery) {
		Now()
	}
}

// Since returns the time for which the process has been awake since a reading.
func Since(start Reading) time.Duration { return Now().Awake - start.Awake }

// SleptSince reports whether the process has slept since a reading.
func SleptSince(start Reading) bool { return Now().Asleep > start.Asleep }

// Timer calls a function once the process has been awake for some time.
type Timer struct {
	mu      sync.Mutex
	timer   *time.Timer
	due     time.Duration
	stopped bool
}

// AfterFunc is like time.AfterFunc, but its wait leaves out any sleep.
func AfterFunc(wait time.Duration, f func()) *Timer {
	t := &Timer{due: Now().Awake + wait}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timer = time.AfterFunc(wait, func() {
		if t.expire() {
			f()
		}
	})
	return t
}

// expire reports whether the timer's time has come. If it has not, the timer waits for the rest.
func (t *Timer) expire() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stopped {
		return false
	}
	left := t.due - Now().Awake
	if left > 0 {
		t.timer.Reset(left)
		return false
	}
	t.stopped = true
	return true
}

// Reset starts the wait again, unless the timer has fired or was stopped.
func (t *Timer) Reset(wait time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.due = Now().Awake + wait
	t.timer.Reset(wait)
}

// Stop keeps the timer from firing.
func (t *Timer) Stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
	t.timer.Stop()
}

// WithTimeout returns a context that ends with a cause once the process has been awake for some time.
func WithTimeout(ctx context.Context, wait time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := AfterFunc(wait, func() { cancel(cause) })
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}
