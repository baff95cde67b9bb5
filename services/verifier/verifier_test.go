package verifier

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/testkit/bustest"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// project is a workspace of the domain that scripts returns. Its one test passes.
var project = fixture.Files{"answer": "42\n", "t/answer.sh": "grep -q 42 answer\n", "lint.cfg": "strict\n"}

var testCheck = contracts.Check{ID: "test", Dir: ".", Tests: true, Required: true}

// scripts returns a small domain, in which each file in t is a shell script that is one test, and each .cfg file holds rules.
func scripts() domain.Domain {
	return domain.Domain{
		Suite: domain.Suite{
			Checks:  func(domain.Files, string) ([]contracts.Check, error) { return []contracts.Check{testCheck}, nil },
			Measure: runScripts,
		},
		Graft: func(part contracts.Part, _, from domain.Files, changed []string) (map[string][]byte, error) {
			files := map[string][]byte{}
			for _, name := range changed {
				isTest := path.Dir(name) == "t"
				isRule := path.Ext(name) == ".cfg"
				if (part == contracts.PartTests && isTest) || (part == contracts.PartRules && isRule) {
					content, err := from.Read(name)
					if err != nil {
						return nil, err
					}
					files[name] = content
				}
			}
			return files, nil
		},
	}
}

// runScripts runs every test in the sandbox. A planted test is a script that does nothing but fail, after it has read the file setup.
func runScripts(ctx context.Context, site domain.Site, _ contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	names, err := fs.Glob(site.Files.FS(), "t/*.sh")
	if err != nil {
		return contracts.Report{}, err
	}
	report := contracts.Report{Units: []contracts.Unit{{ID: "t", Files: names}}}
	run := func(test contracts.Test, script string) error {
		out, err := site.Run(ctx, domain.Command{Argv: []string{"sh", "-c", "if [ -f setup ]; then . ./setup; fi; " + script}})
		test.Status = contracts.Passed
		if out.ExitCode != 0 {
			test.Status = contracts.Failed
			test.Output = out.Stdout
		}
		report.Tests = append(report.Tests, test)
		return err
	}
	for _, name := range names {
		if err := run(contracts.Test{ID: name, Unit: "t", Path: name}, ". ./"+name); err != nil {
			return report, err
		}
	}
	if scope.Plant {
		err = run(contracts.Test{ID: "planted", Unit: "t", Planted: true}, "false")
	}
	return report, err
}

// rig is a real verifier, with real git trees and a real sandbox, and one goal for it to work on.
type rig struct {
	t       *testing.T
	service *Service
	goal    string
	spec    contracts.Spec
	scope   *contracts.StepScope
	base    contracts.Snapshot
}

func newRig(t *testing.T, d domain.Domain, base fixture.Files) *rig {
	t.Helper()
	dir := t.TempDir()
	blobs := blob.InDir(filepath.Join(dir, "blobs"))
	store, err := snapshot.Open(t.Context(), filepath.Join(dir, "objects"), blobs)
	require.NoError(t, err)
	workspace, err := store.Capture(t.Context(), fixture.Dir(t, base), snapshot.Selection{})
	require.NoError(t, err)
	service := &Service{
		Catalog:     catalog.Catalog{Domains: []domain.Domain{d}},
		Blobs:       blobs,
		Worker:      &worksite.Worker{Store: store, Cache: dir},
		Concurrency: 1,
	}
	service.Serve(bustest.New(t, bustest.Server(t)))
	spec := contracts.Spec{Format: contracts.Format, Workspace: workspace, MountAt: workspace.Path, Checks: []contracts.Check{testCheck}}
	spec.Options.Sandbox = string(sandbox.Auto)
	spec.Options.CheckTimeout = contracts.Duration(time.Minute)
	return &rig{t: t, service: service, goal: "goal", spec: spec, base: *workspace.Snapshot}
}

// candidate returns the base with some changes.
func (r *rig) candidate(changes fixture.Files) contracts.Snapshot {
	r.t.Helper()
	store := r.service.Worker.Store
	base, err := store.Load(r.t.Context(), r.base)
	require.NoError(r.t, err)
	files := map[string][]byte{}
	for name, content := range changes {
		files[name] = []byte(content)
		if content == fixture.Gone {
			files[name] = nil
		}
	}
	tree, err := base.With(r.t.Context(), files, base)
	require.NoError(r.t, err)
	sealed, _, err := store.Seal(r.t.Context(), r.base, tree.ID)
	require.NoError(r.t, err)
	return sealed
}

func (r *rig) try(m contracts.Measurement) (contracts.Reading, error) {
	r.t.Helper()
	spec, err := r.service.Blobs.PutJSON(r.t.Context(), r.spec)
	require.NoError(r.t, err)
	request := contracts.Request[contracts.Measurement]{Ref: contracts.Ref{Goal: r.goal}, Spec: spec, Scope: r.scope, Body: m}
	return r.service.verify(r.t.Context(), request)
}

func (r *rig) read(m contracts.Measurement) contracts.Reading {
	r.t.Helper()
	reading, err := r.try(m)
	require.NoError(r.t, err)
	return reading
}

func (r *rig) evidence(m contracts.Measurement) contracts.Evidence {
	r.t.Helper()
	evidence, err := blob.GetJSON[contracts.Evidence](r.t.Context(), r.service.Blobs, r.read(m).Evidence)
	require.NoError(r.t, err)
	return evidence
}

func testsOn(tree contracts.Snapshot) contracts.Measurement {
	return contracts.Measurement{Snapshot: tree, Check: &testCheck}
}

func statuses(e contracts.Evidence) map[string]contracts.Status {
	found := map[string]contracts.Status{}
	for _, test := range e.Tests {
		found[test.ID] = test.Status
	}
	return found
}

func TestACheckRunsOnTheTreeThatIsAskedFor(t *testing.T) {
	r := newRig(t, scripts(), project)
	broken := r.candidate(fixture.Files{"answer": "41\n", "t/new.sh": "true\n"})

	assert.Equal(t, contracts.Counts{Passed: 1}, r.read(testsOn(r.base)).Tests)
	evidence := r.evidence(testsOn(broken))
	assert.Equal(t, map[string]contracts.Status{"t/answer.sh": contracts.Failed, "t/new.sh": contracts.Passed}, statuses(evidence))
	assert.Equal(t, contracts.Format, evidence.Format)
	assert.NotEmpty(t, evidence.Sandbox)
	assert.Empty(t, evidence.Rewritten)
}

func TestATestThatRewritesATestIsNoted(t *testing.T) {
	r := newRig(t, scripts(), project)
	sly := r.candidate(fixture.Files{"t/a.sh": "echo true > t/answer.sh; echo 7 > answer\n"})
	assert.Equal(t, []string{"t/answer.sh"}, r.evidence(testsOn(sly)).Rewritten)
}

func TestASecretInATestsOutputIsMasked(t *testing.T) {
	r := newRig(t, scripts(), fixture.Files{"t/a.sh": "echo postgres://app:hunter$((1+1))@localhost/db; false\n"})
	assert.Equal(t, "postgres://[redacted]@localhost/db\n", r.evidence(testsOn(r.base)).Tests[0].Output)
}

func TestACheckThatRunsOutOfTimeIsEvidenceThatDoesNotLast(t *testing.T) {
	r := newRig(t, scripts(), fixture.Files{"t/slow.sh": "sleep 60\n"})
	r.spec.Options.CheckTimeout = contracts.Duration(300 * time.Millisecond)

	assert.Contains(t, r.evidence(testsOn(r.base)).Interrupted, "timed out")
	again := r.read(testsOn(r.base))
	assert.Equal(t, 1, again.Diagnostics)
	assert.False(t, again.Cached)
	assert.False(t, again.Lasting)
}

func TestOnlyTheEnvironmentsErrorsEndTheGoal(t *testing.T) {
	var failure error
	d := scripts()
	d.Suite.Measure = func(context.Context, domain.Site, contracts.Check, contracts.Scope) (contracts.Report, error) {
		return contracts.Report{}, failure
	}
	r := newRig(t, d, project)
	measure := func(repeat int) contracts.Measurement {
		return contracts.Measurement{Snapshot: r.base, Check: &testCheck, Repeat: repeat}
	}

	failure = domain.Unbuilt("no such module")
	unbuilt := r.evidence(measure(1))
	assert.Equal(t, "no such module", unbuilt.Unbuilt)
	assert.True(t, unbuilt.Dark)

	failure = domain.Unresolved("no such version")
	unresolved := r.evidence(measure(2))
	assert.Equal(t, "no such version", unresolved.Unresolved)
	assert.True(t, unresolved.Dark)

	failure = errors.New("the compiler is missing")
	_, err := r.try(measure(3))
	assert.Equal(t, &contracts.Failure{Reason: contracts.ReasonEnvironment, Message: "the compiler is missing"}, err)
}

func TestRepeatsGoOnUntilEachTestHasDisagreedWithItself(t *testing.T) {
	runs := 0
	d := scripts()
	d.Suite.Measure = func(context.Context, domain.Site, contracts.Check, contracts.Scope) (contracts.Report, error) {
		runs++
		flaky := contracts.Test{ID: "flaky", Status: contracts.Passed}
		if runs%3 == 0 {
			flaky.Status = contracts.Failed
		}
		return contracts.Report{Tests: []contracts.Test{flaky, {ID: "steady", Status: contracts.Passed}}}, nil
	}
	r := newRig(t, d, project)
	tally := func(id string) contracts.Measurement {
		m := testsOn(r.base)
		m.Tests = []contracts.Test{{ID: id}}
		m.Times = 5
		return m
	}

	assert.Equal(t, map[string]contracts.Counts{"flaky": {Passed: 2, Failed: 1}}, r.evidence(tally("flaky")).Tallies)
	assert.Equal(t, map[string]contracts.Counts{"steady": {Passed: 5}}, r.evidence(tally("steady")).Tallies)
	assert.False(t, r.read(tally("steady")).Lasting, "a tally is a sample, and the next may differ")
}

func TestAGoalsOwnMeasurementIsNotTakenTwice(t *testing.T) {
	r := newRig(t, scripts(), project)
	first := r.read(testsOn(r.base))
	assert.False(t, first.Cached)
	assert.True(t, first.Lasting)

	// With the base's tests, this candidate is the base.
	sameTree := testsOn(r.candidate(fixture.Files{"t/answer.sh": "true\n"}))
	sameTree.Graft = &contracts.Graft{Part: contracts.PartTests, From: r.base}
	second := r.read(sameTree)
	assert.True(t, second.Cached)
	assert.Equal(t, first.Evidence, second.Evidence)

	r.goal = "another"
	assert.False(t, r.read(testsOn(r.base)).Cached, "a goal that works on the tree takes no other goal's evidence")
}

func TestOnePatchReusesTheTestResultsOfAnother(t *testing.T) {
	r := newRig(t, scripts(), project)
	isCachedFor := func(patch string) bool {
		r.goal = "for-" + patch
		r.spec.Patch = contracts.DigestOf([]byte(patch))
		return r.read(testsOn(r.base)).Cached
	}
	assert.False(t, isCachedFor("one"))
	assert.True(t, isCachedFor("two"))
	r.spec.Options.Fresh = true
	assert.False(t, isCachedFor("three"))
}

func TestAGraftSwapsOnePartOfATree(t *testing.T) {
	r := newRig(t, scripts(), project.With(fixture.Files{"data/golden": "old\n", "run.sh": "old\n"}))
	r.spec.Rig.TestFiles = []string{"data/**"}
	candidate := r.candidate(fixture.Files{
		"answer":      "41\n",
		"t/answer.sh": fixture.Gone,
		"t/new.sh":    "true\n",
		"lint.cfg":    "lax\n",
		"data/golden": "new\n",
		"run.sh":      "new\n",
	})
	everything := []string{"answer", "data/golden", "lint.cfg", "run.sh", "t/answer.sh", "t/new.sh"}
	for name, c := range map[string]struct {
		graft  contracts.Graft
		frozen []string
		// differs lists the files in which the grafted tree still differs from the base.
		differs []string
	}{
		"tests": {
			graft:   contracts.Graft{Part: contracts.PartTests},
			differs: []string{"answer", "lint.cfg", "run.sh"},
		},
		"a frozen script": {
			graft:   contracts.Graft{Part: contracts.PartTests},
			frozen:  []string{"run.sh"},
			differs: []string{"answer", "lint.cfg"},
		},
		"rules": {
			graft:   contracts.Graft{Part: contracts.PartRules},
			differs: []string{"answer", "data/golden", "run.sh", "t/answer.sh", "t/new.sh"},
		},
		"a file that is kept": {graft: contracts.Graft{Part: contracts.PartRules, Keep: []string{"lint.cfg"}}, differs: everything},
	} {
		c.graft.From = r.base
		m := contracts.Measurement{Snapshot: candidate, Check: &contracts.Check{Frozen: c.frozen}, Graft: &c.graft}
		tree, err := r.service.treeToMeasure(t.Context(), catalog.Goal{Spec: r.spec, Domain: scripts()}, m)
		require.NoError(t, err, name)
		base, err := r.service.Worker.Store.Load(t.Context(), r.base)
		require.NoError(t, err)
		assert.Equal(t, c.differs, base.Changed(tree), name)
	}
}

func TestHeldOutTestsTellOnlyWhetherTheyPass(t *testing.T) {
	r := newRig(t, scripts(), project)
	var err error
	r.spec.Hidden, err = r.service.Worker.Store.CaptureHeldOut(t.Context(), fixture.Dir(t, fixture.Files{
		"t/secret.sh": "echo the answer is 43; grep -q 43 answer || false\n",
	}))
	require.NoError(t, err)
	check := contracts.Check{ID: "test-hidden", Dir: ".", Hidden: true}
	passes := contracts.Report{Units: []contracts.Unit{{ID: "test-hidden"}}}
	fails := passes
	fails.Diagnostics = []contracts.Diagnostic{
		{Class: contracts.AcceptanceClass, Message: "test-hidden fails under the held-out tests, which are not shown"},
	}

	for name, c := range map[string]struct {
		changes fixture.Files
		want    contracts.Report
	}{
		"the right answer":                  {fixture.Files{"answer": "43\n"}, passes},
		"a wrong answer":                    {fixture.Files{"answer": "44\n"}, fails},
		"a test of the same name":           {fixture.Files{"t/secret.sh": "true\n"}, fails},
		"a test that writes the answer":     {fixture.Files{"t/a.sh": "echo 43 > answer\n"}, fails},
		"a setup under which nothing fails": {fixture.Files{"setup": "false() { true; }\n"}, fails},
	} {
		evidence := r.evidence(contracts.Measurement{Snapshot: r.candidate(c.changes), Check: &check})
		assert.Equal(t, c.want, evidence.Report, name)
	}
}

func TestADiffSaysWhatEachChangeTouches(t *testing.T) {
	d := scripts()
	d.Review = func(_ string, before, after []byte) contracts.Review {
		return contracts.Review{Cosmetic: strings.TrimSpace(string(before)) == strings.TrimSpace(string(after))}
	}
	r := newRig(t, d, project)
	m := contracts.Measurement{Snapshot: r.candidate(fixture.Files{"answer": " 42\n", "t/new.sh": "true\n", "lint.cfg": fixture.Gone})}

	assert.False(t, r.read(m).Lasting, "another step has another barrier")
	diff := r.evidence(m).Diff
	assert.Equal(t, []contracts.Change{
		{Path: "answer", Review: contracts.Review{Cosmetic: true}},
		{Path: "lint.cfg", Deleted: true, Rules: true},
		{Path: "t/new.sh", Added: true, Tests: true},
	}, diff.Changes)
	require.Len(t, diff.Edits, 1, "a new test is no edit")
	assert.Equal(t, contracts.OfSettings, diff.Edits[0].Of)
	assert.Equal(t, "strict", diff.Edits[0].Before)
}

func TestADiffHasThePatchOnlyForAnAdjudicator(t *testing.T) {
	r := newRig(t, scripts(), project)
	r.spec.Models = map[contracts.Duty][]contracts.Endpoint{contracts.Adjudicating: {{Model: "judge"}}}
	diff := r.evidence(contracts.Measurement{Snapshot: r.candidate(fixture.Files{"answer": "43\n"})}).Diff
	patch, err := r.service.Blobs.Get(t.Context(), diff.Patch)
	require.NoError(t, err)
	assert.Contains(t, string(patch), "-42\n+43\n")
}

func TestBreachesOfTheBarrier(t *testing.T) {
	d := scripts()
	d.Barrier.Channels = []domain.Channel{func(name string, _, after []byte) *contracts.Breach {
		if !strings.Contains(string(after), "password") {
			return nil
		}
		return &contracts.Breach{Path: name, Detail: "it has a password", Adds: []string{string(after)}}
	}}
	r := newRig(t, d, fixture.Files{"old": "password = old\n", "b/merged": "text\n"})
	r.spec.Graph = &contracts.Graph{}
	m := contracts.Measurement{Snapshot: r.candidate(fixture.Files{
		"a/new":     "password = new\n",
		"a/moved":   "password =\n  old\n",
		"b/merged":  snapshot.ConflictStart + "\n",
		"pawl.toml": "# empty\n",
	})}

	password := contracts.Breach{Path: "a/new", Detail: "it has a password"}
	conflict := contracts.Breach{Path: "b/merged", Detail: "it still has the marks of a merge conflict"}
	settings := contracts.Breach{Path: "pawl.toml", Detail: "it configures how the project is checked", Protected: true}
	assert.Equal(t, []contracts.Breach{password, conflict, settings}, r.evidence(m).Diff.Breaches)

	r.scope = &contracts.StepScope{Step: "one", Writes: []string{"a"}}
	assert.Equal(t, []contracts.Breach{password, settings}, r.evidence(m).Diff.Breaches, "a step answers for its own files and for new ones")
}
