package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"

	"github.com/pawl-dev/pawl/internal/disk"
)

// The supervisor gets these files after the standard three.
const (
	reportFD = 3 + iota
	inputFD
	doorwayFD
)

// doorway is the socket through which a command's doors go to Pawl.
var doorway = sync.OnceValue(func() *os.File { return os.NewFile(doorwayFD, "doorway") })

// order arrives on the supervisor's standard input, which then stays open for
// as long as the command is wanted.
type order struct {
	Sandbox Sandbox
	Command Command
	// Without input a command gets /dev/null, as some programs would wait on any pipe.
	HasInput bool
}

type report struct {
	Exit  Exit
	Error string
}

// child is the process that the supervisor has started.
type child struct {
	pid int
	// fault says, once the child has ended, why the sandbox did not get as far as the command.
	fault func() error
}

func runSupervisor() {
	// The child inherits this thread's mounts and keyring, and bubblewrap ends if the thread does.
	runtime.LockOSThread()
	exit, err := supervise()
	r := report{Exit: exit}
	if err != nil {
		r.Error = err.Error()
	}
	// This fails only if nobody is left to tell.
	_ = json.NewEncoder(os.NewFile(reportFD, "report")).Encode(r)
}

// keepFilesFromChild sees to it that the child inherits no open file but those that it is given.
// Whoever started Pawl may have left some open, and each is a way out of the sandbox.
func keepFilesFromChild() error {
	entries, err := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if fd >= reportFD {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}

func supervise() (Exit, error) {
	if err := keepFilesFromChild(); err != nil {
		return Exit{}, err
	}
	var o order
	if err := json.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return Exit{}, err
	}
	unwanted := make(chan os.Signal, 1)
	signal.Notify(unwanted, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		// However this ends, Pawl has let go.
		_, _ = io.Copy(io.Discard, os.Stdin)
		unwanted <- syscall.SIGHUP
	}()

	// Socket paths are short, so the scratch folder's must be.
	scratch, err := os.MkdirTemp("/tmp", "pawl-")
	if err != nil {
		return Exit{}, fmt.Errorf("make a scratch folder: %w", err)
	}
	// What cannot be removed is left to the system's cleaning of /tmp.
	defer func() { _ = disk.Remove(scratch) }()
	home := filepath.Join(scratch, "home")
	temp := filepath.Join(scratch, "tmp")
	if err := errors.Join(os.Mkdir(home, 0o700), os.Mkdir(temp, 0o700), adoptOrphans()); err != nil {
		return Exit{}, err
	}
	if o.Command.Temp != "" {
		temp, err = o.useLastingTemp(temp)
		if err != nil {
			return Exit{}, fmt.Errorf("use the lasting scratch folder: %w", err)
		}
	}

	child, err := o.start(cmp.Or(o.Command.Home, home), temp)
	if err != nil {
		return Exit{}, fmt.Errorf("start the %s sandbox: %w", o.Sandbox.Kind, err)
	}
	exit, err := watch(child.pid, o.Command, unwanted)
	if err != nil || exit.Interrupted != "" {
		return exit, err
	}
	return exit, child.fault()
}

func (o order) start(home, temp string) (child, error) {
	cmd := &exec.Cmd{Dir: "/", Stdout: os.Stdout, Stderr: os.Stderr, SysProcAttr: &syscall.SysProcAttr{Setpgid: true}}
	if o.HasInput {
		cmd.Stdin = os.NewFile(inputFD, "input")
	}
	switch o.Sandbox.Kind {
	case Bubblewrap:
		leaveKeyring()
		return startBubblewrap(cmd, o.Sandbox.Bwrap, o.layout(home, temp))
	case Landlock:
		leaveKeyring()
		return startNamespaces(cmd, o.Sandbox.ABI, o.layout(home, temp))
	case Seatbelt:
		return startSeatbelt(cmd, o.Command, home, temp)
	case None:
		return startOnMachine(cmd, o.Command.shellArgv(), o.Command, home, temp)
	default:
		return child{}, errors.New("there is no such sandbox")
	}
}

// startOnMachine starts a program with no namespaces, so with the real paths of a command's folders.
func startOnMachine(cmd *exec.Cmd, argv []string, c Command, home, temp string) (child, error) {
	cmd.Args = argv
	cmd.Path = cmd.Args[0]
	cmd.Dir = filepath.Join(c.Draft, c.Dir)
	cmd.Env = c.environment(home, temp)
	if err := cmd.Start(); err != nil {
		return child{}, err
	}
	return child{pid: cmd.Process.Pid, fault: func() error { return nil }}, nil
}

// openExecutable opens this program, so that it can be run where its path cannot be seen.
func openExecutable() (*os.File, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	return os.Open(self)
}
