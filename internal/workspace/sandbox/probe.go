package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// kindsBySystem lists the kinds that Auto tries, in their order.
var kindsBySystem = map[string][]Kind{"linux": {Bubblewrap, Landlock}, "darwin": {Seatbelt}}

// Probe returns the sandbox that was asked for, having run a command in it.
func Probe(ctx context.Context, want Kind) (Sandbox, error) {
	kinds := []Kind{want}
	if want == Auto || want == "" {
		kinds = kindsBySystem[runtime.GOOS]
	}
	var reasons []string
	for _, kind := range kinds {
		s, err := Try(ctx, kind)
		if err == nil || ctx.Err() != nil {
			return s, ctx.Err()
		}
		reasons = append(reasons, fmt.Sprintf("%s: %v", kind, err))
	}
	advice := "Run Pawl in a Linux container or virtual machine, with docker compose for example."
	if runtime.GOOS == "linux" {
		advice = remedy(os.DirFS("/"), kernelABI())
	}
	return Sandbox{}, fmt.Errorf("no sandbox can keep a check from your files and the network here (%s).\n%s\n%s",
		strings.Join(reasons, "; "), advice, lastResort)
}

// Try probes one kind, and says only why it does not work.
func Try(ctx context.Context, kind Kind) (Sandbox, error) {
	s := Sandbox{Kind: kind}
	if kind != None && !slices.Contains(kindsBySystem[runtime.GOOS], kind) {
		return s, fmt.Errorf("%s does not have it", runtime.GOOS)
	}
	if kind == Seatbelt {
		// Apple does not document its rules, and may change them. So each machine must show that they hold.
		return s, s.Prove(ctx)
	}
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
