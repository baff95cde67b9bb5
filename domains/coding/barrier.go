package coding

import (
	"bytes"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/secret"
)

// These files decide how the project is judged, here or in CI. They are in lower
// case because some file systems ignore it.
var protected = []string{
	"pawl.toml", ".github/workflows/**", ".github/actions/**", ".gitlab-ci.yml", ".circleci/**",
	".buildkite/**", ".ci/**", ".travis.yml", "azure-pipelines.yml", "jenkinsfile",
}

func protectedPath(path string, _, _ []byte) *contracts.Breach {
	for _, pattern := range protected {
		if doublestar.MatchUnvalidated(pattern, strings.ToLower(path)) {
			return &contracts.Breach{Path: path, Detail: "it configures how the project is checked", Protected: true}
		}
	}
	return nil
}

func newSecret(path string, before, after []byte) *contracts.Breach {
	for _, found := range secret.Find(string(after)) {
		if !bytes.Contains(before, []byte(found)) {
			return &contracts.Breach{Path: path, Detail: "it adds what looks like a credential"}
		}
	}
	return nil
}
