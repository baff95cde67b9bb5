package audit

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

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
	Blobs []contracts.Digest          `json:"blobs"`
}

func logFile(id string) string { return "goals/" + id + ".jsonl" }

// Export writes a bundle of goals that have ended, with all that they refer to but their held-out tests.
func Export(ctx context.Context, w io.Writer, blobs blob.Store, ids []string, read func(context.Context, string) ([]journal.Sealed, error)) error {
	archive := zip.NewWriter(w)
	m := manifest{Format: contracts.Format, Goals: map[string]contracts.Digest{}}
	found := map[contracts.Digest]bool{}
	write := func(name string, fill func(io.Writer) error) error {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		if err != nil {
			return err
		}
		return fill(file)
	}
	for _, id := range ids {
		records, errRead := read(ctx, id)
		r, errCheck := journal.Check(id, records)
		var lines []byte
		for _, record := range records {
			lines = append(append(lines, record.Bytes...), '\n')
		}
		if err := cmp.Or(errRead, errCheck, reach(ctx, blobs, r, lines, found)); err != nil {
			return fmt.Errorf("goal %s: %w", id, err)
		}
		m.Goals[id] = r.Head
		if err := write(logFile(id), func(w io.Writer) error { _, err := w.Write(lines); return err }); err != nil {
			return err
		}
	}
	maps.DeleteFunc(found, func(_ contracts.Digest, stored bool) bool { return !stored })
	m.Blobs = slices.Sorted(maps.Keys(found))
	for _, digest := range m.Blobs {
		if err := write("blobs/"+digest.Hex(), func(w io.Writer) error { return blobs.Copy(ctx, w, digest) }); err != nil {
			return err
		}
	}
	return errors.Join(write(manifestFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(m) }), archive.Close())
}

func reach(ctx context.Context, blobs blob.Store, r contracts.Result, text []byte, found map[contracts.Digest]bool) error {
	if r.Spec != "" {
		spec, err := blob.GetJSON[contracts.Spec](ctx, blobs, r.Spec)
		if err != nil {
			return err
		}
		for _, pack := range cmp.Or(spec.Hidden, new(contracts.Snapshot)).Packs {
			found[pack] = false
		}
	}
	return blobs.Reach(ctx, text, found)
}

// Bundle is an open bundle.
type Bundle struct {
	*zip.ReadCloser
	Blobs    blob.Store
	manifest manifest
}

// Open opens a bundle.
func Open(name string) (*Bundle, error) {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil, fmt.Errorf("%s is not a bundle from pawl ledger export: %w", name, err)
	}
	blobs, _ := fs.Sub(archive, "blobs") // the name is valid
	b := &Bundle{ReadCloser: archive, Blobs: blob.InFS(blobs)}
	data, err := fs.ReadFile(archive, manifestFile)
	err = cmp.Or(err, json.Unmarshal(data, &b.manifest), contracts.CheckFormat("it", b.manifest.Format))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the bundle %s cannot be read: %w", name, err), archive.Close())
	}
	return b, nil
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
		records, errRead := b.Records(ctx, id)
		r, errCheck := journal.Check(id, records)
		a.Goals = a.Goals + 1
		a.Records = a.Records + len(records)
		switch err := cmp.Or(errRead, errCheck, b.holds(ctx, records)); {
		case err != nil:
			a.Faults = append(a.Faults, fmt.Sprintf("goal %s: %v", id, err))
		case r.Ended.IsZero() || r.Head != b.manifest.Goals[id]:
			a.Faults = append(a.Faults, fmt.Sprintf("goal %s: the chain is cut short at record %d", id, len(records)))
		default:
			journal.Tally(&a, r)
		}
	}
	for _, digest := range b.manifest.Blobs {
		if err := b.Blobs.Copy(ctx, io.Discard, digest); err != nil {
			a.Faults = append(a.Faults, err.Error())
		}
	}
	if logs, _ := fs.Glob(b, logFile("*")); len(logs) > a.Goals { // the pattern is valid
		a.Faults = append(a.Faults, fmt.Sprintf("%d logs are not in the manifest", len(logs)-a.Goals))
	}
	return a
}

// holds checks what a result rests on by the signed log's word, since the manifest is not signed.
func (b *Bundle) holds(ctx context.Context, records []journal.Sealed) error {
	for _, digest := range needed(ctx, b.Blobs, records) {
		if _, listed := slices.BinarySearch(b.manifest.Blobs, digest); !listed {
			return fmt.Errorf("the bundle lacks the blob %s", digest)
		}
	}
	return nil
}

// Distrust adds a fault for each signer that is not among the keys, unless there are none, and for results that are not signed.
func Distrust(a *contracts.Audit, keys []string, unsigned bool) {
	for _, signer := range slices.Sorted(maps.Keys(a.Signers)) {
		if len(keys) > 0 && !slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, signer) }) {
			a.Faults = append(a.Faults, fmt.Sprintf("%d results are signed with %s, which is not a trusted key", a.Signers[signer], signer))
		}
	}
	if a.Unsigned > 0 && !unsigned {
		a.Faults = append(a.Faults, fmt.Sprintf("%d results are not signed. If a Pawl that did not sign wrote them, use --allow-unsigned", a.Unsigned))
	}
}
