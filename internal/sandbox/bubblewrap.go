package sandbox

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const (
	wrappedHome = "/pawl-home"
	nobody      = "65534"
)

type mount struct{ option, from, to string }

// startWrapped starts cmd in private namespaces that hold only what it was granted.
func (o order) startWrapped(cmd *exec.Cmd, home, temp string) (child, error) {
	status, statusWriter, err := os.Pipe()
	if err != nil {
		return child{}, err
	}
	defer statusWriter.Close()
	cmd.Path, cmd.Dir, cmd.ExtraFiles = o.Sandbox.Bwrap, "/", []*os.File{statusWriter}
	cmd.Args = slices.Concat([]string{"bwrap"}, o.bwrapOptions(home, temp), []string{"--"}, cmd.Args)
	cmd.Env = o.Command.environment(wrappedHome, "/tmp")
	if err := cmd.Start(); err != nil {
		return child{}, err
	}
	return child{pid: cmd.Process.Pid, ran: func() bool {
		// bwrap reports an exit code only for a command that it executed.
		said, err := io.ReadAll(status)
		return err == nil && bytes.Contains(said, []byte(`"exit-code"`))
	}}, nil
}

func (o order) bwrapOptions(home, temp string) []string {
	c := o.Command
	view := o.Sandbox.View(c.Draft, c.MountAt)
	options := []string{
		"--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--json-status-fd", "3", "--proc", "/proc", "--dev", "/dev",
	}
	if c.Network {
		options = append(options, "--share-net")
	}
	if c.Unprivileged && os.Geteuid() == 0 {
		options = append(options, "--unshare-user", "--uid", nobody, "--gid", nobody)
	}
	mounts := []mount{{"--bind", temp, "/tmp"}, {"--bind", home, wrappedHome}, {"--bind", c.Draft, view}}
	for _, path := range slices.Concat(system, c.ReadOnly) {
		mounts = append(mounts, mount{"--ro-bind-try", path, path})
	}
	for view, path := range c.Lent {
		mounts = append(mounts, mount{"--ro-bind-try", path, view})
	}
	for _, path := range c.Writable {
		mounts = append(mounts, mount{"--bind", path, path})
	}
	// A later mount covers an earlier one, so parents go first.
	slices.SortStableFunc(mounts, func(a, b mount) int { return cmp.Compare(len(a.to), len(b.to)) })
	for _, m := range mounts {
		options = append(options, m.option, m.from, m.to)
	}
	return append(options, "--remount-ro", "/", "--chdir", filepath.Join(view, c.Dir))
}
