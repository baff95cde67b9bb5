package client

import (
	"context"
	"fmt"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/stack"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Cluster returns a client of the services on a NATS server.
func Cluster(ctx context.Context, s stack.Stack, url string) (*Client, error) {
	conn, err := bus.Dial(url)
	if err != nil {
		return nil, err
	}
	b, err := bus.New(conn, bus.Config{})
	if err == nil {
		s.Blobs, err = blob.InJetStream(ctx, b.JetStream())
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return newClient(ctx, s, cluster{b})
}

type cluster struct{ bus *bus.Bus }

func (c cluster) submit(ctx context.Context, submission contracts.Submission) error {
	if err := bus.Publish(ctx, c.bus, contracts.Submit, submission); err != nil {
		return fmt.Errorf("the bus did not take the goal (%w): check that pawl serve runs on it", err)
	}
	return nil
}

func (c cluster) join(ctx context.Context, _ string, _ bool) (*session, error) {
	return &session{bus: c.bus, alive: ctx, close: func() {}}, nil
}

func (c cluster) query(ctx context.Context, query contracts.Query) (contracts.Answer, error) {
	return c.bus.Query(ctx, query)
}

func (cluster) unrecorded(_ string, recorded []contracts.Result) ([]contracts.Result, error) {
	return recorded, nil
}

func (cluster) stalled(string) bool { return false }

func (c cluster) close() { c.bus.JetStream().Conn().Close() }
