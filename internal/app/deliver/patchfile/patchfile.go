// Package patchfile reads and writes patches as the user's own git does.
//
// A snapshot has a work tree's files byte for byte, with paths that start at the workspace. A git diff has them as the
// repository stores them, after line-ending rules and filters, with paths that start at the top of the repository.
package patchfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Read returns a user's patch as one between two snapshots of their workspace, which any service can apply with no repository.
func Read(ctx context.Context, store *snapshot.Store, w contracts.Workspace, patch []byte) ([]byte, error) {
	release, err := store.Hold(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	base, err := store.Load(ctx, *w.Snapshot)
	if err != nil {
		return nil, err
	}
	paths, err := pathsIn(ctx, store, w, patch)
	if err != nil {
		return nil, err
	}
	converter, err := git.NewConverter(ctx, w.Path, paths)
	if err != nil {
		return nil, err
	}
	defer converter.Close()

	patched, err := applyAsGitWould(ctx, base, paths, converter, patch, w.Prefix)
	if errors.Is(err, snapshot.ErrPatch) {
		// Some other program may have made it, from the files as they stand.
		patched, err = store.Patched(ctx, base.ID, patch, w.Prefix)
	}
	if err != nil {
		return nil, err
	}
	return store.Diff(ctx, base.ID, patched, w.Prefix)
}

// applyAsGitWould takes the files to the repository's form, applies the patch, and takes them back.
func applyAsGitWould(
	ctx context.Context, base snapshot.Tree, paths []string, converter *git.Converter, patch []byte, prefix string,
) (tree string, err error) {
	paths = convertible(paths, converter)
	stored, err := base.Converted(ctx, paths, converter.ToRepository)
	if err != nil {
		return "", err
	}
	id, err := base.Store().Patched(ctx, stored.ID, patch, prefix)
	if err != nil {
		return "", err
	}
	patched, err := stored.Next(ctx, id)
	if err != nil {
		return "", err
	}
	patched, err = patched.Converted(ctx, paths, converter.ToWorkTree)
	return patched.ID, err
}

// convertible returns the paths whose form in the repository may differ from their form in the work tree.
func convertible(paths []string, converter *git.Converter) []string {
	return lists.Only(paths, converter.Applies)
}

var gitHeader = regexp.MustCompile(`(?m)^\x{feff}?diff --git `)

// pathsIn returns the workspace's files that a patch names. It refuses a patch that could as well be about files outside.
func pathsIn(ctx context.Context, store *snapshot.Store, w contracts.Workspace, patch []byte) ([]string, error) {
	// A patch that git cannot read is refused when it is applied, with the reason.
	paths, _ := store.PatchPaths(ctx, patch)
	var inside, outside []string
	for _, path := range paths {
		if rest, found := strings.CutPrefix(path, w.Prefix); found {
			inside = append(inside, rest)
		} else {
			outside = append(outside, path)
		}
	}
	if len(outside) == 0 {
		return inside, nil
	}
	if gitHeader.Match(patch) && fitsAtTheTop(ctx, w.Path, patch) {
		names := clip.Line(strings.Join(outside, ", "), 300)
		remedy := "Judge it from the top of the repository, or make it with git diff -- " + w.Prefix + " and no --relative"
		return nil, fmt.Errorf("the patch changes %s, outside the workspace %s. %s", names, w.Prefix, remedy)
	}
	// Its paths start at the workspace.
	return paths, nil
}

// fitsAtTheTop reports whether a patch applies from the top of a folder's repository, or has been applied there.
func fitsAtTheTop(ctx context.Context, dir string, patch []byte) bool {
	top, err := git.User(dir).Line(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return false
	}
	// The patch may have been saved on Windows, with a byte order mark and with other line endings.
	patch = bytes.TrimPrefix(patch, []byte("\ufeff"))
	withUnixEndings := bytes.ReplaceAll(patch, []byte("\r\n"), []byte("\n"))
	for _, how := range [][]string{nil, {"--cached"}, {"--reverse"}} {
		args := append([]string{"apply", "--check", "--ignore-whitespace", "--whitespace=nowarn"}, how...)
		for _, text := range [][]byte{patch, withUnixEndings} {
			_, err := git.User(top).Run(ctx, bytes.NewReader(text), args...)
			if err == nil {
				return true
			}
		}
	}
	return false
}

// Write returns the patch between two snapshots of a work tree, as git apply takes it in the folder that they are of.
func Write(ctx context.Context, dir, prefix string, from, to snapshot.Tree) ([]byte, error) {
	paths := from.Changed(to)
	converter, err := git.NewConverter(ctx, dir, paths)
	if err != nil {
		return nil, err
	}
	defer converter.Close()
	paths = convertible(paths, converter)
	storedFrom, err := from.Converted(ctx, paths, converter.ToRepository)
	if err != nil {
		return nil, err
	}
	storedTo, err := to.Converted(ctx, paths, converter.ToRepository)
	if err != nil {
		return nil, err
	}
	return from.Store().Diff(ctx, storedFrom.ID, storedTo.ID, prefix)
}
