// Package bounded runs Starlark for policies and for domains' hooks.
//
// A script can load nothing and print nothing, and it is stopped after MaxSteps. The bound counts steps
// and not time, so a script gives the same answer on every machine.
package bounded

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// MaxSteps bounds the loading of a file, and each call of a function.
const MaxSteps = 10_000_000

// Load runs a file and returns its globals, which are frozen. An error names the file and the line.
func Load(file, source string, builtins starlark.StringDict) (starlark.StringDict, error) {
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true}
	globals, err := starlark.ExecFileOptions(options, newThread(), file, source, builtins)
	return globals, located(err)
}

// Call calls a function. An error names the file and the line.
func Call(function starlark.Value, arguments ...starlark.Value) (starlark.Value, error) {
	returned, err := starlark.Call(newThread(), function, arguments, nil)
	return returned, located(err)
}

// FromJSON returns a frozen value.
func FromJSON(text string) (starlark.Value, error) {
	value, err := Call(json.Module.Members["decode"], starlark.String(text))
	if err == nil {
		value.Freeze()
	}
	return value, err
}

// ToJSON is the reverse of FromJSON.
func ToJSON(value starlark.Value) (string, error) {
	encoded, err := Call(json.Module.Members["encode"], value)
	text, _ := starlark.AsString(encoded)
	return text, err
}

func newThread() *starlark.Thread {
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}}
	thread.SetMaxExecutionSteps(MaxSteps)
	return thread
}

// located puts the file and the line before an error that arose at run time. Errors of syntax have them already.
func located(err error) error {
	if failed, ran := errors.AsType[*starlark.EvalError](err); ran {
		for _, frame := range slices.Backward(failed.CallStack) {
			if frame.Pos.Line > 0 {
				return fmt.Errorf("%s: %w", frame.Pos, err)
			}
		}
	}
	return err
}
