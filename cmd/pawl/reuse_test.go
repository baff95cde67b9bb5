package main

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// measured returns the checks that a command ran, and did not take from an earlier goal.
func measured(p *process) int {
	return len(regexp.MustCompile(`(?m)^  (ok  |FAIL|    ) .*s\)$`).FindAllString(p.stderr.String(), -1))
}

func TestEvidenceServesLaterPatchesWhileNothingHasChanged(t *testing.T) {
	granted := fixture.Dir(t, fixture.Files{"wanted": "x"})
	files := quickCart(t)
	files["pawl.toml"] += fmt.Sprintf("[[check]]\nid = \"test\"\nformat = \"exit\"\ncommand = \"test -s %s/wanted\"\n", granted)
	u := newUser(t, files)
	u.configure(fmt.Sprintf("[grant.checks]\nread = [%q]\n", granted))
	fix := files.With(fixture.Files{"cart.go": mendedCart(t)["cart.go"]})
	other := files.With(fixture.Files{"notes": "more"})

	first := u.gate(files, fix)
	second := u.gate(files, fix)
	assert.Equal(t, 4, measured(first.exits(0))+measured(second.exits(0)), "two at once share the work")
	again := u.gate(files, fix).exits(0)
	assert.Zero(t, measured(again))
	assert.Equal(t, first.result().Findings, again.result().Findings)
	u.pawl(0, "ledger", "replay")
	assert.Equal(t, 3, measured(u.gate(files, other).exits(0)), "the base's finding is looked at again, and its passing test is not")
	assert.Equal(t, 4, measured(u.gate(files, fix, "--fresh").exits(0)))
	assert.Equal(t, 2, measured(u.pawl(1, "run", "--json", "mend it")))
	for range 2 {
		assert.Equal(t, 4, measured(u.gate(files, fix, "--sandbox=none").exits(0)))
	}
	fixture.Write(t, granted, fixture.Files{"wanted": ""})
	assert.Equal(t, contracts.Counts{Failed: 1}, u.gate(files, fix).exits(3).result().Tests.Before)
}

func TestShardsComeToTheSameResult(t *testing.T) {
	slow(t)
	for language, c := range map[string]struct {
		probe string
		files fixture.Files
		// name is the pattern of a test file's name, and text that of a test which asserts one thing.
		name, text string
	}{
		"go": {
			probe: "go version",
			files: fixture.Files{"go.mod": "module m\n\ngo 1.24\n"},
			name:  "p%d/p_test.go",
			text:  "package p\n\nimport \"testing\"\n\nfunc TestIt(t *testing.T) {\n\tif !(%s) {\n\t\tt.Fail()\n\t}\n}\n",
		},
		"python": {
			probe: "python3 -c 'import ensurepip'",
			files: fixture.Files{"pyproject.toml": "[project]\nname = \"m\"\nversion = \"1\"\n"},
			name:  "test_p%d.py",
			text:  "def test_it():\n    assert %s\n",
		},
		"rust": {
			probe: "cargo --version",
			files: fixture.Files{"Cargo.toml": "[package]\nname = \"m\"\nversion = \"0.1.0\"\nedition = \"2021\"\n", "src/lib.rs": "\n"},
			name:  "tests/p%d.rs",
			text:  "#[test]\nfn it() {\n    assert!(%s);\n}\n",
		},
	} {
		t.Run(language, func(t *testing.T) {
			for n, body := range []string{"1 < 2", "2 < 1", "1 < 3", "missing"} {
				c.files[fmt.Sprintf(c.name, n)] = fmt.Sprintf(c.text, body)
			}
			u := newUser(t, c.files)
			u.needs(language, c.probe)
			whole := u.pawl(1, "run", "--json", "check")
			split := u.pawl(1, "run", "--json", "--shards=3", "check")
			assert.Contains(t, split.stderr.String(), " 3/3 ")
			assert.Equal(t, whole.result().Findings, split.result().Findings)
			assert.GreaterOrEqual(t, split.result().Tests.Before.Passed, 2)
		})
	}
}
