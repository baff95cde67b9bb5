package deliver

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/git"
	"github.com/pawl-dev/pawl/internal/snapshot"
)

// CheckBranch returns an error unless Branch could create the branch.
func CheckBranch(ctx context.Context, dir, name string) error {
	user := git.User(dir)
	if _, err := user.Line(ctx, "rev-parse", "--verify", "HEAD"); err != nil {
		return fmt.Errorf("--branch needs a git repository with a commit, and %s has none: use --apply or --out", dir)
	}
	if _, err := user.Line(ctx, "check-ref-format", "refs/heads/"+name); err != nil || strings.HasPrefix(name, "-") {
		return fmt.Errorf("%q is not a valid branch name", name)
	}
	if _, err := user.Line(ctx, "show-ref", "--verify", "--quiet", "refs/heads/"+name); err == nil {
		return fmt.Errorf("the branch %s already exists: choose another name", name)
	}
	return nil
}

// Branch creates a branch on HEAD that ends in the measured tree. Uncommitted
// work that was measured with the change gets a commit of its own before it.
// The user's index and working tree are not touched.
func Branch(ctx context.Context, dir, prefix, name, message string, base, measured snapshot.Tree) error {
	scratch, err := os.MkdirTemp("", "pawl-branch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	user := git.User(dir).Index(filepath.Join(scratch, "index")).Identified(ctx)
	tip, err := user.Line(ctx, "rev-parse", "--verify", "HEAD")
	if err != nil {
		return err
	}
	if _, err := user.Line(ctx, "read-tree", tip); err != nil {
		return err
	}
	for _, step := range []struct {
		tree    snapshot.Tree
		message string
	}{{base, "Uncommitted work that Pawl started from"}, {measured, message}} {
		if err := stage(ctx, user, prefix, step.tree); err != nil {
			return err
		}
		if tip, err = commit(ctx, user, tip, step.message); err != nil {
			return err
		}
	}
	_, err = user.Line(ctx, "update-ref", "refs/heads/"+name, tip, "")
	return err
}

// stage makes the index hold a tree under the prefix. Submodules stay as they are.
func stage(ctx context.Context, user git.Runner, prefix string, tree snapshot.Tree) error {
	listed, err := user.Fields(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	staged, submodules := map[string]snapshot.Entry{}, []string{}
	var records []string
	for _, record := range listed {
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		staged[name] = snapshot.Entry{Mode: fields[0], Object: fields[1]}
		if _, kept := tree.Entries[name]; fields[0] == snapshot.ModeSubmodule {
			submodules = append(submodules, name+"/")
		} else if !kept {
			records = append(records, "0 "+fields[1]+"\t"+prefix+name)
		}
	}
	for name, entry := range tree.Entries {
		if staged[name] == entry || slices.ContainsFunc(submodules, func(dir string) bool { return strings.HasPrefix(name, dir) }) {
			continue
		}
		object, err := store(ctx, user, tree, name)
		if err != nil {
			return err
		}
		records = append(records, entry.Mode+" "+object+"\t"+prefix+name)
	}
	return user.Stream(ctx, git.Records(records), nil, "update-index", "-z", "--index-info")
}

// store adds a file as git add would, through the user's filters and line-ending rules.
func store(ctx context.Context, user git.Runner, tree snapshot.Tree, name string) (string, error) {
	content, err := tree.Read(ctx, name)
	if err != nil {
		return "", err
	}
	conversion := "--path=" + name
	if tree.Entries[name].Mode == snapshot.ModeLink {
		conversion = "--no-filters"
	}
	object, err := user.Run(ctx, bytes.NewReader(content), "hash-object", "-w", "--stdin", conversion)
	return strings.TrimSpace(string(object)), err
}

// commit returns a commit of the index on parent, or parent if nothing differs.
func commit(ctx context.Context, user git.Runner, parent, message string) (string, error) {
	tree, err := user.Line(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	if before, err := user.Line(ctx, "rev-parse", parent+"^{tree}"); err != nil || before == tree {
		return parent, err
	}
	id, err := user.Run(ctx, strings.NewReader(message+"\n"), "commit-tree", tree, "-p", parent)
	return strings.TrimSpace(string(id)), err
}
