package worksite

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

func TestAnAgentGetsTheHostsOfItsProviderAlone(t *testing.T) {
	providers := []provider.Provider{
		{Name: "openai", BaseURL: "https://api.openai.test/v1", KeyVariables: []string{"OPENAI_API_KEY"}},
		{Name: "gemini", BaseURL: "https://api.gemini.test", KeyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
	}
	for _, c := range []struct{ command, variable, want string }{
		{"mini", "OPENAI_API_KEY=k", "[api.openai.test]"},
		{"codex", "CODEX_API_KEY=k", "[api.openai.test]"},
		{"gemini", "GOOGLE_API_KEY=k", "[api.gemini.test]"},
		{"mini", "MY_GATEWAY=https://gateway.test:8443/v1", "[gateway.test:8443]"},
		{"OPENAI_BASE_URL='http://localhost:8000/v1' mini", "OTHER=1", "[localhost:8000]"},
		{"curl https://elsewhere.test", "OTHER=1", "[]"},
	} {
		hosts := agentHosts(contracts.Options{Agent: c.command}, []string{c.variable}, providers)
		assert.Equal(t, c.want, fmt.Sprint(hosts), c.command)
	}
}
