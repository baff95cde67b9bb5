package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
)

// Bwrap gets these files after the standard three, and passes the last two on to the doorman.
const (
	bwrapStatusFD = 3 + iota
	bwrapFilterFD
	doormanProgramFD
	doormanDoorwayFD
)

// startBubblewrap has bwrap make the namespaces, and run the command in them.
func startBubblewrap(cmd *exec.Cmd, bwrap string, l layout) (child, error) {
	if l.AsRoot {
		if err := shieldFromRoot(bwrap); err != nil {
			return child{}, fmt.Errorf("cannot keep root from changing the machine's devices: %w", err)
		}
	}
	status, statusWriter, err := os.Pipe()
	if err != nil {
		return child{}, err
	}
	defer statusWriter.Close()
	filter, err := openFilter()
	if err != nil {
		return child{}, err
	}
	defer filter.Close()
	cmd.ExtraFiles = []*os.File{statusWriter, filter}

	argv := l.Argv
	if len(l.Doors) > 0 {
		program, err := openExecutable()
		if err != nil {
			return child{}, err
		}
		defer program.Close()
		cmd.ExtraFiles = append(cmd.ExtraFiles, program, doorway())
		argv = doormanArgv(l.Doors, argv)
	}
	cmd.Path = bwrap
	cmd.Args = slices.Concat([]string{"bwrap"}, bwrapOptions(l), []string{"--"}, argv)
	cmd.Env = l.Env
	if err := cmd.Start(); err != nil {
		return child{}, err
	}
	return child{pid: cmd.Process.Pid, fault: func() error { return bwrapFault(status) }}, nil
}

// bwrapFault reads bwrap's status, which has an exit code only for a command that it executed.
func bwrapFault(status io.Reader) error {
	said, err := io.ReadAll(status)
	if err != nil || !bytes.Contains(said, []byte(`"exit-code"`)) {
		return errors.New("bubblewrap failed before it ran the command")
	}
	return nil
}

func bwrapOptions(l layout) []string {
	options := []string{
		"--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--seccomp", strconv.Itoa(bwrapFilterFD),
		"--json-status-fd", strconv.Itoa(bwrapStatusFD), "--proc", "/proc", "--dev", "/dev",
	}
	if l.AsNobody {
		options = append(options, "--unshare-user", "--uid", strconv.Itoa(nobody), "--gid", strconv.Itoa(nobody))
	}
	for _, m := range l.Mounts {
		if m.Writable {
			options = append(options, "--bind", m.From, m.To)
		} else {
			options = append(options, "--ro-bind-try", m.From, m.To)
		}
	}
	if l.AsRoot {
		options = append(options, "--remount-ro", "/proc")
	}
	return append(options, "--remount-ro", "/", "--chdir", l.Dir)
}
