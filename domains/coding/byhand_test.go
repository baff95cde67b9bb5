package coding

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/domains/coding/cmake"
	"github.com/pawl-dev/pawl/domains/coding/golang"
	"github.com/pawl-dev/pawl/domains/coding/maven"
	"github.com/pawl-dev/pawl/domains/coding/python"
	"github.com/pawl-dev/pawl/domains/coding/rust"
	"github.com/pawl-dev/pawl/domains/coding/typescript"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func TestEachCheckHasACommandThatAProgrammerWouldType(t *testing.T) {
	ci := func(command string) string {
		return "on: push\njobs:\n  test:\n    steps:\n      - run: " + command + "\n"
	}
	const workflow = ".github/workflows/ci.yml"
	cases := map[string]struct {
		files fixture.Files
		want  map[string]string
	}{
		"Go with tags": {
			files: fixture.Files{"go.mod": "module a\n", "a.go": "package a\n", workflow: ci("go test -tags=sqlite ./...")},
			want:  map[string]string{"go-test": "go test -tags=sqlite ./...", "go-vet": "go vet -tags=sqlite ./...", "go-fmt": "gofmt -l ."},
		},
		"Python": {
			files: fixture.Files{"pyproject.toml": "[project]\nname = \"a\"\n[tool.ruff]\n", "a.py": ""},
			want:  map[string]string{"pytest": "python -m pytest", "ruff": "ruff check --no-fix", "py-syntax": ""},
		},
		"Python with tox": {
			files: fixture.Files{"setup.py": "", "tox.ini": "[testenv]\ncommands =\n  pytest {toxinidir}/tests\n  python smoke.py\n"},
			want:  map[string]string{"pytest": `top=$PWD && (pytest "$top"/tests) && (python smoke.py)`},
		},
		"JavaScript": {
			files: fixture.Files{"package.json": `{"scripts": {"test": "eslint src && mocha"}, "devDependencies": {"eslint": "9"}}`},
			want:  map[string]string{"mocha": "mocha", "eslint": "eslint src"},
		},
		"Rust": {
			files: fixture.Files{"Cargo.toml": "[package]\nname = \"a\"\n", "src/lib.rs": "", workflow: ci("cargo +stable test --all-features")},
			want:  map[string]string{"cargo-test": "cargo test --all-features"},
		},
		"Maven": {
			files: fixture.Files{"pom.xml": "<project><artifactId>a</artifactId></project>", "src/main/java/A.java": ""},
			want:  map[string]string{"maven-test": "mvn test"},
		},
		"CMake": {
			files: fixture.Files{"CMakeLists.txt": "project(a C)\n", "a.c": ""},
			want: map[string]string{"ctest": "cmake -S . -B ~/build/ctest && cmake --build ~/build/ctest --parallel 4 && " +
				"ctest --test-dir ~/build/ctest --output-on-failure"},
		},
	}
	d, err := New(golang.Language(), python.Language(), typescript.Language(), rust.Language(), maven.Language(), cmake.Language())
	require.NoError(t, err)
	for name, c := range cases {
		checks, err := d.Suite.Checks(c.files.Tree(), "")
		require.NoError(t, err, name)
		commands := map[string]string{}
		for _, check := range checks {
			commands[check.ID] = d.Suite.ByHand(check)
		}
		assert.Subset(t, commands, c.want, name)
	}
}
