// Package scratch keeps what a model's commands leave outside its draft, from one command to the next:
// their /tmp, their home, and the files in the checkout that are no part of the tree.
//
// Each line of work has a space of its own, in a folder that no other sandbox sees:
//
//	space, err := scratch.Open(dir, ref, name)
//	err = space.Restore(checkout)
//	// The command runs here, with space.Temp() and space.Home().
//	err = space.Keep(checkout, leftovers)
//	name, err = space.Close()
//
// A space is on one machine's disk, so it can be lost, or be overtaken by a command that another worker ran. Its name therefore says
// which request used it last, and changes with every use. A space that does not match the name starts empty, and says so in WasReset.
package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// MaxSize bounds the bytes that a space keeps between two commands.
const MaxSize = 4 << 30

// Space is what one line of work has left. It is not for concurrent use.
type Space struct {
	// WasReset says that earlier commands had a space, and that this one lacks what they left.
	WasReset bool

	dir string
	// name is what the space will be called once it is closed.
	name string
}

// Open returns a goal's space that has the given name, for use in one request. With no name it starts a new one.
func Open(root string, ref contracts.Ref, name string) (*Space, error) {
	// A name is the first request that used the space, and the latest.
	first, _, _ := strings.Cut(name, "-")
	s := spaceAt(root, ref, first)
	wasFound := s.take(name)
	if wasFound {
		return s, nil
	}
	s = spaceAt(root, ref, strconv.Itoa(ref.Request))
	s.WasReset = name != ""
	if err := disk.Remove(s.dir); err != nil {
		return nil, err
	}
	return s, s.Clear()
}

func spaceAt(root string, ref contracts.Ref, first string) *Space {
	folder := contracts.DigestOf([]byte(ref.Goal + "\x00" + first)).Hex()[:20]
	return &Space{dir: filepath.Join(root, folder), name: first + "-" + strconv.Itoa(ref.Request)}
}

func (s *Space) nameFile() string { return filepath.Join(s.dir, "name") }

// take removes the space's name if it is the given one, and reports whether it did.
// So only one request has a space, and one that a crash leaves half moved is never used again.
func (s *Space) take(name string) bool {
	written, err := os.ReadFile(s.nameFile())
	if err != nil || name == "" || string(written) != name {
		return false
	}
	return os.Remove(s.nameFile()) == nil
}

// Temp returns the folder that serves as /tmp.
func (s *Space) Temp() string { return filepath.Join(s.dir, "tmp") }

// Home returns the folder that serves as the home.
func (s *Space) Home() string { return filepath.Join(s.dir, "home") }

// leftovers holds the checkout's files between commands, each at the path that it had there.
func (s *Space) leftovers() string { return filepath.Join(s.dir, "leftovers") }

// Clear empties /tmp and the home, and forgets the checkout's files. What git has stashed is work, and stays.
func (s *Space) Clear() error {
	for _, dir := range []string{s.Temp(), s.Home(), s.leftovers()} {
		if err := disk.Remove(dir); err != nil {
			return err
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	return nil
}

// Size returns the bytes that the space's files have.
func (s *Space) Size() (total int64) {
	// What cannot be read is passed over, so the walk never fails.
	_ = filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, unreadable error) error {
		if unreadable == nil && !entry.IsDir() {
			total += sizeOf(entry)
		}
		return nil
	})
	return total
}

func sizeOf(entry fs.DirEntry) int64 {
	info, err := entry.Info()
	if err != nil {
		return 0
	}
	return info.Size()
}

// Close returns the name under which the next request finds the space.
func (s *Space) Close() (string, error) {
	return s.name, os.WriteFile(s.nameFile(), []byte(s.name), 0o600)
}

// Restore moves what was kept back into a checkout that has a new git repository. Where both have a file, the checkout's stays.
// If that fails the space is reset, since it would else fail in the same way for every later command.
func (s *Space) Restore(checkout string) error {
	err := errors.Join(moveInto(checkout, s.leftovers()), moveInto(checkout, s.stash()))
	if err == nil {
		return nil
	}
	s.WasReset = true
	return errors.Join(disk.Remove(s.stash()), s.Clear())
}

// Keep moves some files and folders out of a checkout.
func (s *Space) Keep(checkout string, paths []string) error {
	return moveOut(checkout, s.leftovers(), paths)
}

// stashFiles are all that git stash writes. A draft's repository is made anew for each command, and without
// these a model that stashes its work to look at the base would lose that work.
var stashFiles = []string{".git/objects", ".git/refs/stash", ".git/logs/refs/stash"}

func (s *Space) stash() string { return filepath.Join(s.dir, "stash") }

// KeepStash moves what git has stashed out of a checkout, whose repository is then of no more use.
func (s *Space) KeepStash(checkout string) error {
	_, err := os.Lstat(filepath.Join(checkout, ".git/refs/stash"))
	if hasStash := err == nil; !hasStash {
		return nil
	}
	return moveOut(checkout, s.stash(), stashFiles)
}
