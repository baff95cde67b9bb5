package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"
)

// Probe returns the sandbox that was asked for, having run a command in it.
func Probe(ctx context.Context, want Kind) (Sandbox, error) {
	if runtime.GOOS != "linux" && want != None {
		const useLinux = "Run Pawl in a Linux container or virtual machine, with docker compose for example"
		return Sandbox{}, fmt.Errorf("there is no sandbox for %s. %s. %s", runtime.GOOS, useLinux, lastResort)
	}
	kinds := []Kind{want}
	if want == Auto || want == "" {
		kinds = []Kind{Bubblewrap, Landlock}
	}
	var reasons []string
	for _, kind := range kinds {
		s, err := Try(ctx, kind)
		if err == nil || ctx.Err() != nil {
			return s, ctx.Err()
		}
		reasons = append(reasons, fmt.Sprintf("%s: %v", kind, err))
	}
	return Sandbox{}, fmt.Errorf("no sandbox can keep a check from your files and the network here (%s).\n%s\n%s",
		strings.Join(reasons, "; "), remedy(os.DirFS("/"), kernelABI()), lastResort)
}

// Try probes one kind, and says only why it does not work.
func Try(ctx context.Context, kind Kind) (Sandbox, error) {
	s := Sandbox{Kind: kind}
	if kind == Landlock {
		s.ABI = kernelABI()
	}
	if kind == Bubblewrap {
		bwrap, err := exec.LookPath("bwrap")
		if err != nil {
			return s, errors.New("bwrap is not on the PATH")
		}
		s.Bwrap = bwrap
	}
	return s, s.try(ctx)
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
		Argv:    []string{"/bin/sh", "-c", ": > probe && echo works"},
		Draft:   draft,
		Timeout: 30 * time.Second,
		Stdout:  &stdout,
		Stderr:  &stderr,
	})
	if err == nil && stdout.String() != "works\n" {
		err = errors.New("a trial command did not run")
	}
	said := bytes.TrimSpace(stderr.Bytes())
	if err != nil && len(said) > 0 {
		return fmt.Errorf("%w (%s)", err, said)
	}
	return err
}

// Prober remembers the probes that succeeded. The zero value is ready.
type Prober struct {
	mu    sync.Mutex
	found map[Kind]Sandbox
}

// Probe is the package's Probe, run once for each kind.
func (p *Prober) Probe(ctx context.Context, want Kind) (Sandbox, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s, known := p.found[want]; known {
		return s, nil
	}
	s, err := Probe(ctx, want)
	if err != nil {
		return s, err
	}
	if p.found == nil {
		p.found = map[Kind]Sandbox{}
	}
	p.found[want] = s
	p.found[s.Kind] = s
	return s, nil
}
