package gate_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/domains/coding"
	"github.com/pawl-dev/pawl/domains/coding/golang"
	"github.com/pawl-dev/pawl/domains/coding/python"
	"github.com/pawl-dev/pawl/domains/coding/rust"
	"github.com/pawl-dev/pawl/domains/coding/typescript"
	"github.com/pawl-dev/pawl/internal/testkit/recording"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/services/scorer/gate"
)

var update = flag.Bool("update", false, "write the decisions in testdata/corpus again")

// The gate judges the evidence that real toolchains gave for every case of the corpus in eval.
// Each decision must be the one that the corpus wants, and must read as in the text file beside the evidence.
func TestTheRecordedCorpus(t *testing.T) {
	code, err := coding.New(golang.Language(), python.Language(), rust.Language(), typescript.Language())
	require.NoError(t, err)
	files, err := filepath.Glob(filepath.Join("testdata", "corpus", "*.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, files)

	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			cases, err := recording.Read(file)
			require.NoError(t, err)
			var got strings.Builder
			for _, recorded := range cases {
				decision, err := judgeRecorded(t, code, recorded)
				assert.Contains(t, labels(decision, err), recorded.Want, recorded.Name)
				fmt.Fprintf(&got, "== %s\n%s\n", recorded.Name, describe(decision, err))
			}
			golden := strings.TrimSuffix(file, ".jsonl") + ".txt"
			if *update {
				require.NoError(t, os.WriteFile(golden, []byte(got.String()), 0o644))
			}
			want, err := os.ReadFile(golden)
			require.NoError(t, err)
			assert.Equal(t, string(want), got.String(), "If the change is meant, run this test with -update.")
		})
	}
}

// judgeRecorded measures the base, and then judges the candidate.
func judgeRecorded(t *testing.T, d domain.Domain, recorded recording.Case) (contracts.Decision, error) {
	t.Helper()
	put := gate.Case{Goal: gate.Goal{Spec: recorded.Spec, Domain: d}, Evidence: recorded.Evidence}
	judge := func(purpose contracts.Purpose, tree contracts.Snapshot) (gate.Ruling, error) {
		put.Purpose = purpose
		put.Candidate = tree
		ruling, err := gate.Judge(put)
		require.Empty(t, ruling.Needs, "%s: the gate wants evidence that was not recorded. Run make record-gate.", recorded.Name)
		return ruling, err
	}
	base, err := judge(contracts.ForBaseline, recording.Base)
	if err != nil || base.Decision.Outcome == contracts.NoChange {
		return base.Decision, err
	}
	put.Standing = *base.Standing
	candidate, err := judge(contracts.ForGate, recording.Candidate)
	return candidate.Decision, err
}

// labels returns the outcome that a decision comes to for a patch, and the kinds of its vetoes.
func labels(decision contracts.Decision, err error) []string {
	outcome := decision.Outcome
	switch {
	case err != nil:
		outcome = contracts.Errored
	case decision.Verdict == contracts.Descent:
		outcome = contracts.Partial
	case outcome == "":
		outcome = contracts.Rejected
	}
	found := []string{string(outcome)}
	for _, veto := range decision.Vetoes {
		found = append(found, string(veto.Kind))
	}
	return found
}

// describe writes down all that a decision rests on, with one fact on each line.
func describe(decision contracts.Decision, err error) string {
	var text strings.Builder
	say := func(label string, facts ...string) {
		for _, fact := range facts {
			fmt.Fprintf(&text, "%s: %s\n", label, strings.ReplaceAll(fact, "\n", " "))
		}
	}
	if failure, failed := errors.AsType[*contracts.Failure](err); failed {
		say("error", failure.Message)
		return text.String()
	}
	say(labels(decision, nil)[0], fmt.Sprintf("%s, with energy %g and %d targets", decision.Verdict, decision.Energy, decision.Targets))
	if decision.Why != "" {
		say("why", decision.Why)
	}
	for _, veto := range decision.Vetoes {
		say("veto", fmt.Sprintf("%s: %s: %s", veto.Kind, veto.Subject, veto.Detail))
	}
	for _, obstacle := range decision.Obstacles {
		say("obstacle", obstacle.Class+": "+obstacle.Subject)
	}
	say("flaky", decision.Flaky...)
	if account := decision.Account; account != nil {
		say("fixed", account.Fixed...)
		say("witness", account.Witnesses...)
		say("waiver", account.Waivers...)
		say("tolerated", account.Tolerated...)
		say("unconfirmed", account.Unconfirmed...)
		say("unmeasured", account.UnmeasuredLines()...)
		say("note", account.Notes...)
	}
	return text.String()
}
