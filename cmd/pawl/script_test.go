package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

// TestScript runs the files in testdata/script, each of which shows one behaviour of the command line.
// The README in that folder lists the commands and the variables that they can use.
func TestScript(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	require.NoError(t, os.Symlink(self(t), filepath.Join(bin, "pawl")))
	testdata, err := filepath.Abs("testdata")
	require.NoError(t, err)

	testscript.Run(t, testscript.Params{
		Dir:                filepath.Join("testdata", "script"),
		RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			tb := env.T().(testing.TB)
			env.Values[testKey{}] = tb
			env.Vars = append(env.Vars, cleanEnvironment(tb, filepath.Join(env.WorkDir, "home"))...)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			env.Setenv("TESTDATA", testdata)
			env.Setenv("PROJECTS", filepath.Join(testdata, "projects"))
			env.Setenv("EXAMPLES", filepath.Join(testdata, "..", "..", "..", "examples"))
			env.Setenv("PATCHES", filepath.Join(testdata, "patches"))
			env.Setenv("MENDER", "sed -i 's/total > 50/total >= 50/' cart.txt")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"capture": scriptCommand(2, scriptCapture),
			"commit":  scriptCommand(0, scriptCommit),
			"covers":  scriptCommand(1, scriptCovers),
			"enter":   scriptCommand(1, scriptEnter),
			"exits":   scriptCommand(2, scriptExits),
			"goal":    scriptCommand(1, scriptGoal),
			"json":    scriptCommand(2, scriptJSON),
			"model":   scriptCommand(1, scriptModel),
			"pawl":    scriptCommand(0, scriptPawl),
			"refuses": scriptCommand(2, scriptRefuses),
			"repeat":  scriptCommand(3, scriptRepeat),
			"same":    scriptCommand(1, scriptSame),
		},
	})
}

// testKey is the key under which a script keeps its own test.
type testKey struct{}

func testOf(ts *testscript.TestScript) testing.TB { return ts.Value(testKey{}).(testing.TB) }

// scriptCommand makes a command that takes at least so many arguments, and that cannot be negated.
func scriptCommand(least int, do func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot follow !: say exactly what is expected")
		}
		if len(args) < least {
			ts.Fatalf("this command takes at least %d arguments", least)
		}
		do(ts, args)
	}
}

func scriptPawl(ts *testscript.TestScript, args []string) {
	ts.Check(ts.Exec("pawl", args...))
}

func scriptExits(ts *testscript.TestScript, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, not %s", code, args[0])
	}
}

func scriptRefuses(ts *testscript.TestScript, args []string) {
	before := fixture.Read(testOf(ts), ts.MkAbs("."))
	scriptExits(ts, append([]string{"2"}, args[1:]...))

	stderr := ts.ReadFile("stderr")
	if !strings.Contains(stderr, args[0]) {
		ts.Fatalf("the message does not say %q", args[0])
	}
	if messages := strings.Count(stderr, "pawl: "); messages != 1 {
		ts.Fatalf("there are %d messages, not one", messages)
	}
	if ts.ReadFile("stdout") != "" {
		ts.Fatalf("standard output is not empty")
	}
	requireFiles(ts, before)
	if _, err := os.Stat(filepath.Join(ts.Getenv("PAWL_HOME"), "goals")); err == nil {
		ts.Fatalf("a goal was started")
	}
}

func scriptEnter(ts *testscript.TestScript, args []string) {
	dir := filepath.Join(ts.Getenv("WORK"), filepath.Base(args[0]))
	ts.Check(os.MkdirAll(dir, 0o755))
	project := fixture.Read(testOf(ts), args[0])
	scriptsOwn := fixture.Read(testOf(ts), dir)
	fixture.Write(testOf(ts), dir, project.With(scriptsOwn))
	ts.Check(ts.Chdir(dir))
}

func scriptSame(ts *testscript.TestScript, args []string) {
	requireFiles(ts, fixture.Read(testOf(ts), ts.MkAbs(args[0])))
}

// requireFiles fails the script unless its current folder holds exactly these files.
func requireFiles(ts *testscript.TestScript, want fixture.Files) {
	got := fixture.Read(testOf(ts), ts.MkAbs("."))
	if !maps.Equal(want, got) {
		ts.Fatalf("the folder holds\n%q\nand not\n%q", got, want)
	}
}

func scriptCommit(ts *testscript.TestScript, _ []string) {
	fixture.Commit(testOf(ts), ts.MkAbs("."))
}

func scriptGoal(ts *testscript.TestScript, args []string) {
	ts.Setenv(args[0], firstGroup(ts, "stderr", `^Goal (\w+)$`))
}

func scriptCapture(ts *testscript.TestScript, args []string) {
	ts.Setenv(args[0], firstGroup(ts, "stdout", args[1]))
}

// firstGroup returns what the first group of a pattern matches in the last command's stdout or stderr.
func firstGroup(ts *testscript.TestScript, stream, pattern string) string {
	match := regexp.MustCompile("(?m)" + pattern).FindStringSubmatch(ts.ReadFile(stream))
	if len(match) < 2 {
		ts.Fatalf("nothing in %s matches %q", stream, pattern)
	}
	return match[1]
}

func scriptRepeat(ts *testscript.TestScript, args []string) {
	times, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Setenv(args[0], strings.Repeat(args[2], times))
}

func scriptJSON(ts *testscript.TestScript, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	value, err := lookUp(document, strings.Split(args[0], "."))
	ts.Check(err)

	got, isString := value.(string)
	if !isString {
		encoded, err := json.Marshal(value)
		ts.Check(err)
		got = string(encoded)
	}
	if got != args[1] {
		ts.Fatalf("%s is %s, not %s", args[0], got, args[1])
	}
}

func scriptCovers(ts *testscript.TestScript, args []string) {
	var got, want map[string]any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &got))
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &want))
	for key, value := range want {
		printed, exists := got[key]
		if !exists || !reflect.DeepEqual(printed, value) {
			ts.Fatalf("%s is %v, not %v", key, printed, value)
		}
	}
}

// lookUp follows a path of keys and indexes into a JSON value. The step * follows the rest of the path in each element of a list.
func lookUp(value any, path []string) (any, error) {
	if len(path) == 0 {
		return value, nil
	}
	step := path[0]
	if object, isObject := value.(map[string]any); isObject {
		member, exists := object[step]
		if !exists {
			return nil, fmt.Errorf("there is no key %q", step)
		}
		return lookUp(member, path[1:])
	}

	list, isList := value.([]any)
	if isList && step == "*" {
		return lookUpEach(list, path[1:])
	}
	index, err := strconv.Atoi(step)
	if err != nil || index >= len(list) {
		return nil, fmt.Errorf("%v has no element %q", value, step)
	}
	return lookUp(list[index], path[1:])
}

func lookUpEach(list []any, path []string) ([]any, error) {
	values := []any{}
	for _, element := range list {
		value, err := lookUp(element, path)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func scriptModel(ts *testscript.TestScript, args []string) {
	var turns []fakemodel.Turn
	for line := range strings.Lines(ts.ReadFile(args[0])) {
		tool, arguments, _ := strings.Cut(strings.TrimSpace(line), " ")
		turns = append(turns, fakemodel.Raw(tool, arguments))
	}
	ts.Setenv("PAWL_MODEL", "openai-compatible/scripted")
	ts.Setenv("PAWL_BASE_URL", fakemodel.Start(testOf(ts), turns...).URL)
}
