// Package stack wires services and clients to a bus. A local run, pawl serve and the tests all start here:
//
//	s, err := stack.Load(built, nil)           // the operator's settings and domains
//	b, err := s.NewBus(ctx, conn, bus.Config{})
//	err = s.Add(ctx, b, stack.All())
//	err = b.Run(ctx)
package stack

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"go.opentelemetry.io/otel/trace"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/keys"
	"github.com/pawl-dev/pawl/internal/app/view/report"
	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/catalog/mcpclient"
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

// Stack is what the services and the clients of one process share.
type Stack struct {
	Catalog  catalog.Catalog
	Operator config.Operator
	Dirs     config.Dirs
	User     goals.User
	Blobs    blob.Store
	Ledger   ledger.Ledger
	// Tracers, if set, export each service's spans.
	Tracers func(service string) trace.Tracer

	// Local says that this process is the bus's only client and only worker, on the user's own machine. All that
	// differs between a laptop and a cluster follows from it: a goal may ask for anything, the user's installed
	// dependencies are borrowed, no goal waits its turn, and the clock stops while nothing runs.
	Local bool
	// Idle starts no worker, so that goals can be opened and ended but do no work.
	Idle bool

	servers *mcpclient.Servers
}

// Store opens the snapshot store in the cache.
func (s Stack) Store(ctx context.Context) (*snapshot.Store, error) {
	return goals.OpenSnapshots(ctx, filepath.Join(s.Dirs.Cache, cache.Objects), s.Blobs, s.Catalog)
}

// Client returns a client of a host's goals, which are stored in the stack's blobs.
func (s Stack) Client(ctx context.Context, host goals.Host) (*goals.Client, error) {
	store, err := s.Store(ctx)
	if err != nil {
		return nil, err
	}
	return &goals.Client{
		Host:      host,
		Blobs:     s.Blobs,
		Snapshots: store,
		Catalog:   s.Catalog,
		Operator:  s.Operator.Options,
		Dirs:      s.Dirs,
		User:      s.User,
	}, nil
}

// Detector returns the detector, which can also be asked directly.
func (s Stack) Detector(store *snapshot.Store) *detector.Service {
	return &detector.Service{
		Catalog:  s.Catalog,
		Blobs:    s.Blobs,
		Store:    store,
		Operator: s.Operator,
		Local:    s.Local,
		Describe: report.Description,
	}
}

// NewBus returns a bus for the stack's services, with its streams in place.
func (s Stack) NewBus(ctx context.Context, conn *nats.Conn, settings bus.Config) (*bus.Bus, error) {
	settings.Local = s.Local
	settings.Tracers = s.Tracers
	b, err := bus.New(conn, settings)
	if err != nil {
		return nil, err
	}
	return b, b.Provision(ctx)
}

// Add adds the named services to a bus that has yet to run.
func (s Stack) Add(ctx context.Context, b *bus.Bus, services []string) error {
	store, err := s.Store(ctx)
	if err != nil {
		return err
	}
	// A local run ends by itself, and its goal's time must not go into waiting for a trim.
	keeper := &cache.Keeper{Root: s.Dirs.Cache, Limit: cmp.Or(s.Operator.CacheSize, cache.DefaultLimit), Local: s.Local}
	b.Go(func(ctx context.Context) { keeper.Run(ctx, b.Log()) })

	if slices.Contains(services, "detector") {
		opener := s.Detector(store)
		opener.Cache = keeper
		opener.Serve(b)
	}
	if !s.Idle {
		worker := &worksite.Worker{Store: store, Cache: s.Dirs.Cache, Keeper: keeper, Local: s.Local, Grants: s.Operator.Grants}
		s.addWorkers(b, services, worker)
	}
	if slices.Contains(services, "planner") {
		if err := s.addPlanner(ctx, b); err != nil {
			return err
		}
	}
	if slices.Contains(services, "ledger") {
		return s.Ledger.Serve(ctx, b)
	}
	return nil
}

// addWorkers adds all that answers the planner's requests, the planner's own pool of models among them.
func (s Stack) addWorkers(b *bus.Bus, services []string, worker *worksite.Worker) {
	// A compiler uses several cores, so few commands run at once.
	commands := min(max(runtime.NumCPU()/2, 2), 4)
	workers := map[string]interface{ Serve(*bus.Bus) }{
		"toolexec": &toolexec.Service{Catalog: s.Catalog, Blobs: s.Blobs, Worker: worker, Concurrency: commands, Claim: b.Claim},
		"verifier": &verifier.Service{Catalog: s.Catalog, Blobs: s.Blobs, Worker: worker, Concurrency: commands},
		"scorer":   &scorer.Service{Catalog: s.Catalog, Blobs: s.Blobs},
		"planner":  model.Pool{Catalog: s.Catalog, Blobs: s.Blobs},
	}
	for _, name := range services {
		if service, isWorker := workers[name]; isWorker {
			service.Serve(b)
		}
	}
}

func (s Stack) addPlanner(ctx context.Context, b *bus.Bus) error {
	key, err := keys.Signing(ctx, s.Dirs.Home)
	if err != nil {
		return err
	}
	service := planner.Service{Local: s.Local, Key: key, Rulebook: planner.Rulebook{Catalog: s.Catalog, Blobs: s.Blobs}}
	return service.Serve(ctx, b)
}
