// Package bustest gives a test a real embedded NATS server.
package bustest

import (
	"context"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/embedded"
)

// Server starts a server that stops with the test.
func Server(t testing.TB) *embedded.Server {
	t.Helper()
	server, err := embedded.Hold(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return server
}

// Connect opens a connection that closes with the test.
func Connect(t testing.TB, server *embedded.Server) *nats.Conn {
	t.Helper()
	conn, err := server.Connect()
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// New returns a bus with its streams, which retries quickly.
func New(t testing.TB, server *embedded.Server) *bus.Bus {
	t.Helper()
	b, err := bus.New(Connect(t, server), bus.Config{RetryDelay: time.Millisecond})
	require.NoError(t, err)
	require.NoError(t, b.Provision(t.Context()))
	return b
}

// Run serves the bus's handlers until the test ends.
func Run(t testing.TB, b *bus.Bus) {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- b.Run(ctx) }()
	t.Cleanup(func() {
		cancel()
		require.NoError(t, <-done)
	})
	Receive(t, b.Running())
}

// Receive returns the channel's next value, and fails the test if none comes.
func Receive[T any](t testing.TB, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(time.Minute):
		t.Fatal("nothing arrived in a minute")
		panic("unreachable")
	}
}
