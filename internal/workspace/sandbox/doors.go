package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// Door is an address on a command's own loopback at which Pawl listens.
//
// A socket stays in the network that it was made in. So a helper makes the listener inside the
// sandbox before the command starts, and sends it to Pawl over a pair of sockets, the doorway.
type Door struct {
	// Address is an IP address and a port of 1024 or more, such as 127.0.0.1:8080.
	Address string
	// Serve accepts connections until the listener is closed, which it is when the command has ended.
	Serve func(net.Listener) `json:"-"`
	// LeadsToSameAddress says that Serve only passes connections on to the machine's own server at Address.
	LeadsToSameAddress bool
}

// serveDoors returns the doorway's far end, and serves each listener that comes through it until stop is called.
func serveDoors(doors []Door) (far *os.File, stop func(), err error) {
	near, far, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	var serving sync.WaitGroup
	received := make(chan []net.Listener, 1)
	go func() {
		var listeners []net.Listener
		for _, door := range doors {
			listener, err := receiveListener(near)
			if err != nil {
				// The helper has failed, and tells why.
				break
			}
			listeners = append(listeners, listener)
			serving.Go(func() { door.Serve(listener) })
		}
		received <- listeners
	}()
	return far, func() {
		far.Close()
		near.Close()
		for _, listener := range <-received {
			listener.Close()
		}
		serving.Wait()
	}, nil
}

// socketPair returns two joined sockets: one to use here, and one to give to another process.
func socketPair() (near *net.UnixConn, far *os.File, err error) {
	// No process may be started between making the sockets and marking them as not to be inherited.
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	far = os.NewFile(uintptr(fds[1]), "far end")
	file := os.NewFile(uintptr(fds[0]), "near end")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		far.Close()
		return nil, nil, err
	}
	return conn.(*net.UnixConn), far, nil
}

func receiveListener(doorway *net.UnixConn) (net.Listener, error) {
	control := make([]byte, syscall.CmsgSpace(4))
	_, size, _, _, err := doorway.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) != 1 {
		return nil, errors.New("no listener came through the doorway")
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fds[0]), "door")
	defer file.Close()
	return net.FileListener(file)
}

// openDoors runs inside the sandbox. It listens on each address, and sends the listeners through the doorway.
func openDoors(addresses []string, doorway int) error {
	for _, address := range addresses {
		if err := openDoor(address, doorway); err != nil {
			return fmt.Errorf("cannot listen on %s in the sandbox: %w", address, err)
		}
	}
	return nil
}

func openDoor(address string, doorway int) error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	socket, err := listener.(*net.TCPListener).SyscallConn()
	if err != nil {
		return err
	}
	var errSend error
	err = socket.Control(func(fd uintptr) {
		errSend = syscall.Sendmsg(doorway, []byte{0}, syscall.UnixRights(int(fd)), nil, 0)
	})
	return errors.Join(err, errSend)
}

// doormanArgv returns a command that opens some doors from inside bubblewrap, and then becomes another command.
func doormanArgv(doors, argv []string) []string {
	program := fmt.Sprint("/proc/self/fd/", doormanProgramFD)
	return slices.Concat([]string{program, doormanRole, strings.Join(doors, ",")}, argv)
}

func runDoorman(args []string) error {
	syscall.CloseOnExec(doormanProgramFD)
	syscall.CloseOnExec(doormanDoorwayFD)
	if err := openDoors(strings.Split(args[0], ","), doormanDoorwayFD); err != nil {
		return err
	}
	return syscall.Exec(args[1], args[1:], os.Environ())
}
