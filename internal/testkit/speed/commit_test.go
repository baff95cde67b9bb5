package speed

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// BenchmarkCommit judges the last commit of a repository in any language, which must be a fix with its test.
func BenchmarkCommit(b *testing.B) {
	if *project == "" || *checks == "" {
		b.Skip("This needs PROJECT, a repository whose last commit is a fix with its test, and CHECKS, the command that checks it.")
	}
	r := newRig(b).with(fixture.OnlineEnv()...).with("GOPROXY=" + os.Getenv("GOPROXY"))
	byHand := func() float64 { return seconds(func() { r.run(*project, "sh", "-c", *checks) }) }
	gate := func() float64 {
		return r.goal(*project, contracts.Verified, "gate", "--base=HEAD^", "--head=HEAD", "--fresh")
	}
	t := rounds(byHand, gate)
	r.ratio("fix/checks", t[1], t[0])
}

// BenchmarkLargePatch judges a patch that changes many text files, beside one that changes a tenth as many.
func BenchmarkLargePatch(b *testing.B) {
	r := newRig(b)
	gate := func(count int) func() float64 {
		base := fixture.Files{"go.mod": "module notes\n\ngo 1.24\n", "notes.go": "package notes\n"}
		changes := fixture.Files{}
		for i := range count {
			name := fmt.Sprintf("notes/%d/note%d.txt", i/50, i)
			base[name] = "old\n"
			changes[name] = fmt.Sprintln("new", i)
		}
		workspace := fixture.Dir(b, base)
		patch := filepath.Join(b.TempDir(), "patch")
		require.NoError(b, os.WriteFile(patch, []byte(fixture.Patch(b, base, base.With(changes))), 0o600))
		return func() float64 { return r.goal(workspace, contracts.Unproven, "gate", "--patch", patch, "--fresh") }
	}
	t := rounds(gate(200), gate(2000))
	r.ratio("2000/200", t[1], t[0])
}
