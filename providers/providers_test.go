package providers

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

func TestEveryDefaultModelIsKnownAndEveryKnownModelIsComplete(t *testing.T) {
	for _, row := range Table() {
		_, isKnown := row.Model(row.DefaultModel)
		assert.Equal(t, row.DefaultModel != "", isKnown, row.Name)
		for _, model := range row.Models {
			found, _ := row.Model(model.Name)
			assert.Equal(t, model, found, "%s is listed twice", model.Name)
			assert.Positive(t, model.Window, model.Name)
			assert.Positive(t, model.MaxOutput, model.Name)
			assert.Less(t, model.Price.CacheRead, model.Price.Input, model.Name)
			assert.Less(t, model.Price.Input, model.Price.Output, model.Name)
			if len(model.Efforts) > 0 {
				assert.Contains(t, model.Efforts, model.DefaultEffort, model.Name)
				assert.Subset(t, contracts.Efforts(), model.Efforts, model.Name)
			}
		}
	}
}

func TestOpenAIsAddressIsKnownHoweverItIsSpelt(t *testing.T) {
	for address, want := range map[string]bool{
		"https://api.openai.com/v1":          true,
		"https://api.openai.com/v1/":         true,
		"https://API.openai.com:443/v1//":    true,
		"https://eu.api.openai.com/v1":       true,
		"https://notapi.openai.com/v1":       false,
		"https://api.openai.com.example/v1":  false,
		"https://example.com/api.openai.com": false,
	} {
		assert.Equal(t, want, isOpenAI(address), address)
	}
}

func TestAGatewayThatPointsToResponsesIsFollowed(t *testing.T) {
	var paths []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paths = append(paths, r.URL.Path)
		if r.URL.Path != "/v1/responses" {
			http.Error(w, `{"error":{"message":"Tools with reasoning_effort are not supported. Use /v1/responses."}}`, http.StatusBadRequest)
			return
		}
		fmt.Fprint(w, `{"type":"response.completed","response":{"output":[{"content":[{"type":"output_text","text":"Hello."}]}]}}`)
	}))
	request := provider.Request{Model: "gpt-6.2-sol", BaseURL: server.URL + "/v1/", Progress: func(int) {}}
	for range 2 {
		reply, err := openAIOrGateway(t.Context(), request)
		require.NoError(t, err)
		request.Messages = append(request.Messages, reply.Message)
	}
	server.Close()
	assert.Equal(t, []string{"/v1/chat/completions", "/v1/responses", "/v1/responses"}, paths)
}
