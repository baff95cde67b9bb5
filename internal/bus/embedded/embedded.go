// Package embedded runs a NATS server inside this process, so that a laptop needs none installed.
//
// A server holds a folder, under a lock, and stores its streams there. Its own process connects without a socket.
// Once it has advertised its address in the folder, another process of the same user can reach it on loopback.
package embedded

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/pawl-dev/pawl/internal/disk"
)

// Server is a NATS server inside this process. It listens on loopback, for
// those who can read its folder.
type Server struct {
	inner   *server.Server
	dir     string
	token   string
	release func()
}

func lockFile(dir string) string { return filepath.Join(dir, "lock") }

// AddressFile holds the URL, token included, of the server that holds dir.
func AddressFile(dir string) string { return filepath.Join(dir, "url") }

// Hold locks a folder and starts a server that stores there. It returns
// disk.ErrLocked if another server has the folder.
func Hold(dir string) (*Server, error) {
	release, err := Lock(dir)
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, token: rand.Text(), release: release}
	s.inner, err = start(dir, s.token)
	if err != nil {
		release()
		return nil, fmt.Errorf("the embedded bus in %s did not start: %w", dir, err)
	}
	return s, nil
}

func start(dir, token string) (*server.Server, error) {
	// The port of a holder that was killed may be anyone's by now.
	if err := os.RemoveAll(AddressFile(dir)); err != nil {
		return nil, err
	}
	inner, err := server.NewServer(&server.Options{
		Host:          "127.0.0.1",
		Port:          server.RANDOM_PORT,
		Authorization: token,
		NoSigs:        true,
		JetStream:     true,
		StoreDir:      dir,
		// By default JetStream acknowledges writes that it syncs only two minutes later.
		SyncAlways: true,
	})
	if err != nil {
		return nil, err
	}
	log := &fatalLog{}
	inner.SetLogger(log, false, false)
	inner.Start()
	if log.first() != nil || !inner.ReadyForConnections(10*time.Second) {
		inner.Shutdown()
		return nil, cmp.Or(log.first(), errors.New("it was not ready in 10s"))
	}
	return inner, nil
}

// Lock keeps every server out of a folder.
func Lock(dir string) (release func(), err error) { return disk.TryLock(lockFile(dir)) }

// Used reports whether a server has ever stored anything in a folder.
func Used(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, server.JetStreamStoreDir))
	return err == nil
}

// Erase removes all that servers have stored in a folder.
func Erase(dir string) error { return os.RemoveAll(filepath.Join(dir, server.JetStreamStoreDir)) }

// Held reports whether a server has the folder.
func Held(dir string) bool {
	release, err := Lock(dir)
	if err == nil {
		release()
	}
	return errors.Is(err, disk.ErrLocked)
}

// Advertise lets other processes Reach the server.
func (s *Server) Advertise() error {
	return disk.WriteBytes(AddressFile(s.dir), fmt.Appendf(nil, "nats://%s@%s", s.token, s.inner.Addr()))
}

// Reach connects to the server that holds a folder, and calls lost when the connection ends.
func Reach(dir string, lost func()) (*nats.Conn, error) {
	url, err := os.ReadFile(AddressFile(dir))
	if err != nil {
		return nil, err
	}
	return nats.Connect(string(url), nats.NoReconnect(), nats.ClosedHandler(func(*nats.Conn) { lost() }))
}

// Connect opens a connection that uses no socket.
func (s *Server) Connect() (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(s.inner), nats.Token(s.token))
}

// Close stops the server, waits for its store to close and gives up the folder.
func (s *Server) Close() {
	// If this fails, the next holder removes the file.
	_ = os.Remove(AddressFile(s.dir))
	s.inner.Shutdown()
	s.inner.WaitForShutdown()
	s.release()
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
