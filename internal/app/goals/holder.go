package goals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"

	"github.com/pawl-dev/pawl/internal/app/keys"
	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/embedded"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// join takes the goal's lock, or reaches the process that holds it. A holder
// that is just starting or stopping cannot be reached, so both are tried again.
func (l local) join(ctx context.Context, id string, idle bool) (*session, error) {
	t, err := l.ticket(id)
	if err != nil {
		return nil, err
	}
	if err := l.room(); err != nil {
		return nil, err
	}
	return backoff.Retry(ctx, func() (*session, error) {
		server, err := embedded.Hold(l.dir(id))
		if errors.Is(err, disk.ErrLocked) {
			return l.reach(ctx, id)
		}
		if err != nil {
			return nil, backoff.Permanent(err)
		}
		s, err := l.run(ctx, server, t.Submission, idle)
		if err != nil {
			server.Close()
		}
		return s, backoff.Permanent(err)
	}, backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(20*time.Second))
}

// room is watched because a goal that has no other worker would otherwise wait without a word.
func (l local) room() error { return disk.Room(l.home, l.stack.Cache, os.TempDir()) }

func (l local) reach(ctx context.Context, id string) (*session, error) {
	alive, lose := context.WithCancelCause(ctx)
	conn, err := embedded.Reach(l.dir(id), func() { lose(errHolderGone) })
	if err != nil {
		lose(nil)
		return nil, fmt.Errorf("another process holds goal %s and does not answer (%w). If it is suspended, wake it or end it", id, err)
	}
	b, err := bus.New(conn, bus.Config{})
	return &session{bus: b, alive: alive, close: conn.Close}, err
}

// run starts the six services on the goal's own server.
func (l local) run(ctx context.Context, server *embedded.Server, submission contracts.Submission, idle bool) (*session, error) {
	conn, err := server.Connect()
	if err != nil {
		return nil, err
	}
	b, err := l.wire(ctx, conn, submission, idle)
	if err == nil {
		err = server.Advertise()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	alive, stop := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		stop(cmp.Or(b.Run(alive), errors.New("the services stopped")))
		close(stopped)
	}()
	go func() {
		for ticks := time.Tick(250 * time.Millisecond); alive.Err() == nil; <-ticks {
			if err := l.room(); err != nil {
				stop(err)
			}
		}
	}()
	return &session{bus: b, alive: alive, close: func() {
		stop(nil)
		<-stopped
		conn.Close()
		server.Close()
	}}, nil
}

func (l local) wire(ctx context.Context, conn *nats.Conn, submission contracts.Submission, idle bool) (*bus.Bus, error) {
	b, err := bus.New(conn, bus.Config{Exclusive: true, Log: l.log, Tracers: l.stack.Tracers})
	if err != nil {
		return nil, err
	}
	if err := b.Provision(ctx); err != nil {
		return nil, err
	}
	l.stack.Idle = idle
	l.stack.Key, err = keys.Signing(ctx, l.home)
	if err != nil {
		return nil, err
	}
	if err := l.stack.Add(ctx, b, stack.All()); err != nil {
		return nil, err
	}
	// Whether an earlier run got as far as this is not known, and a repeat starts nothing.
	return b, bus.Publish(ctx, b, contracts.Submit, submission)
}
