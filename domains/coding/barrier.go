package coding

import (
	"bytes"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/secret"
)

// protected matches the files that decide how the project is judged, here or in CI.
// Paths are compared in lower case, because some file systems ignore case.
var protected = []string{
	"pawl.toml", ".github/workflows/**", ".github/actions/**", ".gitlab-ci.yml", ".circleci/**",
	".buildkite/**", ".ci/**", ".travis.yml", "azure-pipelines.yml", "jenkinsfile",
}

// protectedPath objects to any change to a protected file.
func protectedPath(path string, _, _ []byte) *contracts.Breach {
	for _, pattern := range protected {
		if doublestar.MatchUnvalidated(pattern, strings.ToLower(path)) {
			return &contracts.Breach{Path: path, Detail: "it configures how the project is checked", Protected: true}
		}
	}
	return nil
}

// newSecret objects to credentials that a file did not have before. They may be a test's dummies, so a person can allow the path.
func newSecret(path string, before, after []byte) *contracts.Breach {
	var added []string
	for _, found := range secret.Find(string(after)) {
		// The keys in vendors' own manuals end in EXAMPLE.
		if !bytes.Contains(before, []byte(found)) && !strings.HasSuffix(found, "EXAMPLE") {
			added = append(added, found)
		}
	}
	if len(added) == 0 {
		return nil
	}
	return &contracts.Breach{Path: path, Detail: "it adds what looks like a credential", Protected: true, Always: true, Adds: added}
}
