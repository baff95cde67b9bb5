// Package stack wires services to a bus. A local run, pawl serve and the tests all start here.
package stack

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/trace"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/workspace/cache"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/detector"
	"github.com/pawl-dev/pawl/services/ledger"
	"github.com/pawl-dev/pawl/services/planner"
	"github.com/pawl-dev/pawl/services/planner/model"
	"github.com/pawl-dev/pawl/services/scorer"
	"github.com/pawl-dev/pawl/services/toolexec"
	"github.com/pawl-dev/pawl/services/verifier"
)

// All returns the names of the six services.
func All() []string {
	return []string{"detector", "planner", "toolexec", "verifier", "scorer", "ledger"}
}

// Named returns the services that a command line names.
func Named(names []string) ([]string, error) {
	var services []string
	for _, name := range names {
		name = strings.ToLower(name)
		switch {
		case name == "all":
			services = append(services, All()...)
		case slices.Contains(All(), name):
			services = append(services, name)
		default:
			return nil, fmt.Errorf("%q is not a service: use all, or some of %s", name, strings.Join(All(), ", "))
		}
	}
	return lists.SortedSet(services), nil
}

// Stack is what the services of one process share.
type Stack struct {
	Catalog  catalog.Catalog
	Operator config.Operator
	Blobs    blob.Store
	Cache    string
	Ledger   ledger.Ledger
	// Key signs the planner's results, and Tracers, if set, export each service's spans.
	Key     ed25519.PrivateKey
	Tracers func(service string) trace.Tracer
	// Local says that this process is the bus's only client and only worker.
	Local bool
	// Idle starts no worker, so that goals can be opened and ended but do no work.
	Idle bool
}

// Store opens the snapshot store in the cache.
func (s Stack) Store(ctx context.Context) (*snapshot.Store, error) {
	var litter []string
	for _, d := range s.Catalog.Domains {
		litter = append(litter, d.Litter...)
	}
	return snapshot.Open(ctx, filepath.Join(s.Cache, cache.Objects), s.Blobs, litter...)
}

// Detector returns the detector, which the command line also asks directly.
func (s Stack) Detector(store *snapshot.Store) *detector.Service {
	return &detector.Service{Catalog: s.Catalog, Blobs: s.Blobs, Store: store, Operator: s.Operator, Local: s.Local}
}

// Add adds the named services to a bus that has yet to run.
func (s Stack) Add(ctx context.Context, b *bus.Bus, services []string) error {
	store, err := s.Store(ctx)
	if err != nil {
		return err
	}
	// A local run ends by itself, and its goal's time must not go into waiting for a trim.
	keeper := &cache.Keeper{Root: s.Cache, Limit: cmp.Or(s.Operator.CacheSize, cache.DefaultLimit), MayPause: !s.Local}
	b.Go(func(ctx context.Context) { keeper.Run(ctx, b.Log()) })
	worker := &worksite.Worker{Store: store, Cache: s.Cache, Keeper: keeper, Local: s.Local, Grants: s.Operator.Grants}
	// A compiler uses several cores, so few commands run at once.
	commands := min(max(runtime.NumCPU()/2, 2), 4)
	has := func(name string) bool { return slices.Contains(services, name) }
	works := func(name string) bool { return has(name) && !s.Idle }
	if has("detector") {
		opener := s.Detector(store)
		opener.Cache = keeper
		opener.Serve(b)
	}
	if works("toolexec") {
		(&toolexec.Service{Catalog: s.Catalog, Blobs: s.Blobs, Worker: worker, Concurrency: commands, Claim: b.Claim}).Serve(b)
	}
	if works("verifier") {
		(&verifier.Service{Catalog: s.Catalog, Blobs: s.Blobs, Worker: worker, Concurrency: commands}).Serve(b)
	}
	if works("scorer") {
		(&scorer.Service{Catalog: s.Catalog, Blobs: s.Blobs}).Serve(b)
	}
	if works("planner") {
		model.Pool{Catalog: s.Catalog, Blobs: s.Blobs}.Serve(b)
	}
	if has("planner") {
		err = planner.Service{Alone: s.Local, Key: s.Key, Rulebook: planner.Rulebook{Catalog: s.Catalog, Blobs: s.Blobs}}.Serve(ctx, b)
	}
	if has("ledger") && err == nil {
		err = s.Ledger.Serve(ctx, b)
	}
	return err
}
