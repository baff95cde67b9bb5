package vendormock

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// OpenRouter is Chat Completions as OpenRouter speaks it for a Claude model, to an account that can pay for so many tokens of output.
func OpenRouter(affordable int) Format {
	format := chat
	format.Name = "openrouter"
	format.Provider = "openrouter"
	format.KeyVariable = "OPENROUTER_API_KEY"
	format.ping = ": OPENROUTER PROCESSING\n\n"
	format.events = openRouterEvents
	format.tooLong = `{"error":{"message":"Provider returned error","code":400,"metadata":{"provider_name":"Anthropic","raw":` +
		fmt.Sprintf("%q", anthropic.tooLong) + `}}}`
	format.parse = func(r *http.Request, body []byte) (Request, error) {
		sent, err := strictly[struct {
			chatRequest
			MaxTokens int        `json:"max_tokens"`
			Cache     breakpoint `json:"cache_control"`
			Reasoning struct{ Effort string }
		}](body)
		request, wrong := readChat(r, sent.chatRequest)
		request.Limit = sent.MaxTokens
		request.Effort = sent.Reasoning.Effort
		// Without a limit, credit is set aside for the longest reply that the model can give.
		if request.Limit == 0 || request.Limit > affordable {
			return request, expectedError{http.StatusPaymentRequired, fmt.Sprintf(`{"error":{"code":402,"message":`+
				`"This request requires more credits, or fewer max_tokens. You requested up to 128000 tokens, but can only afford %d."}}`, affordable)}
		}
		return request, errors.Join(err, wrong)
	}
	return format
}

// openRouterEvents streams one block of thinking as fragments with the same index, of which the last has only the signature.
func openRouterEvents(s Step, id, proof string) []any {
	fragment := func(field, value string) object {
		return object{"reasoning_details": []object{{"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0, field: value}}}
	}
	thinking, signature, _ := strings.Cut(proof, "|")
	pieces := halves(thinking)
	return chatEventsAfter(s, id, fragment("text", pieces[0]), fragment("text", pieces[1]), fragment("signature", signature))
}

// Groq is Chat Completions for an account with so many tokens a minute. A request's input and its limit on output both count.
func Groq(perMinute int) Format {
	format := chat
	format.Name = "groq"
	format.Provider = "groq"
	format.KeyVariable = "GROQ_API_KEY"
	format.parse = func(r *http.Request, body []byte) (Request, error) {
		sent, err := strictly[struct {
			chatRequest
			MaxTokens int `json:"max_tokens"`
		}](body)
		request, wrong := readChat(r, sent.chatRequest)
		request.Limit = sent.MaxTokens
		if requested := len(fmt.Sprint(request.Turns))/4 + request.Limit; requested > perMinute {
			return request, expectedError{http.StatusRequestEntityTooLarge, fmt.Sprintf(`{"error":{"type":"tokens","code":"rate_limit_exceeded",`+
				`"message":"Request too large for model on tokens per minute (TPM): Limit %d, Requested %d, please reduce your message size."}}`,
				perMinute, requested)}
		}
		return request, errors.Join(err, wrong)
	}
	return format
}
