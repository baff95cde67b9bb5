package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// The first process in the namespaces gets these files after the standard three.
const (
	initOrderFD = 3 + iota
	initDoorwayFD
)

// initOrder is what the supervisor tells that process.
type initOrder struct {
	Layout layout
	ABI    int
}

// initReport is its answer, once the command has started or has failed to.
type initReport struct{ Error string }

// startNamespaces starts this program as the first process of new namespaces, where it builds the sandbox and runs the command.
func startNamespaces(cmd *exec.Cmd, abi int, l layout) (child, error) {
	near, far, err := socketPair()
	if err != nil {
		return child{}, err
	}
	defer far.Close()
	cmd.Path, err = executable()
	if err != nil {
		return child{}, err
	}
	cmd.Args = []string{"pawl", initRole}
	cmd.Env = helperEnv
	cmd.ExtraFiles = []*os.File{far, doorway()}
	cmd.SysProcAttr = namespaces(l.AsNobody)
	if err := cmd.Start(); err != nil {
		return child{}, fmt.Errorf("cannot make user namespaces: %w", err)
	}
	// A process that has failed already cannot take the order, and its missing report says so.
	_ = json.NewEncoder(near).Encode(initOrder{Layout: l, ABI: abi})
	return child{pid: cmd.Process.Pid, fault: func() error { return initFault(near) }}, nil
}

func namespaces(asNobody bool) *syscall.SysProcAttr {
	user := syscall.SysProcIDMap{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}
	group := syscall.SysProcIDMap{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}
	if asNobody {
		user.ContainerID = nobody
		group.ContainerID = nobody
	}
	return &syscall.SysProcAttr{
		Setsid: true,
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID |
			unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP,
		UidMappings: []syscall.SysProcIDMap{user},
		GidMappings: []syscall.SysProcIDMap{group},
		// These hold only within the new namespaces, and the command does not get them.
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN},
	}
}

func initFault(reports io.Reader) error {
	var r initReport
	if err := json.NewDecoder(reports).Decode(&r); err != nil {
		return errors.New("the sandbox's first process failed before it ran the command")
	}
	if r.Error != "" {
		return errors.New(r.Error)
	}
	return nil
}

// runInit is the first process. When it ends, the kernel kills all the others in the sandbox.
func runInit() (exitCode int) {
	// The command inherits its restrictions from the thread that starts it.
	runtime.LockOSThread()
	syscall.CloseOnExec(initOrderFD)
	syscall.CloseOnExec(initDoorwayFD)
	// A test that signals its whole process group must not end this process.
	signal.Notify(make(chan os.Signal, 1))

	supervisor := os.NewFile(initOrderFD, "supervisor")
	var o initOrder
	if err := json.NewDecoder(supervisor).Decode(&o); err != nil {
		return cannotRun
	}
	go func() {
		// However this ends, the supervisor has gone.
		_, _ = io.Copy(io.Discard, supervisor)
		os.Exit(cannotRun)
	}()

	pid, err := o.start()
	var r initReport
	if err != nil {
		r.Error = err.Error()
	}
	errReport := json.NewEncoder(supervisor).Encode(r)
	if err != nil || errReport != nil {
		return cannotRun
	}
	code := make(chan int, 1)
	go reap(pid, code, make(chan struct{}))
	return <-code
}

func (o initOrder) start() (pid int, err error) {
	l := o.Layout
	if err := enterRoot(l); err != nil {
		return 0, err
	}
	if err := raiseLoopback(); err != nil {
		return 0, fmt.Errorf("cannot start the sandbox's loopback: %w", err)
	}
	if err := openDoors(l.Doors, initDoorwayFD); err != nil {
		return 0, err
	}
	if err := replaceNullFiles(); err != nil {
		return 0, err
	}
	if err := restrictThread(l, o.ABI); err != nil {
		return 0, fmt.Errorf("cannot apply Landlock: %w", err)
	}
	pid, err = syscall.ForkExec(l.Argv[0], l.Argv, &syscall.ProcAttr{Dir: l.Dir, Env: l.Env, Files: []uintptr{0, 1, 2}})
	if err != nil {
		return 0, fmt.Errorf("cannot start a command in %s: %w", l.Dir, err)
	}
	return pid, nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// replaceNullFiles opens the sandbox's own /dev/null in place of each standard file that is the machine's.
// Root could change the mode of the machine's through the open file.
func replaceNullFiles() error {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	for fd, file := range []*os.File{os.Stdin, os.Stdout, os.Stderr} {
		info, err := file.Stat()
		if err == nil && info.Mode()&os.ModeCharDevice != 0 {
			err = unix.Dup3(int(null.Fd()), fd, 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
