package wire

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// fault is the error object, which all the formats have in much the same form.
type fault struct {
	Message, Type string
	// Code is a word at OpenAI, and an HTTP status at Google and OpenRouter.
	Code any
	// Details are Google's.
	Details []struct {
		RetryDelay string
		Violations []struct{ QuotaID string }
	}
	// Metadata is OpenRouter's. Raw is the error of the provider behind it, and Reasons are those of its moderation.
	Metadata struct {
		Raw     any
		Reasons []string
	}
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

// withUpstream adds what the provider behind a router said. The router's own message is only that there was an error.
func (f fault) withUpstream() fault {
	if f.Metadata.Raw == nil {
		return f
	}
	raw, isText := f.Metadata.Raw.(string)
	if !isText {
		raw = encoded(f.Metadata.Raw)
	}
	upstream, found := faultIn([]byte(raw))
	if found {
		raw = upstream.Message
		f.Code = cmp.Or(upstream.word(), f.word())
	}
	f.Message += ": " + raw
	return f
}

// word returns the fault's code, if that is a word.
func (f fault) word() string {
	word, _ := f.Code.(string)
	return word
}

// statuses are those that the vendors' words for an error stand for.
var statuses = map[string]int{
	"invalid_request_error":   http.StatusBadRequest,
	"data_residency_mismatch": http.StatusBadRequest,
	"authentication_error":    http.StatusUnauthorized,
	"invalid_api_key":         http.StatusUnauthorized,
	"billing_error":           http.StatusPaymentRequired,
	"permission_error":        http.StatusForbidden,
	"not_found_error":         http.StatusNotFound,
	"model_not_found":         http.StatusNotFound,
	"rate_limit_error":        http.StatusTooManyRequests,
	"rate_limit_exceeded":     http.StatusTooManyRequests,
}

// status returns the HTTP status that a fault in the middle of a stream amounts to.
// One that does not say counts as the server's, so that the call is tried again.
func (f fault) status() int {
	if code, isNumber := f.Code.(float64); isNumber {
		return int(code)
	}
	status := cmp.Or(statuses[f.word()], statuses[f.Type])
	if status == 0 && strings.HasPrefix(f.word(), "invalid_") {
		return http.StatusBadRequest
	}
	return cmp.Or(status, http.StatusInternalServerError)
}

// errorForConnection returns the error for a request that got no response.
func errorForConnection(err error) error {
	isMisconfigured := errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, new(*tls.CertificateVerificationError))
	if isMisconfigured {
		return fmt.Errorf("%w. Check --base-url, and the server's certificate", err)
	}
	return &provider.Transient{Err: fmt.Errorf("%w. Check --base-url, and that the server is up", err)}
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

// refused returns the error for a refusal or a safety stop, with whatever the server said of it.
func refused(causes ...string) error {
	said := strings.Join(lists.Only(causes, func(cause string) bool { return cause != "" }), ": ")
	return fmt.Errorf("%w (%s)", provider.ErrRefused, clip.Line(cmp.Or(said, "no reason was given"), 400))
}

func garbled(err error) error { return &provider.Transient{Err: err, Garbled: true} }

// Few vendors have a code for these errors, so they are known by their words.
var (
	overflowMessage = regexp.MustCompile(`(?i)context[ _](length|window|size|limit)|prompt is too long|maximum prompt length|` +
		`input token count.*exceeds|too many tokens|reduce the length|request_too_large`)
	badKeyMessage     = regexp.MustCompile(`(?i)API key not valid|incorrect API key`)
	dailyQuotaMessage = regexp.MustCompile(`(?i)per[ _-]?day|daily`)
	noCreditMessage   = regexp.MustCompile(`(?i)insufficient_quota|billing_hard_limit|credit balance is too low`)
	// The first is Groq's and OpenAI's, for a request that is over a whole minute's allowance. The second is OpenRouter's.
	overAllowanceMessage = regexp.MustCompile(`(?i)request too large.*limit (\d+), requested (\d+)`)
	affordableMessage    = regexp.MustCompile(`can only afford (\d+)`)
	// These are the settings that Pawl sends only for a model that it knows, or because the user asked.
	settingMessage = regexp.MustCompile(`(?i)thinking|reasoning|effort|output_config|cache_control|prompt_cache_key|max_?\w*tokens`)
	waitMessage    = regexp.MustCompile(`(?i)(?:try again|retry) in ((?:[\d.]+(?:ms|[hms]))+)`)
)

// classify returns an error that tells Pawl what to do next, such as to compact the conversation, to try again, or to give up.
func (f fault) classify(status int, header http.Header) error {
	f = f.withUpstream()
	err := fmt.Errorf("HTTP %d: %s", status, clip.Line(f.Message, 600))
	if tooLarge := f.tooLarge(err); tooLarge != nil {
		return tooLarge
	}
	switch {
	case f.isOutOfQuota(status):
		return fmt.Errorf("%w: %w", provider.ErrQuota, err)
	case f.isRateLimit(status):
		// This comes before an overflow, since it may speak of too many tokens as well.
		return &provider.Transient{Err: err, After: f.wait(header)}
	case status == http.StatusRequestEntityTooLarge || overflowMessage.MatchString(f.words()):
		return fmt.Errorf("%w: %w", provider.ErrOverflow, err)
	case f.isRefusal():
		return fmt.Errorf("%w: %w", provider.ErrRefused, err)
	case status == http.StatusUnauthorized || status == http.StatusForbidden || badKeyMessage.MatchString(f.Message):
		return fmt.Errorf("%w: %w", provider.ErrKey, err)
	case status == http.StatusNotFound:
		return fmt.Errorf("%w. Check the model's name, and --base-url, which usually ends in /v1", err)
	case f.word() == "tool_use_failed":
		// Groq refuses a turn whose call the model garbled.
		return garbled(err)
	case mayPass(status):
		return &provider.Transient{Err: err, After: f.wait(header)}
	case settingMessage.MatchString(f.Message) && !strings.Contains(f.Message, "signature"):
		return fmt.Errorf("%w: %w", provider.ErrParameter, err)
	default:
		return err
	}
}

// words returns all that the fault says of itself.
func (f fault) words() string { return f.Message + " " + f.word() + " " + f.Type }

// tooLarge returns nil unless the server would take the same conversation with a lower limit on output.
func (f fault) tooLarge(err error) *provider.TooLarge {
	if match := affordableMessage.FindStringSubmatch(f.Message); match != nil {
		return &provider.TooLarge{Err: fmt.Errorf("%w: %w", provider.ErrQuota, err), Affordable: number(match[1])}
	}
	match := overAllowanceMessage.FindStringSubmatch(f.Message)
	if match == nil || number(match[2]) <= number(match[1]) {
		return nil
	}
	err = fmt.Errorf("one request is over the account's rate limit, so no wait will help: %w. "+
		"Raise the account's tier, or set --context-tokens well below %s", err, match[1])
	return &provider.TooLarge{Err: err, Excess: number(match[2]) - number(match[1])}
}

// number reads digits. Too many of them give the largest number that there is.
func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

// isRateLimit also holds for Groq's, which may have the status of a request that is too large.
func (f fault) isRateLimit(status int) bool {
	return status == http.StatusTooManyRequests || f.word() == "rate_limit_exceeded"
}

// isOutOfQuota is true of some faults that look like a rate limit, but that no wait within a goal's time mends.
func (f fault) isOutOfQuota(status int) bool {
	if status == http.StatusPaymentRequired || noCreditMessage.MatchString(f.words()) {
		return true
	}
	// Google names the quota only in the details, and suggests a wait of seconds even for a daily one.
	exceeded := f.Message
	for _, detail := range f.Details {
		for _, violation := range detail.Violations {
			exceeded += " " + violation.QuotaID
		}
	}
	return f.isRateLimit(status) && dailyQuotaMessage.MatchString(exceeded)
}

func (f fault) isRefusal() bool {
	word := f.word()
	return word == "invalid_prompt" || word == "content_filter" || strings.Contains(word, "_policy") || len(f.Metadata.Reasons) > 0
}

func mayPass(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusConflict:
		return true
	case http.StatusNotImplemented, http.StatusHTTPVersionNotSupported:
		return false
	default:
		return status >= http.StatusInternalServerError
	}
}

// wait reads either form of Retry-After that RFC 9110 allows, or else Google's RetryInfo, or else the message.
// The last is all that an error in the middle of a stream has.
func (f fault) wait(header http.Header) (wait time.Duration) {
	retryAfter := header.Get("Retry-After")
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
	if match := waitMessage.FindStringSubmatch(f.Message); match != nil && wait == 0 {
		// A time that does not parse is as good as none.
		wait, _ = time.ParseDuration(match[1])
	}
	return wait
}
