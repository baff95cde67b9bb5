package deploy

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

const (
	archiveName = "pawl-" + runtime.GOOS + "-" + runtime.GOARCH
	released    = "#!/bin/sh\necho released\n"
)

// release returns the files of a release, laid out as make release lays them out.
func release(t *testing.T) fixture.Files {
	t.Helper()
	dir := fixture.Dir(t, fixture.Files{archiveName + "/pawl": released})
	archive, err := exec.CommandContext(t.Context(), "tar", "-czf", "-", "-C", dir, archiveName).Output()
	require.NoError(t, err)
	return fixture.Files{
		archiveName + ".tar.gz": string(archive),
		"checksums.txt":         fmt.Sprintf("%x  pawl-other.tar.gz\n%x  %s.tar.gz\n", sha256.Sum256(nil), sha256.Sum256(archive), archiveName),
	}
}

// installRelease runs the Action's first step at a tag, and returns the files of the runner's temporary folder.
func installRelease(t *testing.T, files fixture.Files) (fixture.Files, error) {
	t.Helper()
	served := http.FileServer(http.Dir(fixture.Dir(t, files)))
	server := httptest.NewServer(http.StripPrefix("/pawl-dev/pawl/releases/download/v1.2.3", served))
	defer server.Close()
	temp := t.TempDir()
	step := exec.CommandContext(t.Context(), "action/install")
	step.Env = []string{
		"PATH=" + os.Getenv("PATH"),
		"RUNNER_TEMP=" + temp,
		"GITHUB_OUTPUT=" + filepath.Join(temp, "outputs"),
		"GITHUB_SERVER_URL=" + server.URL,
		"ACTION_REPOSITORY=pawl-dev/pawl",
		"ACTION_REF=v1.2.3",
	}
	err := step.Run()
	return fixture.Read(t, temp), err
}

func TestTheActionInstallsTheReleaseOfItsTag(t *testing.T) {
	installed, err := installRelease(t, release(t))
	require.NoError(t, err)
	assert.Equal(t, released, installed["pawl/bin/pawl"])
	assert.Regexp(t, `^program=/.*/pawl/bin/pawl\ncache=/.*/pawl/cache/pawl\n$`, installed["outputs"])
}

func TestTheActionInstallsNoArchiveThatItsChecksumDoesNotMatch(t *testing.T) {
	for _, checksums := range []string{fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(nil), archiveName), ""} {
		installed, err := installRelease(t, release(t).With(fixture.Files{"checksums.txt": checksums + "\n"}))
		require.Error(t, err)
		assert.NotContains(t, installed, "pawl/bin/pawl")
	}
}
