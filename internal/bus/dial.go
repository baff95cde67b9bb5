package bus

import (
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// Dial connects to a cluster with the credentials in the PAWL_NATS_* variables,
// and keeps reconnecting for as long as the process lives.
func Dial(url string, options ...nats.Option) (*nats.Conn, error) {
	defaults := []nats.Option{
		nats.Name("pawl"),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(500 * time.Millisecond),
		nats.PingInterval(10 * time.Second),
		nats.IgnoreAuthErrorAbort(),
	}
	conn, err := nats.Connect(url, slices.Concat(defaults, credentials(), options)...)
	if err != nil {
		// The URL may hold a token, and a parser's error repeats it.
		cause := strings.ReplaceAll(err.Error(), url, "the URL")
		return nil, fmt.Errorf("cannot reach the bus at PAWL_NATS_URL (%s): "+
			"start NATS with JetStream there and check the credentials, or unset it to use the embedded bus", cause)
	}
	return conn, nil
}

// credentials returns the options that the PAWL_NATS_* variables stand for.
func credentials() []nats.Option {
	var options []nats.Option
	if user := os.Getenv("PAWL_NATS_USER"); user != "" {
		options = append(options, nats.UserInfo(user, os.Getenv("PAWL_NATS_PASSWORD")))
	}
	if file := os.Getenv("PAWL_NATS_CREDS"); file != "" {
		options = append(options, nats.UserCredentials(file))
	}
	if file := os.Getenv("PAWL_NATS_CA"); file != "" {
		options = append(options, nats.RootCAs(file))
	}
	if file := os.Getenv("PAWL_NATS_CERT"); file != "" {
		options = append(options, nats.ClientCert(file, os.Getenv("PAWL_NATS_KEY")))
	}
	return options
}

// Telling makes a connection log when it is lost, when it is back, and when the server refuses it something.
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
