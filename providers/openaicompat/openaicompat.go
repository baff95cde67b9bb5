// Package openaicompat speaks the Chat Completions API to any server.
package openaicompat

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"time"

	"charm.land/fantasy"
	compat "charm.land/fantasy/providers/openaicompat"

	"github.com/pawl-dev/pawl/pkg/provider"
)

// KeyVariable holds the key, for a server that wants one.
const KeyVariable = "PAWL_API_KEY"

const maxReply = 16 << 20

// Provider returns the provider.
func Provider() provider.Provider {
	return provider.Provider{Name: "openai-compatible", Check: check, Complete: complete}
}

func check(endpoint provider.Endpoint) error {
	if endpoint.BaseURL == "" {
		return errors.New("base_url: openai-compatible needs the server's address, as in --base-url http://localhost:11434/v1")
	}
	return nil
}

func complete(ctx context.Context, endpoint provider.Endpoint, request provider.Request) (provider.Reply, error) {
	client, err := compat.New(compat.WithBaseURL(endpoint.BaseURL), compat.WithHTTPClient(plainClient{}))
	if err != nil {
		return provider.Reply{}, err
	}
	model, err := client.LanguageModel(ctx, endpoint.Model)
	if err != nil {
		return provider.Reply{}, err
	}
	response, err := model.Generate(ctx, toCall(request))
	if err != nil {
		return provider.Reply{}, classify(err)
	}
	return fromResponse(response), nil
}

// plainClient sends only Pawl's own headers, and only to the configured server.
// The SDK would add whatever it finds in OPENAI_* variables, which are meant for OpenAI.
type plainClient struct{}

func (plainClient) Do(request *http.Request) (*http.Response, error) {
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"pawl"}}
	if key := os.Getenv(KeyVariable); key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	client := http.Client{CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		return fmt.Errorf("%w to %s", errRedirected, next.URL.Redacted())
	}}
	response, err := client.Do(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	}
	return response, err
}

var errRedirected = errors.New("the server redirects")

func classify(err error) error {
	refused, answered := errors.AsType[*fantasy.ProviderError](err)
	switch {
	case errors.Is(err, errRedirected):
		return fmt.Errorf("%w. Give that address as --base-url", err)
	case errors.As(err, new(*url.Error)):
		return &provider.Transient{Err: fmt.Errorf("%w. Check --base-url, and that the server is up", err)}
	case !answered:
		return &provider.Transient{Err: fmt.Errorf("the reply is not a chat completion: %w", err)}
	case refused.IsRetryable():
		return &provider.Transient{Err: fmt.Errorf("HTTP %d: %w", refused.StatusCode, err), After: retryAfter(refused.ResponseHeaders["Retry-After"])}
	case refused.StatusCode == http.StatusUnauthorized || refused.StatusCode == http.StatusForbidden:
		return fmt.Errorf("HTTP %d: %w. Set %s to a key that the server accepts", refused.StatusCode, err, KeyVariable)
	case refused.StatusCode == http.StatusNotFound:
		return fmt.Errorf("HTTP 404: %w. Check the model's name, and --base-url, which usually ends in /v1", err)
	default:
		return fmt.Errorf("HTTP %d: %w", refused.StatusCode, err)
	}
}

// retryAfter reads either form that RFC 9110 allows: seconds, or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}
