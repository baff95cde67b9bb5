package toolexec

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/pawl-dev/pawl/internal/policy"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/shell"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// withRelativePaths returns a call's arguments with each absolute path that lies in the draft made relative. Models copy such paths
// from pwd and from tracebacks. This comes before all else, so that a policy sees one spelling, and no tool need know of another.
func (a *action) withRelativePaths(t tool.Tool, arguments string) string {
	call, err := t.Prepare([]byte(arguments))
	var fields map[string]json.RawMessage
	if err != nil || json.Unmarshal([]byte(arguments), &fields) != nil {
		// The call is about to be refused for this.
		return arguments
	}
	hasChanged := false
	for name, value := range fields {
		var text string
		if json.Unmarshal(value, &text) != nil || !slices.Contains(call.Paths, text) {
			continue
		}
		if relative, isInDraft := a.Worker.InDraft(a.goal, text); isInDraft {
			// Text can always be encoded, and so can what was just decoded.
			fields[name], _ = json.Marshal(relative)
			hasChanged = true
		}
	}
	if !hasChanged {
		return arguments
	}
	encoded, _ := json.Marshal(fields)
	return string(encoded)
}

// checkPath refuses a path that leads out of the draft. Links are left to Site.Files, which follows none out of the draft.
func checkPath(name string, mayBeAbsolute bool) error {
	parts := strings.Split(strings.ToLower(name), "/")
	switch {
	case slices.Contains(parts, "..") || slices.Contains(parts, ".git"):
		return fmt.Errorf("%q is outside the draft: use a relative path, without .. or .git", name)
	case path.IsAbs(name) && !mayBeAbsolute:
		return fmt.Errorf("%q is outside the draft: use a relative path, or run for a file elsewhere, such as in /tmp", name)
	default:
		return nil
	}
}

// besideReader returns tool.Draft.ReadBeside for a site.
func (a *action) besideReader(site *worksite.Site) func(context.Context, string, int) ([]byte, error) {
	return func(ctx context.Context, name string, limit int) ([]byte, error) {
		// A command needs the project built, which is too much to pay for a name that was only misspelt.
		if !path.IsAbs(name) && !site.Slot.Ignores(ctx, name) {
			return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.ENOENT}
		}
		// This must be no way round a policy on commands, so it is judged as the call that would do the same.
		command := shell.Quote("cat", name)
		arguments := contracts.JSONOf(map[string]string{"command": command})
		verdict := a.policies.Tool("run", string(arguments)).And(a.policies.Command(command))
		if verdict.Level != policy.Allow {
			return nil, fmt.Errorf("%q is outside the draft, and the operator's policy limits what commands read: %s", name, verdict.Reason)
		}
		return site.ReadBeside(ctx, name, limit)
	}
}

// pathHint returns a sentence that names the draft's file which a wrong path ends in, or "".
// Models guess at where the draft is, and write /home/me/project/main.go for main.go.
func (a *action) pathHint(paths []string) string {
	for _, name := range paths {
		if meant, found := a.fileEnding(name); found && meant != name {
			return fmt.Sprintf(". Did you mean the path %q?", meant)
		}
	}
	return ""
}

// fileEnding returns the longest tail of a path that is a file of the draft, and whether there is one.
func (a *action) fileEnding(name string) (string, bool) {
	for {
		if _, exists := a.draft.Entries[name]; exists {
			return name, true
		}
		_, rest, hasMore := strings.Cut(name, "/")
		if !hasMore {
			return "", false
		}
		name = rest
	}
}
