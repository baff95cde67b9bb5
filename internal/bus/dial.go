package bus

import (
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// Dial connects to a cluster with the credentials in the PAWL_NATS_* variables,
// and keeps reconnecting for as long as the process lives.
func Dial(url string, options ...nats.Option) (*nats.Conn, error) {
	standing := []nats.Option{nats.Name("pawl"), nats.MaxReconnects(-1), nats.ReconnectWait(500 * time.Millisecond), nats.PingInterval(10 * time.Second), nats.IgnoreAuthErrorAbort()}
	variable := func(name string) string { return os.Getenv("PAWL_NATS_" + name) }
	if user := variable("USER"); user != "" {
		standing = append(standing, nats.UserInfo(user, variable("PASSWORD")))
	}
	if file := variable("CREDS"); file != "" {
		standing = append(standing, nats.UserCredentials(file))
	}
	if file := variable("CA"); file != "" {
		standing = append(standing, nats.RootCAs(file))
	}
	if file := variable("CERT"); file != "" {
		standing = append(standing, nats.ClientCert(file, variable("KEY")))
	}
	conn, err := nats.Connect(url, append(standing, options...)...)
	if err != nil {
		// The URL may hold a token, and a parser's error repeats it.
		said := strings.ReplaceAll(err.Error(), url, "the URL")
		return nil, fmt.Errorf("cannot reach the bus at PAWL_NATS_URL (%s): start NATS with JetStream there and check the credentials, or unset it to use the embedded bus", said)
	}
	return conn, nil
}

// Telling has a connection say when it is lost, found again or refused something.
func Telling(log *slog.Logger) nats.Option {
	return func(o *nats.Options) error {
		o.DisconnectedErrCB = func(_ *nats.Conn, err error) {
			if err != nil {
				log.Warn("lost the bus, and will keep trying to reach it", "error", err)
			}
		}
		o.ReconnectedCB = func(*nats.Conn) { log.Warn("reached the bus again") }
		o.AsyncErrorCB = func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("the bus objects", "error", err) }
		return nil
	}
}

// Inbox gives a service's replies subjects of their own, which a server can keep from other users.
func Inbox(service string) nats.Option { return nats.CustomInboxPrefix("_INBOX.pawl." + service) }
