package wire_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/provider"
	"github.com/pawl-dev/pawl/providers/wire"
)

// answered returns what a format makes of a response. A body with the status 200 is sent as the only event of a stream.
func answered(t *testing.T, complete provider.Format, status int, body string) (provider.Reply, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if status != http.StatusOK {
			http.Error(w, body, status)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\n", body)
	}))
	defer server.Close()
	r := question()
	r.BaseURL = server.URL
	r.Progress = func(int) {}
	return complete(t.Context(), r)
}

// kindOf says in a word or two what Pawl will do about an error.
func kindOf(err error) string {
	if tooLarge, is := errors.AsType[*provider.TooLarge](err); is {
		return fmt.Sprintf("affords %d, over by %d", tooLarge.Affordable, tooLarge.Excess)
	}
	if transient, is := errors.AsType[*provider.Transient](err); is {
		if transient.Garbled {
			return "garbled"
		}
		return fmt.Sprint("wait ", transient.After)
	}
	for kind, known := range map[string]error{
		"overflow": provider.ErrOverflow, "key": provider.ErrKey, "quota": provider.ErrQuota,
		"refused": provider.ErrRefused, "cut off": provider.ErrCutOff, "setting": provider.ErrParameter,
		"whole": nil,
	} {
		if errors.Is(err, known) {
			return kind
		}
	}
	return "permanent"
}

func TestWhatEachVendorsFaultMeans(t *testing.T) {
	chat := wire.Chat{}.Complete
	failed := func(code, message string) string {
		return fmt.Sprintf(`{"type":"response.failed","response":{"error":{"code":%q,"message":%q}}}`, code, message)
	}
	coded := func(code, message string) string {
		return fmt.Sprintf(`{"error":{"code":%q,"message":%q}}`, code, message)
	}
	routed := func(raw string) string {
		return fmt.Sprintf(`{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":%q}}}`, raw)
	}
	quota := func(id string) string {
		return fmt.Sprintf(`{"error":{"code":429,"message":"You exceeded your current quota.",`+
			`"details":[{"violations":[{"quotaId":%q}]},{"retryDelay":"9s"}]}}`, id)
	}
	finished := func(reason string) string { return fmt.Sprintf(`{"candidates":[{"finishReason":%q}]}`, reason) }
	for _, c := range []struct {
		complete   provider.Format
		status     int
		body, want string
	}{
		{wire.Responses, 200, failed("invalid_prompt", "Flagged."), "refused"},
		{wire.Responses, 200, failed("bio_policy", "No."), "refused"},
		{wire.Responses, 200, failed("data_residency_mismatch", "No."), "permanent"},
		{wire.Responses, 200, failed("insufficient_quota", "No."), "quota"},
		{wire.Responses, 200, failed("context_length_exceeded", "No."), "overflow"},
		{wire.Responses, 200, failed("rate_limit_exceeded", "Too many tokens. Please try again in 1m2.5s."), "wait 1m2.5s"},
		{wire.Responses, 200, failed("server_is_overloaded", "Later."), "wait 0s"},
		{wire.Responses, 200, `{"type":"response.completed","response":{"output":[{"content":[{"refusal":"No."}]}]}}`, "refused"},
		{wire.Responses, 429, coded("rate_limit_exceeded", "Request too large (TPM): Limit 300, Requested 345."), "affords 0, over by 45"},

		{chat, 413, coded("rate_limit_exceeded", "Too many tokens a minute."), "wait 0s"},
		{chat, 413, "Request Entity Too Large", "overflow"},
		{chat, 429, coded("rate_limit_exceeded", "Limit reached on tokens per day (TPD). Please try again in 7m."), "quota"},
		{chat, 429, `{"error":{"code":429,"message":"Rate limit exceeded: free-models-per-day"}}`, "quota"},
		{chat, 402, `{"error":{"code":402,"message":"You requested up to 65536 tokens, but can only afford 3395."}}`, "affords 3395, over by 0"},
		{chat, 403, `{"error":{"code":403,"message":"Flagged.","metadata":{"reasons":["violence"]}}}`, "refused"},
		{chat, 400, routed(`{"error":{"message":"prompt is too long: 9 tokens > 8 maximum"}}`), "overflow"},
		{chat, 400, routed("Invalid `signature` in `thinking` block"), "permanent"},
		{chat, 400, coded("tool_use_failed", "Failed to call a function."), "garbled"},
		{chat, 400, coded("", "Unrecognized request argument supplied: prompt_cache_key"), "setting"},
		{chat, 501, "Unsupported method", "permanent"},
		{chat, 200, "<html>", "garbled"},
		{chat, 200, `{"choices":[{"delta":{"refusal":"No."},"finish_reason":"stop"}]}`, "refused"},
		{chat, 200, `{"choices":[{"delta":{},"finish_reason":"insufficient_system_resource"}]}`, "wait 0s"},
		{chat, 200, `{"choices":[{"delta":{},"finish_reason":"error","error":{"code":401,"message":"No."}}]}`, "key"},
		{chat, 200, `{"choices":[{"message":{"content":"Half"},"finish_reason":"length"}]}`, "cut off"},
		{chat, 200, `{"choices":[{"delta":{"content":"All."},"finish_reason":"eos"}]}`, "whole"},

		{wire.Anthropic, 200, `{"type":"message","content":[],"stop_reason":"refusal"}`, "refused"},
		{wire.Anthropic, 200, `{"type":"message","content":[],"stop_reason":"model_context_window_exceeded"}`, "overflow"},
		{wire.Anthropic, 200, `{"type":"error","error":{"type":"billing_error","message":"No."}}`, "quota"},
		{wire.Anthropic, 200, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, "wait 0s"},

		{wire.Gemini, 429, quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "quota"},
		{wire.Gemini, 429, quota("GenerateRequestsPerMinutePerProjectPerModel"), "wait 9s"},
		{wire.Gemini, 200, `{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`, "refused"},
		{wire.Gemini, 200, finished("RECITATION"), "refused"},
		{wire.Gemini, 200, finished("UNEXPECTED_TOOL_CALL"), "garbled"},
	} {
		_, err := answered(t, c.complete, c.status, c.body)
		assert.Equal(t, c.want, kindOf(err), "%s gave %v", c.body, err)
	}

	_, err := answered(t, chat, 400, routed("the real cause"))
	assert.ErrorContains(t, err, "Provider returned error: the real cause")
}

func TestFragmentsOfReasoningAreMergedByTypeAndIndex(t *testing.T) {
	for name, c := range map[string]struct{ fragments, want string }{
		"a late signature": {
			`{"type":"reasoning.text","text":"a","signature":"","index":0},{"type":"reasoning.text","text":"b","index":0},` +
				`{"type":"reasoning.text","text":null,"signature":"s","index":0}`,
			`{"type":"reasoning.text","text":"ab","signature":"s","index":0}`,
		},
		"two types at one index": {
			`{"type":"reasoning.summary","summary":"a","index":0},{"type":"reasoning.encrypted","data":"x","index":0},` +
				`{"type":"reasoning.summary","summary":"b","index":0},{"type":"reasoning.encrypted","data":"y","index":0}`,
			`{"type":"reasoning.summary","summary":"ab","index":0},{"type":"reasoning.encrypted","data":"x","index":0},` +
				`{"type":"reasoning.encrypted","data":"y","index":0}`,
		},
		"two indexes": {
			`{"type":"reasoning.text","text":"a","index":0},{"type":"reasoning.text","text":"b","index":1}`,
			`{"type":"reasoning.text","text":"a","index":0},{"type":"reasoning.text","text":"b","index":1}`,
		},
		"a block after a signed one": {
			`{"type":"reasoning.text","text":"a","signature":"s"},{"type":"reasoning.text","text":"b","signature":"t"}`,
			`{"type":"reasoning.text","text":"a","signature":"s"},{"type":"reasoning.text","text":"b","signature":"t"}`,
		},
	} {
		event := `{"choices":[{"delta":{"content":"Hi.","reasoning_details":[` + c.fragments + `]},"finish_reason":"stop"}]}`
		reply, err := answered(t, wire.Chat{}.Complete, http.StatusOK, event)
		require.NoError(t, err, name)
		assert.JSONEq(t, `{"reasoning_details":[`+c.want+`]}`, reply.Message.Native, name)
	}
}
