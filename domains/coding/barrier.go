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

// newSecret objects to credentials that a file did not have. They may be a test's, so a person can allow the path.
func newSecret(path string, before, after []byte) *contracts.Breach {
	var added []string
	for _, found := range secret.Find(string(after)) {
		// The keys in vendors' own manuals say that they are examples.
		if !bytes.Contains(before, []byte(found)) && !strings.HasSuffix(found, "EXAMPLE") {
			added = append(added, found)
		}
	}
	if len(added) == 0 {
		return nil
	}
	return &contracts.Breach{Path: path, Detail: "it adds what looks like a credential", Protected: true, Always: true, Adds: added}
}
