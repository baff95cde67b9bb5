package dashboard

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const testToken = "a-token-for-the-tests"

// noGoals is a source with nothing in it.
type noGoals struct{ Source }

func (noGoals) All(context.Context) ([]contracts.Result, error) { return nil, nil }

func (noGoals) Notes() (map[string]goals.Note, error) { return nil, nil }

func serve(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	New(noGoals{}, testToken).ServeHTTP(w, r)
	return w
}

func get(t *testing.T, address string) *http.Request {
	return httptest.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
}

func TestALinksTokenIsTradedForACookie(t *testing.T) {
	signedIn := serve(get(t, "/?text=cart&token="+testToken))
	assert.Equal(t, "/?text=cart", signedIn.Header().Get("Location"))
	cookie, err := http.ParseSetCookie(signedIn.Header().Get("Set-Cookie"))
	require.NoError(t, err)
	assert.True(t, cookie.HttpOnly)
	assert.NotContains(t, cookie.String(), testToken)

	withCookie := get(t, "/")
	withCookie.AddCookie(cookie)
	assert.Contains(t, serve(withCookie).Body.String(), "No goals yet")

	withAnother := get(t, "/")
	withAnother.AddCookie(&http.Cookie{Name: cookie.Name, Value: "another"})
	assert.Equal(t, http.StatusUnauthorized, serve(withAnother).Code)
}

func TestSigningInLeadsOnlyToTheDashboardsOwnPages(t *testing.T) {
	for next, want := range map[string]string{
		"/goals/abc":          "/goals/abc",
		"/goals/abc/checks/7": "/goals/abc/checks/7",
		"/goals/abc/cancel":   "/",
		"//elsewhere.example": "/",
	} {
		form := strings.NewReader("token=" + testToken + "&next=" + next)
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/sign-in", form)
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		assert.Equal(t, want, serve(r).Header().Get("Location"), next)
	}
}

func TestAPageThatTheBrowserHasIsNotSentAgain(t *testing.T) {
	r := get(t, "/")
	r.Header.Set("Authorization", "Bearer "+testToken)
	first := serve(r)
	require.Equal(t, http.StatusOK, first.Code)

	r.Header.Set("If-None-Match", first.Header().Get("ETag"))
	again := serve(r)
	assert.Equal(t, http.StatusNotModified, again.Code)
	assert.Empty(t, again.Body.String())
}
