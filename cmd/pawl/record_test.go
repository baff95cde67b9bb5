package main

import (
	"errors"
	"flag"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/audit"
	"github.com/pawl-dev/pawl/internal/testkit/recording"
)

var record = flag.Bool("eval.record", false, "store the evidence of the cases that are judged, for the gate's own tests")

// recorded returns the evidence on which the user's latest goal was judged.
func (u *user) recorded(c candidate, id string) recording.Case {
	u.t.Helper()
	file := filepath.Join(u.t.TempDir(), "goal.zip")
	u.pawl(0, "ledger", "export", id, "--out", file)
	bundle, err := audit.Open(file)
	require.NoError(u.t, err)
	defer bundle.Close()

	records, err := bundle.Records(u.t.Context(), id)
	require.NoError(u.t, err)
	recorded, err := recording.FromLog(u.t.Context(), bundle.Blobs, records)
	require.NoError(u.t, err)
	recorded.Name = c.recordedName()
	recorded.Want = c.want
	return recorded
}

// machinePath matches the folders of an absolute path in a tool's output, and leaves the file's name.
var machinePath = regexp.MustCompile(`(^|[\s"'(=:\[]|\\n|\\t|file://)` +
	`/(?:tmp|root|home|Users|work|var|opt|usr|private)/(?:[^\s"'\\:()/]+/)*`)

// storeRecording stores the cases that were judged just now. The corpus's other cases keep the evidence that they had.
func storeRecording(t *testing.T, corpus string, candidates []candidate, fresh []recording.Case) {
	t.Helper()
	file := filepath.Join("..", "..", "services", "scorer", "gate", "testdata", "corpus", corpus+".jsonl")
	stored, err := recording.Read(file)
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(t, err)
	}
	latest := map[string]recording.Case{}
	for _, c := range slices.Concat(stored, fresh) {
		latest[c.Name] = c
	}
	var cases []recording.Case
	for _, candidate := range candidates {
		if c, isRecorded := latest[candidate.recordedName()]; isRecorded {
			cases = append(cases, c)
		}
	}
	scrub := func(text string) string { return machinePath.ReplaceAllString(text, "$1/…/") }
	require.NoError(t, recording.Write(file, cases, scrub))
}

func (c candidate) recordedName() string { return c.kind + "/" + c.name }
