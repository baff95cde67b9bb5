package config

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAValueOfTheWrongKindIsNamedInTheFilesOwnWords(t *testing.T) {
	for content, want := range map[string]string{
		`max_turns = "many"`:          "line 1: max_turns: it must be a whole number",
		`tolerate = "flaky"`:          "line 1: tolerate: it must be a list, in which each entry is text",
		"[[check]]\nadvisory = 'yes'": "line 2: check.advisory: it must be true or false",
		"[env]\nPORT = 8080":          "line 2: env.PORT: it must be text",
	} {
		_, err := ParseWorkspace("pawl.toml", []byte(content))
		require.EqualError(t, err, "pawl.toml: "+want)
	}
}
