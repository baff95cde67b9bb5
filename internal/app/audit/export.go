package audit

import (
	"archive/zip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// LogReader returns the records of the goal with an id.
type LogReader func(ctx context.Context, id string) ([]journal.Sealed, error)

// Export writes a bundle of goals that have ended, with all that they refer to but their held-out tests.
func Export(ctx context.Context, w io.Writer, blobs blob.Store, ids []string, read LogReader) error {
	x := exporter{
		archive: zip.NewWriter(w),
		blobs:   blobs,
		heads:   map[string]contracts.Digest{},
		wanted:  map[contracts.Digest]bool{},
	}
	for _, id := range ids {
		if err := x.addGoal(ctx, id, read); err != nil {
			return fmt.Errorf("goal %s: %w", id, err)
		}
	}
	maps.DeleteFunc(x.wanted, func(_ contracts.Digest, isWanted bool) bool { return !isWanted })
	m := manifest{Format: contracts.Format, Goals: x.heads, Blobs: slices.Sorted(maps.Keys(x.wanted))}
	for _, digest := range m.Blobs {
		if err := x.addBlob(ctx, digest); err != nil {
			return err
		}
	}
	if err := x.addManifest(m); err != nil {
		return err
	}
	return x.archive.Close()
}

// exporter is a bundle that is being written.
type exporter struct {
	archive *zip.Writer
	blobs   blob.Store
	// heads holds the digest of the last record of each goal that has been added.
	heads map[string]contracts.Digest
	// wanted holds every digest that those goals lead to. It is false for one that is no stored blob, or that is to be left out.
	wanted map[contracts.Digest]bool
}

// addGoal writes a goal's log, and notes the blobs that it leads to.
func (x exporter) addGoal(ctx context.Context, id string, read LogReader) error {
	records, err := read(ctx, id)
	if err != nil {
		return err
	}
	result, err := journal.Check(id, records)
	if err != nil {
		return err
	}
	x.heads[id] = result.Head

	var lines []byte
	for _, record := range records {
		lines = append(lines, record.Bytes...)
		lines = append(lines, '\n')
	}
	if err := x.leaveOutHiddenTests(ctx, result); err != nil {
		return err
	}
	if err := x.blobs.Reach(ctx, lines, x.wanted); err != nil {
		return err
	}
	file, err := x.create(logFile(id))
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return err
}

// leaveOutHiddenTests marks the packs of a goal's held-out tests as seen and not wanted, so that Reach passes them by.
func (x exporter) leaveOutHiddenTests(ctx context.Context, result contracts.Result) error {
	if result.Spec == "" {
		return nil
	}
	spec, err := blob.GetJSON[contracts.Spec](ctx, x.blobs, result.Spec)
	if err != nil || spec.Hidden == nil {
		return err
	}
	for _, pack := range spec.Hidden.Packs {
		x.wanted[pack] = false
	}
	return nil
}

func (x exporter) addBlob(ctx context.Context, digest contracts.Digest) error {
	file, err := x.create("blobs/" + digest.Hex())
	if err != nil {
		return err
	}
	return x.blobs.Copy(ctx, file, digest)
}

func (x exporter) addManifest(m manifest) error {
	file, err := x.create(manifestFile)
	if err != nil {
		return err
	}
	return json.NewEncoder(file).Encode(m)
}

func (x exporter) create(name string) (io.Writer, error) {
	return x.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
}
