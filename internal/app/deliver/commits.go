package deliver

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
)

// repository builds a branch's commits in one repository. All of its paths start at its Dir.
type repository struct {
	snapshot.StartingCommit
	workTree string
	inner    []*repository
	// held lists the files that the user's work tree had at the start, and changed those that the goal has changed.
	held, changed []string

	// git works on a scratch index, and staged is what that index holds.
	git    git.Runner
	staged map[string]snapshot.Entry
	// prefix is the place of workTree in the repository.
	prefix    string
	converter *git.Converter

	// uncommitted lists the files that were uncommitted at the start. They have a commit of their own.
	uncommitted []string
	// beforeChange is the commit that the goal's change is made on, and tip is the branch's last commit so far.
	beforeChange, tip string
}

func (r *repository) relative(name string) string { return strings.TrimPrefix(name, r.Dir+"/") }

// build makes the commits, but no branch.
func (r *repository) build(ctx context.Context, b Branch) error {
	scratch, err := os.MkdirTemp("", "pawl-branch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	r.git = git.User(r.workTree).Index(filepath.Join(scratch, "index")).Identified(ctx)
	if err := r.readStart(ctx); err != nil {
		return err
	}
	if b.Start.Head != "" {
		return r.commitHead(ctx, b)
	}
	var inWorkTreeForm []string
	if !b.Start.FromClone {
		inWorkTreeForm = slices.Concat(r.held, r.changed)
	}
	r.converter, err = git.NewConverter(ctx, r.workTree, inWorkTreeForm)
	if err != nil {
		return err
	}
	defer r.converter.Close()
	if err := r.commitUncommitted(ctx, b.Base); err != nil {
		return err
	}
	return r.commitChange(ctx, b)
}

// readStart fills the scratch index with the commit that the goal started from.
func (r *repository) readStart(ctx context.Context) (err error) {
	r.tip = r.Commit
	r.prefix, err = r.git.Line(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return err
	}
	if _, err := r.git.Line(ctx, "read-tree", r.Commit); err != nil {
		const remedy = "fetch it, or use --apply or --out"
		return fmt.Errorf("the goal started from the commit %.12s, which %s does not have: %s (%w)", r.Commit, r.workTree, remedy, err)
	}
	r.staged, err = r.entriesOf(ctx, r.Commit)
	return err
}

// entriesOf returns the files and the submodules that a commit has in the repository's part of the workspace.
func (r *repository) entriesOf(ctx context.Context, commit string) (map[string]snapshot.Entry, error) {
	records, err := r.git.Fields(ctx, "ls-tree", "-r", "-z", commit)
	entries := map[string]snapshot.Entry{}
	for _, record := range records {
		// A record has a mode, a type and an id, and then the path.
		head, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		entries[name] = snapshot.Entry{Mode: fields[0], Object: fields[2]}
	}
	return entries, err
}

// commitHead commits the change of a goal that judged a commit, which the repository has already.
func (r *repository) commitHead(ctx context.Context, b Branch) error {
	wanted, err := r.entriesOf(ctx, b.Start.Head)
	if err != nil {
		return err
	}
	for name := range r.staged {
		if _, kept := wanted[name]; !kept {
			wanted[name] = snapshot.Entry{}
		}
	}
	_, err = r.commit(ctx, wanted, b.Message)
	return err
}

// commitUncommitted commits the ways in which the base differed from the starting commit, but for its private files.
func (r *repository) commitUncommitted(ctx context.Context, base snapshot.Tree) error {
	// Git fails if this is not set, and then goes by the modes that it finds.
	trustsModes, _ := r.git.Line(ctx, "config", "--type=bool", "core.fileMode")
	wanted := map[string]snapshot.Entry{}
	for _, name := range r.Deleted {
		wanted[name] = snapshot.Entry{}
	}
	private := setOf(r.Private)
	for _, name := range r.held {
		if private[name] {
			continue
		}
		entry, err := r.store(ctx, base, name)
		if err != nil {
			return err
		}
		if trustsModes == "false" && r.staged[name].Mode != "" {
			entry.Mode = r.staged[name].Mode
		}
		wanted[name] = entry
	}
	r.pointAtInner(wanted, func(inner *repository) string { return inner.beforeChange })

	var err error
	r.uncommitted, err = r.commit(ctx, wanted, uncommittedMessage)
	r.beforeChange = r.tip
	return err
}

// commitChange commits the goal's own change.
func (r *repository) commitChange(ctx context.Context, b Branch) error {
	wanted := map[string]snapshot.Entry{}
	for _, name := range r.changed {
		if err := r.checkStartsFromStaged(ctx, b.Base, name); err != nil {
			return err
		}
		entry, err := r.store(ctx, b.Measured, name)
		if err != nil {
			return err
		}
		full := path.Join(r.Dir, name)
		if entry.Mode == b.Base.Entries[full].Mode && r.staged[name].Mode != "" {
			// The goal has not changed the mode, and the work tree's may not be the repository's.
			entry.Mode = r.staged[name].Mode
		}
		wanted[name] = entry
	}
	r.pointAtInner(wanted, func(inner *repository) string { return inner.tip })
	_, err := r.commit(ctx, wanted, b.Message)
	return err
}

// checkStartsFromStaged refuses a file whose commit would hold more than the goal's change to it.
func (r *repository) checkStartsFromStaged(ctx context.Context, base snapshot.Tree, name string) error {
	const remedy = "so a branch cannot hold just the goal's change. Use --apply or --out"
	full := path.Join(r.Dir, name)
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if r.staged[dir].Mode == snapshot.ModeSubmodule {
			return fmt.Errorf("%s is in a submodule whose commit is not known, %s", full, remedy)
		}
	}
	object := base.Entries[full].Object
	if object != "" && object != r.staged[name].Object {
		content, err := r.read(ctx, base, name)
		if err != nil {
			return err
		}
		// The file may be a private one, so its object is not written.
		object, err = r.hash(ctx, content)
		if err != nil {
			return err
		}
	}
	if object != r.staged[name].Object {
		return fmt.Errorf("the goal did not start from %s as the commit %.12s has it, %s", full, r.Commit, remedy)
	}
	return nil
}

// pointAtInner has each submodule's link name one of that submodule's commits.
func (r *repository) pointAtInner(wanted map[string]snapshot.Entry, commitOf func(*repository) string) {
	for _, inner := range r.inner {
		name := r.relative(inner.Dir)
		if r.staged[name].Mode == snapshot.ModeSubmodule {
			wanted[name] = snapshot.Entry{Mode: snapshot.ModeSubmodule, Object: commitOf(inner)}
		}
	}
}

// store adds a tree's file to the repository as git add would, and returns its entry. That is zero if the tree lacks the file.
func (r *repository) store(ctx context.Context, tree snapshot.Tree, name string) (snapshot.Entry, error) {
	entry := tree.Entries[path.Join(r.Dir, name)]
	if entry.Object == "" || entry.Object == r.staged[name].Object {
		return entry, nil
	}
	content, err := r.read(ctx, tree, name)
	if err != nil {
		return entry, err
	}
	entry.Object, err = r.hash(ctx, content, "-w")
	return entry, err
}

// read returns a tree's file in the repository's form.
func (r *repository) read(ctx context.Context, tree snapshot.Tree, name string) ([]byte, error) {
	full := path.Join(r.Dir, name)
	content, err := tree.Read(ctx, full)
	if err != nil || tree.Entries[full].Mode == snapshot.ModeLink {
		return content, err
	}
	return r.converter.ToRepository(ctx, name, content)
}

// hash returns the id that git gives to some content. With the flag -w, it also stores it.
func (r *repository) hash(ctx context.Context, content []byte, flags ...string) (string, error) {
	args := append([]string{"hash-object", "--stdin", "--no-filters"}, flags...)
	object, err := r.git.Run(ctx, bytes.NewReader(content), args...)
	return strings.TrimSpace(string(object)), err
}

// commit adds a commit in which some files are as wanted, and returns those that differ. If none does, it adds no commit.
// A zero entry removes its file.
func (r *repository) commit(ctx context.Context, wanted map[string]snapshot.Entry, message string) (differing []string, err error) {
	// Removals go first, to make room where a file becomes a folder.
	var removals, writes []string
	for name, entry := range wanted {
		staged := r.staged[name]
		switch entry {
		case staged:
			continue
		case snapshot.Entry{}:
			removals = append(removals, "0 "+staged.Object+"\t"+r.prefix+name)
		default:
			writes = append(writes, entry.Mode+" "+entry.Object+"\t"+r.prefix+name)
		}
		differing = append(differing, name)
	}
	if len(differing) == 0 {
		return nil, nil
	}
	if err := r.git.Stream(ctx, git.Records(append(removals, writes...)), nil, "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	tree, err := r.git.Line(ctx, "write-tree")
	if err != nil {
		return nil, err
	}
	id, err := r.git.Run(ctx, strings.NewReader(message+"\n"), "commit-tree", tree, "-p", r.tip)
	if err != nil {
		return nil, err
	}
	r.tip = strings.TrimSpace(string(id))
	r.staged, err = r.entriesOf(ctx, r.tip)
	slices.Sort(differing)
	return differing, err
}

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}
