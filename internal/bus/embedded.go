package bus

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// Server is a NATS server inside this process.
type Server struct {
	inner *server.Server
	token string
}

// ServerConfig says where an embedded server stores and listens.
type ServerConfig struct {
	Dir string
	// Host defaults to loopback, and Port to a free one.
	Host string
	Port int
	// Token, when set, is required of every client.
	Token string
}

// StartServer starts an embedded server. The caller must have Dir to itself.
func StartServer(config ServerConfig) (*Server, error) {
	options := &server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, Authorization: config.Token, NoSigs: true,
		JetStream: true, StoreDir: config.Dir,
		// By default JetStream acknowledges writes that it syncs only two minutes later.
		SyncAlways: true,
	}
	if config.Host != "" {
		options.Host = config.Host
	}
	if config.Port != 0 {
		options.Port = config.Port
	}
	inner, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("configure the embedded bus: %w", err)
	}
	log := &fatalLog{}
	inner.SetLogger(log, false, false)
	inner.Start()
	if log.first() != nil || !inner.ReadyForConnections(10*time.Second) {
		inner.Shutdown()
		return nil, fmt.Errorf("the embedded bus in %s did not start: %w", config.Dir, cmp.Or(log.first(), errors.New("it was not ready in 10s")))
	}
	return &Server{inner: inner, token: config.Token}, nil
}

// URL is where other processes reach the server. It holds no token.
func (s *Server) URL() string { return s.inner.ClientURL() }

// Connect opens a connection that uses no socket.
func (s *Server) Connect() (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(s.inner), nats.Token(s.token))
}

// Close stops the server and waits for its store to close.
func (s *Server) Close() {
	s.inner.Shutdown()
	s.inner.WaitForShutdown()
}

// fatalLog keeps the reason that the server gives only to its logger.
type fatalLog struct {
	mu  sync.Mutex
	err error
}

func (l *fatalLog) Fatalf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil {
		l.err = fmt.Errorf(format, args...)
	}
}

func (l *fatalLog) first() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

func (*fatalLog) Noticef(string, ...any) {}
func (*fatalLog) Warnf(string, ...any)   {}
func (*fatalLog) Errorf(string, ...any)  {}
func (*fatalLog) Debugf(string, ...any)  {}
func (*fatalLog) Tracef(string, ...any)  {}
