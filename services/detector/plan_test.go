package detector

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/domains/coding"
	"github.com/pawl-dev/pawl/domains/coding/golang"
	"github.com/pawl-dev/pawl/domains/research"
	"github.com/pawl-dev/pawl/domains/taskops"
	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/provider"
)

var goProject = fixture.Files{"go.mod": "module shop\n\ngo 1.24\n", "shop.go": "package shop\n"}

// newDetector returns one that serves a bus, and so trusts no submission. Its providers are never called.
func newDetector(t *testing.T) *Service {
	t.Helper()
	code, err := coding.New(golang.Language())
	require.NoError(t, err)
	blobs := blob.InDir(t.TempDir())
	store, err := snapshot.Open(t.Context(), t.TempDir(), blobs)
	require.NoError(t, err)
	return &Service{Blobs: blobs, Store: store, Catalog: catalog.Catalog{
		Domains: []domain.Domain{code, research.New(), taskops.New()},
		Providers: []provider.Provider{
			{Name: "north", BaseURL: "https://north.example/v1"},
			{Name: "south", BaseURL: "https://south.example/v1", Models: []provider.Model{{Name: "listed", Price: &contracts.Price{Input: 1}}}},
			{Name: "own", BaseURL: "http://localhost:1/v1", KeyOptional: true},
		},
	}}
}

// planFor returns the plan for some files, and a submission that is written as JSON without its goal and workspace.
func planFor(t *testing.T, s *Service, files fixture.Files, fields string) (Plan, error) {
	t.Helper()
	workspace, err := s.Store.Capture(t.Context(), fixture.Dir(t, files), snapshot.Selection{})
	require.NoError(t, err)
	submission := contracts.Submission{Goal: "mend it", Workspace: workspace}
	require.NoError(t, contracts.JSON("{"+fields+"}").Decode(&submission))
	return s.Plan(t.Context(), submission)
}

func mustPlan(t *testing.T, s *Service, files fixture.Files, fields string) contracts.Spec {
	t.Helper()
	p, err := planFor(t, s, files, fields)
	require.NoError(t, err)
	return p.Spec
}

func checkByID(spec contracts.Spec) map[string]contracts.Check {
	checks := map[string]contracts.Check{}
	for _, check := range spec.Checks {
		checks[check.ID] = check
	}
	return checks
}

func TestTheGoalBeatsTheWorkspaceAndThatTheOperator(t *testing.T) {
	s := newDetector(t)
	s.Operator.Options = contracts.Options{Ask: true, Tolerate: []string{"a"}, Limits: contracts.Limits{MaxTurns: 30, MaxTokens: 900}}
	files := goProject.With(fixture.Files{"pawl.toml": "max_turns = 20\nmax_tokens = 1000\ntolerate = ['b']\nshards = 2\n"})
	spec := mustPlan(t, s, files, `"shards": 3, "off": ["ask"]`)
	assert.Equal(t, 20, spec.Options.MaxTurns)
	assert.EqualValues(t, 900, spec.Options.MaxTokens)
	assert.Equal(t, 3, spec.Options.Shards)
	assert.Equal(t, []string{"a", "b"}, spec.Options.Tolerate)
	assert.False(t, spec.Options.Ask)
	assert.Empty(t, spec.Options.Off)
	const note = "pawl.toml can only tighten limits, so this was not taken: max_tokens: 1000 is above the operator's limit of 900."
	assert.Equal(t, []string{note}, spec.Notes)
}

func TestTheDomainFollowsFromTheFiles(t *testing.T) {
	s := newDetector(t)
	paper := fixture.Files{"paper.tex": "\\documentclass{article}\n\\begin{document}\n\\end{document}\n"}
	assert.Equal(t, "coding", mustPlan(t, s, goProject, "").Domain.ID)
	assert.Equal(t, "research", mustPlan(t, s, paper, "").Domain.ID)
}

func TestADomainThatMeasuresNoFilesGetsNone(t *testing.T) {
	s := newDetector(t)
	files := goProject.With(fixture.Files{"pawl.toml": "domain = '" + taskops.New().ID + "'\nmax_turns = 3\n"})
	spec := mustPlan(t, s, files, "")
	assert.Equal(t, snapshot.EmptyTree, spec.Workspace.Snapshot.Tree)
	assert.Equal(t, &contracts.Graph{Unmeasured: true}, spec.Graph)
	assert.Empty(t, spec.Checks)

	spec = mustPlan(t, s, files, `"accept": ["true"]`)
	assert.NotEqual(t, snapshot.EmptyTree, spec.Workspace.Snapshot.Tree, "an acceptance command needs the files")
	assert.Len(t, spec.Checks, 1)
}

func TestTheWorkspaceAdjustsTheChecks(t *testing.T) {
	const settings = "skip = ['go-fmt']\nadvisory = ['own']\n[[check]]\nid = 'own'\ncommand = 'sh check.sh'\nformat = 'exit'\n"
	files := goProject.With(fixture.Files{"pawl.toml": settings, "check.sh": "true\n"})
	checks := checkByID(mustPlan(t, newDetector(t), files, `"accept": ["sh check.sh"]`))
	assert.NotContains(t, checks, "go-fmt")
	assert.True(t, checks["go-test"].Required)
	assert.False(t, checks["own"].Required)
	assert.Equal(t, []string{"check.sh"}, checks["own"].Frozen)
	assert.True(t, checks["accept-1"].Acceptance)
	assert.Equal(t, []string{"check.sh"}, checks["accept-1"].Frozen)
}

func TestAnEmptyWorkspaceGetsAProject(t *testing.T) {
	spec := mustPlan(t, newDetector(t), fixture.Files{"notes.txt": "x"}, `"language": "go"`)
	require.NotNil(t, spec.Start)
	assert.True(t, checkByID(spec)["go-test"].Added)
}

func TestOnlyTheFirstModelsProviderGetsTheAddress(t *testing.T) {
	s := newDetector(t)
	s.Operator.Options.BaseURL = "https://proxy.example"
	spec := mustPlan(t, s, goProject, `"model": "North/large", "fallback_model": ["south/small"], "adjudicate_model": "none"`)
	assert.Equal(t, map[contracts.Duty][]contracts.Endpoint{contracts.Acting: {
		{Provider: "north", Model: "large", BaseURL: "https://proxy.example"},
		{Provider: "south", Model: "small", BaseURL: "https://south.example/v1"},
	}}, spec.Models)
	assert.Equal(t, "north/large", spec.Options.Model)
	assert.Equal(t, "go.mod\nshop.go", spec.Layout)
	assert.NotEmpty(t, spec.Prompts)
}

func TestAKnownModelHasItsPriceUnlessTheOperatorGivesAnother(t *testing.T) {
	s := newDetector(t)
	price := func() *contracts.Price {
		return mustPlan(t, s, goProject, `"model": "south/listed", "max_cost": 1`).Models[contracts.Acting][0].Price
	}
	assert.Equal(t, &contracts.Price{Input: 1}, price())
	s.Operator.Prices = map[string]contracts.Price{"south/listed": {Input: 2}}
	assert.Equal(t, &contracts.Price{Input: 2}, price())
}

func TestAGoalThatCannotStartIsToldWhy(t *testing.T) {
	s := newDetector(t)
	for _, c := range []struct{ fields, settings, why string }{
		{fields: `"goal": " "`, why: "goal: it is empty"},
		{fields: `"batch": "a b"`, why: "batch: it must be"},
		{fields: `"accept": [""]`, why: "accept: give at most 32"},
		{fields: `"push": "fix"`, why: "push: it needs a workspace with a git URL"},
		{fields: `"workspace": {"git": "https://git.example.com/a"}`, why: "is not on the operator's allow-list"},
		{fields: `"patch": "sha256:` + strings.Repeat("0", 64) + `"`, why: "patch: it is not in the blob store"},
		{fields: `"max_turns": 201`, why: "max_turns: 201 is above the operator's limit of 200"},
		{fields: `"continues": {"goal": "a b"}`, why: "continues: its goal must be an id"},
		{fields: `"continues": {"goal": "a", "summary_by": "pawl"}`, why: "continues: its summary must be by a model or an agent"},
		{fields: `"continues": {"goal": "a", "transcript": [{"blob": "x"}]}`, why: "something that is no digest"},
		{fields: `"continues": {"goal": "a", "transcript": [{"blob": "` + string(contracts.DigestOf(nil)) + `"}]}`, why: "not in the blob store"},
		{fields: `"sandbox": "none"`, why: "sandbox: only the operator may set it"},
		{fields: `"domain": "cooking"`, why: `domain: "cooking" is not one of`},
		{fields: `"sources": [{"name": "request", "text": ""}]`, why: `sources: "request" cannot name one`},
		{fields: `"input": {"request": "x"}`, why: "input: it must be an object"},
		{fields: `"plan": "single", "review": true`, why: "plan: single makes one step"},
		{fields: `"plan_file": {"steps": [{"id": "a", "after": ["b"]}]}`, why: "plan_file: it is not a valid plan"},
		{fields: `"model": "large"`, why: "is not of the form PROVIDER/NAME"},
		{fields: `"model": "own/large"`, why: "the operator has not named a server for own"},
		{fields: `"model": "north/large", "max_cost": 1`, why: "the price of north/large is unknown"},
		{settings: "model = 'north/large'", why: `"model" is not a key of this file`},
		{settings: "skip = ['lint']", why: `skip: there is no stock check "lint"`},
		{settings: "advisory = ['go-test']", why: "go-test is always required"},
		{settings: "[[check]]\nid = 'go-test'\ncommand = 'true'\nformat = 'exit'", why: "two checks have the id go-test"},
	} {
		_, err := planFor(t, s, goProject.With(fixture.Files{"pawl.toml": c.settings + "\n"}), c.fields)
		failure, isFailure := errors.AsType[*contracts.Failure](err)
		require.True(t, isFailure, "%s: %v", c.why, err)
		assert.Equal(t, contracts.ReasonInvalidGoal, failure.Reason, c.why)
		assert.Contains(t, failure.Message, c.why)
	}
}

func TestAMessageThatIsNoGoalKeepsItsID(t *testing.T) {
	for _, message := range []string{`{"id": "a", "goal": "x", "gaol": 1}`, "\ufeff" + `{"id": "a", "goal": "x"} {}`} {
		submission, err := parse([]byte(message))
		require.ErrorContains(t, err, "the submission is not a valid goal")
		assert.Equal(t, "a", submission.ID)
	}
}

func TestAGoalWithNoIDGetsTheSameOneAtEachDelivery(t *testing.T) {
	first := identify(contracts.Submission{}, "1")
	assert.True(t, contracts.ValidID(first.ID))
	assert.Equal(t, first.ID, identify(contracts.Submission{}, "1").ID)
	assert.NotEqual(t, first.ID, identify(contracts.Submission{}, "2").ID)
}
