package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// fault is the error object, which all the formats have in much the same form.
type fault struct {
	Message, Type string
	// Code is a word at OpenAI, and an HTTP status at Google and OpenRouter.
	Code    any
	Details []struct{ RetryDelay string }
}

func faultIn(data []byte) (f fault, found bool) {
	var envelope struct{ Error json.RawMessage }
	if json.Unmarshal(data, &envelope) != nil || len(envelope.Error) == 0 || string(envelope.Error) == "null" {
		return f, false
	}
	_ = json.Unmarshal(envelope.Error, &f) // it may be a bare string
	f.Message = cmp.Or(f.Message, string(envelope.Error))
	return f, true
}

// status returns what a fault in mid-stream amounts to. One that does not say may pass.
func (f fault) status() int {
	if code, isNumber := f.Code.(float64); isNumber {
		return int(code)
	}
	if f.Type == "invalid_request_error" {
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

func errorForResponse(status int, header http.Header, body []byte) error {
	if location := header.Get("Location"); location != "" {
		return fmt.Errorf("the server redirects to %s. Give that address as --base-url", location)
	}
	f, _ := faultIn(body)
	f.Message = cmp.Or(f.Message, string(body))
	return f.classify(status, header)
}

var (
	overflowMessage = regexp.MustCompile(`(?i)context[ _](length|window|size|limit)|prompt is too long|maximum prompt length|input token count.*exceeds|too many tokens|reduce the length|request_too_large`)
	badKeyMessage   = regexp.MustCompile(`(?i)API key not valid|incorrect API key`)
)

func (f fault) classify(status int, header http.Header) error {
	err := fmt.Errorf("HTTP %d: %s", status, clip.Line(f.Message, 600))
	switch {
	case status != http.StatusTooManyRequests && (status == http.StatusRequestEntityTooLarge || overflowMessage.MatchString(fmt.Sprint(f.Message, f.Code, f.Type))):
		return fmt.Errorf("%w: %w", provider.ErrOverflow, err)
	case status == http.StatusUnauthorized || status == http.StatusForbidden || badKeyMessage.MatchString(f.Message):
		return fmt.Errorf("%w: %w", provider.ErrKey, err)
	case status == http.StatusNotFound:
		return fmt.Errorf("%w. Check the model's name, and --base-url, which usually ends in /v1", err)
	case f.Code == "insufficient_quota":
		return err
	// Groq refuses a turn whose call the model garbled, and another try may do better.
	case status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests || status >= 500 || f.Code == "tool_use_failed":
		return &provider.Transient{Err: err, After: f.wait(header.Get("Retry-After"))}
	default:
		return err
	}
}

// wait reads either form of Retry-After that RFC 9110 allows, or else Google's RetryInfo.
func (f fault) wait(retryAfter string) (wait time.Duration) {
	if seconds, err := strconv.ParseUint(retryAfter, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(retryAfter); err == nil {
		return max(time.Until(date), 0)
	}
	for _, detail := range f.Details {
		delay, _ := time.ParseDuration(detail.RetryDelay) // most details are of other kinds
		wait = max(wait, delay)
	}
	return wait
}
