// Package sandbox runs a workspace's code where it can harm nothing but its draft.
//
// A sandboxed command has namespaces of its own: it sees only the folders that it was granted
// (layout.go), only its own processes, and a network with nothing but a loopback. Either
// bubblewrap makes those (bubblewrap.go), or this program does (namespaces_linux.go). A command
// that must reach something outside is given a Door. macOS has no namespaces, so there a profile
// of rules takes their place (seatbelt.go).
//
// Every command also gets a supervisor, a second copy of this program, which enforces
// the limits and kills whatever is left even if Pawl itself is killed.
package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Kind is a way of confining a command.
type Kind string

// The kinds. Auto stands for the first that works, and never for None.
const (
	Auto       Kind = "auto"
	Bubblewrap Kind = "bubblewrap"
	Landlock   Kind = "landlock"
	Seatbelt   Kind = "seatbelt"
	None       Kind = "none"
)

// Kinds lists what a user may ask for.
func Kinds() []Kind { return []Kind{Auto, Bubblewrap, Landlock, Seatbelt, None} }

// The limits on a command and all that it starts.
const (
	MaxMemory    = 8 << 30
	MaxProcesses = 1024
)

// Sandbox is a kind that Probe found to work.
type Sandbox struct {
	Kind Kind
	// Bwrap is the path of the program that was probed.
	Bwrap string
	// ABI is the version of Landlock to use. It is at most the kernel's.
	ABI int
}

// Command is one command and all that it may touch.
type Command struct {
	Argv []string
	// Env is the whole environment, but for HOME and TMPDIR, which are scratch folders.
	// $TMPDIR in a value stands for the second.
	Env []string
	// Home and Temp, if set, are folders that serve as HOME and TMPDIR, and outlast the command.
	Home, Temp string
	// Draft is the tree to work in, and Dir the folder within it.
	Draft, Dir string
	// MountAt is where the command sees the draft, if the sandbox has namespaces.
	MountAt            string
	ReadOnly, Writable []string
	// Lent maps the paths at which a command sees more read-only folders to where they are. See View.
	Lent map[string]string
	// Doors are the command's only ways out to the network. Without a sandbox it needs none, and gets none.
	Doors []Door
	// Unprivileged hides from the command that Pawl runs as root, if there is a sandbox. Some servers refuse root.
	Unprivileged bool
	Timeout      time.Duration
	// Memory and Processes default to MaxMemory and MaxProcesses.
	Memory    int64
	Processes int

	Stdin          io.Reader `json:"-"`
	Stdout, Stderr io.Writer `json:"-"`
}

// Exit is how a command ended.
type Exit struct {
	// Code is 128 plus the signal's number for a command that was killed.
	Code int
	// Interrupted names the limit that stopped the command.
	Interrupted string
}

// HasNamespaces reports whether a command has paths and a loopback of its own, and not the machine's.
func (s Sandbox) HasNamespaces() bool { return s.Kind == Bubblewrap || s.Kind == Landlock }

// View returns the path at which a command sees a folder that should be at mountAt.
func (s Sandbox) View(draft, mountAt string) string {
	if !s.HasNamespaces() || mountAt == "" {
		return draft
	}
	return mountAt
}

// Run runs a command to its end, and leaves none of its processes alive. An
// error means that the sandbox failed or that ctx ended, not that the command failed.
func (s Sandbox) Run(ctx context.Context, c Command) (Exit, error) {
	c.Memory = cmp.Or(c.Memory, MaxMemory)
	c.Processes = cmp.Or(c.Processes, MaxProcesses)
	if s.Kind == None {
		c.Doors = nil
	}

	reports, reporter, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer reports.Close()
	defer reporter.Close()
	input, err := feed(c.Stdin)
	if err != nil {
		return Exit{}, err
	}
	defer input.Close()
	innerDoors := c.Doors
	if s.Kind == Seatbelt {
		innerDoors = nil
		var closeOuter func()
		c, closeOuter, err = withDoorsOnMachine(ctx, c)
		if err != nil {
			return Exit{}, err
		}
		defer closeOuter()
	}
	doorway, closeDoors, err := serveDoors(innerDoors)
	if err != nil {
		return Exit{}, err
	}
	defer closeDoors()

	supervisor, lifeline, err := startSupervisor(ctx, c, reporter, input, doorway)
	if err != nil {
		return Exit{}, fmt.Errorf("start the sandbox's supervisor: %w", err)
	}
	errClose := reporter.Close()
	errOrder := json.NewEncoder(lifeline).Encode(order{Sandbox: s, Command: c, HasInput: c.Stdin != nil})
	errWait := supervisor.Wait()
	if ctx.Err() != nil {
		return Exit{}, context.Cause(ctx)
	}

	var r report
	if err := json.NewDecoder(reports).Decode(&r); err != nil {
		return Exit{}, fmt.Errorf("the sandbox's supervisor was lost: %w", cmp.Or(errors.Join(errClose, errOrder, errWait), err))
	}
	if r.Error != "" {
		return Exit{}, errors.New(r.Error)
	}
	return r.Exit, nil
}

// feed returns a pipe that yields a command's input, which may be nil.
func feed(content io.Reader) (*os.File, error) {
	input, feeder, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	go func() {
		defer feeder.Close()
		if content != nil {
			// A command need not read it all.
			_, _ = io.Copy(feeder, content)
		}
	}()
	return input, nil
}

// startSupervisor gives the supervisor its files in the order of reportFD, inputFD and doorwayFD.
// It stops the command once the lifeline is closed.
func startSupervisor(ctx context.Context, c Command, files ...*os.File) (_ *exec.Cmd, lifeline io.Writer, err error) {
	self, err := executable()
	if err != nil {
		return nil, nil, err
	}
	supervisor := exec.CommandContext(ctx, self, supervisorRole)
	supervisor.Args[0] = "pawl"
	supervisor.Env = helperEnv
	supervisor.Stdout = c.Stdout
	supervisor.Stderr = c.Stderr
	supervisor.ExtraFiles = files
	// A session of its own has no terminal, and does not get the terminal's signals.
	supervisor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, err := supervisor.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	supervisor.Cancel = stdin.Close
	supervisor.WaitDelay = 10 * time.Second
	return supervisor, stdin, supervisor.Start()
}
