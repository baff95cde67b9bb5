// Package egress is the only way out to the network for a sandboxed command: an HTTP proxy that calls
// the hosts on a list and refuses all others. A refused name is not even looked up.
//
// The proxy does not open TLS, so a command still checks the server's certificate itself.
package egress

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// maxRefused bounds the list of refused hosts, which a message repeats.
const maxRefused = 10

// Proxy serves one command. Set its fields before it serves.
type Proxy struct {
	// Hosts may be called wherever they are.
	Hosts []Host
	// PublicHosts may be called only at a public address. They are for lists that the operator did not write.
	PublicHosts []Host
	// Upstream returns the operator's own proxy for a request, if there is one, as http.ProxyFromEnvironment does.
	Upstream func(*http.Request) (*url.URL, error)

	mu      sync.Mutex
	refused []string
}

// Refused returns the first few hosts that were asked for and not called.
func (p *Proxy) Refused() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.refused)
}

// Serve answers requests until the listener is closed, and then ends every connection.
func (p *Proxy) Serve(listener net.Listener) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	server := &http.Server{
		Handler:           p,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	defer server.Close()
	// It returns only when the listener is closed.
	_ = server.Serve(listener)
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host, err := ParseHost(r.URL.Host)
	if err != nil {
		http.Error(w, "pawl: this is a proxy, and the request names no host", http.StatusBadRequest)
		return
	}
	covers := func(allowed Host) bool { return allowed.covers(host) }
	way := route{upstream: p.Upstream}
	switch {
	case slices.ContainsFunc(p.Hosts, covers):
	case slices.ContainsFunc(p.PublicHosts, covers):
		way.publicOnly = true
	default:
		p.refuse(w, host)
		return
	}

	if r.Method == http.MethodConnect {
		err = p.tunnel(w, r, host, way)
	} else {
		err = pass(w, r, way)
	}
	if errors.Is(err, errNotPublic) {
		p.refuse(w, host)
	} else if err != nil {
		http.Error(w, fmt.Sprintf("pawl: cannot reach %s: %v", host, err), http.StatusBadGateway)
	}
}

func (p *Proxy) refuse(w http.ResponseWriter, host Host) {
	p.noteRefused(host)
	http.Error(w, fmt.Sprintf("pawl: %s is not an allowed host", host), http.StatusForbidden)
}

func (p *Proxy) noteRefused(host Host) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.refused) < maxRefused && !slices.Contains(p.refused, host.String()) {
		p.refused = append(p.refused, host.String())
	}
}

// tunnel joins a client to the server that its CONNECT names. With an error it has written nothing.
func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request, host Host, way route) error {
	server, err := way.connect(r.Context(), r.URL.Host)
	if err != nil {
		return err
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	defer client.Close()
	// A client that has gone is noticed by the copying.
	_, _ = io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n")
	early := io.LimitReader(buffered, int64(buffered.Reader.Buffered()))
	sent := bufio.NewReader(io.MultiReader(early, client))
	join(r.Context(), client, server, func() (io.Reader, error) {
		name, hello, err := readHello(r.Context(), client, sent)
		if name != "" && !strings.EqualFold(name, host.Name) {
			p.noteRefused(Host{Name: name, Port: host.Port})
			return nil, errOtherSite
		}
		return io.MultiReader(bytes.NewReader(hello), sent), err
	})
	return nil
}

// pass sends a plain request on, and does not follow a redirect. With an error it has written nothing.
func pass(w http.ResponseWriter, r *http.Request, way route) (err error) {
	transport, err := way.transport(r)
	if err != nil {
		return err
	}
	proxy := &httputil.ReverseProxy{
		Rewrite:       func(*httputil.ProxyRequest) {},
		Transport:     transport,
		FlushInterval: -1,
		ErrorHandler:  func(_ http.ResponseWriter, _ *http.Request, fault error) { err = fault },
		ErrorLog:      log.New(io.Discard, "", 0),
	}
	proxy.ServeHTTP(w, r)
	return err
}

// Forward joins each connection that a listener accepts to a host, until the listener is closed.
// It is for a host on the loopback, since many programs never take a proxy to one.
func Forward(listener net.Listener, to Host) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			server, err := new(net.Dialer).DialContext(ctx, "tcp", to.String())
			if err != nil {
				return
			}
			defer server.Close()
			join(ctx, client, server, func() (io.Reader, error) { return client, nil })
		}()
	}
}

// join copies both ways, until the server has said all or ctx ends. The caller closes both connections.
// Admit returns what the client sends, or an error if none of that may pass. The server can speak while it waits.
func join(ctx context.Context, client, server net.Conn, admit func() (io.Reader, error)) {
	stop := context.AfterFunc(ctx, func() { server.Close() })
	defer stop()
	go func() {
		sent, err := admit()
		if err != nil {
			server.Close()
			return
		}
		// Either side learns of a fault from the end of its connection.
		_, _ = io.Copy(server, sent)
		if half, canHalfClose := server.(interface{ CloseWrite() error }); canHalfClose {
			_ = half.CloseWrite()
		}
	}()
	_, _ = io.Copy(client, server)
}
