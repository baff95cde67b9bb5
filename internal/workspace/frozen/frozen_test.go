package frozen

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func TestFrozen(t *testing.T) {
	tree := fixture.Files{
		"ci/check.sh": "#!/bin/sh\r\n. \"$(dirname \"$0\")/env.sh\"\r\npython app.py | diff - expected.txt\r\n", "ci/env.sh": "",
		"app.py": "", "expected.txt": "", "README.md": "", "verify.py": "",
		"Makefile": "include rules.mk\n", "rules.mk": "test:\n\t@python3 verify.py\n",
		"package.json": `{"scripts": {"test": "npm run test && sh ci/check.sh"}}`,
	}.Tree()
	for command, want := range map[string]string{
		"grep -q done README.md":               "",
		"cd ci && TZ=UTC timeout 5 ./check.sh": "ci/check.sh ci/env.sh",
		"bash -c 'sh -e ci/check.sh'":          "ci/check.sh ci/env.sh expected.txt",
		"npm test":                             "ci/check.sh ci/env.sh expected.txt",
		"make test":                            "GNUmakefile Makefile makefile rules.mk verify.py",
		"python app.py":                        "app.py",
		"'unclosed":                            "",
	} {
		assert.Equal(t, want, strings.Join(Files(tree, ".", command), " "), command)
	}
}
