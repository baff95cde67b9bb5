// Package detector turns a submission into a frozen spec, or into a refusal that says what is wrong with it.
//
// Plan does that in one straight line, with a file for each step:
//
//	validate.go      is the submission well formed, and may this client ask for it?
//	workspace.go     which tree is the base, and what does its pawl.toml say? A remote's is fetched in clone.go.
//	options.go       which settings hold?
//	domain.go        what kind of work is this?
//	continuation.go  what does it take over from an earlier goal?
//	material.go      what is it planned from, and does it get a graph of steps?
//	checks.go        what measures it?
//	models.go        who works on it, and with which prompts and tools (briefing.go)?
//
// The detector runs no code of the workspace. It is also the one service that talks to git hosts, so it pushes results
// and opens their pull requests (push.go).
package detector

import (
	"cmp"
	"context"
	"os"
	"runtime"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/workspace/cache"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Service is one detector.
type Service struct {
	Catalog  catalog.Catalog
	Blobs    blob.Store
	Store    *snapshot.Store
	Cache    *cache.Keeper
	Operator config.Operator
	// Local says that only the operator can submit, so a goal may ask for anything.
	Local bool
	// Describe returns the title of a result's pull request, and a body of at most some bytes.
	Describe func(r contracts.Result, limit int) (title, body string)
}

// Serve adds the detector to a bus.
func (s *Service) Serve(b *bus.Bus) {
	hasRoom := func() error { return disk.Room(os.TempDir(), s.Store.Dir()) }
	answer := func(ctx context.Context, data []byte, stamp string) error {
		opened, err := s.open(ctx, eventlog.On(b), data, stamp)
		// What a full disk caused is no fault of the goal's, so the message is left to another detector.
		if err := cmp.Or(hasRoom(), err); err != nil {
			return err
		}
		return bus.Publish(ctx, b, contracts.Open, opened)
	}
	group := bus.Group{Name: "detector", Concurrency: max(runtime.NumCPU(), 4), Fit: hasRoom}
	bus.HandleBytes(b, group, contracts.Submit, answer)
	bus.HandleBytes(b, group, contracts.SubmitBatch, answer)
	bus.WorkWhile(b, contracts.Push, 2, hasRoom, s.push)
}

// holdStore keeps the cache from being trimmed under the work in hand, until release is called.
func (s *Service) holdStore(ctx context.Context) (release func(), err error) {
	done := s.Cache.Work()
	letGo, err := s.Store.Hold(ctx)
	if err != nil {
		done()
		return nil, err
	}
	return func() {
		letGo()
		done()
	}, nil
}
