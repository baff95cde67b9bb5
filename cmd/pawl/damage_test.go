package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// cutShort halves each file under a folder whose name has a suffix.
func cutShort(t *testing.T, dir, suffix string) {
	cut := 0
	for name, content := range fixture.Read(t, dir) {
		if strings.HasSuffix(name, suffix) {
			require.NoError(t, os.Truncate(filepath.Join(dir, name), int64(len(content)/2)))
			cut++
		}
	}
	require.Positive(t, cut)
}

func TestDamagedBlobsAreFoundAndTheSameGateMendsThem(t *testing.T) {
	u := newUser(t, quickCart(t))
	u.gate(quickCart(t), mendedQuickCart(t)).exits(0)
	u.pawl(0, "ledger", "verify")

	cutShort(t, filepath.Join(u.state(), "blobs"), "")
	assert.Contains(t, u.pawl(1, "ledger", "verify").stdout.String(), "blobs are damaged")
	assert.Equal(t, contracts.Verified, u.gate(quickCart(t), mendedQuickCart(t), "--timeout=2m").exits(0).result().Outcome)

	require.NoError(t, os.RemoveAll(filepath.Join(u.state(), "blobs")))
	assert.Contains(t, u.pawl(1, "ledger", "verify").stdout.String(), "no such blob")
}

func TestAGoalWhoseSettingsAreDamagedWhileItRunsEnds(t *testing.T) {
	u := newUser(t, quickCart(t))
	held, pause := fakemodel.Paused(rightEdit)
	run := u.ask(fakemodel.Start(t, held, submit))
	<-pause.Reached
	cutShort(t, filepath.Join(u.state(), "blobs"), "")
	pause.Release()
	assert.Contains(t, run.exits(3).result().Detail, "corrupt")
}

func TestAStreamThatIsCutShortIsFound(t *testing.T) {
	u := newUser(t, quickCart(t))
	id := u.gate(quickCart(t), mendedQuickCart(t)).exits(0).result().ID
	cutShort(t, filepath.Join(u.state(), "goals", id), "PAWL_EVENTS/msgs/1.blk")
	assert.Regexp(t, "goal "+id+": its stream", u.pawl(1, "ledger", "verify").stdout.String())
}

func TestADamagedLedgerNamesARemedyThatWorks(t *testing.T) {
	u := newUser(t, quickCart(t))
	id := u.gate(quickCart(t), mendedQuickCart(t)).exits(0).result().ID
	file := filepath.Join(u.state(), "ledger.db")
	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	const page = 4096
	start := string(whole[:2*page])
	for _, damaged := range []string{"junk", strings.Repeat("x", len(whole)), start, start + strings.Repeat("x", len(whole)-len(start))} {
		require.NoError(t, os.WriteFile(file, []byte(damaged), 0o600))
		assert.Contains(t, u.pawl(3, "list").stderr.String(), "Move it away or delete it")
	}
	require.NoError(t, os.Remove(file))
	assert.Contains(t, u.pawl(0, "list").stdout.String(), id)
}

func TestTimeInWhichPawlIsStoppedCountsAgainstNoLimit(t *testing.T) {
	const limit = 15 * time.Second
	u := newUser(t, quickCart(t))
	held, pause := fakemodel.Paused(rightEdit)
	model := fakemodel.Start(t, held, submit)
	run := u.ask(model, "--timeout", limit.String(), "--stall-timeout", limit.String())
	<-pause.Reached
	require.NoError(t, run.Process.Signal(syscall.SIGSTOP))
	time.Sleep(limit + 2*time.Second)
	require.NoError(t, run.Process.Signal(syscall.SIGCONT))
	pause.Release()
	assert.Equal(t, contracts.Verified, run.exits(0).result().Outcome)
	assert.Len(t, model.Requests(), 2, "no call is paid for twice")
}

func TestAServiceKeepsItsCacheWithinTheLimit(t *testing.T) {
	u := newUser(t, quickCart(t))
	cache := filepath.Join(u.home, "cache", "pawl")
	fixture.Write(t, u.home, fixture.Files{
		".config/pawl/config.toml":            `cache_size = "2MiB"`,
		"cache/pawl/toolchains/old/store/big": strings.Repeat("x", 3<<20),
	})
	u = u.with("XDG_CACHE_HOME=" + filepath.Dir(cache))
	server := u.start("serve", "all")
	eventually(t, "the downloads are removed", func() bool {
		_, err := os.Stat(filepath.Join(cache, "toolchains", "old"))
		return err != nil
	})
	require.NoError(t, server.Process.Signal(syscall.SIGTERM))
	server.wait()
	u.gate(quickCart(t), mendedQuickCart(t)).exits(0)
}
