package declarative

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/internal/starlark/bounded"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// hookParameters holds each hook's number of them.
var hookParameters = map[string]int{
	"detect": 1, "direct": 1, "packet": 1, "hard_gate": 1, "barrier": 3, "scoped": 1,
	"strategies": 1, "compare": 2, "proposed": 1, "realized": 1, "large": 1, "validate_plan": 1, "reconcile": 2,
}

type hooks map[string]*starlark.Function

// loadHooks refuses a function that is no hook, since a misspelt one would silently never run.
func loadHooks(source string) (hooks, error) {
	globals, err := bounded.Load(hooksFile, source, nil)
	h := hooks{}
	for _, name := range globals.Keys() {
		function, isFunction := globals[name].(*starlark.Function)
		switch wanted, isHook := hookParameters[name]; {
		case isHook && (!isFunction || function.NumParams() != wanted):
			err = errors.Join(err, fmt.Errorf("%s: %s must be a function of %d arguments", hooksFile, name, wanted))
		case isHook:
			h[name] = function
		case isFunction && name[0] != '_':
			err = errors.Join(err, fmt.Errorf("%s: %s is not a hook. Start a helper's name with _, or use one of %s", function.Position(), name, strings.Join(slices.Sorted(maps.Keys(hookParameters)), ", ")))
		}
	}
	return h, err
}

func (h hooks) has(name string) bool { return h[name] != nil }

// call passes values in and out as JSON. A hook that is not there, or returns None, gives the zero value.
func call[R any](h hooks, name string, arguments ...any) (result R, err error) {
	if !h.has(name) {
		return result, nil
	}
	values := make([]starlark.Value, len(arguments))
	for i, argument := range arguments {
		text, _ := contracts.JSONOf(argument).MarshalJSON() // it never fails
		values[i], err = bounded.FromJSON(string(text))
		if err != nil {
			return result, err
		}
	}
	returned, err := bounded.Call(h[name], values...)
	if err != nil || returned == starlark.None {
		return result, err
	}
	text, err := bounded.ToJSON(returned)
	if err == nil {
		result, err = plan.Decode[R]("result", contracts.JSON(text))
	}
	if err != nil {
		return result, fmt.Errorf("%s: %s: %s", hooksFile, name, strings.TrimPrefix(err.Error(), "- "))
	}
	return result, nil
}

// answerOrFailure shows a hook's failure in place of its answer. For one that objects, that is an objection.
func answerOrFailure(text string, err error) string {
	if err != nil {
		return "the hook failed: " + err.Error()
	}
	return text
}

// vectorOrNaN has no distance recorded for a hook that failed.
func vectorOrNaN(v []float64, err error) []float64 {
	if err != nil {
		return []float64{math.NaN()}
	}
	return v
}
