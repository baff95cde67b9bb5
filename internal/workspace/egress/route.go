package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/proxy"
)

const dialTime = 30 * time.Second

var errNotPublic = errors.New("its address is not a public one")

// route is how one allowed host is reached.
type route struct {
	upstream func(*http.Request) (*url.URL, error)
	// publicOnly refuses the addresses of this machine and of its private networks. An upstream proxy decides that for itself.
	publicOnly bool
}

// proxyFor returns nil for an address that is called directly.
func (r route) proxyFor(address *url.URL) (*url.URL, error) {
	if r.upstream == nil {
		return nil, nil
	}
	return r.upstream(&http.Request{URL: address})
}

// dialer checks the address that is really dialled, since a name can resolve to another one each time.
func (r route) dialer() *net.Dialer {
	dialer := &net.Dialer{Timeout: dialTime}
	if r.publicOnly {
		dialer.Control = func(_, address string, _ syscall.RawConn) error { return checkPublic(address) }
	}
	return dialer
}

// sharedAddresses is the range of RFC 6598, which carriers and clouds use as a private one.
var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")

func checkPublic(address string) error {
	dialled, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	ip := dialled.Addr().Unmap()
	if !ip.IsGlobalUnicast() || ip.IsPrivate() || sharedAddresses.Contains(ip) {
		return errNotPublic
	}
	return nil
}

// transport returns what makes one plain request.
func (r route) transport(request *http.Request) (*http.Transport, error) {
	upstream, err := r.proxyFor(request.URL)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	if upstream == nil {
		transport.DialContext = r.dialer().DialContext
	} else {
		transport.Proxy = http.ProxyURL(upstream)
	}
	return transport, nil
}

// connect opens a connection to a host and a port.
func (r route) connect(ctx context.Context, address string) (net.Conn, error) {
	upstream, err := r.proxyFor(&url.URL{Scheme: "https", Host: address})
	switch {
	case err != nil:
		return nil, err
	case upstream == nil:
		return r.dialer().DialContext(ctx, "tcp", address)
	case strings.HasPrefix(upstream.Scheme, "socks"):
		socks, err := proxy.FromURL(upstream, &net.Dialer{Timeout: dialTime})
		if err != nil {
			return nil, err
		}
		return socks.Dial("tcp", address)
	default:
		return connectThrough(ctx, upstream, address)
	}
}

// connectThrough asks an HTTP proxy for a tunnel.
func connectThrough(ctx context.Context, upstream *url.URL, address string) (net.Conn, error) {
	conn, err := dialProxy(ctx, upstream)
	if err != nil {
		return nil, fmt.Errorf("the proxy %s cannot be reached: %w", upstream.Host, err)
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	defer stop()
	if err := askForTunnel(conn, upstream.User, address); err != nil {
		conn.Close()
		return nil, fmt.Errorf("the proxy %s gave no tunnel: %w", upstream.Host, err)
	}
	return conn, nil
}

func dialProxy(ctx context.Context, upstream *url.URL) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: dialTime}
	if upstream.Scheme == "https" {
		secure := &tls.Dialer{NetDialer: dialer}
		return secure.DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "443")))
	}
	return dialer.DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "80")))
}

func askForTunnel(conn net.Conn, user *url.Userinfo, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// Reading a byte at a time leaves all that follows the answer in the connection.
	answer, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return err
	}
	if answer.StatusCode != http.StatusOK {
		return errors.New(answer.Status)
	}
	return nil
}

type byteByByte struct{ io.Reader }

func (b byteByByte) Read(p []byte) (int, error) { return b.Reader.Read(p[:min(len(p), 1)]) }
