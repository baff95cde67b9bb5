package cli

import (
	"cmp"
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
	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/dashboard"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/keys"
	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/blob/objectstore"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/embedded"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/internal/telemetry/health"
	"github.com/pawl-dev/pawl/internal/telemetry/otlp"
	"github.com/pawl-dev/pawl/services/ledger"
)

// drainTime fits within the ten seconds that Docker allows a container to stop.
const drainTime = 8 * time.Second

// server is a run of pawl serve.
type server struct {
	*app
	stack.Stack
	services []string
	listen   string
	log      *slog.Logger
}

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve SERVICE...", Short: "Run services on the bus at PAWL_NATS_URL",
		Long: "Runs services on the bus at PAWL_NATS_URL: " + strings.Join(stack.All(), ", ") + `, or all.
Without that variable, "serve all" starts a bus of its own. The detector's flags are the operator's
settings, which a goal can only tighten.`,
	}
	s := &server{app: a}
	f := cmd.Flags()
	var remotes config.Remotes
	f.StringVar(&s.listen, "listen", os.Getenv("PAWL_LISTEN"), "serve /healthz, /readyz, /metrics and the ledger's dashboard on this `address`, such as 127.0.0.1:9464")
	f.StringSliceVar(&remotes.Clone, "allow-git", listIn("PAWL_ALLOW_GIT"), "let goals name the git URLs that match this `pattern`, such as https://git.example.com/team/*")
	f.StringSliceVar(&remotes.Push, "allow-push", listIn("PAWL_ALLOW_PUSH"), "let goals push new branches to the git URLs that match this `pattern`")
	format := f.String("log-format", cmp.Or(os.Getenv("PAWL_LOG_FORMAT"), "text"), "the `form` of the log: text or json")
	options := addOptions(cmd, option.AnyUse)
	cmd.RunE = action(func(ctx context.Context, args []string) (err error) {
		if len(args) == 0 {
			args = []string{""}
		}
		var errNames, errLog error
		s.services, errNames = stack.Named(args)
		s.log, errLog = a.serviceLog(*format)
		chosen, errOptions := options.read()
		if err := errors.Join(errNames, errLog, errOptions, remotes.Validate()); err != nil {
			return usage(err)
		}
		s.Stack, err = a.stack()
		if err != nil {
			return err
		}
		if s.has("detector") && s.has("planner") {
			a.byKey(&chosen, s.Operator.Options)
		}
		s.Operator.Options = option.Over(chosen, s.Operator.Options)
		s.Operator.Remotes = config.Remotes{Clone: append(remotes.Clone, s.Operator.Remotes.Clone...), Push: append(remotes.Push, s.Operator.Remotes.Push...)}
		return s.start(ctx)
	})
	return cmd
}

func (a *app) serviceLog(format string) (*slog.Logger, error) {
	switch strings.ToLower(format) {
	case "text":
		return a.log(slog.LevelInfo), nil
	case "json":
		return telemetry.Logger(slog.NewJSONHandler(a.err, nil)), nil
	default:
		return nil, fmt.Errorf("--log-format: %q is not text or json", format)
	}
}

func (s *server) has(service string) bool { return slices.Contains(s.services, service) }

func (s *server) start(ctx context.Context) (err error) {
	home := filepath.Join(s.dirs.Home, "serve")
	s.Ledger = ledger.Ledger(filepath.Join(home, "ledger.db"))
	err = os.MkdirAll(home, 0o700)
	if err == nil && s.has("planner") {
		s.Key, err = keys.Signing(ctx, s.dirs.Home)
	}
	if err != nil {
		return err
	}
	if url := os.Getenv(busVariable); url != "" {
		conn, err := bus.Dial(url, bus.Telling(s.log), bus.Inbox(strings.Join(s.services, "-")))
		if err != nil {
			return err
		}
		return s.serve(ctx, conn)
	}
	if len(s.services) < len(stack.All()) {
		return usage(fmt.Errorf("services meet on a bus: set %s, or use pawl serve all, which starts its own", busVariable))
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
	s.log.Info("the bus is embedded: set "+busVariable+" to what this file holds", "file", embedded.AddressFile(home))
	return s.serve(ctx, conn)
}

func (s *server) serve(ctx context.Context, conn *nats.Conn) (err error) {
	defer conn.Close()
	var subscribed atomic.Bool
	monitor := health.New(func() error {
		if !subscribed.Load() || !conn.IsConnected() || ctx.Err() != nil {
			return errors.New("not serving the bus")
		}
		return disk.Room(s.dirs.Home, s.dirs.Cache, os.TempDir())
	})
	if s.listen != "" {
		address, stop, err := listen(ctx, s.listen, monitor.Pages)
		if err != nil {
			return err
		}
		defer stop()
		s.log.Info("listening", "address", address)
	}
	var flush func()
	s.Tracers, flush, err = otlp.Start(ctx, s.log)
	if err != nil {
		return err
	}
	defer flush()
	b, err := bus.New(conn, bus.Config{Grace: drainTime, Log: s.log, Middleware: []message.HandlerMiddleware{monitor.Timing}, Metrics: monitor.Registry, Tracers: s.Tracers})
	if err != nil {
		return err
	}
	if err := s.wire(ctx, b, monitor.Pages); err != nil {
		return err
	}
	b.Go(func(ctx context.Context) {
		select {
		case <-b.Running():
			subscribed.Store(true)
			s.log.Info("serving", "services", strings.Join(s.services, ","))
		case <-ctx.Done():
		}
	})
	return b.Run(ctx)
}

func (s *server) wire(ctx context.Context, b *bus.Bus, pages *http.ServeMux) (err error) {
	if err := b.Provision(ctx); err != nil {
		return err
	}
	s.Blobs, err = objectstore.Open(ctx, b.JetStream())
	if err != nil {
		return err
	}
	if err := s.Add(ctx, b, s.services); err != nil || !s.has("ledger") || s.listen == "" {
		return err
	}
	c, err := goals.On(ctx, s.Stack, b)
	if err != nil {
		return err
	}
	token, from, err := keys.Token(ctx, s.dirs.Home)
	if err != nil {
		return err
	}
	pages.Handle("/", dashboard.New(steering{s.app, c}, token))
	s.log.Info("the dashboard needs a token", "from", from)
	return nil
}

func listen(ctx context.Context, address string, pages http.Handler) (bound net.Addr, stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, nil, usage(fmt.Errorf("--listen: %w", err))
	}
	web := &http.Server{Handler: pages, ReadTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go func() { _ = web.Serve(listener) }() // it ends when it is closed
	return listener.Addr(), func() { _ = web.Close() }, nil
}

func (a *app) provisionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "provision", Short: "Create the streams, buckets and consumers, so that no service needs the right to", Args: cobra.NoArgs}
	replicas := cmd.Flags().Int("replicas", 0, "the `number` of copies of each stream (default: as it is, or 1)")
	cmd.RunE = action(func(ctx context.Context, _ []string) error {
		url := os.Getenv(busVariable)
		if url == "" || *replicas < 0 || *replicas > 5 {
			return usage(fmt.Errorf("set %s to the bus, and give at most 5 replicas", busVariable))
		}
		conn, err := bus.Dial(url)
		if err != nil {
			return err
		}
		defer conn.Close()
		b, err := bus.New(conn, bus.Config{})
		if err == nil {
			err = b.ProvisionAll(ctx, *replicas)
		}
		if err == nil {
			err = objectstore.Provision(ctx, b.JetStream(), *replicas)
		}
		if err == nil {
			fmt.Fprintln(a.out, "The bus is provisioned.")
		}
		return err
	})
	return cmd
}
