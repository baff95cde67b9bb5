package snapshot

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// A large base is stored as many packs, and a list of them stands in its snapshot. Where one pack ends depends only
// on the files there, so a tree that differs in a few files has nearly all of its packs in the blob store already.
// Unlike a difference from an earlier snapshot, these packs hold no file that has since been removed or changed.
const (
	// listHeading is the first line of such a list. Each other line is the digest of a pack.
	listHeading = "pawl packs\n"
	// A base is cut into about this many packs, unless they would be smaller than smallestPack.
	packsPerBase = 64
	smallestPack = 256 << 10
)

// storedFile is a file's object, and its size before it is compressed.
type storedFile struct {
	path, object string
	size         int64
}

// sealBase makes a snapshot that needs no other.
func (s *Store) sealBase(ctx context.Context, tree string) (contracts.Snapshot, error) {
	files, folders, err := s.contents(ctx, tree)
	if err != nil {
		return contracts.Snapshot{}, err
	}
	groups := groupFiles(files)
	var digest contracts.Digest
	// No sweep can read a list among the held-out tests, and it would take the packs for unused.
	if len(groups) <= 1 || s.isHeldOut {
		digest, _, err = s.pack(ctx, []string{tree}, "--revs")
	} else {
		digest, err = s.packEach(ctx, append(groups, folders))
	}
	return contracts.Snapshot{Tree: tree, Packs: []contracts.Digest{digest}}, err
}

// contents returns a tree's files in order, and the objects of the tree itself and of its folders.
func (s *Store) contents(ctx context.Context, tree string) (files []storedFile, folders []string, err error) {
	records, err := s.git.Fields(ctx, "ls-tree", "-r", "-t", "-z", "--long", tree)
	folders = []string{tree}
	for _, record := range records {
		// A record has a mode, a type, an id and a size, and then the path.
		head, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(head)
		size, _ := strconv.ParseInt(fields[3], 10, 64)
		switch fields[1] {
		case "tree":
			folders = append(folders, fields[2])
		case "blob":
			files = append(files, storedFile{path: path, object: fields[2], size: size})
		}
	}
	return files, folders, err
}

// groupFiles returns the objects of each pack. The chance that a pack ends after a file is in proportion to
// the file's size, and the file's path decides it. A file that is larger than a pack has one of its own.
func groupFiles(files []storedFile) (groups [][]string) {
	var total int64
	for _, file := range files {
		total += file.size
	}
	if total <= smallestPack {
		return nil
	}
	// A power of two seldom changes as a workspace grows.
	packSize := max(uint64(1)<<bits.Len64(uint64(total/packsPerBase)), smallestPack)

	var group []string
	endGroup := func() {
		if len(group) > 0 {
			groups = append(groups, group)
			group = nil
		}
	}
	seen := map[string]bool{}
	for _, file := range files {
		if seen[file.object] {
			continue
		}
		seen[file.object] = true
		if uint64(file.size) >= packSize {
			endGroup()
		}
		group = append(group, file.object)
		if hashOf(file.path)%packSize < uint64(file.size) {
			endGroup()
		}
	}
	endGroup()
	return groups
}

func hashOf(path string) uint64 {
	sum := sha256.Sum256([]byte(path))
	return binary.BigEndian.Uint64(sum[:])
}

// packEach stores a pack for each group of objects, and returns the digest of their list.
func (s *Store) packEach(ctx context.Context, groups [][]string) (contracts.Digest, error) {
	list := listHeading
	for _, objects := range groups {
		digest, err := s.packOnce(ctx, objects)
		if err != nil {
			return "", err
		}
		list += string(digest) + "\n"
	}
	digest, err := s.blobs.Put(ctx, []byte(list))
	if err != nil {
		return "", err
	}
	return digest, disk.WriteBytes(s.marker(digest), nil)
}

// packOnce is pack, unless this store has packed the same objects before and the blob store still has that pack whole.
func (s *Store) packOnce(ctx context.Context, objects []string) (contracts.Digest, error) {
	note := filepath.Join(s.dir, "packed", contracts.DigestOf([]byte(strings.Join(objects, ""))).Hex())
	// Mostly there is a note for all but the files that have changed.
	noted, _ := os.ReadFile(note)
	isStored, err := s.blobs.Renew(ctx, contracts.Digest(noted))
	if isStored || err != nil {
		return contracts.Digest(noted), err
	}
	digest, _, err := s.pack(ctx, objects)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(note), 0o700); err != nil {
		return "", err
	}
	// A note that a crash cuts short names no blob, so it need not be written with care.
	return digest, os.WriteFile(note, []byte(digest), 0o600)
}

// pack stores some objects, and returns their digest and size.
func (s *Store) pack(ctx context.Context, objects []string, flags ...string) (digest contracts.Digest, size int64, err error) {
	selection := strings.NewReader(strings.Join(objects, "\n") + "\n")
	// One thread makes the same pack from the same objects, so it is stored once.
	args := append([]string{"pack-objects", "--stdout", "--quiet", "--threads=1", "--window=0"}, flags...)
	write := func(w io.Writer) error { return s.git.Stream(ctx, selection, w, args...) }
	err = s.spool(write, func(pack *os.File) error {
		digest, err = s.blobs.PutStream(ctx, pack)
		if err != nil {
			return err
		}
		size, err = pack.Seek(0, io.SeekEnd)
		return err
	})
	if err != nil {
		return "", 0, err
	}
	return digest, size, disk.WriteBytes(s.marker(digest), nil)
}

// fetchPack gives the store the objects of a pack, or of each pack in a list.
func (s *Store) fetchPack(ctx context.Context, digest contracts.Digest, mayBeList bool) error {
	if !digest.Valid() {
		return fmt.Errorf("%q is not the digest of a pack", digest)
	}
	if _, err := os.Stat(s.marker(digest)); err == nil {
		return nil
	}
	if err := s.copyPack(ctx, digest, mayBeList); err != nil {
		return err
	}
	return disk.WriteBytes(s.marker(digest), nil)
}

// copyPack is fetchPack for a pack or a list that the store does not have yet.
func (s *Store) copyPack(ctx context.Context, digest contracts.Digest, mayBeList bool) error {
	var listed []contracts.Digest
	if mayBeList {
		var err error
		listed, err = Listed(ctx, s.blobs, digest)
		if err != nil {
			return err
		}
	}
	if listed == nil {
		return s.addPack(ctx, func(w io.Writer) error { return s.blobs.Copy(ctx, w, digest) })
	}
	for _, inner := range listed {
		if err := s.fetchPack(ctx, inner, false); err != nil {
			return err
		}
	}
	return nil
}

// marker names a file that exists once the store has all the objects of a pack or of a list.
func (s *Store) marker(pack contracts.Digest) string { return filepath.Join(s.dir, "have", pack.Hex()) }

// Listed returns the packs that an entry of a snapshot's Packs stands for, or nil if it is a pack itself.
func Listed(ctx context.Context, blobs blob.Store, digest contracts.Digest) ([]contracts.Digest, error) {
	isList, err := blobs.StartsWith(ctx, digest, listHeading)
	if err != nil || !isList {
		return nil, err
	}
	list, err := blobs.Get(ctx, digest)
	var packs []contracts.Digest
	for _, line := range bytes.Fields(bytes.TrimPrefix(list, []byte(listHeading))) {
		packs = append(packs, contracts.Digest(line))
	}
	return slices.Clip(packs), err
}
