package keys

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func signer(t *testing.T, home string) string {
	t.Helper()
	key, err := Signing(t.Context(), home)
	require.NoError(t, err)
	return journal.PublicKey(key)
}

func TestAKeyIsMadeOnceAndStaysKnownAfterAChange(t *testing.T) {
	t.Setenv("PAWL_SIGNING_KEY", "")
	home := t.TempDir()
	assert.Empty(t, Known(home))
	made := signer(t, home)
	assert.Equal(t, made, signer(t, home))
	assert.NotEqual(t, made, signer(t, t.TempDir()))

	t.Setenv("PAWL_SIGNING_KEY", strings.Repeat("5", 64))
	given := signer(t, home)
	assert.NotEqual(t, made, given)
	assert.ElementsMatch(t, []string{made, given}, Known(home))
}

func TestABadSecretIsRefusedByTheNameOfItsSource(t *testing.T) {
	t.Setenv("PAWL_SIGNING_KEY", "")
	t.Setenv("PAWL_DASHBOARD_TOKEN", "short")
	home := fixture.Dir(t, fixture.Files{"signing.key": "abcd\n"})

	_, err := Signing(t.Context(), home)
	require.ErrorContains(t, err, "signing.key must hold 64 hex digits")
	_, _, err = Token(t.Context(), home)
	require.EqualError(t, err, "PAWL_DASHBOARD_TOKEN must hold at least 16 characters")
}

func TestATokenMayBeSavedByAnEditorOnWindows(t *testing.T) {
	t.Setenv("PAWL_DASHBOARD_TOKEN", "")
	home := fixture.Dir(t, fixture.Files{"dashboard.token": "\ufeffsixteen-letters!\r\n"})
	token, from, err := Token(t.Context(), home)
	require.NoError(t, err)
	assert.Equal(t, "sixteen-letters!", token)
	assert.Equal(t, home+"/dashboard.token", from)
}
