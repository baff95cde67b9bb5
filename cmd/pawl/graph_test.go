package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/domains/coding"
	"github.com/pawl-dev/pawl/domains/coding/golang"
	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

func writes(path, content string) fakemodel.Turn {
	return fakemodel.Call("write_file", "path", path, "content", content)
}

// proposes plays the planning model at the stage that has a tool.
func proposes(tool string, tries ...string) fakemodel.Part {
	part := fakemodel.On(`"name":"` + tool + `"`)
	for _, arguments := range tries {
		part.Script = append(part.Script, fakemodel.Raw(tool, arguments))
	}
	return part
}

// told returns what followed each of the model's replies.
func told(model *fakemodel.Model) string {
	var texts []string
	for _, request := range model.Requests() {
		texts = append(texts, request.Last())
	}
	return strings.Join(texts, "\n")
}

// Each of three files needs a name, and no two may have the same.
var names = fixture.Files{"a.txt": "blank\n", "b.txt": "blank\n", "c.txt": "blank\n", "index": "none\n", "pawl.toml": `
[[check]]
id = "names"
command = '''grep -H blank *.txt; grep -hv blank *.txt | sort | uniq -d | sed 's/.*/index:& is taken twice/' '''
format = "lines"
pattern = '(?P<path>[^:]+):(?P<message>.+)'
`}

// Whichever of a and b merges second gets the correction.
func threeSteps(t *testing.T, first [2]fakemodel.Turn, a, b []fakemodel.Turn) *fakemodel.Model {
	together := fakemodel.Together(first[:]...)
	return fakemodel.Cast(t,
		proposes("interpret", `{"title": "Name them", "tasks": []}`),
		proposes("propose_plan", `{"steps": [
			{"id": "a", "writes": ["a.txt", "index"], "estimate": "1m"}, {"id": "b", "writes": ["b.txt", "index"], "estimate": "5m"},
			{"id": "c", "writes": ["c.txt"], "after": ["a", "b"]}]}`),
		fakemodel.On("Step a:", slices.Concat(together[:1], a)...), fakemodel.On("Step b:", slices.Concat(together[1:], b)...),
		fakemodel.On("Step c:", writes("c.txt", "cleo\n"), submit),
	)
}

func TestStepsThatPassAloneAndFailTogetherAreRepaired(t *testing.T) {
	u := newUser(t, names)
	rest := []fakemodel.Turn{submit, writes("b.txt", "bob\n"), submit}
	model := threeSteps(t, [2]fakemodel.Turn{writes("a.txt", "ann\n"), writes("b.txt", "ann\n")}, rest, rest)
	held := u.ask(model, "--plan", "graph", "--review").exits(4).result()
	assert.Len(t, model.Requests(), 2, "no step starts before the review")
	assert.Contains(t, u.pawl(0, "show", held.ID).stdout.String(), "b → c")

	r := u.pawl(0, "approve", "--json", "--apply", held.ID).result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Contains(t, told(model), "sheaf_inconsistency")
	assert.Contains(t, told(model), "ann is taken twice")
	u.pawl(0, "ledger", "replay")
	assert.Equal(t, names.With(fixture.Files{"a.txt": "ann\n", "b.txt": "bob\n", "c.txt": "cleo\n"}), fixture.Read(t, u.dir))
	u.pawl(0, "ledger", "verify")
}

func TestAPlanWhoseStepsEachAddAFunctionAndATestEnds(t *testing.T) {
	u := newUser(t, fixture.Files{"go.mod": "module shop\n\ngo 1.24\n", "shop.go": "package shop\n"})
	adds := func(name string) []fakemodel.Turn {
		test := fmt.Sprintf(`package shop

import "testing"

func Test%s(t *testing.T) {
	if %[1]s() != 1 {
		t.Fail()
	}
}
`, name)
		return []fakemodel.Turn{writes(name+".go", "package shop\n\nfunc "+name+"() int { return 1 }\n"), writes(name+"_test.go", test), submit}
	}
	model := fakemodel.Cast(t,
		proposes("interpret", `{"title": "Add two", "tasks": []}`),
		proposes("propose_plan", `{"steps": [{"id": "a"}, {"id": "b", "after": ["a"]}]}`),
		fakemodel.On("Step a:", adds("Tax")...),
		fakemodel.On("Step b:", adds("Toll")...),
	)
	r := u.ask(model, "--plan", "graph", "--timeout", "10m").exits(0).result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, []string{"shop.TestTax", "shop.TestToll"}, r.Witnesses)
}

func TestAMergeConflictBecomesACorrection(t *testing.T) {
	u := newUser(t, names)
	rest := func(name string) []fakemodel.Turn {
		readIndex := fakemodel.Call("read_file", "path", "index")
		return []fakemodel.Turn{writes("index", name), submit, readIndex, writes("index", "ann\nbob\n"), submit}
	}
	model := threeSteps(t, [2]fakemodel.Turn{writes("a.txt", "ann\n"), writes("b.txt", "bob\n")}, rest("ann\n"), rest("bob\n"))
	r := u.ask(model, "--plan", "graph", "--apply").exits(0).result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Regexp(t, `(?s)sheaf_inconsistency.*the changes conflict.*<<<<<<< pawl`, told(model))
	want := names.With(fixture.Files{"a.txt": "ann\n", "b.txt": "bob\n", "c.txt": "cleo\n", "index": "ann\nbob\n"})
	assert.Equal(t, want, fixture.Read(t, u.dir))
}

func TestAStepKeepsToItsWriteScope(t *testing.T) {
	u := newUser(t, names.With(fixture.Files{"b.txt": "bob\n", "c.txt": "cleo\n", "plan.yaml": "steps: [{id: a, writes: [a.txt]}]"}))
	writesByShell := fakemodel.Call("run", "command", "echo eve > c.txt")
	model := fakemodel.Start(t, writes("b.txt", "eve\n"), writesByShell, writes("a.txt", "ann\n"), submit)
	assert.Equal(t, []string{"a.txt"}, u.ask(model, "--plan-file", "plan.yaml").exits(0).result().Files)
}

func TestAStuckStepOpensBranches(t *testing.T) {
	u := newUser(t, answerProject())
	code, err := coding.New(golang.Language())
	require.NoError(t, err)
	strategies := code.Search.Strategies(domain.Stuck{})
	model := fakemodel.Cast(t,
		fakemodel.On(strategies[0].Instruction, writes("answer.txt", "43\n"), submit),
		fakemodel.On(strategies[1].Instruction, writes("answer.txt", "42\n"), submit),
		fakemodel.On(strategies[2].Instruction, giveUp),
		fakemodel.On("", submit, submit),
	)
	r := u.ask(model).exits(0).result()
	require.Len(t, r.Searches, 1)
	assert.Equal(t, strategies[1].Name, r.Searches[0].Branches[r.Searches[0].Winner-2].Strategy)
	assert.Equal(t, contracts.Usage{ModelCalls: 8, InputTokens: 800, OutputTokens: 80}, r.Usage)
}

func TestAManuscriptIsRepaired(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		fixture.Skip(t, "pdflatex", err)
	}
	u := newUser(t, example(t, "manuscript"))
	edit := func(old, replacement string) fakemodel.Turn {
		return fakemodel.Call("edit_file", "path", "paper.tex", "old", old, "new", replacement)
	}
	model := fakemodel.Start(t,
		edit(`\emph{pawl.`, `\emph{pawl}.`), edit("sec:methods", "sec:method"), edit(`~\cite{knuth48}`, "~CITATION"), submit,
		edit("CITATION", `\cite{knuth84}`), submit,
	)
	r := u.ask(model).exits(0).result()
	assert.Equal(t, []any{"research", contracts.Verified, 8.5, 0.0}, []any{r.Domain, r.Outcome, r.Energy.Before, r.Energy.After})
	assert.Contains(t, told(model), "tampering")
}
