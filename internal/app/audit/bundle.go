package audit

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// A bundle is a zip file of a manifest, goals/ID.jsonl with one record on each line, and blobs/DIGEST.
const manifestFile = "manifest.json"

type manifest struct {
	Format int `json:"format"`
	// Goals holds the digest of each one's last record.
	Goals map[string]contracts.Digest `json:"goals"`
	// Blobs lists, in order, those that the bundle holds.
	Blobs []contracts.Digest `json:"blobs"`
}

func logFile(id string) string { return "goals/" + id + ".jsonl" }

// Bundle is an open bundle.
type Bundle struct {
	*zip.ReadCloser
	Blobs    blob.Store
	manifest manifest
}

// Open opens a bundle. The caller closes it.
func Open(name string) (*Bundle, error) {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil, fmt.Errorf("%s is not a bundle from pawl ledger export: %w", name, err)
	}
	m, err := readManifest(archive)
	if err != nil {
		defer archive.Close()
		return nil, fmt.Errorf("the bundle %s cannot be read: %w", name, err)
	}
	// Sub fails only for a name that is not valid.
	blobs, _ := fs.Sub(archive, "blobs")
	return &Bundle{ReadCloser: archive, Blobs: blob.InFS(blobs), manifest: m}, nil
}

func readManifest(archive fs.FS) (m manifest, err error) {
	data, err := fs.ReadFile(archive, manifestFile)
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(data, &m); err != nil {
		return m, err
	}
	return m, contracts.CheckFormat("it", m.Format)
}

// Goals lists the bundle's goals.
func (b *Bundle) Goals() []string { return slices.Sorted(maps.Keys(b.manifest.Goals)) }

// Records returns a goal's log.
func (b *Bundle) Records(_ context.Context, id string) (records []journal.Sealed, err error) {
	data, err := fs.ReadFile(b, logFile(id))
	if err != nil {
		return nil, err
	}
	for line := range bytes.Lines(data) {
		record, err := journal.Parse(bytes.TrimRight(line, "\r\n"))
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", len(records)+1, err)
		}
		records = append(records, record)
	}
	return records, nil
}

// Verify checks every chain, signature and blob.
func (b *Bundle) Verify(ctx context.Context) contracts.Audit {
	a := contracts.Audit{Faults: []string{}}
	for _, id := range b.Goals() {
		if err := b.verifyGoal(ctx, id, &a); err != nil {
			a.Faults = append(a.Faults, fmt.Sprintf("goal %s: %v", id, err))
		}
	}
	for _, digest := range b.manifest.Blobs {
		// Copy checks a blob against its digest.
		if err := b.Blobs.Copy(ctx, io.Discard, digest); err != nil {
			a.Faults = append(a.Faults, err.Error())
		}
	}
	// Glob fails only for a pattern that is not valid.
	logs, _ := fs.Glob(b, logFile("*"))
	if len(logs) > a.Goals {
		a.Faults = append(a.Faults, fmt.Sprintf("%d logs are not in the manifest", len(logs)-a.Goals))
	}
	return a
}

// verifyGoal counts a goal and its records in an audit, and returns the first thing that is wrong with them.
func (b *Bundle) verifyGoal(ctx context.Context, id string, a *contracts.Audit) error {
	a.Goals++
	records, err := b.Records(ctx, id)
	if err != nil {
		return err
	}
	a.Records += len(records)
	result, err := journal.Check(id, records)
	if err != nil {
		return err
	}
	if err := b.checkHoldsBlobs(ctx, records); err != nil {
		return err
	}
	if result.Ended.IsZero() || result.Head != b.manifest.Goals[id] {
		return fmt.Errorf("the chain is cut short at record %d", len(records))
	}
	journal.Tally(a, result)
	return nil
}

// checkHoldsBlobs returns an error if the manifest leaves out a blob that a log needs. The log is signed, and the manifest is not.
func (b *Bundle) checkHoldsBlobs(ctx context.Context, records []journal.Sealed) error {
	for _, digest := range needed(ctx, b.Blobs, records) {
		if _, listed := slices.BinarySearch(b.manifest.Blobs, digest); !listed {
			return fmt.Errorf("the bundle lacks the blob %s", digest)
		}
	}
	return nil
}

// Distrust adds a fault to an audit for each signer that is not among the trusted keys. With no keys, any signer will do.
// It adds one for the results that are not signed too, unless those are allowed.
func Distrust(a *contracts.Audit, trusted []string, allowUnsigned bool) {
	for _, signer := range slices.Sorted(maps.Keys(a.Signers)) {
		isTrusted := slices.ContainsFunc(trusted, func(key string) bool { return strings.EqualFold(key, signer) })
		if len(trusted) > 0 && !isTrusted {
			a.Faults = append(a.Faults, fmt.Sprintf("%d results are signed with %s, which is not a trusted key", a.Signers[signer], signer))
		}
	}
	if a.Unsigned > 0 && !allowUnsigned {
		const remedy = "If a Pawl that did not sign wrote them, use --allow-unsigned"
		a.Faults = append(a.Faults, fmt.Sprintf("%d results are not signed. %s", a.Unsigned, remedy))
	}
}
