package python

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

func TestChangingADependency(t *testing.T) {
	for name, c := range map[string]struct {
		file, before string
		change       domain.Dependency
		after, err   string
	}{
		"a new version takes the place of the old one": {
			file:   "pyproject.toml",
			before: "[project]\ndependencies = ['Typing_Extensions<4', 'attrs']\n# Kept.\n",
			change: domain.Dependency{Name: "typing-extensions", Version: "v4.1"},
			after:  "[project]\ndependencies = [\n    \"attrs\",\n    \"typing-extensions==4.1\",\n]\n# Kept.\n",
		},
		"a first dependency gets a list, with the file's line endings": {
			file:   "pyproject.toml",
			before: "[project]\r\nname = 'a'\r\n",
			change: domain.Dependency{Name: "attrs", Version: ">=23"},
			after:  "[project]\r\ndependencies = [\r\n    \"attrs>=23\",\r\n]\r\nname = 'a'\r\n",
		},
		"a line of requirements.txt is removed": {
			file:   "requirements.txt",
			before: "attrs[tests]==23\nrich\n",
			change: domain.Dependency{Name: "attrs", Remove: true},
			after:  "rich\n",
		},
		"dynamic dependencies are left to the model": {
			file:   "pyproject.toml",
			before: "[project]\ndynamic = [\"dependencies\"]\n",
			change: domain.Dependency{Name: "attrs"},
			err:    "in a way of its own",
		},
		"a version must be one": {
			file:   "requirements.txt",
			before: "rich\n",
			change: domain.Dependency{Name: "attrs", Version: "newest"},
			err:    "give a version",
		},
	} {
		t.Run(name, func(t *testing.T) {
			root, err := os.OpenRoot(fixture.Dir(t, fixture.Files{c.file: c.before}))
			require.NoError(t, err)
			defer root.Close()
			site := domain.Site{Files: root, Paths: []string{c.file}}

			err = depend(t.Context(), site, ".", c.change)
			if c.err != "" {
				assert.ErrorContains(t, err, c.err)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.after, language.Read(site, c.file))
		})
	}
}
