package language_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

func TestABuilderClaimsOnlyProjectsThatStandAlone(t *testing.T) {
	builder := language.Builder{
		Manifest:   "CMakeLists.txt",
		Extensions: []string{".c"},
		Mention:    regexp.MustCompile("cmake"),
		HasTests:   func(files domain.Files, dir string) bool { return files.Has(dir+"/test.c") || files.Has("test.c") },
	}
	atTop := fixture.Files{"CMakeLists.txt": "", "a.c": "", "test.c": ""}
	below := fixture.Files{"core/CMakeLists.txt": "", "core/a.c": "", "core/test.c": ""}
	for name, test := range map[string]struct {
		files fixture.Files
		want  []string
	}{
		"alone, with a part":        {atTop.With(fixture.Files{"src/CMakeLists.txt": ""}), []string{"."}},
		"with bindings":             {atTop.With(fixture.Files{"python/setup.py": "cmake"}), []string{"."}},
		"with a helper script":      {atTop.With(fixture.Files{"pyproject.toml": "", "release.py": ""}), []string{"."}},
		"under a manifest of tools": {below.With(fixture.Files{"package.json": "{}"}), []string{"core"}},
		"beside another project":    {below.With(fixture.Files{"api/go.mod": "", "api/a.go": ""}), []string{"core"}},
		"with settings, no checks":  {atTop.With(fixture.Files{"pawl.toml": "tolerate = []\n"}), []string{"."}},
		"a Python extension":        {atTop.With(fixture.Files{"pyproject.toml": "cmake", "a.py": ""}), nil},
		"a part of a crate":         {below.With(fixture.Files{"Cargo.toml": "", "build.rs": ""}), nil},
		"outnumbered":               {atTop.With(fixture.Files{"go.mod": "", "a.go": "", "b.go": "", "c.go": ""}), nil},
		"an untested neighbour":     {fixture.Files{"core/CMakeLists.txt": "", "api/go.mod": "", "api/a.go": ""}, nil},
		"vendored":                  {fixture.Files{"external/z/CMakeLists.txt": ""}, nil},
		"an example":                {fixture.Files{"examples/CMakeLists.txt": ""}, nil},
		"a submodule":               {below.With(fixture.Files{".gitmodules": "[submodule \"c\"]\r\n\tpath = core\r\n"}), nil},
		"with declared checks":      {atTop.With(fixture.Files{"pawl.toml": "\ufeff[[check]]\nid = \"own\"\n"}), nil},
	} {
		assert.Equal(t, test.want, builder.Projects(test.files.Tree()), name)
	}
}
