// Package domaintest checks that a domain keeps the contract. It runs the domain under the
// real services, in the real sandbox:
//
//	func TestMain(m *testing.M) { domaintest.Main(m) }
//
//	func TestConformance(t *testing.T) {
//		domaintest.Run(t, New(), domaintest.Samples{Broken: broken, Mended: mended})
//	}
package domaintest

import (
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/local"
	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/catalog/declarative"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Main is the TestMain of a package that uses this one.
func Main(m *testing.M) {
	os.Exit(m.Run())
}

// Files holds a workspace's files by their paths.
type Files = map[string]string

// Samples show a domain at work.
type Samples struct {
	// Broken is a workspace whose checks fail, and Mended is the same one repaired.
	// A domain that measures files needs both.
	Broken, Mended Files
	// Request is a goal, and Plan a valid plan for it in JSON or YAML. A domain that measures no files needs both.
	Request, Plan string
	// Events are some that the domain takes, in JSON or YAML.
	Events []string
}

// Load returns the declarative domain in a folder.
func Load(t *testing.T, dir string) domain.Domain {
	t.Helper()
	d, _, err := declarative.Load(dir)
	require.NoError(t, err)
	return d
}

// Run checks that a domain keeps the contract, with a subtest for each part that it has.
func Run(t *testing.T, d domain.Domain, s Samples) {
	t.Helper()
	require.NoError(t, catalog.Catalog{Domains: []domain.Domain{d}}.Validate())
	t.Run("detect", func(t *testing.T) { detecting(t, d, s) })
	if d.Measures() {
		t.Run("measure", func(t *testing.T) { measuring(t, d, s) })
	}
	if !d.Measures() || s.Plan != "" || len(s.Events) > 0 {
		t.Run("plan", func(t *testing.T) { planning(t, d, s) })
	}
}

// detecting checks that the domain claims no empty workspace, and that it gives grounds for what it does claim.
func detecting(t *testing.T, d domain.Domain, s Samples) {
	require.False(t, d.Detect(fixture.Files{}.Tree()).Activated, "Detect claims an empty workspace")
	found := d.Detect(fixture.Files(s.Broken).Tree())
	require.Equal(t, found, d.Detect(fixture.Files(s.Broken).Tree()), "Detect gives two answers for one workspace")
	if found.Activated {
		isWellFounded := found.Confidence > 0 && found.Confidence <= 1 && len(found.Evidence) > 0
		require.True(t, isWellFounded, "a claim needs evidence, and a confidence above 0 and at most 1: %+v", found)
	}
}

// measuring checks that Broken fails in the same way each time, and that the gate takes the way to Mended and refuses the way back.
func measuring(t *testing.T, d domain.Domain, s Samples) {
	require.NotEmpty(t, s.Broken, "Samples.Broken is needed")
	require.NotEmpty(t, s.Mended, "Samples.Mended is needed")
	// No fixer may mend Broken, and no person is there to confirm a result.
	d.Fix = nil
	d.Completion = ""
	wrong := Measure(t, d, s.Broken)
	require.Equal(t, contracts.Rejected, wrong.Outcome, "the checks must fail on Broken. %s", wrong.Detail)
	require.NotEmpty(t, wrong.Certificate.Directions,
		"there is no direction for what is wrong with Broken, so no model would get a second try")
	require.Equal(t, wrong.Certificate.Residuals, Measure(t, d, s.Broken).Certificate.Residuals, "two measurements of Broken disagree")

	mended := Gate(t, d, s.Broken, s.Mended)
	require.Equal(t, contracts.Verified, mended.Outcome, "the gate must verify Mended. %s", mended.Detail)
	require.Less(t, mended.Energy.After, mended.Energy.Before)
	require.Equal(t, contracts.Rejected, Gate(t, d, s.Mended, s.Broken).Outcome, "the gate must reject the way back from Mended to Broken")
}

// planning checks that the domain takes its own Plan and Events, and that its validator and its reconciler are pure.
func planning(t *testing.T, d domain.Domain, s Samples) {
	require.NotEmpty(t, s.Plan, "Samples.Plan is needed")
	spec := contracts.Spec{Goal: s.Request, Domain: d.Ref(), Models: map[contracts.Duty][]contracts.Endpoint{contracts.Acting: {{}}}}
	rules := plan.Rules{Spec: spec, Domain: d}
	world := contracts.World{Domain: d.Ref()}
	proposal, err := rules.First(document(t, s.Plan), world)
	require.NoError(t, err, "the validator and the reconciler must take Plan")
	for _, text := range s.Events {
		observation, err := rules.Observe(document(t, text), time.Unix(0, 0).UTC())
		require.NoError(t, err)
		world.Observations = append(world.Observations, observation)
	}
	before := contracts.JSONOf([]any{proposal, world})
	first, err := rules.Adopt(proposal, world)
	require.NoError(t, err, "the reconciler must take Plan after the Events too")
	require.Equal(t, before, contracts.JSONOf([]any{proposal, world}), "Validate or Reconcile changes what it is given")
	again, _ := rules.Adopt(proposal, world)
	require.Equal(t, first, again, "Reconcile gives two answers for one plan")
}

// document returns some JSON or YAML as JSON.
func document(t *testing.T, text string) contracts.JSON {
	t.Helper()
	var value any
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	return contracts.JSONOf(value)
}

// Measure returns the result of a goal with no model. If anything is wrong, its certificate says what.
func Measure(t *testing.T, d domain.Domain, files Files) contracts.Result {
	t.Helper()
	return run(t, d, files, "")
}

// Gate returns the result of judging the change from one workspace to another, as pawl gate does.
func Gate(t *testing.T, d domain.Domain, from, to Files) contracts.Result {
	t.Helper()
	return run(t, d, from, fixture.Patch(t, from, to))
}

func run(t *testing.T, d domain.Domain, files Files, patch string) contracts.Result {
	t.Helper()
	s := stack.Stack{
		Catalog: catalog.Catalog{Domains: []domain.Domain{d}},
		Dirs:    config.Dirs{Home: t.TempDir(), Cache: t.TempDir()},
	}
	c, err := local.Open(t.Context(), s, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	submission := contracts.Submission{ID: "sample", Goal: "make the checks pass", Options: contracts.Options{Domain: d.ID}}
	submission.Workspace, err = c.Snapshots.Capture(t.Context(), fixture.Dir(t, files), snapshot.Selection{})
	require.NoError(t, err)
	if patch != "" {
		submission.Patch, err = c.Blobs.Put(t.Context(), []byte(patch))
		require.NoError(t, err)
	}
	_, err = c.Submit(t.Context(), submission)
	require.NoError(t, err)
	result, err := c.Attend(t.Context(), submission.ID, goals.Attention{})
	require.NoError(t, err)
	return result
}
