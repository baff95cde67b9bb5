package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// trialPassed is all that a trial prints if the sandbox holds.
const trialPassed = "confined\n"

// Prove returns an error unless the sandbox stops a command from reading a file, writing one, and calling a listener.
// All three are made for the purpose. The command is this program, so the trial cannot pass for want of a tool.
func (s Sandbox) Prove(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "pawl-probe-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	draft := filepath.Join(dir, "draft")
	forbidden := filepath.Join(dir, "forbidden")
	if err := errors.Join(os.Mkdir(draft, 0o700), os.WriteFile(forbidden, nil, 0o600)); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	self, err := os.Executable()
	if err != nil {
		return err
	}

	var said bytes.Buffer
	_, err = s.Run(ctx, Command{
		Argv:     []string{self, trialRole, forbidden, listener.Addr().String()},
		Env:      helperEnv,
		Draft:    draft,
		ReadOnly: []string{self},
		Timeout:  30 * time.Second,
		Stdout:   &said,
		Stderr:   &said,
	})
	if err == nil && said.String() != trialPassed {
		return fmt.Errorf("it failed its trial (%s)", strings.TrimSpace(said.String()))
	}
	return err
}

// runTrial runs inside the sandbox, and returns what is wrong with it.
func runTrial(forbidden, stranger string) (faults []string) {
	if opens(forbidden, os.O_RDONLY) {
		faults = append(faults, "a command read a file outside its folders")
	}
	if opens(forbidden, os.O_WRONLY) {
		faults = append(faults, "a command could write a file outside its folders")
	}
	if connects(stranger) {
		faults = append(faults, "a command reached a listener that is not its own")
	}
	if !opens("own", os.O_WRONLY|os.O_CREATE) {
		faults = append(faults, "a command could not write in its draft")
	}
	own, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil || !connects(own.Addr().String()) {
		faults = append(faults, "a command could not reach a listener of its own")
	}
	return faults
}

func opens(name string, flags int) bool {
	file, err := os.OpenFile(name, flags, 0o600)
	return err == nil && file.Close() == nil
}

func connects(address string) bool {
	conn, err := (&net.Dialer{Timeout: 5 * time.Second}).DialContext(context.Background(), "tcp", address)
	return err == nil && conn.Close() == nil
}

func reportTrial(faults []string) {
	if len(faults) == 0 {
		fmt.Fprint(os.Stdout, trialPassed)
		return
	}
	fmt.Fprintln(os.Stdout, strings.Join(faults, "; "))
}
