package policy_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/policy"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func load(t *testing.T, files fixture.Files) policy.Set {
	t.Helper()
	sources, err := policy.Read(fixture.Dir(t, files))
	require.NoError(t, err)
	set, err := policy.Compile(sources)
	require.NoError(t, err)
	return set
}

const noRemoving = "def check_command(cmd):\n    return deny('no') if cmd.startswith('rm -rf') else allow()\n"

func TestEachPartOfACommandIsJudged(t *testing.T) {
	set := load(t, fixture.Files{"A.STAR": "\ufeff" + strings.ReplaceAll(noRemoving, "\n", "\r\n"), "notes.txt": "(", "._A.star": "("})
	for _, command := range []string{
		"rm -rf x", "ls; rm  -rf x", "ls && (rm -rf x) | cat", "echo $(rm -rf x)", "echo `rm -rf x`",
		"if true; then rm -rf x; fi", "f() { rm -rf x; }",
		`r''m "-rf" x`, `\rm -rf x`, "/bin/rm -rf x", "A=1 rm -rf x",
		"env -i A=1 rm -rf x", "ls | xargs -n 1 rm -rf", `find . -exec rm -rf {} \;`,
		`sh -c "bash -ec 'rm -rf x'"`, `eval "rm -rf x"`, "sh <<E\nrm -rf x\nE\n", "rm \\\n-rf x",
		"echo 'unclosed", strings.Repeat("env eval ", 80),
	} {
		assert.Equal(t, policy.Deny, set.Command(command).Level, command)
	}
	for _, command := range []string{"echo rm -rf x", "grep 'x; rm -rf y' f", "cat <<E\nrm -rf x\nE\n", "ls # rm -rf x", ""} {
		assert.Equal(t, policy.Verdict{}, set.Command(command), command)
	}
}

func TestTheStrictestVerdictWins(t *testing.T) {
	asks := "def check_command(cmd):\n    return prompt('why: ' + cmd[:2]) if '|' in cmd else allow()\n"
	set := load(t, fixture.Files{"a.star": asks, "b.star": noRemoving, "c.star": strings.ReplaceAll(asks, "why", "how")})
	assert.Equal(t, policy.Verdict{Level: policy.Prompt, Reason: "why: ls (a.star); how: ls (c.star)"}, set.Command("ls | cat"))
	assert.Equal(t, policy.Verdict{Level: policy.Deny, Reason: "no (b.star)"}, set.Command("ls | rm -rf x"))
	assert.Equal(t, policy.Verdict{}, set.FileWrite("x", nil))
}

func TestAPolicyThatErrsDenies(t *testing.T) {
	for body, reason := range map[string]string{
		"return 1 // 0":    "a.star:3:",
		"while True: pass": "too many steps",
		"pass":             "returned a NoneType",
		"return True":      "returned a bool",
		"seen.append(1)":   "frozen",
	} {
		source := "seen = []\ndef check_file_write(path, content):\n    " + body + "\n"
		verdict := load(t, fixture.Files{"a.star": source}).FileWrite("x", []byte("\xff"))
		assert.Equal(t, policy.Deny, verdict.Level, body)
		assert.Contains(t, verdict.Reason, reason)
	}
}

func TestAPolicyThatDoesNotLoadNamesItsLine(t *testing.T) {
	for _, text := range []string{
		"x = )", "x = unknown", "x = 1 // 0", "load('a', 'b')",
		"def check_command(): pass", "def check_comand(cmd): pass", "while True: pass",
	} {
		_, err := policy.Read(fixture.Dir(t, fixture.Files{"bad.star": "# a comment\n" + text + "\n"}))
		require.ErrorContains(t, err, "bad.star:2:", text)
	}
}
