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

// reference matches anything that looks like a digest, so that no kind of document can be overlooked.
var reference = regexp.MustCompile(`[0-9a-f]{64}`)

// packHeader is how a git pack starts.
const packHeader = "PACK\x00\x00\x00\x02"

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

// document returns a blob to search for digests. For a git pack, which is large and names no blob, it returns nothing.
func (s Store) document(ctx context.Context, digest contracts.Digest) ([]byte, error) {
	content, err := s.backing.Open(ctx, digest)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	reader := bufio.NewReader(content)
	start, err := reader.Peek(len(packHeader))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(start) == packHeader {
		return nil, nil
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
	return Swept{Blobs: swept.Blobs + more.Blobs, Bytes: swept.Bytes + more.Bytes}, err
}
