package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/embedded"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Join takes the goal's lock, or reaches the process that holds it. A holder
// that is just starting or stopping cannot be reached, so both are tried again.
func (h *host) Join(ctx context.Context, id string, idle bool) (*goals.Session, error) {
	t, err := h.readTicket(id)
	if err != nil {
		return nil, err
	}
	if err := h.checkRoom(); err != nil {
		return nil, err
	}
	try := func() (*goals.Session, error) {
		server, err := embedded.Hold(h.folder(id))
		if errors.Is(err, disk.ErrLocked) {
			return h.reachHolder(ctx, id)
		}
		if err != nil {
			return nil, backoff.Permanent(err)
		}
		session, err := h.run(ctx, server, t.Submission, idle)
		if err != nil {
			server.Close()
			return nil, backoff.Permanent(err)
		}
		return session, nil
	}
	pace := backoff.NewConstantBackOff(50 * time.Millisecond)
	return backoff.Retry(ctx, try, backoff.WithBackOff(pace), backoff.WithMaxElapsedTime(20*time.Second))
}

func (h *host) checkRoom() error {
	return disk.Room(h.stack.Dirs.Home, h.stack.Dirs.Cache, os.TempDir())
}

func (h *host) reachHolder(ctx context.Context, id string) (*goals.Session, error) {
	alive, lose := context.WithCancelCause(ctx)
	conn, err := embedded.Reach(h.folder(id), func() { lose(goals.ErrHolderGone) })
	if err != nil {
		lose(nil)
		return nil, fmt.Errorf("another process holds goal %s and does not answer (%w). If it is suspended, wake it or end it", id, err)
	}
	b, err := bus.New(conn, bus.Config{})
	return &goals.Session{Bus: b, Alive: alive, Close: conn.Close}, err
}

// run starts the six services on the goal's own server.
func (h *host) run(ctx context.Context, server *embedded.Server, submission contracts.Submission, idle bool) (*goals.Session, error) {
	conn, err := server.Connect()
	if err != nil {
		return nil, err
	}
	b, err := h.wire(ctx, conn, submission, idle)
	if err != nil {
		conn.Close()
		return nil, err
	}
	if err := server.Advertise(); err != nil {
		conn.Close()
		return nil, err
	}

	alive, stop := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		stop(cmp.Or(b.Run(alive), errors.New("the services stopped")))
	}()
	go h.stopIfFull(alive, stop)
	closeAll := func() {
		stop(nil)
		<-stopped
		conn.Close()
		server.Close()
	}
	return &goals.Session{Bus: b, Alive: alive, Close: closeAll}, nil
}

// stopIfFull watches the disk. A worker with no room takes no work, and a goal that has no other would wait without a word.
func (h *host) stopIfFull(alive context.Context, stop context.CancelCauseFunc) {
	ticks := time.Tick(250 * time.Millisecond)
	for alive.Err() == nil {
		if err := h.checkRoom(); err != nil {
			stop(err)
		}
		<-ticks
	}
}

// wire returns a bus that has the services and the goal, and that has yet to run.
func (h *host) wire(ctx context.Context, conn *nats.Conn, submission contracts.Submission, idle bool) (*bus.Bus, error) {
	s := h.stack
	s.Idle = idle
	b, err := s.NewBus(ctx, conn, bus.Config{Log: h.log})
	if err != nil {
		return nil, err
	}
	if err := s.Add(ctx, b, stack.All()); err != nil {
		return nil, err
	}
	// Whether an earlier run got as far as this is not known, and a repeat starts nothing.
	return b, bus.Publish(ctx, b, contracts.Submit, submission)
}
