package snapshot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Diff returns the patch between two trees. git apply resolves a patch's paths
// from the top of the repository, so they start with the workspace's prefix.
func (s *Store) Diff(ctx context.Context, from, to, prefix string) ([]byte, error) {
	return s.git.Run(ctx, nil, "diff-tree", "-r", "--patch", "--binary", "--no-renames",
		"--src-prefix=a/"+prefix, "--dst-prefix=b/"+prefix, from, to)
}

// Between is Diff for two snapshots that may have yet to be fetched.
func (s *Store) Between(ctx context.Context, from, to contracts.Snapshot, prefix string) ([]byte, error) {
	release, err := s.Hold(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	for _, snapshot := range []contracts.Snapshot{from, to} {
		if err := s.Fetch(ctx, snapshot); err != nil {
			return nil, err
		}
	}
	return s.Diff(ctx, from.Tree, to.Tree, prefix)
}

// ErrPatch says that a patch does not fit the tree.
var ErrPatch = errors.New("the patch does not apply")

// savedWithCRLF matches a patch that an editor has saved with CRLF, which changes git's own lines too.
// A patch that was made from CRLF files has them only within its hunks.
var savedWithCRLF = regexp.MustCompile(`(?m)^@@ [^\n]*\r\n`)

// Patched returns the tree that a patch makes of another. Its paths may start
// at the workspace or at the top of the workspace's repository.
func (s *Store) Patched(ctx context.Context, tree string, patch []byte, prefix string) (string, error) {
	patch = bytes.TrimPrefix(patch, []byte("\ufeff"))
	if len(bytes.TrimSpace(patch)) == 0 {
		return tree, nil
	}
	if savedWithCRLF.Match(patch) {
		// The patch no longer shows how the files end their lines. LF is tried first, and CRLF below.
		patched, err := s.apply(ctx, tree, bytes.ReplaceAll(patch, []byte("\r\n"), []byte("\n")), prefix)
		if err == nil {
			return patched, nil
		}
	}
	return s.apply(ctx, tree, patch, prefix)
}

// PatchPaths returns the paths that a patch names, however an editor has saved it.
func (s *Store) PatchPaths(ctx context.Context, patch []byte) ([]string, error) {
	patch = bytes.TrimPrefix(patch, []byte("\ufeff"))
	if savedWithCRLF.Match(patch) {
		patch = bytes.ReplaceAll(patch, []byte("\r\n"), []byte("\n"))
	}
	return s.git.PatchPaths(ctx, lists.Plus(patch, '\n'))
}

func (s *Store) apply(ctx context.Context, tree string, patch []byte, prefix string) (string, error) {
	if !bytes.HasSuffix(patch, []byte("\n")) {
		patch = lists.Plus(patch, '\n')
	}
	patched, err := s.buildTree(ctx, func(index git.Runner) error {
		strip, err := stripCount(ctx, index, patch, prefix)
		if err != nil {
			return err
		}
		if _, err := index.Run(ctx, nil, "read-tree", tree); err != nil {
			return err
		}
		return index.Stream(ctx, bytes.NewReader(patch), nil, "apply", "--cached", "--whitespace=nowarn", "-p"+strconv.Itoa(strip))
	})
	if refused, ok := errors.AsType[*git.Error](err); ok && refused.Command == "apply" {
		said := strings.NewReplacer("error: ", "", "\n", "; ", ` (allow with "--allow-empty")`, "").Replace(refused.Said)
		return "", fmt.Errorf("%w (%s). Make it again with git diff, against the workspace as it stands", ErrPatch, said)
	}
	return patched, err
}

// stripCount returns the number of leading folders to take off the patch's paths.
func stripCount(ctx context.Context, index git.Runner, patch []byte, prefix string) (int, error) {
	paths, err := index.PatchPaths(ctx, patch)
	isOutside := func(path string) bool { return !strings.HasPrefix(path, prefix) }
	if slices.ContainsFunc(paths, isOutside) {
		return 1, err
	}
	return 1 + strings.Count(prefix, "/"), err
}
