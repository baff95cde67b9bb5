package blob

import (
	"bufio"
	"context"
	"errors"
	"io"
	"regexp"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Anything that looks like a digest counts as a reference, so that no kind of document can be overlooked.
var reference = regexp.MustCompile(`[0-9a-f]{64}`)

// Reach adds to found the digests in some text, and those in the blobs that they name, and so on.
// Each maps to whether this store has it.
func (s Store) Reach(ctx context.Context, text []byte, found map[contracts.Digest]bool) error {
	for _, hex := range reference.FindAll(text, -1) {
		digest := contracts.Digest("sha256:" + string(hex))
		if _, seen := found[digest]; seen {
			continue
		}
		inner, err := s.document(ctx, digest)
		found[digest] = err == nil
		if err == nil {
			err = s.Reach(ctx, inner, found)
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}

// document returns nothing of a pack, which is large and names no blob.
func (s Store) document(ctx context.Context, digest contracts.Digest) ([]byte, error) {
	content, err := s.backing.Open(ctx, digest)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	reader := bufio.NewReader(content)
	if start, err := reader.Peek(8); string(start) == "PACK\x00\x00\x00\x02" || (err != nil && !errors.Is(err, io.EOF)) {
		return nil, err
	}
	return io.ReadAll(reader)
}

// Sweep removes the blobs that were last put before a time and that Reach has not come across.
func (s Store) Sweep(ctx context.Context, found map[contracts.Digest]bool, before time.Time) (Swept, error) {
	swept, err := s.backing.Sweep(ctx, found, before)
	if err != nil || s.heldOut == nil {
		return swept, err
	}
	more, err := s.heldOut.Sweep(ctx, found, before)
	return Swept{swept.Blobs + more.Blobs, swept.Bytes + more.Bytes}, err
}
