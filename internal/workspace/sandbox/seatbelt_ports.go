package sandbox

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// Under Seatbelt all commands share the machine's loopback. These ports are kept for their doors, and each command
// is denied all but its own. So a check cannot get out through a door that is opened for a download while it runs.
const (
	firstDoorPort = 27295
	doorPorts     = 64
)

// withDoorsOnMachine listens on one of the kept ports for each of a command's doors, and changes its variables to match.
// A door that only leads to the same address needs no listener.
func withDoorsOnMachine(ctx context.Context, c Command) (_ Command, closeDoors func(), err error) {
	var listeners []net.Listener
	var serving sync.WaitGroup
	closeDoors = func() {
		for _, listener := range listeners {
			listener.Close()
		}
		serving.Wait()
	}
	c.Doors = slices.Clone(c.Doors)
	c.Env = slices.Clone(c.Env)
	for i, door := range c.Doors {
		if door.LeadsToSameAddress {
			continue
		}
		listener, err := listenOnDoorPort(ctx)
		if err != nil {
			closeDoors()
			return c, nil, err
		}
		listeners = append(listeners, listener)
		serving.Go(func() { door.Serve(listener) })
		c.Doors[i].Address = listener.Addr().String()
		for j, variable := range c.Env {
			c.Env[j] = strings.ReplaceAll(variable, door.Address, c.Doors[i].Address)
		}
	}
	return c, closeDoors, nil
}

func listenOnDoorPort(ctx context.Context) (listener net.Listener, err error) {
	for port := firstDoorPort; port < firstDoorPort+doorPorts; port++ {
		listener, err = new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
		if err == nil {
			return listener, nil
		}
	}
	return nil, fmt.Errorf("all %d ports for the sandbox's proxies are taken: %w", doorPorts, err)
}

// portsClosedTo returns the ports of the loopback that a command with some doors must not call.
func portsClosedTo(doors []Door) ([]int, error) {
	sockets, err := exec.CommandContext(context.Background(), "/usr/sbin/netstat", "-an").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot list the servers of this machine: %w", err)
	}
	return closedPorts(string(sockets), doors), nil
}

// serverSocket matches a line of macOS's netstat for a socket that waits to be called, and has its port in a group.
var serverSocket = regexp.MustCompile(`(?m)^(?:tcp|udp)\w*\s+\d+\s+\d+\s+\S+\.(\d+)\s+\*\.\*`)

func closedPorts(netstat string, doors []Door) (ports []int) {
	for _, found := range serverSocket.FindAllStringSubmatch(netstat, -1) {
		// The pattern has matched only digits.
		port, _ := strconv.Atoi(found[1])
		ports = append(ports, port)
	}
	for i := range doorPorts {
		ports = append(ports, firstDoorPort+i)
	}
	return lists.Without(lists.SortedSet(ports), func(port int) bool {
		return slices.ContainsFunc(doors, func(door Door) bool {
			address, err := netip.ParseAddrPort(door.Address)
			return err == nil && int(address.Port()) == port
		})
	})
}
