package snapshot_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
)

func TestUntrackedFilesThatUsuallyHoldSecretsStayOut(t *testing.T) {
	const key = "-----BEGIN RSA " + "PRIVATE KEY-----\nAAAA\n"
	tracked := fixture.Files{".gitignore": "ignored.cfg\n", "testdata/.env": "A=1", "testdata/test.key": key}
	harmless := fixture.Files{
		".env.example": "A=", "env.go": "", "secrets.go": "", "public.pem": "-----BEGIN CERTIFICATE-----", "id_rsa.pub": "",
		"package.json": "{}", "web/.npmrc": "//registry.example.com/:_authToken=${NPM_TOKEN}\n",
	}
	secrets := fixture.Files{
		".env": "A=1", "api/.ENV.local": "A=1", "prod.env": "A=1", ".aws/credentials": "", "deploy/id_ed25519": key, "server.pem": key,
		"account.json": `{"private_key": "` + key + `"}`, ".npmrc": "//registry.example.com/:_authToken=abc\r\n",
		"infra/terraform.tfstate": "{}",
	}
	dir := fixture.Dir(t, tracked)
	fixture.Commit(t, dir)
	fixture.Write(t, dir, harmless.With(secrets).With(fixture.Files{"ignored.cfg": ""}))
	store := open(t, blob.InDir(t.TempDir()))

	workspace, err := store.Capture(t.Context(), dir, snapshot.Selection{})
	require.NoError(t, err)
	tree, err := store.Load(t.Context(), *workspace.Snapshot)
	require.NoError(t, err)
	require.Equal(t, slices.Sorted(maps.Keys(tracked.With(harmless))), tree.Paths())
	require.Equal(t, slices.Sorted(maps.Keys(secrets)), workspace.Withheld.Files)

	workspace, err = store.Capture(t.Context(), dir, snapshot.Selection{Include: []string{".env", "ignored.cfg"}})
	require.NoError(t, err)
	included, err := store.Load(t.Context(), *workspace.Snapshot)
	require.NoError(t, err)
	require.Equal(t, []string{".env", "ignored.cfg"}, tree.Changed(included))
	require.Equal(t, len(secrets)-1, workspace.Withheld.Count)

	for _, name := range []string{"absent", "../outside", "api"} {
		_, err = store.Capture(t.Context(), dir, snapshot.Selection{Include: []string{name}})
		require.ErrorContains(t, err, "is not a file of the workspace")
	}
}
