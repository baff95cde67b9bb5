package worksite

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// slotPath matches the start of a path in any checkout of a workspace, from the workspace's folder in the cache.
var slotPath = regexp.MustCompile(`^/\w+/slots/\d+/tree(/|$)`)

// InDraft returns the path within the draft for an absolute one that a command or a check has printed, and whether it lies there.
// With namespaces the tree is at the workspace's own path. Without them it is in whichever checkout was free.
func (w *Worker) InDraft(goal catalog.Goal, printed string) (string, bool) {
	// Node prints its modules as addresses.
	name := path.Clean(strings.TrimPrefix(printed, "file://"))
	if !path.IsAbs(name) {
		return "", false
	}
	home := w.Home(goal)
	// A folder that does not exist has no other name.
	resolved, _ := filepath.EvalSymlinks(home)
	for _, folder := range []string{home, resolved} {
		rest, isInCache := strings.CutPrefix(name, folder)
		if start := slotPath.FindString(rest); isInCache && start != "" {
			return path.Clean(rest[len(start):]), true
		}
	}
	relative, err := filepath.Rel(goal.Spec.MountAt, name)
	return relative, err == nil && filepath.IsLocal(relative)
}

// machineFolder matches what describes the machine. No traceback leads there.
var machineFolder = regexp.MustCompile(`^/(etc|proc|sys|dev)(/|$)`)

// ReadBeside returns a file that a model's commands see and that its draft lacks: an ignored one, or one at an absolute path.
// It reads through a command, so it shows no more than the sandbox does. A file of over limit bytes is an error.
func (s *Site) ReadBeside(ctx context.Context, name string, limit int) ([]byte, error) {
	// Without a sandbox nothing would keep this from the user's own files.
	if machineFolder.MatchString(name) || (path.IsAbs(name) && s.Sandbox.Kind == sandbox.None) {
		return nil, fmt.Errorf("%q is outside the draft", name)
	}
	var content bytes.Buffer
	const script = `if [ -f "$1" ]; then head -c "$2" < "$1"; else echo "there is no such file" >&2; exit 1; fi`
	out, err := s.Run(ctx, domain.Command{
		Argv:    []string{"sh", "-c", script, "sh", name, strconv.Itoa(limit + 1)},
		Stdout:  &content,
		Scratch: true,
	})
	switch {
	case err != nil:
		return nil, err
	case out.ExitCode != 0 && !path.IsAbs(name):
		return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.ENOENT}
	case out.ExitCode != 0:
		return nil, fmt.Errorf("%q is outside the draft, and your commands cannot read it: %s", name, clip.Line(out.Stderr, 200))
	case content.Len() > limit:
		return nil, fmt.Errorf("%s is over %d MiB: use run for it", name, limit>>20)
	default:
		return content.Bytes(), nil
	}
}
