package stack_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pawl-dev/pawl/domains/coding"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/services/planner/core"
	"github.com/pawl-dev/pawl/services/scorer/gate"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// A toy project is a string with four letters for each of its three units. The
// first says how the unit builds, and the others how its tests end.
const (
	units, perUnit = 3, 4
	builds         = "....slL" // cleanly, with a syntax error, with one lint finding, with two
	ends           = "pppffs-" // passed, failed, skipped, deleted
)

func letter(t *rapid.T, at int) byte {
	if at%perUnit == 0 {
		return rapid.SampledFrom([]byte(builds)).Draw(t, "build")
	}
	return rapid.SampledFrom([]byte(ends)).Draw(t, "test")
}

func measureToy(base string, m contracts.Measurement) (e contracts.Evidence) {
	if m.Check == nil {
		e.Diff = new(contracts.Diff)
	}
	for u := range units {
		id := fmt.Sprint("u", u)
		state := m.Snapshot.Tree[u*perUnit:][:perUnit]
		if m.Check == nil {
			if state != base[u*perUnit:][:perUnit] {
				e.Diff.Changes = append(e.Diff.Changes, contracts.Change{Path: id})
			}
			continue
		}
		unit := contracts.Unit{ID: id, Files: []string{id}}
		for i, class := range map[byte][]string{'s': {"syntax"}, 'l': {"lint"}, 'L': {"lint", "lint"}}[state[0]] {
			e.Diagnostics = append(e.Diagnostics, contracts.Diagnostic{Class: class, Unit: id, Path: id, Message: fmt.Sprint(i)})
		}
		if state[0] == 's' {
			unit.BlockedAt = 1
		}
		for i, end := range state[1:] {
			status := map[rune]contracts.Status{'p': contracts.Passed, 'f': contracts.Failed, 's': contracts.Skipped}[end]
			if unit.BlockedAt > 0 {
				status = contracts.Blocked
			}
			if end != '-' {
				e.Tests = append(e.Tests, contracts.Test{ID: fmt.Sprint(id, ".t", i), Unit: id, Path: id, Status: status})
			}
		}
		e.Units = append(e.Units, unit)
	}
	return e
}

// toyRun drives the real planner and the real gate with a model that edits at random.
type toyRun struct {
	t        *rapid.T
	spec     contracts.Spec
	state    core.State
	blobs    map[contracts.Digest][]byte
	verdicts []contracts.Verdict
}

func (r *toyRun) put(document any) contracts.Digest {
	data, err := json.Marshal(document)
	require.NoError(r.t, err)
	r.blobs[contracts.DigestOf(data)] = data
	return contracts.DigestOf(data)
}

func load[T any](r *toyRun, digest contracts.Digest) (document T) {
	if digest != "" {
		require.NoError(r.t, json.Unmarshal(r.blobs[digest], &document))
	}
	return document
}

func (r *toyRun) take(in core.Input) {
	in.Now = time.Unix(1, 0)
	for _, e := range core.Decide(r.state, in) {
		r.state = core.Apply(r.state, e, in.Now)
	}
}

func (r *toyRun) answer(request core.Request) *core.Answer {
	a := &core.Answer{Request: request.Request}
	switch {
	case request.Prompt != nil:
		a.Thought = &contracts.Thought{Calls: []contracts.Intent{{ID: "a", Tool: "edit"}, {ID: "b", Tool: contracts.ToolSubmit}}}
	case request.Action != nil:
		a.Effect = &contracts.Effect{Draft: r.edit(request.Action.Draft)}
	case request.Measurement != nil:
		a.Reading = &contracts.Reading{Evidence: r.put(measureToy(r.spec.Workspace.Snapshot.Tree, *request.Measurement))}
	default:
		a.Ruling, a.Failure = r.score(*request.Case)
	}
	return a
}

// edit mostly repairs one thing, so that goals get far.
func (r *toyRun) edit(draft contracts.Snapshot) contracts.Snapshot {
	tree := []byte(draft.Tree)
	at := rapid.IntRange(0, len(tree)-1).Draw(r.t, "at")
	if wrong := strings.IndexAny(draft.Tree[at:]+draft.Tree[:at], "slLf-"); wrong >= 0 && rapid.IntRange(0, 4).Draw(r.t, "care") > 0 {
		at = (at + wrong) % len(tree)
		tree[at] = ".ppp"[at%perUnit]
	} else {
		tree[at] = letter(r.t, at)
	}
	return contracts.Snapshot{Tree: string(tree)}
}

func (r *toyRun) score(put contracts.Case) (*contracts.Ruling, *contracts.Failure) {
	c := gate.Case{
		Goal:    gate.Goal{Spec: r.spec, Domain: domain.Domain{Direct: func(contracts.Residual) string { return "mend it" }}},
		Purpose: put.Purpose, Candidate: put.Candidate,
		Standing: load[survey.Standing](r, put.Standing), Evidence: map[string]contracts.Evidence{},
	}
	for key, digest := range put.Evidence {
		c.Evidence[key] = load[contracts.Evidence](r, digest)
	}
	judged, err := gate.Judge(c)
	if err != nil {
		return nil, contracts.Fail(contracts.ReasonEnvironment, err)
	}
	if len(judged.Needs) > 0 {
		return &contracts.Ruling{Needs: judged.Needs}, nil
	}
	if put.Purpose == contracts.ForGate {
		r.verdicts = append(r.verdicts, judged.Decision.Verdict)
	}
	if judged.Standing != nil {
		judged.Decision.Standing = r.put(judged.Standing)
	}
	return &contracts.Ruling{Decision: &judged.Decision}, nil
}

func TestTheRatchetTurnsOneWay(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "20260101"))
	require.NoError(t, flag.Set("rapid.checks", "200"))
	code, err := coding.New()
	require.NoError(t, err)
	outcomes := map[contracts.Outcome]int{}
	rapid.Check(t, func(t *rapid.T) {
		base := contracts.Snapshot{}
		for at := range units * perUnit {
			base.Tree += string(letter(t, at))
		}
		r := &toyRun{t: t, blobs: map[contracts.Digest][]byte{}, spec: contracts.Spec{
			Energy: code.Energy, Workspace: contracts.Workspace{Snapshot: &base},
			Checks: []contracts.Check{{ID: "test", Required: true, Tests: true, FailureClass: "runtime", TestClass: "test_failure"}},
		}}
		r.take(core.Input{Open: &contracts.Opened{
			ID: "toy", Workspace: r.spec.Workspace, Actuators: []contracts.Actuator{contracts.Model}, Rejections: code.Energy.Budget,
			Limits: contracts.Limits{MaxTurns: math.MaxInt, MaxTokens: math.MaxInt64, Timeout: contracts.Duration(time.Hour)},
		}})
		for !r.state.Ended() {
			pending := core.Pending(r.state)
			require.NotEmpty(t, pending, "an open goal always waits for something")
			r.take(core.Input{Answer: r.answer(rapid.SampledFrom(pending).Draw(t, "next"))})
		}

		result := r.state.Result
		outcomes[result.Outcome]++
		require.IsNonIncreasing(t, result.Energy.Curve, "accepted energy never rises")
		require.LessOrEqual(t, len(r.verdicts), int(result.Energy.Before/code.Energy.Rho)+code.Energy.Budget+1, "the decision bound")
		if result.Delivered == nil {
			return
		}
		for at, before := range []byte(base.Tree) {
			after := result.Delivered.Tree[at]
			reached := base.Tree[at/perUnit*perUnit] != 's'
			require.False(t, at%perUnit > 0 && reached && before == 'p' && after != 'p', "a passing test keeps passing")
			require.False(t, at%perUnit > 0 && (before == 'f' || before == 'p') && after == '-', "no test is deleted")
			require.False(t, result.Outcome == contracts.Verified && after == 'f', "nothing fails in a verified tree")
		}
	})
	for _, outcome := range []contracts.Outcome{contracts.Verified, contracts.Partial, contracts.Rejected} {
		require.Greater(t, outcomes[outcome], 5, "the runs reach %s: %v", outcome, outcomes)
	}
}
