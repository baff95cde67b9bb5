package cache

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// trimEvery is how often the cache is trimmed, by whichever process finds that due.
const trimEvery = time.Minute

// Keeper trims a cache for as long as a process works in it.
type Keeper struct {
	Root  string
	Limit int64
	// Local says that a user's own command runs the goal, so a trim never holds up its work. Otherwise, if nothing else can make room,
	// a trim waits for the work in hand and holds up the next. A service that is never idle would else hold the same units for ever.
	Local bool

	working sync.RWMutex
}

// Work marks a piece of work that uses the cache, until done is called. One piece must not start another.
// With no Keeper it does nothing.
func (k *Keeper) Work() (done func()) {
	if k == nil {
		return func() {}
	}
	k.working.RLock()
	return k.working.RUnlock
}

// Run trims the cache whenever that is due, until ctx ends.
func (k *Keeper) Run(ctx context.Context, log *slog.Logger) {
	ticks := time.Tick(trimEvery / 4)
	for {
		if err := k.trimIfDue(ctx); err != nil && ctx.Err() == nil {
			log.Warn("cannot trim the cache", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

func (k *Keeper) trimIfDue(ctx context.Context) error {
	stamp := filepath.Join(k.Root, "trimmed")
	info, err := os.Stat(stamp)
	if err == nil && time.Since(info.ModTime()).Abs() < trimEvery {
		return nil
	}
	fits, err := Trim(ctx, k.Root, k.Limit)
	if err == nil && !fits && !k.Local {
		k.working.Lock()
		_, err = Trim(ctx, k.Root, k.Limit)
		k.working.Unlock()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// A trim that fails is not tried again at once either.
	return errors.Join(err, os.WriteFile(stamp, []byte("\n"), 0o600))
}
