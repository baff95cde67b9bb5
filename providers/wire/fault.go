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

// faultIn returns the error object of a reply or an event, if it has one.
func faultIn(data []byte) (f fault, found bool) {
	var envelope struct{ Error json.RawMessage }
	err := json.Unmarshal(data, &envelope)
	if err != nil || len(envelope.Error) == 0 || string(envelope.Error) == "null" {
		return f, false
	}
	// Some servers give a bare string, which then serves as the message.
	_ = json.Unmarshal(envelope.Error, &f)
	f.Message = cmp.Or(f.Message, string(envelope.Error))
	return f, true
}

// status returns the HTTP status that a fault in the middle of a stream amounts to.
// One that does not say counts as the server's, so that the call is tried again.
func (f fault) status() int {
	if code, isNumber := f.Code.(float64); isNumber {
		return int(code)
	}
	if f.Type == "invalid_request_error" {
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

// errorForResponse returns the error that a status other than 200 stands for.
func errorForResponse(status int, header http.Header, body []byte) error {
	if location := header.Get("Location"); location != "" {
		return fmt.Errorf("the server redirects to %s. Give that address as --base-url", location)
	}
	f, _ := faultIn(body)
	f.Message = cmp.Or(f.Message, string(body))
	return f.classify(status, header)
}

// Few vendors have a code for these two errors, so they are known by their words.
var (
	overflowMessage = regexp.MustCompile(`(?i)context[ _](length|window|size|limit)|prompt is too long|maximum prompt length|` +
		`input token count.*exceeds|too many tokens|reduce the length|request_too_large`)
	badKeyMessage = regexp.MustCompile(`(?i)API key not valid|incorrect API key`)
)

// classify returns an error that tells Pawl what to do next: compact the conversation, ask for a key, try again, or give up.
func (f fault) classify(status int, header http.Header) error {
	err := fmt.Errorf("HTTP %d: %s", status, clip.Line(f.Message, 600))
	switch {
	case f.isOverflow(status):
		return fmt.Errorf("%w: %w", provider.ErrOverflow, err)
	case f.isBadKey(status):
		return fmt.Errorf("%w: %w", provider.ErrKey, err)
	case status == http.StatusNotFound:
		return fmt.Errorf("%w. Check the model's name, and --base-url, which usually ends in /v1", err)
	case f.isTransient(status):
		return &provider.Transient{Err: err, After: f.wait(header.Get("Retry-After"))}
	default:
		return err
	}
}

func (f fault) isOverflow(status int) bool {
	// A rate limit may speak of too many tokens as well.
	if status == http.StatusTooManyRequests {
		return false
	}
	return status == http.StatusRequestEntityTooLarge || overflowMessage.MatchString(fmt.Sprint(f.Message, f.Code, f.Type))
}

func (f fault) isBadKey(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden || badKeyMessage.MatchString(f.Message)
}

func (f fault) isTransient(status int) bool {
	switch f.Code {
	case "insufficient_quota":
		// This has the status of a rate limit, but no wait mends it.
		return false
	case "tool_use_failed":
		// Groq refuses a turn whose call the model garbled, and another try may do better.
		return true
	}
	switch status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	default:
		return status >= http.StatusInternalServerError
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
		// Most details are of other kinds, and give no delay.
		delay, _ := time.ParseDuration(detail.RetryDelay)
		wait = max(wait, delay)
	}
	return wait
}
