package policy

import (
	"errors"
	"strings"

	"go.starlark.net/starlark"
)

// Level orders verdicts by how strict they are.
type Level int

// The levels.
const (
	Allow Level = iota
	Prompt
	Deny
)

// Verdict is the policies' word on an action. The zero value allows it.
type Verdict struct {
	Level  Level
	Reason string
}

// And returns the stricter verdict. A person who is asked sees every reason for asking.
func (v Verdict) And(other Verdict) Verdict {
	switch {
	case other.Level > v.Level:
		return other
	case other.Level == Prompt && v.Level == Prompt && !strings.Contains(v.Reason, other.Reason):
		v.Reason += "; " + other.Reason
	}
	return v
}

// starlarkVerdict is a Verdict inside Starlark.
type starlarkVerdict Verdict

func (v starlarkVerdict) String() string      { return [...]string{"allow", "prompt", "deny"}[v.Level] }
func (starlarkVerdict) Type() string          { return "verdict" }
func (starlarkVerdict) Freeze()               {}
func (starlarkVerdict) Truth() starlark.Bool  { return true }
func (starlarkVerdict) Hash() (uint32, error) { return 0, errors.New("unhashable: verdict") }

var builtins = starlark.StringDict{"allow": verdictBuiltin(Allow), "prompt": verdictBuiltin(Prompt), "deny": verdictBuiltin(Deny)}

// verdictBuiltin returns the function with which a policy makes a verdict of some level, as in deny("why").
func verdictBuiltin(level Level) *starlark.Builtin {
	name := starlarkVerdict{Level: level}.String()
	call := func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
		v := starlarkVerdict{Level: level, Reason: "the policy gave no reason"}
		err := starlark.UnpackArgs(name, args, named, "reason?", &v.Reason)
		return v, err
	}
	return starlark.NewBuiltin(name, call)
}
