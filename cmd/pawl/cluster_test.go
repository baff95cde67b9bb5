package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// serveNATS runs this binary as a node with the stack's own configuration, on loopback.
// Its arguments are the configuration file, the name, the folder, the port and the port for routes.
func serveNATS() {
	options, err := server.ProcessConfigFile(os.Args[1])
	if err != nil {
		panic(err)
	}
	options.ServerName = os.Args[2]
	options.StoreDir = os.Args[3]
	options.Host = "127.0.0.1"
	options.HTTPPort = 0
	options.Port, _ = strconv.Atoi(os.Args[4])
	if options.Cluster.Name != "" {
		options.Cluster.Host = options.Host
		options.Cluster.Port, _ = strconv.Atoi(os.Args[5])
	}
	node, err := server.NewServer(options)
	if err != nil {
		panic(err)
	}
	node.ConfigureLogger()
	node.Start()
	node.WaitForShutdown()
	os.Exit(0)
}

var lastPort atomic.Int32

// freePort is below the ports that the system hands out, so it stays free while its server is down.
func freePort(t *testing.T) string {
	t.Helper()
	for {
		port := fmt.Sprint(10000 + (os.Getpid()%200)*100 + int(lastPort.Add(1)))
		if listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:"+port); err == nil {
			require.NoError(t, listener.Close())
			return port
		}
	}
}

// cluster is the stack of deploy/ as processes: NATS with its users, and services that share no folder.
type cluster struct {
	*user
	url string
	// members holds each process by its name, and starts how to start it again.
	members map[string]*process
	starts  map[string]func() *process
}

const dashboardToken = "a-token-for-the-tests"

func password(name string) string { return "password-of-" + name }

// newCluster starts and provisions the nodes, and makes the user their client.
func newCluster(u *user, nodes int) *cluster {
	u.t.Helper()
	c := &cluster{user: u, members: map[string]*process{}, starts: map[string]func() *process{}}
	configs := fixture.Dir(u.t, fixture.Read(u.t, "../../deploy/nats"))
	config := filepath.Join(configs, "nats.conf")
	if nodes > 1 {
		config = filepath.Join(configs, "cluster.conf")
	}
	var urls, routes, env []string
	for _, name := range append(stack.All(), "admin", "client", "route") {
		env = append(env, "PAWL_PASSWORD_"+strings.ToUpper(name)+"="+password(name))
	}
	for i := range nodes {
		name := fmt.Sprint("nats-", i+1)
		port := freePort(u.t)
		route := freePort(u.t)
		dir := u.t.TempDir()
		urls = append(urls, "nats://127.0.0.1:"+port)
		routes = append(routes, "nats://route:"+password("route")+"@127.0.0.1:"+route)
		c.starts[name] = func() *process {
			return u.with(env...).with("PAWL_ROUTES="+string(contracts.JSONOf(routes))).startAs("nats-node", config, name, dir, port, route)
		}
	}
	for name := range c.starts {
		c.restart(name)
	}
	for _, node := range c.members {
		node.says("Server is ready")
	}
	c.url = strings.Join(urls, ",")
	u.env = append(u.env, "PAWL_NATS_URL="+c.url, "PAWL_NATS_USER=client", "PAWL_NATS_PASSWORD="+password("client"))
	c.as("admin").pawl(0, "provision", "--replicas", fmt.Sprint(nodes))
	return c
}

func (c *cluster) as(name string) *user {
	return c.with("PAWL_NATS_USER="+name, "PAWL_NATS_PASSWORD="+password(name))
}

func (c *cluster) restart(name string) { c.members[name] = c.starts[name]() }

func (c *cluster) kill(name string) {
	_ = c.members[name].Process.Kill() // it may have given up by itself
	c.members[name].wait()
}

// serve starts services. A name such as verifier-2 is a replica.
func (c *cluster) serve(names []string, flags ...string) {
	c.t.Helper()
	for _, name := range names {
		service, _, _ := strings.Cut(name, "-")
		operator := c.as(service).with("PAWL_HOME="+filepath.Join(c.home, name), "XDG_CACHE_HOME="+c.t.TempDir(),
			"PAWL_SIGNING_KEY="+strings.Repeat("5", 64), "PAWL_DASHBOARD_TOKEN="+dashboardToken)
		operator.dir = "/"
		c.starts[name] = func() *process {
			return operator.start(append([]string{"serve", service, "--listen=127.0.0.1:0"}, flags...)...)
		}
		c.restart(name)
	}
	for _, name := range names {
		c.members[name].says("msg=serving")
	}
}

func (c *cluster) site(name string) string { return "http://" + c.members[name].says("address=") }

func (c *cluster) connect(name string, options ...nats.Option) jetstream.JetStream {
	c.t.Helper()
	options = append(options, nats.UserInfo(name, password(name)), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond))
	conn, err := nats.Connect(c.url, options...)
	require.NoError(c.t, err)
	c.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(c.t, err)
	return js
}

// publish sends a goal as any NATS client could, and returns the result that comes on its subject.
func (c *cluster) publish(id, goal string) (r contracts.Result) {
	c.t.Helper()
	conn := c.connect("client").Conn()
	results, err := conn.SubscribeSync("pawl.results." + id)
	require.NoError(c.t, err)
	require.NoError(c.t, conn.Publish("pawl.goals.submit", []byte(goal)))
	m, err := results.NextMsg(3 * time.Minute)
	require.NoError(c.t, err)
	require.NoError(c.t, json.Unmarshal(m.Data, &r))
	return r
}

// remote returns the URL of a repository that holds the files, and its folder.
func remote(t *testing.T, files fixture.Files) (url, dir string) {
	t.Helper()
	dir = fixture.Dir(t, files)
	fixture.Commit(t, dir)
	return "file://" + dir, dir
}
