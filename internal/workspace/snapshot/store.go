// Package snapshot keeps trees of files in a private git object store, and checks them out.
//
// A tree has three forms:
//
//	contracts.Snapshot  a tree's id, and the digests of the packs that hold its objects. Messages carry this.
//	Tree                a listing of its files, from which they can be read
//	Slot                a folder that holds the files, for commands to run in
//
// A goal starts with Capture. A worker then takes a draft round like this:
//
//	tree, err := store.Load(ctx, draft)              // fetches the packs that this store lacks
//	slot, err := store.Checkout(ctx, pool, tree.ID)  // a tool now changes the files in slot.Dir
//	id, err := slot.Commit(ctx)
//	draft, size, err := store.Seal(ctx, base, id)    // packs what differs from the base
//
// The object store is only a cache. What lasts, and what travels between workers, are the packs in the blob store.
package snapshot

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/workspace/cache"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// attributes outranks any .gitattributes, so that files go in and come out byte for byte.
const attributes = "* -text -filter -ident -working-tree-encoding !eol !diff !merge\n"

var treeID = regexp.MustCompile(`^[0-9a-f]{40}$`)

// Store is an object store that several processes may share.
type Store struct {
	dir   string
	git   git.Runner
	blobs blob.Store
	// untracked makes git ls-files list the files that are neither tracked, ignored nor litter.
	untracked []string
	// litter holds the gitignore patterns that hold in every tree.
	litter []string
	// listed holds the latest listings, by their trees' ids.
	listed *lru.Cache[string, Tree]
	// isHeldOut marks the store of the held-out tests.
	isHeldOut bool
}

// Open returns the store in dir, and creates it if need be. Files that match a
// litter pattern are treated as ignored.
func Open(ctx context.Context, dir string, blobs blob.Store, litter ...string) (*Store, error) {
	s := &Store{dir: dir, git: git.Private(dir), blobs: blobs, litter: litter}
	s.untracked = slices.Clip(slices.Concat([]string{"ls-files", "-z", "--others", "--exclude-standard"}, excludeFlags(litter)))
	// Only a size of 0 fails.
	s.listed, _ = lru.New[string, Tree](recentTrees)
	release, err := s.Hold(ctx)
	if err != nil {
		return nil, err
	}
	release()
	return s, nil
}

// Hold keeps the store from being trimmed away until it is released, and makes it again if it has been.
// Whoever reads a Tree that they have loaded holds the store from before they load it.
func (s *Store) Hold(ctx context.Context) (release func(), err error) {
	release, err = cache.Hold(s.dir)
	if err != nil {
		return nil, err
	}
	if err := s.initialise(ctx); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (s *Store) initialise(ctx context.Context) error {
	// The attributes are written last, so they mark a store that is whole.
	marker := filepath.Join(s.dir, "info", "attributes")
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	unlock, err := disk.Lock(ctx, s.dir+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	// An attempt that was cut short can have left locks, at which git would stop.
	leftovers, _ := os.ReadDir(s.dir)
	for _, entry := range leftovers {
		if err := os.RemoveAll(filepath.Join(s.dir, entry.Name())); err != nil {
			return err
		}
	}
	if _, err := s.git.Run(ctx, nil, "init", "--bare", "--quiet", "--template=", "--object-format=sha1"); err != nil {
		return err
	}
	return disk.WriteBytes(marker, []byte(attributes))
}

// Dir returns the store's folder.
func (s *Store) Dir() string { return s.dir }

func excludeFlags(patterns []string) (flags []string) {
	for _, pattern := range patterns {
		flags = append(flags, "--exclude="+pattern)
	}
	return flags
}

// Fetch makes sure that the store holds a snapshot's objects.
func (s *Store) Fetch(ctx context.Context, snapshot contracts.Snapshot) error {
	if !treeID.MatchString(snapshot.Tree) || len(snapshot.Packs) == 0 {
		return fmt.Errorf("%q with %d packs is not a snapshot", snapshot.Tree, len(snapshot.Packs))
	}
	release, err := s.Hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	for i, pack := range snapshot.Packs {
		// Only the first, which is the base's, can be a list.
		if err := s.fetchPack(ctx, pack, i == 0); err != nil {
			return err
		}
	}
	return nil
}

// addPack adds the objects of a pack.
func (s *Store) addPack(ctx context.Context, write func(io.Writer) error) error {
	return s.spool(write, func(pack *os.File) error { return s.git.Stream(ctx, pack, nil, "index-pack", "--stdin") })
}

// spool gives read what write has written, through a file, since it may be too large for memory.
func (s *Store) spool(write func(io.Writer) error, read func(*os.File) error) error {
	file, err := os.CreateTemp(s.dir, "spool-")
	if err != nil {
		return err
	}
	defer file.Close()
	// Without a name, nothing is left behind by a crash.
	if err := os.Remove(file.Name()); err != nil {
		return err
	}
	if err := write(file); err != nil {
		return err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return read(file)
}

// Seal makes a snapshot of a tree that descends from base, and returns the bytes that it took.
func (s *Store) Seal(ctx context.Context, base contracts.Snapshot, tree string) (contracts.Snapshot, int64, error) {
	if tree == base.Tree {
		return base, 0, nil
	}
	old, err := s.List(ctx, base.Tree)
	if err != nil {
		return base, 0, err
	}
	next, err := old.Next(ctx, tree)
	if err != nil {
		return base, 0, err
	}
	pack, size, err := s.pack(ctx, next.newObjects(old))
	return contracts.Snapshot{Tree: tree, Packs: lists.Plus(base.Packs, pack)}, size, err
}

// buildTree returns the tree that fill leaves in an empty index.
func (s *Store) buildTree(ctx context.Context, fill func(git.Runner) error) (string, error) {
	dir, err := os.MkdirTemp(s.dir, "index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	index := s.git.Index(filepath.Join(dir, "index"))
	if err := fill(index); err != nil {
		return "", err
	}
	return index.Line(ctx, "write-tree")
}
