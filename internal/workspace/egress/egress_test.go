package egress

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAHostCoversOnlyItself(t *testing.T) {
	for _, c := range []struct {
		allowed, asked string
		covers         bool
	}{
		{"registry.example.com", "REGISTRY.example.com.:443", true},
		{"https://me:secret@registry.example.com/npm/", "registry.example.com:80", true},
		{"registry.example.com", "registry.example.com:8080", false},
		{"registry.example.com:8443", "registry.example.com:443", false},
		{"registry.example.com", "secret.registry.example.com:443", false},
		{"registry.example.com", "registry.example.com.evil.test:443", false},
		{"*.example.com", "a.b.example.com:443", true},
		{"*.example.com", "evilexample.com:443", false},
		{"github.com", "codeload.github.com:443", true},
		{"http://[::1]:4873", "[::1]:4873", true},
	} {
		hosts := ParseHosts([]string{c.allowed, c.asked, "not a host", "file:///srv/wheels"})
		assert.Equal(t, c.covers, hosts[0].covers(hosts[len(hosts)-1]), "%s and %s", c.allowed, c.asked)
	}
}

func TestHostsAreFoundInSettings(t *testing.T) {
	text := "GOPROXY=https://me:p@ss@go.example.com:8443/x,http://b.example.com|direct\r\n" +
		"registry=HTTPS://NPM.example.com/\npostgres://db/shop"
	assert.Equal(t, []Host{{"go.example.com", "8443"}, {Name: "b.example.com"}, {Name: "npm.example.com"}}, HostsIn(text))
}

func TestOnlyPublicAddressesArePublic(t *testing.T) {
	for _, address := range []string{
		"127.0.0.1:80", "10.1.2.3:80", "169.254.1.1:80", "100.64.0.1:80", "[::1]:80", "[::ffff:192.168.0.1]:80", "0.0.0.0:80",
	} {
		require.ErrorIs(t, checkPublic(address), errNotPublic, address)
	}
	require.NoError(t, checkPublic("203.0.113.7:443"))
}

// server counts its calls, and redirects to the address in the query if there is one.
func server(t *testing.T, start func(http.Handler) *httptest.Server) (*httptest.Server, *atomic.Int64) {
	calls := new(atomic.Int64)
	s := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, "package")
	}))
	t.Cleanup(s.Close)
	return s, calls
}

func serve(t *testing.T, p *Proxy) *url.URL {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go p.Serve(listener)
	return &url.URL{Scheme: "http", Host: listener.Addr().String()}
}

// get returns the body, or what went wrong, of a request through a proxy.
func get(t *testing.T, trusted *httptest.Server, proxy *url.URL, address string) string {
	transport := trusted.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = http.ProxyURL(proxy)
	defer transport.CloseIdleConnections()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

func eachScheme(t *testing.T, test func(t *testing.T, start func(http.Handler) *httptest.Server)) {
	t.Run("http", func(t *testing.T) { test(t, httptest.NewServer) })
	t.Run("https", func(t *testing.T) { test(t, httptest.NewTLSServer) })
}

func TestOnlyAllowedHostsAreCalledEvenAfterARedirect(t *testing.T) {
	eachScheme(t, func(t *testing.T, start func(http.Handler) *httptest.Server) {
		registry, _ := server(t, start)
		stranger, strangersCalls := server(t, start)
		p := &Proxy{Hosts: HostsIn(registry.URL)}
		proxy := serve(t, p)

		require.Equal(t, "package", get(t, registry, proxy, registry.URL))
		require.Empty(t, p.Refused())
		require.NotEqual(t, "package", get(t, registry, proxy, stranger.URL))
		require.NotEqual(t, "package", get(t, registry, proxy, registry.URL+"?to="+stranger.URL))
		require.Zero(t, strangersCalls.Load())
		require.Equal(t, []string{stranger.Listener.Addr().String()}, p.Refused())
	})
}

func TestAHostThatMustBePublicIsNotCalledOnThisMachine(t *testing.T) {
	eachScheme(t, func(t *testing.T, start func(http.Handler) *httptest.Server) {
		service, calls := server(t, start)
		p := &Proxy{PublicHosts: HostsIn(service.URL)}
		require.NotEqual(t, "package", get(t, service, serve(t, p), service.URL))
		require.Zero(t, calls.Load())
		require.Len(t, p.Refused(), 1)
	})
}

func TestTheOperatorsProxyGetsItsPasswordAndTheServerDoesNot(t *testing.T) {
	eachScheme(t, func(t *testing.T, start func(http.Handler) *httptest.Server) {
		registry := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, "package"+r.Header.Get("Proxy-Authorization"))
		}))
		defer registry.Close()
		var shown atomic.Value
		inner := &Proxy{Hosts: HostsIn(registry.URL)}
		company := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			shown.Store(r.Header.Get("Proxy-Authorization"))
			inner.ServeHTTP(w, r)
		}))
		defer company.Close()

		upstream := &url.URL{Scheme: "http", Host: company.Listener.Addr().String(), User: url.UserPassword("me", "secret")}
		proxy := serve(t, &Proxy{Hosts: HostsIn(registry.URL), Upstream: http.ProxyURL(upstream)})
		require.Equal(t, "package", get(t, registry, proxy, registry.URL))
		require.Equal(t, "Basic bWU6c2VjcmV0", shown.Load())
	})
}

func TestATunnelDoesNotLeadToAnotherSiteAtTheSameAddress(t *testing.T) {
	shared, calls := server(t, httptest.NewTLSServer)
	p := &Proxy{Hosts: HostsIn(shared.URL)}
	// The test server's certificate is good for this name too.
	shared.Client().Transport.(*http.Transport).TLSClientConfig.ServerName = "example.com"
	require.NotEqual(t, "package", get(t, shared, serve(t, p), shared.URL))
	require.Zero(t, calls.Load())
	require.Equal(t, []string{"example.com:" + p.Hosts[0].Port}, p.Refused())
}

func TestATunnelPassesTheNameThatWasAllowed(t *testing.T) {
	registry, _ := server(t, httptest.NewTLSServer)
	address := strings.Replace(registry.URL, "127.0.0.1", "localhost", 1)
	// The test server's certificate is not for that name, which this test is not about.
	registry.Client().Transport.(*http.Transport).TLSClientConfig.InsecureSkipVerify = true
	require.Equal(t, "package", get(t, registry, serve(t, &Proxy{Hosts: HostsIn(address)}), address))
}
