package main

import (
	"archive/zip"
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/audit"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// requireCollection removes every goal that has ended.
func requireCollection(t *testing.T, u, admin *user, r contracts.Result) {
	t.Helper()
	assert.Empty(t, decode[goals.Collected](admin.pawl(0, "ledger", "gc", "--json")).Goals, "they are within the default retention")
	assert.Contains(t, decode[goals.Collected](admin.pawl(0, "ledger", "gc", "--json", "--retention=0s", "--dry-run")).Goals, r.ID)
	assert.Contains(t, u.pawl(0, "diff", r.ID).stdout.String(), "total >= free")

	collected := decode[goals.Collected](admin.pawl(0, "ledger", "gc", "--json", "--retention=0s"))
	assert.Contains(t, collected.Goals, r.ID)
	assert.Positive(t, collected.Blobs)
	tombstone := u.pawl(0, "show", "--json", r.ID).result()
	assert.Equal(t, r.Outcome, tombstone.Outcome)
	assert.Equal(t, r.Signature, tombstone.Signature)
	assert.Empty(t, tombstone.Goal)
	assert.False(t, tombstone.Removed.IsZero())
	u.pawl(0, "ledger", "verify", "--key", r.Signature.Key)
	u.pawl(0, "ledger", "replay")
	assert.Empty(t, decode[goals.Collected](admin.pawl(0, "ledger", "gc", "--json", "--retention=0s")).Goals)
}

func TestALocalLedgerIsRebuiltAndCollected(t *testing.T) {
	u := newUser(t, quickCart(t))
	r := u.pawl(0, "run", "--json", "--agent", mender, "mend it").result()
	waiting := u.ask(fakemodel.Start(t, rightEdit, fakemodel.Call("ask_user", "question", "May I?"), submit)).exits(4).result()
	assert.Equal(t, r.Signature.Key+"\n", u.pawl(0, "ledger", "key").stdout.String())
	require.NoError(t, os.Remove(filepath.Join(u.state(), "ledger.db")))
	assert.Equal(t, []contracts.Result{waiting, r}, decode[[]contracts.Result](u.pawl(0, "list", "--json")))
	assert.Contains(t, u.pawl(4, "watch", waiting.ID).stderr.String(), "Waiting for a person")

	requireCollection(t, u, u, r)
	assert.NoFileExists(t, filepath.Join(u.state(), "blobs", r.Spec.Hex()[:2], r.Spec.Hex()[2:]))
	require.NoError(t, os.Remove(filepath.Join(u.state(), "ledger.db")))
	assert.False(t, u.pawl(0, "show", "--json", r.ID).result().Removed.IsZero())
	answered := u.with("XDG_CACHE_HOME="+t.TempDir()).pawl(0, "answer", "--json", waiting.ID, "yes").result()
	assert.Equal(t, contracts.Verified, answered.Outcome, "an open goal keeps its blobs")
}

func unzipped(t *testing.T, name string) fixture.Files {
	t.Helper()
	archive, err := zip.OpenReader(name)
	require.NoError(t, err)
	defer archive.Close()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, archive))
	return fixture.Read(t, dir)
}

func zipped(t *testing.T, files fixture.Files) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	require.NoError(t, errors.Join(archive.AddFS(os.DirFS(fixture.Dir(t, files))), archive.Close()))
	return filepath.Join(fixture.Dir(t, fixture.Files{"bundle.zip": data.String()}), "bundle.zip")
}

func TestABundleVerifiesOfflineUnlessItWasTouched(t *testing.T) {
	u := newUser(t, quickCart(t))
	hidden := fixture.Dir(t, fixture.Files{"check.sh": "grep 'total >= ' cart.go"})
	r := u.ask(fakemodel.Start(t, submit, rightEdit, submit), "--hidden", hidden, "--accept", "sh check.sh").exits(0).result()
	bundle := filepath.Join(u.home, "bundle.zip")
	log := "goals/" + r.ID + ".jsonl"
	u.pawl(0, "ledger", "export", "--out", bundle)
	replayed := decode[audit.Replayed](u.pawl(0, "ledger", "replay", "--json"))
	assert.Equal(t, audit.Replayed{Goals: 1, Decisions: 3, Faults: []string{}}, replayed)
	require.NoError(t, os.RemoveAll(u.state()))
	u.pawl(0, "ledger", "verify", bundle, "--key", r.Signature.Key)
	u.pawl(0, "ledger", "replay", bundle)

	files := unzipped(t, bundle)
	var spec contracts.Spec
	require.NoError(t, json.Unmarshal([]byte(files["blobs/"+r.Spec.Hex()]), &spec))
	assert.NotContains(t, files, "blobs/"+spec.Hidden.Packs[0].Hex())
	lines := strings.SplitAfter(files[log], "\n")
	last := len(lines) - 2
	allButLast := strings.Join(lines[:last], "")
	forged := forge(t, files, r, `"verdict":"no_descent"`, `"verdict":"vetoed"`)
	for want, changes := range map[string]fixture.Files{
		"does not carry the hash":        {log: strings.Replace(files[log], "make the tests pass", "make the tests fail", 1)},
		"stands where record 2 belongs":  {log: lines[0] + lines[2] + lines[1] + strings.Join(lines[3:], "")},
		"cut short":                      {log: allButLast},
		"is not the one that was signed": {log: allButLast + strings.Replace(lines[last], `"model_calls":3`, `"model_calls":1`, 1)},
		"is corrupt":                     {"blobs/" + r.Spec.Hex(): "{}"},
		"not a trusted key":              forged,
	} {
		assert.Contains(t, u.pawl(1, "ledger", "verify", "--key", r.Signature.Key, zipped(t, files.With(changes))).stdout.String(), want)
	}
	faults := u.pawl(1, "ledger", "replay", zipped(t, files.With(forged))).stdout.String()
	assert.Regexp(t, `the log has \(vetoed.*the evidence gives \(no_descent`, faults)
}

// forge returns a log and a manifest with some text replaced, chained anew and signed with another key.
func forge(t *testing.T, files fixture.Files, r contracts.Result, old, replacement string) fixture.Files {
	t.Helper()
	var head journal.Head
	name := "goals/" + r.ID + ".jsonl"
	log := ""
	for line := range strings.Lines(strings.ReplaceAll(files[name], old, replacement)) {
		record, errParse := journal.Parse([]byte(line))
		record, errSeal := head.Seal(r.ID, record.Time, record.Events)
		record, errSign := journal.Sign(record, ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
		require.NoError(t, errors.Join(errParse, errSeal, errSign))
		head = record.Head()
		log = log + string(record.Bytes) + "\n"
	}
	return fixture.Files{name: log, "manifest.json": strings.Replace(files["manifest.json"], string(r.Head), string(head.Digest), 1)}
}
