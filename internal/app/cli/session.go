package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/local"
	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/telemetry/otlp"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const busVariable = "PAWL_NATS_URL"

// session is one run of the program: where it prints, the flags that many commands share, and its way to the goals.
type session struct {
	output
	// built is what main listed, without the declarative domains.
	built      catalog.Catalog
	user       goals.User
	domainDirs []string
	// code is the exit code of a command that returns no error.
	code int

	// stack loads the operator's settings the first time that it is called, which must be after the flags are parsed.
	stack func() (stack.Stack, error)
	// closers run when the program ends, the last one first.
	closers []func()
}

func newSession(built catalog.Catalog, program string) *session {
	s := &session{built: built, user: goals.User{Program: program}}
	s.output = output{out: view.NewScreen(os.Stdout), err: view.NewScreen(os.Stderr), program: program}
	s.stack = sync.OnceValues(func() (stack.Stack, error) {
		loaded, err := stack.Load(built, s.domainDirs)
		loaded.User = s.user
		s.closers = append(s.closers, loaded.Close)
		return loaded, err
	})
	return s
}

func (s *session) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

// addInclude gives a command that takes a snapshot of a folder the flag --include.
func (s *session) addInclude(cmd *cobra.Command) {
	const help = "let this `file` of the workspace into the snapshot, though it is ignored or usually holds secrets"
	cmd.Flags().StringArrayVar(&s.user.Include, "include", nil, help)
}

// tracedStack is the stack with its spans exported, if the environment says where to.
func (s *session) tracedStack(ctx context.Context, log *slog.Logger) (stack.Stack, error) {
	loaded, err := s.stack()
	if err != nil {
		return loaded, err
	}
	tracers, flush, err := otlp.Start(ctx, log)
	if err != nil {
		return loaded, err
	}
	loaded.Tracers = tracers
	s.closers = append(s.closers, flush)
	return loaded, nil
}

// openLocal returns a client that runs goals here, even if a bus is set.
func (s *session) openLocal(ctx context.Context) (local.Client, error) {
	loaded, err := s.stack()
	if err != nil {
		return local.Client{}, err
	}
	return local.Open(ctx, loaded, s.log(slog.LevelWarn))
}

// connect returns a client of the cluster that the environment names, or else of this machine's own goals.
func connect(ctx context.Context, s stack.Stack, log *slog.Logger, options ...nats.Option) (*goals.Client, error) {
	url := os.Getenv(busVariable)
	if url == "" {
		c, err := local.Open(ctx, s, log)
		return c.Client, err
	}
	cluster, blobs, err := goals.Dial(ctx, url, append(options, bus.Telling(log))...)
	if err != nil {
		return nil, err
	}
	s.Blobs = blobs
	c, err := s.Client(ctx, cluster)
	if err != nil {
		cluster.Close()
	}
	return c, err
}

// connected makes a command of a function that works on goals.
func (s *session) connected(do func(ctx context.Context, c *goals.Client, args []string) error, options ...nats.Option) runner {
	return action(func(ctx context.Context, args []string) error {
		log := s.log(slog.LevelWarn)
		loaded, err := s.tracedStack(ctx, log)
		if err != nil {
			return err
		}
		c, err := connect(ctx, loaded, log, options...)
		if err != nil {
			return err
		}
		defer c.Close()
		return do(ctx, c, args)
	})
}

// onGoal makes a command of a function of the goal that its first argument names. The function gets the other arguments.
func (s *session) onGoal(do func(ctx context.Context, c *goals.Client, r contracts.Result, rest []string) error) runner {
	return s.connected(func(ctx context.Context, c *goals.Client, args []string) error {
		r, err := c.Current(ctx, args[0])
		if err != nil {
			return err
		}
		return do(ctx, c, r, args[1:])
	})
}

func oneID(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give one goal's id, or the start of it: %w", goals.ErrUnknown)
	}
	return nil
}

// conclude prints a document, or else its faults and some lines, and fails the command if there are any faults.
func (s *session) conclude(document any, faults []string, lines ...string) error {
	if len(faults) > 0 {
		s.code = exitRefused
	}
	if s.json {
		return s.printJSON(document)
	}
	_, err := fmt.Fprintln(s.out, view.Inert(strings.Join(slices.Concat(faults, lines), "\n")))
	return err
}
