package snapshot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/workspace/git"
)

// History is a tree as one commit, in a folder of its own. Commands may read that folder, since it holds nothing else.
type History struct{ Dir string }

// The commit has a fixed author and time, so that every worker makes the same one.
const (
	historyAuthor = "Pawl <pawl@localhost> 1577836800 +0000"
	historyBranch = "refs/heads/main"
)

func (h History) objects() string { return filepath.Join(h.Dir, "objects") }
func (h History) refs() string    { return filepath.Join(h.Dir, "refs") }

// WriteHistory fills a folder with a commit of a tree. If tag is the valid name of one, the commit gets that tag.
func (s *Store) WriteHistory(ctx context.Context, h History, tree, tag string) error {
	commit, err := s.writeObject(ctx, "commit", fmt.Sprintf("tree %s\nauthor %s\ncommitter %[2]s\n\nBase\n", tree, historyAuthor))
	if err != nil {
		return err
	}
	tip := commit
	refs := commit + " " + historyBranch + "\n"
	if s.isTagName(ctx, tag) {
		// Plain git describe sees only annotated tags.
		tip, err = s.writeObject(ctx, "tag", fmt.Sprintf("object %s\ntype commit\ntag %s\ntagger %s\n\n%[2]s\n", commit, tag, historyAuthor))
		if err != nil {
			return err
		}
		refs += tip + " refs/tags/" + tag + "\n"
	}
	packs := filepath.Join(h.objects(), "pack")
	if err := os.MkdirAll(packs, 0o755); err != nil {
		return err
	}
	_, err = s.git.Run(ctx, strings.NewReader(tip+"\n"), "pack-objects", "--revs", "--quiet", "--window=0", filepath.Join(packs, "pack"))
	if err != nil {
		return err
	}
	return disk.WriteBytes(h.refs(), []byte(refs))
}

func (s *Store) isTagName(ctx context.Context, tag string) bool {
	if tag == "" {
		return false
	}
	_, err := s.git.Run(ctx, nil, "check-ref-format", "refs/tags/"+tag)
	return err == nil
}

func (s *Store) writeObject(ctx context.Context, kind, content string) (string, error) {
	id, err := s.git.Run(ctx, strings.NewReader(content), "hash-object", "-w", "--stdin", "-t", kind)
	return strings.TrimSpace(string(id)), err
}

const repositoryConfig = `[core]
	repositoryformatversion = 0
	filemode = true
[user]
	name = Pawl
	email = pawl@localhost
[gc]
	auto = 0
`

// Repository says what a slot's disposable git repository holds.
type Repository struct {
	History History
	// Base is the tree of the history's commit, and Held the one that the slot holds.
	Base, Held Tree
	// Staged puts the changes into the index, so that only what commands change afterwards shows in git diff.
	Staged bool
	// Excluded holds gitignore patterns for what git status is not to show.
	Excluded []string
}

// AddRepository gives the slot a git repository, which is gone once the slot is switched or committed.
// No command may have run in the slot since then, because git runs on the repository outside the sandbox.
func (s *Slot) AddRepository(ctx context.Context, r Repository) error {
	refs, err := os.ReadFile(r.History.refs())
	if err != nil {
		return err
	}
	// The slot's own index knows that its files are unchanged, which spares git from reading them all.
	index, err := os.ReadFile(filepath.Join(filepath.Dir(s.Dir), "index"))
	if err != nil {
		return err
	}
	dir := filepath.Join(s.Dir, ".git")
	if err := disk.Remove(dir); err != nil {
		return err
	}
	for _, folder := range []string{"info", "objects/info", "refs/heads", "refs/tags"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o755); err != nil {
			return err
		}
	}
	files := map[string]string{
		"HEAD":                    "ref: " + historyBranch + "\n",
		"config":                  repositoryConfig,
		"index":                   string(index),
		"info/attributes":         attributes,
		"info/exclude":            strings.Join(r.Excluded, "\n") + "\n",
		"objects/info/alternates": r.History.objects() + "\n",
		"packed-refs":             string(refs),
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	if r.Held.ID == r.Base.ID {
		return nil
	}
	repository := git.Private(dir).In(s.Dir)
	// The index must name no object that the repository lacks.
	if _, err := repository.Run(ctx, nil, "read-tree", "--reset", "HEAD"); err != nil {
		return err
	}
	if !r.Staged {
		return nil
	}
	return stageChanges(ctx, repository, r.Base, r.Held)
}

// stageChanges puts the changes from base to held into the index. It drops what is
// gone first, to make room where a file has become a folder or a link.
func stageChanges(ctx context.Context, repository git.Runner, base, held Tree) error {
	var gone, written []string
	for _, path := range base.Changed(held) {
		if _, present := held.Entries[path]; present {
			written = append(written, path)
		} else {
			gone = append(gone, path)
		}
	}
	if len(gone) > 0 {
		if err := repository.Stream(ctx, git.Records(gone), nil, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return err
		}
	}
	return repository.Stream(ctx, git.Records(written), nil, "update-index", "--add", "--replace", "-z", "--stdin")
}
