package language_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/language"
)

// describeSteps gives each step as its folder and its command, with a question mark if it may fail.
func describeSteps(files fixture.Files) (described []string) {
	for _, step := range language.Automation(files.Tree()) {
		text := fmt.Sprintf("%s: %s%s", step.Dir, step.Uses, strings.Join(step.Words, " "))
		if step.Optional {
			text += "?"
		}
		described = append(described, text)
	}
	return described
}

func TestAutomationListsWhatCIWouldRun(t *testing.T) {
	const workflow = ".github/workflows/ci.yml"
	for name, c := range map[string]struct {
		files fixture.Files
		want  []string
	}{
		"a matrix is filled in, and a version stays as it was written": {
			fixture.Files{workflow: `
jobs:
  test:
    strategy:
      matrix:
        python: [3.9, 3.10]
        include: [{python: pypy, soft: true}]
    continue-on-error: ${{ matrix.soft }}
    steps:
      - run: tox -e ${{ matrix.python }} ${{ secrets.UNKNOWN }}
`},
			[]string{".: tox -e 3.9", ".: tox -e 3.10", ".: tox -e pypy?"},
		},
		"a matrix that is computed leaves the steps": {
			fixture.Files{workflow: "\ufeffenv: {TAGS: slow}\r\njobs:\r\n  a:\r\n    strategy:\r\n      matrix: ${{ fromJSON(x) }}\r\n" +
				"    steps:\r\n      - run: go test -tags ${{ env.TAGS }}\r\n        working-directory: ./api\r\n"},
			[]string{"api: go test -tags slow"},
		},
		"make targets and scripts are followed, once each": {
			fixture.Files{
				workflow: "jobs: {a: {steps: [{run: cd api && make TAGS=db}]}}",
				"api/Makefile": "GO ?= go\n.PHONY: all\nall: fmt\n\t@$(GO) test -tags $(TAGS) \\\n\t  ./...\n\t-./again.sh\n" +
					"fmt:\n\ttest -z \"$(shell gofmt -l .)\"\nunused:\n\tgo vet\n",
				"api/again.sh":  "make all\n./again.sh\n",
				"api/unused.sh": "staticcheck\n",
			},
			[]string{
				"api: make TAGS=db", "api: test -z ", "api: gofmt -l .", "api: go test -tags db ./...",
				"api: ./again.sh?", "api: make all?", "api: ./again.sh?",
			},
		},
		"other systems give their scripts": {
			fixture.Files{".gitlab-ci.yml": "test:\n  script:\n    - cd core\n    - cargo test --all-features\n"},
			[]string{"core: cargo test --all-features"},
		},
		"a failure that is thrown away may happen": {
			fixture.Files{workflow: "jobs: {a: {steps: [{run: 'mypy . || true; ruff check || exit 1'}]}}"},
			[]string{".: mypy .?", ".: true", ".: ruff check", ".: exit 1"},
		},
		"a file that does not parse gives nothing": {fixture.Files{workflow: "jobs: ["}, nil},
	} {
		assert.Equal(t, c.want, describeSteps(c.files), name)
	}
}

func TestAutomationListsHooksWithTheirRevisions(t *testing.T) {
	files := fixture.Files{".pre-commit-config.yaml": "repos:\n  - rev: v1.10\n    hooks:\n      - id: mypy\n        args: [--strict, src]\n"}
	steps := language.Automation(files.Tree())
	require.Len(t, steps, 1)
	assert.Equal(t, "mypy", steps[0].Uses)
	assert.Equal(t, "v1.10", steps[0].Version)
	assert.Equal(t, "--strict src", steps[0].With["args"])
}
