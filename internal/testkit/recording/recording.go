// Package recording keeps the evidence that real toolchains gave for the gate's corpus,
// so that a test can have the gate judge it again in seconds, with no toolchain.
//
// A recording is a file of JSON Lines, with one Case on each line.
package recording

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Base and Candidate stand for a case's two trees, whose real names and packs mean nothing to the gate.
var (
	Base      = contracts.Snapshot{Tree: "base"}
	Candidate = contracts.Snapshot{Tree: "candidate"}
)

// Case is all that the gate was shown when it judged one patch.
type Case struct {
	Name string `json:"name"`
	// Want is the veto or the outcome that the corpus says the gate must give.
	Want string `json:"want"`
	// Spec holds only the parts that the gate reads.
	Spec contracts.Spec `json:"spec"`
	// Evidence is keyed by Measurement.Key.
	Evidence map[string]contracts.Evidence `json:"evidence"`
}

// FromLog returns the case that a goal of pawl gate has left in its log.
func FromLog(ctx context.Context, blobs blob.Store, records []journal.Sealed) (Case, error) {
	opened := records[0].Events[0].Opened
	spec, err := blob.GetJSON[contracts.Spec](ctx, blobs, opened.Spec)
	if err != nil {
		return Case{}, err
	}
	recorded := Case{Spec: gatesPart(spec), Evidence: map[string]contracts.Evidence{}}
	keys := map[int]string{}
	for _, record := range records {
		for _, e := range record.Events {
			if e.Asked != nil && e.Asked.Measurement != nil {
				keys[e.Request] = renamed(*e.Asked.Measurement, *spec.Workspace.Snapshot).Key()
			}
			if e.Measured == nil {
				continue
			}
			evidence, err := blob.GetJSON[contracts.Evidence](ctx, blobs, e.Measured.Evidence)
			if err != nil {
				return Case{}, err
			}
			// The gate never reads a log.
			evidence.Log = ""
			recorded.Evidence[keys[e.Request]] = evidence
		}
	}
	return recorded, nil
}

// gatesPart returns a spec without what the gate does not read, or what differs from one machine to the next.
func gatesPart(spec contracts.Spec) contracts.Spec {
	return contracts.Spec{
		Format:    spec.Format,
		Domain:    spec.Domain,
		Workspace: contracts.Workspace{Snapshot: &Base, Submodules: spec.Workspace.Submodules},
		Options:   spec.Options,
		Checks:    spec.Checks,
		Energy:    spec.Energy,
		Patch:     spec.Patch,
		Notes:     spec.Notes,
	}
}

// renamed returns a measurement with Base and Candidate in place of its trees.
func renamed(m contracts.Measurement, base contracts.Snapshot) contracts.Measurement {
	standIn := func(tree contracts.Snapshot) contracts.Snapshot {
		if tree.Tree == base.Tree {
			return Base
		}
		return Candidate
	}
	m.Snapshot = standIn(m.Snapshot)
	if m.Graft != nil {
		graft := *m.Graft
		graft.From = standIn(graft.From)
		m.Graft = &graft
	}
	return m
}

// Write stores some cases. It passes the text through scrub, which takes out the paths of the machine that measured.
func Write(name string, cases []Case, scrub func(string) string) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for _, c := range cases {
		if err := encoder.Encode(c); err != nil {
			return err
		}
	}
	return os.WriteFile(name, []byte(scrub(text.String())), 0o644)
}

// Read returns the cases of a recording.
func Read(name string) ([]Case, error) {
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for line := range bytes.Lines(text) {
		var c Case
		if err := json.Unmarshal(line, &c); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", name, len(cases)+1, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}
