package toolexec_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	leaveThings = `echo t > "$TMPDIR/t"; echo h > ~/h; mkdir -p out/deep empty; echo o > out/deep/o; echo l > src/l.log`
	showThings  = `cat "$TMPDIR/t" ~/h out/deep/o src/l.log 2> /dev/null; ls -d empty 2> /dev/null; true`
	allThings   = "t\nh\no\nl\nempty\n[exit status 0]"
	noThings    = "[exit status 0]"
)

var ignoring = fixture.Files{".gitignore": "out/\n*.log\n", "src/a": "one\n"}

func (d *draft) run(command string) string {
	d.t.Helper()
	return d.call("run", args{"command": command})
}

// inEachKind runs a test under each sandbox, and without one.
func inEachKind(t *testing.T, test func(*testing.T, sandbox.Sandbox)) {
	t.Helper()
	sandboxtest.Each(t, test)
	t.Run("none", func(t *testing.T) { test(t, sandbox.Sandbox{Kind: sandbox.None}) })
}

func TestCommandsRunInBash(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		fixture.Skip(t, "bash", err)
	}
	told := newDraft(t, anyBox, ignoring).run(`set -o pipefail; words=({a,b}c); [[ ${words[1]} == b* ]] && cat <(echo "${words[@]}")`)
	assert.Equal(t, "ac bc\n[exit status 0]", told)
}

func TestOutputHasNoCodesForATerminal(t *testing.T) {
	d := newDraft(t, anyBox, fixture.Files{"coloured": "\x1b[31mred\n"})
	told := d.run(`printf '\033[1;31mFAIL\033[0m\033[2K \033]8;;file:///a\033\\a\033]8;;\033\\\033(B [0m\n'`)
	assert.Equal(t, "FAIL a [0m\n[exit status 0]", told)
	assert.Contains(t, d.call("read_file", args{"path": "coloured"}), "\x1b[31mred", "a file is shown as it is")
}

func TestGitShowsTheDraftAgainstTheBase(t *testing.T) {
	inEachKind(t, func(t *testing.T, box sandbox.Sandbox) {
		d := newDraft(t, box, ignoring)
		d.call("edit_file", args{"path": "src/a", "old": "one", "new": "two"})
		d.run("echo new > b; echo l > l.log")
		assert.Equal(t, " M src/a\n?? b\nBase\n[exit status 0]", d.run("git status --short && git log --format=%s"))
		assert.Contains(t, d.run("git diff"), "-one\n+two\n")

		d.run("git stash --include-untracked")
		assert.Equal(t, "one\n", d.file("src/a"))
		assert.Equal(t, "one\n[exit status 0]", d.run("cat src/a"))
		d.run("git stash pop")
		assert.Equal(t, "two\nnew\n", d.file("src/a")+d.file("b"))
		assert.Equal(t, "[exit status 0]", d.run("git stash list"))
	})
}

func TestWhatACommandLeavesLastsForItsOwnLineOfWork(t *testing.T) {
	inEachKind(t, func(t *testing.T, box sandbox.Sandbox) {
		d := newDraft(t, box, ignoring)
		d.run(leaveThings)
		d.call("edit_file", args{"path": "src/a", "old": "one", "new": "two"})
		assert.Equal(t, "1\to\n", d.call("read_file", args{"path": "out/deep/o"}))
		assert.Equal(t, ".gitignore\nsrc/a\n", d.call("list_files", args{}))
		assert.Equal(t, allThings, d.run(showThings))
		assert.Equal(t, []string{".gitignore", "src/a"}, d.tree().Paths())
		own := d.request.Body.Scratch

		d.request.Body.Scratch = ""
		assert.Equal(t, noThings, d.run(showThings), "another branch")

		d.request.Goal = "another"
		d.request.Body.Scratch = own
		assert.Regexp(t, `^\[exit status 0\]\n\[/tmp, the home and ignored files were reset`, d.run(showThings), "another goal")

		d.request.Goal = ""
		d.request.Body.Scratch = own
		assert.Equal(t, allThings, d.run(showThings))
	})
}

func TestAModelIsToldOnceWhenItsScratchFilesAreLost(t *testing.T) {
	d := newDraft(t, anyBox, ignoring)
	d.run(leaveThings)
	// Another worker has a cache of its own, and runs the next command.
	first := d.service.Worker.Cache
	d.service.Worker.Cache = t.TempDir()
	assert.Regexp(t, `^\[exit status 0\]\n\[.* were reset`, d.run(showThings))
	assert.Equal(t, noThings, d.run(showThings))

	d.service.Worker.Cache = first
	assert.Regexp(t, `^\[exit status 0\]\n\[.* were reset`, d.run(showThings), "what the first worker has is out of date")
}

func TestSidecarsStartAfreshForEachCommand(t *testing.T) {
	d := newDraft(t, anyBox, ignoring)
	d.changeSpec(func(spec *contracts.Spec) {
		spec.Rig.Sidecars = []contracts.Sidecar{{Name: "db", Command: `mkdir "$TMPDIR/data" && : > ~/up`, Ready: "test -e ~/up"}}
	})
	d.run(leaveThings)
	assert.Regexp(t, `^\[exit status 0\]\n\[.* are reset after each command`, d.run(showThings))
}

func TestALinkLeftInTmpLeadsNoMountAstray(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		outside := t.TempDir()
		d := newDraft(t, box, ignoring)
		d.changeSpec(func(spec *contracts.Spec) { spec.MountAt = "/tmp/above/project" })
		d.run("true")
		made, err := filepath.Glob(filepath.Join(d.service.Worker.Cache, "*/*/drafts/scratch/*/tmp/above"))
		require.NoError(t, err)
		require.Len(t, made, 1)
		require.NoError(t, os.RemoveAll(made[0]))
		require.NoError(t, os.Symlink(outside, made[0]))

		assert.Equal(t, "one\n[exit status 0]", d.run("cat src/a"))
		assert.NoDirExists(t, filepath.Join(outside, "project"))
	})
}

func TestFileToolsTakeThePathsThatCommandsPrint(t *testing.T) {
	inEachKind(t, func(t *testing.T, box sandbox.Sandbox) {
		d := newDraft(t, box, ignoring)
		top, _, _ := strings.Cut(d.run("pwd"), "\n")
		assert.Equal(t, "1\tone\n", d.call("read_file", args{"path": top + "/src/a"}))
		assert.Equal(t, "1\tone\n", d.call("read_file", args{"path": "file://" + top + "/src/../src/a"}))
		assert.Equal(t, ".gitignore\nsrc/a\n", d.call("list_files", args{"path": top}))
		assert.Equal(t, "src/a\n", d.call("glob", args{"pattern": top + "/src/*"}))
		assert.Equal(t, "src/a:1: one\n", d.call("grep", args{"pattern": "one", "path": top + "/src/"}))

		d.call("edit_file", args{"path": top + "/src/a", "old": "one", "new": "two"})
		d.call("write_file", args{"path": top + "/b", "content": top + "/src/a"})
		d.call("move_file", args{"from": top + "/b", "to": top + "/c"})
		assert.Equal(t, "two\n", d.file("src/a"))
		assert.Equal(t, top+"/src/a", d.file("c"))
		for _, name := range []string{top + "-other/a", top + "/../a", top + "/.git/config"} {
			assert.Regexp(t, "^Refused: .* is outside the draft", d.call("write_file", args{"path": name, "content": "x"}))
		}
	})
}

func TestReadFileSeesNoMoreThanACommandDoes(t *testing.T) {
	inEachKind(t, func(t *testing.T, box sandbox.Sandbox) {
		d := newDraft(t, box, ignoring)
		outside := fixture.Dir(t, fixture.Files{"secret": "decoy"})
		for _, name := range []string{"/etc/passwd", outside + "/secret", "out/none"} {
			assert.Regexp(t, "^Refused", d.call("read_file", args{"path": name}))
		}
		if box.Kind == sandbox.None {
			return
		}
		d.run("echo x > /tmp/script")
		assert.Equal(t, "1\tx\n", d.call("read_file", args{"path": "/tmp/script"}))

		d.changeSpec(func(spec *contracts.Spec) {
			spec.Policies = map[string]string{"a.star": "def check_command(command):\n    return deny('no commands')\n"}
		})
		assert.Regexp(t, "^Refused: .*no commands", d.call("read_file", args{"path": "/tmp/script"}))
	})
}
