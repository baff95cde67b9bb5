package egress

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Host is a name or an IP address, and a port.
type Host struct {
	// Name is in lower case. One that starts with "*." stands for every name that ends in the rest.
	Name string
	// Port is empty for the web's two ports, 80 and 443.
	Port string
}

var (
	hostName = regexp.MustCompile(`^(\*\.)?[\w-]+(\.[\w-]+)*$`)
	errHost  = errors.New("it must be a host such as git.example.com, git.example.com:8443 or *.example.com")
)

// ParseHost reads a host, with or without a port, or the host of a URL. Its error does not repeat the address, which could hold a password.
func ParseHost(address string) (Host, error) {
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return Host{}, errHost
	}
	host := Host{Name: strings.TrimSuffix(strings.ToLower(parsed.Hostname()), "."), Port: parsed.Port()}
	if !hostName.MatchString(host.Name) && net.ParseIP(host.Name) == nil {
		return Host{}, errHost
	}
	if host.Port == "80" || host.Port == "443" {
		host.Port = ""
	}
	return host, nil
}

// ParseHosts returns the hosts of those addresses that have one.
func ParseHosts(addresses []string) []Host {
	var hosts []Host
	for _, address := range addresses {
		host, err := ParseHost(address)
		if err == nil && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// This takes a URL as far as the end of its host, and passes over any user and password.
var urlStart = regexp.MustCompile(`(?i)\bhttps?://(?:[^/\s"']*@)?([\w.-]+|\[[0-9a-f:]+\])(:\d+)?`)

// HostsIn returns the hosts of the web addresses in some text.
func HostsIn(text string) []Host {
	var addresses []string
	for _, match := range urlStart.FindAllStringSubmatch(text, -1) {
		addresses = append(addresses, match[1]+match[2])
	}
	return ParseHosts(addresses)
}

func (h Host) String() string {
	if h.Port == "" && !strings.Contains(h.Name, ":") {
		return h.Name
	}
	return strings.TrimSuffix(net.JoinHostPort(h.Name, h.Port), ":")
}

// covers reports whether allowing h allows another host.
func (h Host) covers(other Host) bool {
	if h.Port != other.Port {
		return false
	}
	if ending, isPattern := strings.CutPrefix(h.Name, "*"); isPattern {
		return strings.HasSuffix(other.Name, ending)
	}
	return h.Name == other.Name || slices.Contains(downloadHosts[h.Name], other.Name)
}

// downloadHosts holds, for some well-known hosts, the others to which they send a download.
var downloadHosts = map[string][]string{
	"github.com": {"codeload.github.com", "objects.githubusercontent.com", "release-assets.githubusercontent.com"},
	"golang.org": {"go.googlesource.com"},
}

// LoopbackAddress returns the IP address and the port of a host on this machine's own loopback, or "" for any other.
func (h Host) LoopbackAddress() string {
	name := h.Name
	if name == "localhost" {
		name = "127.0.0.1"
	}
	ip, err := netip.ParseAddr(name)
	if err != nil || !ip.IsLoopback() || h.Port == "" {
		return ""
	}
	return net.JoinHostPort(name, h.Port)
}
