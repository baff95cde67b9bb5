package golang

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

var bareModule = fixture.Files{"go.mod": "module example.com/m\n\ngo 1.24\n", "m.go": "package m\n"}

// workflow returns a module whose CI has one job, with a step for each line.
func workflow(steps ...string) fixture.Files {
	text := "jobs:\n  ci:\n    steps:\n      - " + strings.Join(steps, "\n      - ") + "\n"
	return bareModule.With(fixture.Files{".github/workflows/ci.yml": text})
}

func optionsByID(t *testing.T, checks []contracts.Check, id string) options {
	t.Helper()
	i := slices.IndexFunc(checks, func(check contracts.Check) bool { return check.ID == id })
	require.GreaterOrEqual(t, i, 0, "no check %s", id)
	o, err := optionsOf(checks[i])
	require.NoError(t, err)
	return o
}

func TestTestsRunNoMoreAtOnceThanInCI(t *testing.T) {
	for _, c := range []struct {
		name  string
		files fixture.Files
		want  []string
	}{
		{name: "both limits", files: workflow("run: go test -p 1 -parallel=2 ./..."), want: []string{"-p=1", "-parallel=2"}},
		{name: "beside one package", files: workflow("run: go test -p=1 ./...", "run: go test ./db"), want: []string{"-p=1"}},
		{name: "beside a run with none", files: workflow("run: go test -race -p=1 ./...", "run: go test ./..."), want: []string{}},
		{name: "a limit that is worked out", files: workflow("run: go test -p $(nproc) ./..."), want: []string{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			all := checks(c.files.Tree())
			assert.Equal(t, c.want, all[len(all)-1].Command[len(testCommand):])
		})
	}
}

func TestTagsComeFromCI(t *testing.T) {
	const matrix = `jobs:
  ci:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        include: [{os: ubuntu-latest, tags: pure}, {os: windows-latest, tags: wine}]
    steps:
      - run: go test -tags "$TAGS" ./...
        env: {TAGS: "${{ matrix.tags }}"}
`
	for _, c := range []struct {
		name   string
		files  fixture.Files
		main   []string
		others [][]string
	}{
		{name: "no CI", files: bareModule},
		{name: "its only run", files: workflow(`run: go test -race -tags "b a" ./...`), main: []string{"a", "b"}},
		{name: "beside a plain run", files: workflow("run: go test -tags=db ./...", "run: go test ./..."), others: [][]string{{"db"}}},
		{name: "for one folder", files: workflow("run: go test -tags e2e ./e2e/..."), others: [][]string{{"e2e"}}},
		{name: "in GOFLAGS", files: workflow("run: GOFLAGS=-tags=db go test example.com/m/..."), main: []string{"db"}},
		{name: "through gotestsum", files: workflow("run: gotestsum --format short -- -tags db"), main: []string{"db"}},
		{
			name:  "through make",
			files: workflow("run: make test").With(fixture.Files{"Makefile": "TAGS = db\ntest:\n\tgo test -tags $(TAGS) $$(go list ./...)\n"}),
			main:  []string{"db"},
		},
		{name: "in a matrix", files: bareModule.With(fixture.Files{".github/workflows/ci.yml": matrix}), main: []string{"pure"}},
		{name: "for benchmarks", files: workflow("run: go test -tags slow -run '^$' -bench . ./...")},
		{name: "for a build", files: workflow("run: go build -tags release ./...")},
	} {
		t.Run(c.name, func(t *testing.T) {
			all := checks(c.files.Tree())
			assert.Equal(t, c.main, optionsByID(t, all, "go-build").Variant.Tags)
			assert.Equal(t, c.main, optionsByID(t, all, "go-test").Variant.Tags)
			assert.Equal(t, c.others, optionsByID(t, all, "go-test").OtherTags)
		})
	}
}

func TestTagsThatNeedServicesAreListedAndNotRun(t *testing.T) {
	const ci = `jobs:
  unit:
    steps: [run: go test ./...]
  database:
    services: {postgres: {image: postgres}}
    steps: [run: go test -tags db ./...]
`
	o := optionsByID(t, checks(bareModule.With(fixture.Files{".github/workflows/ci.yml": ci}).Tree()), "go-test")
	assert.Empty(t, o.OtherTags)
	require.Len(t, o.Omitted, 1)
	assert.Equal(t, "go test -tags=db", o.Omitted[0].Subject)
}

func TestAModuleOfToolsIsNoProject(t *testing.T) {
	files := bareModule.With(fixture.Files{
		"tools/go.mod":   "module tools\n",
		"tools/tools.go": "//go:build tools\n\npackage tools\n\nimport _ \"example.com/lint\"\n",
		"example/go.mod": "module example\n",
		"example/a.go":   "package main\n",
	})
	assert.Equal(t, []string{"example", "."}, modules(files.Tree()))
}

func TestARecipeTakesThePlaceOfCI(t *testing.T) {
	files := workflow("run: go test -tags a ./...", "run: go test -tags b ./...").Tree()
	all, err := configure(files, contracts.Recipe{Dir: ".", Tags: []string{"c"}, Test: "go test -tags d ./..."})
	require.NoError(t, err)
	assert.Equal(t, options{Variant: variant{Tags: []string{"c", "d"}}}, optionsByID(t, all, "go-test"))

	_, err = configure(files, contracts.Recipe{Dir: ".", Tags: []string{"a,b"}})
	require.ErrorContains(t, err, "list each one apart")
	_, err = configure(files, contracts.Recipe{Dir: ".", Features: []string{"a"}})
	require.ErrorContains(t, err, "give a Go project tags")
}

func TestOnlyWhatAProjectEnforcesCounts(t *testing.T) {
	with := func(name, text string) fixture.Files { return bareModule.With(fixture.Files{name: text}) }
	const (
		hooks     = "repos:\n  - hooks:\n      - {id: go-fmt, exclude: ^sub/}\n"
		exclusion = "version: '2'\nlinters:\n  exclusions:\n    rules:\n      - {path: ^sub/, linters: [govet]}\n"
	)
	for _, c := range []struct {
		name  string
		files fixture.Files
		// want lists what is enforced of gofmt, of an analyzer that go test runs and of one that it does not, at the top and in sub.
		want string
	}{
		{"no CI", bareModule, "printf sub/printf"},
		{"go test without vet", workflow("run: go test -vet=off ./..."), ""},
		{"go vet", workflow("run: go vet ./..."), "printf copylocks sub/printf sub/copylocks"},
		{"go vet on one package", workflow("run: go vet ./sub"), "printf sub/printf sub/copylocks"},
		{"go vet without an analyzer", workflow("run: go vet -copylocks=false ./..."), "printf sub/printf"},
		{"a step that may fail", workflow("{run: go vet ./..., continue-on-error: true}"), "printf sub/printf"},
		{"gofmt", workflow(`run: test -z "$(gofmt -l .)"`), "gofmt printf sub/gofmt sub/printf"},
		{"gofmt on one folder", workflow(`run: test -z "$(gofmt -l sub)"`), "printf sub/gofmt sub/printf"},
		{"gofmt on found files", workflow(`run: git ls-files | xargs gofmt -d`), "gofmt printf sub/gofmt sub/printf"},
		{"formatting alone", workflow("run: go fmt ./..."), "printf sub/printf"},
		{"formatting and comparing", workflow("run: go fmt .", "run: git diff --exit-code"), "gofmt printf sub/printf"},
		{"formatting inside a test", workflow(`run: test -z "$(go fmt .)"`), "gofmt printf sub/printf"},
		{"installing a formatter", workflow("run: go install mvdan.cc/gofumpt@latest"), "printf sub/printf"},
		{"a make target that CI does not call", with("Makefile", "lint:\n\tgofmt -l .\n"), "printf sub/printf"},
		{"Travis", with(".travis.yml", "script:\n  - gofmt -d .\n"), "printf sub/printf"},
		{"pre-commit", with(".pre-commit-config.yaml", hooks), "gofmt printf sub/printf"},
		{"golangci-lint's defaults", workflow("uses: golangci/golangci-lint-action@v8"), "printf copylocks sub/printf sub/copylocks"},
		{
			"golangci-lint's first format",
			with(".golangci.yml", "\ufefflinters:\r\n  disable-all: true\r\n  enable: [gofmt]\r\nrun:\r\n  skip-dirs: [^sub$]\r\n"),
			"gofmt printf sub/printf",
		},
		{"golangci-lint's exclusions", with(".golangci.yaml", exclusion), "printf copylocks sub/printf"},
		{
			"golangci-lint's settings",
			with(".golangci.toml", "version = '2'\nformatters.enable = ['gofumpt']\nlinters.settings.govet.disable = ['copylocks']\n"),
			"gofmt printf sub/gofmt sub/printf",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			all := checks(c.files.Tree())
			var enforced []string
			for _, dir := range []string{"", "sub/"} {
				for _, tool := range []struct{ name, check, analyzer string }{
					{"gofmt", "go-fmt", ""}, {"printf", "go-vet", "printf"}, {"copylocks", "go-vet", "copylocks"},
				} {
					enforces := func(r rule) bool {
						return r.enforces(contracts.Diagnostic{Path: dir + "a.go", Line: 1}, tool.analyzer, parse([]byte("package a\n")))
					}
					if slices.ContainsFunc(optionsByID(t, all, tool.check).Rules, enforces) {
						enforced = append(enforced, dir+tool.name)
					}
				}
			}
			assert.Equal(t, c.want, strings.Join(enforced, " "))
		})
	}
}

func TestNolintCoversItsLineOrTheCodeUnderIt(t *testing.T) {
	file := parse([]byte(`package a

//nolint:errcheck,govet // It is meant.
func a() {
	b()
}

func b() {
	a() //nolint
	a()
	a() //nolint:errcheck
}
`))
	for line, want := range map[int]bool{5: true, 8: false, 9: true, 10: false, 11: false} {
		assert.Equal(t, want, file.excusedFrom("govet", line), "line %d", line)
	}
}

func TestASecondManifestIsUsedOnlyIfEveryRunOfTheTestsNamesIt(t *testing.T) {
	const withSecond = "run: go test -modfile=go_test.mod ./..."
	for want, files := range map[string]fixture.Files{
		"go_test.mod": workflow(withSecond, "run: go test -race -modfile go_test.mod ./..."),
		"":            workflow(withSecond, "run: go test ./..."),
	} {
		tree := files.With(fixture.Files{"go_test.mod": bareModule["go.mod"]}).Tree()
		assert.Equal(t, want, secondManifest(domain.Project{Dir: ".", Root: "/work", Files: tree, Base: tree}))
	}
}
