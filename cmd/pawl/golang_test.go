package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// goTestOfOne returns a test file that wants a function of the package m to return 1.
func goTestOfOne(constraint, function string) string {
	if constraint != "" {
		constraint = "//go:build " + constraint + "\n\n"
	}
	const text = "%spackage m\n\nimport \"testing\"\n\nfunc Test%[2]s(t *testing.T) {\n\tif %[2]s() != 1 {\n\t\tt.Fail()\n\t}\n}\n"
	return fmt.Sprintf(text, constraint, function)
}

var goModule = fixture.Files{
	"go.mod":    "module m\n\ngo 1.24\n",
	"m.go":      "package m\n\nfunc One() int { return 1 }\n\nfunc Other() int { return 1 }\n",
	"m_test.go": goTestOfOne("", "One"),
}

func withGoWorkflow(files fixture.Files, commands ...string) fixture.Files {
	text := "jobs:\n  ci:\n    steps:\n      - run: " + strings.Join(commands, "\n      - run: ") + "\n"
	return files.With(fixture.Files{".github/workflows/ci.yml": text})
}

// goRegressions gates a change that must be rejected, and returns the tests that it broke.
func (u *user) goRegressions(from, to fixture.Files) (broken []string) {
	u.t.Helper()
	// With a second veto there is nothing to repeat.
	to = to.With(fixture.Files{"key.txt": "AKIA" + strings.Repeat("A", 16)})
	r := u.gate(from, to).exits(1).result()
	for _, veto := range r.Vetoes {
		if veto.Kind == contracts.Regression {
			broken = append(broken, veto.Subject)
		}
	}
	return broken
}

func TestGoTestsRunWithTheTagsThatAreAskedFor(t *testing.T) {
	tagged := goModule.With(fixture.Files{"db_test.go": goTestOfOne("db", "Other")})
	for name, c := range map[string]struct {
		files fixture.Files
		env   []string
	}{
		"by CI alone":        {files: withGoWorkflow(tagged, "go test -tags db ./...")},
		"by CI's second run": {files: withGoWorkflow(tagged, "go test ./...", "go test -tags db ./...")},
		"by a test command": {
			files: tagged.With(fixture.Files{"pawl.toml": "[[project]]\ntest = 'sh t.sh'\n", "t.sh": "go test -tags db ./...\n"}),
		},
		"by GOFLAGS and by pawl.toml": {
			files: goModule.With(fixture.Files{"db_test.go": goTestOfOne("db && slow", "Other"), "pawl.toml": "[[project]]\ntags = ['slow']\n"}),
			env:   []string{"GOFLAGS=-tags=db -v"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, c.files).with(c.env...)
			broken := u.goRegressions(c.files, edited(t, c.files, "m.go", "Other() int { return 1", "Other() int { return 2"))
			assert.Equal(t, []string{"m.TestOther"}, broken)
		})
	}
}

func TestGoCodeBehindATagIsTestedWhenItChanges(t *testing.T) {
	files := goModule.With(fixture.Files{
		"db.go":      "//go:build db\n\npackage m\n\nfunc Stored() int { return 1 }\n",
		"db_test.go": goTestOfOne("db", "Stored"),
	})
	u := newUser(t, files)
	broken := u.goRegressions(files, edited(t, files, "db.go", "return 1", "return 2"))
	assert.Equal(t, []string{"m.TestStored"}, broken)

	r := u.gate(files, files.With(fixture.Files{"db_test.go": fixture.Gone})).exits(1).result()
	require.Len(t, r.Vetoes, 1)
	assert.Equal(t, contracts.TestLost, r.Vetoes[0].Kind)
}

func TestGoCodeForAnotherPlatformIsTypeChecked(t *testing.T) {
	files := goModule.With(fixture.Files{
		"m_windows.go":      "package m\n\nimport \"syscall\"\n\nfunc Handle() int { return int(syscall.Handle(1)) }\n",
		"m_windows_test.go": goTestOfOne("", "Handle"),
		"gen.go":            "//go:build ignore\n\npackage main\n\nfunc main() {}\n",
	})
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := newUser(t, files)
		renamed := u.gate(files, edited(t, files, "m_windows.go", "func Handle", "func Descriptor"), "--sandbox", string(box.Kind)).exits(1)
		assert.Contains(t, renamed.stdout.String(), "undefined: Handle")

		sound := edited(t, edited(t, files, "m_windows.go", "Handle(1)", "Errno(1)"), "gen.go", "{}", "{ println() }")
		r := u.gate(files, sound, "--sandbox", string(box.Kind)).exits(0).result()
		require.Len(t, r.Unmeasured, 1)
		assert.Equal(t, "gen.go", r.Unmeasured[0].Subject)
	})
}

func TestGoLintersRejectOnlyWhatTheProjectEnforces(t *testing.T) {
	const (
		untidy      = "package m\n\nfunc  Untidy(n int) int {\n\tn = n\n\treturn n\n}\n"
		misprinting = "package m\n\nimport \"fmt\"\n\nfunc Print() { fmt.Printf(\"%d\", \"one\") }\n"
	)
	withLinter := goModule.With(fixture.Files{".golangci.yml": "version: '2'\n"})
	for name, c := range map[string]struct {
		files       fixture.Files
		added, want string
	}{
		"nothing":                {files: goModule, added: untidy},
		"what go test vets":      {files: goModule, added: misprinting, want: "printf"},
		"gofmt":                  {files: withGoWorkflow(goModule, `test -z "$(gofmt -l .)"`), added: untidy, want: "gofmt"},
		"vet, by golangci-lint":  {files: withLinter, added: untidy, want: "self-assignment"},
		"both, in another place": {files: withGoWorkflow(goModule, "gofmt -l sub", "go vet ./sub"), added: untidy},
	} {
		t.Run(name, func(t *testing.T) {
			gate := newUser(t, c.files).gate(c.files, c.files.With(fixture.Files{"new.go": c.added}))
			if c.want == "" {
				gate.exits(0)
				return
			}
			assert.Contains(t, gate.exits(1).stdout.String(), c.want)
		})
	}
}

var goModuleWithC = goModule.With(fixture.Files{
	"m.go":          "package m\n\n// int one(void);\nimport \"C\"\n\nfunc One() int { return int(C.one()) }\n",
	"one.c":         "#include \"include/one.h\"\n\nint one(void) { return ONE * FACTOR; }\n",
	"include/one.h": "#define ONE 1\n",
})

func TestGoSeesAChangeToCCode(t *testing.T) {
	slow(t)
	u := newUser(t, goModuleWithC).with("CGO_CFLAGS=-DFACTOR=1")
	u.needs("gcc", "gcc --version")
	// Go's own cache would miss this change, since the header is not in the package's folder.
	broken := u.goRegressions(goModuleWithC, edited(t, goModuleWithC, "include/one.h", "1", "2"))
	assert.Equal(t, []string{"m.TestOne"}, broken)

	r := u.gate(goModuleWithC, edited(t, goModuleWithC, "one.c", "ONE * FACTOR", "FACTOR * ONE")).exits(0).result()
	assert.Empty(t, r.Unmeasured)
}

func TestGoReportsAMissingCCompiler(t *testing.T) {
	u := newUser(t, goModuleWithC).with("CC=no-such-cc")
	gate := u.gate(goModuleWithC, edited(t, goModuleWithC, "include/one.h", "1", "2"))
	gate.wait()
	assert.Equal(t, contracts.ReasonEnvironment, gate.result().Reason)
	assert.Contains(t, gate.stdout.String(), `m.go uses cgo, and the C compiler \"no-such-cc\" is not on the PATH`)
}

// goProxy lays out a module proxy in a folder, with example.com/dep at v1.0.0, and returns the variables that name it.
func goProxy(t *testing.T) []string {
	t.Helper()
	const manifest = "module example.com/dep\n\ngo 1.24\n"
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, text := range map[string]string{"go.mod": manifest, "dep.go": "package dep\n\nconst One = 1\n"} {
		file, err := writer.Create("example.com/dep@v1.0.0/" + name)
		require.NoError(t, err)
		_, err = file.Write([]byte(text))
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	dir := fixture.Dir(t, fixture.Files{
		"example.com/dep/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"example.com/dep/@v/v1.0.0.mod":  manifest,
		"example.com/dep/@v/v1.0.0.zip":  archive.String(),
	})
	return []string{"GOPROXY=file://" + filepath.ToSlash(dir), "GONOSUMDB=example.com"}
}

func TestGoWorkspacesGetTheirModulesAndSeeEachOther(t *testing.T) {
	files := fixture.Files{
		"go.work":    "go 1.24\n\nuse (\n\t./app\n\t./lib\n)\n",
		"lib/go.mod": "module lib\n\ngo 1.24\n\nrequire example.com/dep v1.0.0\n",
		"lib/lib.go": "package lib\n\nimport \"example.com/dep\"\n\nconst One = dep.One\n",
		// A workspace does not read the vendor folder of one of its modules.
		"lib/vendor/modules.txt": "",
		"app/go.mod":             goModule["go.mod"],
		"app/m.go":               "package m\n\nimport \"lib\"\n\nfunc One() int { return lib.One }\n",
		"app/m_test.go":          goModule["m_test.go"],
	}
	u := newUser(t, files).with(goProxy(t)...)
	broken := u.goRegressions(files, edited(t, files, "lib/lib.go", "dep.One", "dep.One + 1"))
	assert.Equal(t, []string{"m.TestOne"}, broken)
}

func TestGoNeedsOnlyTheModulesThatAreImported(t *testing.T) {
	files := edited(t, goModule, "go.mod", "1.24\n", "1.24\n\nrequire example.com/withdrawn v1.0.0\n")
	u := newUser(t, files).with(goProxy(t)...)
	r := u.gate(files, edited(t, files, "m.go", "func One", "// One is 1.\nfunc One")).exits(0).result()
	assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.After)

	importing := files.With(fixture.Files{"use.go": "package m\n\nimport _ \"example.com/withdrawn\"\n"})
	assert.Contains(t, u.gate(files, importing).exits(1).stdout.String(), "example.com/withdrawn")

	invented := edited(t, files, "go.mod", "withdrawn", "invented")
	assert.Contains(t, u.gate(files, invented).exits(1).stdout.String(), "example.com/invented")
}

func TestGoVendoredCodeIsBuiltAndCountsAsReached(t *testing.T) {
	const vendored = "vendor/example.com/only/only.go"
	files := goModule.With(fixture.Files{
		"go.mod":             "module m\n\ngo 1.24\n\nrequire example.com/only v1.0.0\n",
		"m.go":               "package m\n\nimport \"example.com/only\"\n\nfunc One() int { return only.One }\n",
		"vendor/modules.txt": "# example.com/only v1.0.0\n## explicit; go 1.24\nexample.com/only\n",
		vendored:             "package only\n\nconst One = 1\n",
	})
	r := newUser(t, files).gate(files, edited(t, files, vendored, "= 1", "= 2 - 1")).exits(0).result()
	assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.After)
	assert.Empty(t, r.Unmeasured)
}

func TestGoTestsThatDoNotBuildMatterOnlyIfTheyCanDependOnTheChange(t *testing.T) {
	files := goModule.With(fixture.Files{
		"leaf/leaf.go":          "package leaf\n\nconst One = 1\n",
		"broken/broken_test.go": "package broken\n\nimport (\n\t\"m/leaf\"\n\t\"testing\"\n)\n\nfunc TestLeaf(t *testing.T) { gone(leaf.One) }\n",
	})
	u := newUser(t, files)
	r := u.gate(files, edited(t, files, "m.go", "func One", "// One is 1.\nfunc One")).exits(0).result()
	require.Len(t, r.Unmeasured, 1)
	assert.Equal(t, contracts.NotLoaded, r.Unmeasured[0].Kind)

	gate := u.gate(files, edited(t, files, "leaf/leaf.go", "1", "2"))
	gate.wait()
	assert.Equal(t, contracts.ReasonEnvironment, gate.result().Reason)
}

func TestGoExamplesThatAreOutOfDateAreListedAndStopNothing(t *testing.T) {
	files := goModule.With(fixture.Files{
		"example/go.mod":  "module example\n\ngo 1.999\n",
		"example/main.go": "package main\n\nfunc main() {}\n",
	})
	u := newUser(t, files).with("GOTOOLCHAIN=local")
	r := u.gate(files, edited(t, files, "m.go", "func One", "// One is 1.\nfunc One")).exits(0).result()
	require.NotEmpty(t, r.Unmeasured)
	assert.Equal(t, "example", r.Unmeasured[0].Subject)
	assert.Contains(t, r.Unmeasured[0].Detail, "requires go >= 1.999")
}

func TestGoCasesNamedForTheTimeAreCountedAsGoCountsThem(t *testing.T) {
	const test = `package m

import (
	"fmt"
	"testing"
	"time"
)

func TestOne(t *testing.T) {
	for _, factor := range []int{0} {
		t.Run(fmt.Sprint(time.Now().UnixNano()), func(t *testing.T) {
			t.Run(fmt.Sprintf("%p", t), func(t *testing.T) {
				if factor*One() != factor {
					t.Fail()
				}
			})
		})
	}
}

func TestARunnerOfItsOwn(t *testing.T) {
	all := func(string, string) (bool, error) { return true, nil }
	if testing.RunTests(all, []testing.InternalTest{{Name: "Inner", F: (*testing.T).Fail}}) {
		t.Fail()
	}
}
`
	files := edited(t, goModule, "m.go", "One() int { return 1", "One() int { return 2").With(fixture.Files{"m_test.go": test})
	fixed := edited(t, files, "m_test.go", "{0}", "{0, 3}").With(fixture.Files{"m.go": goModule["m.go"]})
	r := newUser(t, files).gate(files, fixed).exits(0).result()
	assert.Equal(t, []string{"m.TestOne"}, r.Witnesses)
	assert.Equal(t, contracts.Counts{Passed: 6, Skipped: 1}, r.Tests.After)
}

func TestGoTestCommandsOfTheProjectsOwn(t *testing.T) {
	recipe := func(command string) fixture.Files {
		return goModule.With(fixture.Files{"pawl.toml": "[[project]]\ntest = '" + command + "'\n", "sub/m_test.go": goTestOfOne("", "One")})
	}
	t.Run("a fix is proved, and what the command leaves out is listed", func(t *testing.T) {
		fixed := recipe("go test $(go list .)").With(fixture.Files{"sub/m.go": goModule["m.go"]})
		files := edited(t, fixed, "m.go", "One() int { return 1", "One() int { return 2")
		r := newUser(t, files).gate(files, fixed).exits(0).result()
		assert.Equal(t, []string{"m.TestOne"}, r.Fixed)
		require.Len(t, r.Unmeasured, 1)
		assert.Equal(t, "m/sub", r.Unmeasured[0].Subject)
	})
	t.Run("one with no go test counts by its exit code", func(t *testing.T) {
		files := recipe(`grep -q "One() int { return 1" m.go`)
		broken := newUser(t, files).goRegressions(files, edited(t, files, "m.go", "return 1", "return 2"))
		assert.Equal(t, []string{"go-test"}, broken)
	})
}

func TestGoCoverageCountsOnlyWhatPassingTestsRun(t *testing.T) {
	const signs = "package m\n\nfunc Sign(n int) int {\n\tif n < 0 {\n\t\treturn -1\n\t}\n\treturn 1\n}\n"
	const tests = "package use\n\nimport (\n\t\"m\"\n\t\"testing\"\n)\n\n" +
		"func TestUp(t *testing.T) {\n\tif m.Sign(2) != 1 {\n\t\tt.Fail()\n\t}\n}\n"
	const failing = "\nfunc TestDown(t *testing.T) { t.Error(m.Sign(-2)) }\n"
	for name, more := range map[string]fixture.Files{
		"beside a test that fails": {"use/use_test.go": tests + failing},
		"under a test command":     {"use/use_test.go": tests, "pawl.toml": "[[project]]\ntest = 'go test -coverprofile=own.out ./...'\n"},
	} {
		t.Run(name, func(t *testing.T) {
			files := goModule.With(more).With(fixture.Files{"sign.go": signs})
			changed := edited(t, edited(t, files, "sign.go", "return -1", "return 0 - 1"), "sign.go", "return 1", "return 2 - 1")
			r := newUser(t, files).gate(files, changed, "--tolerate", "*TestDown").exits(0).result()
			assert.Equal(t, &contracts.Coverage{Changed: 2, Run: 1, Missed: []contracts.FileLines{{Path: "sign.go", Lines: []int{5}}}}, r.Coverage)
		})
	}
}

func TestGoTestsThatStartTheProgramAreNotTakenForIdle(t *testing.T) {
	files := goModule.With(fixture.Files{
		"tool/main.go": "package main\n\nfunc main() {\n\tpanic(1)\n}\n",
		"tool/main_test.go": "package main\n\nimport (\n\t\"os/exec\"\n\t\"testing\"\n)\n\n" +
			"func TestRuns(t *testing.T) {\n\tif exec.Command(\"go\", \"run\", \".\").Run() != nil {\n\t\tt.Fail()\n\t}\n}\n",
	})
	r := newUser(t, files).gate(files, edited(t, files, "tool/main.go", "panic(1)", "println(1)")).exits(0).result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Nil(t, r.Coverage)
}
