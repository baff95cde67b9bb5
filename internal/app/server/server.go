// Package server is the process of pawl serve: some services on a bus, with probes, metrics and the ledger's dashboard over HTTP.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/nats-io/nats.go"

	"github.com/pawl-dev/pawl/internal/app/dashboard"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/keys"
	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/blob/objectstore"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/embedded"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/telemetry/health"
	"github.com/pawl-dev/pawl/services/ledger"
)

// drainTime fits within the ten seconds that Docker allows a container to stop.
const drainTime = 8 * time.Second

// Server is one process of a cluster.
type Server struct {
	Stack    stack.Stack
	Services []string
	// BusURL is where the services meet. Without one, a server that runs all six starts a bus of its own.
	BusURL string
	// Address is where to serve HTTP, or "" for nowhere.
	Address string
	Log     *slog.Logger
}

// Runs reports whether a service is among the server's.
func (s *Server) Runs(service string) bool { return slices.Contains(s.Services, service) }

// Run serves until ctx ends, and then gives the work in hand a moment to finish.
func (s *Server) Run(ctx context.Context) error {
	home := filepath.Join(s.Stack.Dirs.Home, "serve")
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	s.Stack.Ledger = ledger.Ledger(filepath.Join(home, "ledger.db"))
	if s.BusURL == "" {
		return s.runOnOwnBus(ctx, home)
	}
	conn, err := bus.Dial(s.BusURL, bus.Telling(s.Log), bus.Inbox(strings.Join(s.Services, "-")))
	if err != nil {
		return err
	}
	return s.serve(ctx, conn)
}

func (s *Server) runOnOwnBus(ctx context.Context, home string) error {
	if len(s.Services) < len(stack.All()) {
		return goals.Mistaken(errors.New("services meet on a bus: set PAWL_NATS_URL, or use pawl serve all, which starts its own"))
	}
	own, err := embedded.Hold(home)
	if err != nil {
		return fmt.Errorf("cannot start a bus in %s: %w", home, err)
	}
	defer own.Close()
	if err := own.Advertise(); err != nil {
		return err
	}
	conn, err := own.Connect()
	if err != nil {
		return err
	}
	s.Log.Info("the bus is embedded: set PAWL_NATS_URL to what this file holds", "file", embedded.AddressFile(home))
	return s.serve(ctx, conn)
}

func (s *Server) serve(ctx context.Context, conn *nats.Conn) error {
	defer conn.Close()
	var isSubscribed atomic.Bool
	monitor := health.New(func() error {
		if !isSubscribed.Load() || !conn.IsConnected() || ctx.Err() != nil {
			return errors.New("not serving the bus")
		}
		return disk.Room(s.Stack.Dirs.Home, s.Stack.Dirs.Cache, os.TempDir())
	})
	if s.Address != "" {
		bound, stop, err := Listen(ctx, s.Address, monitor.Pages)
		if err != nil {
			return err
		}
		defer stop()
		s.Log.Info("listening", "address", bound)
	}

	settings := bus.Config{Grace: drainTime, Log: s.Log, Middleware: []message.HandlerMiddleware{monitor.Timing}, Metrics: monitor.Registry}
	b, err := s.Stack.NewBus(ctx, conn, settings)
	if err != nil {
		return err
	}
	s.Stack.Blobs, err = objectstore.Open(ctx, b.JetStream())
	if err != nil {
		return err
	}
	if err := s.Stack.Add(ctx, b, s.Services); err != nil {
		return err
	}
	if s.Runs("ledger") && s.Address != "" {
		if err := s.addDashboard(ctx, b, monitor.Pages); err != nil {
			return err
		}
	}
	b.Go(func(ctx context.Context) {
		select {
		case <-b.Running():
			isSubscribed.Store(true)
			s.Log.Info("serving", "services", strings.Join(s.Services, ","))
		case <-ctx.Done():
		}
	})
	return b.Run(ctx)
}

func (s *Server) addDashboard(ctx context.Context, b *bus.Bus, pages *http.ServeMux) error {
	c, err := s.Stack.Client(ctx, besideLedger{Cluster: goals.Cluster{Bus: b}, ledger: s.Stack.Ledger})
	if err != nil {
		return err
	}
	c.User.IsElsewhere = true
	token, from, err := keys.Token(ctx, s.Stack.Dirs.Home)
	if err != nil {
		return err
	}
	pages.Handle("/", dashboard.New(goals.NewSupervisor(ctx, c, s.Log), token))
	s.Log.Info("the dashboard needs a token", "from", from)
	return nil
}

// besideLedger is a cluster as the ledger's own process sees it. That reads the logs from its file, which is quicker than the stream.
type besideLedger struct {
	goals.Cluster
	ledger ledger.Ledger
}

func (h besideLedger) Records(_ context.Context, id string, after int) ([]journal.Sealed, error) {
	return h.ledger.Records(id, after)
}

// Listen serves some pages until stop is called, and returns the address that the system has given them.
func Listen(ctx context.Context, address string, pages http.Handler) (bound net.Addr, stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, nil, goals.Mistaken(fmt.Errorf("--listen: %w", err))
	}
	web := &http.Server{Handler: pages, ReadTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	// Serve returns only when it is closed.
	go func() { _ = web.Serve(listener) }()
	return listener.Addr(), func() { _ = web.Close() }, nil
}

// Provision creates all that the services need on a bus, with so many copies of each stream. Zero leaves those as they are.
func Provision(ctx context.Context, url string, replicas int) error {
	conn, err := bus.Dial(url)
	if err != nil {
		return err
	}
	defer conn.Close()
	b, err := bus.New(conn, bus.Config{})
	if err != nil {
		return err
	}
	if err := b.ProvisionAll(ctx, replicas); err != nil {
		return err
	}
	return objectstore.Provision(ctx, b.JetStream(), replicas)
}
