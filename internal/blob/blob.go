// Package blob stores content by its digest, so that a message need carry only the digest.
//
//	digest, err := store.PutJSON(ctx, spec)
//	spec, err = blob.GetJSON[contracts.Spec](ctx, store, digest)
//
// A Store names what it is given and verifies what it reads. Its Backing only keeps bytes: in a directory
// for local runs, and through package objectstore on a cluster. Only a sweep removes anything.
package blob

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// ErrNotFound says that no blob has the digest.
var ErrNotFound = errors.New("no such blob")

// ErrCorrupt says that what is stored under a digest is not the blob.
var ErrCorrupt = errors.New("it is corrupt: its content has another digest")

// Backing keeps named bytes. Store does the naming and the checking.
type Backing interface {
	Has(ctx context.Context, digest contracts.Digest) (bool, error)
	// Renew is Has for a blob that is wanted anew, and must not look old to a sweep.
	// A damaged one counts as absent, so that it is written again.
	Renew(ctx context.Context, digest contracts.Digest) (bool, error)
	Write(ctx context.Context, digest contracts.Digest, content io.Reader) error
	Open(ctx context.Context, digest contracts.Digest) (io.ReadCloser, error)
	// Sweep removes the blobs that were last put before a time, but for those to keep.
	Sweep(ctx context.Context, keep map[contracts.Digest]bool, before time.Time) (Swept, error)
}

// Swept is what a sweep removed.
type Swept struct {
	Blobs int   `json:"blobs"`
	Bytes int64 `json:"bytes"`
}

// Store is a content-addressed store that verifies all it reads.
type Store struct {
	backing Backing
	// heldOut, if set, holds the held-out tests, where fewer may read them.
	heldOut Backing
}

// New returns a store that keeps the held-out tests in a backing of their own.
func New(backing, heldOut Backing) Store { return Store{backing: backing, heldOut: heldOut} }

// HeldOut returns the store for held-out tests.
func (s Store) HeldOut() Store {
	if s.heldOut == nil {
		return s
	}
	return Store{backing: layers{s.heldOut, s.backing}}
}

// Over returns a store that writes to s, and reads from under what s lacks.
func (s Store) Over(under Store) Store { return Store{backing: layers{s.backing, under.backing}} }

// layers is a backing that falls back on another for what it cannot open.
type layers struct {
	Backing
	under Backing
}

func (l layers) Open(ctx context.Context, digest contracts.Digest) (io.ReadCloser, error) {
	if content, err := l.Backing.Open(ctx, digest); !errors.Is(err, ErrNotFound) {
		return content, err
	}
	return l.under.Open(ctx, digest)
}

// Has reports whether the blob is stored.
func (s Store) Has(ctx context.Context, digest contracts.Digest) (bool, error) {
	if !digest.Valid() {
		return false, nil
	}
	return s.backing.Has(ctx, digest)
}

// Renew reports whether a blob is stored and whole. If it is, a sweep takes it for one that was just put.
func (s Store) Renew(ctx context.Context, digest contracts.Digest) (bool, error) {
	if !digest.Valid() {
		return false, nil
	}
	return s.backing.Renew(ctx, digest)
}

// StartsWith reports whether a blob starts with some text. It reads no further, and so verifies nothing.
func (s Store) StartsWith(ctx context.Context, digest contracts.Digest, text string) (bool, error) {
	content, err := s.open(ctx, digest)
	if err != nil {
		return false, err
	}
	defer content.Close()
	start, err := io.ReadAll(io.LimitReader(content, int64(len(text))))
	return string(start) == text, err
}

func (s Store) open(ctx context.Context, digest contracts.Digest) (io.ReadCloser, error) {
	if !digest.Valid() {
		return nil, fmt.Errorf("blob %q: %w", digest, ErrNotFound)
	}
	content, err := s.backing.Open(ctx, digest)
	if err != nil {
		return nil, fmt.Errorf("blob %s: %w", digest, err)
	}
	return content, nil
}

// PutStream stores content that may be large. It is read twice.
func (s Store) PutStream(ctx context.Context, content io.ReadSeeker) (contracts.Digest, error) {
	sum := sha256.New()
	if _, err := io.Copy(sum, content); err != nil {
		return "", fmt.Errorf("hash a blob: %w", err)
	}
	digest := digestOf(sum)
	if has, err := s.backing.Renew(ctx, digest); has || err != nil {
		return digest, err
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return "", fmt.Errorf("rewind a blob: %w", err)
	}
	if err := s.backing.Write(ctx, digest, content); err != nil {
		return "", fmt.Errorf("store a blob: %w", err)
	}
	return digest, nil
}

// Put stores data and returns its digest.
func (s Store) Put(ctx context.Context, data []byte) (contracts.Digest, error) {
	return s.PutStream(ctx, bytes.NewReader(data))
}

// PutJSON stores a document.
func (s Store) PutJSON(ctx context.Context, document any) (contracts.Digest, error) {
	data, err := json.Marshal(document)
	if err != nil {
		return "", fmt.Errorf("encode a blob: %w", err)
	}
	return s.Put(ctx, data)
}

// Copy writes a blob to w. After an error, what was written is not to be trusted.
func (s Store) Copy(ctx context.Context, w io.Writer, digest contracts.Digest) error {
	content, err := s.open(ctx, digest)
	if err != nil {
		return err
	}
	defer content.Close()
	if err := copyVerified(w, content, digest); err != nil {
		return fmt.Errorf("blob %s: %w", digest, err)
	}
	return nil
}

func copyVerified(w io.Writer, content io.Reader, digest contracts.Digest) error {
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(w, sum), content); err != nil {
		return err
	}
	if digestOf(sum) != digest {
		return ErrCorrupt
	}
	return nil
}

// IsDamage reports whether an error says that a blob is missing or corrupt, which no second try will mend.
func IsDamage(err error) bool { return errors.Is(err, ErrNotFound) || errors.Is(err, ErrCorrupt) }

// IsWhole reads a blob through, and reports whether it is there as it was written.
func IsWhole(ctx context.Context, backing Backing, digest contracts.Digest) (bool, error) {
	err := Store{backing: backing}.Copy(ctx, io.Discard, digest)
	if IsDamage(err) {
		return false, nil
	}
	return err == nil, err
}

// Get returns a blob.
func (s Store) Get(ctx context.Context, digest contracts.Digest) ([]byte, error) {
	var data bytes.Buffer
	if err := s.Copy(ctx, &data, digest); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// GetJSON returns a document, and refuses one stamped with another format.
func GetJSON[T any](ctx context.Context, s Store, digest contracts.Digest) (T, error) {
	var document T
	data, err := s.Get(ctx, digest)
	if err != nil {
		return document, err
	}
	// A document with no stamp counts as current.
	stamp := struct{ Format int }{contracts.Format}
	if err := errors.Join(json.Unmarshal(data, &stamp), json.Unmarshal(data, &document)); err != nil {
		return document, fmt.Errorf("decode blob %s: %w", digest, err)
	}
	return document, contracts.CheckFormat("blob "+string(digest), stamp.Format)
}

func digestOf(sum hash.Hash) contracts.Digest {
	return contracts.Digest("sha256:" + hex.EncodeToString(sum.Sum(nil)))
}
