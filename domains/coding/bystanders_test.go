package coding

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestOtherPeoplesProjectsRunOnlyWhenTheyChange(t *testing.T) {
	files := fixture.Files{".gitmodules": "[submodule \"data\"]\r\n\tpath = tests/data\r\n"}
	for name, c := range map[string]struct {
		// languages is keyed by folder.
		languages map[string]string
		want      []string
	}{
		"a submodule":                    {map[string]string{".": "python", "tests/data": "go", "tests/database": "go"}, []string{"tests/data"}},
		"nothing but a submodule":        {map[string]string{"tests/data": "go"}, nil},
		"a website in another language":  {map[string]string{".": "go", "website": "typescript", "ui": "typescript"}, []string{"website"}},
		"an example in the same one":     {map[string]string{".": "go", "examples/cart": "go"}, nil},
		"a website with nothing over it": {map[string]string{"api": "go", "website": "typescript"}, nil},
	} {
		var checks []contracts.Check
		for dir, language := range c.languages {
			checks = append(checks, contracts.Check{Dir: dir, Toolchain: language})
		}
		markBystanders(files.Tree(), checks)
		var marked []string
		for _, check := range checks {
			if check.Reaching {
				marked = append(marked, check.Dir)
			}
		}
		assert.Equal(t, c.want, marked, name)
	}
}
