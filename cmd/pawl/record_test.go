package main

import (
	"flag"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/audit"
	"github.com/pawl-dev/pawl/internal/testkit/recording"
)

var record = flag.Bool("eval.record", false, "store the evidence of the whole corpus for the gate's own tests")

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
	recorded.Name = c.kind + "/" + c.name
	recorded.Want = c.want
	return recorded
}

// machinePath matches the folders of an absolute path in a tool's output, and leaves the file's name.
var machinePath = regexp.MustCompile(`(^|[\s"'(=:\[]|\\n|\\t|file://)` +
	`/(?:tmp|root|home|Users|work|var|opt|usr|private)/(?:[^\s"'\\:()/]+/)*`)

func storeRecording(t *testing.T, corpus string, cases []recording.Case) {
	t.Helper()
	scrub := func(text string) string { return machinePath.ReplaceAllString(text, "$1/…/") }
	file := filepath.Join("..", "..", "services", "scorer", "gate", "testdata", "corpus", corpus+".jsonl")
	require.NoError(t, recording.Write(file, cases, scrub))
}
