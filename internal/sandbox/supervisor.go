package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/pawl-dev/pawl/internal/disk"
)

const (
	supervisorName = "pawl-sandbox"
	reportFD       = 3
	inputFD        = 4
	pollEvery      = 200 * time.Millisecond
)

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

// Supervise takes over the process if it was started as a supervisor. A program
// that uses this package calls it first, in main or TestMain.
func Supervise() {
	if os.Args[0] != supervisorName {
		return
	}
	syscall.CloseOnExec(reportFD)
	syscall.CloseOnExec(inputFD)
	exit, err := supervise()
	r := report{Exit: exit}
	if err != nil {
		r.Error = err.Error()
	}
	_ = json.NewEncoder(os.NewFile(reportFD, "report")).Encode(r) // fails only if nobody is left to tell
	os.Exit(0)
}

func supervise() (Exit, error) {
	var o order
	if err := json.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return Exit{}, err
	}
	unwanted := make(chan os.Signal, 1)
	signal.Notify(unwanted, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // however it ends, Pawl has let go
		unwanted <- syscall.SIGHUP
	}()
	// Socket paths are short, so the scratch folder's must be.
	scratch, err := os.MkdirTemp("/tmp", "pawl-")
	if err != nil {
		return Exit{}, fmt.Errorf("make a scratch folder: %w", err)
	}
	defer func() { _ = disk.Remove(scratch) }() // the system cleans /tmp in the end
	home, temp := filepath.Join(scratch, "home"), filepath.Join(scratch, "tmp")
	if err := errors.Join(os.Mkdir(home, 0o700), os.Mkdir(temp, 0o700), adoptOrphans()); err != nil {
		return Exit{}, err
	}
	child, err := o.start(cmp.Or(o.Command.Home, home), temp)
	if err != nil {
		return Exit{}, fmt.Errorf("start the %s sandbox: %w", o.Sandbox.Kind, err)
	}
	exit, err := watch(child.pid, o.Command, unwanted)
	if err == nil && exit.Interrupted == "" && !child.ran() {
		err = fmt.Errorf("%s failed before it ran the command", o.Sandbox.Kind)
	}
	return exit, err
}

type child struct {
	pid int
	// ran reports, once the child has ended, whether the sandbox got as far as the command.
	ran func() bool
}

func (o order) start(home, temp string) (child, error) {
	c := o.Command
	// The shell looks the program up on the sandbox's PATH, and says so if it is missing.
	cmd := exec.Command("/bin/sh", append([]string{"-c", `exec "$@"`, "sh"}, c.Argv...)...) //nolint:noctx // watch ends it
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Join(c.Draft, c.Dir), os.Stdout, os.Stderr
	if o.HasInput {
		cmd.Stdin = os.NewFile(inputFD, "input")
	}
	cmd.Env = c.environment(home, temp)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	var err error
	switch o.Sandbox.Kind {
	case Bubblewrap:
		return o.startWrapped(cmd, home, temp)
	case Landlock:
		err = startLandlocked(cmd, slices.AppendSeq(c.ReadOnly, maps.Values(c.Lent)), append(c.Writable, c.Draft, home, temp))
	case None:
		err = cmd.Start()
	default:
		err = errors.New("there is no such sandbox")
	}
	if err != nil {
		return child{}, err
	}
	return child{pid: cmd.Process.Pid, ran: func() bool { return true }}, nil
}

func (c Command) environment(home, temp string) (env []string) {
	for _, variable := range c.Env {
		env = append(env, strings.ReplaceAll(variable, "$TMPDIR", temp))
	}
	return append(env, "HOME="+home, "TMPDIR="+temp)
}

// watch waits for the child or a limit, and then until every descendant is dead.
func watch(pid int, c Command, unwanted <-chan os.Signal) (exit Exit, err error) {
	code, allDead := make(chan int, 1), make(chan struct{})
	go reap(pid, code, allDead)
	defer killAll(pid, allDead)
	timeout, poll := time.After(c.Timeout), time.Tick(pollEvery)
	for exit.Interrupted == "" {
		select {
		case exit.Code = <-code:
			return exit, nil
		case <-unwanted:
			return exit, errors.New("the sandbox was told to stop")
		case <-timeout:
			exit.Interrupted = fmt.Sprintf("timed out after %s", c.Timeout)
		case <-poll:
			exit.Interrupted = overLimit(c)
		}
	}
	exit.Code = 128 + int(syscall.SIGKILL)
	return exit, nil
}

func overLimit(c Command) string {
	pids, memory := descendants()
	switch {
	case len(pids) > c.Processes:
		return fmt.Sprintf("was stopped for running more than %d processes", c.Processes)
	case memory > c.Memory:
		return fmt.Sprintf("was stopped for using more than %d MiB of memory", c.Memory>>20)
	default:
		return ""
	}
}

func reap(child int, code chan<- int, allDead chan<- struct{}) {
	defer close(allDead)
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, 0, nil); {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return
		case pid == child && status.Signaled():
			code <- 128 + int(status.Signal())
		case pid == child:
			code <- status.ExitStatus()
		}
	}
}

func killAll(group int, allDead <-chan struct{}) {
	// A kill fails only for a process that is already gone.
	_ = syscall.Kill(-group, syscall.SIGKILL)
	for {
		select {
		case <-allDead:
			return
		case <-time.After(5 * time.Millisecond):
		}
		pids, _ := descendants()
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
