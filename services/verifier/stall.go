package verifier

import (
	"errors"
	"time"
)

// A process that has not run for this long was paused, or its machine was.
const stallTime = 2 * time.Second

var errStalled = errors.New("this verifier was paused during a check, so its running out of time says nothing about the code")

// watchForStalls returns a function that ends the watch, and reports whether there was one.
func watchForStalls() (stalled func() bool) {
	stop, seen := make(chan struct{}), make(chan bool)
	go func(last time.Time) {
		ticks, gap := time.Tick(stallTime/8), time.Duration(0)
		for ; ; last = time.Now() {
			select {
			case <-ticks:
				gap = max(gap, time.Since(last))
			case <-stop:
				seen <- max(gap, time.Since(last)) > stallTime
				return
			}
		}
	}(time.Now())
	return func() bool { close(stop); return <-seen }
}
