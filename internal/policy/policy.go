// Package policy runs the operator's Starlark policies, which judge each file write, command and tool call before it happens.
//
//	def check_command(cmd):
//	    return deny("use the trash") if cmd.startswith("rm -rf") else allow()
//
// Every policy that has a hook is asked. The strictest verdict wins, and a policy that errs denies.
package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/pawl-dev/pawl/internal/starlark/bounded"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/shell"
)

const (
	fileHook    = "check_file_write"
	commandHook = "check_command"
	toolHook    = "check_tool"
)

var hookParameters = map[string]int{fileHook: 2, commandHook: 1, toolHook: 2}

// Read returns the text of each .star file in a folder, which need not exist.
func Read(dir string) (map[string]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	sources := map[string]string{}
	for _, entry := range entries {
		name := entry.Name()
		// Editors and file managers leave hidden copies.
		if name[0] == '.' || !strings.EqualFold(filepath.Ext(name), ".star") {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		sources[name] = strings.TrimPrefix(string(text), "\ufeff")
	}
	if _, err := Compile(sources); err != nil {
		return nil, fmt.Errorf("a policy in %s does not load: %w", dir, err)
	}
	return sources, nil
}

// Set is policies that have loaded. The zero value allows everything.
type Set struct {
	hooks map[string][]*starlark.Function
}

// Compile loads policies by their file names. An error names the file and the line.
func Compile(sources map[string]string) (Set, error) {
	set := Set{hooks: map[string][]*starlark.Function{}}
	for _, file := range slices.Sorted(maps.Keys(sources)) {
		if err := set.add(file, sources[file]); err != nil {
			return Set{}, err
		}
	}
	return set, nil
}

// add loads one policy, and keeps its hooks.
func (s Set) add(file, source string) error {
	globals, err := bounded.Load(file, source, builtins)
	if err != nil {
		return err
	}
	for _, name := range globals.Keys() {
		function, isFunction := globals[name].(*starlark.Function)
		wanted, isHook := hookParameters[name]
		// A misspelt hook would silently allow everything. It is known by a name that occurs only where it is defined.
		looksMisspelt := isFunction && strings.HasPrefix(name, "check_") && strings.Count(source, name) == 1
		switch {
		case isHook && !isFunction:
			return fmt.Errorf("%s: %s must be a function", file, name)
		case isHook && function.NumParams() != wanted:
			return fmt.Errorf("%s: %s must take %d arguments", function.Position(), name, wanted)
		case isHook:
			s.hooks[name] = append(s.hooks[name], function)
		case looksMisspelt:
			return fmt.Errorf("%s: nothing calls %s. The hooks are %s, %s and %s", function.Position(), name, fileHook, commandHook, toolHook)
		}
	}
	return nil
}

// FileWrite judges a file's new content, which is empty if it is deleted.
func (s Set) FileWrite(path string, content []byte) Verdict {
	return s.ask(fileHook, starlark.String(path), starlark.String(content))
}

// Command judges a shell command as a whole, and each of its parts.
func (s Set) Command(command string) Verdict {
	if len(s.hooks[commandHook]) == 0 {
		return Verdict{}
	}
	verdict := s.ask(commandHook, starlark.String(command))
	parts, err := shell.Parts(command)
	if err != nil {
		return verdict.And(Verdict{Deny, "the command cannot be judged, because it cannot be taken apart: " + err.Error()})
	}
	for _, part := range parts {
		verdict = verdict.And(s.ask(commandHook, starlark.String(part)))
	}
	return verdict
}

// Tool judges a call, whose arguments are a JSON object.
func (s Set) Tool(name, arguments string) Verdict {
	if len(s.hooks[toolHook]) == 0 {
		return Verdict{}
	}
	decoded, err := bounded.FromJSON(arguments)
	if err != nil {
		return Verdict{Deny, "the call cannot be judged: " + err.Error()}
	}
	return s.ask(toolHook, starlark.String(name), decoded)
}

// ask returns the strictest verdict of the policies that have a hook.
func (s Set) ask(hook string, arguments ...starlark.Value) Verdict {
	var strictest Verdict
	for _, function := range s.hooks[hook] {
		strictest = strictest.And(verdictOf(function, hook, arguments))
	}
	return strictest
}

func verdictOf(function *starlark.Function, hook string, arguments []starlark.Value) Verdict {
	returned, err := bounded.Call(function, arguments...)
	if err != nil {
		return Verdict{Deny, "the policy failed at " + err.Error()}
	}
	given, isVerdict := returned.(starlarkVerdict)
	if !isVerdict {
		const notAVerdict = "%s: %s returned a %s, and not allow(), deny() or prompt()"
		return Verdict{Deny, fmt.Sprintf(notAVerdict, function.Position(), hook, returned.Type())}
	}
	return Verdict{given.Level, fmt.Sprintf("%s (%s)", clip.Line(given.Reason, 500), function.Position().Filename())}
}
