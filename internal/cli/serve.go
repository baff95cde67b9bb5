package cli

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
	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/health"
	"github.com/pawl-dev/pawl/internal/stack"
	"github.com/pawl-dev/pawl/services/ledger"
)

// drainTime fits within the ten seconds that Docker allows a container to stop.
const drainTime = 8 * time.Second

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve SERVICE...", Short: "Run services on the bus at PAWL_NATS_URL",
		Long: "Runs services on the bus at PAWL_NATS_URL: " + strings.Join(stack.All(), ", ") + `, or all.
Without that variable, "serve all" starts a bus of its own. The detector's flags are the operator's
settings, which a goal can only tighten.`,
	}
	listen := cmd.Flags().String("listen", "", "serve /healthz, /readyz and /metrics on this `address`, such as 127.0.0.1:9464")
	options := addOptions(cmd)
	cmd.RunE = action(func(ctx context.Context, args []string) error {
		if len(args) == 0 {
			args = []string{""}
		}
		services, errNames := stack.Named(args)
		chosen, errOptions := options.read()
		if err := errors.Join(errNames, errOptions); err != nil {
			return usage(err)
		}
		s, err := a.stack()
		if err != nil {
			return err
		}
		if slices.Contains(services, "detector") && slices.Contains(services, "planner") {
			a.byKey(&chosen, s.Operator.Options)
		}
		s.Operator.Options = config.Over(chosen, s.Operator.Options)
		home, log := filepath.Join(a.dirs.Home, "serve"), a.log(slog.LevelInfo)
		s.Ledger = ledger.Ledger(filepath.Join(home, "ledger.db"))
		if err := os.MkdirAll(home, 0o700); err != nil {
			return err
		}
		if url := os.Getenv(busVariable); url != "" {
			conn, err := bus.Dial(url)
			if err != nil {
				return err
			}
			return serve(ctx, conn, s, services, *listen, log)
		}
		if len(services) < len(stack.All()) {
			return usage(fmt.Errorf("services meet on a bus: set %s, or use pawl serve all, which starts its own", busVariable))
		}
		return serveEmbedded(ctx, home, s, *listen, log)
	})
	return cmd
}

func serveEmbedded(ctx context.Context, home string, s stack.Stack, listen string, log *slog.Logger) error {
	server, err := bus.Hold(home)
	if err != nil {
		return fmt.Errorf("cannot start a bus in %s: %w", home, err)
	}
	defer server.Close()
	if err := server.Advertise(); err != nil {
		return err
	}
	conn, err := server.Connect()
	if err != nil {
		return err
	}
	log.Info("the bus is embedded: set "+busVariable+" to what this file holds", "file", bus.AddressFile(home))
	return serve(ctx, conn, s, stack.All(), listen, log)
}

func serve(ctx context.Context, conn *nats.Conn, s stack.Stack, services []string, listen string, log *slog.Logger) error {
	defer conn.Close()
	var subscribed atomic.Bool
	pages, timing := health.New(func() bool { return subscribed.Load() && conn.IsConnected() && ctx.Err() == nil })
	if listen != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen)
		if err != nil {
			return usage(fmt.Errorf("--listen: %w", err))
		}
		server := &http.Server{Handler: pages, ReadHeaderTimeout: 10 * time.Second}
		defer server.Close()
		go func() { _ = server.Serve(listener) }() // it ends when it is closed
		log.Info("listening", "address", listener.Addr())
	}
	b, err := bus.New(conn, bus.Config{Grace: drainTime, Log: log, Middleware: []message.HandlerMiddleware{timing}})
	if err != nil {
		return err
	}
	if err := b.Provision(ctx); err != nil {
		return err
	}
	if s.Blobs, err = blob.InJetStream(ctx, b.JetStream()); err != nil {
		return err
	}
	if err := s.Add(ctx, b, services); err != nil {
		return err
	}
	b.Go(func(ctx context.Context) {
		select {
		case <-b.Running():
			subscribed.Store(true)
			log.Info("serving", "services", strings.Join(services, ","))
		case <-ctx.Done():
		}
	})
	return b.Run(ctx)
}
