package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"sync"
)

const lastResort = "--sandbox none runs the workspace's code, and the model's commands, with full access to your files"

// Probe returns the sandbox that was asked for, having run a command in it.
func Probe(ctx context.Context, want Kind) (Sandbox, error) {
	if runtime.GOOS != "linux" && want != None {
		return Sandbox{}, fmt.Errorf("there is no sandbox for %s. Run Pawl in a Linux container or virtual machine, with docker compose for example; %s", runtime.GOOS, lastResort)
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
	return Sandbox{}, fmt.Errorf("the sandbox does not work here (%s). Install bubblewrap, or use a kernel with Landlock (Linux 5.19 or later); %s",
		strings.Join(reasons, "; "), lastResort)
}

// Try probes one kind, and says only why it does not work.
func Try(ctx context.Context, kind Kind) (Sandbox, error) {
	s := Sandbox{Kind: kind}
	if kind == Bubblewrap {
		var err error
		if s.Bwrap, err = exec.LookPath("bwrap"); err != nil {
			return s, errors.New("bwrap is not on the PATH")
		}
	}
	return s, s.try(ctx)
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
	if err == nil {
		if p.found == nil {
			p.found = map[Kind]Sandbox{}
		}
		p.found[want], p.found[s.Kind] = s, s
	}
	return s, err
}
