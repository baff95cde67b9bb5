// Package sandbox runs a workspace's code where it can harm nothing but its
// draft. Every command gets a supervisor, a second copy of this program, which
// enforces the limits and kills whatever is left even if Pawl itself is killed.
package sandbox

import (
	"bytes"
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

// The kinds. Auto stands for the strongest that works, and never for None.
const (
	Auto       Kind = "auto"
	Bubblewrap Kind = "bubblewrap"
	Landlock   Kind = "landlock"
	None       Kind = "none"
)

// Kinds lists what a user may ask for.
func Kinds() []Kind { return []Kind{Auto, Bubblewrap, Landlock, None} }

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
}

// Command is one command and all that it may touch.
type Command struct {
	Argv []string
	// Env is the whole environment, but for HOME and TMPDIR, which are scratch folders.
	// $TMPDIR in a value stands for the second.
	Env []string
	// Home, if set, is a folder that serves as HOME and outlasts the command.
	Home string
	// Draft is the tree to work in, and Dir the folder within it.
	Draft, Dir string
	// MountAt is where the command sees the draft, if the sandbox can choose.
	MountAt            string
	ReadOnly, Writable []string
	// Lent maps the paths at which a command sees more read-only folders to where they are. See View.
	Lent    map[string]string
	Network bool
	// Unprivileged hides from the command that Pawl runs as root, if the sandbox can. Some servers refuse root.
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

// View returns the path at which a command sees a folder that should be at mountAt.
func (s Sandbox) View(draft, mountAt string) string {
	if s.Kind == Bubblewrap && mountAt != "" {
		return mountAt
	}
	return draft
}

// Run runs a command to its end, and leaves none of its processes alive. An
// error means that the sandbox failed or that ctx ended, not that the command failed.
func (s Sandbox) Run(ctx context.Context, c Command) (Exit, error) {
	c.Memory, c.Processes = cmp.Or(c.Memory, MaxMemory), cmp.Or(c.Processes, MaxProcesses)
	self, err := executable()
	if err != nil {
		return Exit{}, err
	}
	reports, reporter, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer reports.Close()
	defer reporter.Close()
	input, feeder, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer input.Close()
	go func() {
		defer feeder.Close()
		if c.Stdin != nil {
			_, _ = io.Copy(feeder, c.Stdin) // a command need not read it all
		}
	}()
	supervisor := exec.CommandContext(ctx, self)
	supervisor.Args, supervisor.Env = []string{supervisorName}, []string{"GORACE=atexit_sleep_ms=0"}
	supervisor.Stdout, supervisor.Stderr, supervisor.ExtraFiles = c.Stdout, c.Stderr, []*os.File{reporter, input}
	// A session of its own has no terminal, and does not get the terminal's signals.
	supervisor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := supervisor.StdinPipe()
	if err != nil {
		return Exit{}, err
	}
	supervisor.Cancel, supervisor.WaitDelay = lifeline.Close, 10*time.Second
	if err := supervisor.Start(); err != nil {
		return Exit{}, fmt.Errorf("start the sandbox's supervisor: %w", err)
	}
	err = errors.Join(reporter.Close(), json.NewEncoder(lifeline).Encode(order{Sandbox: s, Command: c, HasInput: c.Stdin != nil}), supervisor.Wait())
	if ctx.Err() != nil {
		return Exit{}, context.Cause(ctx)
	}
	var r report
	if json.NewDecoder(reports).Decode(&r) != nil {
		return Exit{}, fmt.Errorf("the sandbox's supervisor was lost: %w", cmp.Or(err, io.ErrUnexpectedEOF))
	}
	if r.Error != "" {
		return Exit{}, errors.New(r.Error)
	}
	return r.Exit, nil
}

// try runs a command that must succeed, to learn whether the sandbox works here.
func (s Sandbox) try(ctx context.Context) error {
	draft, err := os.MkdirTemp("", "pawl-probe-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	var stdout, stderr bytes.Buffer
	_, err = s.Run(ctx, Command{
		Argv: []string{"/bin/sh", "-c", ": > probe && echo works"}, Draft: draft, Timeout: 30 * time.Second,
		Stdout: &stdout, Stderr: &stderr,
	})
	if err == nil && stdout.String() != "works\n" {
		err = errors.New("a trial command did not run")
	}
	if said := bytes.TrimSpace(stderr.Bytes()); err != nil && len(said) > 0 {
		return fmt.Errorf("%w (%s)", err, said)
	}
	return err
}
