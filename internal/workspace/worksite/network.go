package worksite

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/internal/workspace/egress"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// proxyAddress is where a command finds the proxy, on its own loopback. No common server uses that port.
const proxyAddress = "127.0.0.1:27295"

// firstOpenPort is the lowest port on which a door can be opened.
const firstOpenPort = 1024

// The variables by which programs find a proxy, and learn whom to trust.
var (
	proxyVariables = []string{
		"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy",
		"npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY",
	}
	noProxyVariables   = []string{"NO_PROXY", "no_proxy"}
	authorityVariables = []string{
		"SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "CARGO_HTTP_CAINFO",
	}
)

// network is what one command may reach. Only the fetch phase and an outside agent have one.
type network struct {
	proxy *egress.Proxy
	// ownListeners says that the command runs a project's code, which may start a server and call it.
	ownListeners bool
}

// newNetwork allows some hosts, and those that the goal's operator has added.
func (s *Site) newNetwork(hosts []egress.Host) *network {
	hosts = append(hosts, egress.ParseHosts(s.goal.Spec.Options.AllowHost)...)
	return &network{proxy: &egress.Proxy{Hosts: hosts, Upstream: http.ProxyFromEnvironment}}
}

// open gives a command its doors, and the variables that lead to them. It must come after every other grant.
func (n *network) open(c *sandbox.Command, box sandbox.Sandbox) {
	if box.Kind == sandbox.None {
		// Nothing could keep such a command to a proxy.
		c.Env = append(c.Env, passed(slices.Concat(proxyVariables, noProxyVariables))...)
		return
	}
	c.Doors = append(n.loopbackDoors(), sandbox.Door{Address: proxyAddress, Serve: n.proxy.Serve})
	for _, name := range proxyVariables {
		c.Env = append(c.Env, name+"=http://"+proxyAddress)
	}
	// Node.js's own fetch takes no proxy unless it is told to.
	c.Env = append(c.Env, "NODE_USE_ENV_PROXY=1")
	direct := ""
	if n.ownListeners {
		direct = "localhost,127.0.0.1,::1"
	}
	for _, name := range noProxyVariables {
		c.Env = append(c.Env, name+"="+direct)
	}
}

// loopbackDoors shows each allowed server of this machine's loopback at the same address in the sandbox.
func (n *network) loopbackDoors() []sandbox.Door {
	var doors []sandbox.Door
	taken := map[string]bool{"": true, proxyAddress: true}
	for _, host := range n.proxy.Hosts {
		address := host.LoopbackAddress()
		port, _ := strconv.Atoi(host.Port)
		if taken[address] || port < firstOpenPort {
			continue
		}
		taken[address] = true
		forward := func(l net.Listener) { egress.Forward(l, host) }
		doors = append(doors, sandbox.Door{Address: address, Serve: forward, LeadsToSameAddress: true})
	}
	return doors
}

// refusal says which hosts the command asked for in vain, and how a person allows them. It is empty if there were none.
func (n *network) refusal() string {
	refused := n.proxy.Refused()
	if len(refused) == 0 {
		return ""
	}
	return fmt.Sprintf("Pawl did not call %s, because neither the base nor the operator names it. "+
		"A person can allow that with --allow-host %s",
		strings.Join(refused, ", "), strings.Join(refused, " --allow-host "))
}

// authorityGrant passes on whom this machine trusts on the network.
func authorityGrant() domain.Grant {
	grant := domain.Grant{Env: passed(authorityVariables)}
	for _, name := range authorityVariables {
		for _, path := range filepath.SplitList(os.Getenv(name)) {
			if filepath.IsAbs(path) {
				grant.ReadOnly = append(grant.ReadOnly, path)
			}
		}
	}
	return grant
}
